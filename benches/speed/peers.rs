//! Runs the peers' programs, from the folder in `DRAPE_PEERS`. Without it, each gives `None`.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::scenes::{REPEATS, Timing};

fn run(program: &str, arguments: &[&str]) -> Option<Timing> {
    let program = PathBuf::from(std::env::var_os("DRAPE_PEERS")?).join(program);
    let said = String::from_utf8(Command::new(program).args(arguments).output().ok()?.stdout).ok()?;
    let (seconds, stretch) = said.trim().split_once(' ')?;
    Some(Timing { seconds: seconds.parse().ok()?, stretch: stretch.parse().ok()? })
}

fn quickest(timings: impl Iterator<Item = Option<Timing>>) -> Option<Timing> {
    timings.flatten().min_by(|a, b| a.seconds.total_cmp(&b.seconds))
}

/// The quickest of several runs on one thread and on all. `frames` gets the positions.
pub fn jolt(side: u32, substeps: u32, mode: &str, frames: Option<&Path>) -> Option<Timing> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let thread_counts = std::iter::once(1).chain(std::iter::repeat_n(cores, REPEATS));
    quickest(thread_counts.map(|threads| {
        let numbers = [side as usize, substeps as usize, threads].map(|number| number.to_string());
        let arguments = numbers.iter().map(String::as_str).chain([mode]).chain(frames.and_then(Path::to_str));
        run("jolt_swing", &arguments.collect::<Vec<_>>())
    }))
}

/// With tethers and the fewest substeps that keep mean stretch at or under 0.15%: its quickest way to do so.
pub fn jolt_at_equal_stretch(side: u32) -> Option<Timing> {
    let (_, substeps) = [(32, 21), (64, 44), (128, 92)].into_iter().find(|&(known, _)| known == side)?;
    jolt(side, substeps, "tethers", None)
}

/// One run, since it is long.
pub fn rapier_at_equal_stretch(side: u32) -> Option<Timing> {
    let (_, substeps) = [(32, "18"), (64, "35"), (128, "70")].into_iter().find(|&(known, _)| known == side)?;
    run("rapier_swing", &[&side.to_string(), substeps])
}
