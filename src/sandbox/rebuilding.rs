//! Puts the scene in the world again, keeping what the user has done to it.

use bevy::prelude::*;
use bevy_panorbit_camera::PanOrbitCamera;

use super::history::History;
use super::pin_edits::PinEdits;
use super::pointer::Hand;
use super::session::Session;
use super::{blow_up, bodies, camera};
use crate::plugin::{ClothBody, ClothCollider, Positions, Velocities, skip_sweeps};
use crate::scene::{self, ClothEntry, ClothSource, ColliderEntry, ColliderNumber, Motion, Part, Scene, SceneClock};

/// Triggered when the scene starts again, or has other cloths or copies than before.
#[derive(Event)]
pub struct Respawned;

/// Spawns the scene in its starting state. Returns the parts, copy after copy.
pub fn respawn(world: &mut World, session: &mut Session) -> Vec<Entity> {
    start_afresh(world, session);
    spawn(world, session)
}

/// The same, for cloth that will go on from a state.
pub fn respawn_unsettled(world: &mut World, session: &mut Session) -> Vec<Entity> {
    start_afresh(world, session);
    spawn_unsettled(world, session)
}

fn start_afresh(world: &mut World, session: &mut Session) {
    session.selected = session.selected.min(session.scene.copies().len() - 1);
    world.insert_resource(History::new(session.scene.copies().len(), session.spring()));
    world.trigger(Respawned);
}

fn spawn(world: &mut World, session: &mut Session) -> Vec<Entity> {
    session.selected_collider = None;
    world.resource_mut::<Hand>().let_go_of_scene();
    scene::spawn(world, &session.scene)
}

/// New entities for the same scene, which keeps its history.
pub fn spawn_unsettled(world: &mut World, session: &mut Session) -> Vec<Entity> {
    let settle = std::mem::take(&mut session.scene.settle);
    let parts = spawn(world, session);
    session.scene.settle = settle;
    parts
}

/// Back to the start, with the colliders where the user has put them.
pub fn reset(world: &mut World, session: &mut Session) {
    keep_colliders(world, &mut session.scene);
    respawn(world, session);
}

/// Back to the start as the scene would open if it were saved now: every copy has the chosen one's pins.
pub fn replay(world: &mut World, session: &mut Session) {
    keep_colliders(world, &mut session.scene);
    let states = blow_up::sound_states(world, session.selected);
    let pins = PinEdits::of_copy(world, session.selected, &session.scene.cloths);
    let parts = respawn(world, session);
    for (&part, ((entry, edits), [positions, _])) in
        parts.iter().zip(session.scene.cloths.iter().zip(&pins).zip(&states).cycle())
    {
        for (pin, spot) in edits.apply(world, part, entry).into_iter().zip(&edits.added) {
            world.entity_mut(pin).insert(Motion { path: spot.travel(positions), ..default() });
        }
    }
    scene::tick(world, std::time::Duration::ZERO);
}

/// The scene with the colliders, the chosen copy's pins and the camera as they now are.
pub fn as_arranged(world: &mut World, session: &Session) -> Scene {
    let mut scene = session.scene.clone();
    keep_colliders(world, &mut scene);
    let states = blow_up::sound_states(world, session.selected);
    let pins = PinEdits::of_copy(world, session.selected, &scene.cloths);
    for ((entry, edits), [positions, _]) in scene.cloths.iter_mut().zip(pins).zip(states) {
        edits.write_into(entry, &positions);
    }
    if scene.spring.is_none() {
        scene.camera = world.query::<&PanOrbitCamera>().iter(world).next().map(camera::viewpoint_of);
    }
    scene
}

/// In the order of a scene file, which has no thrown balls.
pub fn saved_colliders(world: &mut World) -> Vec<Entity> {
    let mut colliders = scene::colliders_in_order(world);
    colliders.retain(|&collider| !world.entity(collider).contains::<bodies::Thrown>());
    colliders
}

/// Writes the colliders, as the user has arranged them, back into the scene. Returns their entities.
fn keep_colliders(world: &mut World, scene: &mut Scene) -> Vec<Entity> {
    let colliders = saved_colliders(world);
    if world.query::<&Part>().iter(world).next().is_some() {
        let number = |&collider: &Entity| world.get::<ColliderNumber>(collider).map(|number| number.0);
        for pin in scene.cloths.iter_mut().flat_map(|cloth| &mut cloth.pins).filter(|pin| pin.follow.is_some()) {
            pin.follow = colliders.iter().position(|it| number(it) == pin.follow).map(|number| number as u32);
        }
        scene.colliders = colliders.iter().filter_map(|&collider| entry_of(world, collider)).collect();
    }
    colliders
}

pub fn entry_of(world: &World, collider: Entity) -> Option<ColliderEntry> {
    let (motion, weight) = (world.get::<Motion>(collider)?.clone(), world.get(collider).copied());
    Some(ColliderEntry { collider: world.get::<ClothCollider>(collider)?.clone(), motion, weight })
}

/// Every copy continues from the state and the pins of copy `from`, on grids with `longer_side` particles if given.
///
/// A new grid has a new proxy, which cannot take over the old one's state, so such a scene starts again. So does a torn one.
pub fn rebuild(world: &mut World, session: &mut Session, from: usize, longer_side: Option<u32>) {
    let colliders = keep_colliders(world, &mut session.scene);
    let moving = bodies::states(world, &colliders, from);
    let (old_cloths, time) = (session.scene.cloths.clone(), world.resource::<SceneClock>().time);
    let states = blow_up::sound_states(world, from);
    let pins = PinEdits::of_copy(world, from, &old_cloths);
    for cloth in &mut session.scene.cloths {
        if let (ClothSource::Grid { size, .. }, Some(longer_side)) = (&cloth.source, longer_side) {
            let particles =
                size.map(|side| ((longer_side - 1) as f32 * side / size[0].max(size[1])).round().max(1.0) as u32 + 1);
            *cloth = cloth.regridded(particles).unwrap_or_else(|| cloth.clone());
        }
    }
    let is_proxied_grid = |cloth: &ClothEntry| cloth.proxy.is_some() && cloth.source.loaded().is_none();
    let is_torn = world.query::<&ClothBody>().iter(world).any(|body| !body.model.origins().is_empty());
    let restarts = is_torn || (longer_side.is_some() && old_cloths.iter().any(is_proxied_grid));
    let parts = if restarts { respawn(world, session) } else { respawn_unsettled(world, session) };
    if old_cloths.is_empty() || states.len() != old_cloths.len() {
        return;
    }
    for (&part, index) in parts.iter().zip((0..old_cloths.len()).cycle()) {
        let (old, new) = (&old_cloths[index], &session.scene.cloths[index]);
        if !restarts {
            let [x, v] = states[index].each_ref().map(|values| resample(values, old, new));
            world.entity_mut(part).insert((Positions(x), Velocities(v)));
        }
        pins[index].apply(world, part, new);
    }
    if !restarts {
        let colliders = scene::colliders_in_order(world);
        bodies::resume(world, &colliders, moving);
    }
    scene::go_to(world, if restarts { 0.0 } else { time });
    skip_sweeps(world);
    // Attaches the new pins now, in case time is paused.
    scene::tick(world, std::time::Duration::ZERO);
}

/// From the particles of `old` to those of `new`: bilinear between two grids, whose vertices may have been welded.
fn resample(values: &[Vec3], old: &ClothEntry, new: &ClothEntry) -> Vec<Vec3> {
    let (ClothSource::Grid { particles: from, .. }, ClothSource::Grid { particles: to, .. }, None) =
        (&old.source, &new.source, &new.proxy)
    else {
        return values.to_vec();
    };
    let locate = |index: u32, axis: usize| {
        let place = index as f32 * (from[axis] - 1) as f32 / (to[axis] - 1) as f32;
        let cell = (place as u32).min(from[axis] - 2);
        (cell, place - cell as f32)
    };
    let at = |i: u32, j: u32| values[old.model.particle_of()[(i + j * from[0]) as usize] as usize];
    let mut resampled = vec![Vec3::ZERO; new.model.rest_positions().len()];
    for (vertex, &particle) in (0..).zip(new.model.particle_of()) {
        let ((i, across), (j, along)) = (locate(vertex % to[0], 0), locate(vertex / to[0], 1));
        let row = |j: u32| at(i, j).lerp(at(i + 1, j), across);
        resampled[particle as usize] = row(j).lerp(row(j + 1), along);
    }
    resampled
}
