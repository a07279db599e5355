//! The forces that a game reads.

use bevy::prelude::*;

/// What cloth exerts on an entity. Add it to a collider, a [`Pin`](crate::plugin::Pin), or what a pin follows, and
/// it is written in every tick. It needs no physics engine.
///
/// It sums the contacts and pins of all cloths, on the entity and on its descendants. So on a cloth it is what its
/// own pins bear, and on a ship it is what all the sails pull with.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// fn snap_overloaded_pins(mut commands: Commands, pins: Query<(Entity, &ClothLoad), With<Pin>>) {
///     for (pin, _) in pins.iter().filter(|(_, load)| load.force.length() > 50.0) {
///         commands.entity(pin).despawn();
///     }
/// }
/// # bevy::ecs::system::assert_is_system(snap_overloaded_pins);
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
#[require(Transform)]
#[non_exhaustive]
pub struct ClothLoad {
    /// In world space, as a mean over the cloth's latest steps, N.
    pub force: Vec3,
    /// The same about the entity's origin, N·m.
    pub torque: Vec3,
}
