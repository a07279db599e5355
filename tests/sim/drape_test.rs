//! Cusick's drape test: a 30 cm disc of cloth hangs over an 18 cm one.
//!
//! The drape coefficient is the share of the overhanging ring's area that its shadow keeps: 100%
//! for card, and near 0 for cloth that hangs straight down. Run with `--nocapture` for the table.

use bevy_drape::sim::*;

use super::contact::rig::*;

const CLOTH_RADIUS: f32 = 0.15;
const STAND_RADIUS: f32 = 0.09;
/// The side of a cell, m.
const CELL: f32 = 0.006;

/// A disc cut from a square weave, with the particles just outside its rim drawn in to it.
fn specimen(height: f32) -> Shape {
    let n = (2.0 * CLOTH_RADIUS / CELL).round() as u32 + 1;
    let points = sheet(n, 2.0 * CLOTH_RADIUS, V::zeros(), [0.0; 3]).vertices().to_vec();
    let quads = (0..n - 1).flat_map(|j| (0..n - 1).map(move |i| [0, n, n + 1, 1].map(|step| i + j * n + step)));
    let is_kept = |quad: &[u32; 4]| {
        (points[quad[0] as usize] + points[quad[2] as usize]).norm() / 2.0 < CLOTH_RADIUS - 0.15 * CELL
    };
    let kept: Vec<[u32; 4]> = quads.filter(is_kept).collect();
    Shape::new(points, kept).map(|point| point.cap_magnitude(CLOTH_RADIUS + 0.2 * CELL) + v(0.0, height, 0.0))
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

fn drape_coefficient(fabric: Fabric) -> f32 {
    // The cloth keeps its thickness from the stand, which is made that much smaller.
    let stand = still(stand(STAND_RADIUS - fabric.thickness), V::zeros());
    let mut rig = Rig::new(&specimen(fabric.thickness), fabric, Integrator::ImplicitEuler, [stand]);
    // The apparatus has a lid that holds the middle down.
    let held = (0..rig.x.len()).filter(|&particle| rig.x[particle].xz().norm() < STAND_RADIUS - CELL);
    rig.world.pins = held.map(|particle| Target::new(particle, rig.x[particle])).collect();
    let (flat, stand) = (shadow(&rig), std::f32::consts::PI * STAND_RADIUS.powi(2));
    rig.run(2.0, |_| {});
    100.0 * (shadow(&rig) - stand) / (flat - stand)
}

#[test]
fn the_presets_drape_like_the_fabrics_they_are_named_for() {
    let cases = [
        ("silk", Fabric::SILK, 20.0..40.0),
        ("wool", Fabric::WOOL, 40.0..70.0),
        ("cotton", Fabric::COTTON, 60.0..76.0),
        ("denim", Fabric::DENIM, 70.0..90.0),
    ];
    let measured = cases.each_ref().map(|(_, fabric, _)| drape_coefficient(*fabric));
    println!("| Preset | Drape coefficient | Typical |\n|---|---|---|");
    for ((name, _, typical), measured) in cases.iter().zip(measured) {
        println!("| {name} | {measured:.0}% | {}–{}% |", typical.start, typical.end);
    }
    assert!(cases.iter().zip(measured).all(|((.., typical), measured)| typical.contains(&measured)));
    assert!(measured.is_sorted());
}
