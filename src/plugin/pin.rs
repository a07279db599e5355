//! Pins, which hold particles exactly, and grabs, which pull on them.

use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;

use super::{ClothBody, Membership, Positions, Simulation, label, to_vec3, to_vector};
use crate::sim::{ClothError, Target};

/// [`Pin::side`] takes the vertices within this share of the cloth's extent from the farthest.
const SIDE_DEPTH: f32 = 1e-3;

/// A child of a [`Cloth`](super::Cloth) that holds some of its vertices.
///
/// They are caught where they are when the pin appears, and from then on move with the pin's
/// transform, which includes the cloth's. Despawn the pin to let them go.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
pub struct Pin(Selection);

#[derive(Clone, Debug)]
enum Selection {
    Vertices(Vec<usize>),
    Side(Dir3),
}

impl Pin {
    /// These vertices of the source mesh, counted from 0.
    pub fn vertices(vertices: impl IntoIterator<Item = usize>) -> Self {
        Self(Selection::Vertices(vertices.into_iter().collect()))
    }

    /// The vertices that lie farthest in `direction` at rest, in the mesh's own axes.
    pub fn side(direction: Dir3) -> Self {
        Self(Selection::Side(direction))
    }
}

/// A pin's particles, each with its place in the pin's frame.
#[derive(Component)]
pub struct Anchors(pub Vec<(usize, Vec3)>);

/// The cloth's transform at the time that it was built, if its rest shape includes one.
#[derive(Component)]
pub struct BuiltAt(pub GlobalTransform);

/// Pulls one vertex towards a point, with a spring whose force is capped at ten times the cloth's weight.
#[derive(Component, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Grab {
    /// The entity with the [`Cloth`](super::Cloth).
    pub cloth: Entity,
    /// A vertex of the source mesh.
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

type Holder<'a> = (Ref<'a, ClothBody>, &'a Positions, Option<&'a BuiltAt>, Option<&'a Name>);

pub fn anchor(
    mut commands: Commands,
    pins: Query<(Entity, Ref<Pin>, &ChildOf, Has<Anchors>)>,
    cloths: Query<Holder>,
    transforms: TransformHelper,
) {
    for (entity, pin, child_of, is_anchored) in &pins {
        let Ok((body, positions, built_at, name)) = cloths.get(child_of.parent()) else { continue };
        if is_anchored && !pin.is_changed() && !body.is_added() {
            continue;
        }
        let particles = pin.0.particles(&body, built_at).unwrap_or_else(|error| {
            error!("a pin of cloth {}: {error}", label(child_of.parent(), name));
            Vec::new()
        });
        let to_local = transforms.compute_global_transform(entity).unwrap_or_default().affine().inverse();
        let placed = particles.into_iter().filter_map(|particle| Some((particle, *positions.get(particle)?)));
        let anchors = placed.map(|(particle, position)| (particle, to_local.transform_point3(position)));
        commands.entity(entity).try_insert(Anchors(anchors.collect()));
    }
}

impl Selection {
    fn particles(&self, body: &ClothBody, built_at: Option<&BuiltAt>) -> Result<Vec<usize>, ClothError> {
        let mut particles = match self {
            Self::Vertices(vertices) => {
                let missing = |index| ClothError::NoSuchVertex { index, count: body.model.particle_of().len() };
                let particles = vertices.iter().map(|&vertex| body.particle_of(vertex).ok_or_else(|| missing(vertex)));
                particles.collect::<Result<Vec<_>, _>>()?
            }
            Self::Side(direction) => {
                let to_local = built_at.map(|built_at| built_at.0.affine().inverse()).unwrap_or_default();
                let used = &body.model.rest_positions()[..body.model.surface.used];
                let heights = used.iter().map(|&point| to_local.transform_point3(to_vec3(point)).dot(**direction));
                let (low, high) =
                    heights.clone().fold((f32::MAX, f32::MIN), |(low, high), y| (low.min(y), high.max(y)));
                heights
                    .enumerate()
                    .filter(|&(_, y)| y >= high - SIDE_DEPTH * (high - low))
                    .map(|(index, _)| index)
                    .collect()
            }
        };
        particles.sort_unstable();
        particles.dedup();
        Ok(particles)
    }
}

pub fn gather(
    mut simulations: Query<&mut Simulation>,
    pins: Query<(Entity, &Anchors, &ChildOf), With<Pin>>,
    grabs: Query<&Grab>,
    cloths: Query<(&Membership, &ClothBody)>,
    transforms: TransformHelper,
) {
    for mut simulation in &mut simulations {
        simulation.goal.pins.clear();
        simulation.goal.grabs.clear();
    }
    for (entity, anchors, child_of) in &pins {
        if let Ok((membership, _)) = cloths.get(child_of.parent())
            && let Ok(mut simulation) = simulations.get_mut(membership.leader)
            && let Ok(frame) = transforms.compute_global_transform(entity)
        {
            simulation.goal.pins.extend(anchors.0.iter().map(|&(particle, local)| {
                Target::new(membership.first_particle + particle, to_vector(frame.transform_point(local)))
            }));
        }
    }
    for grab in &grabs {
        if let Ok((membership, body)) = cloths.get(grab.cloth)
            && let Ok(mut simulation) = simulations.get_mut(membership.leader)
        {
            match body.particle_of(grab.vertex) {
                Some(particle) => simulation
                    .goal
                    .grabs
                    .push(Target::new(membership.first_particle + particle, to_vector(grab.target))),
                None => simulation
                    .complain(ClothError::NoSuchVertex { index: grab.vertex, count: body.model.particle_of().len() }),
            }
        }
    }
}
