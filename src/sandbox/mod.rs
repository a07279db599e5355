//! The window: a scene on a lit stage, a panel, and a mouse that can take hold of things.

mod blow_up;
mod camera;
mod colliders;
mod dressing;
mod files;
mod film;
mod handling;
mod history;
mod hover;
mod notices;
mod overlays;
mod pace;
mod panel;
mod rebuilding;
mod session;
mod spring_view;
mod stage;
mod status;
#[cfg(test)]
mod tests;
mod textures;

use std::path::PathBuf;

use bevy::app::TerminalCtrlCHandlerPlugin;
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy_panorbit_camera::{PanOrbitCameraPlugin, PanOrbitCameraSystemSet};

use crate::plugin::ClothSystems;
use crate::scene::{Scene, ScenePlugin};
pub use files::opening::Source;
use files::unsaved::{Original, Unsaved};
use files::{jobs, opening, recording};
pub use film::film;
use session::Session;

/// A picture still on its way back from the renderer when the window closes is no error.
const LOG_FILTER: &str = "bevy_drape=warn,bevy_render::view::window::screenshot=off";

/// What this machine lacks for a window, in one line that says what to install.
fn what_is_missing() -> Option<String> {
    let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(all(unix, not(target_os = "macos"))) && !is_set("DISPLAY") {
        return Some(
            "No display: start drape from a desktop (X11 or XWayland), or install xvfb and use xvfb-run.".into(),
        );
    }
    stage::what_adapter_is_missing()
}

/// Why the window did not open.
pub struct NoWindow(pub String);

/// The systems that give the scene's entities their looks, and put those in place.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Dressing;

/// The [`Session`]'s scene on the lit stage, for the window and for a [`film()`] alike.
fn scenery(app: &mut App) {
    let dress = (dressing::dress_cloths, colliders::dress, colliders::place, spring_view::dress, spring_view::place);
    app.add_plugins(ScenePlugin)
        .init_resource::<notices::Notices>()
        .add_systems(Startup, (stage::light, textures::create))
        .add_systems(Update, dress.chain().in_set(Dressing));
}

fn main_window() -> Window {
    Window { title: "Drape".into(), resolution: (1280, 720).into(), ..default() }
}

/// Shows `scene`, which was read from `source`, until the window is closed or `must_stop`.
/// Every file is finished before this returns.
pub fn open(
    scene: Scene,
    source: Source,
    status_file: Option<PathBuf>,
    must_stop: fn() -> bool,
) -> Result<AppExit, NoWindow> {
    what_is_missing().map_or(Ok(()), |lack| Err(NoWindow(lack)))?;
    let mut app = App::new();
    // The window library panics when it cannot reach the display or load the X11 libraries.
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let started = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        app.add_plugins(
            DefaultPlugins
                .build()
                // It would take the echo of one Ctrl-C for a second, and quit with a recording unfinished.
                .disable::<TerminalCtrlCHandlerPlugin>()
                // Or the scene would run, and be recorded, while the view is still blank.
                .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
                .set(WindowPlugin { primary_window: Some(main_window()), ..default() })
                .set(LogPlugin { level: Level::ERROR, filter: LOG_FILTER.into(), ..default() }),
        );
    }));
    std::panic::set_hook(usual_hook);
    started.map_err(|_| {
        NoWindow("The display cannot be opened: check DISPLAY, and install libxkbcommon-x11-0, libxcursor1, libxi6 and libxrandr2.".into())
    })?;

    furnish(&mut app, scene, source);
    app.add_systems(Last, (|mut exit: MessageWriter<AppExit>| _ = exit.write_default()).run_if(must_stop));
    if let Some(path) = status_file {
        app.insert_resource(status::StatusFile(path)).add_systems(Last, status::write);
    }
    Ok(app.run())
}

/// Adds everything but the engine.
fn furnish(app: &mut App, scene: Scene, source: Source) {
    let mut notices = notices::Notices::default();
    notices.warn_of(&scene.warnings);
    app.add_plugins((scenery, PanOrbitCameraPlugin, panel::plugin))
        .insert_resource(Unsaved { original: Original::read(source.clone(), &scene), put_aside: Vec::new() })
        .insert_resource(opening::Opener::new(source, &scene))
        .insert_resource(Session::new(scene))
        .insert_resource(notices)
        .init_resource::<jobs::Jobs>()
        .init_resource::<recording::Recorder>()
        .init_resource::<history::History>()
        .init_resource::<hover::Hover>()
        .init_resource::<handling::Hand>()
        .init_resource::<overlays::Overlays>()
        .init_resource::<pace::Pace>()
        .add_systems(Startup, (camera::spawn, stage::spare_software_renderer).chain())
        .add_systems(FixedUpdate, (handling::steer, colliders::remember_poses))
        .add_systems(FixedPostUpdate, history::record.after(ClothSystems::Step))
        .add_systems(FixedLast, (blow_up::detect, recording::record_step).chain())
        .add_systems(
            Update,
            (
                (hover::find, handling::handle, handling::steer_while_paused, handling::keys).chain(),
                handling::catch_pins_while_paused.run_if(|session: Res<Session>| session.is_paused),
                (opening::open_dropped_file, opening::reload_edited_files, opening::show_what_has_loaded).chain(),
                (session::carry_out_requests, session::apply_settings, pace::regulate).chain(),
                (recording::record_view, recording::finish_stopped, jobs::collect, notices::expire).chain(),
                (history::watch_modes, blow_up::remember_calm, blow_up::burst).chain(),
                (camera::frame, camera::yield_to_hand, stage::fit_to_view).chain(),
            )
                .chain()
                .before(Dressing)
                .before(PanOrbitCameraSystemSet),
        )
        .add_systems(
            PostUpdate,
            (overlays::draw_lines, overlays::colour_by_stretch)
                .after(ClothSystems::Draw)
                .before(bevy::asset::AssetEventSystems),
        );
}
