//! Puts a scene together: adds, selects, moves, turns and resizes cloths and colliders.
//!
//! What is arranged is how the scene starts, so a change takes it back there, and it waits to be let fall.

pub mod adding;
mod dragging;
pub mod editing;
mod handles;
pub mod importing;
mod marks;
pub mod names;
mod preview;
mod selection;

use bevy::input::common_conditions::input_just_pressed;
use bevy::prelude::*;
use bevy_egui::EguiPrimaryContextPass;

use super::panel::PanelSystems;
use super::stages::Stage;
pub use handles::AXES;
pub use selection::{Arranger, Selected};

pub fn plugin(app: &mut App) {
    app.init_resource::<Arranger>()
        .init_resource::<dragging::Grip>()
        .add_observer(importing::read_picked_mesh)
        .add_systems(
            Update,
            (
                (dragging::press, selection::follow.run_if(input_just_pressed(MouseButton::Left)), dragging::drag)
                    .chain()
                    .in_set(Stage::Arranging),
                preview::show_or_keep.after(Stage::Handling).before(Stage::Applying),
                selection::follow.in_set(Stage::Watching),
            ),
        )
        .add_systems(EguiPrimaryContextPass, (marks::show, marks::offer_fall).chain().after(PanelSystems));
}
