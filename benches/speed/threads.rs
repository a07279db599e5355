//! What more threads gain, and the share of a step that is serial.

use std::path::Path;

use crate::dress;
use crate::scenes::{Scene, core_count, on_threads};
use crate::table::{Table, ms, or_dash, ratio};

/// Fewer than elsewhere, since these are the longest scenes.
const ROUNDS: usize = 2;

/// Solves Amdahl's law, `1 / speedup = serial + (1 - serial) / cores`. What it costs to share work counts as serial.
fn serial_share(speedup: f64, cores: f64) -> Option<f64> {
    (cores > 1.0).then(|| (cores / speedup - 1.0) / (cores - 1.0))
}

pub fn speedups(_: &Path) -> Table {
    let (cores, [_, dancing]) = (core_count(), dress::standing_and_dancing());
    let mut table = Table::new(&["Scene", "One thread", &format!("All {cores}"), "Speedup", "Serial share"]);
    for (name, scene) in [
        ("The swing, 64²", Scene::swing(64)),
        ("The swing, 128²", Scene::swing(128)),
        ("The pile, 64²", Scene::pile(64)),
        ("The dancing dress", dancing),
    ] {
        let round = |_| [1, cores].map(|threads| on_threads(threads, || scene.run(false)).timing().seconds);
        let [one, all] = (0..ROUNDS).map(round).fold([f64::MAX; 2], |a, b| [a[0].min(b[0]), a[1].min(b[1])]);
        let serial = serial_share(one / all, cores as f64).map(|share| format!("{:.0}%", share * 100.0));
        table.add([name.into(), ms(one), ms(all), ratio(Some(one / all)), or_dash(serial)]);
    }
    table
}
