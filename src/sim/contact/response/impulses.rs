//! Contact for the explicit methods, whose steps are short enough to be corrected afterwards.
//!
//! Each contact gets the least impulse that stops it closing, and friction up to `μ` times that.
//! This is done once for the step's displacements and once for the velocities, since most methods
//! do not make one a multiple of the other.

use crate::sim::contact::narrow_phase::closest::SweepResult;
use crate::sim::contact::tolerances::RESTING_OVERLAP;
use crate::sim::contact::{Contact, Contacts, all_mut};
use crate::sim::linear::Vec3a;
use crate::sim::system::{State, System};

const PASSES: u32 = 3;
/// The most that cloth inside an obstacle is pushed by, m/s².
const EASING_ACCELERATION: f32 = 300.0;

impl Contacts {
    /// Corrects a substep that took no notice of contact. Returns whether it needed the safety net.
    pub fn project(&mut self, system: &System, state: &mut State) -> bool {
        self.detect(system, &state.x);
        self.sets.iter_mut().for_each(|set| set.grazes.finish());
        // What is inside is only urged out, since an impulse without limit could tear the cloth.
        for contact in self.all().filter(|contact| contact.sweep == SweepResult::Buried && !contact.is_pinched) {
            let speed = contact.normal.dot(contact.blend(|row| state.v[row]) - contact.carry * self.h.recip());
            let change = (contact.depth / self.h - speed).clamp(0.0, EASING_ACCELERATION * self.h);
            apply(contact, system, &mut state.v, contact.normal * (change * contact.mass));
        }
        // And two opposed ones would shoot it out sideways.
        for set in &mut self.sets {
            set.contacts.retain(|contact| !contact.is_pinched && contact.sweep != SweepResult::Buried);
        }
        if self.all().next().is_none() {
            return false;
        }
        let Self { sets, start, h, impulses, .. } = self;
        let State { x, v } = state;
        let all = || sets.iter().flat_map(|set| &set.contacts);
        let room = |contact: &Contact| (contact.start_gap - (1.0 - RESTING_OVERLAP) * contact.thickness).max(0.0);
        solve(all, impulses, system, x, |contact, x| contact.shift(start, x) + contact.normal * room(contact));
        // Cloth that is too close is moved out, and given no speed.
        for contact in all().filter(|contact| contact.start_gap < (1.0 - 2.0 * RESTING_OVERLAP) * contact.thickness) {
            let overlap = contact.overlap(contact.shift(start, x)).min(contact.depth);
            apply(contact, system, x, contact.normal * (overlap.max(0.0) * contact.mass));
        }
        solve(all, impulses, system, v, |contact, v| contact.blend(|row| v[row]) - contact.carry * h.recip());
        all_mut(sets).zip(&*impulses).for_each(|(contact, (push, _))| contact.force = push / *h);
        if !self.has_hits() && !self.sets.iter().any(|set| set.has_features) {
            return false;
        }
        self.detect(system, &state.x);
        // Over so short a step, even a small push would be a great speed.
        self.mend(system, state, 0.0)
    }
}

/// Projected Gauss-Seidel on `field`, where `relative` gives the motion that each contact must stop.
fn solve<'a, I: Iterator<Item = &'a Contact>>(
    contacts: impl Fn() -> I,
    impulses: &mut Vec<(f32, Vec3a)>,
    system: &System,
    field: &mut [Vec3a],
    relative: impl Fn(&Contact, &[Vec3a]) -> Vec3a,
) {
    impulses.clear();
    impulses.extend(contacts().map(|_| (0.0, Vec3a::ZERO)));
    for _ in 0..PASSES {
        for (contact, (push, drag)) in contacts().zip(&mut *impulses) {
            let momentum = relative(contact, field) * contact.mass;
            let new_push = (*push - contact.normal.dot(momentum)).max(0.0);
            let sticking = *drag - contact.across(momentum);
            let new_drag = sticking * (contact.friction * new_push / sticking.norm().max(f32::MIN_POSITIVE)).min(1.0);
            apply(contact, system, field, contact.normal * (new_push - *push) + new_drag - *drag);
            (*push, *drag) = (new_push, new_drag);
        }
    }
}

fn apply(contact: &Contact, system: &System, field: &mut [Vec3a], impulse: Vec3a) {
    contact.terms().for_each(|(row, weight)| field[row] += impulse * (weight * system.mobility[row]));
}
