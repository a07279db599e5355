//! Contacts as springs inside an implicit solve.
//!
//! A contact's stiffness follows its mass, so that light and heavy cloth sink by the same tiny
//! amount and the matrix is equally easy to solve. But a table's corner bears far more than the
//! weight of the vertices on it, so the stiffness also follows the force that the cloth presses with.

use crate::sim::contact::narrow_phase::closest::SweepResult;
use crate::sim::contact::response::bodies::Press;
use crate::sim::contact::tolerances::LOADED_OVERLAP;
use crate::sim::contact::{Contact, ContactFit, Contacts, all_mut};
use crate::sim::linear::{Block, Coupling, Vec3a};
use crate::sim::system::System;
use crate::sim::threads;

/// `k h²/m`. Ten times this jitters, and a tenth lets cloth sink in.
const STIFFNESS: f32 = 300.0;
/// The most of that which rolling may add. More would stall the solve, which would raise the force, and so add more.
const MOST_ROLLING: f32 = 0.02;
/// After this many solves of a step, contacts that push are kept whether or not they are found again.
const KEEPING_SOLVES: u32 = 2;
/// Contacts have not settled while this share of all their force is wrong: pulling, or with the wrong friction.
const UNSETTLED_FORCE: f32 = 0.25;
/// Work on a contact costs as much as this many cheap items.
const CONTACT_COST: usize = 4;

#[derive(Clone, Default)]
pub struct Scratch {
    blocks: Vec<Block>,
    /// The pushes and the pulls on each row, N.
    loads: Vec<[f32; 2]>,
}

/// From its mass alone, N/m.
fn plain_stiffness(contact: &Contact, h: f32) -> f32 {
    STIFFNESS * contact.mass / (h * h)
}

/// What a contact adds to each of its rows against tilting, in a step of length `h`, times `weight`.
fn rolling_block(contact: &Contact, h: f32, weight: f32) -> Block {
    let rolling = (contact.rolling * contact.force).min(MOST_ROLLING * plain_stiffness(contact, h));
    Block::outer(contact.normal) * (weight * rolling)
}

/// What it takes to bear the force with which the cloth presses on it, N/m. `deepest` is how far any cloth is inside its obstacle, m.
///
/// A free body may press harder than the cloth shows, so with one its last force counts too.
fn load_stiffness(contact: &Contact, system: &System, deepest: f32, bears_body: bool) -> f32 {
    let free_force = |row: usize| if system.mobility[row] > 0.0 { system.force[row] } else { Vec3a::ZERO };
    let load = -contact.normal.dot(contact.blend(free_force)) / contact.weights.iter().map(|w| w * w).sum::<f32>();
    let load = if bears_body { load.max(contact.force) } else { load };
    // Cloth that is deep inside may be wrapped round the solid, and would be torn by a push that always won.
    let overlap = LOADED_OVERLAP * contact.thickness + if contact.sweep == SweepResult::Buried { deepest } else { 0.0 };
    if contact.is_pinched { 0.0 } else { load.max(0.0) / overlap }
}

/// The mean of the matrix's diagonal at the contact. Cloth that is pinched pushes back as hard as its threads pull.
fn thread_stiffness(contact: &Contact, system: &System) -> f32 {
    contact
        .terms()
        .map(|(row, weight)| 3.0 * weight * weight / system.matrix.diagonal(row).trace())
        .sum::<f32>()
        .recip()
}

/// Adds up `work` on the active ones of `contacts`, over the threads.
fn sum_active(contacts: &mut [Contact], work: impl Fn(&mut Contact) -> f64 + Sync) -> f64 {
    threads::fill_weighted_and_sum(contacts, CONTACT_COST, &|_, contacts| {
        contacts.iter_mut().filter(|contact| contact.is_active).map(&work).sum::<f64>()
    })
}

impl Contacts {
    /// Adds the contacts' forces at `x` to `system`, and `tau²` times `−∂f/∂x` to its matrix. Returns their energy.
    pub fn assemble(&mut self, system: &mut System, x: &[Vec3a], tau: f32) -> f64 {
        let weight = tau * tau;
        self.find_presses(&system.bodies);
        let Self { sets, start, h, squeezed, presses, springs: Scratch { blocks, .. }, .. } = self;
        blocks.clear();
        let mut energy = 0.0;
        // All before any is added, since they read the cloth's own forces and blocks.
        for (bears_body, contacts) in sets.iter_mut().map(|set| (set.free_body().is_some(), &mut set.contacts)) {
            let deepest = contacts.iter().map(|contact| -contact.start_gap).fold(0.0, f32::max);
            energy += sum_active(contacts, |contact| {
                let is_squeezed = contact.terms().any(|(row, _)| squeezed.get(row) == Some(&true));
                let squeeze = if is_squeezed && !contact.is_underside() {
                    thread_stiffness(contact, system) / weight
                } else {
                    0.0
                };
                contact.stiffness =
                    plain_stiffness(contact, *h) + load_stiffness(contact, system, deepest, bears_body) + squeeze;
                if !presses.is_empty() {
                    contact.stiffness += STIFFNESS * Press::mass_on(presses, contact) / (*h * *h);
                }
                contact.energy(contact.shift(start, x))
            });
        }
        for contact in all_mut(sets).filter(|contact| contact.is_active) {
            let (force, block) = (contact.total_force(contact.shift(start, x)), contact.block() * weight);
            let rolling = rolling_block(contact, *h, weight);
            let free = contact.terms().filter(|&(row, weight)| weight != 0.0 && system.mobility[row] > 0.0);
            for (place, (row, weight)) in free.clone().enumerate() {
                system.force[row] += force * weight;
                *system.matrix.diagonal_mut(row) += block * (weight * weight) + rolling;
                let with = |(other, factor): (usize, f32)| Coupling::new([row, other], blocks.len(), weight * factor);
                free.clone().take(place).for_each(|other| system.matrix.add_coupling(with(other)));
            }
            if contact.count > 1 {
                blocks.push(block);
            }
        }
        system.matrix.couple(blocks);
        self.tie_bodies(system, x, tau, |contact| rolling_block(contact, self.h, weight));
        energy
    }

    /// After a solve of a step `tau` has ended at `x`, by a change of velocity `delta`: reads the forces on obstacles and pins.
    pub fn read_reactions(&mut self, system: &mut System, [x, delta]: [&[Vec3a]; 2], tau: f32) {
        let h = self.h;
        self.note_reactions(system, [x, delta], |contact| rolling_block(contact, h, tau));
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
    pub fn update(&mut self, system: &System, x: &[Vec3a], solves: u32) -> ContactFit {
        let Self { sets, start, springs, .. } = self;
        let (mut total, mut wrong, loads) = (0.0, 0.0, &mut springs.loads);
        loads.clear();
        loads.resize(x.len(), [0.0; 2]);
        for contact in all_mut(sets).filter(|contact| contact.is_active) {
            let force = contact.stiffness * contact.overlap(contact.shift(start, x));
            total += force.abs();
            contact.terms().for_each(|(row, weight)| loads[row][usize::from(force < 0.0)] += (force * weight).abs());
            if force < 0.0 || (contact.force == 0.0 && contact.friction > 0.0) {
                wrong += force.abs();
            }
            contact.force = force.max(0.0);
        }
        for set in sets {
            wrong += sum_active(&mut set.contacts, |contact| {
                // Where contacts outnumber the vertices, some push only against others that pull. That part is left out
                // of the normal force that caps friction.
                if contact.force > 0.0 {
                    let sum =
                        |side: usize| contact.terms().map(|(row, weight)| loads[row][side] * weight.abs()).sum::<f32>();
                    contact.bearing = (1.0 - sum(1) / sum(0)).max(0.0);
                }
                let shift = contact.shift(start, x);
                let applied = contact.friction_force(shift).norm();
                (applied - contact.limit_friction(shift).norm()).max(0.0).into()
            }) as f32;
        }
        let lost_force = self.search(system, x, solves >= KEEPING_SOLVES);
        self.fit(system, x, wrong <= UNSETTLED_FORCE * total, lost_force)
    }

    /// The kinetic energy that the contacts must take from cloth that would coast to `x`, J.
    pub fn impact(&self, x: &[Vec3a]) -> f64 {
        let energies = self.all().map(|contact| {
            let closing = contact.overlap(contact.shift(&self.start, x)) - contact.depth.max(0.0);
            f64::from(0.5 * contact.mass * (closing.max(0.0) / self.h).powi(2))
        });
        energies.sum()
    }

    /// At most this much work was done on cloth that ends at `x`, by moving it and by easing it out, J. A free body
    /// pays for its own work.
    pub fn work(&self, x: &[Vec3a]) -> f64 {
        let contacts = self.sets.iter().flat_map(|set| set.contacts.iter().map(|it| (it, set.is_driven())));
        let works = contacts.map(|(contact, is_driven)| {
            let opening = contact.normal.dot(contact.shift(&self.start, x)).max(0.0);
            let carried =
                contact.normal.dot(contact.carry).max(0.0) + contact.friction * contact.across(contact.carry).norm();
            f64::from(contact.force * (opening + if is_driven { carried } else { 0.0 }))
        });
        works.sum()
    }

    /// Stores the friction of a step that ends at `x`. Were it to start from nothing each step, cloth would creep.
    pub fn finish(&mut self, x: &[Vec3a]) {
        for contact in all_mut(&mut self.sets) {
            contact.grip = contact.limit_friction(contact.shift(&self.start, x));
        }
        self.sets.iter_mut().for_each(|set| set.grazes.finish(&mut set.suspects, self.h));
    }
}
