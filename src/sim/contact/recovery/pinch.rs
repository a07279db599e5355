//! Cloth caught between two things that never give way: two obstacles, two limbs of one, or an obstacle and a pin.
//!
//! The force between two obstacles that leave it no room would grow without limit and
//! squeeze the cloth out sideways. Instead the later obstacle asks for no more room than there is.
//! It still presses hard enough to grip, and the cloth enters it and is eased out afterwards. Of two limbs, the one
//! that moves least against the rest of the body wins, so cloth stays on the trunk as an arm closes on it.
//!
//! A pin that is carried through an obstacle would stretch the cloth without limit. Instead the
//! obstacle lets go of the threads that are stretched too far.

use crate::sim::contact::broad_phase::feature_pair::FeaturePair;
use crate::sim::contact::narrow_phase::closest::SweepResult;
use crate::sim::contact::response::constraint::Contact;
use crate::sim::contact::shapes::body::Body;
use crate::sim::contact::tolerances::{LEAST_GAP, MOST_OVERLAP, OPPOSED};
use crate::sim::contact::{ColliderShape, ContactSet, Contacts, Role};
use crate::sim::linear::Vec3a;

/// A pin pulls an edge through an obstacle at this many times its rest length.
const SNAGGED_RATIO: f32 = 2.0;

/// What holds a row from one side.
#[derive(Clone, Copy)]
pub struct Support {
    normal: Vec3a,
    /// Where the cloth is going, and where it started.
    overlaps: [f32; 2],
    is_moving: bool,
    pub carry: Vec3a,
    pub features: FeaturePair,
    /// The least of a row's wins: its obstacle's place in the order, and then how far a limb moves against its body.
    rank: (usize, f32),
}

impl Contacts {
    /// Marks the ends of the edges that are snagged at the substep's start, and returns whether there are any.
    pub(crate) fn find_snags(&mut self, max_ratio: f32) -> bool {
        self.snagged.clear();
        let has_obstacles = self.sets.iter().any(|set| set.is_pierced && set.obstacle.is_some());
        if let Some(surface) = &self.surface
            && has_obstacles
            && max_ratio > SNAGGED_RATIO
        {
            self.snagged.resize(self.start.len(), false);
            for ends in surface.edges_stretched_over(SNAGGED_RATIO, &self.start) {
                ends.iter().for_each(|&end| self.snagged[end as usize] = true);
            }
            self.sets.iter_mut().filter(|set| set.is_pierced).for_each(|set| set.suspects.add_all());
        }
        self.snagged.contains(&true)
    }

    pub(crate) fn release_snags(&mut self) {
        for set in self.sets.iter_mut().filter(|set| set.body.is_some() && set.is_pierced && !self.snagged.is_empty()) {
            set.contacts.retain(|contact| !contact.terms().any(|(row, _)| self.snagged[row]));
        }
    }

    /// Weakens the contacts, just found at `x`, that oppose those of an earlier obstacle. Planes come first.
    pub(crate) fn relieve_pinches(&mut self, x: &[Vec3a]) {
        let Self { surface: Some(surface), sets, start, h, supports, squeezed, moves_bodies, .. } = self else {
            return;
        };
        squeezed.clear();
        let gives_way = |set: &ContactSet| set.role == Role::Itself || (*moves_bodies && set.free_body().is_some());
        let is_touched = |set: &ContactSet| !gives_way(set) && !set.contacts.is_empty();
        let has_limbs = |set: &ContactSet| set.body.as_ref().is_some_and(Body::is_deformable);
        if sets.iter().filter(|set| is_touched(set)).map(|set| 1 + usize::from(has_limbs(set))).sum::<usize>() < 2 {
            return;
        }
        squeezed.resize(x.len(), false);
        supports.clear();
        supports.resize(x.len(), None);
        let is_plane = |set: &ContactSet| set.body.as_ref().is_some_and(|body| body.shape == ColliderShape::Plane);
        let mut order = 0;
        for planes in [true, false] {
            for set in sets.iter_mut().filter(|set| is_touched(set) && is_plane(set) == planes) {
                order += 1;
                let (has_limbs, is_moving) = (has_limbs(set), set.body.as_ref().is_none_or(Body::is_moving));
                let body = set.body.as_ref().filter(|body| body.is_deformable());
                let support = |contact: &Contact| Support {
                    normal: contact.normal,
                    overlaps: [x, start].map(|x| contact.overlap(contact.shift(start, x))),
                    carry: contact.carry,
                    features: contact.features,
                    is_moving: is_moving || has_limbs,
                    rank: (order, body.map_or(0.0, |body| body.limb_motion(contact.carry))),
                };
                let mut relieve = |contacts: &mut [Contact], supports: &[Option<Support>]| {
                    for contact in contacts.iter_mut().filter(|contact| !contact.is_underside()) {
                        let own = support(contact);
                        let winners = contact.terms().filter_map(|(row, _)| supports[row]);
                        let opposed =
                            winners.filter(|it| it.rank <= own.rank).filter_map(|it| Some((it.conflict(&own)?, it)));
                        if let Some(((conflict, is_closing), winner)) = opposed.max_by(|a, b| a.0.0.total_cmp(&b.0.0)) {
                            give_way(contact, conflict, is_closing);
                            if let Some(body) = body.filter(|_| contact.is_pinched && winner.rank.0 == order) {
                                set.grazes.note_pinch(body, contact, &winner, (surface, start), *h);
                            }
                            contact.terms().for_each(|(row, _)| squeezed[row] |= contact.is_pinched);
                            if contact.sweep == SweepResult::Buried {
                                set.suspects.add(contact);
                            }
                        }
                    }
                };
                relieve(&mut set.contacts, supports);
                for contact in set.contacts.iter().filter(|contact| !contact.is_underside()) {
                    let own = support(contact);
                    for (row, _) in contact.terms() {
                        supports[row] = supports[row].filter(|other| other.rank <= own.rank).or(Some(own));
                    }
                }
                if let Some(body) = body {
                    relieve(&mut set.contacts, supports);
                    // A graze may just have started.
                    set.grazes.let_through(body, &mut set.contacts, start);
                }
            }
        }
    }
}

impl Support {
    /// If the two are opposed: how much room is missing, and whether either obstacle moves. Cloth
    /// that would have room if it stayed where it was is only being pulled into a wedge, so neither obstacle gives way.
    fn conflict(self, other: &Self) -> Option<(f32, bool)> {
        let cosine = -self.normal.dot(other.normal);
        let [moved, unmoved] = [0, 1].map(|case| other.overlaps[case] + cosine * self.overlaps[case]);
        (cosine > OPPOSED).then_some((moved.min(unmoved), self.is_moving || other.is_moving))
    }
}

fn give_way(contact: &mut Contact, conflict: f32, is_closing: bool) {
    contact.depth -= (conflict - MOST_OVERLAP * contact.thickness).max(0.0);
    contact.is_pinched = conflict > 0.0 && (is_closing || contact.sweep == SweepResult::Buried);
    if contact.is_pinched && contact.start_gap + contact.depth < LEAST_GAP * contact.thickness {
        contact.sweep = SweepResult::Buried;
    }
}
