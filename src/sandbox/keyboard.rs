//! The keys that have just been pressed, by the letters that the user's layout has on them.

use bevy::ecs::system::SystemParam;
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::prelude::*;
use bevy_egui::EguiContexts;

use super::pointer::HasDialog;

const CONTROL: &[KeyCode] = &[KeyCode::ControlLeft, KeyCode::ControlRight, KeyCode::SuperLeft, KeyCode::SuperRight];
pub const SHIFT: &[KeyCode] = &[KeyCode::ShiftLeft, KeyCode::ShiftRight];

#[rustfmt::skip]
const LETTERS: [KeyCode; 26] = {
    use KeyCode::*;
    [
        KeyA, KeyB, KeyC, KeyD, KeyE, KeyF, KeyG, KeyH, KeyI, KeyJ, KeyK, KeyL, KeyM,
        KeyN, KeyO, KeyP, KeyQ, KeyR, KeyS, KeyT, KeyU, KeyV, KeyW, KeyX, KeyY, KeyZ,
    ]
};

/// On a slow frame a key can be down and up again before the click or the letter that went with it is seen.
pub fn is_held(keys: &ButtonInput<KeyCode>, any_of: &[KeyCode]) -> bool {
    any_of.iter().any(|&key| keys.pressed(key) || keys.just_released(key))
}

/// Shift or Ctrl.
pub fn has_modifier(keys: &ButtonInput<KeyCode>) -> bool {
    is_held(keys, SHIFT) || is_held(keys, CONTROL)
}

/// A key with no Latin letter on it is known by its place.
fn name_of(input: &KeyboardInput) -> KeyCode {
    match &input.logical_key {
        Key::Character(text) if let &[letter @ (b'a'..=b'z' | b'A'..=b'Z')] = text.as_bytes() => {
            LETTERS[usize::from(letter.to_ascii_lowercase() - b'a')]
        }
        _ => input.key_code,
    }
}

/// It reads Bevy's keys, since egui misses a Ctrl that is down and up again within one slow frame.
#[derive(SystemParam)]
pub struct Keyboard<'w, 's> {
    inputs: MessageReader<'w, 's, KeyboardInput>,
    pub held: Res<'w, ButtonInput<KeyCode>>,
    has_dialog: Res<'w, HasDialog>,
    egui: EguiContexts<'w, 's>,
}

impl Keyboard<'_, '_> {
    /// Each with whether Ctrl went with it. There are none while a dialog or a text field has the keys.
    pub fn presses(&mut self) -> Vec<(KeyCode, bool)> {
        let is_taken = self.has_dialog.0 || self.egui.ctx_mut().is_ok_and(|egui| egui.text_edit_focused());
        let presses = self.inputs.read().filter(|input| input.state.is_pressed() && !input.repeat && !is_taken);
        presses.map(|input| (name_of(input), is_held(&self.held, CONTROL))).collect()
    }
}

#[test]
fn a_key_is_named_by_its_letter_or_else_by_its_place() {
    let named = |key_code, text: &str| {
        let (logical_key, state) = (Key::Character(text.into()), bevy::input::ButtonState::Pressed);
        name_of(&KeyboardInput { key_code, logical_key, state, text: None, repeat: false, window: Entity::PLACEHOLDER })
    };
    // German, French with Shift, and Russian.
    assert_eq!([named(KeyCode::KeyY, "z"), named(KeyCode::KeyW, "Z"), named(KeyCode::KeyZ, "я")], [KeyCode::KeyZ; 3]);
}
