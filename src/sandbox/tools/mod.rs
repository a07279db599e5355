//! The tools that act on the running cloth, and their toolbar.

pub mod aim;
pub mod captured;
pub mod fan_looks;
pub mod fans;
mod icons;
pub mod keys;
pub mod options;
pub mod pins;
mod toolbar;

use bevy::prelude::*;
use bevy_egui::EguiPrimaryContextPass;

use super::panel::PanelSystems;
use super::stages::Stage;
use super::{bodies, handling, hover, pointer, scissors};

pub fn plugin(app: &mut App) {
    let hands = (
        scissors::cut,
        handling::handle,
        pins::toggle_and_brush,
        bodies::throw_on_click,
        fans::place_on_click,
        fans::follow_hand,
        handling::steer_while_paused,
        keys::obey,
        bodies::place_while_paused,
        pins::catch,
        pins::remove_empty,
    );
    app.init_resource::<pointer::Hover>()
        .init_resource::<pointer::Hand>()
        .init_resource::<options::ToolOptions>()
        .add_systems(FixedUpdate, (handling::steer, bodies::drag))
        .add_systems(Update, (hover::find, hover::follow_press).chain().in_set(Stage::Pointing))
        .add_systems(Update, hands.chain().in_set(Stage::Handling))
        .add_systems(Update, fans::apply.in_set(Stage::Watching))
        .add_systems(EguiPrimaryContextPass, toolbar::show.after(PanelSystems));
}
