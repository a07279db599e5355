//! The narrow phase: turns candidates into contacts, and gives them what the last ones had learnt.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::{Level, Simd, SimdMask, dispatch};

use super::closest::{Closest, Kind, Pair, SweepResult, between};
use super::findings::{Earlier, Found};
use super::ghosts;
use crate::sim::contact::broad_phase::bounds::Bounds;
use crate::sim::contact::broad_phase::candidates::Candidates;
use crate::sim::contact::broad_phase::feature_pair::{FeaturePair, Pairing};
use crate::sim::contact::broad_phase::pairs::{Candidate, Paths, Sides};
use crate::sim::contact::recovery::graze::{Grazes, Underside};
use crate::sim::contact::recovery::penetration::{Penetration, Sunk};
use crate::sim::contact::recovery::tangle::{Nudge, Tangle};
use crate::sim::contact::response::constraint::Contact;
use crate::sim::contact::shapes::body::Body;
use crate::sim::contact::shapes::solid;
use crate::sim::contact::shapes::surface::CollisionSurface;
use crate::sim::contact::tolerances::{EASING_SPEED, HIT_GAP, LEAST_GAP, MOST_OVERLAP, REACH, RECOVERY, SEAM_GAP};
use crate::sim::linear::Vec3a;
use crate::sim::linear::lanes::{Mask, Real, Vector, batches, lanes_where};
use crate::sim::threads;

/// A contact's `rolling`, in units of the radius over the square of the cloth's edge.
const ROLLING: f32 = 4.0;
/// A contact whose free nodes have less than this share of its mobility is left to the pins.
const LEAST_FREEDOM: f32 = 0.02;

/// One search for contacts, along straight paths from `start` to `end`. Each thread does a share of it.
pub struct Detector<'a> {
    pub level: Level,
    pub surface: &'a CollisionSurface,
    pub start: &'a [Vec3a],
    pub end: &'a [Vec3a],
    pub masses: &'a [f32],
    pub mobility: &'a [f32],
    /// The step, s.
    pub h: f32,
    pub earlier: &'a Earlier,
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
fn is_clear<V: Vector>(kind: Kind, closest: &Closest<V>, gap: V::Real, is_round: bool) -> Mask<V> {
    let is_beyond = gap.is_over(REACH);
    match (kind, is_round) {
        (Kind::EdgeEdge, _) => is_beyond | closest.is_on_border(),
        (Kind::VertexTriangle, false) => is_beyond | (closest.is_on_border() & gap.is_at_least(1.0)),
        (Kind::VertexTriangle, true) => is_beyond,
    }
}

/// Visits the `candidates` that might not be clear at up to this `thickness` and `radius`, with their nearest points at the end.
#[inline(always)]
fn visit_close<S: Simd>(
    simd: S,
    (sides, candidates): (Sides, &[Vec<Candidate>; 3]),
    [thickness, radius]: [f32; 2],
    earlier: &Earlier,
    found: &mut Found,
    visit: &dyn Fn(Pairing, &Candidate, Closest, &mut Found),
) {
    for pairing in Pairing::ALL {
        batches!(batch in candidates[pairing as usize], from _, count => {
            let (kind, pairs) = (pairing.kind(), sides.pairs(simd, pairing, batch, radius));
            let last = kind.closest(pairs.end);
            let (is_missed, gap) =
                (pairs.clearance(&last).is_over(HIT_GAP * thickness), (last.distance - radius) * thickness.recip());
            let is_clear = is_missed & is_clear(kind, &last, gap, radius > 0.0);
            let (is_idle, last) = ((is_missed & gap.is_at_least(1.0)).to_bitmask(), last.by_lane());
            for lane in lanes_where(!is_clear, count) {
                let (candidate, last) = (&batch[lane], last(lane));
                if is_idle >> lane & 1 == 0 || earlier.find(pairing.of(candidate.features), last.normal).is_some() {
                    visit(pairing, candidate, last, found);
                }
            }
        });
    }
}

impl Detector<'_> {
    fn visit_close(
        &self,
        (sides, candidates): (Sides, &[Vec<Candidate>; 3]),
        sizes: [f32; 2],
        found: &mut Found,
        visit: &dyn Fn(Pairing, &Candidate, Closest, &mut Found),
    ) {
        if !candidates.iter().all(Vec::is_empty) {
            dispatch!(self.level, simd => visit_close(simd, (sides, candidates), sizes, self.earlier, found, visit));
        }
    }

    pub fn within_cloth(&self, candidates: &Candidates, tangle: &Tangle, share: usize, found: &mut Found) {
        let (surface, sides) = (self.surface, Sides([Paths::of_cloth(&self.surface.true_paths); 2]));
        self.crossed_in(&tangle.nudges[threads::part_of(tangle.nudges.len(), share)], found);
        self.visit_close(
            (sides, candidates.share(share)),
            [surface.thickest, 0.0],
            found,
            &|pairing, candidate, last, found| {
                let (kind, nodes) = (pairing.kind(), candidate.points);
                let (pair, thickness) = (sides.pair(pairing, nodes), surface.gap_between(nodes, last.weights));
                let Some((sweep, closest)) = pair.sweep(last, thickness) else { return };
                if sweep == SweepResult::Near && is_clear(kind, &last, last.distance / thickness, false)
                    || tangle.mutes(kind, nodes, &closest)
                {
                    return;
                }
                let (Closest { weights, normal, .. }, features) = (closest, pairing.of(candidate.features));
                let gap = normal.dot(between(weights, pair.end));
                let friction = 0.5 * (surface.friction[nodes[0] as usize] + surface.friction[nodes[3] as usize]);
                let (nodes, weights, carry) = (&nodes[..], &weights[..], Vec3a::ZERO);
                self.add(Site { features, sweep, nodes, weights, normal, gap, carry, thickness, friction }, found);
            },
        );
    }

    fn crossed_in(&self, nudges: &[Nudge], found: &mut Found) {
        for &Nudge { edge, nodes, weights, direction } in nudges {
            let moves = nodes.map(|node| self.end[node as usize] - self.start[node as usize]);
            self.add(
                Site {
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
                },
                found,
            );
        }
    }

    pub fn against(
        &self,
        (body, penetration, grazes): (&Body, &Penetration, &Grazes),
        candidates: &Candidates,
        share: usize,
        found: &mut Found,
    ) {
        self.vertices_against_solid(body, penetration, threads::part_of(self.start.len(), share), found);
        self.buried_in(body, &penetration.sunk[threads::part_of(penetration.sunk.len(), share)], found);
        if !grazes.is_empty() {
            self.pressed_by(body, grazes, threads::part_of(self.start.len(), share), found);
        }
        let sides = Sides([Paths::of_cloth(&self.surface.true_paths), candidates.paths_of(body)]);
        let sizes @ [_, radius] = [body.gap(self.surface.thickest), body.radii()[1]];
        self.visit_close((sides, candidates.share(share)), sizes, found, &|pairing, candidate, last, found| {
            let pair = sides.pair(pairing, candidate.points);
            self.features_against(
                (body, sides.0[1], penetration),
                radius > 0.0,
                (pairing, candidate),
                (pair, last),
                found,
            );
        });
    }

    fn vertices_against_solid(&self, body: &Body, penetration: &Penetration, rows: Range<usize>, found: &mut Found) {
        let (Some(solids), [first, last]) = (&body.solids, &body.unspun) else { return };
        let bounds = (body.corner_count() > 0).then(|| body.bounds());
        let reach = body.radii()[1] + REACH * body.gap(self.surface.thickest);
        for row in rows {
            let (start, end, thickness, row) =
                (self.start[row], self.end[row], self.surface.thickness[row], row as u32);
            if bounds.is_some_and(|bounds| !Bounds::of([start, end]).comes_within(reach, &bounds)) {
                continue;
            }
            let (path, thickness) = ([first.local(start), last.local(end)], body.gap(thickness));
            if let Some((sweep, normal)) = solid::sweep(solids, path, thickness, REACH * thickness) {
                let normal = penetration.way_of(row).filter(|_| sweep == SweepResult::Buried).unwrap_or(normal);
                let (gap, normal) = (solids[1].lead(path[1], normal), last.turn(normal));
                let (features, carry, friction) = (FeaturePair::Vertex(row), body.carry(start, normal), body.friction);
                self.add(
                    Site { features, sweep, nodes: &[row], weights: &[1.0], normal, gap, carry, thickness, friction },
                    found,
                );
            }
        }
    }

    fn buried_in(&self, body: &Body, sunk: &[Sunk], found: &mut Found) {
        for sunk in sunk {
            let (nodes, weights) = (&sunk.nodes[..sunk.count], &sunk.weights[..sunk.count]);
            let (point, exit, normal) =
                (sunk.point(self.end), body.frames[1].place(sunk.exit + sunk.drift), sunk.normal);
            self.add(
                Site {
                    features: sunk.features,
                    sweep: SweepResult::Buried,
                    nodes,
                    weights,
                    normal,
                    gap: normal.dot(point - exit),
                    carry: body.carry(sunk.point(self.start), normal) + body.drift_in_world(sunk.drift),
                    thickness: body.gap(self.surface.thickness[nodes[0] as usize]),
                    friction: body.friction,
                },
                found,
            );
        }
    }

    fn pressed_by(&self, body: &Body, grazes: &Grazes, rows: Range<usize>, found: &mut Found) {
        for row in rows.filter(|&row| self.mobility[row] > 0.0) {
            let Some(Underside { gap, normal, carry }) = grazes.underside(self.end[row], self.surface.mean_edge) else {
                continue;
            };
            let (features, thickness) = (FeaturePair::Underside(row as u32), body.gap(self.surface.thickness[row]));
            let (sweep, nodes, weights, friction) = (SweepResult::Near, &[row as u32], &[1.0], 0.0);
            let site = Site { features, sweep, nodes, weights, normal, gap, carry, thickness, friction };
            let Some(contact) = self.add(site, found) else { continue };
            // It asks for the whole gap at once, with no more force than a contact has at its deepest overlap.
            // As a pinch it need not be met, so it neither splits the step nor calls the safety net.
            (contact.sweep, contact.is_pinched) = (SweepResult::Buried, true);
            (contact.depth, contact.is_active) = (thickness - contact.start_gap, true);
            let most_overlap = MOST_OVERLAP * self.surface.thickness[row];
            contact.mass *= most_overlap / (thickness - gap).max(most_overlap);
        }
    }

    #[inline(always)]
    fn features_against(
        &self,
        (body, paths, penetration): (&Body, Paths, &Penetration),
        is_round: bool,
        (pairing, &Candidate { points, features, .. }): (Pairing, &Candidate),
        (mut pair, last): (Pair, Closest),
        found: &mut Found,
    ) {
        let Self { surface, start, end, .. } = *self;
        let (gap_scale, limbs) =
            (if is_round { LEAST_GAP } else { 1.0 }, body.mesh().filter(|mesh| mesh.is_deformable()));
        let (kind, cloth, features) = (pairing.kind(), pairing.cloth(), pairing.of(features));
        let nodes = &points[cloth.clone()];
        let is_outside_this_limb = || match (features, limbs) {
            (FeaturePair::VertexTriangle(row, triangle), Some(mesh)) => {
                mesh.is_in_front(triangle, body.frames[0].unplace(start[row as usize]))
            }
            _ => false,
        };
        // What is on its way out must not be held in by the surface. It must still be kept out of another limb.
        if penetration.includes(nodes) && !is_outside_this_limb() {
            return;
        }
        let thickness = gap_scale * body.gap(surface.thickness[nodes[0] as usize]);
        let radius =
            if kind == Kind::EdgeEdge { body.girth_at(-last.weights[3]) } else { body.radius_at(points[0] as f32) };
        pair.radius = radius;
        let Some((sweep, closest)) = pair.sweep(last, thickness) else { return };
        let gap = closest.normal.dot(between(closest.weights, pair.end)) - radius[1];
        let is_seam = kind == Kind::VertexTriangle && cloth.start == 0 && closest.is_on_border();
        let thickness = if is_seam { SEAM_GAP * thickness } else { thickness };
        if sweep == SweepResult::Near && is_clear(kind, &closest, gap / thickness, is_round) {
            return;
        }
        // Turned so that the cloth's weights are positive.
        let sign = if cloth.start == 0 { 1.0 } else { -1.0 };
        let (weights, normal): ([f32; 4], _) = (from_fn(|point| sign * closest.weights[point]), closest.normal * sign);
        let theirs = (0..4).filter(|point| !cloth.contains(point) && weights[*point] != 0.0).map(|point| points[point]);
        let is_internal = body.mesh().is_some_and(|mesh| ghosts::is_internal(mesh, paths, theirs, normal));
        if is_internal && sweep != SweepResult::Hit {
            return;
        }
        // Past the rim of its half of a sphere, a capsule's end is inside the rest of it.
        if body.corner_count() == 2
            && cloth.start == 1
            && sweep == SweepResult::Near
            && normal.dot(body.path(1 - points[0])[1] - pair.end[0]) > 0.0
        {
            return;
        }
        let own = cloth.clone().fold(Vec3a::ZERO, |sum, point| sum + pair.start[point] * weights[point]);
        let mut carry = body.carry(own, normal);
        if let Some(mesh) = limbs {
            let drifts = (0..4).filter(|point| !cloth.contains(point)).map(|it| mesh.drift(points[it]) * -weights[it]);
            carry += body.drift_in_world(drifts.fold(Vec3a::ZERO, |sum, drift| sum + drift));
        }
        let (weights, friction) = (&weights[cloth], body.friction);
        let site = Site { features, sweep, nodes, weights, normal, gap, carry, thickness, friction };
        let Some(contact) = self.add(site, found) else { return };
        contact.is_internal = is_internal;
        if is_round {
            let side = end[nodes[0] as usize] - end[nodes[1] as usize];
            contact.rolling = ROLLING * radius[1] / side.norm_squared().max(thickness * thickness);
        }
    }

    /// Keeps the contact if it is a hit, is too close, or was pushing.
    #[inline(always)]
    pub fn add<'a>(&self, site: Site, found: &'a mut Found) -> Option<&'a mut Contact> {
        let Site { features, sweep, nodes, weights, normal, gap, carry, thickness, friction } = site;
        let earlier = self.earlier.find(features, normal);
        let (force, grip, stiffness) =
            earlier.map_or((0.0, Vec3a::ZERO, 0.0), |earlier| (earlier.force, earlier.grip, earlier.stiffness));
        if sweep == SweepResult::Near && gap >= thickness && force == 0.0 {
            return None;
        }
        let (mut lightness, mut mobility, mut shift) = (0.0, 0.0, -carry);
        for (row, &weight) in nodes.iter().map(|&node| node as usize).zip(weights) {
            lightness += weight * weight / self.masses[row];
            mobility += weight * weight * self.mobility[row];
            shift += (self.end[row] - self.start[row]) * weight;
        }
        if mobility < LEAST_FREEDOM * lightness {
            found.blocked.extend(nodes.iter().filter(|_| gap < 0.0));
            return None;
        }
        let (start_gap, is_buried) = (gap - normal.dot(shift), sweep == SweepResult::Buried);
        let from = if is_buried { start_gap } else { start_gap.max(0.0) };
        let loaded = if stiffness > 0.0 { force / stiffness } else { 0.0 };
        let stray = if is_buried { 0.0 } else { (thickness - from - loaded).max(0.0) };
        let goal = (thickness - (1.0 - RECOVERY) * stray).min(from + EASING_SPEED * self.h);
        found.contacts.push(Contact {
            features,
            sweep,
            nodes: from_fn(|point| nodes.get(point).copied().unwrap_or(0)),
            weights: from_fn(|point| weights.get(point).copied().unwrap_or(0.0)),
            count: nodes.len() as u8,
            is_active: gap < goal || force > 0.0,
            is_pinched: false,
            is_internal: false,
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
        found.contacts.last_mut()
    }
}
