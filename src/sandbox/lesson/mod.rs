//! The tour, and the explanations beside the view.

use bevy::prelude::*;

pub fn plugin(_app: &mut App) {}
