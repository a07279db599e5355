//! How much of its wearer's motion a cloth feels: a share of it, none of a teleport, and a fresh start.

use bevy::prelude::*;

use super::stride::{Carry, Stride};
use super::{Rig, Skeleton};
use crate::plugin::clock::Tick;
use crate::plugin::{Cloth, ClothBody, Membership, Positions, Simulation, Velocities};

/// How a cloth answers to the motion of what it is pinned to, its *wearer*.
///
/// Characters in games start, stop and turn faster than people do. With a share under 1 the cloth
/// is carried along by the rest, so it feels that much less inertia and headwind. [`Velocities`]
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
    /// A wearer or a collider that moves faster than this has been teleported, m/s. The default is 50.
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

/// Insert this on a cloth when you move its wearer, and the cloth arrives too, in the same shape. It then removes itself.
///
/// A jump that is faster than [`ClothMotion::teleport_speed`] needs none. A cloth with no pins goes with its own transform.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
pub struct TeleportCloth;

/// Insert this on a cloth to start it again: in its mesh's shape, at rest, and then [settled](Cloth::settling).
/// It then removes itself.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
pub struct ResetCloth;

/// What the wearer has done since the cloth's last step.
#[derive(Clone, Copy, Default)]
pub struct Journey {
    /// `None` for a cloth that feels everything, as a scene file's does.
    pub settings: Option<ClothMotion>,
    stride: Option<Stride>,
    seconds: f64,
    /// The part of the stride's shift that only uneven frames have made, m.
    slip: Vec3,
    /// A teleport is being played back until the poses reach this time, s.
    jumps_until: f64,
}

impl Journey {
    fn is_jump(&self, stride: &Stride, drift: Vec3, tick: &Tick) -> bool {
        let (settings, seconds) = (self.settings.unwrap_or_default(), self.seconds as f32);
        let speed = ((stride.shift - self.slip).length() / seconds).max(drift.length());
        speed > settings.teleport_speed
            || stride.turn.to_scaled_axis().length() / seconds > settings.teleport_turn_rate
            || (drift != Vec3::ZERO && tick.is_after_hitch())
    }

    fn restart(&mut self) {
        (self.stride, self.seconds, self.slip) = default();
    }
}

impl Rig {
    /// Notes that steps of `span` seconds in all are about to bring the cloth to its frames' goals.
    pub fn begin_steps(&mut self, span: f64) -> Option<Carry> {
        self.frames.iter_mut().for_each(|frame| (frame.earlier, frame.stepped) = (frame.stepped, frame.goal));
        let Journey { settings, stride, seconds, slip, .. } = self.journey;
        self.journey.restart();
        let (settings, Stride { pivot, shift, turn }) = (settings?, stride?);
        // A cloth with its own rate may step for longer or shorter than the wearer took.
        let felt = |share: f32| if share.is_nan() { 1.0 } else { share.clamp(0.0, 1.0) * (span / seconds) as f32 };
        let felt_shift = (shift - slip) * felt(settings.linear_share);
        let spared_turn = turn.to_scaled_axis() * (1.0 - felt(settings.angular_share));
        let stride = Stride { pivot, shift: shift - felt_shift, turn: Quat::from_scaled_axis(spared_turn) };
        let is_worth_doing = stride.shift.length() + spared_turn.length() > 1e-6;
        is_worth_doing.then_some(Carry { stride, felt_velocity: felt_shift / span as f32 })
    }
}

type Worn<'a> = (Entity, &'a mut Rig, &'a mut ClothBody, &'a mut Positions, &'a mut Velocities, &'a Membership);

/// Poses the cloths that are new or have been reset.
pub fn start(
    mut commands: Commands,
    mut cloths: Query<(Worn, &Cloth, &Skeleton, Has<ResetCloth>)>,
    mut simulations: Query<&mut Simulation>,
) {
    for ((entity, mut rig, mut body, mut positions, mut velocities, membership), cloth, skeleton, is_reset) in
        &mut cloths
    {
        if !is_reset && !body.is_added() {
            continue;
        }
        if is_reset || skeleton.is_skinned {
            (positions.0, velocities.0) = (body.rest().to_vec(), vec![Vec3::ZERO; body.rest().len()]);
            rig.pose(skeleton, body.rest(), &mut positions);
            rig.journey.restart();
            body.span = 0.0;
            commands.entity(entity).try_remove::<ResetCloth>();
        }
        if let Ok(mut simulation) = simulations.get_mut(membership.leader) {
            simulation.settling = simulation.settling.max(cloth.settling);
            simulation.forget_colliders();
            if let Some(piece) = simulation.members.iter().position(|&member| is_reset && member == entity) {
                simulation.solver.start_shrinking(piece);
            }
        }
    }
}

type Asked<'a> = (Option<&'a ClothMotion>, Has<TeleportCloth>);

/// Measures each wearer's stride, and takes the cloth along at once if that is a jump.
pub fn follow(
    mut commands: Commands,
    tick: Res<Tick>,
    mut cloths: Query<(Worn, Asked), With<Skeleton>>,
    mut simulations: Query<&mut Simulation>,
) {
    if tick.seconds == 0.0 {
        return;
    }
    for ((entity, rig, mut body, mut positions, mut velocities, membership), (settings, is_teleported)) in &mut cloths {
        let rig = rig.into_inner();
        let (stride, drift) = rig.stride(&positions).unzip();
        let (journey, drift) = (&mut rig.journey, drift.unwrap_or_default());
        journey.settings = Some(settings.copied().unwrap_or_default());
        journey.stride = stride.filter(|_| rig.is_attached);
        journey.seconds += tick.seconds;
        journey.slip += drift * tick.slip();
        if is_teleported {
            commands.entity(entity).try_remove::<TeleportCloth>();
        }
        let starts_jump = is_teleported || journey.stride.is_some_and(|stride| journey.is_jump(&stride, drift, &tick));
        if starts_jump && drift != Vec3::ZERO {
            journey.jumps_until = tick.stamp;
        }
        let Some(stride) = stride.filter(|_| starts_jump || tick.pose_times[0] < journey.jumps_until - 1e-9) else {
            continue;
        };
        journey.restart();
        rig.jump(&mut positions);
        velocities.iter_mut().for_each(|velocity| *velocity = stride.turn * *velocity);
        body.span = 0.0;
        if let Ok(mut simulation) = simulations.get_mut(membership.leader) {
            simulation.sit_out();
        }
    }
}
