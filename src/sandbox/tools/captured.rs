//! Whether a picture of the view is being taken.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::render::view::screenshot::Screenshot;

use crate::sandbox::pace::Pace;

#[derive(SystemParam)]
pub struct Captured<'w, 's> {
    pace: Res<'w, Pace>,
    screenshots: Query<'w, 's, (), With<Screenshot>>,
}

impl Captured<'_, '_> {
    /// True for a screenshot or a film, which leave out the controls that lie over the view.
    pub fn get(&self) -> bool {
        !self.screenshots.is_empty() || self.pace.picture_interval.is_some()
    }
}
