//! The tour: five experiments that set themselves up, told on a card over the view.
//!
//! `steps` is the script, made of `tasks` for the student and `gauges` that read the running scene.
//! `tour` sets a step up and follows it, and `card` draws it.

mod card;
mod gauges;
pub mod steps;
mod tasks;
pub mod tour;

use bevy::prelude::*;
use bevy_egui::EguiPrimaryContextPass;

use super::panel::PanelSystems;
use super::panel::marks::Uncovered;
use super::stages::Stage;

pub fn plugin(app: &mut App) {
    app.init_resource::<tour::Tour>()
        .init_resource::<Uncovered>()
        .add_systems(Update, tour::set_up.before(Stage::Pointing))
        .add_systems(Update, (tour::follow, tour::repeat, card::make_room).chain().after(Stage::Watching))
        .add_systems(EguiPrimaryContextPass, card::show.after(PanelSystems));
}
