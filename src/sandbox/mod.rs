//! The window: a scene on a lit stage, a panel, and a mouse that can take hold of things.

mod blow_up;
mod camera;
mod colliders;
mod dressing;
mod film;
mod handling;
mod history;
mod hover;
mod overlays;
mod pace;
mod panel;
mod rebuilding;
mod session;
mod spring_view;
mod stage;
mod status;
mod textures;

use std::path::PathBuf;

use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy_panorbit_camera::{PanOrbitCameraPlugin, PanOrbitCameraSystemSet};

use crate::plugin::ClothSystems;
use crate::scene::{Scene, ScenePlugin};
pub use film::film;
use session::Session;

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
        .add_systems(Startup, (stage::light, textures::create))
        .add_systems(Update, dress.chain().in_set(Dressing));
}

/// Runs until the window is closed.
pub fn open(scene: Scene, status_file: Option<PathBuf>) -> Result<AppExit, NoWindow> {
    what_is_missing().map_or(Ok(()), |lack| Err(NoWindow(lack)))?;
    let window = Window { title: "Drape".into(), resolution: (1280, 720).into(), ..default() };
    let mut app = App::new();
    // The window library panics when it cannot reach the display or load the X11 libraries.
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let started = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        app.add_plugins(
            DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }).set(LogPlugin {
                level: Level::ERROR,
                filter: "bevy_drape=warn".into(),
                ..default()
            }),
        );
    }));
    std::panic::set_hook(usual_hook);
    started.map_err(|_| {
        NoWindow("The display cannot be opened: check DISPLAY, and install libxkbcommon-x11-0, libxcursor1, libxi6 and libxrandr2.".into())
    })?;

    app.add_plugins((scenery, PanOrbitCameraPlugin, panel::plugin))
        .insert_resource(Session::new(scene))
        .init_resource::<history::History>()
        .init_resource::<hover::Hover>()
        .init_resource::<handling::Hand>()
        .init_resource::<overlays::Overlays>()
        .init_resource::<pace::Pace>()
        .add_systems(Startup, (camera::spawn, stage::spare_software_renderer).chain())
        .add_systems(FixedUpdate, (handling::steer, colliders::remember_poses))
        .add_systems(FixedPostUpdate, history::record.after(ClothSystems::Step))
        .add_systems(FixedLast, blow_up::detect)
        .add_systems(
            Update,
            (
                (hover::find, handling::handle, handling::steer_while_paused, handling::keys).chain(),
                (session::carry_out_requests, session::apply_settings, pace::regulate).chain(),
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
    if let Some(path) = status_file {
        app.insert_resource(status::StatusFile(path)).add_systems(Last, status::write);
    }
    Ok(app.run())
}
