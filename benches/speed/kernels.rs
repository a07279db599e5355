//! The parts of a step on one thread, and the memory that a solver holds.

use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

use bevy_drape::sim::*;

use crate::scenes::{Run, Scene, on_threads};
use crate::table::Table;

/// A grid's row has seven stored blocks of 32 bytes, each with an 8-byte column, and reads and writes one vector.
const PRODUCT_BYTES: usize = 7 * 40 + 2 * 16;

/// Bytes a second in summing a buffer of `size` bytes over and over.
fn read_bandwidth(size: usize) -> f64 {
    let buffer = vec![1u64; size / 8];
    let pass = |_| {
        let start = Instant::now();
        black_box(black_box(&buffer).iter().fold(0u64, |sum, &word| sum.wrapping_add(word)));
        start.elapsed()
    };
    size as f64 / (0..200).map(pass).min().unwrap_or_default().as_secs_f64()
}

pub fn kernels(_: &Path) -> Table {
    let columns = [
        "Nanoseconds a particle",
        "Assembly",
        "Coarse matrices",
        "Energies",
        "CG iteration",
        "Without its V-cycle",
        "Product",
        "Plain read",
    ];
    let mut table = Table::new(&columns);
    for side in [32, 64, 128] {
        let (scene, particles) = (Scene::swing(side), f64::from(side * side));
        let mut plain = Scene { frames: 10, ..scene.clone() };
        plain.settings.preconditioner = Preconditioner::None;
        let [run, plain] = [scene, plain].map(|scene| on_threads(1, || scene.best_run()));
        let each = |run: &Run, phase: fn(&PhaseTimes) -> Duration| {
            run.mean(|report| phase(&report.times).as_secs_f64()) / particles
        };
        let iteration = |run: &Run| each(run, |times| times.solve) / run.mean(|report| report.cg_iterations.into());
        let times = [
            each(&run, |t| t.assembly),
            each(&run, |t| t.preconditioner),
            each(&run, |t| t.energy),
            iteration(&run),
            iteration(&plain),
        ];
        // The product is charged with CG's vector updates too, so its rate is a lower bound.
        let rates = [PRODUCT_BYTES as f64 / iteration(&plain), read_bandwidth(PRODUCT_BYTES * particles as usize)];
        let cells = times
            .map(|seconds| format!("{:.0}", seconds * 1e9))
            .into_iter()
            .chain(rates.map(|rate| format!("{:.0} GB/s", rate / 1e9)));
        table.add(std::iter::once(format!("{side}²")).chain(cells));
    }
    table
}

/// The peak of the heap while a model and its solver are built and stepped.
pub fn memory(_: &Path) -> Table {
    let mut table = Table::new(&["Particles", "Peak bytes a particle"]);
    for side in [64, 128, 256, 512] {
        let heap =
            on_threads(1, || allocation_counter::measure(|| _ = Scene { frames: 2, ..Scene::swing(side) }.run(false)));
        table.add([format!("{side}²"), (heap.bytes_max / u64::from(side * side)).to_string()]);
    }
    table
}
