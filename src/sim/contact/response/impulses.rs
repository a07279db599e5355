//! Contact for the explicit methods, whose steps are short enough to be corrected afterwards.
//!
//! Each contact gets the least impulse that stops it closing, and friction up to `μ` times that.
//! This is done once for the step's displacements and once for the velocities, since most methods
//! do not make one a multiple of the other. A free body takes the reaction to both.

use crate::sim::contact::narrow_phase::closest::SweepResult;
use crate::sim::contact::response::touch::{Touch, with_ends};
use crate::sim::contact::tolerances::RESTING_OVERLAP;
use crate::sim::contact::{Contact, ContactSet, Contacts, all_mut};
use crate::sim::linear::Vec3a;
use crate::sim::system::{State, System};

const PASSES: u32 = 3;
/// The most that cloth inside an obstacle is pushed by, m/s².
const EASING_ACCELERATION: f32 = 300.0;

impl Contacts {
    /// Corrects a substep that took no notice of contact. Returns whether it needed the safety net.
    pub fn project(&mut self, system: &mut System, state: &mut State) -> bool {
        self.detect(system, &state.x);
        self.sets.iter_mut().for_each(|set| set.grazes.finish(&mut set.suspects, self.h));
        if self.all().next().is_none() {
            return false;
        }
        self.urge_out(system, state);
        // Two opposed contacts would shoot cloth out sideways.
        for set in &mut self.sets {
            set.contacts.retain(|contact| !contact.is_pinched && contact.sweep != SweepResult::Buried);
        }
        if self.all().next().is_none() {
            return false;
        }
        self.find_ends(&system.bodies, &state.x);
        let Self { sets, start, h, impulses, ends, .. } = self;
        let State { x, v } = state;
        let all = || with_ends(sets, ends);
        let room = |contact: &Contact| (contact.start_gap - (1.0 - RESTING_OVERLAP) * contact.thickness).max(0.0);
        solve(all, impulses, system, x, |contact, x| contact.shift(start, x) + contact.normal * room(contact));
        // Cloth that is too close is moved out, and given no speed.
        for touch @ Touch { contact, .. } in all() {
            if contact.start_gap < (1.0 - 2.0 * RESTING_OVERLAP) * contact.thickness {
                let overlap = contact.overlap(touch.with_bodies(contact.shift(start, x), system)).min(contact.depth);
                touch.apply(system, x, contact.normal * (overlap.max(0.0) * touch.mass(system)));
            }
        }
        system.bodies.displace(x);
        solve(all, impulses, system, v, |contact, v| contact.blend(|row| v[row]) - contact.carry * h.recip());
        system.bodies.kick(1.0, v);
        all_mut(sets).zip(&*impulses).for_each(|(contact, (push, _))| contact.force = push / *h);
        if system.pin_loads.is_on {
            let mut impulses = impulses.iter();
            for ContactSet { contacts, body, load, .. } in sets {
                for (contact, &(push, drag)) in contacts.iter().zip(&mut impulses) {
                    load.react(contact, (contact.normal * push + drag) * h.recip(), body.as_ref(), system, [start, x]);
                }
            }
            self.pose_on_bodies(&system.bodies);
        }
        if !self.has_hits() && !self.sets.iter().any(|set| set.has_features) {
            return false;
        }
        self.detect(system, &state.x);
        // Over so short a step, even a small push would be a great speed.
        self.mend(system, state, 0.0)
    }

    /// What is inside is only urged out, since an impulse without limit could tear the cloth.
    fn urge_out(&mut self, system: &mut System, State { x, v }: &mut State) {
        let Self { sets, start, h, ends, .. } = self;
        system.bodies.clear_deltas();
        let mut ends = &ends[..];
        for (set, ContactSet { contacts, body, load, .. }) in sets.iter_mut().enumerate() {
            for (place, contact) in contacts.iter().enumerate() {
                let touch = Touch::next(contact, [set, place], &mut ends);
                if contact.sweep == SweepResult::Buried && !contact.is_pinched {
                    let velocity = touch.with_bodies(contact.blend(|row| v[row]) - contact.carry * h.recip(), system);
                    let change =
                        (contact.depth / *h - contact.normal.dot(velocity)).clamp(0.0, EASING_ACCELERATION * *h);
                    let impulse = contact.normal * (change * touch.mass(system));
                    touch.apply(system, v, impulse);
                    if system.pin_loads.is_on {
                        load.react(contact, impulse * h.recip(), body.as_ref(), system, [start, x]);
                    }
                }
            }
        }
        system.bodies.kick(1.0, v);
    }
}

/// Projected Gauss-Seidel on `field`, where `relative` gives the motion that each contact must stop.
fn solve<'a, I: Iterator<Item = Touch<'a>>>(
    touches: impl Fn() -> I,
    impulses: &mut Vec<(f32, Vec3a)>,
    system: &mut System,
    field: &mut [Vec3a],
    relative: impl Fn(&Contact, &[Vec3a]) -> Vec3a,
) {
    system.bodies.clear_deltas();
    impulses.clear();
    impulses.extend(touches().map(|_| (0.0, Vec3a::ZERO)));
    for _ in 0..PASSES {
        for (touch @ Touch { contact, .. }, (push, drag)) in touches().zip(&mut *impulses) {
            let momentum = touch.with_bodies(relative(contact, field), system) * touch.mass(system);
            let new_push = (*push - contact.normal.dot(momentum)).max(0.0);
            let sticking = *drag - contact.across(momentum);
            let new_drag = sticking * (contact.friction * new_push / sticking.norm().max(f32::MIN_POSITIVE)).min(1.0);
            touch.apply(system, field, contact.normal * (new_push - *push) + new_drag - *drag);
            (*push, *drag) = (new_push, new_drag);
        }
    }
}
