//! All that holds one cloth, as a skin: each pinned particle is a blend of frames, and each frame an entity.

use bevy::math::{Affine3A, Vec3A};
use bevy::prelude::*;

use super::limits::Attachment;
use super::motion::Journey;
use super::skeleton::{Blend, Joint, Skeleton};
use crate::plugin::pin::{Anchors, Hold, Pin};
use crate::plugin::poses::{Drift, Tracker, moved};
use crate::plugin::{ClothBody, Membership, Simulation, to_vector};
use crate::sim::Target;

/// The most pins that are asked how near they are to each particle.
const MOST_SAMPLES: usize = 256;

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
    blend: Blend,
    /// Where it is held, in the space of the rest shape.
    point: Vec3A,
}

#[derive(Component, Default)]
pub struct Rig {
    /// The skeleton's joints, then one for each pin that does not follow the skin.
    pub frames: Vec<Frame>,
    pub held: Vec<Held>,
    /// How each particle goes along when the frames move and no step is taken. Empty for a cloth with no skeleton.
    followers: Vec<Blend>,
    /// Whether pins or limits tie the cloth to its frames. A loose one lives in the world.
    pub is_attached: bool,
    pub journey: Journey,
    /// The pins that it was made from.
    pins: Vec<Entity>,
    /// Working memory, by frame and by pinned particle.
    matrices: [Vec<Affine3A>; 3],
    kept: Vec<Vec3>,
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

    /// Takes `positions` along to the frames' goals, with no step.
    pub fn jump(&mut self, positions: &mut [Vec3]) {
        fill(&mut self.matrices[0], self.frames.iter().map(|frame| moved(&frame.stepped, &frame.goal)));
        for (position, follower) in positions.iter_mut().zip(&self.followers) {
            *position = follower.place(&self.matrices[0], (*position).into()).into();
        }
        self.arrive(positions);
    }

    /// Gives `positions` the shape that the cloth would have at the frames' goals if it were not cloth.
    pub fn pose(&mut self, skeleton: &Skeleton, rest: &[Vec3], positions: &mut [Vec3]) {
        self.skin_matrices();
        let blends = if skeleton.is_skinned { &skeleton.blends } else { &self.followers };
        for ((position, &rest), blend) in positions.iter_mut().zip(rest).zip(blends) {
            *position = blend.place(&self.matrices[1], rest.into()).into();
        }
        self.arrive(positions);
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
        if !self.is_attached || self.followers.is_empty() {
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

    /// Lets `edit` move any of `points` but the pinned ones.
    pub fn keeping_pins(&mut self, points: &mut [Vec3], edit: impl FnOnce(&mut [Vec3])) {
        self.kept.clear();
        self.kept.extend(self.held.iter().map(|held| points[held.particle]));
        edit(points);
        self.held.iter().zip(&self.kept).for_each(|(held, &kept)| points[held.particle] = kept);
    }

    /// Shares out the cloth's motion among the frames: by their pins, or with none by the skin.
    fn weigh(&mut self, skeleton: &Skeleton, rest: &[Vec3]) {
        let blends: Vec<Blend> = self.held.iter().map(|held| held.blend).collect();
        let blends = if blends.is_empty() { &skeleton.blends } else { &blends };
        for (frame, weight) in blends.iter().flat_map(Blend::terms) {
            self.frames[frame].share += weight / blends.len() as f32;
        }
        self.followers = match blends[..] {
            _ if self.held.is_empty() => blends.clone(),
            [first, ..] if blends.iter().all(|blend| *blend == first) => vec![first; rest.len()],
            _ => rest.iter().map(|&point| self.blend_of_nearest_pins(point, rest)).collect(),
        };
    }

    /// Shepard's interpolation, which is smooth between two pins and exact at each.
    fn blend_of_nearest_pins(&self, point: Vec3, rest: &[Vec3]) -> Blend {
        let mut weights = vec![0.0; self.frames.len()];
        for held in self.held.iter().step_by(self.held.len().div_ceil(MOST_SAMPLES)) {
            let nearness = (rest[held.particle].distance_squared(point) + 1e-10).powi(-2);
            held.blend.terms().for_each(|(frame, weight)| weights[frame] += weight * nearness);
        }
        Blend::heaviest(weights.into_iter().enumerate()).unwrap_or(self.held[0].blend)
    }
}

fn place_held(held: &[Held], matrices: &[Affine3A], positions: &mut [Vec3]) {
    for Held { particle, blend, point } in held {
        if let Some(position) = positions.get_mut(*particle) {
            *position = blend.place(matrices, *point).into();
        }
    }
}

type Rigged<'a> =
    (Entity, &'a mut Rig, Ref<'a, ClothBody>, Option<&'a Children>, Option<(&'a Skeleton, Ref<'a, Attachment>)>);

/// Makes a cloth's rig again when what holds it has changed.
pub fn assemble(mut cloths: Query<Rigged>, pins: Query<(Ref<Anchors>, &Hold), With<Pin>>, mut tracker: Tracker) {
    for (cloth, mut rig, body, children, worn) in &mut cloths {
        let candidates = std::iter::once(cloth).chain(children.into_iter().flatten().copied());
        let own =
            candidates.filter_map(|pin| Some((pin, pins.get(pin).ok().filter(|(_, hold)| hold.is_on(cloth, &body))?)));
        let has_same_pins = own.clone().map(|(pin, _)| pin).eq(rig.pins.iter().copied())
            && own.clone().all(|(_, (anchors, _))| !anchors.is_changed());
        if has_same_pins && !body.is_added() && !worn.as_ref().is_some_and(|(_, attachment)| attachment.is_changed()) {
            continue;
        }
        let (rest, old) = (body.rest(), std::mem::take(&mut *rig));
        let mut joints = worn.as_ref().map_or(Vec::new(), |(skeleton, _)| skeleton.joints.clone());
        let on_skin = |particle: usize| {
            Some(Held { particle, blend: worn.as_ref()?.0.blends[particle], point: rest[particle].into() })
        };
        rig.held.extend(worn.iter().flat_map(|(_, attachment)| &attachment.pinned).copied().filter_map(on_skin));
        for (pin, (anchors, hold)) in own {
            rig.pins.push(pin);
            let Some(joint) = hold.joint else {
                rig.held.extend(anchors.0.iter().filter_map(|&(particle, _)| on_skin(particle)));
                continue;
            };
            let (blend, unbind) = (Blend::one(joints.len()), joint.bind.inverse());
            let held =
                |&(particle, at): &(usize, Vec3)| Held { particle, blend, point: unbind.transform_point3a(at.into()) };
            rig.held.extend(anchors.0.iter().map(held));
            joints.push(joint);
        }
        // A particle that two pins hold follows the later one.
        rig.held.reverse();
        let mut is_held = vec![false; rest.len()];
        rig.held.retain(|held| !std::mem::replace(&mut is_held[held.particle], true));
        rig.held.reverse();
        for joint in joints {
            let known = old.frames.iter().find(|frame| frame.joint.entity == joint.entity);
            let [earlier, stepped] = known
                .map(|frame| [frame.earlier, frame.stepped])
                .unwrap_or_else(|| [tracker.poses(joint.entity).unwrap_or_default().of_particles(body.is_added()); 2]);
            rig.frames.push(Frame { joint, share: 0.0, earlier, stepped, goal: stepped, drift: default() });
        }
        if let Some((skeleton, attachment)) = &worn {
            rig.weigh(skeleton, rest);
            rig.is_attached = !rig.held.is_empty() || attachment.has_leashes;
        }
        rig.journey = old.journey;
    }
}

/// A frame whose entity is gone, or hidden by a scale of zero, stays where it was.
pub fn aim(mut rigs: Query<&mut Rig>, mut tracker: Tracker) {
    for mut rig in &mut rigs {
        for frame in &mut rig.frames {
            let poses = tracker.poses(frame.joint.entity);
            (frame.goal, frame.drift) = poses.map_or((frame.goal, default()), |poses| (poses.now, poses.drift));
        }
    }
}

pub fn gather(mut simulations: Query<&mut Simulation>, mut cloths: Query<(&Membership, &mut Rig)>) {
    simulations.iter_mut().for_each(|mut simulation| simulation.goal.pins.clear());
    for (membership, mut rig) in &mut cloths {
        let Ok(mut simulation) = simulations.get_mut(membership.leader) else { continue };
        rig.skin_matrices();
        simulation.goal.pins.extend(rig.held.iter().map(|Held { particle, blend, point }| {
            Target::new(membership.first_particle + particle, to_vector(blend.place(&rig.matrices[1], *point).into()))
        }));
    }
}
