//! Picks the nodes of a coarser level, and the weights that interpolate from them.
//!
//! The coarse nodes are a subset with no two adjacent. Every other node is written as a convex
//! combination of those around it that gives back its own rest position, so a coarse level can
//! rotate without stretching. On a grid this is bilinear interpolation; nothing here asks.

use nalgebra::Vector3;

use super::kernels::Term;
use crate::sim::rows::{Graph, Rows};

/// Neighbours further than this many times the nearest may both stay, so that long thin cells
/// coarsen across their width first.
const STRONG_REACH: f32 = 2.2;
/// How many of the nearest coarse nodes are tried as corners of an interpolating triangle.
const CANDIDATES: usize = 7;
/// A node with more neighbours than this is a hub, and is on every level. Spread over several, it would multiply.
const HUB_NEIGHBOURS: usize = 64;
/// The cost of missing a node's position, against that of reaching far for it.
const MISS_PENALTY: f32 = 30.0;

/// Where a node lies on the surface. Earlier kinds are kept first, so coarse levels cover the outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Corner,
    Border,
    Inside,
}

/// The nodes of one level as points on a surface.
pub struct Layout {
    pub points: Vec<Vector3<f32>>,
    pub places: Vec<Place>,
    /// Nodes that share a face.
    pub neighbours: Graph,
    /// All nodes, in an order that crosses the surface from one side to the other.
    pub across: Vec<u32>,
}

impl Layout {
    /// The next level, and for each node here its terms in that level's nodes.
    pub fn coarsen(&self) -> (Self, Rows<Term>) {
        let keep = self.independent_set();
        let kept: Vec<u32> = self.across.iter().copied().filter(|&node| keep[node as usize]).collect();
        let mut coarse_of = vec![0; keep.len()];
        for (coarse, &node) in kept.iter().enumerate() {
            coarse_of[node as usize] = coarse as u32;
        }

        let mut terms = Vec::new();
        for node in 0..keep.len() as u32 {
            let weights = if keep[node as usize] { vec![(node, 1.0)] } else { self.interpolate(node, &keep) };
            terms.extend(weights.into_iter().map(|(from, weight)| (node, (coarse_of[from as usize], weight))));
        }
        let terms = Rows::collect(keep.len(), terms.iter().copied());

        // Coarse nodes are neighbours if they share a fine node, or are the nearest to two that touch.
        let heaviest = |node: u32| {
            terms.row(node as usize).iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |&(coarse, _)| coarse)
        };
        let sharing = terms.pairs().flat_map(|(node, a)| terms.row(node as usize).iter().map(|b| [a.0, b.0]));
        let touching = self.neighbours.links().map(|link| link.map(heaviest));
        let coarse = Self {
            points: kept.iter().map(|&node| self.points[node as usize]).collect(),
            places: kept.iter().map(|&node| self.places[node as usize]).collect(),
            neighbours: Graph::from_links(kept.len(), sharing.chain(touching)),
            across: (0..kept.len() as u32).collect(),
        };
        (coarse, terms)
    }

    fn offset(&self, from: u32, to: u32) -> Vector3<f32> {
        self.points[to as usize] - self.points[from as usize]
    }

    fn is_hub(&self, node: u32) -> bool {
        self.neighbours.row(node as usize).len() > HUB_NEIGHBOURS
    }

    fn independent_set(&self) -> Vec<bool> {
        let mut order = self.across.clone();
        order.sort_by_key(|&node| self.places[node as usize]);
        let mut keep = vec![false; order.len()];
        for node in order {
            let neighbours = self.neighbours.row(node as usize);
            let distance = |&other: &u32| self.offset(node, other).norm();
            let reach = STRONG_REACH * neighbours.iter().map(distance).fold(f32::INFINITY, f32::min);
            keep[node as usize] =
                self.is_hub(node) || !neighbours.iter().any(|other| keep[*other as usize] && distance(other) <= reach);
        }
        keep
    }

    fn interpolate(&self, node: u32, keep: &[bool]) -> Vec<Term> {
        let ring = self.neighbours.row(node as usize);
        let adjacent: Vec<u32> = ring.iter().copied().filter(|&other| keep[other as usize]).collect();
        let centre: Vector3<f32> = adjacent.iter().map(|&other| self.offset(node, other)).sum();
        if adjacent.len() <= 4 && centre.norm() < 0.02 * self.offset(node, adjacent[0]).norm() {
            return adjacent.iter().map(|&other| (other, 1.0 / adjacent.len() as f32)).collect();
        }

        let second_ring =
            ring.iter().filter(|&&other| !self.is_hub(other)).flat_map(|&other| self.neighbours.row(other as usize));
        let mut near: Vec<u32> = second_ring.copied().filter(|&other| keep[other as usize]).chain(adjacent).collect();
        near.sort_unstable();
        near.dedup();
        near.sort_by(|&a, &b| self.offset(node, a).norm().total_cmp(&self.offset(node, b).norm()));
        near.truncate(CANDIDATES);

        let (mut best, mut least) = ([(near[0], 1.0), (0, 0.0), (0, 0.0)], f32::INFINITY);
        for a in 0..near.len() {
            for b in a..near.len() {
                for c in b..near.len() {
                    let corners = [near[a], near[b], near[c]];
                    let offsets = corners.map(|corner| self.offset(node, corner));
                    let Some(weights) = weights_nearest_origin(offsets, b == c) else { continue };
                    let miss: Vector3<f32> = (0..3).map(|k| offsets[k] * weights[k]).sum();
                    let spread: f32 = (0..3).map(|k| offsets[k].norm_squared() * weights[k]).sum();
                    let cost = MISS_PENALTY * miss.norm_squared() + spread;
                    if cost < least {
                        (best, least) = (std::array::from_fn(|k| (corners[k], weights[k])), cost);
                    }
                }
            }
        }
        // A tiny weight widens the coarse matrix for nothing.
        let useful = best.into_iter().filter(|&(_, weight)| weight > 0.02);
        let total: f32 = useful.clone().map(|(_, weight)| weight).sum();
        useful.map(|(corner, weight)| (corner, weight / total)).collect()
    }
}

/// Barycentric weights of the point nearest the origin: on the segment `a b`, or else inside `a b c`.
fn weights_nearest_origin([a, b, c]: [Vector3<f32>; 3], segment: bool) -> Option<[f32; 3]> {
    if segment {
        let along = (a.dot(&(a - b)) / (a - b).norm_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        return Some([1.0 - along, along, 0.0]);
    }
    let normal = (b - a).cross(&(c - a));
    let weights = [b.cross(&c), c.cross(&a), a.cross(&b)].map(|area| area.dot(&normal) / normal.norm_squared());
    let inside = weights.iter().all(|weight| (0.0..=1.0).contains(weight));
    (inside && (weights.iter().sum::<f32>() - 1.0).abs() < 0.01).then_some(weights)
}
