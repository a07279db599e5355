//! Puts a scene together: adds, selects, moves, turns and resizes cloths and colliders.

use bevy::prelude::*;

pub fn plugin(_app: &mut App) {}
