//! Balls that one particle each is kept inside or outside: a garment's maximum distances and its backstop.
//!
//! They are contacts with no friction, so the solve knows of them and a limit stretches no thread.

use nalgebra::Vector3;

use super::closest::SweepResult;
use super::detect::{Detector, Site};
use super::findings::Found;
use crate::sim::contact::broad_phase::feature_pair::FeaturePair;
use crate::sim::contact::tolerances::REACH;
use crate::sim::contact::{Contacts, Role};
use crate::sim::linear::Vec3a;
use crate::sim::system::{State, System};

/// A ball whose centre moves at a steady speed through the step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SphereLimit {
    /// A particle; within [`Contacts`], its row.
    pub particle: usize,
    pub from: Vector3<f32>,
    pub to: Vector3<f32>,
    /// m
    pub radius: f32,
}

/// The side of a [`SphereLimit`] on which its particle is kept. Indexes the lists of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Outside,
    Inside,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Outside, Self::Inside];
}

impl SphereLimit {
    /// The centre `share` of the way through the step.
    pub fn centre(&self, share: f32) -> Vector3<f32> {
        if share >= 1.0 { self.to } else { self.from + (self.to - self.from) * share }
    }
}

impl Detector<'_> {
    /// `span` is the substep's start and end as shares of the step.
    pub fn against_limits(&self, sphere_limits: &[SphereLimit], side: Side, span: [f32; 2], found: &mut Found) {
        for sphere @ &SphereLimit { particle: row, radius, .. } in sphere_limits {
            let [first, last] = span.map(|share| Vec3a::from(sphere.centre(share)));
            let (offset, thickness) = (self.end[row] - last, self.surface.thickness[row].min(0.5 * radius));
            let distance = offset.norm();
            // A contact rests at a gap of one thickness: just within a leash, and right on a backstop.
            let (gap, outward) = match side {
                Side::Inside => (radius - distance, -1.0),
                Side::Outside => (distance - radius + thickness, 1.0),
            };
            if distance > 0.0 && gap <= REACH * thickness {
                let site = Site {
                    features: FeaturePair::Vertex(row as u32),
                    sweep: SweepResult::Near,
                    nodes: &[row as u32],
                    weights: &[1.0],
                    normal: offset * (outward / distance),
                    gap,
                    carry: last - first,
                    thickness,
                    friction: 0.0,
                };
                if let Some(contact) = self.add(site, found).filter(|_| side == Side::Inside) {
                    contact.curving = radius.recip();
                }
            }
        }
    }
}

impl Contacts {
    /// Puts back the particles that the solves have left outside their balls, unless something else is touching
    /// them. A solve sees each ball as a plane, which is far from a small ball. Returns whether there were any.
    pub fn clamp_max_distance(&mut self, system: &System, state: &mut State) -> bool {
        let Self { sets, sphere_limits, is_touched, h, span, .. } = self;
        if sphere_limits[Side::Inside as usize].is_empty() {
            return false;
        }
        is_touched.clear();
        is_touched.resize(state.x.len(), false);
        for set in sets.iter().filter(|set| !matches!(set.role, Role::Limits(_))) {
            set.contacts.iter().flat_map(|contact| contact.terms()).for_each(|(row, _)| is_touched[row] = true);
        }
        let mut has_moved = false;
        for sphere @ &SphereLimit { particle: row, radius, .. } in &sphere_limits[Side::Inside as usize] {
            let offset = state.x[row] - sphere.centre(span[1]).into();
            if offset.norm() > radius && system.mobility[row] > 0.0 && !is_touched[row] {
                let pull = offset * (radius / offset.norm() - 1.0);
                (state.x[row], state.v[row], has_moved) = (state.x[row] + pull, state.v[row] + pull * h.recip(), true);
            }
        }
        has_moved
    }
}
