//! Puts the contacts that threads have found in one order, and sets them beside those of the last search.

use parry3d::utils::hashmap::HashMap;

use super::closest::SweepResult;
use crate::sim::contact::broad_phase::feature_pair::FeaturePair;
use crate::sim::contact::response::constraint::Contact;
use crate::sim::threads::{self, SHARES};

/// What one share of a search has found, in no order.
#[derive(Clone, Default)]
pub struct Found {
    pub contacts: Vec<Contact>,
    /// Rows that lie near an obstacle, with no contact.
    pub resting: Vec<u32>,
    /// The rows of features that a pin holds inside, or takes through.
    pub blocked: Vec<u32>,
}

#[derive(Clone, Default)]
pub struct Findings {
    shares: [Found; SHARES],
    /// The key, the share and the place of each contact.
    order: Vec<(u64, u32, u32)>,
    is_near: Vec<bool>,
}

/// The contacts of the last search, in the order of their features.
#[derive(Clone, Default)]
pub struct Earlier {
    contacts: Vec<Contact>,
    /// By key.
    places: HashMap<u64, u32>,
}

impl Earlier {
    /// Takes `contacts`, and leaves an empty list.
    pub fn take(&mut self, contacts: &mut Vec<Contact>) {
        std::mem::swap(&mut self.contacts, contacts);
        contacts.clear();
        self.places.clear();
        self.places.extend(self.contacts.iter().map(|contact| contact.features.key()).zip(0..));
    }

    #[inline(always)]
    pub fn find(&self, features: FeaturePair) -> Option<&Contact> {
        self.places.get(&features.key()).map(|&place| &self.contacts[place as usize])
    }
}

impl Findings {
    /// Runs `detect` on each share of a search that costs as much as `cost` cheap items.
    pub fn search(&mut self, cost: usize, detect: &(impl Fn(usize, &mut Found) + Sync)) {
        threads::share_out(cost, &mut self.shares, &|share, found| {
            found.contacts.clear();
            found.resting.clear();
            found.blocked.clear();
            detect(share, found);
        });
    }

    pub fn blocked_rows(&self) -> impl Iterator<Item = usize> {
        self.shares.iter().flat_map(|found| &found.blocked).map(|&row| row as usize)
    }

    /// Lists them in `contacts`, in the order of their features. Returns the greatest force of an `earlier` one that was not found again, N.
    ///
    /// If it `keeps_pushing`, those that were pushing are listed too. A contact that has turned a hit aside is no
    /// longer near, and without it the next solve would bring the hit back.
    pub fn list(&mut self, earlier: &Earlier, rows: usize, keeps_pushing: bool, contacts: &mut Vec<Contact>) -> f32 {
        let Self { shares, order, is_near } = self;
        is_near.clear();
        is_near.resize(rows, false);
        for found in &*shares {
            found.resting.iter().for_each(|&row| is_near[row as usize] = true);
            found.contacts.iter().for_each(|it| is_near[it.main_row()] = true);
        }
        order.clear();
        for (share, found) in (0..).zip(&*shares) {
            order.extend((0..).zip(&found.contacts).map(|(place, contact)| (contact.features.key(), share, place)));
        }
        order.sort_unstable_by_key(|&(key, ..)| key);
        let (mut lost_force, mut earlier) = (0.0f32, earlier.contacts.iter().peekable());
        let mut pass = |next: u64, contacts: &mut Vec<Contact>| {
            while let Some(lost) = earlier.next_if(|it| it.features.key() < next) {
                if !is_near[lost.main_row()] {
                    lost_force = lost_force.max(lost.force);
                }
                if keeps_pushing && lost.force > 0.0 && lost.rolling == 0.0 && lost.sweep != SweepResult::Buried {
                    contacts.push(Contact { sweep: SweepResult::Near, is_active: true, ..*lost });
                }
            }
            earlier.next_if(|it| it.features.key() == next);
        };
        for &(key, share, place) in &*order {
            pass(key, contacts);
            contacts.push(shares[share as usize].contacts[place as usize]);
        }
        pass(u64::MAX, contacts);
        lost_force
    }
}
