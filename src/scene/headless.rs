//! Runs a scene on the same plugin and schedule as the window, with no renderer and no wall clock.

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;

use super::spawn::{combine, spawn, tick};
use super::{Scene, ScenePlugin};
use crate::plugin::{ClothBody, ClothReport, Positions, Simulation, Velocities};
use crate::sim::{FastestMode, StepReport};

pub struct Headless {
    app: App,
    /// The parts of each copy of the scene.
    copies: Vec<Vec<Entity>>,
    rate: f64,
    steps: u64,
}

impl Headless {
    pub fn new(scene: &Scene) -> Self {
        let mut app = App::new();
        app.add_plugins(ScenePlugin);
        // The systems form one chain, and the solver has its own threads.
        app.edit_schedule(FixedPostUpdate, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
        let parts = spawn(app.world_mut(), scene);
        let copies = parts.chunks(scene.cloths.len().max(1)).map(Vec::from).collect();
        Self { app, copies, rate: scene.solver.rate, steps: 0 }
    }

    pub fn step(&mut self) {
        let period = self.app.world().resource::<Time<Fixed>>().timestep();
        tick(self.app.world_mut(), period);
        self.steps += 1;
    }

    /// Seconds simulated.
    pub fn time(&self) -> f64 {
        self.steps as f64 / self.rate
    }

    pub fn report(&self, copy: usize) -> StepReport {
        let world = self.app.world();
        combine(
            self.copies[copy]
                .iter()
                .filter_map(|&part| Some((world.get::<Simulation>(part)?, world.get::<ClothReport>(part)?))),
        )
    }

    /// Every source vertex of a copy, cloth after cloth.
    pub fn vertices(&self, copy: usize) -> impl Iterator<Item = Vec3> {
        let world = self.app.world();
        let parts = self.copies[copy]
            .iter()
            .filter_map(|&part| Some((world.get::<ClothBody>(part)?, world.get::<Positions>(part)?)));
        parts
            .flat_map(|(body, positions)| body.model.particle_of().iter().map(|&particle| positions[particle as usize]))
    }

    /// The `(x, v)` of a copy of the 1-D spring.
    pub fn bob(&self, copy: usize) -> (f64, f64) {
        let part = self.app.world().entity(self.copies[copy][0]);
        let along_x = |vectors: Option<&[Vec3]>| vectors.and_then(<[Vec3]>::last).map_or(0.0, |bob| bob.x.into());
        (along_x(part.get::<Positions>().map(|x| &**x)), along_x(part.get::<Velocities>().map(|v| &**v)))
    }

    /// The fastest mode of any island of a copy, as it now stands.
    pub fn fastest_mode(&mut self, copy: usize) -> FastestMode {
        let world = self.app.world_mut();
        let modes = self.copies[copy]
            .iter()
            .filter_map(|&part| Some(world.get_mut::<Simulation>(part)?.solver.latest_fastest_mode()));
        modes.max_by(|a, b| a.frequency.total_cmp(&b.frequency)).unwrap_or_default()
    }
}
