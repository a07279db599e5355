//! Runs the peers' programs, from the folder in `DRAPE_PEERS`. Without it, each gives `None`.

use std::path::{Path, PathBuf};
use std::process::Command;

use bevy_drape::sim::Vector3;

use crate::scenes::{REPEATS, Timing, core_count};

/// The search for Jolt's fewest substeps goes no higher.
const MOST_SUBSTEPS: u32 = 128;

fn run(program: &str, arguments: &[&str]) -> Option<Timing> {
    let program = PathBuf::from(std::env::var_os("DRAPE_PEERS")?).join(program);
    let said = String::from_utf8(Command::new(program).args(arguments).output().ok()?.stdout).ok()?;
    let (seconds, stretch) = said.trim().split_once(' ')?;
    Some(Timing { seconds: seconds.parse().ok()?, stretch: stretch.parse().ok()? })
}

/// The arguments of `jolt_swing`.
#[derive(Clone, Copy)]
pub struct Jolt {
    scene: &'static str,
    side: u32,
    pub substeps: u32,
    pub mode: &'static str,
}

impl Jolt {
    pub fn swing(side: u32, substeps: u32, mode: &'static str) -> Self {
        Self { scene: "swing", side, substeps, mode }
    }

    /// The drop, with the fewest substeps that keep mean stretch at or under `stretch`.
    ///
    /// Rigid threads stretch least, and tethers need a pin.
    pub fn on_sphere(side: u32, stretch: f64) -> Option<Self> {
        let with = |substeps| Self { scene: "sphere", side, substeps, mode: "rigid" };
        let (mut too_few, mut enough) = (0, MOST_SUBSTEPS + 1);
        while enough - too_few > 1 {
            let middle = too_few.midpoint(enough);
            if with(middle).run(120, core_count(), None)?.stretch <= stretch {
                enough = middle
            } else {
                too_few = middle
            }
        }
        (enough <= MOST_SUBSTEPS).then(|| with(enough))
    }

    fn run(&self, frames: usize, threads: usize, file: Option<&Path>) -> Option<Timing> {
        let numbers = [self.side as usize, frames, self.substeps as usize, threads].map(|number| number.to_string());
        let arguments = [self.scene].into_iter().chain(numbers.iter().map(String::as_str)).chain([self.mode]);
        run("jolt_swing", &Vec::from_iter(arguments.chain(file.and_then(Path::to_str))))
    }

    /// Two seconds: the quickest of several runs on one thread and on all.
    pub fn best_timing(&self) -> Option<Timing> {
        let thread_counts = std::iter::once(1).chain(std::iter::repeat_n(core_count(), REPEATS));
        let timings = thread_counts.filter_map(|threads| self.run(120, threads, None));
        timings.min_by(|a, b| a.seconds.total_cmp(&b.seconds))
    }

    /// The positions at every frame, which pass through a file in `folder`.
    pub fn positions(&self, frames: usize, folder: &Path) -> Option<Vec<Vector3<f32>>> {
        let file = folder.join("jolt-frames");
        self.run(frames, core_count(), Some(&file))?;
        Some(bytemuck::pod_collect_to_vec(&std::fs::read(&file).ok()?))
    }
}

/// With tethers and the fewest substeps that keep mean stretch at or under 0.15%: its quickest way to do so.
pub fn jolt_at_equal_stretch(side: u32) -> Option<Timing> {
    let (_, substeps) = [(32, 21), (64, 44), (128, 92)].into_iter().find(|&(known, _)| known == side)?;
    Jolt::swing(side, substeps, "tethers").best_timing()
}

/// One run, since it is long.
pub fn rapier_at_equal_stretch(side: u32) -> Option<Timing> {
    let (_, substeps) = [(32, "18"), (64, "35"), (128, "70")].into_iter().find(|&(known, _)| known == side)?;
    run("rapier_swing", &[&side.to_string(), substeps])
}
