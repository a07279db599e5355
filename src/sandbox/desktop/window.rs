//! Opens the window, or says what this computer lacks for one.

use std::path::PathBuf;

use bevy::app::TerminalCtrlCHandlerPlugin;
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::RenderPlugin;

use super::{furnish, status};
use crate::sandbox::film::what_adapter_is_missing;
use crate::sandbox::opening::Source;
use crate::sandbox::status::describe;
use crate::sandbox::{main_window, window_plugin};
use crate::scene::Scene;

/// The panel tells of a cloth that diverges. A picture still on its way back from the renderer when the window closes is no error.
/// Nor is a Wayland desktop that does not tell its colour scheme.
const LOG_FILTER: &str =
    "bevy_drape=warn,bevy_drape::plugin::island=error,bevy_render::view::window::screenshot=off,sctk_adwaita=off";

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}

/// The window library then takes Wayland, and does not try X11.
fn has_wayland() -> bool {
    is_set("WAYLAND_DISPLAY") || is_set("WAYLAND_SOCKET")
}

/// What this machine lacks for a window, in one line that says what to install.
fn what_is_missing() -> Option<String> {
    if cfg!(all(unix, not(target_os = "macos"))) && !has_wayland() && !is_set("DISPLAY") {
        return Some(
            "No display: start drape from a desktop (Wayland or X11), or install xvfb and use xvfb-run.".into(),
        );
    }
    what_adapter_is_missing()
}

fn why_display_is_shut() -> &'static str {
    if has_wayland() {
        "The Wayland display cannot be opened: check WAYLAND_DISPLAY, and install libwayland-client0 and libxkbcommon0. \
         To use X11, unset WAYLAND_DISPLAY."
    } else {
        "The display cannot be opened: check DISPLAY, and install libxkbcommon-x11-0, libxcursor1, libxi6 and libxrandr2."
    }
}

/// Why the window did not open.
pub struct NoWindow(pub String);

/// Shows `scene`, which was read from `source`, until the window is closed or `must_stop`.
/// Every file is finished before this returns.
pub fn open(
    scene: Scene,
    source: Source,
    status_file: Option<PathBuf>,
    must_stop: fn() -> bool,
) -> Result<AppExit, NoWindow> {
    what_is_missing().map_or(Ok(()), |lack| Err(NoWindow(lack)))?;
    // Asked first, since connecting takes WAYLAND_SOCKET out of the environment.
    let advice = why_display_is_shut();
    let mut app = App::new();
    // The window library panics when it cannot reach the display or load its libraries.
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
                .set(window_plugin(main_window()))
                .set(LogPlugin { level: Level::ERROR, filter: LOG_FILTER.into(), ..default() }),
        );
    }));
    std::panic::set_hook(usual_hook);
    started.map_err(|_| NoWindow(advice.into()))?;

    furnish(&mut app, scene, source);
    app.add_systems(Last, (|mut exit: MessageWriter<AppExit>| _ = exit.write_default()).run_if(must_stop));
    if let Some(path) = status_file {
        app.insert_resource(status::StatusFile(path)).add_systems(Last, describe.pipe(status::write));
    }
    Ok(app.run())
}
