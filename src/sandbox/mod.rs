//! The window: a scene on a lit stage, a panel, and a mouse that can take hold of things.
//!
//! State is at the bottom: `session`, `history`, `pointer` and `notices` import nothing else from here.
//! Systems stand on it, and `panel` on those. That much is the viewer, which writes no files and needs no threads.
//! `desktop` and `film` are on top, and the viewer imports neither.

mod arranging;
mod blow_up;
mod bodies;
mod camera;
mod colliders;
#[cfg(feature = "sandbox")]
pub mod desktop;
mod dressing;
#[cfg(feature = "sandbox")]
pub mod film;
mod handling;
mod history;
mod hover;
mod lesson;
mod looks;
mod notices;
mod opening;
mod overlays;
mod pace;
mod panel;
mod picking;
mod pin_edits;
mod pointer;
mod rebuilding;
mod requests;
mod rewind;
mod saving;
mod scissors;
mod seams;
mod session;
mod spring_view;
mod stage;
mod stages;
mod status;
#[cfg(all(test, feature = "sandbox"))]
mod tests;
mod textures;
mod tools;
mod unsaved;
#[cfg(any(feature = "web", test))]
pub mod web;

use bevy::prelude::*;
use bevy_panorbit_camera::{PanOrbitCameraPlugin, PanOrbitCameraSystemSet};

use crate::plugin::ClothSystems;
use crate::scene::weight::WeightPlugin;
use crate::scene::{Scene, ScenePlugin};
pub use opening::Source;
use session::Session;
use stages::Stage;
use unsaved::{Original, Unsaved};

/// The [`Session`]'s scene on the lit stage, for the window and for a film alike.
fn scenery(app: &mut App) {
    app.add_plugins((ScenePlugin, looks::plugin, tools::fan_looks::plugin)).init_resource::<notices::Notices>();
}

/// The window stays when it is asked to close, so that the user can be asked about unsaved work.
fn window_plugin(window: Window) -> WindowPlugin {
    WindowPlugin { primary_window: Some(window), close_when_requested: false, ..default() }
}

fn main_window() -> Window {
    Window { title: "Drape".into(), resolution: (1280, 720).into(), ..default() }
}

/// Adds the viewer to an app that has the engine, with the buttons `F` in its panel.
fn add_viewer<F: panel::FileButtons>(app: &mut App, scene: Scene, source: Source) {
    let mut notices = notices::Notices::default();
    notices.warn_of(&scene.warnings);
    app.add_plugins((scenery, WeightPlugin, PanOrbitCameraPlugin, panel::plugin::<F>))
        .add_plugins((tools::plugin, arranging::plugin, lesson::plugin, rewind::plugin))
        .insert_resource(Unsaved { original: Original::read(source.clone(), &scene), put_aside: Vec::new() })
        .insert_resource(opening::Opener::new(source))
        .insert_resource(Session::new(scene))
        .insert_resource(notices)
        .init_resource::<history::History>()
        .init_resource::<pointer::HasDialog>()
        .init_resource::<overlays::Overlays>()
        .init_resource::<pace::Pace>()
        .add_systems(Startup, (camera::spawn, stage::spare_software_renderer).chain())
        .add_systems(FixedPostUpdate, history::record.after(ClothSystems::Step))
        .add_systems(FixedLast, blow_up::detect)
        .add_observer(blow_up::follow_tear)
        .add_observer(pin_edits::take_over)
        .configure_sets(
            Update,
            (Stage::Pointing, Stage::Arranging, Stage::Handling, Stage::Applying, Stage::Watching, Stage::Dressing)
                .chain(),
        )
        .configure_sets(Update, Stage::Watching.before(PanOrbitCameraSystemSet))
        .add_systems(
            Update,
            (opening::show_what_has_loaded, requests::carry_out, requests::apply_settings, pace::regulate)
                .chain()
                .in_set(Stage::Applying),
        )
        .add_systems(
            Update,
            (
                (seams::announce, notices::expire).chain(),
                (history::watch_modes, blow_up::remember_calm, blow_up::burst).chain(),
                (camera::frame, camera::yield_to_hand, stage::fit_to_view).chain(),
            )
                .chain()
                .in_set(Stage::Watching),
        )
        .add_systems(
            PostUpdate,
            (overlays::draw_lines, seams::draw, overlays::colour_by_stretch)
                .after(ClothSystems::Draw)
                .before(bevy::asset::AssetEventSystems),
        );
}
