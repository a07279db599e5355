//! Whole scenes.

use std::f32::consts::TAU;
use std::path::Path;

use bevy_drape::sim::*;

use crate::scenes::{Run, Scene, Timing};
use crate::table::{Table, ms, ratio};
use crate::{peers, plot};

/// The second race's limit on the distance from a fine-step run, m.
const ACCURACY: f32 = 0.05;
const CONTACT_ROUNDS: usize = 5;

fn shown(timing: Option<Timing>) -> String {
    timing.map_or("-".into(), |timing| timing.to_string())
}

/// The time for a frame with mean stretch at or under 0.15%.
pub fn stretch_race(folder: &Path) -> Table {
    let mut table =
        Table::new(&["Particles", "Drape", "Slowest step", "Jolt", "Rapier", "Lead on Jolt", "Lead on Rapier"]);
    let mut curves = [("Drape", Vec::new()), ("Jolt", Vec::new()), ("Rapier", Vec::new())];
    for side in [32, 64, 128, 256] {
        let run = Scene::swing(side).best_run();
        let (ours, peers) = (run.timing(), [peers::jolt_at_equal_stretch(side), peers::rapier_at_equal_stretch(side)]);
        let leads = peers.map(|peer| ratio(peer.map(|peer| peer.seconds / ours.seconds)));
        table.add(
            [format!("{side}²"), ours.to_string(), ms(run.slowest())].into_iter().chain(peers.map(shown)).chain(leads),
        );
        for ((_, points), timing) in curves.iter_mut().zip([Some(ours), peers[0], peers[1]]) {
            points.extend(timing.map(|timing| (f64::from(side * side), timing.seconds * 1e3)));
        }
    }
    plot::time_against_size(&folder.join("speed.svg"), &curves).expect("the plot can be written");
    table
}

/// The time for a frame with every frame of the first second within 5 cm, as a root mean square, of a fine-step run.
pub fn accuracy_race(folder: &Path) -> Table {
    let (side, particles, file) = (64, 64 * 64, folder.join("jolt-frames"));
    let ours = |integrator, substeps| {
        let mut scene = Scene::swing(side);
        (scene.settings.integrator, scene.settings.substeps) = (integrator, Substeps::Exactly(substeps));
        scene
    };
    let truth = Scene { frames: 60, ..ours(Integrator::Bdf2, 32) }.run(true).frames;
    let error = |frames: &[Vector3<f32>]| {
        let squares = |(a, b): (&[Vector3<f32>], &[Vector3<f32>])| {
            a.iter().zip(b).map(|(a, b)| (a - b).norm_squared()).sum::<f32>()
        };
        (truth.chunks(particles).zip(frames.chunks(particles)).map(squares).fold(0.0, f32::max) / particles as f32)
            .sqrt()
    };
    let mut table = Table::new(&["Method", "Fewest substeps", "Distance", "Time, stretch"]);
    let mut add = |name: &str, found: Option<(u32, f32, Timing)>| {
        let cells = found.map(|(substeps, error, timing)| {
            [substeps.to_string(), format!("{:.1} cm", error * 100.0), timing.to_string()]
        });
        table.add(std::iter::once(name.into()).chain(cells.unwrap_or_else(|| ["-"; 3].map(Into::into))));
    };
    for method in [Integrator::Bdf2, Integrator::ImplicitEuler] {
        let mut errors = (1..=16)
            .map(|substeps| (substeps, error(&Scene { frames: 60, ..ours(method, substeps) }.run(true).frames)));
        let fewest = errors.find(|&(_, error)| error <= ACCURACY);
        add(
            &format!("Drape, `{method}`"),
            fewest.map(|(substeps, error)| (substeps, error, ours(method, substeps).best_run().timing())),
        );
    }
    for (name, mode) in [("Jolt, with tethers", "tethers"), ("Jolt, with the same springs", "elastic")] {
        let attempts = [4, 6, 8, 10, 12, 14, 16, 20, 24, 28, 32, 40, 48, 64, 96].into_iter().map_while(|substeps| {
            let timing = peers::jolt(side, substeps, mode, Some(&file))?;
            Some((substeps, error(&bytemuck::pod_collect_to_vec(&std::fs::read(&file).ok()?)), timing))
        });
        add(name, attempts.into_iter().find(|&(_, error, _)| error <= ACCURACY));
    }
    table
}

pub fn contact(_: &Path) -> Table {
    // In air, like the rest. It stops after a second, since later it folds onto itself.
    let mut free = Scene { frames: 60, ..Scene::swing(64) };
    free.surroundings.air = Air::default();
    let mut apart = free.clone();
    apart.surroundings.self_collision = true;
    assert!(apart.run(false).reports.iter().all(|report| report.contacts == 0));
    let on_sphere = Scene::drop_on(64, ColliderShape::Sphere { radius: 0.25 }, 0.25);
    let scenes = [
        ("No contact: the swing in air, 64²", free),
        ("The same with self-collision, and nothing touching", apart),
        ("On a sphere, 64²", on_sphere.clone()),
        ("The same for twelve seconds, by when it rests", Scene { frames: 720, ..on_sphere }),
        ("On a box, 64²", Scene::drop_on(64, ColliderShape::Box { size: [0.4; 3] }, 0.2)),
        ("The pile, 32²", Scene::pile(32)),
        ("The pile, 64²", Scene::pile(64)),
    ];
    let jolt = peers::jolt_at_equal_stretch(64);
    // In turns, so that a slow spell of the machine cannot fall on every run of one scene.
    let mut runs: Vec<Run> = scenes.iter().map(|(_, scene)| scene.run(false)).collect();
    for (index, (_, scene)) in (1..CONTACT_ROUNDS).flat_map(|_| scenes.iter().enumerate()) {
        let run = scene.run(false);
        if run.timing().seconds < runs[index].timing().seconds {
            runs[index] = run;
        }
    }
    let bases = [Some(runs[0].timing().seconds), jolt.map(|jolt| jolt.seconds)];
    let mut table = Table::new(&["Scene", "Time, stretch", "Slowest step", "Of no contact", "Of Jolt's swing"]);
    for ((name, _), run) in scenes.iter().zip(runs) {
        let ratios = bases.map(|base| ratio(base.map(|base| run.timing().seconds / base)));
        table.add([name.to_string(), run.timing().to_string(), ms(run.slowest())].into_iter().chain(ratios));
    }
    table
}

/// A flared skirt of 4,096 jittered vertices, hung by its waist, beside the grid of as many.
pub fn irregular_mesh(_: &Path) -> Table {
    let jitter = |index: u32, salt: u32| {
        ((index * 2 + salt).wrapping_mul(0x9E37_79B9).wrapping_pow(2) >> 16) as f32 / 65536.0 - 0.5
    };
    let vertex = |index: u32| {
        let [around, down] =
            [(index % 128, 0), (index / 128, 1)].map(|(place, salt)| place as f32 + 0.6 * jitter(index, salt));
        let ((sin, cos), radius) = ((around / 128.0 * TAU).sin_cos(), 0.15 + 0.01 * down);
        Vector3::new(radius * cos, -0.013 * down, radius * sin)
    };
    let triangles = (0..128 * 31).flat_map(|a: u32| {
        let d = a / 128 * 128 + (a + 1) % 128;
        if jitter(a, 7) > 0.0 {
            [[a, a + 128, d + 128], [a, d + 128, d]]
        } else {
            [[a, a + 128, d], [a + 128, d + 128, d]]
        }
    });
    let skirt = Scene::hung(&Shape::new((0..4096).map(vertex).collect(), triangles), |at| at.y > -0.02);
    let [grid, skirt] = [Scene::swing(64), skirt].map(|scene| scene.best_run().timing());
    let mut table = Table::new(&["Grid, 64²", "Irregular skirt, 4,096 vertices", "Ratio"]);
    table.add([grid.to_string(), skirt.to_string(), ratio(Some(skirt.seconds / grid.seconds))]);
    table
}
