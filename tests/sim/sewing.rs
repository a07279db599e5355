//! Seams and pressure, against cloth that was never in pieces and against closed forms.

use std::f32::consts::{PI, TAU};

use bevy_drape::sim::*;

use crate::sheet::*;

/// Grids of `[columns, rows]`, whose vertex in column `i` and row `j` is at `place(panel, i, j)`.
fn panels(sizes: &[[u32; 2]], place: impl Fn(usize, f32, f32) -> Vector3<f32>) -> Shape {
    let (mut vertices, mut quads) = (Vec::new(), Vec::new());
    for (panel, &[columns, rows]) in sizes.iter().enumerate() {
        let first = vertices.len() as u32;
        vertices.extend((0..columns * rows).map(|at| place(panel, (at % columns) as f32, (at / columns) as f32)));
        let corners = (0..rows - 1).flat_map(|j| (0..columns - 1).map(move |i| first + i + j * columns));
        quads.extend(corners.map(|a| [a, a + columns, a + columns + 1, a + 1]));
    }
    Shape::new(vertices, quads)
}

fn sewn(mut sheet: Sheet, seams: &[Seam]) -> Sheet {
    sheet.solver.sew(seams).unwrap();
    for _ in 0..600 {
        sheet.step();
        if !sheet.solver.is_sewing() {
            return sheet;
        }
    }
    panic!("still sewing after ten seconds");
}

fn centre(points: &[Vector3<f32>]) -> Vector3<f32> {
    points.iter().sum::<Vector3<f32>>() / points.len() as f32
}

#[test]
fn a_sewn_cantilever_bends_as_a_whole_one_does() {
    let stiff = fabric(1000.0, 100.0, 5e-3);
    let whole = panels(&[[5, 21]], |_, i, j| Vector3::new(i, 0.0, j) * 0.01);
    let halves = panels(&[[5, 7], [5, 15]], |panel, i, j| Vector3::new(i, 0.0, j + 7.0 * panel as f32) * 0.01);
    let clamped = |shape: &Shape| Sheet::new(shape, stiff).pin(|at| at.z < 0.015);
    let mut both = [clamped(&whole), sewn(clamped(&halves), &[Seam::new((30..35).map(|at| [at, at + 5]))])];
    let [expected, tip] = both.each_mut().map(|sheet| (sheet.run(5.0), sheet.x[sheet.x.len() - 3]).1);
    assert!(expected.y < -0.03 && (tip - expected).norm() < 0.1 * expected.y.abs(), "{tip} against {expected}");
    assert!((30..35).all(|at| both[1].x[at] == both[1].x[at + 5]));
}

/// Two panels 0.3 m wide, before and behind a post.
fn round_a_post(radius: f32) -> Sheet {
    let shape = panels(&[[16, 6]; 2], |panel, i, j| Vector3::new(0.02 * i - 0.15, 0.02 * j, 0.4 * panel as f32 - 0.2));
    let mut sheet = Sheet::new(&shape, Fabric::COTTON);
    sheet.surroundings.self_collision = true;
    sheet.surroundings.obstacles.push(Obstacle::new(
        0,
        ColliderShape::Capsule { radius, length: 9.0 },
        Pose::default(),
    ));
    sewn(sheet, &[0, 15].map(|column| Seam::new((0..6).map(|row| [16 * row + column, 16 * row + column + 96]))))
}

#[test]
fn seams_close_round_a_post_or_say_how_far_short_they_stop() {
    let fits = round_a_post(0.08);
    assert!(fits.solver.seam_gaps().iter().all(|gap| *gap == SeamGap::default()));
    assert!(fits.x.iter().all(|at| at.xz().norm() > 0.08 && at.y > -0.02), "it has not fallen, nor gone through");

    // Unstretched, each panel would cover 2 of its π radians, and the chord across the rest is 162 mm. They may slide round.
    let tight = round_a_post(0.15);
    let gaps = tight.solver.seam_gaps();
    let is_named = |gap: &SeamGap| gap.is_stuck == (gap.width > 0.0);
    assert!(gaps.iter().all(is_named) && (0.08..0.324).contains(&(gaps[0].width + gaps[1].width)), "{gaps:?}");
    assert!(tight.x.iter().all(|at| at.xz().norm() > 0.15));
}

#[test]
fn a_sewn_tube_that_is_slit_stays_one_piece_and_a_ring_that_is_cut_off_comes_loose() {
    let mut tube = round_a_post(0.08);
    let mut cut = |from: [[f32; 3]; 2], to: [[f32; 3]; 2]| {
        let blade = Blade::new(from.map(Vector3::from), to.map(Vector3::from));
        tube.solver.cut(&blade, None, &mut tube.x, &mut tube.v).unwrap().unwrap().loose.len()
    };
    assert_eq!(cut([[0.003, -1.0, 0.0], [0.003, -1.0, 1.0]], [[0.003, 1.0, 0.0], [0.003, 1.0, 1.0]]), 0);
    assert!(cut([[-1.0, 0.05, -1.0], [1.0, 0.05, -1.0]], [[-1.0, 0.05, 1.0], [1.0, 0.05, 1.0]]) > 0);
    tube.run(0.5);
    assert!((0..6).all(|row| tube.x[16 * row] == tube.x[16 * row + 96]));
}

#[test]
fn the_longer_side_gathers_to_the_length_of_the_shorter() {
    let shape = panels(&[[21, 3], [21, 12]], |panel, i, j| {
        Vector3::new((i - 10.0) * [0.01, 0.02][panel], -0.02 * j - 0.06 * panel as f32, 1e-3 * (i * j).sin())
    });
    let band = Sheet::new(&shape, Fabric::COTTON).pin(|at| at.y == 0.0);
    let mut sheet = sewn(band, &[Seam::new((42..63).map(|at| [at, at + 21]))]);
    sheet.run(2.0);
    let length = |row: &[Vector3<f32>]| row.windows(2).map(|pair| (pair[1] - pair[0]).norm()).sum::<f32>();
    assert!((length(&sheet.x[63..84]) - 0.2).abs() < 0.004 && (length(&sheet.x[294..]) - 0.4).abs() < 0.008);
}

#[test]
fn a_stitch_to_no_particle_is_refused() {
    let mut sheet = Sheet::swing(3, Fabric::COTTON);
    let refusal = sheet.solver.sew(&[Seam::new([[0, 9]])]);
    assert!(matches!(refusal, Err(ClothError::NoSuchVertex { index: 9, count: 9, .. })));
    assert!(!sheet.solver.is_sewing());
}

/// A tube of radius 0.1 m along Y, which closes to a point at each end. There is no gravity.
fn hose(sense: f32, pressure: Pressure) -> Sheet {
    let shape = panels(&[[33, 43]], |_, i, j| {
        let (radius, angle) = (if j == 0.0 || j == 42.0 { 0.0 } else { 0.1 }, sense * TAU * (i % 32.0) / 32.0);
        Vector3::new(
            radius * angle.cos(),
            0.025 * (j - 21.0) * if radius == 0.0 { 1.15 } else { 1.0 },
            radius * angle.sin(),
        )
    });
    let mut sheet = Sheet::new(&shape, fabric(1000.0, 10.0, 1e-6));
    sheet.surroundings.gravity = Vector3::zeros();
    sheet.solver.set_pressure(pressure).unwrap();
    sheet
}

/// Of its middle.
fn hoop_strain(hose: &Sheet) -> f32 {
    let is_middle = |(_, rest): &(&Vector3<f32>, &Vector3<f32>)| rest.y == 0.0;
    let ring = Vec::from_iter(hose.x.iter().zip(hose.model.rest_positions()).filter(is_middle).map(|it| *it.0));
    ring.iter().map(|at| (at - centre(&ring)).norm()).sum::<f32>() / ring.len() as f32 / 0.1 - 1.0
}

fn volume(sheet: &Sheet) -> f32 {
    let cone =
        |face: &[u32; 3]| sheet.x[face[0] as usize].cross(&sheet.x[face[1] as usize]).dot(&sheet.x[face[2] as usize]);
    sheet.model.triangles().iter().map(cone).sum::<f32>().abs() / 6.0
}

#[test]
fn a_hose_swells_until_its_hoop_tension_bears_the_pressure_and_goes_nowhere() {
    for (sense, method) in [(1.0, Integrator::ImplicitEuler), (-1.0, Integrator::Bdf2), (1.0, Integrator::EulerCromer)]
    {
        let mut sheet = hose(sense, Pressure::constant(100.0));
        sheet.settings.integrator = method;
        sheet.settings.substeps = Substeps::Auto;
        let start = centre(&sheet.x);
        sheet.run(2.0);
        // The tension is p r, and the area that it acts on has grown too.
        let load = 100.0 * 0.1 * (PI / 32.0).cos() / 1000.0;
        // Nothing damps an explicit method, so this is a mean over a second.
        let strain = (0..60).map(|_| (sheet.step(), hoop_strain(&sheet)).1).sum::<f32>() / 60.0;
        let ratio = strain / (load * (1.0 + 1.5 * load));
        assert!((ratio - 1.0).abs() < 0.03 && (centre(&sheet.x) - start).norm() < 2e-3, "{method}: {ratio}");
    }
}

#[test]
fn trapped_air_keeps_its_volume_where_a_fan_gives_way() {
    let [fan, trapped] = [Pressure::constant(50.0), Pressure::trapped(50.0)].map(|pressure| {
        let mut sheet = hose(1.0, pressure);
        sheet.run(1.5);
        let full = volume(&sheet);
        let is_side = |at: &Vector3<f32>| at.z.abs() > 0.095 && at.y.abs() < 0.2;
        let sides = sheet.x.iter().enumerate().filter(|it| is_side(it.1));
        sheet.surroundings.pins = sides.map(|(particle, &at)| Target::new(particle, at)).collect();
        for _ in 0..60 {
            sheet.surroundings.pins.iter_mut().for_each(|pin| pin.position.z -= 0.04 / 60.0 * pin.position.z.signum());
            sheet.step();
        }
        sheet.run(0.5);
        volume(&sheet) / full
    });
    assert!(fan < 0.95 && (0.99..1.0).contains(&trapped), "{fan}, {trapped}");
}

#[test]
fn air_escapes_through_a_cut() {
    let mut sheet = hose(1.0, Pressure::trapped(100.0));
    sheet.run(1.5);
    let full = hoop_strain(&sheet);
    let [from, to] = [0.4, 0.45].map(|y| [Vector3::new(0.0, y, 0.01), Vector3::new(1.0, y, 0.01)]);
    sheet.solver.cut(&Blade::new(from, to), None, &mut sheet.x, &mut sheet.v).unwrap().unwrap();
    sheet.run(1.0);
    assert!(full > 0.009 && hoop_strain(&sheet) < 0.1 * full && centre(&sheet.x).norm() < 0.02);
}
