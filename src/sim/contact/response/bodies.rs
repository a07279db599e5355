//! Contacts that move [free bodies](crate::sim::bodies), and the reactions on obstacles.
//!
//! A contact's shift is a weighted sum of moves. Some of them may be moves of points on bodies: the obstacle's surface,
//! with weight −1, and any of its particles that is pinned to a body. Those are the contact's *ends*.

use nalgebra::UnitQuaternion;

use crate::sim::bodies::free_body::Reaction;
use crate::sim::bodies::motion::Bodies;
use crate::sim::bodies::rigid::{BodyPoint, Placement, Rigid, narrow};
use crate::sim::contact::narrow_phase::closest::SweepResult;
use crate::sim::contact::shapes::body::Body;
use crate::sim::contact::tolerances::OPPOSED;
use crate::sim::contact::{Contact, ContactSet, Contacts, Obstacle, Pose};
use crate::sim::linear::{Block, Vec3a};
use crate::sim::system::System;

/// A pressing body counts as at most this many times a contact's mass. Beyond that, `f32` would lose the cloth's inertia.
const MOST_PRESS: f32 = 1e4;

#[derive(Clone, Copy)]
pub struct End {
    /// The contact's set, and its place there.
    pub contact: [usize; 2],
    pub point: BodyPoint,
    pub weight: f32,
    pub is_obstacle: bool,
}

/// A force and its torque about an obstacle's origin, or the impulses of the two.
#[derive(Clone, Copy, Default)]
pub struct Load {
    force: Vec3a,
    torque: Vec3a,
}

/// What a free body presses on a row with.
#[derive(Clone, Copy)]
pub struct Press {
    set: usize,
    normal: Vec3a,
    /// The body's mass, shared among its contacts, kg.
    mass: f32,
    is_opposed: bool,
}

/// `obstacle` between two shares of the way through its step. If it is on a body, that is in the same substep.
pub fn pose(obstacle: &Obstacle, span: [f32; 2], bodies: &Bodies) -> Body {
    let Some(Rigid { start, end, .. }) = obstacle.body.map(|body| &bodies.list[body]) else {
        return Body::new(obstacle, span);
    };
    let in_world = |placement: &Placement, local: Pose| Pose {
        position: placement.place(local.position.cast()).cast(),
        rotation: UnitQuaternion::cast(placement.rotation) * local.rotation,
        ..local
    };
    let local = obstacle.during(span);
    Body::new(&Obstacle { from: in_world(start, local.from), to: in_world(end, local.to), ..local }, [0.0, 1.0])
}

impl Contact {
    /// From an obstacle's `centres`, at the start and the end, to the cloth that ends at `x`. For a hit it is taken at
    /// the moment that the normal was, since cloth that has gone on through would give the push a false lever.
    fn arm(&self, centres: [Vec3a; 2], start: &[Vec3a], x: &[Vec3a]) -> Vec3a {
        let last = self.blend(|row| x[row]) - centres[1];
        let closing = -self.normal.dot(self.shift(start, x));
        if self.sweep != SweepResult::Hit || closing <= self.start_gap.max(0.0) {
            return last;
        }
        let first = self.blend(|row| start[row]) - centres[0];
        first + (last - first) * (self.start_gap.max(0.0) / closing)
    }

    fn point_on(&self, body: usize, bodies: &Bodies, start: &[Vec3a], x: &[Vec3a]) -> BodyPoint {
        let Rigid { start: first, end: last, .. } = &bodies.list[body];
        BodyPoint { body, arm: self.arm([first.centre, last.centre].map(narrow), start, x) }
    }
}

impl ContactSet {
    /// The free body that its obstacle is on.
    pub(crate) fn free_body(&self) -> Option<usize> {
        self.obstacle.as_ref()?.body
    }

    /// Whether any motion that it has comes from outside the solve.
    pub(crate) fn is_driven(&self) -> bool {
        self.obstacle.as_ref().is_none_or(|obstacle| obstacle.body.is_none() || obstacle.changes_by_itself())
    }
}

impl Contacts {
    /// Must follow any change of the bodies' travel, before the next search.
    pub fn pose_on_bodies(&mut self, bodies: &Bodies) {
        for set in &mut self.sets {
            if let Some(obstacle) = set.obstacle.as_ref().filter(|obstacle| obstacle.body.is_some()) {
                let posed = Some(pose(obstacle, self.span, bodies));
                set.is_searched &= set.body == posed;
                set.body = posed;
            }
        }
    }

    /// Lists the ends of the contacts just found at `x`.
    ///
    /// Friction takes a free body's surface to move along its tangent. The chord of a fast spin is shorter, and would
    /// spin a rolling ball up for ever.
    pub(crate) fn find_ends(&mut self, bodies: &Bodies, x: &[Vec3a]) {
        self.ends.clear();
        for (index, set) in self.sets.iter_mut().enumerate() {
            let body = set.free_body();
            if body.is_none() && !bodies.has_riders() {
                continue;
            }
            let is_driven = set.is_driven();
            for (place, contact) in set.contacts.iter_mut().enumerate() {
                let end = |point, weight, is_obstacle| End { contact: [index, place], point, weight, is_obstacle };
                if let Some(body) = body {
                    let point = contact.point_on(body, bodies, &self.start, x);
                    if !is_driven {
                        contact.carry += contact.across(point.motion(&bodies.list[body].travel) - contact.carry);
                    }
                    self.ends.push(end(point, -1.0, true));
                }
                let riders =
                    contact.terms().filter_map(|(row, weight)| Some(end(bodies.point_of(row)?, weight, false)));
                self.ends.extend(riders);
            }
        }
    }

    /// Moves the obstacles' side of each contact, as this `share` of each body's `delta` does in the substep.
    pub fn follow_bodies(&mut self, bodies: &Bodies, share: f32) {
        for &End { contact: [set, place], point, .. } in self.ends.iter().filter(|end| end.is_obstacle) {
            self.sets[set].contacts[place].carry += point.motion(&bodies.list[point.body].delta) * (share * self.h);
        }
    }

    /// Finds the rows that a free body presses against another obstacle. Both contacts there must stop the body's mass.
    pub(crate) fn find_presses(&mut self, bodies: &Bodies) {
        let Self { sets, presses, start, .. } = self;
        presses.clear();
        if bodies.is_empty() {
            return;
        }
        let active =
            || sets.iter().enumerate().map(|(index, set)| (index, set, set.contacts.iter().filter(|it| it.is_active)));
        for (set, own, contacts) in active() {
            let Some(body) = own.free_body() else { continue };
            let mass = bodies.list[body].mass.m11 as f32 / contacts.clone().count() as f32;
            for contact in contacts {
                presses.resize(start.len(), None);
                let press = Press { set, normal: contact.normal, mass, is_opposed: false };
                contact.terms().for_each(|(row, _)| _ = presses[row].get_or_insert(press));
            }
        }
        for (set, _, contacts) in active().filter(|(_, set, _)| set.obstacle.is_some()) {
            for (contact, (row, _)) in contacts.flat_map(|contact| contact.terms().map(move |term| (contact, term))) {
                if let Some(Some(press)) = presses.get_mut(row) {
                    press.is_opposed |= press.set != set && press.normal.dot(contact.normal) < -OPPOSED;
                }
            }
        }
    }

    /// Adds the bodies' part of the springs that have been assembled at `x`, for a step of length `tau`.
    ///
    /// `rolling` gives the stiffness that a contact has added to each of its rows against tilting.
    pub(crate) fn tie_bodies(&self, system: &mut System, x: &[Vec3a], tau: f32, rolling: impl Fn(&Contact) -> Block) {
        let System { bodies, ties, mobility, .. } = system;
        for ends in self.ends.chunk_by(|a, b| a.contact == b.contact) {
            let contact = &self.sets[ends[0].contact[0]].contacts[ends[0].contact[1]];
            if !contact.is_active {
                continue;
            }
            let (force, block) = (contact.total_force(contact.shift(&self.start, x)), contact.block() * (tau * tau));
            for end in ends {
                bodies.list[end.point.body].rhs += end.point.wrench(force * (end.weight * tau));
                ends.iter()
                    .for_each(|other| bodies.couple(end.point, other.point, block * (end.weight * other.weight)));
                // Tied to the body and not to the ground, so that it takes no momentum.
                let rolling = if end.is_obstacle && contact.rolling > 0.0 { rolling(contact) } else { Block::ZERO };
                for (row, weight) in contact.terms().filter(|&(row, weight)| weight != 0.0 && mobility[row] > 0.0) {
                    ties.add(row, end.point, block * (weight * end.weight) - rolling);
                    if rolling != Block::ZERO {
                        bodies.couple(end.point, end.point, rolling);
                    }
                }
            }
        }
    }

    /// Notes what the springs exert on the obstacles and the pins, after a solve has ended at `x` by a change of velocity `delta`.
    ///
    /// `rolling` gives the force of a contact's stiffness against tilting, for each m/s of that change.
    pub(crate) fn note_reactions(
        &mut self,
        system: &mut System,
        [x, delta]: [&[Vec3a]; 2],
        rolling: impl Fn(&Contact) -> Block,
    ) {
        for set in &mut self.sets {
            let body = set.free_body();
            set.load = Load::default();
            for contact in set.contacts.iter().filter(|contact| contact.is_active) {
                let mut force = contact.total_force(contact.shift(&self.start, x));
                if contact.rolling > 0.0 {
                    let point = body.map(|body| contact.point_on(body, &system.bodies, &self.start, x));
                    let own = point.map_or(Vec3a::ZERO, |point| point.motion(&system.bodies.list[point.body].delta));
                    let free = contact.terms().filter(|&(row, weight)| weight != 0.0 && system.mobility[row] > 0.0);
                    free.for_each(|(row, _)| force -= rolling(contact) * (delta[row] - own));
                }
                set.load.react(contact, force, set.body.as_ref(), system, [&self.start, x]);
            }
        }
    }

    /// Adds the substep's reactions to the step's.
    pub fn keep_reactions(&mut self) {
        for ContactSet { load, impulse, .. } in &mut self.sets {
            let Load { force, torque } = std::mem::take(load);
            *impulse = Load { force: impulse.force + force * self.h, torque: impulse.torque + torque * self.h };
        }
    }

    /// The mean reaction on each obstacle in a step of length `dt`, in the order that they were given in.
    pub fn reactions(&self, dt: f32) -> impl Iterator<Item = Reaction> {
        self.sets.iter().filter(|set| set.obstacle.is_some()).map(move |ContactSet { impulse, .. }| Reaction {
            force: (impulse.force * dt.recip()).into(),
            torque: (impulse.torque * dt.recip()).into(),
        })
    }
}

impl Press {
    /// Of a body that presses `contact` against something, kg; zero if none does.
    pub fn mass_on(presses: &[Option<Self>], contact: &Contact) -> f32 {
        let opposed = contact.terms().filter_map(|(row, _)| presses.get(row).copied()?.filter(|it| it.is_opposed));
        opposed.map(|press| press.mass).fold(0.0, f32::max).min(MOST_PRESS * contact.mass)
    }
}

impl Load {
    /// Takes the reaction to a contact's `force` on cloth that goes from `start` to `x`. Pins take their share of the force.
    pub fn react(
        &mut self,
        contact: &Contact,
        force: Vec3a,
        obstacle: Option<&Body>,
        System { mobility, pin_loads, .. }: &mut System,
        [start, x]: [&[Vec3a]; 2],
    ) {
        if let Some(obstacle) = obstacle {
            self.force -= force;
            self.torque -= contact.arm(obstacle.frames.map(|frame| frame.place(Vec3a::ZERO)), start, x).cross(force);
        }
        let pinned = contact.terms().filter(|&(row, _)| mobility[row] == 0.0);
        pinned.for_each(|(row, weight)| pin_loads.forces[row] += force * weight);
    }
}
