//! Cusick's drape test: a 30 cm disc of cloth hangs over an 18 cm one.
//!
//! The drape coefficient is the share of the overhanging ring's area that its shadow keeps: 100%
//! for card, and near 0 for cloth that hangs straight down. Run with `--nocapture` for the table.

use bevy_drape::sim::*;

use super::contact::rig::*;
use crate::irregular::disc;

const CLOTH_RADIUS: f32 = 0.15;
const STAND_RADIUS: f32 = 0.09;
/// The side of a cell, m.
const CELL: f32 = 0.006;

/// A disc cut from a square weave, with the particles just outside its rim drawn in to it.
fn woven_disc() -> Shape {
    let n = (2.0 * CLOTH_RADIUS / CELL).round() as u32 + 1;
    let points = sheet(n, 2.0 * CLOTH_RADIUS, V::zeros(), [0.0; 3]).vertices().to_vec();
    let quads = (0..n - 1).flat_map(|j| (0..n - 1).map(move |i| [0, n, n + 1, 1].map(|step| i + j * n + step)));
    let is_kept = |quad: &[u32; 4]| {
        (points[quad[0] as usize] + points[quad[2] as usize]).norm() / 2.0 < CLOTH_RADIUS - 0.15 * CELL
    };
    let kept: Vec<[u32; 4]> = quads.filter(is_kept).collect();
    Shape::new(points, kept).map(|point| point.cap_magnitude(CLOTH_RADIUS + 0.2 * CELL))
}

/// A flat disc, as a fan.
fn stand(radius: f32) -> ColliderShape {
    let rim = (0..64).map(|place| turn([0.0, place as f32 * 360.0 / 64.0, 0.0]) * v(radius, 0.0, 0.0));
    mesh(&Shape::new(rim.chain([V::zeros()]).collect(), (0..64).map(|place| [64, place, (place + 1) % 64])))
}

/// The area that the cloth covers seen from above, by counting pixels, m².
fn shadow(rig: &Rig) -> f32 {
    const PIXEL: f32 = 0.001;
    let mut covered = std::collections::BTreeSet::new();
    for triangle in &rig.triangles {
        let [a, b, c] = triangle.map(|corner| rig.x[corner as usize].xz() / PIXEL);
        let (low, high) = (a.inf(&b).inf(&c), a.sup(&b).sup(&c));
        for (i, j) in
            (low.x as i32 - 1..=high.x as i32).flat_map(|i| (low.y as i32 - 1..=high.y as i32).map(move |j| (i, j)))
        {
            let centre = v(i as f32 + 0.37, 0.0, j as f32 + 0.61).xz();
            let turns = [[a, b], [b, c], [c, a]].map(|[from, to]| (from - centre).perp(&(to - centre)));
            if turns.iter().all(|&turn| turn >= 0.0) || turns.iter().all(|&turn| turn <= 0.0) {
                covered.insert((i, j));
            }
        }
    }
    covered.len() as f32 * PIXEL * PIXEL
}

fn drape_coefficient(specimen: &Shape, fabric: Fabric) -> f32 {
    // The cloth keeps its thickness from the stand, which is made that much smaller.
    let stand = still(stand(STAND_RADIUS - fabric.thickness), V::zeros());
    let specimen = specimen.clone().map(|point| point + v(0.0, fabric.thickness, 0.0));
    let mut rig = Rig::new(&specimen, fabric, Integrator::ImplicitEuler, [stand]);
    // The apparatus has a lid that holds the middle down.
    let held = (0..rig.x.len()).filter(|&particle| rig.x[particle].xz().norm() < STAND_RADIUS - CELL);
    rig.world.pins = held.map(|particle| Target::new(particle, rig.x[particle])).collect();
    let (flat, stand) = (shadow(&rig), std::f32::consts::PI * STAND_RADIUS.powi(2));
    // The apparatus lowers a ring from under the cloth. Dropped at once, light cloth is caught in chance folds.
    for step in 1..=60 {
        rig.world.gravity.y = -9.81 * (step as f32 / 60.0).powi(2);
        rig.step();
    }
    rig.run(1.0, |_| {});
    // The folds still sway, so their shadow is averaged.
    let shadows = (0..10).map(|_| {
        rig.run(0.1, |_| {});
        shadow(&rig)
    });
    100.0 * (shadows.sum::<f32>() / 10.0 - stand) / (flat - stand)
}

#[test]
fn the_presets_drape_like_the_fabrics_they_are_named_for_on_any_mesh() {
    let cases = [
        ("chiffon", Fabric::CHIFFON, 10.0..25.0),
        ("silk", Fabric::SILK, 20.0..40.0),
        ("knit", Fabric::KNIT, 20.0..40.0),
        ("wool", Fabric::WOOL, 40.0..70.0),
        ("cotton", Fabric::COTTON, 60.0..76.0),
        ("denim", Fabric::DENIM, 70.0..90.0),
        ("canvas", Fabric::CANVAS, 90.0..99.0),
    ];
    let specimens = [woven_disc(), disc(CLOTH_RADIUS, CELL, 1)];
    let measured =
        cases.each_ref().map(|(_, fabric, _)| specimens.each_ref().map(|shape| drape_coefficient(shape, *fabric)));
    println!("| Preset | Grid | Irregular triangles | Range |\n|---|---|---|---|");
    for ((name, _, range), [grid, triangles]) in cases.iter().zip(measured) {
        println!("| {name} | {grid:.0}% | {triangles:.0}% | {}–{}% |", range.start, range.end);
    }
    for ((name, _, range), [grid, triangles]) in cases.iter().zip(measured) {
        assert!(range.contains(&grid) && range.contains(&triangles) && (grid - triangles).abs() < 8.0, "{name}");
    }
    let woven = cases.iter().zip(measured).filter(|((name, ..), _)| *name != "knit");
    assert!(woven.map(|(_, [grid, _])| grid).is_sorted());
}
