//! Puts a scene in a world, for the window and for a run without one alike.

use std::time::Duration;

use bevy::prelude::*;

use super::cloth::{DistanceLimit, Proxy};
use super::motion::StartingVelocity;
use super::{ClothEntry, ColliderEntry, Motion, Scene, SceneClock, SolverChoice};
use crate::plugin::{
    ClothGravity, ClothGroup, ClothMotion, ClothProxy, ClothShape, ClothSolver, MaxDistance, Paint, Pin,
    spawn_oscillator,
};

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
    let shape = |entry: &ClothEntry| ClothShape::with_model(entry.mesh.shape.clone(), entry.model.clone());
    let (shapes, mut parts) = (Vec::from_iter(scene.cloths.iter().map(shape)), Vec::new());
    for (copy, variant) in scene.copies().iter().enumerate() {
        let common =
            |cloth: usize| (Part { copy, cloth }, ClothGroup(copy as u64), variant.solver.component(scene.solver.rate));
        parts.extend(scene.spring.and_then(|spring| {
            Some(spawn_oscillator(world, spring.oscillator, spring.x0 as f32, spring.v0 as f32)?.insert(common(0)).id())
        }));
        for (index, (entry, shape)) in scene.cloths.iter().zip(&shapes).enumerate() {
            parts.push(spawn_cloth(world, entry).insert((shape.clone(), common(index))).id());
        }
    }
    tick(world, Duration::ZERO);
    parts
}

pub fn spawn_collider(world: &mut World, entry: &ColliderEntry) -> Entity {
    world.spawn((SceneCollider, entry.collider.clone(), entry.motion.clone(), entry.motion.at(0.0))).id()
}

fn spawn_cloth<'w>(world: &'w mut World, entry: &ClothEntry) -> EntityWorldMut<'w> {
    // A path is followed however fast it is.
    let motion = ClothMotion {
        teleport_speed: f32::INFINITY,
        teleport_turn_rate: f32::INFINITY,
        ..ClothMotion::from_share(entry.motion_share)
    };
    let mut cloth = world.spawn((entry.cloth.clone(), motion, StartingVelocity(entry.velocity)));
    if let Some(proxy) = &entry.proxy {
        cloth.insert(match proxy {
            Proxy::Particles(most) => ClothProxy::Particles(*most as usize),
            Proxy::Mesh(_, shape) => ClothProxy::Shape(shape.clone()),
        });
    }
    if let Some(DistanceLimit { distance, paint }) = &entry.max_distance {
        let vertex_count = entry.mesh.shape.vertices().len();
        let values = paint.as_ref().map(|channel| entry.mesh.labels.paint_values(channel, vertex_count));
        cloth.insert(MaxDistance { distance: *distance, paint: values.map(Paint::Values) });
    }
    if let Some(backstop) = entry.backstop {
        cloth.insert(backstop);
    }
    if !entry.path.0.is_empty() {
        cloth.insert(Motion { path: entry.path.clone(), ..default() });
    }
    for (pin, vertices) in entry.pins.iter().zip(&entry.pinned) {
        let motion = Motion { path: pin.path.clone(), ..default() };
        cloth.with_child((Pin::vertices(vertices.iter().map(|&vertex| vertex as usize)), motion));
    }
    cloth
}

/// Runs the fixed schedule once, as if `delta` had passed.
pub fn tick(world: &mut World, delta: Duration) {
    let mut time = Time::<()>::default();
    time.advance_by(delta);
    let outer = std::mem::replace(&mut *world.get_resource_or_init::<Time>(), time);
    world.run_schedule(FixedPostUpdate);
    *world.resource_mut::<Time>() = outer;
}
