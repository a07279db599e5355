//! Asks before the window closes on unsaved work.

use bevy::prelude::*;
use bevy::window::WindowCloseRequested;
use bevy_egui::EguiContexts;
use bevy_egui::egui::{self, RichText};

use super::dialog::{Dialog, Purpose};
use crate::sandbox::opening::{Opener, file_name};
use crate::sandbox::panel::widgets::Marked;
use crate::sandbox::session::{Request, Session};
use crate::sandbox::unsaved::{self, Unsaved};

#[derive(Resource, Default, PartialEq)]
pub enum Closing {
    #[default]
    No,
    /// Whether the running scene has changes. If not, scenes that were put aside have.
    Asking { is_changed: bool },
    /// The dialog is open. Afterwards the window closes, or the question comes again.
    Saving,
}

fn close_or_ask() -> Request {
    Request::Run(Box::new(|world, session| {
        if unsaved::has_changes(world, session) {
            let is_changed = unsaved::is_changed(world, session);
            world.insert_resource(Closing::Asking { is_changed });
        } else {
            world.write_message(AppExit::Success);
        }
    }))
}

pub fn notice(
    mut requests: MessageReader<WindowCloseRequested>,
    (mut closing, dialog, mut session): (ResMut<Closing>, Res<Dialog>, ResMut<Session>),
) {
    if requests.read().count() > 0 || *closing == Closing::Saving && !dialog.is_open() {
        *closing = Closing::No;
        session.requests.push(close_or_ask());
    }
}

pub fn ask(
    (mut egui, mut closing, mut dialog): (EguiContexts, ResMut<Closing>, ResMut<Dialog>),
    (session, unsaved, opener): (Res<Session>, Res<Unsaved>, Res<Opener>),
    mut exit: MessageWriter<AppExit>,
) -> Result {
    let (context, Closing::Asking { is_changed }) = (egui.ctx_mut()?, &*closing) else { return Ok(()) };
    let frame = egui::Frame::popup(&context.global_style()).inner_margin(16);
    let modal = egui::Modal::new("closing".into()).frame(frame).show(context, |ui| {
        ui.set_width(380.0);
        ui.label(RichText::new("Close without saving?").size(17.0));
        if *is_changed {
            ui.label(format!("{} has changes that are not saved.", file_name(session.scene.name.as_ref())));
        }
        for (scene, _) in &unsaved.put_aside {
            ui.label(format!("“{}”, in the Scene menu, has changes that are not saved.", unsaved::way_back(scene)));
        }
        ui.add_space(8.0);
        ui.horizontal(|ui| {
            let mut button = |name: &str| ui.button(name).marked(name).clicked();
            (button("Cancel"), button("Close without saving"), *is_changed && button("Save and close"))
        })
        .inner
    });
    let (cancels, discards, saves) = modal.inner;
    if discards {
        exit.write_default();
    } else if saves {
        dialog.ask(Purpose::Save, &opener);
        *closing = Closing::Saving;
    } else if cancels || modal.should_close() {
        *closing = Closing::No;
    }
    Ok(())
}
