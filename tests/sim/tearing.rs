//! Cloth tears at its strength, and a blade leaves a clean slit.

use std::collections::HashMap;

use bevy_drape::sim::*;
use proptest::prelude::*;

use crate::irregular::{self, random};
use crate::sheet::*;

type V = Vector3<f32>;

fn both_meshes(size: [f32; 2], cell: f32) -> [Shape; 2] {
    [Shape::grid(size, size.map(|side| (side / cell).round() as u32 + 1)).unwrap(), irregular::rectangle(size, cell, 3)]
}

/// With no gravity, and held by its sides at ±X.
fn clamped(shape: &Shape, fabric: Fabric) -> Sheet {
    let edge = shape.vertices().iter().map(|at| at.x).fold(0.0, f32::max);
    let mut sheet = Sheet::new(shape, fabric).pin(|at| at.x.abs() > edge - 1e-5);
    sheet.surroundings.gravity = V::zeros();
    sheet
}

/// Moves the side at +X out by `stride` in each step, until a piece comes away. Returns how far it had gone at the first rip.
fn pull_apart(sheet: &mut Sheet, stride: f32) -> f32 {
    let mut first = None;
    for step in 1..1000 {
        sheet.surroundings.pins.iter_mut().filter(|pin| pin.position.x > 0.0).for_each(|pin| pin.position.x += stride);
        sheet.step();
        if let Some(tear) = sheet.tear() {
            let first = *first.get_or_insert(step as f32 * stride);
            if !tear.loose.is_empty() {
                return first;
            }
        }
    }
    panic!("it never parted");
}

fn area_of(points: &[V], &[a, b, c]: &[u32; 3]) -> V {
    (points[b as usize] - points[a as usize]).cross(&(points[c as usize] - points[a as usize])) / 2.0
}

/// The edges that have one triangle. Fails unless every edge has one, or two that run along it in opposite directions.
fn border(model: &Model) -> Vec<[u32; 2]> {
    let mut counts = HashMap::new();
    for &[a, b, c] in model.triangles() {
        [[a, b], [b, c], [c, a]].into_iter().for_each(|side| *counts.entry(side).or_insert(0) += 1);
    }
    assert!(counts.values().all(|&count| count == 1));
    counts.keys().copied().filter(|&[a, b]| !counts.contains_key(&[b, a])).collect()
}

/// Where the lips of the slits are at rest, in a square of this `half` width.
fn lips(model: &Model, half: f32) -> Vec<[V; 2]> {
    let edges = border(model).into_iter().map(|ends| ends.map(|end| model.rest_positions()[end as usize]));
    edges.filter(|[a, b]| ((a + b) / 2.0).amax() < half - 1e-5).collect()
}

/// The areas of the connected pieces, largest first.
fn pieces(model: &Model) -> Vec<f32> {
    let mut labels = Vec::from_iter(0..model.rest_positions().len());
    let spread = |labels: &mut [usize], triangle: &[u32; 3]| {
        let least = triangle.iter().map(|&corner| labels[corner as usize]).min().unwrap();
        triangle.iter().filter(|&&corner| std::mem::replace(&mut labels[corner as usize], least) != least).count()
    };
    while model.triangles().iter().map(|triangle| spread(&mut labels, triangle)).sum::<usize>() > 0 {}
    let mut areas = HashMap::<usize, f32>::new();
    for triangle in model.triangles() {
        *areas.entry(labels[triangle[0] as usize]).or_default() += area_of(model.rest_positions(), triangle).norm();
    }
    let mut areas = Vec::from_iter(areas.into_values());
    areas.sort_by(|a, b| b.total_cmp(a));
    areas
}

#[test]
fn a_strip_tears_at_its_strength_at_any_resolution() {
    let mut fabric = Fabric::COTTON.with_strength(50.0);
    // X is the weft.
    fabric.weft = 0.5;
    for shape in [0.1, 0.05, 0.0125].into_iter().flat_map(|cell| both_meshes([1.0, 0.3], cell)) {
        let mut sheet = clamped(&shape, fabric);
        let tension = pull_apart(&mut sheet, 0.001) * fabric.stretch * fabric.weft;
        assert!((tension / 50.0 - 1.0).abs() < 0.03, "{tension} N/m with {} particles", shape.vertices().len());
        assert_eq!(pieces(&sheet.model).len(), 2);
    }
}

#[test]
fn without_a_strength_nothing_tears() {
    let mut sheet = Sheet::swing(8, Fabric::COTTON);
    sheet.x.iter_mut().for_each(|at| *at *= 50.0);
    assert_eq!(sheet.tear(), None);
}

#[test]
fn a_rip_runs_from_a_notch_along_the_weave() {
    for (shape, drift) in both_meshes([1.0; 2], 1.0 / 30.0).iter().zip([0.034, 0.15]) {
        let mut sheet = clamped(shape, Fabric::COTTON.with_strength(100.0));
        sheet.cut([0.21, -0.6], [0.21, -0.35]).unwrap();
        assert!(pull_apart(&mut sheet, 0.002) < 0.075, "a whole sheet would hold to 0.1");
        assert!(lips(&sheet.model, 0.5).as_flattened().iter().all(|at| (at.x - 0.21).abs() < drift));
        assert!(matches!(pieces(&sheet.model)[..], [large, small] if large < 0.8 && small > 0.2));
    }
}

#[test]
fn a_weak_region_is_a_perforation() {
    for shape in both_meshes([1.0; 2], 0.04) {
        let mut weak = Region::default();
        weak.fabric = Some(Fabric::COTTON.with_strength(30.0));
        let mut sheet = clamped(&shape.with_region(weak, |_, at| (at.x + 0.2).abs() < 0.07), Fabric::COTTON);
        assert!((pull_apart(&mut sheet, 0.001) / 0.03 - 1.0).abs() < 0.1);
        assert!(lips(&sheet.model, 0.5).as_flattened().iter().all(|at| (at.x + 0.2).abs() < 0.07));
    }
}

/// The gain is measured across the tear itself, and then over the steps that follow it.
#[test]
fn tearing_keeps_momentum_and_gains_no_energy() {
    for shape in both_meshes([1.0; 2], 0.05) {
        let mut sheet = Sheet::new(&shape, Fabric::COTTON.with_strength(20.0));
        (sheet.surroundings.gravity, sheet.settings.tolerance) = (V::zeros(), 1e-5);
        sheet.dt = 1e-3;
        sheet.v = sheet.x.iter().map(|at| V::new(0.5 + 8.0 * at.x, 0.0, 2.0 * at.z)).collect();
        // The mean velocity of the material, which is linear in each triangle.
        let mean = |sheet: &Sheet| {
            let parts = sheet.model.triangles().iter().map(|triangle| {
                let sum: V = triangle.iter().map(|&corner| sheet.v[corner as usize]).sum();
                sum / 3.0 * area_of(sheet.model.rest_positions(), triangle).norm()
            });
            parts.sum::<V>()
        };
        let mut energy = f64::INFINITY;
        for _ in 0..30 {
            let stepped = sheet.step().energy();
            sheet.tear();
            let torn = sheet.solver.measure(&sheet.x, &sheet.v, &sheet.surroundings).unwrap().energy();
            assert!(stepped <= energy * 1.0001 && torn <= stepped * 1.0001, "{energy}, {stepped}, {torn}");
            energy = torn;
        }
        assert!((2..8).contains(&pieces(&sheet.model).len()), "{:?}", pieces(&sheet.model));
        assert!((mean(&sheet) - V::x() * 0.5).norm() < 0.005, "{}", mean(&sheet));
    }
}

/// A solver that has been patched for each rip must step as one that is built from the torn model does.
#[test]
fn a_ripped_solver_steps_like_a_new_one() {
    for shape in both_meshes([1.0; 2], 0.03) {
        let fabric = Fabric::DENIM.with_strength(100.0);
        let mut sheet = clamped(&shape.map(|at| at + V::y() * 0.2 * (4.0 * at.z).sin()), fabric);
        pull_apart(&mut sheet, 0.004);
        sheet.run(0.2);
        let mut fresh = Solver::new(sheet.model.clone(), fabric).unwrap();
        (sheet.settings.tolerance, sheet.surroundings.gravity) = (1e-5, -V::y());
        sheet.v.fill(V::zeros());
        let (mut x, mut v) = (sheet.x.clone(), sheet.v.clone());
        let expected = fresh.step(&mut x, &mut v, sheet.dt, &sheet.settings, &sheet.surroundings).unwrap();
        let report = sheet.step();
        assert!(
            (report.elastic / expected.elastic - 1.0).abs() < 1e-2
                && (report.potential - expected.potential).abs() < 1e-5
        );
        assert!(x.iter().zip(&sheet.x).all(|(a, b)| (a - b).norm() < 1e-5));
    }
}

#[test]
fn every_method_tears_and_is_cut() {
    for method in METHODS {
        let mut fabric = fabric(100.0, 10.0, 1e-6).with_strength(10.0);
        fabric.damping = 2e-3;
        let mut sheet = clamped(&Shape::grid([0.5; 2], [9; 2]).unwrap(), fabric);
        (sheet.settings.integrator, sheet.settings.substeps) = (method, Substeps::Auto);
        sheet.cut([0.02, -0.3], [0.03, -0.15]).unwrap();
        assert!(pull_apart(&mut sheet, 0.002) < 0.05, "{method}");
        assert!(sheet.run(0.2).max_stretch < 0.05 && pieces(&sheet.model).len() == 2, "{method}");
    }
}

#[test]
fn an_explosion_tears_nothing() {
    let mut sheet = Sheet::swing(16, Fabric::COTTON.with_strength(100.0));
    (sheet.settings.integrator, sheet.settings.substeps) = (Integrator::ExplicitEuler, Substeps::Exactly(1));
    while sheet.step().outcome != Outcome::Diverged {
        assert_eq!(sheet.tear(), None);
    }
}

/// However slowly the blade goes, the slit stays within a tenth of an edge of its path, and is no longer than that.
#[test]
fn a_slit_follows_the_stroke() {
    let line = |share: f32| [-0.6 + 1.2 * share, -0.31 + 0.5 * share];
    let circle = |share: f32| [0.3 * (6.5 * share).cos(), 0.3 * (6.5 * share).sin()];
    type Case<'a> = (&'a dyn Fn(f32) -> [f32; 2], &'a dyn Fn(&V) -> f32, f32, f32, u32);
    let from_line = |at: &V| (at.z + 0.06 - at.x * 0.5 / 1.2).abs() * 1.2 / 1.3;
    let from_circle = |at: &V| (at.norm() - 0.3).abs();
    let cases: [Case; 3] = [
        (&line, &from_line, 1.3 / 1.2, 0.44, 1),
        (&line, &from_line, 1.3 / 1.2, 0.44, 300),
        (&circle, &from_circle, 1.885, 0.2827, 200),
    ];
    for (path, distance, length, area, strokes) in cases {
        for shape in both_meshes([1.0; 2], 0.05) {
            let mut sheet = Sheet::new(&shape, Fabric::COTTON);
            let at = |stroke: u32| path(stroke as f32 / strokes as f32);
            let loose: usize =
                (0..strokes).filter_map(|it| sheet.cut(at(it), at(it + 1))).map(|it| it.loose.len()).sum();
            let (lips, pieces) = (lips(&sheet.model, 0.5), pieces(&sheet.model));
            let (off, total) = (
                lips.as_flattened().iter().map(distance).fold(0.0, f32::max),
                lips.iter().map(|[a, b]| (a - b).norm()).sum::<f32>(),
            );
            assert!(
                off < 0.008 && (total / length / 2.0 - 1.0).abs() < 0.02,
                "{off} m off, {total} m long, in {strokes}"
            );
            assert!(loose == 1 && pieces.len() == 2 && (pieces[1] - area).abs() < 0.003, "{pieces:?} in {strokes}");
        }
    }
}

#[test]
fn a_blade_cuts_along_threads_and_through_particles() {
    for (from, to) in [([0.0, -0.6], [0.0, 0.6]), ([-0.6, -0.6], [0.6, 0.6]), ([-0.6, 0.6], [0.6, -0.6])] {
        let mut sheet = Sheet::swing(9, Fabric::COTTON);
        sheet.cut(from, to).unwrap();
        assert!(matches!(pieces(&sheet.model)[..], [a, b] if (a - b).abs() < 1e-5));
        assert_eq!(sheet.cut(from, to), None, "the second time");
    }
}

#[test]
fn cloth_that_moves_through_a_still_blade_is_cut() {
    let mut sheet = Sheet::new(&Shape::grid([1.0; 2], [12; 2]).unwrap(), Fabric::COTTON);
    sheet.surroundings.gravity = V::x() * 3.0;
    let ends = [-1.0, 1.0].map(|y| V::new(0.6, y, 0.1));
    for _ in 0..60 {
        let earlier = sheet.x.clone();
        sheet.step();
        sheet.solver.cut(&Blade::new(ends, ends), Some(&earlier), &mut sheet.x, &mut sheet.v).unwrap();
    }
    assert!(matches!(pieces(sheet.solver.model())[..], [large, _] if (large - 0.6).abs() < 0.01));
}

/// Cut while it is held on a slope by friction alone, with stray vertices and self-collision.
#[test]
fn a_cut_moves_nothing_and_keeps_the_grip() {
    let grid = Model::new(&Shape::grid([0.5; 2], [12; 2]).unwrap()).unwrap();
    let points = grid.rest_positions().iter().copied().chain([V::repeat(3.0)]).collect();
    let slab = ColliderShape::Mesh(ColliderMesh::new(&Shape::grid([2.0; 2], [5; 2]).unwrap()).unwrap());
    let shape = Shape::new(points, grid.triangles());
    for ground in [ColliderShape::Plane, slab] {
        let mut sheet = Sheet::new(&shape, Fabric::COTTON);
        sheet.surroundings.obstacles.push(Obstacle::new(0, ground, Pose::at(V::y() * -0.002)));
        (sheet.surroundings.gravity.x, sheet.surroundings.self_collision) = (3.0, true);
        sheet.run(0.5);
        sheet.cut([-0.3, -0.1], [0.3, 0.17]).unwrap();
        let before = sheet.x.clone();
        let report = sheet.run(0.5);
        let moved = before.iter().zip(&sheet.x).map(|(a, b)| (a - b).norm()).fold(0.0, f32::max);
        assert!(moved < 1e-4 && report.crossings == 0 && report.outcome <= Outcome::Converged, "{moved} m: {report:?}");
        assert_eq!(sheet.x[144], V::repeat(3.0));
    }
}

#[test]
fn bad_arguments_are_refused() {
    let mut sheet = Sheet::swing(4, Fabric::COTTON);
    let blade = Blade::new([V::zeros(); 2], [V::repeat(f32::NAN); 2]);
    assert!(sheet.solver.cut(&blade, None, &mut sheet.x, &mut sheet.v).is_err());
    assert!(sheet.solver.tear(&mut Vec::new(), &mut sheet.v).is_err());
    assert!([0.0, -1.0, f32::NAN].iter().all(|&it| sheet.solver.set_fabric(Fabric::COTTON.with_strength(it)).is_err()));
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn random_cuts_leave_a_valid_mesh(seed in 0..1u64 << 32, is_grid: bool, collides: bool) {
        let shape = &both_meshes([1.0; 2], 0.1)[usize::from(is_grid)];
        let mut sheet = Sheet::new(shape, Fabric::COTTON.with_strength(300.0)).pin(|at| at.z == -0.5);
        (sheet.surroundings.gravity, sheet.surroundings.self_collision) = (V::new(0.0, -1.0, G), collides);
        let (mut random, whole) = (random(seed), sheet.model.clone());
        for _ in 0..12 {
            let [from, to] = [(); 2].map(|()| [1.3 * random(), 1.3 * random()]);
            sheet.cut(from, to);
            sheet.step();
            sheet.tear();
        }
        let (model, report) = (sheet.solver.model().clone(), sheet.run(0.1));
        let areas = Vec::from_iter(model.triangles().iter().map(|it| area_of(model.rest_positions(), it).y));
        prop_assert!(areas.iter().all(|&area| area > 1e-6), "a triangle is turned over, or a sliver");
        prop_assert!((areas.iter().sum::<f32>() - 1.0).abs() < 1e-4 && (model.area() - 1.0).abs() < 1e-4);
        prop_assert!(model.rest_positions().starts_with(whole.rest_positions()) && border(&model).len() > 40);
        let mut is_used = vec![false; sheet.x.len()];
        model.triangles().as_flattened().iter().for_each(|&corner| is_used[corner as usize] = true);
        prop_assert!(!is_used.contains(&false) && sheet.x.iter().chain(&sheet.v).all(|it| it.norm().is_finite()));
        prop_assert!(report.max_stretch < 0.3, "{report:?}");
    }
}

#[test]
fn what_stays_pinned_is_still_while_a_scrap_falls_for_kilometres() {
    let mut sheet = Sheet::new(&Shape::grid([1.0; 2], [12; 2]).unwrap(), Fabric::COTTON).pin(|at| at.z == 0.5);
    sheet.surroundings.gravity = Vector3::z() * -G;
    let scrap = sheet.cut([-1.0, -0.3], [1.0, -0.3]).unwrap().loose.remove(0);
    sheet.run(25.0);
    let stays = (0..sheet.x.len()).filter(|particle| !scrap.contains(particle));
    assert!(sheet.x[0].z < -2000.0 && stays.into_iter().all(|particle| sheet.v[particle].norm() < 1e-3));
}
