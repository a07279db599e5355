//! How much of its wearer's motion a cloth feels.

use bevy::prelude::*;

use super::stride::{Carry, Stride};
use crate::plugin::clock::Tick;

/// A wearer's speed is known after this many ticks: one for its pose, one for its drift, and one for a whole stride.
const CATCHING_UP_TICKS: u8 = 3;

/// How a cloth answers to the motion of what it is pinned to, its *wearer*.
///
/// Characters in games start, stop and turn faster than people do. With a share under 1 the cloth
/// is carried along by the rest, so it feels that much less inertia and headwind. [`Velocities`](crate::plugin::Velocities)
/// then leave the carried part out.
///
/// ```
/// # use bevy_drape::prelude::*;
/// let calm_cape = (Cloth::default(), ClothMotion::from_share(0.5));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct ClothMotion {
    /// The share of the wearer's travel that the cloth feels, from 0 to 1. The default is 1.
    pub linear_share: f32,
    /// The same for its turning.
    pub angular_share: f32,
    /// A wearer, collider or blade that moves faster than this has been teleported, m/s. The default is 50.
    pub teleport_speed: f32,
    /// The same for a wearer that turns, rad/s. The default is 45, which is 40° in a tick at 64 Hz.
    pub teleport_turn_rate: f32,
}

impl ClothMotion {
    /// This share of both travel and turning.
    pub fn from_share(share: f32) -> Self {
        Self { linear_share: share, angular_share: share, ..default() }
    }
}

impl Default for ClothMotion {
    fn default() -> Self {
        Self { linear_share: 1.0, angular_share: 1.0, teleport_speed: 50.0, teleport_turn_rate: 45.0 }
    }
}

/// What the wearer has done since the cloth's last step.
#[derive(Clone, Copy, Default)]
pub struct Journey {
    pub settings: ClothMotion,
    stride: Option<Stride>,
    seconds: f64,
    /// The part of the stride's shift that only uneven frames have made, m.
    slip: Vec3,
    /// A teleport is being played back until the poses reach this time, s.
    jumps_until: f64,
    /// Whether the cloth has missed ticks, and does not know yet if the wearer has moved in them.
    pub has_been_away: bool,
    /// The cloth is frozen for this many more ticks, in which it picks up the wearer's speed.
    catching_up: u8,
}

/// NaN counts as all.
fn clamp_share(share: f32) -> f32 {
    if share.is_nan() { 1.0 } else { share.clamp(0.0, 1.0) }
}

impl Journey {
    /// Adds a tick, after which the wearer has made `stride` since the last step and drifts at `drift`.
    /// Returns whether the cloth is to be taken along at once, as in a teleport.
    pub fn extend(&mut self, stride: Option<Stride>, drift: Vec3, is_teleported: bool, tick: &Tick) -> bool {
        self.catching_up = self.catching_up.saturating_sub(1);
        if std::mem::take(&mut self.has_been_away) && stride.is_some() {
            self.catching_up = CATCHING_UP_TICKS;
        }
        self.stride = stride;
        self.seconds += tick.seconds;
        self.slip += drift * tick.slip();
        let starts_jump = is_teleported || stride.is_some_and(|stride| self.is_jump(&stride, drift, tick));
        if starts_jump && drift != Vec3::ZERO {
            self.jumps_until = tick.stamp;
        }
        starts_jump || tick.pose_times[0] < self.jumps_until - 1e-9
    }

    fn is_jump(&self, stride: &Stride, drift: Vec3, tick: &Tick) -> bool {
        let (settings, seconds) = (self.settings, self.seconds as f32);
        let speed = ((stride.shift - self.slip).length() / seconds).max(drift.length());
        speed > settings.teleport_speed
            || stride.turn.to_scaled_axis().length() / seconds > settings.teleport_turn_rate
            || (drift != Vec3::ZERO && tick.is_after_hitch())
    }

    /// For a new cloth whose wearer may be on the move. Call it before this tick is [added](Self::extend).
    pub fn start_catching_up(&mut self) {
        self.catching_up = CATCHING_UP_TICKS + 1;
    }

    pub fn is_catching_up(&self) -> bool {
        self.catching_up > 0
    }

    /// From how far the wearer has taken a particle since the last step to the velocity that the cloth feels there.
    /// `None` just after a jump.
    pub fn felt_velocity(&self) -> Option<impl Fn(Vec3) -> Vec3> {
        let (shift, seconds) = (self.stride.map_or(Vec3::ZERO, |stride| stride.shift), self.seconds as f32);
        let felt_shift = (shift - self.slip) * clamp_share(self.settings.linear_share);
        let angular_share = clamp_share(self.settings.angular_share);
        (seconds > 0.0).then_some(move |travel: Vec3| (felt_shift + (travel - shift) * angular_share) / seconds)
    }

    /// Takes all to have happened this many seconds later.
    pub fn postpone(&mut self, seconds: f64) {
        self.jumps_until += seconds;
    }

    pub fn restart(&mut self) {
        (self.stride, self.seconds, self.slip) = default();
    }

    /// Ends it, as steps of `span` seconds in all begin. Returns the motion that they are not to feel.
    pub fn end(&mut self, span: f64) -> Option<Carry> {
        let Self { settings, stride, seconds, slip, .. } = *self;
        self.restart();
        let Stride { pivot, shift, turn } = stride?;
        // A cloth with its own rate may step for longer or shorter than the wearer took.
        let felt = |share: f32| clamp_share(share) * (span / seconds) as f32;
        let felt_shift = (shift - slip) * felt(settings.linear_share);
        let spared_turn = turn.to_scaled_axis() * (1.0 - felt(settings.angular_share));
        let stride = Stride { pivot, shift: shift - felt_shift, turn: Quat::from_scaled_axis(spared_turn) };
        let is_worth_doing = stride.shift.length() + spared_turn.length() > 1e-6;
        is_worth_doing.then_some(Carry { stride, felt_velocity: felt_shift / span as f32 })
    }
}
