//! Where the things that cloth follows or touches are at each tick. [`clock`](super::clock) says why that
//! is not simply their transforms.

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::SystemParam;
use bevy::math::{Affine3A, Vec3A};
use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;

use super::clock::Tick;

/// An entity's frame in world space.
#[derive(Clone, Copy, Default)]
pub struct Poses {
    /// At the end of this tick, and of the last.
    pub now: Affine3A,
    pub before: Affine3A,
    pub drift: Drift,
}

/// The rate of whatever motion is made outside the fixed loop.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Drift {
    /// Of the frame's origin, m/s.
    pub linear: Vec3A,
    /// rad/s
    pub angular: Vec3A,
}

#[derive(Clone)]
struct Track {
    poses: Poses,
    /// The frame as the fixed loop left it, and the [`Tick::stamp`] then.
    baseline: (Affine3A, f64),
    /// Whether `poses` are those of this tick.
    is_current: bool,
}

/// Kept here and not in components, since most of these entities are the game's own.
#[derive(Resource, Clone, Default)]
pub struct Tracks(EntityHashMap<Track>);

impl Tracks {
    /// Each entity, as of the latest tick.
    pub fn iter(&self) -> impl Iterator<Item = (Entity, &Poses)> + Clone {
        self.0.iter().map(|(&entity, track)| (entity, &track.poses))
    }

    pub fn shift(&mut self, offset: Vec3A) {
        for Track { poses, baseline, .. } in self.0.values_mut() {
            for frame in [&mut poses.now, &mut poses.before, &mut baseline.0] {
                frame.translation += offset;
            }
        }
    }

    /// Takes all to have happened this many seconds later.
    pub fn postpone(&mut self, seconds: f64) {
        self.0.values_mut().for_each(|track| track.baseline.1 += seconds);
    }

    /// Takes the tracks of the `chosen` entities from `other`.
    pub fn take_from(&mut self, other: Self, chosen: impl Fn(Entity) -> bool) {
        self.0.extend(other.0.into_iter().filter(|&(entity, _)| chosen(entity)));
    }

    /// For entities that have been moved since their poses were taken in this tick.
    pub fn correct(&mut self, correction: impl Fn(Entity) -> Option<Affine3A>) {
        for (&entity, Track { poses, .. }) in &mut self.0 {
            poses.now = correction(entity).map_or(poses.now, |correction| correction * poses.now);
        }
    }
}

#[derive(SystemParam)]
pub struct Tracker<'w, 's> {
    pub tick: Res<'w, Tick>,
    tracks: ResMut<'w, Tracks>,
    transforms: TransformHelper<'w, 's>,
    parents: Query<'w, 's, &'static ChildOf>,
}

/// Whether a frame can be inverted. Scaling to nothing is a usual way to hide a thing.
pub fn is_sound(frame: &Affine3A) -> bool {
    frame.matrix3.determinant().is_normal() && frame.translation.is_finite()
}

/// Takes what was fixed to a frame at `from` to where it is at `to`.
pub fn moved(from: &Affine3A, to: &Affine3A) -> Affine3A {
    if from == to { Affine3A::IDENTITY } else { *to * from.inverse() }
}

/// The turn from one frame to another, the short way round.
pub fn turn_between(from: &Affine3A, to: &Affine3A) -> Quat {
    let [from, to] = [from, to].map(|frame| frame.to_scale_rotation_translation().1);
    let turn = (to * from.inverse()).normalize();
    if turn.w < 0.0 { -turn } else { turn }
}

impl Drift {
    fn between(from: &Affine3A, to: &Affine3A, seconds: f32) -> Self {
        let turn = if from.matrix3 == to.matrix3 { Vec3::ZERO } else { turn_between(from, to).to_scaled_axis() };
        Self { linear: (to.translation - from.translation) / seconds, angular: Vec3A::from(turn) / seconds }
    }

    /// Of the point at `offset` from the frame's origin, m/s.
    pub fn at(&self, offset: Vec3A) -> Vec3A {
        self.linear + self.angular.cross(offset)
    }

    fn wind_back(&self, frame: Affine3A, seconds: f32) -> Affine3A {
        if *self == Self::default() {
            return frame;
        }
        let turn = Mat3A::from_quat(Quat::from_scaled_axis(Vec3::from(self.angular) * -seconds));
        Affine3A { matrix3: turn * frame.matrix3, translation: frame.translation - self.linear * seconds }
    }
}

impl Poses {
    pub fn is_still(&self) -> bool {
        self.now == self.before && self.drift == Drift::default()
    }

    /// The pose that goes with a cloth's particles as they stand: the last tick's, unless it has only just been built.
    pub fn of_particles(&self, is_new: bool) -> Affine3A {
        if is_new { self.now } else { self.before }
    }
}

pub fn present(transforms: &TransformHelper, entity: Entity) -> Option<Affine3A> {
    transforms.compute_global_transform(entity).ok().map(|frame| frame.affine()).filter(is_sound)
}

impl Tracker<'_, '_> {
    /// Whether the entity is still there, and has a transform.
    pub fn has(&self, entity: Entity) -> bool {
        self.frame(entity).is_some()
    }

    /// The entity's frame as its transforms now give it, sound or not.
    pub fn frame(&self, entity: Entity) -> Option<Affine3A> {
        self.transforms.compute_global_transform(entity).ok().map(|frame| frame.affine())
    }

    /// The entity, its parent, and so on.
    pub fn lineage(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::once(entity).chain(self.parents.iter_ancestors(entity))
    }

    /// `None` if the entity is gone, or its frame is not sound.
    pub fn poses(&mut self, entity: Entity) -> Option<Poses> {
        let is_still = self.tick.seconds == 0.0;
        if let Some(track) = self.tracks.0.get(&entity).filter(|track| track.is_current && !is_still) {
            return Some(track.poses);
        }
        let present = present(&self.transforms, entity)?;
        let (before, drift) = match self.tracks.0.get(&entity) {
            Some(track) => (Some(track.poses.now), track.poses.drift),
            None => self.inherit(entity, present).map_or((None, default()), |(before, drift)| (Some(before), drift)),
        };
        let now = if is_still { present } else { drift.wind_back(present, self.tick.lag()) };
        let poses = Poses { now, before: before.unwrap_or(now), drift };
        let track = Track { poses, baseline: (present, self.tick.stamp), is_current: true };
        // A tick of no length must not disturb what is being played back.
        if is_still {
            self.tracks.0.entry(entity).or_insert(track);
        } else {
            self.tracks.0.insert(entity, track);
        }
        Some(poses)
    }

    /// A new entity is taken to have been riding on its nearest ancestor with a past.
    fn inherit(&mut self, entity: Entity, frame: Affine3A) -> Option<(Affine3A, Drift)> {
        let ancestor = self.parents.iter_ancestors(entity).find(|ancestor| self.tracks.0.contains_key(ancestor))?;
        let (poses, present) = (self.poses(ancestor)?, present(&self.transforms, ancestor)?);
        let before = if poses.before == present { frame } else { poses.before * present.inverse() * frame };
        Some((before, Drift { linear: poses.drift.at(frame.translation - present.translation), ..poses.drift }))
    }
}

/// At the start of a tick: forgets what the last one did not ask about.
pub fn forget_unused(tick: Res<Tick>, mut tracks: ResMut<Tracks>) {
    if tick.seconds > 0.0 {
        tracks.0.retain(|_, track| std::mem::take(&mut track.is_current));
    }
}

/// Before the game's own fixed systems: whatever has moved since the baseline was moved by frames.
pub fn measure_drift(tick: Res<Tick>, mut tracks: ResMut<Tracks>, transforms: TransformHelper) {
    for (&entity, Track { poses, baseline: (frame, stamp), .. }) in &mut tracks.0 {
        let seconds = (tick.last_frame_end() - *stamp) as f32;
        if tick.is_fixed && seconds > 0.0 {
            let moved = present(&transforms, entity).filter(|present| present != frame);
            poses.drift = moved.map(|moved| Drift::between(frame, &moved, seconds)).unwrap_or_default();
        }
    }
}

/// After the game's own fixed systems.
pub fn take_baselines(mut tracks: ResMut<Tracks>, transforms: TransformHelper) {
    for (&entity, track) in &mut tracks.0 {
        track.baseline.0 = present(&transforms, entity).unwrap_or(track.baseline.0);
    }
}
