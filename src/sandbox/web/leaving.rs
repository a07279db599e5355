//! Has the browser ask before unsaved work is left behind.
//!
//! The world cannot be reached from the browser's `beforeunload`, so the page is told in advance.

use bevy::input::mouse::AccumulatedMouseScroll;
use bevy::prelude::*;

use super::page::Host;
use crate::sandbox::session::Session;
use crate::sandbox::unsaved::{self, Unsaved};
use crate::scene::SceneEntity;

/// A click has become a request, and the request a change, within this many frames.
const SETTLING_FRAMES: u8 = 3;

/// True once after each burst of input, and after another scene is shown or this one saved.
pub fn may_have_changed(
    (buttons, keys): (Res<ButtonInput<MouseButton>>, Res<ButtonInput<KeyCode>>),
    (scroll, unsaved): (Res<AccumulatedMouseScroll>, Res<Unsaved>),
    newcomers: Query<(), Added<SceneEntity>>,
    mut frames_left: Local<u8>,
) -> bool {
    let has_input =
        buttons.get_just_released().len() + keys.get_just_released().len() > 0 || scroll.delta != Vec2::ZERO;
    // A picked mesh joins the scene long after the last click.
    if !newcomers.is_empty() || has_input || unsaved.is_changed() {
        *frames_left = SETTLING_FRAMES + 1;
    }
    *frames_left = frames_left.saturating_sub(1);
    *frames_left == 1
}

pub fn guard(world: &mut World) {
    let has_changes = world.resource_scope(|world, session: Mut<Session>| unsaved::has_changes(world, &session));
    world.resource::<Host>().ask_before_leaving(has_changes);
}
