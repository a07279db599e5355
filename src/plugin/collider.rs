//! Solid things that cloth rests on.

use std::cmp::Reverse;

use bevy::math::Affine3A;
use bevy::prelude::*;

use super::clock::Tick;
use super::mesh::read_triangles;
use super::poses::{Poses, Tracker, moved};
use super::wearer::Rig;
use super::{Positions, Simulation, Velocities, label, to_vec3, to_vector};
use crate::sim::{ClothError, ColliderMesh, ColliderShape, Obstacle, Pose, Shape, UnitQuaternion};

/// Makes an entity solid to cloth. It moves, turns and scales with the entity's transform.
///
/// To ride on a joint, spawn it as a child of the joint:
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// fn pad_thigh(mut commands: Commands, hip: Entity) {
///     commands.spawn((ClothCollider::limb(Vec3::ZERO, Vec3::Y * 0.4, 0.09), ChildOf(hip)));
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[require(Transform)]
#[non_exhaustive]
pub struct ClothCollider {
    /// In the entity's own frame.
    pub shape: ColliderShape,
    /// Coulomb coefficient against cloth.
    pub friction: f32,
}

impl ClothCollider {
    /// This shape, with a friction of 0.5.
    pub fn new(shape: ColliderShape) -> Self {
        Self { shape, friction: Obstacle::USUAL_FRICTION }
    }

    /// Solid everywhere below the entity's XZ plane.
    pub fn plane() -> Self {
        Self::new(ColliderShape::Plane)
    }

    /// A ball.
    pub fn sphere(radius: f32) -> Self {
        Self::new(ColliderShape::Sphere { radius })
    }

    /// Along Y, with `length` between the centres of its caps.
    pub fn capsule(radius: f32, length: f32) -> Self {
        Self::new(ColliderShape::Capsule { radius, length })
    }

    /// A box with sides of these whole lengths.
    pub fn cuboid(size: Vec3) -> Self {
        Self::new(ColliderShape::Box { size: size.into() })
    }

    /// A capsule between two points of its parent's frame, and the transform that puts it there.
    ///
    /// Its friction is 0.1, so that cloth which is caught between two limbs slides out again.
    pub fn limb(from: Vec3, to: Vec3, radius: f32) -> (Self, Transform) {
        let along = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize_or(Vec3::Y));
        (
            Self::capsule(radius, from.distance(to)).with_friction(0.1),
            Transform::from_translation(from.midpoint(to)).with_rotation(along),
        )
    }

    /// The triangles of `mesh`: a solid if they close, and otherwise a sheet with two sides.
    pub fn from_mesh(mesh: &Mesh) -> Result<Self, ClothError> {
        let (points, triangles) = read_triangles(mesh)?;
        let shape = Shape::new(points.iter().copied().map(to_vector).collect(), triangles);
        Ok(Self::new(ColliderShape::Mesh(ColliderMesh::new(&shape)?)))
    }

    /// Sets [`Self::friction`].
    #[must_use]
    pub fn with_friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }
}

/// Which colliders a cloth meets, as bit masks. Put it on either; each must be in a layer that the other lets through.
///
/// ```
/// # use bevy_drape::prelude::*;
/// const LIMBS: u32 = 1 << 1;
/// let arm = (ClothCollider::capsule(0.05, 0.3), ClothLayers::new(LIMBS, ClothLayers::ALL));
/// let cape_that_meets_only_limbs = (Cloth::default(), ClothLayers::new(ClothLayers::DEFAULT, LIMBS));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Default)]
pub struct ClothLayers {
    /// The layers that it is in. The default is the first.
    pub memberships: u32,
    /// The layers that it meets. The default is all of them.
    pub filters: u32,
}

impl ClothLayers {
    /// The first layer, which everything is in by default.
    pub const DEFAULT: u32 = 1;
    /// Every layer.
    pub const ALL: u32 = u32::MAX;
    /// In no layer and meeting none.
    pub const NONE: Self = Self::new(0, 0);

    /// In the layers `memberships`, and meeting the layers `filters`.
    pub const fn new(memberships: u32, filters: u32) -> Self {
        Self { memberships, filters }
    }

    fn meets(self, other: Self) -> bool {
        self.memberships & other.filters != 0 && other.memberships & self.filters != 0
    }
}

impl Default for ClothLayers {
    fn default() -> Self {
        Self::new(Self::DEFAULT, Self::ALL)
    }
}

/// Every collider of this tick.
#[derive(Resource, Default)]
pub struct Solids(pub Vec<Solid>);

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

    /// Where it is with its entity where `present` says.
    pub fn pose_at(&self, present: impl Fn(Entity) -> Option<Affine3A>) -> Pose {
        let ((entity, then), Pose { position, rotation, scale, .. }) = (self.frame, self.obstacle.to);
        let Some(now) = present(entity).filter(|now| !now.abs_diff_eq(then, 1e-5)) else { return self.obstacle.to };
        let since = moved(&then, &now);
        Pose::new(to_vector(since.transform_point3(to_vec3(position))), to_pose(&since).rotation * rotation, scale)
    }
}

fn to_pose(frame: &Affine3A) -> Pose {
    let (scale, rotation, position) = frame.to_scale_rotation_translation();
    Pose::new(to_vector(position), UnitQuaternion::new_normalize(rotation.to_array().into()), to_vector(scale))
}

impl Solids {
    /// The colliders that a simulation last stepped with, each going from there to where `present` says that it is,
    /// and whether each is on the move.
    pub fn since_step(
        &self,
        simulation: &Simulation,
        present: impl Fn(Entity) -> Option<Affine3A> + Copy,
    ) -> impl Iterator<Item = (Obstacle, bool)> {
        simulation.surroundings.obstacles.iter().filter_map(move |known| {
            let index = self.0.binary_search_by_key(&Reverse(known.id), |solid| Reverse(solid.obstacle.id)).ok()?;
            let to = self.0[index].pose_at(present);
            Some((Obstacle { from: known.to, to, ..known.clone() }, known.is_moving() || to != known.to))
        })
    }
}

type Listed<'a> = (Entity, Ref<'a, ClothCollider>, Option<&'a ClothLayers>, Option<&'a Name>);

pub fn list(mut solids: ResMut<Solids>, colliders: Query<Listed>, mut tracker: Tracker) {
    solids.0.clear();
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

/// Gives each simulation the colliders that are in its layers and within its reach.
pub fn gather(
    tick: Res<Tick>,
    mut solids: ResMut<Solids>,
    mut simulations: Query<(&mut Simulation, Option<&ClothLayers>, Option<&Rig>)>,
    cloths: Query<(&Positions, &Velocities)>,
) {
    solids.0.sort_unstable_by_key(|solid| Reverse(solid.obstacle.id));
    for (simulation, layers, rig) in &mut simulations {
        let simulation = simulation.into_inner();
        simulation.goal.obstacles.clear();
        if solids.0.is_empty() {
            continue;
        }
        let (centre, reach) = simulation.reach(&cloths, tick.seconds as f32);
        let teleport_speed = rig.and_then(|rig| rig.journey.settings).map(|motion| motion.teleport_speed);
        for solid in solids.0.iter().filter(|solid| solid.layers.meets(layers.copied().unwrap_or_default())) {
            let mut obstacle = solid.obstacle.clone();
            if teleport_speed.is_some_and(|most| solid.speed > most) {
                simulation.surroundings.obstacles.retain(|known| known.id != obstacle.id);
                obstacle.from = obstacle.to;
            }
            if obstacle.is_near(to_vector(centre), reach) {
                simulation.goal.obstacles.push(obstacle);
            }
        }
    }
}

impl Simulation {
    /// A ball that the cloth will not leave in its next steps, with room to spare.
    fn reach(&self, cloths: &Query<(&Positions, &Velocities)>, tick: f32) -> (Vec3, f32) {
        let targets = self.goal.pins.iter().map(|pin| to_vec3(pin.position));
        let points =
            cloths.iter_many(&self.members).flat_map(|(positions, _)| positions.iter().copied()).chain(targets);
        let (low, high) = points.fold((Vec3::MAX, Vec3::MIN), |(low, high), point| (low.min(point), high.max(point)));
        let speeds =
            cloths.iter_many(&self.members).flat_map(|(_, velocities)| velocities.iter().map(|v| v.length_squared()));
        let seconds = self.choice.rate.map_or(0.0, f32::recip).max(tick) + self.settling;
        let travel =
            (2.0 * speeds.fold(0.0, f32::max).sqrt() + self.goal.air.wind.norm() + self.goal.gravity.norm() * seconds)
                * seconds;
        (low.midpoint(high), low.distance(high) + travel)
    }
}
