//! Lets avian's colliders push cloth. [`bodies`] lets it push back.

pub mod bodies;
mod shapes;

use avian3d::prelude::{
    Collider, ColliderAabb, ColliderDisabled, ColliderOf, CollisionLayers, DefaultFriction, Friction, Sensor,
};
use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::math::Affine3A;
use bevy::prelude::*;

use super::coupling::FreeBodies;
use super::mesh::Source;
use super::poses::Tracker;
use super::solids::{Solid, Solids};
use super::{Cloth, ClothCollider, ClothLayers, Positions, Simulation, Velocities, label};
use crate::sim::Obstacle;
use shapes::{Pieces, convert};

type Body<'a> = (Entity, Ref<'a, Collider>, Option<&'a ColliderAabb>, Option<&'a ColliderOf>, Option<&'a Name>);
type Layers<'a> = (Option<&'a ClothLayers>, Option<&'a CollisionLayers>);
/// A [`ClothCollider`] on the same entity takes the place of avian's.
type Solidity = (Without<Sensor>, Without<ColliderDisabled>, Without<ClothCollider>, Without<Cloth>);

pub fn list(
    (mut solids, coupled): (ResMut<Solids>, Res<FreeBodies>),
    colliders: Query<(Body, Layers), Solidity>,
    (frictions, default_friction, sources): (Query<&Friction>, Option<Res<DefaultFriction>>, Query<&Source>),
    (mut simulations, cloths): (Query<&mut Simulation>, Query<(&Positions, &Velocities)>),
    mut tracker: Tracker,
    mut converted: Local<EntityHashMap<Pieces>>,
) {
    converted.retain(|&entity, _| colliders.get(entity).is_ok_and(|((_, collider, ..), _)| !collider.is_changed()));
    if simulations.is_empty() || colliders.is_empty() {
        return;
    }
    // Settling may come before avian's first step, and until then its boxes leave out scales and parents.
    let reach = |mut simulation: Mut<Simulation>| match simulation.settling {
        0.0 => simulation.reach(&cloths, tracker.tick.seconds as f32),
        _ => (Vec3::ZERO, f32::INFINITY),
    };
    let reaches: Vec<(Vec3, f32)> = simulations.iter_mut().filter(|it| !it.is_idle()).map(reach).collect();
    // A level's colliders are often made from all of its meshes, a banner's among them.
    let parts: EntityHashSet = sources.iter().flat_map(|source| &source.parts).map(|part| part.entity).collect();
    for ((entity, collider, aabb, body, name), (own_layers, layers)) in &colliders {
        // Frozen cloth looks out for coupled bodies.
        let is_coupled = body.is_some_and(|body| coupled.contains_key(&body.body));
        if parts.contains(&entity) || (!is_coupled && aabb.is_some_and(|aabb| is_out_of_reach(aabb, &reaches))) {
            continue;
        }
        let layers = layers.map(|layers| ClothLayers::new(layers.memberships.0, layers.filters.0));
        let layers = own_layers.copied().or(layers).unwrap_or_default();
        let Some(poses) = tracker.poses(entity).filter(|_| layers != ClothLayers::NONE) else { continue };
        let pieces = converted.entry(entity).or_insert_with(|| {
            let mut pieces = Pieces::new();
            if let Err(cause) = convert(collider.shape_scaled(), Affine3A::IDENTITY, &mut pieces) {
                warn!("cloth passes through some of collider {}: {cause}", label(entity, name));
            }
            pieces
        });
        let friction = frictions.iter_many(std::iter::once(entity).chain(body.map(|body| body.body))).next();
        let friction = friction.or(default_friction.as_ref().map(|default| &default.0));
        for (index, (piece, place)) in (0u64..).zip(pieces) {
            piece.friction =
                friction.map_or(Obstacle::USUAL_FRICTION, |friction| friction.dynamic_coefficient.clamp(0.0, 10.0));
            // avian has already scaled the shape.
            let unscaled = |frame: Affine3A| {
                let (_, rotation, translation) = frame.to_scale_rotation_translation();
                Affine3A::from_rotation_translation(rotation, translation) * *place
            };
            let solid = Solid::new((entity, index), (piece, layers), &poses, unscaled, &tracker.tick);
            solids.0.extend(solid.obstacle.validate().is_ok().then_some(solid));
        }
    }
}

/// A box that avian has not measured is inside out.
fn is_out_of_reach(&ColliderAabb { min, max }: &ColliderAabb, reaches: &[(Vec3, f32)]) -> bool {
    min.cmple(max).all() && reaches.iter().all(|&(centre, reach)| centre.distance(centre.max(min).min(max)) > reach)
}
