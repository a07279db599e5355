//! Puts the scene in the world again, keeping what the user has done to it.

use bevy::prelude::*;
use bevy_panorbit_camera::PanOrbitCamera;

use super::history::History;
use super::pointer::{Hand, HandPin, hand_pin};
use super::session::Session;
use super::{blow_up, camera};
use crate::plugin::{Anchors, ClothCollider, Positions, Simulation, Velocities, to_vec3};
use crate::scene::{
    self, ClothEntry, ClothSource, ColliderEntry, KeyedPath, Motion, Part, PinEntry, Scene, SceneClock, SceneCollider,
    Selector,
};

/// In a saved scene, a pin that was made by hand takes this long to reach its place, s.
const PIN_TRAVEL_TIME: f64 = 1.0;

/// Spawns the scene in its starting state. Returns the parts, copy after copy.
pub fn respawn(world: &mut World, session: &mut Session) -> Vec<Entity> {
    session.selected = session.selected.min(session.scene.copies().len() - 1);
    session.selected_collider = None;
    world.insert_resource(History::new(session.scene.copies().len(), session.spring()));
    world.resource_mut::<Hand>().let_go_of_scene();
    scene::spawn(world, &session.scene)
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
        for (pin, &particle) in edits.apply(world, part, entry, entry).into_iter().zip(&edits.added) {
            world.entity_mut(pin).insert(Motion { path: travel(entry, particle, positions), ..default() });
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

/// Writes the colliders, as the user has arranged them, back into the scene.
fn keep_colliders(world: &mut World, scene: &mut Scene) {
    if world.query::<&Part>().iter(world).next().is_some() {
        let mut colliders = world.query_filtered::<(&ClothCollider, &Motion), With<SceneCollider>>();
        let entry = |(collider, motion): (&ClothCollider, &Motion)| ColliderEntry {
            collider: collider.clone(),
            motion: motion.clone(),
        };
        scene.colliders = colliders.iter(world).map(entry).collect();
    }
}

/// Every copy continues from the state and the pins of copy `from`, on grids with `longer_side` particles if given.
pub fn rebuild(world: &mut World, session: &mut Session, from: usize, longer_side: Option<u32>) {
    keep_colliders(world, &mut session.scene);
    let (old_cloths, time) = (session.scene.cloths.clone(), world.resource::<SceneClock>().0);
    let states = blow_up::sound_states(world, from);
    let pins = PinEdits::of_copy(world, from, &old_cloths);
    for cloth in &mut session.scene.cloths {
        if let (ClothSource::Grid { size, .. }, Some(longer_side)) = (&cloth.source, longer_side) {
            let particles =
                size.map(|side| ((longer_side - 1) as f32 * side / size[0].max(size[1])).round().max(1.0) as u32 + 1);
            *cloth = cloth.regridded(particles).unwrap_or_else(|| cloth.clone());
        }
    }
    let parts = respawn(world, session);
    if old_cloths.is_empty() || states.len() != old_cloths.len() {
        return;
    }
    for (&part, index) in parts.iter().zip((0..old_cloths.len()).cycle()) {
        let (old, new) = (&old_cloths[index], &session.scene.cloths[index]);
        let [x, v] = states[index].each_ref().map(|values| resample(values, old, new));
        world.entity_mut(part).insert((Positions(x), Velocities(v)));
        pins[index].apply(world, part, old, new);
    }
    world.resource_mut::<SceneClock>().0 = time;
    for (motion, mut transform) in world.query::<(&Motion, &mut Transform)>().iter_mut(world) {
        *transform = motion.at(time);
    }
    world.query::<&mut Simulation>().iter_mut(world).for_each(|mut simulation| simulation.forget_colliders());
    // Attaches the new pins now, in case time is paused.
    scene::tick(world, std::time::Duration::ZERO);
}

/// How a cloth's pins differ from its scene's, by particle.
struct PinEdits {
    released: Vec<usize>,
    added: Vec<usize>,
}

impl PinEdits {
    /// One for each cloth of that copy.
    fn of_copy(world: &mut World, copy: usize, cloths: &[ClothEntry]) -> Vec<Self> {
        cloths.iter().enumerate().map(|(cloth, entry)| Self::find(world, Part { copy, cloth }, entry)).collect()
    }

    fn find(world: &mut World, of: Part, entry: &ClothEntry) -> Self {
        let mut pins = world.query::<(&Anchors, &ChildOf, Has<HandPin>)>();
        let (mut kept, mut added) = (Vec::new(), Vec::new());
        for (anchors, _, is_by_hand) in pins.iter(world).filter(|(_, cloth, _)| world.get(cloth.parent()) == Some(&of))
        {
            (if is_by_hand { &mut added } else { &mut kept }).extend(anchors.0.iter().map(|&(particle, _)| particle));
        }
        kept.sort_unstable();
        let in_scene = entry.pinned.iter().flatten().map(|&vertex| entry.model.particle_of()[vertex as usize] as usize);
        Self { released: in_scene.filter(|particle| kept.binary_search(particle).is_err()).collect(), added }
    }

    /// Writes the edits as a scene's pins. Each added pin carries its vertex from rest to its place among `positions`.
    fn write_into(&self, entry: &mut ClothEntry, positions: &[Vec3]) {
        let (particle_of, mut pins) = (entry.model.particle_of(), Vec::new());
        for pin in &entry.pins {
            let selected = pin.selector.vertices(&entry.mesh, &entry.model.surface);
            let is_held = |vertex: &u32| !self.released.contains(&(particle_of[*vertex as usize] as usize));
            let held: Vec<u32> = selected.iter().copied().filter(is_held).collect();
            if held.len() == selected.len() {
                pins.push(pin.clone());
            } else if !held.is_empty() {
                pins.push(PinEntry { selector: Selector::Vertices(held), path: pin.path.clone() });
            }
        }
        for &particle in &self.added {
            let vertices: Vec<u32> = (0..)
                .zip(particle_of)
                .filter(|(_, own)| **own as usize == particle)
                .map(|(vertex, _)| vertex)
                .collect();
            pins.push(PinEntry { selector: Selector::Vertices(vertices), path: travel(entry, particle, positions) });
        }
        entry.set_pins(pins);
    }

    /// Repeats the edits on a `cloth` just spawned from `new`, at the nearest vertices at rest. Returns the added pins.
    fn apply(&self, world: &mut World, cloth: Entity, old: &ClothEntry, new: &ClothEntry) -> Vec<Entity> {
        let vertices = new.mesh.shape.vertices();
        let nearest = |&particle: &usize| {
            let distance = |&vertex: &usize| (vertices[vertex] - old.model.rest_positions()[particle]).norm();
            (0..vertices.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)))
        };
        let released: Vec<usize> =
            self.released.iter().filter_map(nearest).map(|vertex| new.model.particle_of()[vertex] as usize).collect();
        for (mut anchors, _) in
            world.query::<(&mut Anchors, &ChildOf)>().iter_mut(world).filter(|(_, of)| of.parent() == cloth)
        {
            anchors.0.retain(|(particle, _)| !released.contains(particle));
        }
        self.added.iter().filter_map(nearest).map(|vertex| world.spawn(hand_pin(cloth, vertex)).id()).collect()
    }
}

/// Carries `particle` from rest to its place among `positions`.
fn travel(entry: &ClothEntry, particle: usize, positions: &[Vec3]) -> KeyedPath {
    let offset = positions[particle] - to_vec3(entry.model.rest_positions()[particle]);
    if offset == Vec3::ZERO { KeyedPath::default() } else { KeyedPath([(PIN_TRAVEL_TIME, offset)].into()) }
}

/// From the particles of `old` to those of `new`: bilinear between two grids, whose vertices may have been welded.
fn resample(values: &[Vec3], old: &ClothEntry, new: &ClothEntry) -> Vec<Vec3> {
    let (ClothSource::Grid { particles: from, .. }, ClothSource::Grid { particles: to, .. }) =
        (&old.source, &new.source)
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
