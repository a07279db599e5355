//! The colliders of one tick, and which of them each simulation is given.

use std::cmp::Reverse;
use std::collections::HashMap;

use bevy::math::{Affine3A, Vec3A};
use bevy::prelude::*;

use super::clock::Tick;
use super::coupling::FreeBodies;
use super::island::{Membership, Simulation};
use super::poses::{Poses, Tracker, moved};
use super::wearer::Rig;
use super::{
    ClothBody, ClothCollider, ClothLayers, Positions, Velocities, label, to_pose, to_vec3, to_vector, vectors,
};
use crate::sim::{ColliderMesh, ColliderShape, Obstacle, Pose};

/// Every collider of this tick.
#[derive(Resource, Clone, Default)]
pub struct Solids(pub Vec<Solid>);

#[derive(Clone)]
pub struct Solid {
    /// From where it was at the last tick.
    pub obstacle: Obstacle,
    /// Its entity, and the frame of that at the end of the tick.
    frame: (Entity, Affine3A),
    layers: ClothLayers,
    /// m/s; infinite if its path is not known.
    speed: f32,
}

impl Solid {
    /// One `part` of an entity's collider. `place` gives its frame from the entity's.
    pub fn new(
        (entity, part): (Entity, u64),
        (collider, layers): (&ClothCollider, ClothLayers),
        poses: &Poses,
        place: impl Fn(Affine3A) -> Affine3A,
        tick: &Tick,
    ) -> Self {
        let [from, to] = [poses.before, poses.now].map(|frame| to_pose(&place(frame)));
        let (travel, drift) = ((to.position - from.position).norm(), poses.drift.linear.length());
        let is_lost = drift > 0.0 && tick.is_after_hitch();
        let speed = if is_lost { f32::INFINITY } else { drift.max(travel / tick.seconds as f32) };
        let id = entity.to_bits().wrapping_add(part.reverse_bits());
        let obstacle = Obstacle { from, friction: collider.friction, ..Obstacle::new(id, collider.shape.clone(), to) };
        Self { obstacle, frame: (entity, poses.now), layers, speed }
    }

    /// Notes that its entity has gone on to `frame`. Drawing follows the entity's motion from there, and not the lag.
    pub fn lag_behind(&mut self, frame: Affine3A) {
        self.frame.1 = frame;
    }

    /// Where it is with its entity where `present` says.
    pub fn pose_at(&self, present: impl Fn(Entity) -> Option<Affine3A>) -> Pose {
        let ((entity, then), Pose { position, rotation, scale, .. }) = (self.frame, self.obstacle.to);
        let Some(now) = present(entity).filter(|now| !now.abs_diff_eq(then, 1e-5)) else { return self.obstacle.to };
        let since = moved(&then, &now);
        Pose::new(to_vector(since.transform_point3(to_vec3(position))), to_pose(&since).rotation * rotation, scale)
    }
}

impl Solids {
    pub fn shift(&mut self, offset: Vec3) {
        for Solid { obstacle, frame: (_, frame), .. } in &mut self.0 {
            *obstacle = obstacle.seen_from(to_vector(-offset));
            frame.translation += Vec3A::from(offset);
        }
    }

    /// The ids of the obstacles, each with the entity that it moves with.
    pub fn owners(&self) -> impl Iterator<Item = (u64, Entity)> {
        self.0.iter().map(|solid| (solid.obstacle.id, solid.frame.0))
    }

    /// Only after [`gather`], which sorts them.
    fn find(&self, id: u64) -> Option<&Solid> {
        self.0.binary_search_by_key(&Reverse(id), |solid| Reverse(solid.obstacle.id)).ok().map(|index| &self.0[index])
    }

    /// The entity that an obstacle moves with.
    pub fn entity_of(&self, id: u64) -> Option<Entity> {
        self.find(id).map(|solid| solid.frame.0)
    }

    /// The colliders of a simulation's `latest` step, each going from there to where `present` says that it is,
    /// and whether each is on the move.
    pub fn since_step(
        &self,
        latest: &[Obstacle],
        present: impl Fn(Entity) -> Option<Affine3A> + Copy,
    ) -> impl Iterator<Item = (Obstacle, bool)> {
        latest.iter().filter_map(move |known| {
            let to = self.find(known.id)?.pose_at(present);
            Some((Obstacle { from: known.to, to, ..known.clone() }, known.is_moving() || to != known.to))
        })
    }
}

type Listed<'a> = (Entity, Ref<'a, ClothCollider>, Option<&'a ClothLayers>, Option<&'a Name>);

pub fn list(
    mut solids: ResMut<Solids>,
    colliders: Query<Listed>,
    mut simulations: Query<&mut Simulation>,
    mut tracker: Tracker,
) {
    solids.0.clear();
    simulations.iter_mut().for_each(|mut simulation| simulation.inputs.reach = None);
    for (entity, collider, layers, name) in &colliders {
        let Some(poses) = tracker.poses(entity) else { continue };
        let what = (&*collider, layers.copied().unwrap_or_default());
        let solid = Solid::new((entity, 0), what, &poses, |frame| frame, &tracker.tick);
        match solid.obstacle.validate() {
            Ok(()) => solids.0.push(solid),
            Err(error) if collider.is_changed() => error!("collider {} is left out: {error}", label(entity, name)),
            Err(_) => {}
        }
    }
}

/// The shapes of the last tick, by the colliders' ids.
#[derive(Resource, Clone, Default, Deref, DerefMut)]
pub struct EarlierMeshes(HashMap<u64, ColliderMesh>);

/// Makes each mesh come from the shape that it had in the last tick.
pub fn sweep_deformations(tick: Res<Tick>, mut solids: ResMut<Solids>, mut earlier: ResMut<EarlierMeshes>) {
    if tick.seconds > 0.0 {
        for Solid { obstacle, speed, .. } in &mut solids.0 {
            if let (ColliderShape::Mesh(mesh), Some(earlier)) = (&mut obstacle.shape, earlier.get(&obstacle.id)) {
                *mesh = mesh.coming_from(earlier);
                *speed = speed.max(mesh.longest_drift() * obstacle.to.scale.amax() / tick.seconds as f32);
            }
        }
        earlier.clear();
    }
    for Solid { obstacle, .. } in &solids.0 {
        // A tick of no length must not disturb what the next one sweeps from.
        if let Some(mesh) = obstacle.shape.mesh() {
            earlier.entry(obstacle.id).or_insert_with(|| mesh.clone());
        }
    }
}

/// Gives each simulation the colliders that are in its layers and within its reach.
///
/// A frozen one gets only those of coupled bodies, which make it thaw.
pub fn gather(
    tick: Res<Tick>,
    mut solids: ResMut<Solids>,
    mut simulations: Query<(&mut Simulation, Option<&ClothLayers>, Option<&Rig>)>,
    cloths: Query<(&Positions, &Velocities)>,
    (bodies, parents): (Res<FreeBodies>, Query<&ChildOf>),
) {
    solids.0.sort_unstable_by_key(|solid| Reverse(solid.obstacle.id));
    let is_coupled = |solid: &Solid| !bodies.is_empty() && bodies.body_of(&parents, solid.frame.0).is_some();
    let any_is_coupled = solids.0.iter().any(is_coupled);
    for (simulation, layers, rig) in &mut simulations {
        let simulation = simulation.into_inner();
        simulation.inputs.goal.obstacles.clear();
        let is_idle = simulation.is_idle();
        if solids.0.is_empty() || (is_idle && !any_is_coupled) {
            continue;
        }
        let (centre, reach) = simulation.reach(&cloths, tick.seconds as f32);
        // In a tick of no length, nothing has a speed.
        let motion = rig.map(|rig| rig.journey.settings).filter(|_| tick.seconds > 0.0);
        for solid in solids.0.iter().filter(|solid| solid.layers.meets(layers.copied().unwrap_or_default())) {
            let mut obstacle = solid.obstacle.clone();
            if motion.is_some_and(|motion| solid.speed > motion.teleport_speed) {
                simulation.inputs.latest.obstacles.retain(|known| known.id != obstacle.id);
                obstacle = obstacle.during([1.0; 2]);
            }
            if obstacle.is_near(to_vector(centre), reach) && (!is_idle || is_coupled(solid)) {
                simulation.inputs.goal.obstacles.push(obstacle);
            }
        }
    }
}

type Started<'a> = (Entity, &'a ClothBody, &'a Positions, &'a Membership);

/// Such cloth is pushed out through the walls, which is seldom what was meant.
pub fn warn_of_cloth_inside(
    solids: Res<Solids>,
    cloths: Query<Started, Added<ClothBody>>,
    simulations: Query<&Simulation>,
    names: Query<&Name>,
) {
    for (cloth, body, positions, membership) in &cloths {
        let (Ok(simulation), Some(points)) =
            (simulations.get(membership.leader), positions.get(..body.model.surface.used))
        else {
            continue;
        };
        let is_felt = |solid: &&Solid| simulation.inputs.goal.obstacles.iter().any(|felt| felt.id == solid.obstacle.id);
        if let Some(solid) = solids.0.iter().filter(is_felt).find(|solid| solid.obstacle.holds_all(vectors(points))) {
            let [cloth, collider] = [cloth, solid.frame.0].map(|entity| label(entity, names.get(entity).ok()));
            warn!(
                "cloth {cloth} starts wholly inside collider {collider}, and will be pushed out; a mesh that is a room must be `hollow`"
            );
        }
    }
}
