//! Puts a scene in a world, for the window and for a run without one alike.

use std::time::Duration;

use bevy::prelude::*;

use super::{ColliderEntry, Motion, Scene, SceneClock, SolverChoice, Spring};
use crate::plugin::{
    ClothBody, ClothGravity, ClothGroup, ClothReport, ClothSolver, Pin, Positions, Simulation, Velocities,
};
use crate::sim::Solver;

/// Despawned when the scene is replaced.
#[derive(Component, Default)]
pub struct SceneEntity;

/// Which copy of the scene an entity belongs to, and which of its cloths it is. The spring is cloth 0.
#[derive(Component, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[require(SceneEntity)]
pub struct Part {
    pub copy: usize,
    pub cloth: usize,
}

#[derive(Component)]
#[require(SceneEntity)]
pub struct SceneCollider;

impl SolverChoice {
    /// The component for a cloth in a world whose clock ticks at `clock_rate`.
    pub fn component(&self, clock_rate: f64) -> ClothSolver {
        ClothSolver { rate: (self.rate != clock_rate).then_some(self.rate as f32), ..ClothSolver::new(self.settings) }
    }
}

/// Replaces whatever scene is there. Returns the parts, copy after copy, built and measured.
pub fn spawn(world: &mut World, scene: &Scene) -> Vec<Entity> {
    let old: Vec<Entity> = world.query_filtered::<Entity, With<SceneEntity>>().iter(world).collect();
    old.into_iter().for_each(|entity| _ = world.try_despawn(entity));
    world.insert_resource(ClothGravity(scene.gravity));
    world.insert_resource(scene.wind);
    world.insert_resource(SceneClock(0.0));
    world.insert_resource(Time::<Fixed>::from_hz(scene.solver.rate));

    scene.colliders.iter().for_each(|collider| _ = spawn_collider(world, collider));
    let mut parts = Vec::new();
    for (copy, variant) in scene.copies().iter().enumerate() {
        let common =
            |cloth: usize| (Part { copy, cloth }, ClothGroup(copy as u64), variant.solver.component(scene.solver.rate));
        parts.extend(scene.spring.and_then(|spring| spawn_spring(world, spring, common(0))));
        for (index, entry) in scene.cloths.iter().enumerate() {
            let body = ClothBody::new(entry.model.clone()).with_state(entry.velocity);
            let cloth = world.spawn((entry.cloth.clone(), body, common(index))).id();
            for (pin, vertices) in entry.pins.iter().zip(&entry.pinned) {
                let motion = Motion { path: pin.path.clone(), ..default() };
                world.spawn((Pin::vertices(vertices.iter().map(|&vertex| vertex as usize)), motion, ChildOf(cloth)));
            }
            parts.push(cloth);
        }
    }
    tick(world, Duration::ZERO);
    parts
}

pub fn spawn_collider(world: &mut World, entry: &ColliderEntry) -> Entity {
    world.spawn((SceneCollider, entry.collider.clone(), entry.motion.clone(), entry.motion.at(0.0))).id()
}

fn spawn_spring(world: &mut World, spring: Spring, common: impl Bundle) -> Option<Entity> {
    let solver = Solver::for_oscillator(spring.oscillator).ok()?;
    let along_x = |bob: f64| vec![Vec3::ZERO, Vec3::X * bob as f32];
    let state = (ClothBody::new(solver.model()), Positions(along_x(spring.x0)), Velocities(along_x(spring.v0)));
    let mut entity =
        world.spawn((state, common, ClothReport::default(), Transform::default(), children![Pin::vertices([0])]));
    Some(entity.insert(Simulation::bundle(solver, entity.id())).id())
}

/// Runs the fixed schedule once, as if `delta` had passed.
pub fn tick(world: &mut World, delta: Duration) {
    let mut time = Time::<()>::default();
    time.advance_by(delta);
    let outer = std::mem::replace(&mut *world.get_resource_or_init::<Time>(), time);
    world.run_schedule(FixedPostUpdate);
    *world.resource_mut::<Time>() = outer;
}
