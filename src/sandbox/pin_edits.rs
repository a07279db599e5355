//! How the user has changed a cloth's pins, in a form that outlives the cloth.

use std::collections::BTreeSet;

use bevy::prelude::*;

use super::pointer::{HandPin, hand_pin};
use crate::plugin::{Anchors, ClothBody, to_vec3};
use crate::scene::{ClothEntry, KeyedPath, Part, PinEntry, Selector};
use crate::sim::rows::Rows;

/// In a saved scene, a pin that was made by hand takes this long to reach its place, s.
const PIN_TRAVEL_TIME: f64 = 1.0;

/// How a cloth's pins differ from its scene's.
#[derive(Default)]
pub struct PinEdits {
    released: Vec<Spot>,
    pub added: Vec<Spot>,
}

/// A pin made by hand takes its particle from any other, as a later pin does in a scene file.
///
/// Pins on different particles come to share one when the cloth is mended or made coarser.
pub fn take_over(
    caught: On<Insert, Anchors>,
    mut pins: Query<(Entity, &mut Anchors, &ChildOf)>,
    hand_pins: Query<(), With<HandPin>>,
) {
    let Some((_, anchors, cloth)) = pins.get(caught.entity).ok().filter(|_| hand_pins.contains(caught.entity)) else {
        return;
    };
    let (taken, cloth) = (BTreeSet::from_iter(anchors.0.iter().map(|&(particle, _)| particle)), cloth.parent());
    for (_, mut anchors, _) in pins.iter_mut().filter(|(pin, _, of)| *pin != caught.entity && of.parent() == cloth) {
        anchors.0.retain(|(particle, _)| !taken.contains(particle));
    }
}

/// A particle, where it is at rest, and the source vertices that follow it.
pub struct Spot {
    particle: usize,
    rest: Vec3,
    /// How far the cloth's own path has taken it, and all of its pins.
    carried: Vec3,
    vertices: Vec<u32>,
}

impl Spot {
    /// `followers` has the source vertices of each particle.
    fn new(body: &ClothBody, followers: &Rows<u32>, particle: usize, carried: Vec3) -> Self {
        let whole = body.model.ancestor(particle);
        let vertices = BTreeSet::from_iter(followers.row(whole).iter().copied().chain([body.vertices[whole]]));
        Self { particle, rest: body.rest()[particle], carried, vertices: vertices.into_iter().collect() }
    }

    /// Carries it from rest to its place among `positions`.
    pub fn travel(&self, positions: &[Vec3]) -> KeyedPath {
        let offset = positions[self.particle] - self.carried - self.rest;
        if offset == Vec3::ZERO { KeyedPath::default() } else { KeyedPath([(PIN_TRAVEL_TIME, offset)].into()) }
    }
}

impl PinEdits {
    /// For each of its cloths.
    pub fn of_copy(world: &mut World, copy: usize, cloths: &[ClothEntry]) -> Vec<Self> {
        let edits = |(cloth, entry)| Self::find(world, Part { copy, cloth }, entry).unwrap_or_default();
        cloths.iter().enumerate().map(edits).collect()
    }

    fn find(world: &mut World, of: Part, entry: &ClothEntry) -> Option<Self> {
        let mut pins = world.query::<(&Anchors, &ChildOf, Has<HandPin>)>();
        let (cloth, _, body) = world.query::<(Entity, &Part, &ClothBody)>().iter(world).find(|it| *it.1 == of)?;
        let (mut kept, mut added) = (Vec::new(), Vec::new());
        for (anchors, _, is_by_hand) in pins.iter(world).filter(|(_, child_of, _)| child_of.parent() == cloth) {
            (if is_by_hand { &mut added } else { &mut kept }).extend(anchors.0.iter().map(|&(particle, _)| particle));
        }
        kept.sort_unstable();
        let particles = |pin: &Vec<u32>| body.particles_for(&Vec::from_iter(pin.iter().map(|&vertex| vertex as usize)));
        let released = entry.pinned.iter().flat_map(particles).filter(|particle| kept.binary_search(particle).is_err());
        let carried = world.get::<Transform>(cloth)?.translation;
        // A scene's cloth is whole.
        let sources = &body.particles[..body.particles.len() - body.model.origins().len()];
        let followers = Rows::collect(body.rest().len(), sources.iter().copied().zip(0..));
        let spot = |particle: usize| Spot::new(body, &followers, particle, carried);
        Some(Self { released: released.map(spot).collect(), added: added.into_iter().map(spot).collect() })
    }

    /// As a scene file can say it: each added pin carries its vertex from rest to its place among `positions`.
    pub fn write_into(&self, entry: &mut ClothEntry, positions: &[Vec3]) {
        let (mut pins, released) =
            (Vec::new(), BTreeSet::from_iter(self.released.iter().flat_map(|spot| &spot.vertices)));
        for pin in &entry.pins {
            let selected = pin.selector.vertices(&entry.mesh, &entry.model.surface);
            let held: Vec<u32> = selected.iter().copied().filter(|vertex| !released.contains(vertex)).collect();
            if held.len() == selected.len() {
                pins.push(pin.clone());
            } else if !held.is_empty() {
                pins.push(PinEntry { selector: Selector::Vertices(held), ..pin.clone() });
            }
        }
        let by_hand = |spot: &Spot| PinEntry {
            selector: Selector::Vertices(spot.vertices.clone()),
            path: spot.travel(positions),
            follow: None,
        };
        // The lips of a slit are one vertex in the file.
        let mut seen = BTreeSet::new();
        let latest = Vec::from_iter(self.added.iter().rev().filter(|&spot| seen.insert(&spot.vertices)));
        pins.extend(latest.into_iter().rev().map(by_hand));
        entry.set_pins(pins);
    }

    /// To a `cloth` just spawned from `entry`, at the vertices nearest to the edited ones at rest. Returns the added pins.
    pub fn apply(&self, world: &mut World, cloth: Entity, entry: &ClothEntry) -> Vec<Entity> {
        let vertices = entry.mesh.shape.vertices();
        let nearest = |spot: &Spot| {
            let distance = |&vertex: &usize| to_vec3(vertices[vertex]).distance(spot.rest);
            let unmoved =
                spot.vertices.iter().map(|&it| it as usize).find(|it| *it < vertices.len() && distance(it) == 0.0);
            unmoved.or_else(|| (0..vertices.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))))
        };
        let particle = |spot: &Spot| world.get::<ClothBody>(cloth)?.particle_of(nearest(spot)?);
        let released: BTreeSet<usize> = self.released.iter().filter_map(particle).collect();
        for (mut anchors, _) in
            world.query::<(&mut Anchors, &ChildOf)>().iter_mut(world).filter(|(_, of)| of.parent() == cloth)
        {
            anchors.0.retain(|(particle, _)| !released.contains(particle));
        }
        self.added.iter().filter_map(nearest).map(|vertex| world.spawn(hand_pin(cloth, vertex)).id()).collect()
    }
}
