//! Everything that the window reads from disk or writes to it. Slow work is done on other threads.

pub mod capture;
pub mod exports;
pub mod jobs;
pub mod opening;
pub mod recording;
pub mod saving;
mod shapes;
pub mod unsaved;
mod watch;

use std::path::Path;

/// The last part of a path, for a title.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}
