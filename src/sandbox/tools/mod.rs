//! The tools that act on the running cloth, and their toolbar.

use bevy::prelude::*;

use super::stages::Stage;
use super::{bodies, handling, hover, pointer, scissors};

pub fn plugin(app: &mut App) {
    let hands = (
        scissors::cut,
        handling::handle,
        handling::steer_while_paused,
        handling::keys,
        bodies::place_while_paused,
        handling::catch_pins,
    );
    app.init_resource::<pointer::Hover>()
        .init_resource::<pointer::Hand>()
        .add_systems(FixedUpdate, (handling::steer, bodies::drag))
        .add_systems(Update, (hover::find.in_set(Stage::Pointing), hands.chain().in_set(Stage::Handling)));
}
