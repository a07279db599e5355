//! Puts the contacts that threads have found in one order, and sets them beside those of the last search.

use super::closest::SweepResult;
use crate::sim::contact::broad_phase::feature_pair::FeaturePair;
use crate::sim::contact::response::constraint::Contact;
use crate::sim::threads::{self, SHARES};

/// What one share of a search has found, in no order.
#[derive(Clone, Default)]
pub struct Found {
    pub contacts: Vec<Contact>,
    /// Whether a pin has been found inside, or on its way through.
    pub has_blocked_pin: bool,
}

#[derive(Clone, Default)]
pub struct Findings {
    shares: [Found; SHARES],
    /// The key, the share and the place of each contact.
    order: Vec<(u64, u32, u32)>,
}

/// The contacts of the last search, in the order of their features.
#[derive(Clone, Default)]
pub struct Earlier {
    contacts: Vec<Contact>,
    keys: Vec<u64>,
}

impl Earlier {
    /// Takes `contacts`, and leaves an empty list.
    pub fn take(&mut self, contacts: &mut Vec<Contact>) {
        std::mem::swap(&mut self.contacts, contacts);
        contacts.clear();
        self.keys.clear();
        self.keys.extend(self.contacts.iter().map(|contact| contact.features.key()));
    }

    #[inline(always)]
    pub fn find(&self, features: FeaturePair) -> Option<&Contact> {
        self.keys.binary_search(&features.key()).ok().map(|place| &self.contacts[place])
    }
}

impl Findings {
    /// Runs `detect` on each share of a search that costs as much as `cost` cheap items. Returns whether a pin is blocked.
    pub fn search(&mut self, cost: usize, detect: &(impl Fn(usize, &mut Found) + Sync)) -> bool {
        threads::share_out(cost, &mut self.shares, &|share, found| {
            found.contacts.clear();
            found.has_blocked_pin = false;
            detect(share, found);
        });
        self.shares.iter().any(|found| found.has_blocked_pin)
    }

    /// Lists them in `contacts`, in the order of their features. Returns the greatest force of an `earlier` one that was not found again, N.
    ///
    /// If it `keeps_pushing`, those that were pushing are listed too. A contact that has turned a hit aside is no
    /// longer near, and without it the next solve would bring the hit back.
    pub fn list(&mut self, earlier: &Earlier, keeps_pushing: bool, contacts: &mut Vec<Contact>) -> f32 {
        let Self { shares, order } = self;
        order.clear();
        for (share, found) in (0..).zip(&*shares) {
            order.extend((0..).zip(&found.contacts).map(|(place, contact)| (contact.features.key(), share, place)));
        }
        order.sort_unstable_by_key(|&(key, ..)| key);
        let (mut lost_force, mut earlier) = (0.0f32, earlier.keys.iter().zip(&earlier.contacts).peekable());
        let mut pass = |next: u64, contacts: &mut Vec<Contact>| {
            while let Some((_, lost)) = earlier.next_if(|&(&key, _)| key < next) {
                lost_force = lost_force.max(lost.force);
                if keeps_pushing && lost.force > 0.0 && lost.rolling == 0.0 && lost.sweep != SweepResult::Buried {
                    contacts.push(Contact { sweep: SweepResult::Near, is_active: true, ..*lost });
                }
            }
            earlier.next_if(|&(&key, _)| key == next);
        };
        for &(key, share, place) in &*order {
            pass(key, contacts);
            contacts.push(shares[share as usize].contacts[place as usize]);
        }
        pass(u64::MAX, contacts);
        lost_force
    }
}
