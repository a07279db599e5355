//! Runs a scene on the same plugin and schedule as the window, with no renderer and no wall clock.

use std::sync::Arc;

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;

use super::spawn::{colliders_in_order, spawn, tick};
use super::weight::{Weight, WeightPlugin, bodies_in_order};
use super::{Island, OpenSeam, Sample, Scene, ScenePlugin, Spring, fastest, open_seams};
use crate::plugin::{ClothBody, Positions, Simulation};
use crate::sim::{FastestMode, Model};

pub struct Headless {
    app: App,
    /// The parts of each copy of the scene.
    copies: Vec<Vec<Entity>>,
    /// Of the colliders with mass, copy after copy.
    bodies: Vec<Entity>,
    spring: Option<Spring>,
    rate: f64,
    steps: u64,
}

impl Headless {
    pub fn new(scene: &Scene) -> Self {
        let mut app = App::new();
        app.add_plugins(ScenePlugin);
        if scene.weighted().next().is_some() {
            app.add_plugins(WeightPlugin).finish();
        }
        // The systems form one chain, and the solver has its own threads.
        app.edit_schedule(FixedPostUpdate, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
        let parts = spawn(app.world_mut(), scene);
        let copies = parts.chunks(scene.cloths.len().max(1)).map(Vec::from).collect();
        let mut weighted = colliders_in_order(app.world_mut());
        weighted.retain(|&collider| app.world().entity(collider).contains::<Weight>());
        let bodies = bodies_in_order(app.world(), &weighted).into_iter().flatten().collect();
        Self { app, copies, bodies, spring: scene.spring, rate: scene.solver.rate, steps: 0 }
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

    /// `None` if the copy took no step in the latest tick.
    pub fn sample(&self, copy: usize) -> Option<Sample> {
        let islands =
            self.copies[copy].iter().filter_map(|&part| self.app.world().entity(part).get_components::<Island>().ok());
        Sample::take(islands, self.time(), self.spring)
    }

    /// The state that a copy starts in.
    pub fn first_sample(&self, copy: usize) -> Sample {
        self.sample(copy).expect("spawning a scene measures every copy")
    }

    /// Every source vertex of a copy, cloth after cloth.
    pub fn vertices(&self, copy: usize) -> impl Iterator<Item = Vec3> {
        let world = self.app.world();
        let parts = self.copies[copy]
            .iter()
            .filter_map(|&part| Some((world.get::<ClothBody>(part)?, world.get::<Positions>(part)?)));
        parts.flat_map(|(body, positions)| body.source_vertices(&Vec::from_iter(body.before_tick_end(positions, 0.0))))
    }

    /// The model of every cloth, copy after copy.
    pub fn models(&self) -> Vec<Arc<Model>> {
        let bodies = self.copies.iter().flatten().filter_map(|&part| self.app.world().get::<ClothBody>(part));
        bodies.map(|body| body.model.clone()).collect()
    }

    /// Where each collider with mass is, copy after copy.
    pub fn bodies(&self) -> Vec<Transform> {
        self.bodies.iter().filter_map(|&body| self.app.world().get(body).copied()).collect()
    }

    /// How many tears and cuts have given a copy.
    pub fn added_vertices(&self, copy: usize) -> usize {
        let bodies = self.copies[copy].iter().filter_map(|&part| self.app.world().get::<ClothBody>(part));
        bodies.map(|body| body.model().origins().len()).sum()
    }

    pub fn is_sewing(&mut self) -> bool {
        super::seams::is_sewing(self.app.world_mut())
    }

    pub fn open_seams(&mut self) -> Vec<OpenSeam> {
        open_seams(self.app.world_mut())
    }

    /// The fastest mode of any island of a copy, as it now stands.
    pub fn fastest_mode(&mut self, copy: usize) -> FastestMode {
        let world = self.app.world_mut();
        let modes = self.copies[copy]
            .iter()
            .filter_map(|&part| Some(world.get_mut::<Simulation>(part)?.solver.latest_fastest_mode()));
        fastest(modes).unwrap_or_default()
    }
}
