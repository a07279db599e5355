//! A scene's fans, each of which blows a jet of air.

use bevy::prelude::*;

use super::Scene;
use super::field::{Field, Read};
use super::schema::FanKeys;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FanEntry {
    pub position: Vec3,
    pub direction: Vec3,
    /// Of the air as it leaves the fan, m/s.
    pub speed: f32,
    /// m
    pub radius: f32,
}

impl Default for FanEntry {
    fn default() -> Self {
        Self { position: Vec3::ZERO, direction: Vec3::NEG_Z, speed: 5.0, radius: 0.2 }
    }
}

pub fn read(keys: FanKeys, _table: &Field) -> Read<FanEntry> {
    Ok(keys.apply_to(FanEntry::default()))
}

pub fn write(fan: &FanEntry) -> FanKeys {
    FanKeys::of(fan, None)
}

pub fn spawn(_world: &mut World, _scene: &Scene) {}
