//! A cloth's pins and joints in one form: each pinned particle follows a weighted blend of entities, called frames.

use std::ops::Range;

use bevy::math::{Affine3A, Vec3A};
use bevy::prelude::*;

use super::journey::Journey;
use super::skeleton::{Blend, Joint, Skeleton};
use super::stride::{Carry, Stride};
use crate::plugin::poses::{Drift, moved, turn_between};
use crate::sim::Model;

/// The most pins that are asked how near they are to each particle.
const MOST_SAMPLES: usize = 256;
/// The most such questions in a tick, for a cloth that must not stall a frame. They take about half a millisecond.
const QUESTIONS_IN_A_TICK: usize = 1 << 18;

#[derive(Clone)]
pub struct Frame {
    pub joint: Joint,
    /// Its part in the motion of the cloth as a whole. Those of a rig add up to one.
    pub share: f32,
    /// The entity's pose when the particles were at their previous positions, and at their present ones.
    pub earlier: Affine3A,
    pub stepped: Affine3A,
    /// At the end of this tick.
    pub goal: Affine3A,
    pub drift: Drift,
}

#[derive(Clone, Copy)]
pub struct Held {
    pub particle: usize,
    pub blend: Blend,
    /// Where it is held, in the space of the rest shape.
    pub point: Vec3A,
    /// From its place in the cloth's pose to `point`. `None` if it follows something else than the cloth.
    pub offset: Option<Vec3A>,
    /// `None` if a limit holds it.
    pub pin: Option<Entity>,
}

#[derive(Component, Clone, Default)]
#[component(clone_behavior = Ignore)]
pub struct Rig {
    /// The skeleton's joints, then one for each pin that does not follow the skin.
    pub frames: Vec<Frame>,
    pub held: Vec<Held>,
    /// Where they start among the pins of the island's goal.
    pub first_pin: usize,
    /// How each particle goes along when the frames move and no step is taken.
    followers: Vec<Blend>,
    /// The particles that follow the first pin until their own blends have been found.
    unweighed: Range<usize>,
    frozen: FrozenShape,
    /// Whether pins or limits tie the cloth to its frames. A loose one lives in the world.
    pub is_attached: bool,
    pub journey: Journey,
    /// The pins that it was made from, each with its number of particles.
    pub pins: Vec<(Entity, usize)>,
    /// Working memory, by frame and by pinned particle.
    matrices: [Vec<Affine3A>; 3],
    kept: Vec<Vec3>,
}

/// What a frozen cloth keeps. Moving its particles on from tick to tick instead would add up the rounding.
#[derive(Clone, Default)]
struct FrozenShape {
    /// In the space of the rest shape.
    points: Vec<Vec3A>,
    /// Where they were last put in the world. Particles that are elsewhere have been stepped or edited since.
    placed: Vec<Vec3>,
    /// How far it has blended to its pose, from 0 to 1.
    progress: f32,
}

fn fill(matrices: &mut Vec<Affine3A>, values: impl Iterator<Item = Affine3A>) {
    matrices.clear();
    matrices.extend(values);
}

impl Rig {
    /// From the rest shape to the world by each frame: where the particles now stand, and at the end of this tick.
    pub fn skin_matrices(&mut self) -> [&[Affine3A]; 2] {
        let [stepped, goal, _] = &mut self.matrices;
        fill(stepped, self.frames.iter().map(|frame| frame.stepped * frame.joint.bind));
        fill(goal, self.frames.iter().map(|frame| frame.goal * frame.joint.bind));
        [stepped, goal]
    }

    /// The mean motion of the frames to their goals, and how fast it drifts; `None` if they stand still.
    pub fn stride(&self, positions: &[Vec3]) -> Option<(Stride, Vec3)> {
        let frames = self.frames.iter().filter(|frame| frame.share > 0.0);
        if frames.clone().all(|frame| frame.stepped == frame.goal) {
            return None;
        }
        let pinned = self.held.iter().filter_map(|held| positions.get(held.particle));
        let pivot = Vec3A::from(match self.held.len() {
            0 => positions.iter().sum::<Vec3>() / positions.len() as f32,
            count => pinned.sum::<Vec3>() / count as f32,
        });
        let (mut shift, mut turn, mut drift) = (Vec3A::ZERO, Vec4::ZERO, Vec3A::ZERO);
        for frame in frames {
            let (arrival, own_turn) = (
                moved(&frame.stepped, &frame.goal).transform_point3a(pivot),
                turn_between(&frame.stepped, &frame.goal),
            );
            shift += (arrival - pivot) * frame.share;
            turn += Vec4::from(own_turn) * frame.share * Vec4::from(own_turn).dot(turn).signum();
            drift += frame.drift.at(arrival - frame.goal.translation) * frame.share;
        }
        let turn = Quat::from_vec4(turn.normalize_or(Vec4::W) * turn.w.signum());
        Some((Stride { pivot: pivot.into(), shift: shift.into(), turn }, drift.into())).filter(|_| shift.is_finite())
    }

    /// Notes that steps of `span` seconds in all are about to bring the cloth to its frames' goals.
    pub fn begin_steps(&mut self, span: f64) -> Option<Carry> {
        self.frames.iter_mut().for_each(|frame| (frame.earlier, frame.stepped) = (frame.stepped, frame.goal));
        self.journey.end(span)
    }

    /// Each pinned particle, and where it is to be at the end of this tick.
    pub fn targets(&mut self) -> impl Iterator<Item = (usize, Vec3)> {
        self.skin_matrices();
        self.held.iter().map(|held| (held.particle, held.blend.place(&self.matrices[1], held.point).into()))
    }

    /// Takes `positions` along to the frames' goals, with no step.
    pub fn jump(&mut self, positions: &mut [Vec3]) {
        fill(&mut self.matrices[0], self.frames.iter().map(|frame| moved(&frame.stepped, &frame.goal)));
        for (position, follower) in positions.iter_mut().zip(&self.followers) {
            *position = follower.place(&self.matrices[0], (*position).into()).into();
        }
        self.arrive(positions);
    }

    /// Gives `positions` the shape that the cloth would have at the frames' goals if it were not cloth.
    pub fn pose(&mut self, skeleton: &Skeleton, positions: &mut [Vec3]) {
        self.skin_matrices();
        let blends = if skeleton.is_skinned { &skeleton.blends } else { &self.followers };
        for ((position, &point), blend) in positions.iter_mut().zip(skeleton.points()).zip(blends) {
            *position = blend.place(&self.matrices[1], point).into();
        }
        self.arrive(positions);
    }

    /// Takes `positions` to the frames' goals in the shape that they were frozen in, and `progress` of the way to
    /// the cloth's pose.
    pub fn carry_frozen(&mut self, skeleton: &Skeleton, positions: &mut [Vec3], progress: f32) {
        self.skin_matrices();
        let Self { frozen, followers, held, matrices: [stepped, goal, _], .. } = self;
        if frozen.placed != positions {
            frozen.points.clear();
            frozen.points.extend(positions.iter().zip(&*followers).zip(skeleton.points()).map(
                |((&position, follower), &posed)| {
                    Some(follower.unplace(stepped, position.into())).filter(|it| it.is_finite()).unwrap_or(posed)
                },
            ));
            frozen.progress = frozen.progress.floor();
        }
        frozen.progress = (frozen.progress + progress).min(1.0);
        let share = EaseFunction::SmoothStep.sample_clamped(frozen.progress);
        let blends = if skeleton.is_skinned { &skeleton.blends } else { &*followers };
        for (particle, position) in positions.iter_mut().enumerate() {
            let kept = || followers[particle].place(goal, frozen.points[particle]);
            let posed = || blends[particle].place(goal, skeleton.points()[particle]);
            *position = Vec3::from(match share {
                0.0 => kept(),
                1.0 => posed(),
                _ => kept().lerp(posed(), share),
            });
        }
        place_held(held, goal, positions);
        positions.clone_into(&mut frozen.placed);
    }

    /// For a cloth that is being simulated.
    pub fn thaw(&mut self) {
        self.frozen.placed.clear();
        self.frozen.progress = 0.0;
    }

    pub fn shift(&mut self, offset: Vec3A) {
        for Frame { earlier, stepped, goal, .. } in &mut self.frames {
            [earlier, stepped, goal].into_iter().for_each(|frame| frame.translation += offset);
        }
    }

    /// Takes the particles to be where they belong already, for frames that are no longer at their goals.
    pub fn skip_to(&mut self, present: impl Fn(Entity) -> Option<Affine3A>) {
        for frame in &mut self.frames {
            if let Some(now) = present(frame.joint.entity).filter(|now| *now != frame.goal) {
                (frame.earlier, frame.stepped, frame.goal) = (now, now, now);
            }
        }
    }

    fn arrive(&mut self, positions: &mut [Vec3]) {
        self.skin_matrices();
        place_held(&self.held, &self.matrices[1], positions);
        self.frames.iter_mut().for_each(|frame| (frame.earlier, frame.stepped) = (frame.goal, frame.goal));
    }

    /// Writes the particles as they are to be drawn: `back` of the way to `previous` as seen from the frames, but
    /// with the frames where `present` says that they are. Returns false, and writes nothing, if none has moved.
    pub fn catch_up(
        &mut self,
        present: impl Fn(Entity) -> Option<Affine3A>,
        positions: &[Vec3],
        (previous, back): (&[Vec3], f32),
        out: &mut Vec<Vec3>,
    ) -> bool {
        if !self.is_attached {
            return false;
        }
        let (frames, [now, from_stepped, from_earlier]) = (&self.frames, &mut self.matrices);
        fill(now, frames.iter().map(|frame| present(frame.joint.entity).unwrap_or(frame.goal)));
        let pairs = || frames.iter().zip(now.iter());
        if pairs().all(|(frame, now)| frame.stepped == *now && frame.earlier == *now) {
            return false;
        }
        fill(from_stepped, pairs().map(|(frame, now)| moved(&frame.stepped, now)));
        fill(from_earlier, pairs().map(|(frame, now)| moved(&frame.earlier, now)));
        out.extend(positions.iter().zip(&self.followers).enumerate().map(|(index, (&position, follower))| {
            let latest = follower.place(from_stepped, position.into());
            let before = previous.get(index).map_or(latest, |&before| follower.place(from_earlier, before.into()));
            Vec3::from(latest + (before - latest) * back)
        }));
        now.iter_mut().zip(frames).for_each(|(now, frame)| *now *= frame.joint.bind);
        place_held(&self.held, now, out);
        true
    }

    /// After a tear or a cut.
    pub fn follow(&mut self, model: &Model) {
        model.extend_by_nearest(&mut self.followers);
    }

    /// Lets `edit` move any of `points` but the pinned ones.
    pub fn keeping_pins(&mut self, points: &mut [Vec3], edit: impl FnOnce(&mut [Vec3])) {
        self.kept.clear();
        self.kept.extend(self.held.iter().map(|held| points[held.particle]));
        edit(points);
        self.held.iter().zip(&self.kept).for_each(|(held, &kept)| points[held.particle] = kept);
    }

    /// Shares out the cloth's motion among the frames: by their pins, or with none by the skin.
    pub fn weigh(&mut self, skeleton: &Skeleton, particles: usize) {
        let blends: Vec<Blend> = self.held.iter().map(|held| held.blend).collect();
        let blends = if blends.is_empty() { &skeleton.blends } else { &blends };
        for (frame, weight) in blends.iter().flat_map(Blend::terms) {
            self.frames[frame].share += weight / blends.len() as f32;
        }
        self.followers = if self.held.is_empty() { blends.clone() } else { vec![blends[0]; particles] };
        if self.held.iter().any(|held| held.blend != blends[0]) {
            self.unweighed = 0..particles;
        }
    }

    /// Blends the nearest pins for the particles that still lack that: for all `at_once`, or else for a tick's worth.
    ///
    /// It is Shepard's interpolation, which is smooth between two pins and exact at each.
    pub fn find_followers(&mut self, rest: &[Vec3], at_once: bool) {
        if self.unweighed.is_empty() {
            return;
        }
        let samples = self.held.iter().step_by(self.held.len().div_ceil(MOST_SAMPLES));
        let terms =
            samples.flat_map(|held| held.blend.terms().map(|(frame, weight)| (frame, weight, rest[held.particle])));
        let mut terms: Vec<(usize, f32, Vec3)> = terms.collect();
        terms.sort_by_key(|&(frame, ..)| frame);
        let by_frame: Vec<_> = terms.chunk_by(|a, b| a.0 == b.0).collect();
        let blend = |point: &Vec3| {
            let nearness =
                |&(_, weight, pin): &(usize, f32, Vec3)| weight * (pin.distance_squared(*point) + 1e-10).powi(-2);
            let weights = by_frame.iter().map(|terms| (terms[0].0, terms.iter().map(nearness).sum()));
            Blend::heaviest(weights).unwrap_or(self.held[0].blend)
        };
        let count = if at_once { usize::MAX } else { QUESTIONS_IN_A_TICK / terms.len() };
        for particle in self.unweighed.by_ref().take(count) {
            self.followers[particle] = blend(&rest[particle]);
        }
        self.frozen.placed.clear();
    }
}

fn place_held(held: &[Held], matrices: &[Affine3A], positions: &mut [Vec3]) {
    for Held { particle, blend, point, .. } in held {
        if let Some(position) = positions.get_mut(*particle) {
            *position = blend.place(matrices, *point).into();
        }
    }
}
