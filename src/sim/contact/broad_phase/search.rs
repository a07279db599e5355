//! One thread's share of the broad phase. Boxes find the pairs on some leaves, and their nearest points thin them out.

use fearless_simd::Simd;

use super::bounds::PackedBounds;
use super::boxes::{self, Boxed, Boxes};
use super::feature_pair::Pairing;
use super::pairs::{Candidate, Paths, Sides};
use super::sieve::Sieve;
use crate::sim::contact::shapes::body::Body;
use crate::sim::contact::shapes::surface::CollisionSurface;
use crate::sim::contact::tolerances::REACH;
use crate::sim::linear::lanes::{Real, batches, lanes_where};

/// Pairs are measured once this many have been boxed, while they are still in the cache.
const ROUND: usize = 256;

#[derive(Clone, Default)]
pub struct Search {
    /// By [`Pairing`], in no order.
    pub found: [Vec<Candidate>; 3],
    leaves: Vec<[u32; 2]>,
    /// The features of the two sides in hand.
    boxes: [Boxes; 2],
    /// By [`Pairing`]: those whose boxes meet, and which have not been measured.
    boxed: [Sieve<Candidate>; 3],
    /// Working memory for searching a mesh.
    numbers: [Sieve<u32>; 2],
}

/// What a search is for.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub surface: &'a CollisionSurface,
    /// Of the other side, which is the cloth again if it has no body.
    pub paths: Paths<'a>,
    /// The distance that a pair must come within, m.
    pub reach: f32,
}

impl Search {
    /// Adds the pairs under `nodes`: between the two of each, or between the first, which is a leaf, and the body.
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, query: Query, nodes: &[[u32; 2]]) {
        let mut leaves = std::mem::take(&mut self.leaves);
        leaves.clear();
        for &pair in nodes {
            match query.paths.body {
                Some(_) => leaves.push(pair),
                None => query.surface.tree.pairs(pair, 0, query.reach, &mut |pair| leaves.push(pair)),
            }
        }
        for (done, &pair) in (1..).zip(&leaves) {
            match query.paths.body {
                Some(body) => self.box_with_body(simd, query, body, pair[0]),
                None => self.box_within_cloth(simd, query, pair),
            }
            if done == leaves.len() || self.boxed[Pairing::EdgeEdge as usize].kept().len() >= ROUND {
                self.measure(simd, query);
            }
        }
        self.leaves = leaves;
    }

    #[inline(always)]
    fn box_within_cloth<S: Simd>(&mut self, simd: S, Query { surface, reach, .. }: Query, leaves: [u32; 2]) {
        let Self { boxes, boxed: [vertex_triangle, edge_edge, _], .. } = self;
        for side in 0..2 {
            let region = PackedBounds::new(simd, &surface.tree.node(leaves[1 - side]).bounds).grown(reach);
            surface.box_leaf(leaves[side], region, &mut boxes[side]);
        }
        let [ours, theirs] = &*boxes;
        let are_apart = |points: [u32; 4]| {
            let [a, b, c, d] = surface.in_material(points);
            (a != b) & (a != c) & (a != d) & (b != c) & (b != d)
        };
        for [first, second] in
            [[ours, theirs], [theirs, ours]].into_iter().take(1 + usize::from(leaves[0] != leaves[1]))
        {
            cross(simd, [&first.vertices, &second.triangles], reach, vertex_triangle, |vertex, triangle| {
                let candidate = Candidate::new(Pairing::VertexTriangle, [vertex, triangle], leaves);
                (candidate, are_apart(candidate.points))
            });
        }
        cross(simd, [&ours.edges, &theirs.edges], reach, edge_edge, |first, second| {
            let candidate = Candidate::new(Pairing::EdgeEdge, [first, second], leaves);
            (candidate, (first.feature < second.feature) & are_apart(candidate.points))
        });
    }

    #[inline(always)]
    fn box_with_body<S: Simd>(&mut self, simd: S, Query { surface, paths, reach }: Query, body: &Body, leaf: u32) {
        let Self { boxes: [ours, theirs], boxed, numbers, .. } = self;
        let region = PackedBounds::new(simd, &surface.tree.node(leaf).bounds).grown(reach);
        let path = |point: u32| paths.of(point);
        theirs.clear();
        if let Some(mesh) = body.mesh() {
            let local = PackedBounds::new(simd, &body.box_near(surface.paths_of(leaf), reach));
            mesh.list_near(local, numbers.each_mut());
            theirs.add_listed(mesh.features(), &mut numbers[0], region, &path);
        } else {
            let corners = [[0], [1], [2], [3], [4], [5], [6], [7]];
            boxes::add(&mut theirs.vertices, &corners, 0..body.corner_count(), region, &path);
            boxes::add(&mut theirs.edges, body.edges(), 0..body.edges().len() as u32, region, &path);
        }
        if theirs.is_empty() {
            return;
        }
        surface.box_leaf(leaf, region, ours);
        let lists =
            [[&ours.vertices, &theirs.triangles], [&ours.edges, &theirs.edges], [&ours.triangles, &theirs.vertices]];
        for pairing in Pairing::ALL {
            cross(simd, lists[pairing as usize], reach, &mut boxed[pairing as usize], |ours, theirs| {
                (Candidate::new(pairing, [ours, theirs], [leaf; 2]), true)
            });
        }
    }

    /// Keeps the boxed pairs that may come within reach.
    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S, Query { surface, paths, reach }: Query) {
        let sides = Sides([Paths::of_cloth(&surface.paths), paths]);
        for pairing in Pairing::ALL {
            let (boxed, found) = (&mut self.boxed[pairing as usize], &mut self.found[pairing as usize]);
            batches!(batch in boxed.kept(), from _, count => {
                let pairs = sides.pairs(simd, pairing, batch, 0.0);
                let last = pairing.kind().closest(pairs.end);
                let clearance = pairs.clearance(&last);
                let (weights, clearances) = (last.weights_by_lane(), clearance.to_array());
                for lane in lanes_where(!clearance.is_over(reach), count) {
                    // Near neighbours in one cloth keep less than their thickness apart.
                    let spare =
                        || REACH * (surface.thickest - surface.gap_between(batch[lane].points, weights[lane]));
                    if paths.body.is_some() || clearances[lane] <= reach - spare() {
                        found.push(batch[lane]);
                    }
                }
            });
            boxed.clear();
        }
    }
}

impl Candidate {
    #[inline(always)]
    fn new(pairing: Pairing, [ours, theirs]: [&Boxed; 2], leaves: [u32; 2]) -> Self {
        let ([a, b, c], [d, e, f]) = (ours.points, theirs.points);
        let points = match pairing {
            Pairing::VertexTriangle => [a, d, e, f],
            Pairing::EdgeEdge => [a, b, d, e],
            Pairing::TriangleVertex => [d, a, b, c],
        };
        Self { points, features: [ours.feature, theirs.feature], leaves }
    }
}

/// Adds each pair from the two lists whose boxes come within `reach`, if `name` also wants it.
#[inline(always)]
fn cross<S: Simd>(
    simd: S,
    [ours, theirs]: [&Sieve<Boxed>; 2],
    reach: f32,
    boxed: &mut Sieve<Candidate>,
    name: impl Fn(&Boxed, &Boxed) -> (Candidate, bool),
) {
    for first in ours.kept() {
        let region = PackedBounds::new(simd, &first.bounds).grown(reach);
        for theirs in theirs.kept().chunks(u64::BITS as usize) {
            let mut bits = 0u64;
            for second in theirs.iter().rev() {
                bits = 2 * bits + u64::from(PackedBounds::new(simd, &second.bounds).meets(region));
            }
            boxed.sift(
                bits.count_ones() as usize,
                #[inline(always)]
                |_| {
                    let second = &theirs[bits.trailing_zeros() as usize];
                    bits &= bits - 1;
                    name(first, second)
                },
            );
        }
    }
}
