//! Puts the contacts that threads have found in one order, and sets them beside those of the last search.

use parry3d::utils::hashmap::HashMap;

use super::closest::SweepResult;
use crate::sim::contact::broad_phase::feature_pair::FeaturePair;
use crate::sim::contact::response::constraint::Contact;
use crate::sim::linear::Vec3a;
use crate::sim::rows::Rows;
use crate::sim::threads::{self, SHARES};

/// A contact has slid on to the next feature if the cosine between their normals is over this.
const SAME_SURFACE: f32 = 0.97;

/// What one share of a search has found, in no order.
#[derive(Clone, Default)]
pub struct Found {
    pub contacts: Vec<Contact>,
    /// The rows of features that a pin holds inside, or takes through.
    pub blocked: Vec<u32>,
}

#[derive(Clone, Default)]
pub struct Findings {
    shares: [Found; SHARES],
    /// The key, the share and the place of each contact.
    order: Vec<(u64, u32, u32)>,
    /// By row: those of `order` that push it more than any other row.
    by_row: Rows<u32>,
    /// Of the earlier contacts.
    lost: Vec<u32>,
}

/// The contacts of the last search, in the order of their features.
#[derive(Clone, Default)]
pub struct Earlier {
    contacts: Vec<Contact>,
    /// By key. The first contact of each vertex with a triangle is also under [`any_triangle`].
    places: HashMap<u64, u32>,
}

fn any_triangle(vertex: u32) -> u64 {
    FeaturePair::VertexTriangle(vertex, (1 << 30) - 1).key()
}

impl Earlier {
    /// Takes `contacts`, and leaves an empty list.
    pub fn take(&mut self, contacts: &mut Vec<Contact>) {
        std::mem::swap(&mut self.contacts, contacts);
        contacts.clear();
        self.places.clear();
        for (place, Contact { features, .. }) in self.contacts.iter().enumerate().rev() {
            self.places.insert(features.key(), place as u32);
            if let FeaturePair::VertexTriangle(vertex, _) = *features {
                self.places.insert(any_triangle(vertex), place as u32);
            }
        }
    }

    /// The contact on the same features; or that of a vertex which has slid here from another triangle, and so keeps its load and grip.
    #[inline(always)]
    pub fn find(&self, features: FeaturePair, normal: Vec3a) -> Option<&Contact> {
        let FeaturePair::VertexTriangle(vertex, _) = features else {
            return self.places.get(&features.key()).map(|&place| &self.contacts[place as usize]);
        };
        let from_first = self.contacts[*self.places.get(&any_triangle(vertex))? as usize..].iter();
        let mut own =
            from_first.take_while(|it| matches!(it.features, FeaturePair::VertexTriangle(row, _) if row == vertex));
        let same = own.clone().find(|contact| contact.features == features);
        same.or_else(|| own.find(|contact| contact.force > 0.0 && contact.normal.dot(normal) > SAME_SURFACE))
    }
}

impl Findings {
    /// Runs `detect` on each share of a search that costs as much as `cost` cheap items.
    pub fn search(&mut self, earlier: &Earlier, cost: usize, detect: &(impl Fn(usize, &mut Found) + Sync)) {
        threads::share_out(cost, &mut self.shares, &|share, found| {
            found.contacts.clear();
            found.blocked.clear();
            detect(share, found);
        });
        self.sort(earlier);
    }

    pub fn blocked_rows(&self) -> impl Iterator<Item = usize> {
        self.shares.iter().flat_map(|found| &found.blocked).map(|&row| row as usize)
    }

    /// Lists them in `contacts`, in the order of their features.
    ///
    /// If it `keeps_pushing`, the `earlier` ones that were pushing are listed even if they are lost. A contact that has
    /// turned a hit aside is no longer near, and without it the next solve would bring the hit back.
    pub fn list(&self, earlier: &Earlier, keeps_pushing: bool, contacts: &mut Vec<Contact>) {
        let Self { shares, order, lost, .. } = self;
        let lost = lost.iter().map(|&index| &earlier.contacts[index as usize]);
        let kept = lost.filter(|lost| keeps_pushing && lost.rolling == 0.0 && lost.sweep != SweepResult::Buried);
        let mut kept = kept.map(|&lost| Contact { sweep: SweepResult::Near, is_active: true, ..lost }).peekable();
        for &(key, share, place) in order {
            contacts.extend(std::iter::from_fn(|| kept.next_if(|contact| contact.features.key() < key)));
            contacts.push(shares[share as usize].contacts[place as usize]);
        }
        contacts.extend(kept);
    }

    /// The greatest force of an `earlier` contact that was not found again, N.
    pub fn lost_force(&self, earlier: &Earlier) -> f32 {
        self.lost.iter().map(|&index| earlier.contacts[index as usize].force).fold(0.0, f32::max)
    }

    /// On a mesh, a lost contact may have only slid to the next feature. It hands its load to a new contact there,
    /// and is then not kept. The cloth has this many `rows`.
    pub fn follow_slides(&mut self, earlier: &Earlier, rows: usize) {
        let Self { shares, order, by_row, lost } = self;
        if lost.is_empty() {
            return;
        }
        let row_of = |&(_, share, place): &(u64, u32, u32)| shares[share as usize].contacts[place as usize].main_row();
        by_row.refill(rows, order.iter().map(row_of).zip(0..));
        lost.retain(|&index| {
            let own = &earlier.contacts[index as usize];
            let mut near = by_row.row(own.main_row() as usize).iter().map(|&index| order[index as usize]);
            !near.any(|(_, share, place)| {
                let heir = &mut shares[share as usize].contacts[place as usize];
                heir.normal.dot(own.normal) > SAME_SURFACE && heir.inherit(own)
            })
        });
    }

    /// Fills `order`, and lists as `lost` the `earlier` contacts that were pushing and are not in it.
    fn sort(&mut self, earlier: &Earlier) {
        let Self { shares, order, lost, .. } = self;
        order.clear();
        for (share, found) in (0..).zip(&*shares) {
            order.extend((0..).zip(&found.contacts).map(|(place, contact)| (contact.features.key(), share, place)));
        }
        order.sort_unstable_by_key(|&(key, ..)| key);
        lost.clear();
        let mut keys = order.iter().map(|&(key, ..)| key).peekable();
        for (index, contact) in (0..).zip(&earlier.contacts).filter(|(_, contact)| contact.force > 0.0) {
            let own = contact.features.key();
            while keys.next_if(|&key| key < own).is_some() {}
            if keys.peek() != Some(&own) {
                lost.push(index);
            }
        }
    }
}
