//! The broad phase: pairs of features that may touch during a step.
//!
//! A list outlives the search that made it. Only pairs on leaves that have moved are looked for
//! again, so cloth at rest costs little, and so do the later iterations of a step.

use fearless_simd::{Level, dispatch};

use super::bounds::Path;
use super::pairs::{Candidate, Paths};
use super::search::{Query, Search};
use super::tree::Node;
use crate::sim::contact::shapes::body::Body;
use crate::sim::contact::shapes::surface::CollisionSurface;
use crate::sim::contact::tolerances::REACH;
use crate::sim::linear::Vec3a;
use crate::sim::threads::{self, QUERY_COST, SHARES};

/// The paths of a rigid obstacle are worked out beforehand if it has at most this many points for each of the cloth's.
const MOST_POINTS_A_ROW: usize = 4;
/// The cloth is searched against itself on one thread down to this many levels above the leaves.
const SHARED_HEIGHT: u32 = 2;

#[derive(Clone, Default)]
pub struct Candidates {
    searches: [Search; SHARES],
    /// The pairs of nodes to search; against an obstacle, each is one leaf twice.
    nodes: Vec<[u32; 2]>,
    /// Of an obstacle's points. Empty for a rigid mesh so large that the cloth can meet only a small part of it.
    paths: Vec<Path>,
}

impl Candidates {
    /// One of [`SHARES`] parts of them, by [`Pairing`](super::feature_pair::Pairing).
    pub fn share(&self, share: usize) -> &[Vec<Candidate>; 3] {
        &self.searches[share].found
    }

    pub fn count(&self) -> usize {
        self.searches.iter().flat_map(|search| &search.found).map(Vec::len).sum()
    }

    pub fn clear(&mut self) {
        self.searches.iter_mut().flat_map(|search| &mut search.found).for_each(Vec::clear);
    }

    /// Of the `body` last searched.
    pub fn paths_of<'a>(&'a self, body: &'a Body) -> Paths<'a> {
        Paths { known: &self.paths, body: Some(body) }
    }

    /// Brings the cloth's pairs with itself up to date, after a refit.
    pub fn search_cloth(&mut self, level: Level, surface: &CollisionSurface) {
        let reach = REACH * surface.thickest + 2.0 * surface.slack;
        self.nodes.clear();
        surface.tree.pairs([1, 1], SHARED_HEIGHT, reach, &mut |nodes| self.nodes.push(nodes));
        let query = Query { surface, paths: Paths::of_cloth(&surface.paths), reach };
        search(level, &mut self.searches, query, &self.nodes);
    }

    /// The same for the cloth's pairs with `body`. All are looked for again if it `has_changed`.
    pub fn search_body(&mut self, level: Level, surface: &CollisionSurface, body: &Body, has_changed: bool) {
        if has_changed {
            self.clear();
            self.paths.clear();
        }
        let (whole, reach) = (body.bounds(), REACH * body.gap(surface.thickest) + surface.slack + body.radii()[1]);
        let is_wanted = |node: &Node| (has_changed || node.has_moved) && node.bounds.comes_within(reach, &whole);
        self.nodes.clear();
        surface.tree.leaves(1, &is_wanted, &mut |leaf| self.nodes.push([leaf; 2]));
        let points = body.mesh().map_or(body.corner_count() as usize, |mesh| mesh.points().len());
        let is_worth_knowing = body.is_deformable() || points <= MOST_POINTS_A_ROW * surface.paths.len();
        if self.paths.is_empty() && !self.nodes.is_empty() && is_worth_knowing {
            self.paths.resize(points, [Vec3a::ZERO; 2]);
            threads::fill(&mut self.paths, &|points, paths| {
                points.zip(paths).for_each(|(point, path)| *path = body.path(point as u32));
            });
        }
        let query = Query { surface, paths: Paths { known: &self.paths, body: Some(body) }, reach };
        search(level, &mut self.searches, query, &self.nodes);
    }
}

/// Drops the candidates on leaves that have moved, and adds those under `nodes`.
fn search(level: Level, searches: &mut [Search; SHARES], query: Query, nodes: &[[u32; 2]]) {
    let tree = &query.surface.tree;
    if nodes.is_empty() && !tree.node(1).has_moved {
        return;
    }
    threads::share_out(nodes.len() * QUERY_COST, searches, &|share, search| {
        let has_stayed =
            |&Candidate { leaves: [a, b], .. }: &Candidate| !(tree.node(a).has_moved | tree.node(b).has_moved);
        search.found.iter_mut().for_each(|found| found.retain(has_stayed));
        let own = &nodes[threads::part_of(nodes.len(), share)];
        if !own.is_empty() {
            dispatch!(level, simd => search.run(simd, query, own));
        }
    });
}
