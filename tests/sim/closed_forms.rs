//! The fabric's constants mean what they say, on any mesh. Each test prints its figures.

use bevy_drape::sim::*;

use crate::irregular::{rectangle, rectangle_with};
use crate::sheet::{G, Sheet, fabric, triangulated};

fn check(name: &str, measured: f32, theory: f32, tolerance: f32) {
    println!("{name}: {:.3} of theory", measured / theory);
    assert!((measured / theory - 1.0).abs() < tolerance, "{name}: {measured}, not {theory}");
}

#[test]
fn a_hung_strip_lengthens_by_its_weight() {
    let grid = |particles| Shape::grid([0.25, 1.0], particles).unwrap();
    let strips = [
        ("3 × 9 squares", grid([3, 9]), 0.01),
        ("9 × 33 squares", grid([9, 33]), 0.01),
        ("quads twice as long as wide", grid([9, 17]), 0.01),
        ("quads twice as wide as long", grid([5, 33]), 0.01),
        ("quads eight times as long as wide", grid([17, 9]), 0.01),
        ("triangles", triangulated([0.25, 1.0], [9, 37]), 0.02),
        ("irregular triangles", rectangle([0.25, 1.0], 1.0 / 32.0, 1), 0.02),
    ];
    for (name, shape, tolerance) in strips {
        let mut sheet = Sheet::new(&shape, fabric(100.0, 10.0, 1e-5)).pin(|at| at.z == -0.5);
        sheet.surroundings.gravity = Vector3::z() * G;
        sheet.run(3.0);
        check(&format!("hung strip, {name}"), sheet.moved(|at| at.z == 0.5).z, 0.2 * G / 200.0, tolerance);
    }
}

#[test]
fn a_strip_cut_along_the_weft_lengthens_by_the_wefts_stiffness() {
    let mut fabric = fabric(400.0, 10.0, 1e-5);
    fabric.weft = 0.25;
    for (name, shape) in [
        ("grid", Shape::grid([0.25, 1.0], [9, 33]).unwrap()),
        ("irregular triangles", rectangle([0.25, 1.0], 1.0 / 32.0, 2)),
    ] {
        let mut sheet = Sheet::new(&shape.with_grain(90.0), fabric).pin(|at| at.z == -0.5);
        sheet.surroundings.gravity = Vector3::z() * G;
        sheet.run(3.0);
        check(&format!("strip along the weft, {name}"), sheet.moved(|at| at.z == 0.5).z, 0.2 * G / 200.0, 0.02);
    }
}

#[test]
fn a_square_has_the_same_mass_and_sag_at_any_resolution() {
    for side in [11, 21, 41] {
        let mut sheet = Sheet::new(&Shape::grid([1.0; 2], [side; 2]).unwrap(), fabric(100.0, 10.0, 1e-5));
        sheet.v.fill(Vector3::x());
        let mass = 2.0 * sheet.solver.measure(&sheet.x, &sheet.v, &sheet.surroundings).unwrap().kinetic;
        assert!((mass - 0.2).abs() < 1e-6);
        sheet.v.fill(Vector3::zeros());
        sheet = sheet.pin(|at| at.z == -0.5);
        sheet.surroundings.gravity = Vector3::z() * G;
        sheet.run(3.0);
        check(
            &format!("square hung by an edge, {side} a side"),
            sheet.moved(|at| at.z == 0.5).z,
            0.2 * G / 200.0,
            0.02,
        );
    }
}

#[test]
fn skewing_the_weave_stores_the_energy_of_its_shear_modulus() {
    let grids =
        [[11, 11], [21, 11], [9, 25]].map(|[i, j]| (format!("{i} × {j}"), Shape::grid([1.0; 2], [i, j]).unwrap()));
    for (name, shape) in grids.into_iter().chain([("irregular triangles".into(), rectangle([1.0; 2], 0.1, 1))]) {
        let mut sheet = Sheet::new(&shape, fabric(1000.0, 30.0, 0.0));
        let (sin, cos) = 0.01f32.sin_cos();
        sheet.x.iter_mut().for_each(|at| *at = Vector3::new(at.x + at.z * sin, 0.0, at.z * cos));
        let energy = sheet.solver.measure(&sheet.x, &sheet.v, &sheet.surroundings).unwrap().elastic;
        check(&format!("skewed weave, {name}"), energy as f32, 0.5 * 30.0 * 1e-4, 0.01);
    }
}

#[test]
fn a_band_that_is_pulled_sideways_shears_by_its_weight() {
    // So wide that it hardly bends in its plane, and pulled too lightly to buckle.
    let (size, pull) = ([2.0, 0.1], 1.5);
    for (name, shape) in
        [("grid", Shape::grid(size, [161, 9]).unwrap()), ("irregular triangles", rectangle(size, 0.0125, 1))]
    {
        let mut sheet = Sheet::new(&shape, fabric(1000.0, 15.0, 1e-3)).pin(|at| at.z == -0.05);
        sheet.surroundings.gravity = Vector3::x() * pull;
        sheet.run(1.0);
        check(&format!("sheared band, {name}"), sheet.moved(|at| at.z == 0.05).x, 0.2 * pull * 0.01 / 30.0, 0.02);
    }
}

#[test]
fn a_plate_on_three_corners_twists() {
    let (side, bending) = (0.2f32, 1.0);
    let plate = 0.2 * G * side.powi(4) / (8.0 * bending);
    // Hinges on even triangles make a plate with a Poisson's ratio of −1/3, which is a third stiffer in twist.
    for (name, shape, theory, tolerance) in [
        ("grid", Shape::grid([side; 2], [21; 2]).unwrap(), 1.0, 0.02),
        ("irregular triangles", rectangle([side; 2], 0.01, 1), 0.75, 0.1),
    ] {
        let is_corner = |at: Vector3<f32>| at.x.abs() == 0.1 && at.z.abs() == 0.1;
        let mut sheet = Sheet::new(&shape, fabric(10.0, 4.0, bending)).pin(|at| is_corner(at) && at.x + at.z < 0.1);
        sheet.settings.sleep = false;
        sheet.run(3.0);
        let drop = -sheet.moved(|at| at.x == 0.1 && at.z == 0.1).y / plate;
        println!("twisted plate, {name}: {drop:.3} of theory");
        assert!((drop / theory - 1.0).abs() < tolerance, "{name}: {drop}");
    }
}

#[test]
fn a_cantilever_droops_as_the_elastica_does() {
    // The clamp is midway between the two pinned rows.
    let (length, rows) = (0.1, 22);
    let gap = length / (rows as f32 - 1.5);
    let size = [8.0 * gap, length + gap / 2.0];
    for (load, drop) in [(1.0, 0.1235), (8.0, 0.6406), (20.0, 0.8299)] {
        let is_clamped = |at: Vector3<f32>| at.z < 1.1 * gap - size[1] / 2.0;
        for (name, shape, tolerance) in [
            ("grid", Shape::grid(size, [9, rows]).unwrap(), 0.01),
            ("triangles", triangulated(size, [8, rows]), 0.1),
            ("irregular triangles", rectangle_with(size, gap, 1, is_clamped), 0.1),
        ] {
            let fabric = fabric(100.0, 10.0, 0.2 * G * length * length * length / load);
            let mut sheet = Sheet::new(&shape, fabric).pin(is_clamped);
            sheet.run(6.0);
            check(
                &format!("cantilever at load {load}, {name}"),
                -sheet.moved(|at| at.z > 0.499 * size[1]).y,
                drop * length,
                tolerance,
            );
        }
    }
}

#[test]
fn a_slack_ribbon_hangs_as_a_catenary() {
    let mut sheet = Sheet::new(&Shape::grid([1.1, 0.0275], [41, 2]).unwrap(), fabric(5000.0, 500.0, 0.0))
        .pin(|at| at.x.abs() > 0.549);
    (sheet.surroundings.air.density, sheet.settings.tolerance) = (1.2, 1e-3);
    for _ in 0..50 {
        sheet.surroundings.pins.iter_mut().for_each(|pin| pin.position.x -= 0.001 * pin.position.x.signum());
        sheet.step();
    }
    sheet.run(8.0);
    check("catenary", -sheet.moved(|at| at.x == 0.0).y, 0.2003, 0.01);
}

#[test]
fn a_level_sheet_falls_at_its_terminal_speed() {
    // On triangles each particle's share of the drag is its share of the mass, so the sheet stays flat.
    let mut sheet = Sheet::new(&triangulated([1.0; 2], [5; 2]), fabric(1000.0, 100.0, 1.0));
    sheet.surroundings.air.density = 1.2;
    sheet.run(1.5);
    check("terminal speed", -sheet.v[12].y, (2.0 * 0.2 * G / (1.2 * 1.02)).sqrt(), 0.01);
}
