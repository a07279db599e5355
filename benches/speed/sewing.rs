//! From a pattern to a worn garment, by the `drape` program.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use serde_json::Value;

use crate::peers;
use crate::table::{Table, ms, ratio};

/// Simulated, by when a garment has been sewn and hangs still.
const SECONDS: f64 = 4.0;

/// The `shirt` scene, and the scene that `DRAPE_GARMENT` names, if any.
pub fn garments(_: &Path) -> Table {
    let mut table = Table::new(&["Scene", "Cell", "Whole run", "A step", "Of Jolt's swing", "Crossings", "Open seams"]);
    let jolt = peers::jolt_at_equal_stretch(64);
    for scene in ["shirt".into()].into_iter().chain(std::env::var("DRAPE_GARMENT")) {
        for cell in [0.02, 0.01] {
            let (mut drape, started) = (Command::new(env!("CARGO_BIN_EXE_drape")), Instant::now());
            drape.args(["run", &scene, "--json", &format!("--seconds={SECONDS}"), "--set=solver.sleep=false"]);
            let output = drape.arg(format!("--set=cloth.0.cell={cell}")).output().expect("drape starts");
            let whole = started.elapsed().as_secs_f64();
            let summary: Value = serde_json::from_slice(&output.stdout).expect("the scene has a pattern");
            let run = &summary["runs"][0];
            let step = run["seconds_per_step"].as_f64().expect("a number");
            table.add([
                scene.clone(),
                format!("{} cm", 100.0 * cell),
                format!("{whole:.1} s"),
                ms(step),
                ratio(jolt.as_ref().map(|jolt| step / jolt.seconds)),
                run["final_crossings"].to_string(),
                run["open_seams"].as_array().expect("a list").len().to_string(),
            ]);
        }
    }
    table
}
