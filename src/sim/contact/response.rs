//! Contacts as springs inside an implicit solve.
//!
//! A contact's stiffness follows its mass, so that light and heavy cloth sink by the same tiny
//! amount and the matrix is equally easy to solve. But a table's corner bears far more than the
//! weight of the vertices on it, so a vertex whose contacts are pressed too far in has them boosted.

use super::closest::Meeting;
use super::{Contact, Contacts, all_mut};
use crate::sim::linear::{Block, Coupling, Vec3a};
use crate::sim::system::System;

/// `k h²/m`. Ten times this jitters, and a tenth lets cloth sink in.
const STIFFNESS: f32 = 300.0;
/// The most of that which rolling may add. More would stall the solve, which would raise the force, and so add more.
const MOST_ROLLING: f32 = 0.02;
/// The boost is set so that a load takes up this share of the thickness.
const LOADED_OVERLAP: f32 = 0.3;
const MOST_BOOST: f32 = 1000.0;
/// The most that a boost rises and falls by from step to step.
const BOOST_GROWTH: f32 = 2.0;
const BOOST_DECAY: f32 = 0.9;
/// A contact with an obstacle that two solves leave this far in has its boost raised at once, by this factor.
const OVERLOADED_OVERLAP: f32 = 0.7;
const OVERLOAD_GROWTH: f32 = 4.0;
/// After this many solves of a step, contacts that push are kept whether or not they are found again.
const KEEPING_SOLVES: u32 = 2;
/// A contact that overlaps by more than this share of its thickness calls for another solve.
const UNSETTLED_OVERLAP: f32 = 0.5;
/// So does this share of all the force being wrong: pulling, or without its friction.
const UNSETTLED_FORCE: f32 = 0.25;
/// But neither calls for more solves than this. Hits do.
const SETTLING_SOLVES: u32 = 3;

#[derive(Default)]
pub struct Scratch {
    blocks: Vec<Block>,
    couplings: Vec<Coupling>,
    /// The boost that each row asks for.
    needs: Vec<f32>,
    /// The pushes and the pulls on each row, N.
    loads: Vec<[f32; 2]>,
    /// Whether the latest solve's forces were far from consistent.
    is_unsettled: bool,
}

/// Before any boost, N/m.
fn plain_stiffness(contact: &Contact, h: f32) -> f32 {
    STIFFNESS * contact.mass / (h * h)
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
            contact.stiffness = boost * plain_stiffness(contact, *h);
            let shift = contact.shift(start, x);
            contact.limit_friction(shift);
            energy += contact.energy(shift);

            let (force, block) = (contact.total_force(shift), contact.block() * weight);
            let rolling = (contact.rolling * contact.force).min(MOST_ROLLING * plain_stiffness(contact, *h));
            let rolling = Block::outer(contact.normal) * (weight * rolling);
            let free = contact.terms().filter(|&(row, weight)| weight != 0.0 && system.mobility[row] > 0.0);
            for (place, (row, weight)) in free.clone().enumerate() {
                system.force[row] += force * weight;
                *system.matrix.diagonal_mut(row) += block * (weight * weight) + rolling;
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

    /// How much that energy can change from an `error` in the positions, J.
    pub fn rounding_noise(&self, error: f32) -> f64 {
        self.all().map(|contact| f64::from(error * (contact.stiffness * error + contact.force))).sum()
    }

    /// Reads the forces off the latest of a step's `solves`, which ended at `x`, and detects again.
    pub fn update(&mut self, system: &System, x: &[Vec3a], solves: u32) {
        let Self { partners, start, h, boosts, springs, .. } = self;
        let (mut total, mut wrong, loads) = (0.0, 0.0, &mut springs.loads);
        loads.clear();
        loads.resize(x.len(), [0.0; 2]);
        for contact in all_mut(partners).filter(|contact| contact.is_active) {
            let force = contact.stiffness * contact.overlap(contact.shift(start, x));
            total += force.abs();
            contact.terms().for_each(|(row, weight)| loads[row][usize::from(force < 0.0)] += (force * weight).abs());
            if force < 0.0 || (contact.force == 0.0 && contact.friction > 0.0) {
                wrong += force.abs();
            }
            // Between layers a deep overlap is more often a conflict than a load, and a boost would tear at the cloth.
            let is_overloaded = contact.force > 0.0
                && contact.bearing * force > OVERLOADED_OVERLAP * contact.thickness * contact.stiffness;
            if is_overloaded && contact.meeting != Meeting::Buried {
                let growth = if contact.is_between_layers() { 1.0 } else { OVERLOAD_GROWTH };
                let boost = (growth * contact.stiffness / plain_stiffness(contact, *h)).min(MOST_BOOST);
                contact.terms().for_each(|(row, _)| boosts[row] = boosts[row].max(boost));
            }
            contact.force = force.max(0.0);
        }
        // Where contacts outnumber the vertices, some push only against others that pull. That part is no load to rub with.
        for contact in all_mut(partners).filter(|contact| contact.force > 0.0) {
            let sum = |side: usize| contact.terms().map(|(row, weight)| loads[row][side] * weight.abs()).sum::<f32>();
            contact.bearing = (1.0 - sum(1) / sum(0)).max(0.0);
        }
        springs.is_unsettled = wrong > UNSETTLED_FORCE * total;
        self.search(system, x, solves >= KEEPING_SOLVES);
    }

    /// How many solves a step should take before it accepts `x`, where the latest update was.
    pub fn solves_wanted(&self, x: &[Vec3a]) -> u32 {
        let is_deep = |contact: &Contact| {
            let overlap = contact.overlap(contact.shift(&self.start, x));
            contact.meeting == Meeting::Near && overlap > UNSETTLED_OVERLAP * contact.thickness
        };
        if self.has_hits() {
            u32::MAX
        } else if self.springs.is_unsettled || self.all().any(is_deep) {
            SETTLING_SOLVES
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
        let Self { partners, start, h, boosts, springs: Scratch { needs, .. }, .. } = self;
        needs.clear();
        needs.resize(boosts.len(), 1.0);
        for contact in all_mut(partners) {
            contact.grip = contact.limit_friction(contact.shift(start, x));
            if contact.meeting != Meeting::Buried {
                let need = contact.bearing * contact.force
                    / (plain_stiffness(contact, *h) * LOADED_OVERLAP * contact.thickness);
                contact.terms().for_each(|(row, _)| needs[row] = needs[row].max(need));
            }
        }
        for (boost, need) in boosts.iter_mut().zip(needs) {
            *boost = need.clamp(*boost * BOOST_DECAY, *boost * BOOST_GROWTH).min(MOST_BOOST);
        }
    }
}
