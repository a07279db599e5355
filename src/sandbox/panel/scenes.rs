//! The top of the panel: the title, the way into the tour, and the menu of scenes.

use bevy_egui::egui::{Align, Button, Layout, RichText, Ui};

use super::widgets::{Marked, item, menu};
use crate::sandbox::opening::{Opener, Source, file_name};
use crate::sandbox::session::{Request, Session};
use crate::sandbox::unsaved::{Unsaved, way_back};
use crate::scene::BUILT_IN;

pub fn show(ui: &mut Ui, session: &mut Session, opener: &mut Opener, unsaved: &Unsaved) {
    ui.horizontal(|ui| {
        ui.label(RichText::new("Drape").size(22.0).strong());
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let tip = "Five short experiments with integrators, step by step. A scene that you have changed is kept.";
            session.is_touring ^=
                ui.add(Button::new("Tour").selected(session.is_touring)).explained("Tour", tip).clicked();
        });
    });
    menu(ui, "Scene", "Open a built-in scene", file_name(session.scene.name.as_ref()), |ui| {
        for (scene, _) in &unsaved.put_aside {
            if item(ui, &way_back(scene), &format!("{}, with the changes that you had not saved", scene.name), false) {
                session.requests.push(Request::GoBack(scene.name.clone()));
            }
        }
        if !unsaved.put_aside.is_empty() {
            ui.separator();
        }
        for scene in BUILT_IN {
            if item(ui, scene.name, scene.summary(), session.scene.name == scene.name) {
                opener.open(Source::new(scene.name));
            }
        }
    });
}
