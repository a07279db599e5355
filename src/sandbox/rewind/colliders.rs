//! The colliders at one moment, with those that the user has added or thrown.

use bevy::prelude::*;

use crate::sandbox::bodies::Thrown;
use crate::sandbox::handling::Steer;
use crate::sandbox::rebuilding::entry_of;
use crate::scene::weight::{Bodies, BodyState, set_weight};
use crate::scene::{self, Arrival, ColliderEntry, ColliderNumber, Deforming};

/// Tells a collider from the others, even after it has been spawned again.
#[derive(Clone, Copy, PartialEq)]
enum Identity {
    Numbered(u32),
    Added(Arrival),
}

pub struct ColliderMoment {
    identity: Identity,
    entry: ColliderEntry,
    thrown: Option<Thrown>,
    /// In each copy, if it has mass.
    bodies: Vec<Option<BodyState>>,
}

fn present(world: &mut World) -> Vec<(Identity, Entity)> {
    let colliders = scene::colliders_in_order(world);
    let identity = |collider: Entity| match world.get::<ColliderNumber>(collider) {
        Some(number) => Some(Identity::Numbered(number.0)),
        None => world.get(collider).copied().map(Identity::Added),
    };
    colliders.into_iter().filter_map(|collider| Some((identity(collider)?, collider))).collect()
}

fn bodies_of(world: &World, collider: Entity) -> Vec<Entity> {
    world.get::<Bodies>(collider).map(|bodies| bodies.to_vec()).unwrap_or_default()
}

/// `scene` is the one that is running.
pub fn take(world: &mut World, scene: &scene::Scene) -> Box<[ColliderMoment]> {
    let colliders = present(world);
    let moment = |(identity, collider): (Identity, Entity)| {
        let mut entry = entry_of(world, collider)?;
        // A deformed mesh is large, and follows from the clock.
        if let (Identity::Numbered(number), Some(_)) = (identity, &entry.motion.deformation) {
            entry.collider.shape = scene.colliders.get(number as usize)?.collider.shape.clone();
        }
        let bodies = bodies_of(world, collider).into_iter().map(|body| BodyState::of(world, body)).collect();
        Some(ColliderMoment { identity, entry, thrown: world.get(collider).copied(), bodies })
    };
    colliders.into_iter().filter_map(moment).collect()
}

/// Pins may follow the scene's own colliders, so those come back only with the whole scene.
pub fn has_lost_any(world: &mut World, moments: &[ColliderMoment]) -> bool {
    let present = present(world);
    let mut numbered = moments.iter().filter(|moment| matches!(moment.identity, Identity::Numbered(_)));
    numbered.any(|moment| present.iter().all(|(identity, _)| *identity != moment.identity))
}

pub fn put_back(world: &mut World, moments: &[ColliderMoment]) {
    let mut later = present(world);
    for ColliderMoment { identity, entry, thrown, bodies } in moments {
        let kept = later.extract_if(.., |(own, _)| own == identity).next();
        let collider = kept.map_or_else(|| scene::spawn_collider(world, entry), |(_, collider)| collider);
        let mut own = world.entity_mut(collider);
        own.remove::<Steer>().insert((entry.collider.clone(), entry.motion.clone()));
        if let Identity::Added(arrival) = *identity {
            own.insert(arrival);
        }
        if let Some(mut deforming) = own.get_mut::<Deforming>() {
            *deforming = default();
        }
        if let Some(thrown) = *thrown {
            own.insert(thrown);
        }
        set_weight(world, collider, entry.weight);
        for (body, state) in bodies_of(world, collider).into_iter().zip(bodies) {
            state.iter().for_each(|state| state.give_to(world, body));
        }
    }
    later.into_iter().for_each(|(_, collider)| _ = world.try_despawn(collider));
}

impl ColliderMoment {
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.bodies[..])
    }
}
