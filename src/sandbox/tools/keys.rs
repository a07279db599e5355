//! The keys that work with no Ctrl.

use bevy::prelude::*;
use bevy_egui::EguiContexts;

use super::fans;
use super::options::ToolOptions;
use crate::sandbox::bodies;
use crate::sandbox::pointer::{CONTROL, HasDialog, is_held};
use crate::sandbox::session::{Request, Session, Tool};

/// The key that takes each tool, and puts it down again.
pub const TOOL_KEYS: [(Tool, KeyCode, char); 6] = [
    (Tool::Drag, KeyCode::KeyD, 'D'),
    (Tool::Pin, KeyCode::KeyP, 'P'),
    (Tool::Cut, KeyCode::KeyC, 'C'),
    (Tool::Throw, KeyCode::KeyT, 'T'),
    (Tool::Fan, KeyCode::KeyW, 'W'),
    (Tool::Arrange, KeyCode::KeyA, 'A'),
];

pub fn obey(
    mut commands: Commands,
    keys: Res<ButtonInput<KeyCode>>,
    (mut egui, has_dialog): (EguiContexts, Res<HasDialog>),
    (mut session, mut options): (ResMut<Session>, ResMut<ToolOptions>),
) {
    if has_dialog.0 || is_held(&keys, CONTROL) || egui.ctx_mut().is_ok_and(|egui| egui.text_edit_focused()) {
        return;
    }
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::KeyR => session.requests.push(Request::Reset),
            KeyCode::Space => session.is_paused ^= true,
            KeyCode::Period => session.step_once(),
            KeyCode::KeyB => session.requests.push(bodies::throw(true)),
            KeyCode::Escape => session.tool = Tool::Drag,
            KeyCode::KeyF => session.wants_framing = true,
            // Only with a tool that selects, so that a stray click and a stray key remove nothing.
            KeyCode::Delete | KeyCode::Backspace => match session.tool {
                Tool::Arrange => _ = session.selected_collider.take().map(|it| commands.entity(it).try_despawn()),
                Tool::Fan => fans::remove_selected(&mut session, &mut options),
                _ => {}
            },
            _ => TOOL_KEYS.iter().filter(|(_, own, _)| own == key).for_each(|&(tool, ..)| session.toggle_tool(tool)),
        }
    }
}
