//! What a desktop adds to the viewer: dialogs, saving, reloading, exports and recordings.

mod buttons;
mod capture;
mod closing;
mod dialog;
mod dropping;
pub mod exports;
pub mod jobs;
pub mod recording;
pub mod saving;
mod shapes;
mod status;
mod watch;
mod window;

use bevy::prelude::*;
use bevy_egui::EguiPrimaryContextPass;

use super::opening::{self, Source};
use super::{blow_up, notices, pace, panel, requests};
use crate::scene::Scene;
pub use window::{NoWindow, open};

/// Adds the whole sandbox to an app that has the engine.
pub fn furnish(app: &mut App, scene: Scene, source: Source) {
    app.insert_resource(watch::Watch::of(&scene.files));
    super::add_viewer::<buttons::Files>(app, scene, source);
    app.init_resource::<dialog::Dialog>()
        .init_resource::<closing::Closing>()
        .init_resource::<jobs::Jobs>()
        .init_resource::<recording::Recorder>()
        .add_observer(watch::follow_scene)
        .add_observer(dialog::ask_for_mesh)
        .add_observer(recording::stop_for_other_cloths)
        .add_systems(FixedLast, recording::record_step.after(blow_up::detect))
        .add_systems(
            Update,
            (
                (dropping::open_dropped_file, watch::reload_edited_files).chain().before(opening::show_what_has_loaded),
                closing::notice.before(requests::carry_out),
                recording::set_pace.after(requests::carry_out).before(pace::regulate),
                (recording::record_view, recording::finish_stopped, jobs::collect)
                    .chain()
                    .after(pace::regulate)
                    .before(notices::expire),
            ),
        )
        .add_systems(EguiPrimaryContextPass, (dialog::show, closing::ask).chain().after(panel::PanelSystems))
        // After egui, or the dialog would take the letter as the start of a search.
        .add_systems(Last, (buttons::shortcuts, dialog::tell_viewer).chain());
}
