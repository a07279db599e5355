//! Which panels are open, and what they leave for the scene.

use bevy::prelude::*;
use bevy_egui::egui;

/// The pages of the lab.
#[derive(Clone, Copy, PartialEq)]
pub enum Page {
    Plots,
    Stability,
    Inside,
}

#[derive(Resource, Default)]
pub struct Layout {
    pub page: Option<Page>,
    /// What the panels leave for the scene.
    pub view: Option<egui::Rect>,
    /// The scene that `page` was last chosen for.
    pub scene: String,
}
