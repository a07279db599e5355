//! Whole scenes.

use std::f32::consts::TAU;
use std::path::Path;

use bevy_drape::sim::*;

use crate::peers::{self, Jolt};
use crate::plot;
use crate::scenes::{REPEATS, Scene, in_turns};
use crate::table::{Table, ms, or_dash, ratio};

/// The mean stretch that the races allow.
const MOST_STRETCH: f64 = 0.0015;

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
            [format!("{side}²"), ours.to_string(), ms(run.slowest())]
                .into_iter()
                .chain(peers.map(or_dash))
                .chain(leads),
        );
        for ((_, points), timing) in curves.iter_mut().zip([Some(ours), peers[0], peers[1]]) {
            points.extend(timing.map(|timing| (f64::from(side * side), timing.seconds * 1e3)));
        }
    }
    plot::time_against_size(&folder.join("speed.svg"), &curves).expect("the plot can be written");
    table
}

/// Two seconds of the drop in a vacuum, since Jolt has no air. Jolt is held to the swing's limit, and to Drape's own stretch.
pub fn sphere_race(_: &Path) -> Table {
    let mut table = Table::new(&["Particles", "Drape", "Jolt is held to", "Its substeps", "Jolt", "Lead on Jolt"]);
    for side in [32, 64] {
        let mut scene = Scene { frames: 120, ..Scene::on_sphere(side) };
        scene.surroundings.air.density = 0.0;
        let ours = scene.best_run().timing();
        for (name, limit) in [("0.15%", MOST_STRETCH), ("Drape's stretch", ours.stretch)] {
            let jolt = Jolt::on_sphere(side, limit);
            let theirs = jolt.and_then(|jolt| jolt.best_timing());
            table.add([
                format!("{side}²"),
                ours.to_string(),
                name.into(),
                or_dash(jolt.map(|jolt| jolt.substeps)),
                or_dash(theirs),
                ratio(theirs.map(|theirs| theirs.seconds / ours.seconds)),
            ]);
        }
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
    let on_sphere = Scene::on_sphere(64);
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
    let runs = in_turns(scenes.each_ref().map(|(_, scene)| scene), REPEATS);
    let bases = [Some(runs[0].timing().seconds), jolt.map(|jolt| jolt.seconds)];
    let mut table =
        Table::new(&["Scene", "Time, stretch", "Slowest step", "Of the median", "Of no contact", "Of Jolt's swing"]);
    for ((name, _), run) in scenes.iter().zip(runs) {
        let ratios = bases.map(|base| ratio(base.map(|base| run.timing().seconds / base)));
        let slowest = [ms(run.slowest()), ratio(Some(run.slowest() / run.median()))];
        table.add([name.to_string(), run.timing().to_string()].into_iter().chain(slowest).chain(ratios));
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
