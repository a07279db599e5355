//! Contacts as springs inside an implicit solve.
//!
//! A contact's stiffness follows its mass, so that light and heavy cloth sink by the same tiny
//! amount and the matrix is equally easy to solve. But a table's corner bears far more than the
//! weight of the vertices on it, so a vertex whose contacts are pressed too far in has them boosted.

use super::closest::Meeting;
use super::{Contacts, all_mut};
use crate::sim::linear::{Block, Coupling, Vec3a};
use crate::sim::system::System;

/// `k h²/m`. Ten times this jitters, and a tenth lets cloth sink in.
const STIFFNESS: f32 = 300.0;
/// The boost is set so that a load takes up this share of the thickness.
const LOADED_OVERLAP: f32 = 0.3;
const MOST_BOOST: f32 = 1000.0;
/// What is left of a boost after a step that does not need it.
const BOOST_DECAY: f32 = 0.9;
/// A contact that overlaps by more than this share of its thickness calls for another solve.
const UNSETTLED_OVERLAP: f32 = 0.5;
/// So does this share of all the force being wrong: pulling, or without its friction.
const UNSETTLED_FORCE: f32 = 0.25;

#[derive(Default)]
pub struct Scratch {
    blocks: Vec<Block>,
    couplings: Vec<Coupling>,
    /// Whether the latest solve's forces were far from consistent.
    is_unsettled: bool,
}

impl Contacts {
    /// Adds the contacts' forces at `x` to `system`, and `weight` times `−∂f/∂x` to its matrix. Returns their energy.
    pub fn assemble(&mut self, system: &mut System, x: &[Vec3a], weight: f32) -> f64 {
        let Self { partners, start, h, boosts, springs: Scratch { blocks, couplings, .. }, .. } = self;
        blocks.clear();
        couplings.clear();
        let mut energy = 0.0;
        for contact in all_mut(partners).filter(|contact| contact.is_active) {
            let boost = contact.terms().map(|(row, weight)| boosts[row] * weight.abs()).sum::<f32>()
                / contact.weights.iter().map(|weight| weight.abs()).sum::<f32>();
            let boost = if contact.meeting == Meeting::Buried { 1.0 } else { boost };
            contact.stiffness = boost * STIFFNESS * contact.mass / (*h * *h);
            let shift = contact.shift(start, x);
            contact.limit_friction(shift);
            energy += contact.energy(shift);

            let (force, block) = (contact.total_force(shift), contact.block() * weight);
            let free = contact.terms().filter(|&(row, weight)| weight != 0.0 && system.mobility[row] > 0.0);
            for (place, (row, weight)) in free.clone().enumerate() {
                system.force[row] += force * weight;
                *system.matrix.diagonal_mut(row) += block * (weight * weight);
                let with = |(other, factor): (usize, f32)| Coupling::new([row, other], blocks.len(), weight * factor);
                couplings.extend(free.clone().take(place).map(with));
            }
            if contact.count > 1 {
                blocks.push(block);
            }
        }
        system.matrix.couple(couplings.iter().copied(), blocks);
        energy
    }

    /// The energy at `x` of the springs last assembled.
    pub fn energy(&self, x: &[Vec3a]) -> f64 {
        self.all()
            .filter(|contact| contact.is_active)
            .map(|contact| contact.energy(contact.shift(&self.start, x)))
            .sum()
    }

    /// Reads the forces off a solve that ended at `x`, and detects again.
    pub fn update(&mut self, system: &System, x: &[Vec3a]) {
        let Self { partners, start, h, boosts, springs, .. } = self;
        let (mut total, mut wrong) = (0.0, 0.0);
        for contact in all_mut(partners).filter(|contact| contact.is_active) {
            let force = contact.stiffness * contact.overlap(contact.shift(start, x));
            total += force.abs();
            if force < 0.0 || (contact.force == 0.0 && contact.friction > 0.0) {
                wrong += force.abs();
            }
            contact.force = force.max(0.0);
            let boost = force * *h * *h / (STIFFNESS * contact.mass * LOADED_OVERLAP * contact.thickness);
            if boost > 1.0 && contact.meeting != Meeting::Buried {
                contact.terms().for_each(|(row, _)| boosts[row] = boosts[row].max(boost.min(MOST_BOOST)));
            }
        }
        springs.is_unsettled = wrong > UNSETTLED_FORCE * total;
        self.detect(system, x);
    }

    /// How many solves a step should take before it accepts `x`, where the latest update was.
    pub fn solves_wanted(&self, x: &[Vec3a]) -> u32 {
        let is_deep = |contact: &super::Contact| {
            let overlap = contact.overlap(contact.shift(&self.start, x));
            contact.meeting == Meeting::Near && overlap > UNSETTLED_OVERLAP * contact.thickness
        };
        if self.has_hits() {
            u32::MAX
        } else if self.springs.is_unsettled || self.all().any(is_deep) {
            3
        } else {
            1
        }
    }

    /// The kinetic energy that the contacts must take from cloth that would coast to `x`, J.
    pub fn impact(&self, x: &[Vec3a]) -> f64 {
        let energies = self.all().map(|contact| {
            let closing = contact.overlap(contact.shift(&self.start, x)) - contact.depth.max(0.0);
            f64::from(0.5 * contact.mass * (closing.max(0.0) / self.h).powi(2))
        });
        energies.sum()
    }

    /// At most this much work was done on cloth that ends at `x`, by moving it and by easing it out, J.
    pub fn work(&self, x: &[Vec3a]) -> f64 {
        let works = self.all().map(|contact| {
            let opening = contact.normal.dot(contact.shift(&self.start, x)).max(0.0);
            let carried =
                contact.normal.dot(contact.carry).max(0.0) + contact.friction * contact.across(contact.carry).norm();
            f64::from(contact.force * (opening + carried))
        });
        works.sum()
    }

    /// Stores the friction of a step that ends at `x`. Were it to start from nothing each step, cloth would creep.
    pub fn finish(&mut self, x: &[Vec3a]) {
        let Self { partners, start, boosts, .. } = self;
        for contact in all_mut(partners) {
            contact.grip = contact.limit_friction(contact.shift(start, x));
        }
        boosts.iter_mut().for_each(|boost| *boost = (*boost * BOOST_DECAY).max(1.0));
    }
}
