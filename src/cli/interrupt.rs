//! Ctrl-C. The first asks the work to stop and keep what it has done; the second ends the process.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use crate::export::exit_without_leftovers;

/// What a shell reports of a program that Ctrl-C has ended.
pub const EXIT_STATUS: u8 = 130;
/// Signals this close together are one request: `timeout` signals both the process and its group.
const ECHO: Duration = Duration::from_millis(250);

static IS_REQUESTED: AtomicBool = AtomicBool::new(false);

pub fn is_requested() -> bool {
    IS_REQUESTED.load(Ordering::Relaxed)
}

/// Call before any file is opened. SIGTERM counts as Ctrl-C, and so does SIGHUP except under `nohup`.
pub fn watch(bar: &ProgressBar) {
    // This is called twice when the window fails to open and the scene runs without one.
    static IS_WATCHING: AtomicBool = AtomicBool::new(false);
    if IS_WATCHING.swap(true, Ordering::Relaxed) {
        return;
    }
    let (bar, mut first) = (bar.downgrade(), None);
    on_signal(move || {
        let bar = bar.upgrade();
        if first.get_or_insert_with(Instant::now).elapsed() > ECHO {
            bar.inspect(ProgressBar::finish_and_clear);
            _ = writeln!(std::io::stderr(), "interrupted again: the unfinished outputs are discarded");
            exit_without_leftovers(EXIT_STATUS.into());
        }
        IS_REQUESTED.store(true, Ordering::Relaxed);
        bar.inspect(|bar| bar.set_message("stopping; Ctrl-C again to discard"));
    });
}

fn on_signal(handle: impl FnMut() + Send + 'static) {
    // `ctrlc` takes SIGHUP with the rest, and would undo `nohup`.
    #[cfg(target_os = "linux")]
    if is_hangup_ignored() {
        use signal_hook::consts::{SIGINT, SIGTERM};
        if let (Ok(mut signals), mut handle) = (signal_hook::iterator::Signals::new([SIGINT, SIGTERM]), handle) {
            std::thread::spawn(move || signals.forever().for_each(|_| handle()));
        }
        return;
    }
    _ = ctrlc::set_handler(handle);
}

#[cfg(target_os = "linux")]
fn is_hangup_ignored() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.is_some_and(|signals| signals & 1 == 1)
}
