//! The narrow phase: turns candidates into contacts, and gives them what the last ones had learnt.

use std::array::from_fn;

use super::body::Body;
use super::burial::{Burial, Depth};
use super::candidates::{Candidates, Touch, pair};
use super::closest::{Closest, Kind, Meeting, between};
use super::constraint::{Contact, REACH};
use super::skin::Skin;
use super::solid;
use crate::sim::linear::Vec3a;

/// Cloth that starts too close, or inside, is moved out at this speed, m/s.
const EASING_SPEED: f32 = 0.25;
/// Between its vertices, cloth may sag to this share of its thickness from a round solid.
pub const SAG_GAP: f32 = 0.5;
/// A contact whose free nodes have less than this share of its mobility is left to the pins.
const LEAST_FREEDOM: f32 = 0.02;

/// One search for contacts, along straight paths from `start` to `end`.
pub struct Detector<'a> {
    pub skin: &'a Skin,
    pub start: &'a [Vec3a],
    pub end: &'a [Vec3a],
    pub masses: &'a [f32],
    pub mobility: &'a [f32],
    /// The step, s.
    pub h: f32,
    /// What is left of the last search's contacts. Both lists are in the order of their touches.
    pub earlier: &'a [Contact],
    pub found: &'a mut Vec<Contact>,
}

/// Where two things touch.
struct Site<'a> {
    touch: Touch,
    meeting: Meeting,
    nodes: &'a [u32],
    weights: &'a [f32],
    normal: Vec3a,
    /// Along `normal`, at the end of the step.
    gap: f32,
    carry: Vec3a,
    thickness: f32,
    friction: f32,
}

/// Edges whose nearest point is an end have a vertex and a triangle that say the same.
fn is_repeat(kind: Kind, meeting: Meeting, closest: &Closest) -> bool {
    kind == Kind::EdgeEdge && meeting == Meeting::Near && closest.weights.contains(&0.0)
}

impl Detector<'_> {
    pub fn within_cloth(&mut self, candidates: &Candidates) {
        let Self { skin, start, end, .. } = *self;
        for touch in candidates.iter() {
            let (kind, nodes) = touch.within(skin);
            let pair = pair(kind, [0.0; 2], |point| [start[nodes[point] as usize], end[nodes[point] as usize]]);
            let last = kind.closest(pair.end);
            let thickness = skin.gap_between(nodes, last.weights);
            let Some((meeting, closest)) = pair.sweep(last, thickness) else { continue };
            if (meeting == Meeting::Near && last.distance > REACH * thickness) || is_repeat(kind, meeting, &closest) {
                continue;
            }
            let Closest { weights, normal, .. } = closest;
            let gap = normal.dot(between(weights, pair.end));
            let friction = 0.5 * (skin.friction[nodes[0] as usize] + skin.friction[nodes[3] as usize]);
            let (nodes, weights, carry) = (&nodes[..], &weights[..], Vec3a::ZERO);
            self.add(Site { touch, meeting, nodes, weights, normal, gap, carry, thickness, friction });
        }
    }

    pub fn against(&mut self, body: &Body, burial: &Burial, candidates: &Candidates) {
        self.vertices_against_solid(body);
        self.buried_in(body, burial);
        self.features_against(body, burial, candidates);
    }

    fn vertices_against_solid(&mut self, body: &Body) {
        let (Some(solids), [first, last]) = (&body.solids, &body.unspun) else { return };
        for (row, ((&start, &end), &thickness)) in (0..).zip(self.start.iter().zip(self.end).zip(&self.skin.thickness))
        {
            let path = [first.local(start), last.local(end)];
            if let Some((meeting, normal)) = solid::sweep(solids, path, thickness, REACH * thickness) {
                let (gap, normal) = (solids[1].lead(path[1], normal), last.turn(normal));
                let (touch, carry, friction) = (Touch::Vertex(row), body.carry(end - normal * gap), body.friction);
                self.add(Site {
                    touch,
                    meeting,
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

    fn buried_in(&mut self, body: &Body, burial: &Burial) {
        for sunk in &burial.sunk {
            let (nodes, weights) = (&sunk.ends[..], &[1.0 - sunk.share, sunk.share][..]);
            let point = self.end[nodes[0] as usize] * weights[0] + self.end[nodes[1] as usize] * weights[1];
            let (exit, normal) = (body.frames[1].place(sunk.exit), sunk.normal);
            let count = if nodes[0] == nodes[1] { 1 } else { 2 };
            self.add(Site {
                touch: sunk.touch,
                meeting: Meeting::Buried,
                nodes: &nodes[..count],
                weights: &weights[..count],
                normal,
                gap: normal.dot(point - exit),
                carry: body.carry(exit),
                thickness: self.skin.thickness[nodes[0] as usize],
                friction: 0.0,
            });
        }
    }

    fn features_against(&mut self, body: &Body, burial: &Burial, candidates: &Candidates) {
        let (skin, start, end, radius) = (self.skin, self.start, self.end, body.radius());
        let share = if radius[1] > 0.0 { SAG_GAP } else { 1.0 };
        for touch in candidates.iter() {
            let (kind, points, cloth) = touch.against(skin, body);
            let nodes = &points[cloth.clone()];
            // What is on its way out must not be held in by the surface.
            let too_deep = if nodes.len() == 1 { Depth::Inside } else { Depth::Beside };
            if nodes.iter().any(|&node| burial.depth(node) >= too_deep) {
                continue;
            }
            let pair = pair(kind, radius, |point| {
                let index = points[point];
                if cloth.contains(&point) { [start[index as usize], end[index as usize]] } else { body.path(index) }
            });
            let thickness = share * skin.thickness[nodes[0] as usize];
            let Some((meeting, closest)) = pair.sweep(kind.closest(pair.end), thickness) else { continue };
            let gap = closest.normal.dot(between(closest.weights, pair.end)) - radius[1];
            if (meeting == Meeting::Near && gap > REACH * thickness) || is_repeat(kind, meeting, &closest) {
                continue;
            }
            // Turned so that the cloth's weights are positive.
            let sign = if cloth.start == 0 { 1.0 } else { -1.0 };
            let (weights, normal): ([f32; 4], _) =
                (from_fn(|point| sign * closest.weights[point]), closest.normal * sign);
            let theirs = (0..4).filter(|point| !cloth.contains(point));
            let surface = theirs.fold(normal * radius[1], |sum, point| sum - pair.end[point] * weights[point]);
            let (weights, carry, friction) = (&weights[cloth], body.carry(surface), body.friction);
            self.add(Site { touch, meeting, nodes, weights, normal, gap, carry, thickness, friction });
        }
    }

    /// Keeps the contact if it is a hit, is too close, or was pushing.
    #[inline(always)]
    fn add(&mut self, Site { touch, meeting, nodes, weights, normal, gap, carry, thickness, friction }: Site) {
        while self.earlier.first().is_some_and(|earlier| earlier.touch < touch) {
            self.earlier = &self.earlier[1..];
        }
        let earlier = self.earlier.first().filter(|earlier| earlier.touch == touch);
        let (force, grip, stiffness) =
            earlier.map_or((0.0, Vec3a::ZERO, 0.0), |earlier| (earlier.force, earlier.grip, earlier.stiffness));
        if meeting == Meeting::Near && gap >= thickness && force == 0.0 {
            return;
        }
        let (mut lightness, mut mobility, mut shift) = (0.0, 0.0, -carry);
        for (row, &weight) in nodes.iter().map(|&node| node as usize).zip(weights) {
            lightness += weight * weight / self.masses[row];
            mobility += weight * weight * self.mobility[row];
            shift += (self.end[row] - self.start[row]) * weight;
        }
        if mobility < LEAST_FREEDOM * lightness {
            return;
        }
        let (start_gap, is_buried) = (gap - normal.dot(shift), meeting == Meeting::Buried);
        let goal = thickness.min(if is_buried { start_gap } else { start_gap.max(0.0) } + EASING_SPEED * self.h);
        self.found.push(Contact {
            touch,
            meeting,
            nodes: from_fn(|point| nodes.get(point).copied().unwrap_or(0)),
            weights: from_fn(|point| weights.get(point).copied().unwrap_or(0.0)),
            count: nodes.len() as u8,
            is_active: gap < goal || force > 0.0,
            normal,
            carry,
            start_gap,
            depth: goal - start_gap,
            thickness,
            mass: lightness.recip(),
            stiffness,
            friction: if is_buried { 0.0 } else { friction },
            force,
            grip,
            hold: 0.0,
        });
    }
}
