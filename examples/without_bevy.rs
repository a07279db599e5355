//! The simulation alone: a sheet falls on a ball. Runs with `--no-default-features`.

use bevy_drape::sim::*;

fn main() -> Result<(), ClothError> {
    let sheet = Shape::grid([1.0, 1.0], [24, 24])?.map(|vertex| vertex + Vector3::y() * 0.5);
    let model = Model::new(&sheet)?;
    let mut positions = model.rest_positions().to_vec();
    let mut velocities = vec![Vector3::zeros(); positions.len()];

    let mut surroundings = Surroundings::default();
    surroundings.obstacles.push(Obstacle::new(0, ColliderShape::Sphere { radius: 0.25 }, Pose::default()));

    let (mut solver, settings) = (Solver::new(model, Fabric::COTTON)?, SolverSettings::default());
    for step in 1..=120 {
        let report = solver.step(&mut positions, &mut velocities, 1.0 / 60.0, &settings, &surroundings)?;
        if step % 15 == 0 {
            let lowest = positions.iter().map(|position| position.y).fold(f32::INFINITY, f32::min);
            println!(
                "{:.2} s: hem at {lowest:+.3} m, {} contacts, {}",
                step as f32 / 60.0,
                report.contacts,
                report.outcome
            );
        }
    }
    Ok(())
}
