//! A limb that brushes quickly past another, with cloth between them and no room for it.
//!
//! The limb that gives way in such a [pinch](super::pinch) dips into the cloth. It would then plough on, and tear the
//! cloth along with it. Instead that part of the limb touches nothing until it has come out or slowed down.

use super::suspects::Suspects;
use crate::sim::contact::broad_phase::feature_pair::FeaturePair;
use crate::sim::contact::narrow_phase::closest::SweepResult;
use crate::sim::contact::response::constraint::Contact;
use crate::sim::contact::shapes::body::Body;
use crate::sim::linear::Vec3a;

/// Limbs that slide past each other more slowly than this only pinch, m/s.
const LEAST_SPEED: f32 = 1.0;
/// This much of the limb is let through, which is about a hand, m.
const RADIUS: f32 = 0.1;

#[derive(Clone, Copy)]
struct Graze {
    /// Where the limb is in the cloth.
    point: Vec3a,
    /// Of that limb, m/s.
    velocity: Vec3a,
    /// Of the limb that the cloth lies on.
    other_velocity: Vec3a,
}

#[derive(Clone, Default)]
pub struct Grazes {
    /// The first `kept` are those that the substep started with.
    current: Vec<Graze>,
    kept: usize,
    /// Those that were still in the cloth at the latest search.
    next: Vec<Graze>,
}

/// Whether two contacts are on parts of `body` that are apart at rest. The two sides of a knee's crease are not.
pub fn are_separate_limbs(body: &Body, pairs: [FeaturePair; 2]) -> bool {
    let [first, second] = pairs.map(|pair| body.mesh()?.at_rest(pair));
    first.zip(second).is_some_and(|(first, second)| (first - second).times(body.frames[0].scale).norm() > 3.0 * RADIUS)
}

impl Graze {
    /// Limbs are told apart by how they move.
    fn covers(&self, point: Vec3a, velocity: Vec3a) -> bool {
        (point - self.point).norm() < RADIUS
            && (velocity - self.velocity).norm() < 0.5 * (velocity - self.other_velocity).norm()
    }
}

impl Grazes {
    /// Notes a contact that has lost a pinch to a limb which moves by `other_carry` in a substep of length `h`.
    pub fn start(&mut self, contact: &Contact, other_carry: Vec3a, x: &[Vec3a], h: f32) {
        let (point, [velocity, other_velocity]) =
            (contact.blend(|row| x[row]), [contact.carry, other_carry].map(|carry| carry * h.recip()));
        if contact.across(velocity - other_velocity).norm() > LEAST_SPEED
            && !self.current.iter().any(|graze| graze.covers(point, velocity))
        {
            self.current.push(Graze { point, velocity, other_velocity });
        }
    }

    /// Drops the contacts with the grazing limbs.
    pub fn let_through(&mut self, contacts: &mut Vec<Contact>, suspects: &mut Suspects, x: &[Vec3a], h: f32) {
        self.next.clear();
        for graze in &self.current {
            let (mut sums, mut overlaps) = ([Vec3a::ZERO; 2], 0.0f32);
            contacts.retain(|contact| {
                let (point, velocity) = (contact.blend(|row| x[row]), contact.carry * h.recip());
                let is_covered = graze.covers(point, velocity);
                if is_covered && (contact.sweep != SweepResult::Near || contact.is_pinched) {
                    (sums, overlaps) = ([sums[0] + point, sums[1] + velocity], overlaps + 1.0);
                }
                if is_covered {
                    suspects.add(contact);
                }
                !is_covered
            });
            let [point, velocity] = sums.map(|sum| sum * overlaps.recip());
            if overlaps > 0.0 && (velocity - graze.other_velocity).norm() > LEAST_SPEED {
                self.next.push(Graze { point, velocity, ..*graze });
            }
        }
    }

    /// Forgets those that began in a substep which is taken back.
    pub fn rewind(&mut self) {
        self.current.truncate(self.kept);
    }

    /// Ends a substep.
    pub fn finish(&mut self) {
        self.current.clone_from(&self.next);
        self.kept = self.current.len();
    }
}
