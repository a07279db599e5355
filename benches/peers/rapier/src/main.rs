//! The swing on Rapier's soft bodies: `rapier_swing N SUBSTEPS`. Prints seconds a frame and mean stretch.

use std::time::Instant;

use rapier3d::prelude::*;

const FRAMES: usize = 120;

fn main() {
    let arguments: Vec<usize> = std::env::args().skip(1).map(|word| word.parse().expect("a whole number")).collect();
    let (n, substeps) = (arguments[0], arguments[1]);
    let (gap, mass) = (1.0 / (n - 1) as f32, 0.2 / (n * n) as f32);
    let spring = |k: f32| SpringCoefficients::new((2.0 * k / mass).sqrt() / std::f32::consts::TAU, 1.0);
    let material = SoftBodyMaterial { edge_softness: spring(1e6), bend_softness: spring(0.1), ..Default::default() };
    let mut cloth = SoftBodyBuilder::cloth(Vector::ZERO, Vector::Z * gap, Vector::X * gap, n, n)
        .particle_mass(mass)
        .pinned_particles([0, n as u32 - 1])
        .material(material)
        .no_surface_collider()
        .can_sleep(false)
        .linear_damping(0.0);
    // The threads are rigid, which is cheapest, and the diagonals keep the scene's shear stiffness.
    let is_diagonal = |edge: &[u32; 2]| ![1, n as u32].contains(&edge[0].abs_diff(edge[1]));
    let diagonals = (0..).zip(&cloth.edges).filter(|(_, edge)| is_diagonal(edge));
    cloth.edge_softness = diagonals.map(|(index, _)| (index, spring(100.0))).collect();
    let mut world = PhysicsWorld::default();
    world.integration_parameters.num_solver_iterations = substeps;
    let body = world.insert_soft_body(cloth);

    let (mut seconds, mut stretch) = (0.0, 0.0);
    for _ in 0..FRAMES {
        let start = Instant::now();
        world.step();
        seconds += start.elapsed().as_secs_f64();
        let x: Vec<Vector> = world.soft_bodies[body].particle_positions().collect();
        let cells = (0..n).flat_map(|j| (0..n - 1).map(move |i| (i, j)));
        let threads = cells.flat_map(|(i, j)| [(j * n + i, j * n + i + 1), (i * n + j, i * n + j + n)]);
        stretch += threads.map(|(a, b)| f64::from((x[a].distance(x[b]) / gap - 1.0).max(0.0))).sum::<f64>();
    }
    println!("{} {}", seconds / FRAMES as f64, stretch / (2 * n * (n - 1) * FRAMES) as f64);
}
