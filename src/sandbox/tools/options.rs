//! What is set under the toolbar's buttons.

use bevy::prelude::*;

use crate::scene::Scene;

/// Lengths are shares of the scene's [size](size_of), so that they suit the next scene too.
#[derive(Resource)]
pub struct ToolOptions {
    pub drag_radius: f32,
    pub brush_radius: f32,
    pub brush_unpins: bool,
    /// Of the next fan, m/s.
    pub fan_speed: f32,
    pub fan_radius: f32,
    /// Its place in the scene's list. There is one only while the fan tool is in hand.
    pub selected_fan: Option<usize>,
}

impl Default for ToolOptions {
    fn default() -> Self {
        Self {
            drag_radius: 0.06,
            brush_radius: 0.02,
            brush_unpins: false,
            fan_speed: 7.0,
            fan_radius: 0.07,
            selected_fan: None,
        }
    }
}

/// The diagonal of the box around its cloths, m.
pub fn size_of(scene: &Scene) -> f32 {
    let (low, high) = scene.bounds();
    low.distance(high).max(0.01)
}
