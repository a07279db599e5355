//! Cloth caught between two things that never give way: two obstacles, or an obstacle and a pin.
//!
//! The force between two obstacles that leave it no room would grow without limit and
//! squeeze the cloth out sideways. Instead the later obstacle asks for no more room than there is.
//! It still presses hard enough to grip, and the cloth enters it and is eased out afterwards.
//!
//! A pin that is carried through an obstacle would stretch the cloth without limit. Instead the
//! obstacle lets go of the threads that are stretched too far.

use super::body::Body;
use super::closest::Meeting;
use super::constraint::Contact;
use super::{ColliderShape, Contacts, Partner, Role};
use crate::sim::linear::Vec3a;

/// Two opposed contacts overlap by at most this share of the thickness together.
const SQUEEZE: f32 = 0.5;
/// Normals are opposed if the cosine between them is under minus this.
const OPPOSED: f32 = 0.2;
/// A contact that can have less than this share of its thickness lets the cloth in.
const LEAST_GAP: f32 = 0.5;
/// A pin pulls an edge through an obstacle at this many times its rest length.
const SNAGGED_RATIO: f32 = 2.0;

/// What holds a row from one side.
#[derive(Clone, Copy, Default)]
pub struct Support {
    normal: Vec3a,
    /// Where the cloth is going, and where it started.
    overlaps: [f32; 2],
    is_moving: bool,
}

impl Contacts {
    /// Marks the ends of the edges that are snagged at the substep's start, and returns whether there are any.
    pub(super) fn find_snags(&mut self, max_ratio: f32) -> bool {
        self.snagged.clear();
        let has_obstacles = self.partners.iter().any(|partner| partner.is_pierced && partner.obstacle.is_some());
        if let Some(skin) = &self.skin
            && has_obstacles
            && max_ratio > SNAGGED_RATIO
        {
            self.snagged.resize(self.start.len(), false);
            for ends in skin.edges_stretched_over(SNAGGED_RATIO, &self.start) {
                ends.iter().for_each(|&end| self.snagged[end as usize] = true);
            }
            self.partners.iter_mut().for_each(|partner| partner.is_outside &= !partner.is_pierced);
        }
        self.snagged.contains(&true)
    }

    pub(super) fn release_snags(&mut self) {
        for partner in self
            .partners
            .iter_mut()
            .filter(|partner| partner.body.is_some() && partner.is_pierced && !self.snagged.is_empty())
        {
            partner.contacts.retain(|contact| !contact.terms().any(|(row, _)| self.snagged[row]));
        }
    }

    /// Weakens the contacts, just found at `x`, that oppose those of an earlier obstacle. Planes come first.
    pub(super) fn relieve_pinches(&mut self, x: &[Vec3a]) {
        let Self { partners, start, supports, squeezed, .. } = self;
        squeezed.clear();
        let is_touched = |partner: &Partner| partner.role != Role::Itself && !partner.contacts.is_empty();
        if partners.iter().filter(|partner| is_touched(partner)).count() < 2 {
            return;
        }
        squeezed.resize(x.len(), false);
        supports.clear();
        supports.resize(x.len(), None);
        let is_plane = |partner: &Partner| partner.body.as_ref().is_some_and(|body| body.shape == ColliderShape::Plane);
        for planes in [true, false] {
            for partner in partners.iter_mut().filter(|partner| is_touched(partner) && is_plane(partner) == planes) {
                let is_moving = partner.body.as_ref().is_none_or(Body::is_moving);
                let support = |contact: &Contact| Support {
                    normal: contact.normal,
                    overlaps: [x, start].map(|x| contact.overlap(contact.shift(start, x))),
                    is_moving,
                };
                for contact in &mut partner.contacts {
                    let own = support(contact);
                    let opposed = contact.terms().filter_map(|(row, _)| supports[row]?.conflict(&own));
                    if let Some((conflict, is_closing)) = opposed.max_by(|a, b| a.0.total_cmp(&b.0)) {
                        give_way(contact, conflict, is_closing);
                        contact.terms().for_each(|(row, _)| squeezed[row] |= contact.is_pinched);
                        partner.is_outside &= contact.meeting != Meeting::Buried;
                    }
                }
                for contact in &partner.contacts {
                    contact.terms().for_each(|(row, _)| _ = supports[row].get_or_insert(support(contact)));
                }
            }
        }
    }
}

impl Support {
    /// If the two are opposed: how much room is missing, and whether either obstacle moves. Cloth
    /// that would have room if it stayed where it was is only being pulled into a wedge, and has no claim.
    fn conflict(self, other: &Self) -> Option<(f32, bool)> {
        let cosine = -self.normal.dot(other.normal);
        let [moved, unmoved] = [0, 1].map(|case| other.overlaps[case] + cosine * self.overlaps[case]);
        (cosine > OPPOSED).then_some((moved.min(unmoved), self.is_moving || other.is_moving))
    }
}

fn give_way(contact: &mut Contact, conflict: f32, is_closing: bool) {
    contact.depth -= (conflict - SQUEEZE * contact.thickness).max(0.0);
    contact.is_pinched = conflict > 0.0 && (is_closing || contact.meeting == Meeting::Buried);
    if contact.is_pinched && contact.start_gap + contact.depth < LEAST_GAP * contact.thickness {
        contact.meeting = Meeting::Buried;
    }
}
