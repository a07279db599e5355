//! The keys that work with no Ctrl.

use bevy::prelude::*;

use super::fans;
use super::options::ToolOptions;
use crate::sandbox::arranging::editing;
use crate::sandbox::bodies;
use crate::sandbox::keyboard::Keyboard;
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

pub fn obey(mut keyboard: Keyboard, mut session: ResMut<Session>, mut options: ResMut<ToolOptions>) {
    for (key, _) in keyboard.presses().into_iter().filter(|(_, has_control)| !has_control) {
        match key {
            KeyCode::KeyR => session.requests.push(Request::Reset),
            KeyCode::Space => session.is_paused ^= true,
            KeyCode::Period => session.step_once(),
            KeyCode::KeyB => session.requests.push(bodies::throw(true)),
            KeyCode::Escape => session.tool = Tool::Drag,
            KeyCode::KeyF => session.wants_framing = true,
            // Only with a tool that selects, so that a stray click and a stray key remove nothing.
            KeyCode::Delete | KeyCode::Backspace => match session.tool {
                Tool::Arrange => session.requests.push(editing::remove_selected()),
                Tool::Fan => fans::remove_selected(&mut session, &mut options),
                _ => {}
            },
            _ => TOOL_KEYS.iter().filter(|(_, own, _)| *own == key).for_each(|&(tool, ..)| session.toggle_tool(tool)),
        }
    }
}
