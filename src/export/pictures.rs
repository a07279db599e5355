//! How large and how many the pictures of a run are. The sandbox renders them.

use bevy::prelude::UVec2;

pub const PNG_SIZE: UVec2 = UVec2::new(1280, 720);
pub const GIF_SIZE: UVec2 = UVec2::new(640, 360);
/// A GIF's delays are whole hundredths of a second, and this rate needs no rounding.
const GIF_FPS: f64 = 25.0;
/// Browsers slow a frame down if it lasts under two hundredths of a second.
pub const MAX_GIF_FPS: f64 = 50.0;
/// The built-in scenes take 0.15 to 0.3 bytes a pixel in a PNG, and in a GIF 0.05 to 0.08 a frame while they move.
pub const PNG_BYTES_A_PIXEL: f64 = 0.3;
pub const GIF_BYTES_A_PIXEL: f64 = 0.08;

/// The frames a second of a GIF for which these were asked.
pub fn gif_fps(asked: Option<f64>) -> f64 {
    asked.unwrap_or(GIF_FPS).min(MAX_GIF_FPS)
}
