//! The broad phase: pairs of features that may touch during a step.
//!
//! A list outlives the search that made it. Only pairs on leaves that have moved are looked for
//! again, so cloth at rest costs little, and so do the later iterations of a step.

use super::bounds::{Bounds, Path};
use super::boxes::Boxes;
use super::feature_pair::FeaturePair;
use super::tree::Node;
use crate::sim::contact::narrow_phase::closest::{Kind, Pair};
use crate::sim::contact::shapes::body::Body;
use crate::sim::contact::shapes::surface::CollisionSurface;
use crate::sim::contact::tolerances::REACH;
use crate::sim::threads;

/// A search is cut into this many shares for threads to take.
const SEARCHES: usize = 8;

#[derive(Clone, Copy)]
struct Candidate {
    features: FeaturePair,
    /// The cloth's leaves that it was found on.
    leaves: [u32; 2],
}

/// In the order of their touches, whatever the order in which they were found.
#[derive(Clone, Default)]
pub struct Candidates {
    sorted: Vec<Candidate>,
    /// The pairs of leaves to search; against an obstacle, each is one leaf twice.
    leaves: Vec<[u32; 2]>,
    /// The features of a solid.
    corners: Boxes,
    /// The paths of the points of a mesh that deforms, which take long to work out.
    paths: Vec<Path>,
    searches: [Search; SEARCHES],
}

/// One thread's share of a search.
#[derive(Clone, Default)]
struct Search {
    /// An obstacle's features near the leaf in hand.
    boxes: Boxes,
    touches: Vec<FeaturePair>,
    fresh: Vec<Candidate>,
}

impl FeaturePair {
    /// The four points of a pair of the cloth's own features.
    #[inline(always)]
    pub fn within(self, surface: &CollisionSurface) -> (Kind, [u32; 4]) {
        self.points(surface, &surface.features.edges, &surface.features.triangles)
    }

    /// The four points of a pair, and the range of them that is the cloth's.
    #[inline(always)]
    pub fn against(self, surface: &CollisionSurface, body: &Body) -> (Kind, [u32; 4], std::ops::Range<usize>) {
        let (kind, points) = self.points(surface, body.edges(), body.mesh().map_or(&[], |mesh| mesh.triangles()));
        let cloth = match self {
            Self::TriangleVertex(..) => 1..4,
            Self::EdgeEdge(..) => 0..2,
            _ => 0..1,
        };
        (kind, points, cloth)
    }

    #[inline(always)]
    fn points(self, surface: &CollisionSurface, edges: &[[u32; 2]], triangles: &[[u32; 3]]) -> (Kind, [u32; 4]) {
        let on = |vertex: u32, [a, b, c]: [u32; 3]| (Kind::VertexTriangle, [vertex, a, b, c]);
        match self {
            Self::VertexTriangle(vertex, triangle) => on(vertex, triangles[triangle as usize]),
            Self::TriangleVertex(triangle, vertex) => on(vertex, surface.features.triangles[triangle as usize]),
            Self::EdgeEdge(first, second) => {
                let ([a, b], [c, d]) = (surface.features.edges[first as usize], edges[second as usize]);
                (Kind::EdgeEdge, [a, b, c, d])
            }
            Self::Vertex(_) | Self::Edge(_) | Self::Triangle(_) => {
                unreachable!("a candidate has a feature on each side")
            }
        }
    }
}

/// A pair from its points' paths.
#[inline(always)]
pub fn pair(kind: Kind, radius: [f32; 2], path: impl Fn(usize) -> Path) -> Pair {
    let [a, b, c, d] = [path(0), path(1), path(2), path(3)];
    Pair { kind, start: [a[0], b[0], c[0], d[0]], end: [a[1], b[1], c[1], d[1]], radius }
}

impl Candidates {
    pub fn iter(&self) -> impl Iterator<Item = FeaturePair> {
        self.sorted.iter().map(|candidate| candidate.features)
    }

    pub fn clear(&mut self) {
        self.sorted.clear();
    }

    /// Brings the cloth's pairs with itself up to date, after a refit.
    pub fn search_cloth(&mut self, surface: &CollisionSurface) {
        let margin = 2.0 * surface.slack;
        let reach = REACH * surface.thickest + margin;
        self.leaves.clear();
        surface.tree.leaf_pairs([1, 1], reach, &mut |leaves| self.leaves.push(leaves));
        self.search(surface, &|Search { touches, fresh, .. }, leaves| {
            surface.cluster(leaves[0]).touches(&surface.cluster(leaves[1]), reach, touches);
            for features in touches.drain(..) {
                let features = match features {
                    FeaturePair::TriangleVertex(..) if leaves[0] == leaves[1] => continue,
                    FeaturePair::TriangleVertex(triangle, vertex) => FeaturePair::VertexTriangle(vertex, triangle),
                    FeaturePair::EdgeEdge(first, second) if first >= second => continue,
                    features => features,
                };
                let (kind, nodes) = features.within(surface);
                let [a, b, c, d] = surface.in_material(nodes);
                if (a == b) | (a == c) | (a == d) | (b == c) | (b == d) {
                    continue;
                }
                let pair = pair(kind, [0.0; 2], |point| surface.paths[nodes[point] as usize]);
                if pair.is_plainly_beyond(reach) {
                    continue;
                }
                let last = kind.closest(pair.end);
                if !pair.stays_beyond(&last, REACH * surface.gap_between(nodes, last.weights) + margin) {
                    fresh.push(Candidate { features, leaves });
                }
            }
        });
    }

    /// The same for the cloth's pairs with `body`. All are looked for again if it `has_changed`.
    pub fn search_body(&mut self, surface: &CollisionSurface, body: &Body, has_changed: bool) {
        if has_changed {
            self.clear();
            self.paths.clear();
            let points = body.mesh().filter(|mesh| mesh.deforms()).map_or(0, |mesh| mesh.points().len() as u32);
            self.paths.extend((0..points).map(|point| body.path(point)));
        }
        let ([_, radius], whole) = (body.radii(), body.bounds());
        let gap = REACH * body.gap(surface.thickest) + surface.slack;
        let reach = gap + radius;
        let is_wanted = |node: &Node| (has_changed || node.has_moved) && node.bounds.comes_within(reach, &whole);
        self.leaves.clear();
        surface.tree.leaves(1, &is_wanted, &mut |leaf| self.leaves.push([leaf; 2]));
        let (corners, paths) = (&mut self.corners, std::mem::take(&mut self.paths));
        let path = |point: u32| paths.get(point as usize).copied().unwrap_or_else(|| body.path(point));
        corners.clear();
        if body.mesh().is_none() {
            corners.vertices.extend((0..body.corner_count()).map(|corner| (corner, Bounds::of(path(corner)))));
            corners
                .edges
                .extend((0..).zip(body.edges()).map(|(edge, &ends)| (edge, Bounds::around_points(ends, &path))));
        }
        let corners = std::mem::take(corners);
        self.search(surface, &|Search { boxes, touches, fresh }, leaves| {
            if let Some(mesh) = body.mesh() {
                boxes.clear();
                for triangle in mesh.triangles_near(body.box_near(surface.paths_of(leaves[0]), reach)) {
                    boxes.add_owned(mesh.features(), triangle..triangle + 1, path);
                }
            }
            let theirs = if body.mesh().is_some() { boxes } else { &corners };
            surface.cluster(leaves[0]).touches(&theirs.all(&whole), reach, touches);
            for features in touches.drain(..) {
                let (kind, points, cloth) = features.against(surface, body);
                let pair = pair(kind, [radius; 2], |point| {
                    if cloth.contains(&point) { surface.paths[points[point] as usize] } else { path(points[point]) }
                });
                if !(pair.is_plainly_beyond(reach) || pair.stays_beyond(&kind.closest(pair.end), gap)) {
                    fresh.push(Candidate { features, leaves });
                }
            }
        });
        (self.corners, self.paths) = (corners, paths);
    }

    /// Drops the candidates on leaves that have moved, and adds those that `work` finds on `leaves`.
    fn search(&mut self, surface: &CollisionSurface, work: &(impl Fn(&mut Search, [u32; 2]) + Sync)) {
        let Self { sorted, leaves, searches, .. } = self;
        threads::share_out(leaves, searches, &|leaves, search| leaves.iter().for_each(|&leaves| work(search, leaves)));
        if surface.tree.node(1).has_moved {
            sorted.retain(|candidate| !candidate.leaves.iter().any(|&leaf| surface.tree.node(leaf).has_moved));
        }
        let [Search { fresh, .. }, others @ ..] = searches;
        others.iter_mut().for_each(|other| fresh.append(&mut other.fresh));
        fresh.sort_unstable_by_key(|candidate| candidate.features);

        // Merged from the back, where there is room.
        let mut kept = sorted.len();
        sorted.extend_from_slice(fresh);
        while let Some(candidate) = fresh.pop() {
            while kept > 0 && sorted[kept - 1].features > candidate.features {
                sorted[kept + fresh.len()] = sorted[kept - 1];
                kept -= 1;
            }
            sorted[kept + fresh.len()] = candidate;
        }
    }
}
