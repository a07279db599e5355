//! The safety net: mends the hits that a step has left, so that nothing passes through.
//!
//! First it pushes each hit apart. If hits keep coming, the vertices in them are merged into zones
//! that move by one translation, inside which nothing can meet (Provot, 1997; Bridson, Fedkiw and
//! Anderson, 2002). Zones only grow, so this ends. A free body feels the pushes, but not the zones.

use crate::sim::contact::narrow_phase::closest::SweepResult;
use crate::sim::contact::response::touch::Touch;
use crate::sim::contact::tolerances::LEAST_GAP;
use crate::sim::contact::{ContactSet, Contacts, Role};
use crate::sim::linear::Vec3a;
use crate::sim::system::{State, System};
use crate::sim::union_find::UnionFind;

const PUSH_ROUNDS: u32 = 8;
const PASSES: u32 = 4;
/// After this many rounds of merging, the whole island becomes one zone.
const ZONE_ROUNDS: u32 = 24;

#[derive(Clone, Default)]
pub struct Zones {
    groups: UnionFind,
    /// The move of the obstacle or the pin that a row is held by, which its whole zone must follow.
    anchors: Vec<Option<Vec3a>>,
    /// By the zone's root.
    totals: Vec<Total>,
}

#[derive(Clone, Copy, Default)]
struct Total {
    rows: u32,
    mass: f32,
    /// `Σ m Δx`
    moment: Vec3a,
    anchor: Option<Vec3a>,
}

impl Contacts {
    /// Moves `state`, where the latest detection ended, until it has no hits. Returns whether it had any.
    pub fn resolve_impact_zones(&mut self, system: &mut System, state: &mut State) -> bool {
        self.mend(system, state, self.h.recip())
    }

    /// The same, where a push adds `kick` times its length to the velocity.
    pub(crate) fn mend(&mut self, system: &mut System, state: &mut State, kick: f32) -> bool {
        if !self.has_hits() {
            return false;
        }
        // Features that are pushed very close may slip past each other unseen.
        self.sets.iter_mut().filter(|set| set.role == Role::Itself).for_each(|set| set.suspects.add_all());
        for _ in 0..PUSH_ROUNDS {
            system.bodies.clear_deltas();
            (0..PASSES).for_each(|_| self.push_apart(system, state, kick));
            system.bodies.displace(&mut state.x);
            system.bodies.kick(kick, &mut state.v);
            self.pose_on_bodies(&system.bodies);
            self.detect(system, &state.x);
            if !self.has_hits() {
                return true;
            }
        }
        self.zones.reset(system, &self.start, &state.x);
        for round in 0.. {
            if !self.grow_zones(round >= ZONE_ROUNDS) {
                break;
            }
            self.zones.translate(system, &self.start, state, self.h);
            self.detect(system, &state.x);
        }
        // What is left is caught between obstacles or pins that move differently.
        for set in &mut self.sets {
            set.contacts
                .iter()
                .filter(|contact| contact.sweep == SweepResult::Hit)
                .for_each(|hit| set.suspects.add(hit));
        }
        true
    }

    /// One pass over the contacts. One that is no hit only refuses to be made one by the pushes around it.
    fn push_apart(&mut self, system: &mut System, state: &mut State, kick: f32) {
        let mut ends = &self.ends[..];
        for (set, ContactSet { contacts, body, load, .. }) in self.sets.iter_mut().enumerate() {
            for (place, contact) in contacts.iter().enumerate() {
                let touch = Touch::next(contact, [set, place], &mut ends);
                let goal = match contact.sweep {
                    SweepResult::Hit => LEAST_GAP * contact.thickness,
                    SweepResult::Near => (LEAST_GAP * contact.thickness).min(contact.start_gap),
                    SweepResult::Buried => continue,
                };
                let shift = touch.with_bodies(contact.shift(&self.start, &state.x), system);
                let short = goal - contact.start_gap - contact.normal.dot(shift);
                if short > 0.0 {
                    let own: f32 = contact.terms().map(|(row, weight)| weight * weight * system.mobility[row]).sum();
                    let mobility = own + touch.mobility_of_bodies(system);
                    for (row, weight) in contact.terms() {
                        let push = contact.normal * (short * weight * system.mobility[row] / mobility);
                        state.x[row] += push;
                        state.v[row] += push * kick;
                    }
                    if system.pin_loads.is_on {
                        let push = contact.normal * (short / mobility);
                        touch.push_bodies(system, push);
                        load.react(contact, push * (kick / self.h), body.as_ref(), system, [&self.start, &state.x]);
                    }
                }
            }
        }
    }

    /// Returns whether any zone has changed.
    fn grow_zones(&mut self, merge_all: bool) -> bool {
        let (Zones { groups, anchors, .. }, mut has_grown) = (&mut self.zones, false);
        for set in &self.sets {
            for hit in set.contacts.iter().filter(|contact| contact.sweep == SweepResult::Hit) {
                hit.terms().for_each(|(row, _)| has_grown |= groups.join(hit.nodes[0], row as u32));
                let anchor = &mut anchors[hit.nodes[0] as usize];
                if set.body.is_some() && anchor.is_none() {
                    (*anchor, has_grown) = (Some(hit.carry), true);
                }
            }
        }
        if merge_all && has_grown {
            (1..anchors.len() as u32).for_each(|row| _ = groups.join(0, row));
        }
        has_grown
    }
}

impl Zones {
    fn reset(&mut self, system: &System, start: &[Vec3a], x: &[Vec3a]) {
        self.groups.reset(x.len());
        self.anchors.clear();
        self.anchors.extend((0..x.len()).map(|row| (system.mobility[row] == 0.0).then(|| x[row] - start[row])));
    }

    /// Moves each zone as its slowest anchor moves, or else as its centre of mass does.
    fn translate(&mut self, system: &System, start: &[Vec3a], state: &mut State, h: f32) {
        self.totals.clear();
        self.totals.resize(start.len(), Total::default());
        for (row, &mass) in system.elements.masses.iter().enumerate() {
            let total = &mut self.totals[self.groups.root(row as u32) as usize];
            total.rows += 1;
            total.mass += mass;
            total.moment += (state.x[row] - start[row]) * mass;
            let anchors = total.anchor.into_iter().chain(self.anchors[row]);
            total.anchor = anchors.min_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared()));
        }
        for row in (0..start.len()).filter(|&row| system.mobility[row] > 0.0) {
            let Total { rows, mass, moment, anchor } = self.totals[self.groups.root(row as u32) as usize];
            if rows > 1 || anchor.is_some() {
                let shared = anchor.unwrap_or(moment * mass.recip());
                (state.x[row], state.v[row]) = (start[row] + shared, shared * h.recip());
            }
        }
    }
}
