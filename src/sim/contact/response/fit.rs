//! How well the contacts that a solve was given agree with where it has put the cloth.

use crate::sim::contact::Contacts;
use crate::sim::contact::narrow_phase::closest::SweepResult;
use crate::sim::contact::tolerances::{ARC_GAP, MOST_OVERLAP};
use crate::sim::linear::Vec3a;
use crate::sim::system::System;

#[derive(Clone, Copy)]
pub struct ContactFit {
    /// Whether their forces and gaps are near to consistent.
    pub is_settled: bool,
    /// Whether anything is about to pass through.
    pub has_hits: bool,
    /// Whether such a pair also moves by more than the thickness, so that a shorter step would give it a truer normal.
    pub has_sliding_hits: bool,
    /// The stretch that was caused by an obstacle which the cloth turns out not to touch there.
    pub false_stretch: f32,
    /// Whether the straight paths are close enough to the arcs of turning obstacles.
    pub follows_arcs: bool,
}

impl Default for ContactFit {
    /// That of no contacts.
    fn default() -> Self {
        Self { is_settled: true, has_hits: false, has_sliding_hits: false, false_stretch: 0.0, follows_arcs: true }
    }
}

impl Contacts {
    /// Of the contacts just found at `x`. `lost_force` is the most that pushed in the solve and was not found again, N.
    pub(crate) fn fit(&self, system: &System, x: &[Vec3a], forces_agree: bool, lost_force: f32) -> ContactFit {
        let (Some(surface), totals) = (&self.surface, &system.elements.totals) else { return ContactFit::default() };
        let false_stretch = lost_force / ((totals.stiffness / totals.springs as f64) as f32 * surface.mean_edge);
        let mut fit = ContactFit { is_settled: forces_agree, false_stretch, ..ContactFit::default() };
        for set in &self.sets {
            let least_gap = set.body.as_ref().map_or(surface.thinnest, |body| body.gap(surface.thinnest));
            for contact in &set.contacts {
                let (shift, thickness) = (contact.shift(&self.start, x), contact.thickness);
                fit.is_settled &=
                    contact.sweep != SweepResult::Near || contact.overlap(shift) <= MOST_OVERLAP * thickness;
                fit.has_hits |= contact.sweep == SweepResult::Hit;
                fit.has_sliding_hits |= contact.sweep == SweepResult::Hit && shift.norm() > least_gap;
                if let Some(body) = set.body.as_ref().filter(|body| body.turns()) {
                    fit.follows_arcs &=
                        body.sagitta(contact.blend(|row| x[row]), contact.normal) <= ARC_GAP * thickness;
                }
            }
        }
        fit
    }
}
