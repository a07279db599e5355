//! The narrow phase: turns candidates into contacts, and gives them what the last ones had learnt.

use std::array::from_fn;

use super::closest::{Closest, Kind, SweepResult, between};
use crate::sim::contact::broad_phase::bounds::Bounds;
use crate::sim::contact::broad_phase::candidates::{Candidates, pair};
use crate::sim::contact::broad_phase::feature_pair::FeaturePair;
use crate::sim::contact::recovery::penetration::Penetration;
use crate::sim::contact::recovery::tangle::{Nudge, Tangle};
use crate::sim::contact::response::constraint::Contact;
use crate::sim::contact::shapes::body::Body;
use crate::sim::contact::shapes::solid;
use crate::sim::contact::shapes::surface::CollisionSurface;
use crate::sim::contact::tolerances::{EASING_SPEED, LEAST_GAP, REACH, RECOVERY, SEAM_GAP};
use crate::sim::linear::Vec3a;

/// A contact's `rolling`, in units of the radius over the square of the cloth's edge.
const ROLLING: f32 = 4.0;
/// A contact whose free nodes have less than this share of its mobility is left to the pins.
const LEAST_FREEDOM: f32 = 0.02;

/// One search for contacts, along straight paths from `start` to `end`.
pub struct Detector<'a> {
    pub surface: &'a CollisionSurface,
    pub start: &'a [Vec3a],
    pub end: &'a [Vec3a],
    pub masses: &'a [f32],
    pub mobility: &'a [f32],
    /// The step, s.
    pub h: f32,
    /// What is left of the last search's contacts. Both lists are in the order of their touches.
    pub earlier: &'a [Contact],
    /// Whether to keep those that were pushing even if they are not found again. A contact that has
    /// turned a hit aside is no longer near, and without it the next solve would bring the hit back.
    pub keeps_pushing: bool,
    pub found: &'a mut Vec<Contact>,
    /// Whether a pin has been found inside, or on its way through.
    pub has_blocked_pin: bool,
    /// The greatest force of an earlier contact that has not been found again, N.
    pub lost_force: f32,
}

/// Where two things touch.
pub struct Site<'a> {
    pub features: FeaturePair,
    pub sweep: SweepResult,
    pub nodes: &'a [u32],
    pub weights: &'a [f32],
    pub normal: Vec3a,
    /// Along `normal`, at the end of the step.
    pub gap: f32,
    pub carry: Vec3a,
    pub thickness: f32,
    pub friction: f32,
}

/// Whether features that do not hit are too far apart to matter, at `gap` thicknesses.
///
/// Cloth that has slid off the side of a sharp triangle is let go at once, or the slanting normal would hold it back.
/// Edges that are nearest at an end have a vertex and a triangle that say the same.
#[inline(always)]
fn is_clear(kind: Kind, closest: &Closest, gap: f32, is_round: bool) -> bool {
    gap > REACH || (closest.weights.contains(&0.0) && (kind == Kind::EdgeEdge || (gap >= 1.0 && !is_round)))
}

impl Detector<'_> {
    pub fn within_cloth(&mut self, candidates: &Candidates, tangle: &Tangle) {
        let Self { surface, start, end, .. } = *self;
        self.crossed_in(tangle);
        for features in candidates.iter() {
            let (kind, nodes) = features.within(surface);
            let pair = pair(kind, [0.0; 2], |point| [start[nodes[point] as usize], end[nodes[point] as usize]]);
            let last = kind.closest(pair.end);
            let thickness = surface.gap_between(nodes, last.weights);
            let Some((sweep, closest)) = pair.sweep(last, thickness) else { continue };
            if sweep == SweepResult::Near && is_clear(kind, &last, last.distance / thickness, false) {
                continue;
            }
            if tangle.mutes(kind, nodes, &closest) {
                continue;
            }
            let Closest { weights, normal, .. } = closest;
            let gap = normal.dot(between(weights, pair.end));
            let friction = 0.5 * (surface.friction[nodes[0] as usize] + surface.friction[nodes[3] as usize]);
            let (nodes, weights, carry) = (&nodes[..], &weights[..], Vec3a::ZERO);
            self.add(Site { features, sweep, nodes, weights, normal, gap, carry, thickness, friction });
        }
        self.pass_earlier(None);
    }

    fn crossed_in(&mut self, tangle: &Tangle) {
        for &Nudge { edge, nodes, weights, direction } in &tangle.nudges {
            let moves = nodes.map(|node| self.end[node as usize] - self.start[node as usize]);
            self.add(Site {
                features: FeaturePair::Edge(edge),
                sweep: SweepResult::Buried,
                nodes: &nodes,
                weights: &weights,
                normal: direction,
                // However deep the crossing is, one step eases it by this much.
                gap: direction.dot(between(weights, moves)) - EASING_SPEED * self.h,
                carry: Vec3a::ZERO,
                thickness: self.surface.thickness[nodes[0] as usize],
                friction: 0.0,
            });
        }
    }

    pub fn against(&mut self, body: &Body, penetration: &Penetration, candidates: &Candidates) {
        self.vertices_against_solid(body, penetration);
        self.buried_in(body, penetration);
        let sunk = self.found.len();
        self.features_against(body, penetration, candidates);
        self.pass_earlier(None);
        if body.is_deformable() && !penetration.is_clear() {
            self.leave_covered(sunk);
        }
    }

    /// Cloth that lies on one limb, and is inside another that has closed over it, stays where it lies. Its nearest way
    /// out may be through the far side of that other limb. The first `sunk` contacts are those that ease cloth out.
    fn leave_covered(&mut self, sunk: usize) {
        let (eased, resting) = self.found.split_at_mut(sunk);
        let lies_on_surface = |row: usize| {
            let first = FeaturePair::VertexTriangle(row as u32, 0);
            let next = resting.get(resting.partition_point(|contact| contact.features < first));
            next.is_some_and(|next| matches!(next.features, FeaturePair::VertexTriangle(own, _) if own as usize == row))
        };
        for contact in eased {
            if matches!(contact.features, FeaturePair::Vertex(row) if lies_on_surface(row as usize)) {
                contact.count = 0;
            }
        }
        self.found.retain(|contact| contact.count > 0);
    }

    fn vertices_against_solid(&mut self, body: &Body, penetration: &Penetration) {
        let (Some(solids), [first, last]) = (&body.solids, &body.unspun) else { return };
        let bounds = (body.corner_count() > 0).then(|| body.bounds());
        let reach = body.radii()[1] + REACH * body.gap(self.surface.thickest);
        for (row, ((&start, &end), &thickness)) in
            (0..).zip(self.start.iter().zip(self.end).zip(&self.surface.thickness))
        {
            if bounds.is_some_and(|bounds| !Bounds::of([start, end]).comes_within(reach, &bounds)) {
                continue;
            }
            let (path, thickness) = ([first.local(start), last.local(end)], body.gap(thickness));
            if let Some((sweep, normal)) = solid::sweep(solids, path, thickness, REACH * thickness) {
                let normal = penetration.way_of(row).filter(|_| sweep == SweepResult::Buried).unwrap_or(normal);
                let (gap, normal) = (solids[1].lead(path[1], normal), last.turn(normal));
                let (features, carry, friction) = (FeaturePair::Vertex(row), body.carry(start, normal), body.friction);
                self.add(Site {
                    features,
                    sweep,
                    nodes: &[row],
                    weights: &[1.0],
                    normal,
                    gap,
                    carry,
                    thickness,
                    friction,
                });
            }
        }
    }

    fn buried_in(&mut self, body: &Body, penetration: &Penetration) {
        for sunk in &penetration.sunk {
            let (nodes, weights) = (&sunk.nodes[..sunk.count], &sunk.weights[..sunk.count]);
            let (point, exit, normal) =
                (sunk.point(self.end), body.frames[1].place(sunk.exit + sunk.drift), sunk.normal);
            self.add(Site {
                features: sunk.features,
                sweep: SweepResult::Buried,
                nodes,
                weights,
                normal,
                gap: normal.dot(point - exit),
                carry: body.carry(sunk.point(self.start), normal) + body.drift_in_world(sunk.drift),
                thickness: body.gap(self.surface.thickness[nodes[0] as usize]),
                friction: body.friction,
            });
        }
    }

    fn features_against(&mut self, body: &Body, penetration: &Penetration, candidates: &Candidates) {
        let (surface, start, end, is_round) = (self.surface, self.start, self.end, body.radii()[1] > 0.0);
        let (share, limbs) = (if is_round { LEAST_GAP } else { 1.0 }, body.mesh().filter(|mesh| mesh.is_deformable()));
        for features in candidates.iter() {
            let (kind, points, cloth) = features.against(surface, body);
            let nodes = &points[cloth.clone()];
            let is_outside_this_limb = || match (features, limbs) {
                (FeaturePair::VertexTriangle(row, triangle), Some(mesh)) => {
                    mesh.is_in_front(triangle, body.frames[0].unplace(start[row as usize]))
                }
                _ => false,
            };
            // What is on its way out must not be held in by the surface. It must still be kept out of another limb.
            if penetration.includes(nodes) && !is_outside_this_limb() {
                continue;
            }
            let mut pair = pair(kind, [0.0; 2], |point| {
                let index = points[point];
                if cloth.contains(&point) { [start[index as usize], end[index as usize]] } else { body.path(index) }
            });
            let thickness = share * body.gap(surface.thickness[nodes[0] as usize]);
            let last = kind.closest(pair.end);
            let radius =
                if kind == Kind::EdgeEdge { body.girth_at(-last.weights[3]) } else { body.radius_at(points[0] as f32) };
            pair.radius = radius;
            let Some((sweep, closest)) = pair.sweep(last, thickness) else { continue };
            let gap = closest.normal.dot(between(closest.weights, pair.end)) - radius[1];
            let is_seam = kind == Kind::VertexTriangle && cloth.start == 0 && closest.weights.contains(&0.0);
            let thickness = if is_seam { SEAM_GAP * thickness } else { thickness };
            if sweep == SweepResult::Near && is_clear(kind, &closest, gap / thickness, is_round) {
                continue;
            }
            // Turned so that the cloth's weights are positive.
            let sign = if cloth.start == 0 { 1.0 } else { -1.0 };
            let (weights, normal): ([f32; 4], _) =
                (from_fn(|point| sign * closest.weights[point]), closest.normal * sign);
            // Past the rim of its half of a sphere, a capsule's end is inside the rest of it.
            if body.corner_count() == 2
                && cloth.start == 1
                && sweep == SweepResult::Near
                && normal.dot(body.path(1 - points[0])[1] - pair.end[0]) > 0.0
            {
                continue;
            }
            let own = cloth.clone().fold(Vec3a::ZERO, |sum, point| sum + pair.start[point] * weights[point]);
            let mut carry = body.carry(own, normal);
            if let Some(mesh) = limbs {
                let drifts =
                    (0..4).filter(|point| !cloth.contains(point)).map(|it| mesh.drift(points[it]) * -weights[it]);
                carry += body.drift_in_world(drifts.fold(Vec3a::ZERO, |sum, drift| sum + drift));
            }
            let (weights, friction) = (&weights[cloth], body.friction);
            self.add(Site { features, sweep, nodes, weights, normal, gap, carry, thickness, friction });
            if let Some(contact) = self.found.last_mut().filter(|contact| is_round && contact.features == features) {
                let side = end[nodes[0] as usize] - end[nodes[1] as usize];
                contact.rolling = ROLLING * radius[1] / side.norm_squared().max(thickness * thickness);
            }
        }
    }

    /// Goes past the earlier contacts before `features`, or all of them, which this search has not found.
    #[inline(always)]
    pub fn pass_earlier(&mut self, features: Option<FeaturePair>) {
        while let Some((first, rest)) = self.earlier.split_first()
            && features.is_none_or(|features| first.features < features)
        {
            self.lost_force = self.lost_force.max(first.force);
            if self.keeps_pushing && first.force > 0.0 && first.rolling == 0.0 && first.sweep != SweepResult::Buried {
                self.found.push(Contact { sweep: SweepResult::Near, is_active: true, ..*first });
            }
            self.earlier = rest;
        }
    }

    /// Keeps the contact if it is a hit, is too close, or was pushing.
    #[inline(always)]
    pub fn add(&mut self, Site { features, sweep, nodes, weights, normal, gap, carry, thickness, friction }: Site) {
        self.pass_earlier(Some(features));
        let earlier = self.earlier.first().filter(|earlier| earlier.features == features);
        let (force, grip, stiffness) =
            earlier.map_or((0.0, Vec3a::ZERO, 0.0), |earlier| (earlier.force, earlier.grip, earlier.stiffness));
        if sweep == SweepResult::Near && gap >= thickness && force == 0.0 {
            return;
        }
        let (mut lightness, mut mobility, mut shift) = (0.0, 0.0, -carry);
        for (row, &weight) in nodes.iter().map(|&node| node as usize).zip(weights) {
            lightness += weight * weight / self.masses[row];
            mobility += weight * weight * self.mobility[row];
            shift += (self.end[row] - self.start[row]) * weight;
        }
        if mobility < LEAST_FREEDOM * lightness {
            self.has_blocked_pin |= gap < 0.0;
            return;
        }
        let (start_gap, is_buried) = (gap - normal.dot(shift), sweep == SweepResult::Buried);
        let from = if is_buried { start_gap } else { start_gap.max(0.0) };
        let loaded = if stiffness > 0.0 { force / stiffness } else { 0.0 };
        let stray = if is_buried { 0.0 } else { (thickness - from - loaded).max(0.0) };
        let goal = (thickness - (1.0 - RECOVERY) * stray).min(from + EASING_SPEED * self.h);
        self.earlier = &self.earlier[usize::from(earlier.is_some())..];
        self.found.push(Contact {
            features,
            sweep,
            nodes: from_fn(|point| nodes.get(point).copied().unwrap_or(0)),
            weights: from_fn(|point| weights.get(point).copied().unwrap_or(0.0)),
            count: nodes.len() as u8,
            is_active: gap < goal || force > 0.0,
            is_pinched: false,
            normal,
            carry,
            start_gap,
            depth: goal - start_gap,
            thickness,
            mass: lightness.recip(),
            stiffness,
            rolling: 0.0,
            curving: 0.0,
            friction,
            force,
            bearing: earlier.map_or(1.0, |earlier| earlier.bearing),
            grip,
            hold: earlier.map_or(0.0, |earlier| earlier.hold),
        });
    }
}
