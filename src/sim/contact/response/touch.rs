//! One contact at a time, for the responses that push the cloth and the free bodies directly.

use crate::sim::bodies::rigid::Rigid;
use crate::sim::contact::response::bodies::End;
use crate::sim::contact::{Contact, ContactSet};
use crate::sim::linear::Vec3a;
use crate::sim::system::System;

/// A contact, with its ends on free bodies. What impulses have done to those so far is in their `delta`.
#[derive(Clone, Copy)]
pub struct Touch<'a> {
    pub contact: &'a Contact,
    ends: &'a [End],
}

impl<'a> Touch<'a> {
    /// Takes the ends of the contact at `place` off the front of `ends`.
    #[inline(always)]
    pub fn next(contact: &'a Contact, place: [usize; 2], ends: &mut &'a [End]) -> Self {
        let own;
        (own, *ends) = ends.split_at(ends.iter().take_while(|end| end.contact == place).count());
        Self { contact, ends: own }
    }

    /// Adds the bodies' part to a relative `motion`.
    #[inline(always)]
    pub fn with_bodies(&self, motion: Vec3a, system: &System) -> Vec3a {
        let part = |end: &End| end.point.motion(&system.bodies.list[end.point.body].delta) * end.weight;
        self.ends.iter().fold(motion, |sum, end| sum + part(end))
    }

    /// What the bodies add to the inverse of the contact's mass, 1/kg.
    #[inline(always)]
    pub fn mobility_of_bodies(&self, system: &System) -> f32 {
        let part = |end: &End| end.weight.powi(2) * system.bodies.list[end.point.body].mobility_at(end.point.arm);
        self.ends.iter().map(part).sum()
    }

    #[inline(always)]
    pub fn mass(&self, system: &System) -> f32 {
        self.contact.mass / (1.0 + self.contact.mass * self.mobility_of_bodies(system))
    }

    #[inline(always)]
    pub fn apply(&self, system: &mut System, field: &mut [Vec3a], impulse: Vec3a) {
        self.contact.terms().for_each(|(row, weight)| field[row] += impulse * (weight * system.mobility[row]));
        self.push_bodies(system, impulse);
    }

    #[inline(always)]
    pub fn push_bodies(&self, system: &mut System, impulse: Vec3a) {
        for End { point, weight, .. } in self.ends {
            let Rigid { delta, inverse, .. } = &mut system.bodies.list[point.body];
            *delta += *inverse * point.wrench(impulse * *weight);
        }
    }
}

pub fn with_ends<'a>(sets: &'a [ContactSet], mut ends: &'a [End]) -> impl Iterator<Item = Touch<'a>> {
    let numbered = sets.iter().enumerate().flat_map(|(index, set)| {
        set.contacts.iter().enumerate().map(move |(place, contact)| (contact, [index, place]))
    });
    numbered.map(move |(contact, place)| Touch::next(contact, place, &mut ends))
}
