//! Inputs shared by the unit tests.

use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};

use super::forces::springs::{EdgeSpring, Spring};
use super::linear::Vec3a;
use super::{Fabric, Model, Shape, Solver, Vector3};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// Vectors whose parts are spread evenly over −1 to 1.
pub fn noise(count: usize, seed: u64) -> Vec<Vec3a> {
    let mut state = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let mut next = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 40) as f32 / (1 << 23) as f32 - 1.0
    };
    (0..count).map(|_| Vec3a::new(next(), next(), next())).collect()
}

/// A curved, irregular mesh of triangles, with `side²` vertices about a metre apart.
pub fn dome(side: u32) -> Shape {
    let extent = (side - 1) as f32;
    let (grid, mut jitter) =
        (Shape::grid([extent; 2], [side; 2]).unwrap(), noise((side * side) as usize, 5).into_iter());
    let vertices = grid.vertices().iter().map(|&point| {
        let point = point + Vector3::from(jitter.next().unwrap() * 0.3);
        Vector3::new(point.x, -0.5 * point.xz().norm_squared() / extent, point.z)
    });
    let triangles = grid.faces.iter().enumerate().flat_map(|(index, face)| {
        let corners = if index % 3 == 0 { [[0, 1, 2], [0, 2, 3]] } else { [[0, 1, 3], [1, 2, 3]] };
        corners.map(|triangle| triangle.map(|corner| face.corners()[corner]))
    });
    Shape::new(vertices.collect(), triangles)
}

pub fn solver_of(shape: &Shape, fabric: Fabric) -> Solver {
    Solver::new(Model::new(shape).unwrap(), fabric).unwrap()
}

/// Three masses of 1 kg, a metre apart, on two springs.
pub fn chain(stiffness: f32) -> Solver {
    let (model, links) = (Model::from_points([0.0, 1.0, 2.0].map(|x| Vector3::x() * x).to_vec()), [[1, 0], [2, 1]]);
    let mut solver = Solver::build(vec![(Arc::new(model), Fabric { density: 1.0, ..Fabric::COTTON })], &links);
    let system = &mut solver.stepper.system;
    let spring = Spring { rest: 1.0, stiffness, damping: 0.0, is_thread: true };
    let edge = |ends: [u32; 2]| EdgeSpring { ends, slot: system.matrix.known_slot(ends[0], ends[1]), spring };
    system.elements.edges = links.map(edge).to_vec();
    system.elements.complete(&system.matrix);
    solver
}
