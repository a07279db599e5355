//! The panel's buttons that open and save, and their keys.

use bevy::ecs::system::{SystemParam, SystemParamItem};
use bevy::prelude::*;
use bevy_egui::egui::{Button, Ui};

use super::files::download_scene;
use super::page::Host;
use crate::sandbox::keyboard::Keyboard;
use crate::sandbox::opening::Opener;
use crate::sandbox::panel::FileButtons;
use crate::sandbox::panel::widgets::Marked;
use crate::sandbox::session::{Request, Session};

const BUTTON_HEIGHT: f32 = 22.0;
const OPEN_TIP: &str = "Open a scene or a mesh (Ctrl+O), or drop one on the page. Pick it together with the files that it names. Nothing is uploaded.";
const SAVE_TIP: &str = "Download the scene, with its pins, colliders and settings (Ctrl+S)";

#[derive(SystemParam)]
pub struct Files<'w> {
    host: Res<'w, Host>,
}

impl FileButtons for Files<'static> {
    fn show(files: &mut SystemParamItem<Self>, ui: &mut Ui, session: &mut Session, _: &Opener) {
        let button = |ui: &mut Ui, name: &str, tip: &str| {
            ui.add_sized([ui.available_width(), BUTTON_HEIGHT], Button::new(name)).explained(name, tip).clicked()
        };
        ui.columns(2, |columns| {
            if button(&mut columns[0], "Open", OPEN_TIP) {
                files.host.pick(None);
            }
            if button(&mut columns[1], "Save", SAVE_TIP) {
                session.requests.push(Request::Run(Box::new(download_scene)));
            }
        });
    }

    fn work_in_progress(_: &SystemParamItem<Self>) -> Vec<String> {
        Vec::new()
    }
}

pub fn shortcuts(mut keyboard: Keyboard, host: Res<Host>, mut session: ResMut<Session>) {
    for press in keyboard.presses() {
        match press {
            (KeyCode::KeyO, true) => host.pick(None),
            (KeyCode::KeyS, true) => session.requests.push(Request::Run(Box::new(download_scene))),
            _ => {}
        }
    }
}
