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

/// Spreads the strength of the [`Grab`] beside it over the cloth round its vertex.
#[derive(Component)]
pub struct Handful(pub Vec<Strand>);

/// One particle of a [`Handful`].
pub struct Strand {
    pub particle: usize,
    /// From the grab's target to its own, m.
    offset: Vec3,
    /// How firmly it is held: 1 in the middle, and 0 at the rim.
    pub firmness: f32,
    /// Of the grab's strength.
    share: f32,
}

impl Handful {
    /// The cloth within `radius` of particle `middle`, measured along the cloth, in the shape that it now has.
    pub fn new(body: &ClothBody, positions: &[Vec3], middle: usize, radius: f32) -> Self {
        let strand = |(particle, distance): (usize, f32)| {
            // Wendland's kernel. A grab is so stiff that a broader one would hold a flat plate of cloth.
            let out = distance / radius.max(f32::MIN_POSITIVE);
            let firmness = (1.0 - out).powi(4) * (1.0 + 4.0 * out);
            let offset = positions.get(particle)? - positions.get(middle)?;
            Some(Strand { particle, offset, firmness, share: firmness * body.model.areas[particle] })
        };
        let mut strands = Vec::from_iter(body.model.within(&[middle], radius).into_iter().filter_map(strand));
        let total: f32 = strands.iter().map(|strand| strand.share).sum();
        strands.iter_mut().for_each(|strand| strand.share /= total.max(f32::MIN_POSITIVE));
        Self(strands)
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

pub fn gather(
    mut simulations: Query<&mut Simulation>,
    grabs: Query<(&Grab, Option<&Handful>)>,
    cloths: Query<(&Membership, &ClothBody)>,
) {
    simulations.iter_mut().for_each(|mut simulation| simulation.inputs.goal.grabs.clear());
    for (grab, handful) in &grabs {
        if let Ok((membership, body)) = cloths.get(grab.cloth)
            && let Ok(mut simulation) = simulations.get_mut(membership.leader)
        {
            match check_range("a grab's target", grab.target.length(), 0.0, 1e7).and(body.find_particle(grab.vertex)) {
                Ok(particle) => {
                    let alone = [Strand { particle, offset: Vec3::ZERO, firmness: 1.0, share: 1.0 }];
                    // A cloth that has been mended since has fewer particles.
                    let strands = handful.map_or(&alone[..], |handful| &handful.0).iter();
                    let targets = strands.filter(|strand| strand.particle < body.rest().len()).map(|strand| Target {
                        share: strand.share,
                        ..Target::new(
                            membership.first_particle + strand.particle,
                            to_vector(grab.target + strand.offset),
                        )
                    });
                    simulation.inputs.goal.grabs.extend(targets);
                }
                Err(error) => simulation.complaints.log(error),
            }
        }
    }
}
