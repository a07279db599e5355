//! The race at equal accuracy: how far each method's 64² swing is from one taken in fine steps.

use std::path::Path;

use bevy_drape::sim::*;

use crate::peers::Jolt;
use crate::scenes::{Scene, Timing};
use crate::table::{Table, or_dash, ratio};

const SIDE: u32 = 64;
/// In frames. Wrinkles turn chaotic after the first span, so only that one can rank methods.
const SPANS: [usize; 2] = [30, 60];
const REFERENCE_SUBSTEPS: u32 = 32;
/// The share by which `stretch` is changed, to show how sensitive the reference itself is.
const NUDGE: f32 = 3e-5;
const JOLT_SUBSTEPS: [u32; 15] = [12, 16, 20, 24, 28, 32, 40, 48, 56, 64, 72, 80, 96, 112, 128];

/// With no bending, since Jolt's sheet has none.
fn swing(integrator: Integrator, substeps: u32) -> Scene {
    let mut scene = Scene::swing(SIDE);
    (scene.settings.integrator, scene.settings.substeps) = (integrator, Substeps::Exactly(substeps));
    scene.fabric.bending = 0.0;
    scene
}

fn positions(scene: &Scene) -> Vec<Vector3<f32>> {
    Scene { frames: SPANS[1], ..scene.clone() }.run(true).frames
}

/// For each span, the root mean square over the particles in its worst frame, m. NaN if the run blew up.
fn distances(reference: &[Vector3<f32>], run: &[Vector3<f32>]) -> [f32; 2] {
    let particles = (SIDE * SIDE) as usize;
    let frames = reference.chunks(particles).zip(run.chunks(particles));
    let squares = frames.map(|(a, b)| a.iter().zip(b).map(|(a, b)| (a - b).norm_squared()).sum::<f32>().abs());
    SPANS.map(|span| (squares.clone().take(span).max_by(f32::total_cmp).expect("a frame") / particles as f32).sqrt())
}

/// Under each of Drape's rows is Jolt with the fewest substeps that come as near in the first span.
pub fn race(folder: &Path) -> Table {
    let mut fine = swing(Integrator::Bdf2, REFERENCE_SUBSTEPS);
    let reference = positions(&fine);
    let jolts = JOLT_SUBSTEPS.map(|substeps| ["elastic", "tethers"].map(|mode| Jolt::swing(SIDE, substeps, mode)));
    let measured = |jolt: &Jolt| Some((*jolt, distances(&reference, &jolt.positions(SPANS[1], folder)?)));
    let jolts = Vec::from_iter(jolts.as_flattened().iter().filter_map(measured));

    let mut table =
        Table::new(&["Method", "Substeps", "First 0.5 s", "First second", "Time, stretch", "Of Drape's time"]);
    let mut add = |name: &str, substeps: u32, distances: [f32; 2], timing: Option<Timing>, lead: Option<f64>| {
        let [half, whole] = distances.map(|metres| format!("{:.1} cm", metres * 100.0));
        table.add([name.into(), substeps.to_string(), half, whole, or_dash(timing), ratio(lead)]);
    };
    for (method, substeps) in [(Integrator::ImplicitEuler, 1), (Integrator::Bdf2, 1), (Integrator::Bdf2, 2)] {
        let scene = swing(method, substeps);
        let (ours, timing) = (distances(&reference, &positions(&scene)), scene.best_run().timing());
        add(&format!("Drape, `{method}`"), substeps, ours, Some(timing), None);
        let as_near = jolts.iter().find(|(_, theirs)| theirs[0] <= ours[0]);
        if let Some(&(jolt, theirs)) = as_near.or(jolts.iter().min_by(|a, b| a.1[0].total_cmp(&b.1[0]))) {
            let threads = if jolt.mode == "elastic" { "the same springs" } else { "rigid threads and tethers" };
            let verdict = if as_near.is_some() { "as near" } else { "at its nearest" };
            let their_timing = jolt.best_timing();
            let lead = their_timing.map(|theirs| theirs.seconds / timing.seconds);
            add(&format!("Jolt {verdict}, with {threads}"), jolt.substeps, theirs, their_timing, lead);
        }
    }
    fine.fabric.stretch *= 1.0 + NUDGE;
    let name = format!("The reference, with `stretch` changed by {:.3}%", NUDGE * 100.0);
    add(&name, REFERENCE_SUBSTEPS, distances(&reference, &positions(&fine)), None, None);
    table
}
