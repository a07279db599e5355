//! A click pins or unpins a vertex, and a drag brushes pins on or off, in every copy.

use std::collections::{BTreeMap, BTreeSet};

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::options::{ToolOptions, size_of};
use crate::plugin::{Anchors, ClothBody};
use crate::sandbox::hover::Picker;
use crate::sandbox::pointer::{Hand, HandPin, Press, Thing, hand_pins};
use crate::sandbox::session::{Session, Tool};
use crate::scene::{self, Part};

/// The brush touches the cloth once in this many pixels of its way, and at most this often in a frame.
const DAB_SPACING: f32 = 5.0;
const MOST_DABS: usize = 100;
/// The brush stops at this many on one cloth. In a saved scene each is a pin of its own, with its own path.
const MOST_PINS: usize = 2000;

#[derive(SystemParam)]
pub struct Pins<'w, 's> {
    commands: Commands<'w, 's>,
    cloths: Query<'w, 's, (Entity, &'static Part, &'static ClothBody)>,
    anchors: Query<'w, 's, (&'static mut Anchors, &'static ChildOf, Has<HandPin>)>,
}

impl Pins<'_, '_> {
    /// Pins those of the `particles` that are free, in each copy of the scene's cloth of this `number`.
    /// They share one pin, since every pin costs time in every tick. Returns the new pins.
    fn pin(&mut self, number: usize, particles: &BTreeSet<usize>) -> Vec<Entity> {
        let mut pins = Vec::new();
        for (cloth, _, body) in self.cloths.iter().filter(|(_, part, _)| part.cloth == number) {
            let mut free = particles.clone();
            let own = self.anchors.iter().filter(|(_, child_of, _)| child_of.parent() == cloth);
            own.flat_map(|(anchors, ..)| &anchors.0).for_each(|(held, _)| _ = free.remove(held));
            let vertices = Vec::from_iter(free.into_iter().filter_map(|particle| body.vertex_of(particle)));
            if !vertices.is_empty() {
                pins.push(self.commands.spawn(hand_pins(cloth, vertices)).id());
            }
        }
        pins
    }

    fn unpin(&mut self, number: usize, particles: &BTreeSet<usize>) {
        for (mut anchors, child_of, _) in &mut self.anchors {
            let is_own = self.cloths.get(child_of.parent()).is_ok_and(|(_, part, _)| part.cloth == number);
            if is_own && anchors.0.iter().any(|(held, _)| particles.contains(held)) {
                anchors.0.retain(|(held, _)| !particles.contains(held));
            }
        }
    }

    /// Takes a pinned particle from whatever held it, so that it can move alone. Returns its pin in each copy.
    pub fn single_out(&mut self, number: usize, particle: usize) -> Vec<Entity> {
        let alone = BTreeSet::from([particle]);
        self.unpin(number, &alone);
        self.pin(number, &alone)
    }

    /// How many pins a saved scene would give that cloth, in the copy that has most.
    fn count(&self, number: usize) -> usize {
        let count = |(cloth, ..): (Entity, &Part, &ClothBody)| {
            let own = self.anchors.iter().filter(|(_, child_of, _)| child_of.parent() == cloth);
            own.map(|(anchors, _, is_by_hand)| if is_by_hand { anchors.0.len() } else { 1 }).sum()
        };
        self.cloths.iter().filter(|(_, part, _)| part.cloth == number).map(count).max().unwrap_or(0)
    }

    fn set(&mut self, number: usize, particles: &BTreeSet<usize>, are_pinned: bool) {
        if are_pinned { _ = self.pin(number, particles) } else { self.unpin(number, particles) }
    }
}

/// Whether a press is the pin tool's. Shift or Ctrl lends that to the tools that have no other use for a drag.
pub fn is_pinning(press: &Press, tool: Tool) -> bool {
    let is_lent = press.has_modifier && matches!(tool, Tool::Drag | Tool::Throw | Tool::Fan);
    matches!(press.thing, Some(Thing::Vertex { .. })) && (tool == Tool::Pin || is_lent)
}

pub fn toggle_and_brush(
    (mut hand, session, options): (ResMut<Hand>, Res<Session>, Res<ToolOptions>),
    picker: Picker,
    mut pins: Pins,
) {
    let Some(press) = hand.press.filter(|press| is_pinning(press, session.tool) && hand.hold.is_none()) else { return };
    if let (Some(Thing::Vertex { part, particle, is_pinned }), true) = (press.thing, press.is_click()) {
        pins.set(part.cloth, &[particle].into(), !is_pinned);
    }
    let [from, to] = press.sweep;
    if !press.has_moved || from == to {
        return;
    }
    let dabs = ((from.distance(to) / DAB_SPACING).ceil() as usize).clamp(1, MOST_DABS);
    let mut touched = BTreeMap::<Part, Vec<usize>>::new();
    for (part, particle) in (0..=dabs).filter_map(|dab| picker.vertex_at(from.lerp(to, dab as f32 / dabs as f32))) {
        touched.entry(part).or_default().push(particle);
    }
    let (radius, mut brushed) = (options.brush_radius * size_of(&session.scene), BTreeMap::<_, BTreeSet<_>>::new());
    for (_, part, body) in &pins.cloths {
        let near = touched.get(part).into_iter().flat_map(|seeds| body.model.within(seeds, radius));
        brushed.entry(part.cloth).or_default().extend(near.map(|(particle, _)| particle));
    }
    let unpins = options.brush_unpins && session.tool == Tool::Pin;
    for (number, particles) in brushed.into_iter().filter(|(_, particles)| !particles.is_empty()) {
        if unpins || pins.count(number) + particles.len() <= MOST_PINS {
            pins.set(number, &particles, !unpins);
        } else {
            hand.press = Some(Press { is_out_of_pins: true, ..press });
        }
    }
}

type Reanchored = (With<HandPin>, Changed<Anchors>);

pub fn remove_empty(mut commands: Commands, pins: Query<(Entity, &Anchors), Reanchored>) {
    pins.iter().filter(|(_, anchors)| anchors.0.is_empty()).for_each(|(pin, _)| commands.entity(pin).try_despawn());
}

/// A tick attaches new pins. None may come for long, in a pause, in slow motion or after a blow-up, and until then a new
/// pin would be neither drawn nor saved.
pub fn catch(world: &mut World, loose: &mut QueryState<(), (With<HandPin>, Without<Anchors>)>) {
    if loose.iter(world).next().is_some() {
        scene::tick(world, std::time::Duration::ZERO);
    }
}
