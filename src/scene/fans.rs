//! A scene's fans, each of which blows a jet of air.

use bevy::prelude::*;

use super::field::{Field, Read};
use super::schema::FanKeys;
use super::{Scene, SceneEntity};
use crate::plugin::ClothFan;

/// As a file may give it, m.
pub const RADIUS_RANGE: [f32; 2] = [1e-3, 1e3];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FanEntry {
    pub position: Vec3,
    /// Of any length but 0.
    pub direction: Vec3,
    /// Of the air as it leaves the fan, m/s.
    pub speed: f32,
    /// m
    pub radius: f32,
}

impl Default for FanEntry {
    fn default() -> Self {
        let ClothFan { speed, radius } = default();
        Self { position: Vec3::ZERO, direction: Vec3::NEG_Z, speed, radius }
    }
}

impl FanEntry {
    pub fn transform(&self) -> Transform {
        Transform::from_translation(self.position).looking_to(self.direction, Dir3::Y)
    }
}

/// Where the handle that aims a fan is: on its axis, about as far away as the cloth.
pub fn aim_handle(fan: &FanEntry, scene: &Scene) -> Vec3 {
    let (low, high) = scene.bounds();
    let distance = fan.position.distance(low.midpoint(high)).clamp(3.0 * fan.radius, 20.0 * fan.radius);
    fan.position + fan.direction.normalize() * distance
}

/// A fan's place in the scene's list.
#[derive(Component)]
#[require(SceneEntity)]
struct FanNumber(usize);

pub fn read(keys: FanKeys, table: &Field) -> Read<FanEntry> {
    let fan = keys.apply_to(FanEntry::default());
    match Dir3::new(fan.direction) {
        Ok(_) => Ok(fan),
        Err(_) => Err(table.at("direction").error("a fan must blow some way, so this cannot be [0, 0, 0]")),
    }
}

pub fn write(fan: &FanEntry) -> FanKeys {
    FanKeys::of(fan, None)
}

/// Makes the world's fans those of the scene, whichever it had before.
pub fn spawn(world: &mut World, scene: &Scene) {
    let mut old = Vec::from_iter(world.query::<(&FanNumber, Entity)>().iter(world).map(|(it, fan)| (it.0, fan)));
    old.sort_unstable();
    old.iter().skip(scene.fans.len()).for_each(|&(_, fan)| _ = world.despawn(fan));
    for (number, fan) in scene.fans.iter().enumerate() {
        let entity = old.get(number).map_or_else(|| world.spawn_empty().id(), |&(_, entity)| entity);
        world.entity_mut(entity).insert((FanNumber(number), ClothFan::new(fan.speed, fan.radius), fan.transform()));
    }
}
