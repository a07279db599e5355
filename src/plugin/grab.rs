//! Picking cloth with a ray, and dragging it.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::{ClothBody, DrawnMesh, Membership, Simulation, to_vector, vectors};
use crate::sim::shape::cast_ray;
use crate::sim::{Target, check_range};

/// Pulls one vertex towards a point, with a spring whose force is capped at ten times the cloth's weight.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component)]
#[non_exhaustive]
pub struct Grab {
    /// The entity with the [`Cloth`](super::Cloth).
    #[entities]
    pub cloth: Entity,
    /// A source vertex.
    pub vertex: usize,
    /// In world space. Move it to drag the cloth.
    pub target: Vec3,
}

impl Grab {
    /// A grab, to spawn on any entity. Despawn it to let go.
    pub fn new(cloth: Entity, vertex: usize, target: Vec3) -> Self {
        Self { cloth, vertex, target }
    }
}

/// Casts rays at cloth, from either side, as it was last drawn. With a [`ClothProxy`](super::ClothProxy), they meet that.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// fn take_hold(mut commands: Commands, cloths: ClothRayCast) {
///     if let Some(hit) = cloths.cast_ray(Ray3d::new(Vec3::Z, Dir3::NEG_Z)) {
///         commands.spawn(Grab::new(hit.cloth, hit.vertex, hit.point));
///     }
/// }
/// # bevy::ecs::system::assert_is_system(take_hold);
/// ```
#[derive(SystemParam)]
pub struct ClothRayCast<'w, 's> {
    cloths: Query<'w, 's, (Entity, &'static ClothBody, &'static DrawnMesh)>,
}

/// Where a ray met cloth.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[non_exhaustive]
pub struct ClothHit {
    /// The entity with the [`Cloth`](super::Cloth).
    pub cloth: Entity,
    /// The source vertex of the nearest particle.
    pub vertex: usize,
    /// In world space.
    pub point: Vec3,
    /// From the ray's origin, m.
    pub distance: f32,
}

impl ClothRayCast<'_, '_> {
    /// The nearest hit on any cloth.
    pub fn cast_ray(&self, ray: Ray3d) -> Option<ClothHit> {
        self.ray_hits(ray).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// The nearest hit on each cloth that the ray meets, in no order.
    pub fn ray_hits(&self, ray: Ray3d) -> impl Iterator<Item = ClothHit> {
        self.cloths.iter().filter_map(move |(cloth, body, drawn)| {
            let (distance, particle) = drawn.cast(body, ray)?;
            Some(ClothHit { cloth, vertex: body.vertex_of(particle)?, point: ray.get_point(distance), distance })
        })
    }
}

impl DrawnMesh {
    /// How far along `ray` it first meets the cloth as drawn, and the nearest particle there.
    pub fn cast(&self, body: &ClothBody, ray: Ray3d) -> Option<(f32, usize)> {
        let points = Some(vectors(&self.shown)).filter(|points| !points.is_empty())?;
        let hit =
            cast_ray(body.model.triangles(), points, to_vector(ray.origin - self.offset), to_vector(*ray.direction));
        hit.map(|(distance, particle)| (distance, particle as usize))
    }
}

pub fn gather(mut simulations: Query<&mut Simulation>, grabs: Query<&Grab>, cloths: Query<(&Membership, &ClothBody)>) {
    simulations.iter_mut().for_each(|mut simulation| simulation.inputs.goal.grabs.clear());
    for grab in &grabs {
        if let Ok((membership, body)) = cloths.get(grab.cloth)
            && let Ok(mut simulation) = simulations.get_mut(membership.leader)
        {
            match check_range("a grab's target", grab.target.length(), 0.0, 1e7).and(body.find_particle(grab.vertex)) {
                Ok(particle) => {
                    simulation
                        .inputs
                        .goal
                        .grabs
                        .push(Target::new(membership.first_particle + particle, to_vector(grab.target)));
                }
                Err(error) => simulation.complaints.log(error),
            }
        }
    }
}
