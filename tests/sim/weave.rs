//! Which way the threads run, and what regions do, on grids and on irregular triangles.

use bevy_drape::sim::*;
use proptest::prelude::*;

use crate::irregular::{random, rectangle, rectangle_with};
use crate::sheet::{G, METHODS, Sheet, fabric, seeded};

/// A quarter as stiff along the weft.
fn uneven() -> Fabric {
    let mut fabric = fabric(1000.0, 20.0, 0.0);
    fabric.weft = 0.25;
    fabric
}

fn both(size: [f32; 2], cell: f32) -> [Shape; 2] {
    [Shape::grid(size, size.map(|side| (side / cell).round() as u32 + 1)).unwrap(), rectangle(size, cell, 3)]
}

/// The report with every particle moved by `pose`, once any region has shrunk.
fn posed(shape: &Shape, fabric: Fabric, pose: impl Fn(Vector3<f32>) -> Vector3<f32>) -> StepReport {
    let mut sheet = Sheet::new(shape, fabric);
    sheet.dt = 0.5;
    sheet.step();
    sheet.x = sheet.model.rest_positions().iter().map(|&at| pose(at)).collect();
    sheet.solver.measure(&sheet.x, &sheet.v, &sheet.surroundings).unwrap()
}

/// A square metre of [`uneven`] is strained along several directions in its plane, which are `turn`ed from X and Z.
/// Its energy must be that of an orthotropic sheet whose warp is `degrees` from Z, anticlockwise from above.
#[track_caller]
fn assert_warp(shape: &Shape, turn: UnitQuaternion<f32>, degrees: f32) {
    let (warp, weft, shear, strain) = (1000.0f32, 250.0, 20.0, 2e-3);
    let scale = (1.0 + (1.0 + 4.0 * shear * shear / (warp * weft)).sqrt()) / 2.0;
    for pulled in [0.0f32, 30.0, 60.0, 90.0, 135.0] {
        let direction = turn * Vector3::new(pulled.to_radians().sin(), 0.0, pulled.to_radians().cos());
        let energy = posed(shape, uneven(), |at| at + direction * (strain * at.dot(&direction))).elastic as f32;
        let (s, c) = (pulled - degrees).to_radians().sin_cos();
        let modulus = scale * (warp * c.powi(4) + weft * s.powi(4)) + 6.0 * shear * (s * c).powi(2);
        assert!((energy / (0.5 * modulus * strain * strain) - 1.0).abs() < 0.01, "at {pulled}°: {energy}, {modulus}");
    }
}

#[track_caller]
fn assert_level_warp(shape: &Shape, degrees: f32) {
    assert_warp(shape, UnitQuaternion::identity(), degrees);
}

/// V at this many degrees from Z.
fn uvs_at(degrees: f32) -> impl Fn(usize, Vector3<f32>) -> [f32; 2] {
    let (sin, cos) = degrees.to_radians().sin_cos();
    move |_, at| [at.x * cos - at.z * sin, at.x * sin + at.z * cos]
}

/// Every triangle with three vertices of its own.
fn soup(shape: &Shape) -> Shape {
    let model = Model::new(shape).unwrap();
    let corners: Vec<_> =
        model.triangles().as_flattened().iter().map(|&at| model.rest_positions()[at as usize]).collect();
    Shape::new(corners, (0..model.triangles().len() as u32).map(|triangle| [0, 1, 2].map(|at| 3 * triangle + at)))
}

#[test]
fn the_grain_turns_the_warp_on_any_mesh() {
    for shape in both([1.0; 2], 0.1) {
        for degrees in [0.0, 20.0, 45.0, 90.0, -90.0, -130.0, 180.0] {
            assert_level_warp(&shape.clone().with_grain(degrees), degrees);
        }
    }
}

#[test]
fn with_no_uvs_the_warp_runs_up_the_mesh_or_along_z_if_it_is_level() {
    let level = rectangle([1.0; 2], 0.1, 1);
    assert_level_warp(&level, 0.0);
    // Stood up about Z, its X is upright.
    let upright = UnitQuaternion::from_euler_angles(0.0, 0.0, 1.2);
    assert_warp(&level.map(|at| upright * at), upright, 90.0);
}

#[test]
fn sound_uvs_set_the_warp_whatever_their_scale_and_it_stays_on_the_cloth() {
    let (shape, turn) = (rectangle([1.0; 2], 0.1, 1), UnitQuaternion::from_euler_angles(0.4, 1.0, 2.0));
    assert_warp(&shape.clone().with_uvs(uvs_at(25.0)).map(|at| turn * at), turn, 25.0);
    let squashed = |index, at| [0.3 + 0.002 * uvs_at(25.0)(index, at)[0], -0.07 * uvs_at(25.0)(index, at)[1]];
    assert_level_warp(&shape.clone().with_uvs(squashed).with_grain(30.0), 55.0);
    assert_level_warp(&soup(&shape).with_uvs(uvs_at(70.0)), 70.0);
}

#[test]
fn a_mirrored_island_is_turned_the_same_way_as_its_twin() {
    let shape = soup(&rectangle_with([1.0; 2], 0.1, 2, |at| at.z == 0.0));
    let is_left = |vertex: usize| shape.vertices()[vertex / 3 * 3..][..3].iter().any(|at| at.z < 0.0);
    let mirrored = |vertex: usize, at: Vector3<f32>| [if is_left(vertex) { -at.z } else { at.z }, at.x];
    assert_level_warp(&shape.clone().with_uvs(mirrored).with_grain(30.0), 120.0);
}

#[test]
fn palette_uvs_count_as_none() {
    let (shape, mut random) = (rectangle([1.0; 2], 0.1, 1), random(9));
    assert_level_warp(&shape.clone().with_uvs(|_, _| [0.3, 0.7]), 0.0);
    assert_level_warp(&shape.clone().with_uvs(|_, at| [0.3, at.x]), 0.0);
    assert_level_warp(&shape.clone().with_uvs(|_, _| [0.3 + 0.01 * random(), 0.7 + 0.01 * random()]), 0.0);
    // Each face is unwrapped by itself onto one swatch.
    assert_level_warp(&soup(&shape).with_uvs(|vertex, _| [[0.1, 0.1], [0.2, 0.1], [0.2, 0.2]][vertex % 3]), 0.0);
}

#[test]
fn a_quad_takes_the_sides_that_are_nearest_to_its_uvs() {
    let grid = Shape::grid([1.0; 2], [9; 2]).unwrap();
    for shape in [soup(&grid), grid] {
        assert_level_warp(&shape.clone().with_uvs(uvs_at(20.0)), 0.0);
        assert_level_warp(&shape.with_uvs(uvs_at(70.0)), 90.0);
    }
}

#[test]
fn the_quads_round_a_slanting_sleeve_with_no_uvs_shrink_alike() {
    let sleeve = crate::contact::field::tube(0.05, 0.3, [16, 9], false);
    for degrees in [20.0f32, 40.0, 45.0, 50.0, 80.0] {
        let slant = UnitQuaternion::from_euler_angles(0.0, 0.0, degrees.to_radians());
        let shape = sleeve.clone().map(|at| slant * at).with_region(region(None, Some([0.3, 0.0])), |_, _| true);
        // One of the two ways must leave every thread at rest.
        let shrunk = [Vector3::new(0.7, 1.0, 1.0), Vector3::new(1.0, 0.7, 0.7)].map(|scale| {
            posed(&shape, fabric(1000.0, 20.0, 0.0), |at| (slant.inverse() * at).component_mul(&scale)).elastic
        });
        assert!(shrunk[0].min(shrunk[1]) < 1e-8 && (degrees < 45.0 || shrunk[1] < shrunk[0]), "{degrees}°: {shrunk:?}");
    }
}

#[test]
fn quads_and_triangles_in_one_mesh_are_one_fabric() {
    let half = |shape: Shape, z: f32| Model::new(&shape.map(|at| at + Vector3::z() * z)).unwrap();
    let (quads, triangles) =
        (half(Shape::grid([1.0, 0.5], [13, 7]).unwrap(), -0.25), half(rectangle([1.0, 0.5], 1.0 / 12.0, 4), 0.25));
    let faces = (0..72u32).map(|cell| cell + cell / 12).map(|a| vec![a, a + 13, a + 14, a + 1]);
    let faces = faces.chain(triangles.triangles().iter().map(|triangle| triangle.map(|corner| corner + 91).to_vec()));
    let mixed = Shape::new([quads.rest_positions(), triangles.rest_positions()].concat(), faces);
    assert_level_warp(&mixed, 0.0);

    let mut sheet = Sheet::new(&mixed, fabric(100.0, 10.0, 1e-5)).pin(|at| at.z == -0.5);
    sheet.surroundings.gravity = Vector3::z() * G;
    sheet.run(3.0);
    assert!((sheet.moved(|at| at.z == 0.5).z / (0.2 * G / 200.0) - 1.0).abs() < 0.02);
}

#[test]
fn shear_is_not_stretch() {
    let (sin, cos) = 0.5f32.sin_cos();
    for shape in both([1.0; 2], 0.1) {
        let skewed = posed(&shape, Fabric::COTTON, |at| Vector3::new(at.x + at.z * sin, 0.0, at.z * cos));
        assert!(skewed.elastic > 1.0 && skewed.max_stretch < 1e-5, "{skewed:?}");
        let pulled = posed(&shape, Fabric::COTTON, |at| Vector3::new(at.x, 0.0, 1.1 * at.z));
        assert!((pulled.max_stretch - 0.1).abs() < 1e-4 && (pulled.mean_stretch - 0.05).abs() < 1e-4, "{pulled:?}");
    }
}

#[test]
fn a_crease_at_the_far_end_leaves_the_bending_of_the_rest_alone() {
    let flat = Shape::grid([1.0; 2], [21; 2]).unwrap();
    let creased = flat.clone().map(|at| if at.z > 0.49 { Vector3::new(at.x, 0.04, 0.48) } else { at });
    // A bump that is curved every way, and ends before the crease.
    let bump =
        |at: Vector3<f32>| at + Vector3::y() * (1e-3 * (0.16 - at.xz().norm_squared()).max(0.0).powi(2) / 0.0256);
    let energies = [&flat, &creased, &soup(&creased)].map(|shape| posed(shape, fabric(1e-3, 0.0, 1.0), bump).elastic);
    assert!(energies.iter().all(|energy| (energy / energies[0] - 1.0).abs() < 1e-3), "{energies:?}");
}

#[test]
fn a_grid_bends_alike_in_every_direction_whether_it_is_flat_or_curved_at_rest() {
    let arch = |at: Vector3<f32>, degrees: f32, curvature: f32| {
        let along = at.x * degrees.to_radians().sin() + at.z * degrees.to_radians().cos();
        at + Vector3::y() * (0.5 * curvature * along * along)
    };
    for at_rest in [0.0, 0.1] {
        let shape = Shape::grid([1.0; 2], [41; 2]).unwrap().map(|at| arch(arch(at, 0.0, at_rest), 90.0, at_rest));
        for degrees in [0.0, 20.0, 45.0, 135.0] {
            let energy = posed(&shape, fabric(1e-3, 0.0, 1.0), |at| arch(at, degrees, 0.05)).elastic;
            assert!((energy / (0.5 * 0.05 * 0.05) - 1.0).abs() < 0.04, "{at_rest}, {degrees}°: {energy}");
        }
    }
}

fn region(fabric: Option<Fabric>, shrink: Option<[f32; 2]>) -> Region {
    let mut region = Region::default();
    (region.fabric, region.shrink) = (fabric, shrink);
    region
}

#[test]
fn a_strip_of_two_fabrics_lengthens_by_the_sum_of_its_halves() {
    let mut heavy = fabric(40.0, 4.0, 1e-5);
    heavy.density = 0.4;
    let irregular = rectangle_with([0.25, 1.0], 1.0 / 32.0, 1, |at| at.z == 0.0);
    for shape in [Shape::grid([0.25, 1.0], [9, 33]).unwrap(), irregular] {
        let shape = shape.with_region(region(Some(heavy), None), |_, at| at.z >= 0.0);
        let mut sheet = Sheet::new(&shape, fabric(200.0, 10.0, 1e-5)).pin(|at| at.z == -0.5);
        sheet.surroundings.gravity = Vector3::z() * G;
        sheet.run(4.0);
        let wanted = G * (0.2 / 8.0 + 0.4 / 4.0) / 200.0 + G * 0.4 / 8.0 / 40.0;
        assert!((sheet.moved(|at| at.z == 0.5).z / wanted - 1.0).abs() < 0.02);
    }
}

#[test]
fn a_shrunk_sheet_comes_to_its_new_size_with_its_old_mass() {
    for (shape, grain) in both([1.0; 2], 0.1).into_iter().flat_map(|shape| [(shape.clone(), 0.0), (shape, 90.0)]) {
        let shape = shape.with_grain(grain).with_region(region(None, Some([0.3, -0.1])), |_, _| true);
        let mut sheet = Sheet::new(&shape, fabric(1000.0, 20.0, 1e-5));
        sheet.surroundings.gravity = Vector3::zeros();
        assert!((0..120).all(|_| sheet.step().max_stretch < 0.01 && sheet.top_speed() < 0.5));
        let size =
            [0, 2].map(|axis| 1.0 + sheet.moved(|at| at[axis] == 0.5)[axis] - sheet.moved(|at| at[axis] == -0.5)[axis]);
        let wanted = if grain == 0.0 { [0.7, 1.1] } else { [1.1, 0.7] };
        assert!((size[0] - wanted[0]).abs() < 2e-3 && (size[1] - wanted[1]).abs() < 2e-3, "{size:?}");
        sheet.v.fill(Vector3::x());
        assert!((sheet.solver.measure(&sheet.x, &sheet.v, &sheet.surroundings).unwrap().kinetic - 0.1).abs() < 1e-6);
    }
}

#[test]
fn a_soft_cuff_hardly_draws_in_the_seam_of_a_stiff_sleeve() {
    for shape in [Shape::grid([1.0; 2], [11; 2]).unwrap(), rectangle_with([1.0; 2], 0.1, 1, |at| at.z == 0.0)] {
        let shape = shape.with_region(region(Some(fabric(1.0, 0.1, 0.0)), Some([0.3, 0.0])), |_, at| at.z >= 0.0);
        let mut sheet = Sheet::new(&shape, fabric(1e4, 1e3, 0.0));
        sheet.surroundings.gravity = Vector3::zeros();
        sheet.run(2.0);
        assert!(sheet.moved(|at| at.x == 0.5 && at.z == 0.0).x.abs() < 1e-3);
    }
}

#[test]
fn a_later_region_wins_in_what_it_sets_and_keeps_its_fabric_when_the_cloths_changes() {
    let shape = Shape::grid([1.0; 2], [5; 2]).unwrap();
    let shape = (shape.with_region(region(Some(Fabric::LEATHER), None), |_, at| at.z >= 0.0))
        .with_region(region(Some(Fabric::DENIM), None), |_, at| at.z >= 0.25)
        .with_region(region(None, Some([0.0; 2])), |_, _| true);
    let mut sheet = Sheet::new(&shape, Fabric::COTTON);
    sheet.surroundings.gravity = Vector3::zeros();
    sheet.solver.set_fabric(Fabric::SILK).unwrap();
    sheet.v.fill(Vector3::x());
    let mass = 2.0 * sheet.run(1.0).kinetic as f32;
    let wanted = 0.5 * Fabric::SILK.density + 0.25 * (Fabric::LEATHER.density + Fabric::DENIM.density);
    assert!((mass / wanted - 1.0).abs() < 1e-4, "{mass}");
}

#[test]
fn a_grain_or_a_region_out_of_range_is_refused() {
    let grid = || Shape::grid([1.0; 2], [3; 2]).unwrap();
    let mut limp = Fabric::COTTON;
    limp.weft = 0.0;
    for (shape, wanted) in [
        (grid().with_grain(f32::NAN), "grain"),
        (grid().with_region(region(None, Some([0.0, 1.0])), |_, _| true), "shrink"),
        (grid().with_region(region(Some(limp), None), |_, _| false), "weft"),
    ] {
        assert!(matches!(Model::new(&shape), Err(ClothError::OutOfRange { name, .. }) if name == wanted));
    }
}

#[test]
fn every_method_carries_woven_triangles_through_the_same_swing() {
    let shape = rectangle([1.0; 2], 0.125, 1).with_grain(30.0);
    let centres = METHODS.map(|method| {
        let mut fabric = uneven();
        fabric.damping = 2e-4;
        let mut sheet = Sheet::new(&shape, fabric).pin(|at| at.z == -0.5 && at.x.abs() == 0.5);
        (sheet.settings.integrator, sheet.settings.substeps) = (method, Substeps::Auto);
        sheet.dt = if method.is_implicit() { 1e-3 } else { 0.02 };
        assert_eq!(sheet.run(0.4).outcome, Outcome::Converged, "{method}");
        sheet.moved(|_| true)
    });
    assert!(centres[0].y < -0.4 && centres.iter().all(|centre| (centre - centres[3]).norm() < 0.015), "{centres:?}");
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_crumpled_mesh_is_at_rest_as_given_and_after_a_rigid_move(
        seed in 0..1000u64,
        grain in prop_oneof![Just(0.0f32), -360.0..360.0f32],
        turn in prop::array::uniform3(-3.0..3.0f32),
    ) {
        let mut random = random(seed);
        let turn = UnitQuaternion::from_euler_angles(turn[0], turn[1], turn[2]);
        for shape in [Shape::grid([1.0; 2], [6; 2]).unwrap(), rectangle([1.0; 2], 0.2, seed)] {
            let shape = shape.map(|at| at + Vector3::new(random(), random(), random()) * 0.08).with_grain(grain);
            let report = posed(&shape, Fabric::LEATHER, |at| turn * at);
            prop_assert!(report.elastic < 1e-7 && report.max_stretch < 1e-5, "{report:?}");
        }
    }
}
