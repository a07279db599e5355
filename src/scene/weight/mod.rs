//! Colliders with `mass`.
//!
//! Such a collider's own entity stays where the scene starts it, touches nothing, and is what is edited and saved.
//! Each copy of the scene has a *body* made from it, which only that copy's cloth meets. avian moves the bodies, and
//! knows the other colliders by their *stand-ins*.

mod engine;
mod shapes;

use bevy::prelude::*;

use super::motion::{EarlierPose, Motion};
use crate::plugin::{ClothCollider, ClothLayers};
pub use engine::{BodyState, WeightPlugin};
pub use shapes::why_massless;

/// The least and the most, kg.
pub const MASS_RANGE: [f64; 2] = [1e-3, 1e6];
/// No body goes faster, m/s.
pub const TOP_SPEED: f32 = 1000.0;

/// Makes a collider a free body. Its `spin` is then only the one that it starts with.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Weight {
    /// kg
    pub mass: f32,
    /// At the start, m/s.
    pub velocity: Vec3,
}

/// On a body, whose transform has no scale: the collider that it is made from.
#[derive(Component)]
#[relationship(relationship_target = Bodies)]
#[require(EarlierPose)]
pub struct BodyOf(pub Entity);

/// On a collider with a [`Weight`]: its body in each copy of the scene.
#[derive(Component, Deref)]
#[relationship_target(relationship = BodyOf, linked_spawn)]
pub struct Bodies(Vec<Entity>);

/// How many copies of the scene are running.
#[derive(Resource)]
pub struct CopyCount(pub usize);

/// That of a copy's bodies.
fn layer_of(copy: usize) -> u32 {
    ClothLayers::DEFAULT_LAYER << (copy + 1)
}

/// For the cloths of a copy.
pub fn layers_of_cloth(copy: usize) -> ClothLayers {
    ClothLayers::new(ClothLayers::DEFAULT_LAYER, ClothLayers::DEFAULT_LAYER | layer_of(copy))
}

/// Gives a collider this weight, or takes its weight away. Bodies that it already has go on as they are moving.
pub fn set_weight(world: &mut World, collider: Entity, weight: Option<Weight>) {
    let (copies, has_engine) = (world.resource::<CopyCount>().0, engine::is_present(world));
    let Ok(mut own) = world.get_entity_mut(collider) else { return };
    let Some(weight) = weight else {
        own.despawn_related::<Bodies>().remove::<(Weight, ClothLayers)>();
        return;
    };
    own.insert((weight, ClothLayers::NONE));
    let Some((shape, motion)) = own.get::<ClothCollider>().cloned().zip(own.get::<Motion>().cloned()) else { return };
    for copy in own.get::<Bodies>().map_or(0, |bodies| bodies.len())..copies {
        let mut body = world.spawn((BodyOf(collider), motion.start.with_scale(Vec3::ONE)));
        // avian would scale a ball into an egg, so the scale is kept from it.
        let layers = ClothLayers::new(layer_of(copy), ClothLayers::ALL_LAYERS);
        body.with_child((shape.clone(), layers, Transform::from_scale(motion.start.scale)));
        if has_engine {
            engine::launch(&mut body, copy, weight, &motion);
        }
    }
}

/// The bodies of these `colliders`, copy after copy, as in an exported frame. `None` for one that is gone.
pub fn bodies_in_order(world: &World, colliders: &[Entity]) -> Vec<Option<Entity>> {
    let body = |collider: Entity, copy: usize| world.get::<Bodies>(collider)?.get(copy).copied();
    let copies = 0..world.resource::<CopyCount>().0;
    copies.flat_map(|copy| colliders.iter().map(move |&collider| body(collider, copy))).collect()
}
