//! A limb that brushes quickly past another, with cloth between them and no room for it.
//!
//! The limb that gives way in such a [pinch](super::pinch) dips into the cloth. It would then plough on, and its
//! fingers would hook the cloth and tear it along. So its own contacts are dropped, until it has passed or slowed
//! down. In their place, its smoothed [underside](GrazingLimb::underside) presses the cloth onto the other limb.
//!
//! Only a bare limb grazes. One that wears the cloth, such as a calf in a skirt, would be undressed.

mod limb;

use super::pinch::Support;
use super::suspects::Suspects;
use crate::sim::contact::narrow_phase::closest::SweepResult;
use crate::sim::contact::response::constraint::Contact;
use crate::sim::contact::shapes::body::Body;
use crate::sim::contact::shapes::surface::CollisionSurface;
use crate::sim::linear::Vec3a;
use limb::GrazingLimb;
pub use limb::Underside;

/// Limbs that slide past each other more slowly than this only pinch, m/s.
const LEAST_SPEED: f32 = 1.0;

#[derive(Clone)]
struct Graze {
    limb: GrazingLimb,
    /// Whether the latest search found cloth in the limb's way.
    meets_cloth: bool,
}

/// The grazes of one body.
#[derive(Clone, Default)]
pub struct Grazes {
    /// They outlast a substep that is taken back, so that the shorter one presses the cloth before the pinch.
    active: Vec<Graze>,
    /// Limbs that pinch in this substep, but are covered or slow. Each is kept so as to be measured only once.
    refused: Vec<GrazingLimb>,
}

impl Grazes {
    pub fn is_empty(&self) -> bool {
        self.active.is_empty()
    }

    /// Starts a substep.
    pub fn begin(&mut self, body: &Body) {
        self.refused.clear();
        self.active.retain_mut(|graze| graze.limb.pose(body).is_some());
    }

    /// Leaves the cloth at `x` that is near a grazing limb out of a search for what is inside. If it were found in that
    /// limb, it would lose its contacts with the other, and be pressed through it.
    pub fn excuse(&self, suspects: &mut Suspects, x: &[Vec3a]) {
        self.active.iter().for_each(|graze| suspects.retain(x.len(), |row| !graze.limb.is_near(x[row])));
    }

    /// The furthest that a limb slides over the cloth in this substep, m.
    pub fn travel(&self) -> f32 {
        self.active.iter().filter(|graze| graze.meets_cloth).map(|graze| graze.limb.travel()).fold(0.0, f32::max)
    }

    /// Notes that one part of `body` has lost a pinch to another, in a substep of length `h` from `start`.
    pub fn note_pinch(
        &mut self,
        body: &Body,
        loser: &Contact,
        winner: &Support,
        (surface, start): (&CollisionSurface, &[Vec3a]),
        h: f32,
    ) {
        let mut known = self.active.iter().map(|graze| &graze.limb).chain(&self.refused);
        if loser.across(loser.carry - winner.carry).norm() > LEAST_SPEED * h
            && !known.any(|limb| limb.has(body, loser.features))
            && let Some(limb) = GrazingLimb::new(body, loser, winner)
        {
            if limb.travel() > LEAST_SPEED * h && !limb.is_covered(&surface.features.triangles, start) {
                self.active.push(Graze { limb, meets_cloth: true });
            } else {
                self.refused.push(limb);
            }
        }
    }

    /// The lowest of the limbs' [undersides](GrazingLimb::underside) over a particle.
    pub fn underside(&self, point: Vec3a, edge: f32) -> Option<Underside> {
        self.active.iter().filter_map(|graze| graze.limb.underside(point, edge)).min_by(|a, b| a.gap.total_cmp(&b.gap))
    }

    /// Starts a search for contacts.
    pub fn begin_search(&mut self) {
        self.active.iter_mut().for_each(|graze| graze.meets_cloth = false);
    }

    /// Drops the contacts with the grazing limbs, other than those with their undersides. The cloth starts the substep at `start`.
    pub fn let_through(&mut self, body: &Body, contacts: &mut Vec<Contact>, start: &[Vec3a]) {
        for Graze { limb, meets_cloth } in &mut self.active {
            contacts.retain(|contact| {
                if contact.is_underside() {
                    *meets_cloth |= limb.is_near(start[contact.nodes[0] as usize]);
                    return true;
                }
                let is_own = limb.has(body, contact.features);
                *meets_cloth |= is_own && contact.sweep != SweepResult::Near;
                !is_own
            });
        }
    }

    /// Ends a substep of length `h`. No sweep vouches for cloth that a limb has passed, so it is searched afterwards.
    pub fn finish(&mut self, suspects: &mut Suspects, h: f32) {
        let count = self.active.len();
        self.active.retain(|graze| graze.meets_cloth && graze.limb.travel() > LEAST_SPEED * h);
        if self.active.len() < count {
            suspects.add_all();
        }
    }
}
