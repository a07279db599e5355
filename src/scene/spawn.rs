//! Puts a scene in a world, for the window and for a run without one alike.

use std::time::Duration;

use bevy::prelude::*;

use super::cloth::{Painted, Proxy};
use super::motion::{StartingVelocity, go_to};
use super::posing::{Carried, Deforming};
use super::weight::{Bodies, CopyCount, layers_of_cloth, set_weight};
use super::{BladeEntry, ClothEntry, ColliderEntry, Motion, Scene, SceneClock, SolverChoice, fans, seams};
use crate::plugin::{
    ClothGravity, ClothGroup, ClothMotion, ClothPressure, ClothProxy, ClothPull, ClothShape, ClothSolver, MaxDistance,
    Paint, Pin, Simulation, spawn_oscillator,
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

/// On a pin that [is hooked](ClothEntry::is_hooked), and so needs no mark.
#[derive(Component)]
pub struct Hooked;

/// A collider's place in the scene's list, which pins that follow it name.
#[derive(Component, Clone, Copy)]
pub struct ColliderNumber(pub u32);

/// Orders the colliders that have been added since, which have no numbers. No two ever have the same.
#[derive(Component, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Arrival(u64);

#[derive(Resource, Default)]
struct Arrivals(u64);

impl SolverChoice {
    /// The component for a cloth in a world whose clock ticks at `clock_rate`.
    pub fn component(&self, clock_rate: f64) -> ClothSolver {
        ClothSolver { rate: (self.rate != clock_rate).then_some(self.rate as f32), ..ClothSolver::new(self.settings) }
    }
}

/// Replaces whatever scene is there. Returns the parts, copy after copy, built, settled and measured.
pub fn spawn(world: &mut World, scene: &Scene) -> Vec<Entity> {
    let old: Vec<Entity> = world.query_filtered::<Entity, With<SceneEntity>>().iter(world).collect();
    old.into_iter().for_each(|entity| _ = world.try_despawn(entity));
    world.insert_resource(ClothGravity(scene.gravity));
    world.insert_resource(scene.wind);
    let clock @ SceneClock { settle, .. } = SceneClock::of(scene);
    world.insert_resource(clock);
    world.insert_resource(Time::<Fixed>::from_hz(scene.solver.rate));

    let colliders = spawn_colliders(world, scene);
    for BladeEntry { blade, path } in &scene.blades {
        world.spawn((SceneEntity, *blade, Motion { path: path.clone(), ..default() }));
    }
    fans::spawn(world, scene);
    let shape = |entry: &ClothEntry| ClothShape::with_model(entry.mesh.shape.clone(), entry.model.clone());
    let (shapes, mut parts) = (Vec::from_iter(scene.cloths.iter().map(shape)), Vec::new());
    for (copy, variant) in scene.copies().iter().enumerate() {
        let common =
            |cloth: usize| (Part { copy, cloth }, ClothGroup(copy as u64), variant.solver.component(scene.solver.rate));
        parts.extend(scene.spring.and_then(|spring| {
            Some(spawn_oscillator(world, spring.oscillator, spring.x0 as f32, spring.v0 as f32)?.insert(common(0)).id())
        }));
        for (index, (entry, shape)) in scene.cloths.iter().zip(&shapes).enumerate() {
            let body = |number: u32| world.get::<Bodies>(*colliders.get(number as usize)?)?.get(copy).copied();
            let leaders = Vec::from_iter(entry.pins.iter().map(|pin| pin.follow.and_then(body)));
            let mut cloth = spawn_cloth(world, entry, &leaders);
            if let Some(carried) = Carried::of(entry, scene, &colliders) {
                cloth.insert(carried);
            }
            parts.push(cloth.insert((shape.clone(), common(index), layers_of_cloth(copy))).id());
        }
        seams::spawn(world, &scene.cloths, &parts[parts.len() - scene.cloths.len()..]);
    }
    go_to(world, 0.0 - settle);
    tick(world, Duration::ZERO);
    if settle > 0.0 {
        let period = world.resource::<Time<Fixed>>().timestep();
        (0..(settle * scene.solver.rate).round() as u64).for_each(|_| tick(world, period));
        world.resource_mut::<SceneClock>().time = 0.0;
        // The latest report of each island is that of time 0, whichever tick it came in.
        world.query::<&mut Simulation>().iter_mut(world).for_each(|mut island| island.tally.has_news = true);
    }
    parts
}

pub fn spawn_colliders(world: &mut World, scene: &Scene) -> Vec<Entity> {
    world.insert_resource(CopyCount(scene.copies().len()));
    let colliders: Vec<Entity> = scene.colliders.iter().map(|collider| spawn_collider(world, collider)).collect();
    world.insert_batch((0..).zip(&colliders).map(|(number, &collider)| (collider, ColliderNumber(number))));
    colliders
}

pub fn spawn_collider(world: &mut World, entry: &ColliderEntry) -> Entity {
    world.get_resource_or_init::<Arrivals>().0 += 1;
    let marks = (SceneCollider, Arrival(world.resource::<Arrivals>().0));
    let mut collider = world.spawn((marks, entry.collider.clone(), entry.motion.clone(), entry.motion.at(0.0)));
    if entry.motion.deformation.is_some() {
        collider.insert(Deforming::default());
    }
    let collider = collider.id();
    entry.weight.into_iter().for_each(|weight| set_weight(world, collider, Some(weight)));
    collider
}

/// The scene's colliders by their numbers, then those that have been added.
pub fn colliders_in_order(world: &mut World) -> Vec<Entity> {
    let mut query = world.query::<(Entity, Option<&ColliderNumber>, &Arrival)>();
    let mut colliders = Vec::from_iter(query.iter(world));
    colliders.sort_by_key(|&(_, number, arrival)| (number.map_or(u32::MAX, |number| number.0), arrival));
    colliders.into_iter().map(|(collider, ..)| collider).collect()
}

/// `leaders` has the body that each pin follows, if it follows one.
fn spawn_cloth<'w>(world: &'w mut World, entry: &ClothEntry, leaders: &[Option<Entity>]) -> EntityWorldMut<'w> {
    // A path is followed however fast it is.
    let motion = ClothMotion {
        teleport_speed: f32::INFINITY,
        teleport_turn_rate: f32::INFINITY,
        ..ClothMotion::from_share(entry.motion_share)
    };
    let mut cloth =
        world.spawn((entry.cloth.clone(), ClothPressure(entry.pressure), motion, StartingVelocity(entry.velocity)));
    if let Some(proxy) = &entry.proxy {
        cloth.insert(match proxy {
            Proxy::Particles(most) => ClothProxy::Particles(*most as usize),
            Proxy::Mesh(_, shape) => ClothProxy::Shape(shape.clone()),
        });
    }
    let values =
        |channel: &String| Paint::Values(entry.mesh.labels.paint_values(channel, entry.mesh.shape.vertices().len()));
    if let Some(Painted { value, paint }) = &entry.max_distance {
        cloth.insert(MaxDistance { distance: *value, paint: paint.as_ref().map(values) });
    }
    if let Some(Painted { value, paint }) = &entry.pull {
        cloth.insert(ClothPull { frequency: *value, paint: paint.as_ref().map(values) });
    }
    if let Some(backstop) = entry.backstop {
        cloth.insert(backstop);
    }
    if !entry.path.0.is_empty() {
        cloth.insert(Motion { path: entry.path.clone(), ..default() });
    }
    for ((pin, vertices), leader) in entry.pins.iter().zip(&entry.pinned).zip(leaders) {
        let motion = Motion { path: pin.path.clone(), ..default() };
        let is_hooked = entry.is_hooked(pin);
        let pin = Pin::vertices(vertices.iter().map(|&vertex| vertex as usize));
        let pin = (leader.iter().fold(pin, |pin, &body| pin.following(body)), motion);
        if is_hooked {
            cloth.with_child((pin, Hooked));
        } else {
            cloth.with_child(pin);
        }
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
