//! The broad phase: pairs of features that may touch during a step.
//!
//! A list outlives the search that made it. Only pairs on leaves that have moved are looked for
//! again, so cloth at rest costs little, and so do the later iterations of a step.

use std::array::from_fn;

use super::body::Body;
use super::bounds::{Bounds, Path};
use super::closest::{Kind, Pair};
use super::constraint::REACH;
use super::skin::Skin;
use super::tree::Node;
use crate::sim::linear::Vec3a;

/// A feature of the cloth, and one of the other side: an obstacle, or the cloth again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touch {
    /// A vertex and a solid, or the inside of a mesh.
    Vertex(u32),
    /// An edge that runs through the inside of an obstacle.
    Edge(u32),
    VertexTriangle(u32, u32),
    EdgeEdge(u32, u32),
    TriangleVertex(u32, u32),
}

#[derive(Clone, Copy)]
struct Candidate {
    touch: Touch,
    /// The cloth's leaves that it was found on.
    leaves: [u32; 2],
}

/// In the order of their touches, whatever the order in which they were found.
#[derive(Default)]
pub struct Candidates {
    sorted: Vec<Candidate>,
    fresh: Vec<Candidate>,
    sides: [Side; 2],
}

/// The features of one side that are near the other, with their boxes.
#[derive(Default)]
struct Side {
    vertices: Vec<(u32, Bounds)>,
    edges: Vec<(u32, Bounds)>,
    triangles: Vec<(u32, Bounds)>,
}

impl Touch {
    /// The four points of a pair of the cloth's own features.
    #[inline(always)]
    pub fn within(self, skin: &Skin) -> (Kind, [u32; 4]) {
        self.points(skin, &skin.features.edges, &skin.features.triangles)
    }

    /// The four points of a pair, and the range of them that is the cloth's.
    #[inline(always)]
    pub fn against(self, skin: &Skin, body: &Body) -> (Kind, [u32; 4], std::ops::Range<usize>) {
        let (kind, points) = self.points(skin, body.edges(), body.mesh().map_or(&[], |mesh| mesh.triangles()));
        let cloth = match self {
            Self::TriangleVertex(..) => 1..4,
            Self::EdgeEdge(..) => 0..2,
            _ => 0..1,
        };
        (kind, points, cloth)
    }

    #[inline(always)]
    fn points(self, skin: &Skin, edges: &[[u32; 2]], triangles: &[[u32; 3]]) -> (Kind, [u32; 4]) {
        let on = |vertex: u32, [a, b, c]: [u32; 3]| (Kind::VertexTriangle, [vertex, a, b, c]);
        match self {
            Self::VertexTriangle(vertex, triangle) => on(vertex, triangles[triangle as usize]),
            Self::TriangleVertex(triangle, vertex) => on(vertex, skin.features.triangles[triangle as usize]),
            Self::EdgeEdge(first, second) => {
                let ([a, b], [c, d]) = (skin.features.edges[first as usize], edges[second as usize]);
                (Kind::EdgeEdge, [a, b, c, d])
            }
            Self::Vertex(_) | Self::Edge(_) => unreachable!("a candidate has a feature on each side"),
        }
    }
}

/// A pair from its points' paths.
#[inline(always)]
pub fn pair(kind: Kind, radius: [f32; 2], path: impl Fn(usize) -> Path) -> Pair {
    let paths = [path(0), path(1), path(2), path(3)];
    let at = |end: usize| -> [Vec3a; 4] { from_fn(|point| paths[point][end]) };
    Pair { kind, start: at(0), end: at(1), radius }
}

impl Candidates {
    pub fn iter(&self) -> impl Iterator<Item = Touch> {
        self.sorted.iter().map(|candidate| candidate.touch)
    }

    pub fn clear(&mut self) {
        self.sorted.clear();
    }

    /// Brings the cloth's pairs with itself up to date, after a refit.
    pub fn search_cloth(&mut self, skin: &Skin) {
        let Self { fresh, sides: [first, second], .. } = self;
        let (tree, margin) = (&skin.tree, 2.0 * skin.slack);
        let reach = REACH * skin.thickest + margin;
        tree.leaf_pairs([1, 1], reach, &mut |leaves| {
            let ([a, b], is_one_leaf) = (leaves.map(|leaf| tree.node(leaf)), leaves[0] == leaves[1]);
            first.fill_from_leaf(skin, a, |bounds| bounds.comes_within(reach, &b.bounds));
            second.fill_from_leaf(skin, b, |bounds| bounds.comes_within(reach, &a.bounds));
            first.touches(second, reach, |touch| {
                let touch = match touch {
                    Touch::TriangleVertex(..) if is_one_leaf => return,
                    Touch::TriangleVertex(triangle, vertex) => Touch::VertexTriangle(vertex, triangle),
                    Touch::EdgeEdge(first, second) if first >= second => return,
                    touch => touch,
                };
                let (kind, nodes @ [a, b, c, d]) = touch.within(skin);
                if a == b || a == c || a == d || b == c || b == d {
                    return;
                }
                let pair = pair(kind, [0.0; 2], |point| skin.paths[nodes[point] as usize]);
                let last = kind.closest(pair.end);
                if !pair.stays_beyond(&last, REACH * skin.gap_between(nodes, last.weights) + margin) {
                    fresh.push(Candidate { touch, leaves });
                }
            });
        });
        self.replace_moved(skin);
    }

    /// The same for the cloth's pairs with `body`. All are looked for again if it `has_changed`.
    pub fn search_body(&mut self, skin: &Skin, body: &Body, has_changed: bool) {
        if has_changed {
            self.clear();
        }
        let Self { fresh, sides: [cloth, other], .. } = self;
        let (tree, radius, whole) = (&skin.tree, body.radius(), body.bounds());
        let gap = REACH * skin.thickest + skin.slack;
        let reach = gap + radius[0].max(radius[1]);
        let is_wanted = |node: &Node| (has_changed || node.has_moved) && node.bounds.comes_within(reach, &whole);
        tree.leaves(1, &is_wanted, &mut |leaf| {
            other.fill_from_body(skin, tree.node(leaf), body, reach);
            if other.vertices.is_empty() && other.edges.is_empty() && other.triangles.is_empty() {
                return;
            }
            cloth.fill_from_leaf(skin, tree.node(leaf), |_| true);
            cloth.touches(other, reach, |touch| {
                let (kind, points, cloth) = touch.against(skin, body);
                let pair = pair(kind, radius, |point| {
                    if cloth.contains(&point) { skin.paths[points[point] as usize] } else { body.path(points[point]) }
                });
                if !pair.stays_beyond(&kind.closest(pair.end), gap) {
                    fresh.push(Candidate { touch, leaves: [leaf; 2] });
                }
            });
        });
        self.replace_moved(skin);
    }

    /// Drops the candidates on leaves that have moved, and merges in the fresh ones from the back.
    fn replace_moved(&mut self, skin: &Skin) {
        let Self { sorted, fresh, .. } = self;
        if skin.tree.node(1).has_moved {
            sorted.retain(|candidate| !candidate.leaves.iter().any(|&leaf| skin.tree.node(leaf).has_moved));
        }
        fresh.sort_unstable_by_key(|candidate| candidate.touch);
        let mut kept = sorted.len();
        sorted.extend_from_slice(fresh);
        while let Some(candidate) = fresh.pop() {
            while kept > 0 && sorted[kept - 1].touch > candidate.touch {
                sorted[kept + fresh.len()] = sorted[kept - 1];
                kept -= 1;
            }
            sorted[kept + fresh.len()] = candidate;
        }
    }
}

/// Adds those of `indices` whose boxes are near.
#[inline(always)]
fn add_near<const N: usize>(
    list: &mut Vec<(u32, Bounds)>,
    indices: impl Iterator<Item = u32>,
    points: impl Fn(u32) -> [u32; N],
    path: impl Fn(u32) -> Path,
    is_near: impl Fn(&Bounds) -> bool,
) {
    for index in indices {
        let bounds = Bounds::around(points(index).into_iter().map(&path));
        if is_near(&bounds) {
            list.push((index, bounds));
        }
    }
}

impl Side {
    fn clear(&mut self) {
        self.vertices.clear();
        self.edges.clear();
        self.triangles.clear();
    }

    #[inline(always)]
    fn add_owned(
        &mut self,
        features: &super::features::Features,
        triangles: std::ops::Range<u32>,
        path: impl Fn(u32) -> Path,
        is_near: impl Fn(&Bounds) -> bool,
    ) {
        let [vertices, edges] = features.owned_by(&triangles);
        let vertices = vertices.map(|place| features.vertices[place as usize]);
        add_near(&mut self.vertices, vertices, |vertex| [vertex], &path, &is_near);
        add_near(&mut self.edges, edges, |edge| features.edges[edge as usize], &path, &is_near);
        add_near(&mut self.triangles, triangles, |triangle| features.triangles[triangle as usize], &path, &is_near);
    }

    #[inline(always)]
    fn fill_from_leaf(&mut self, skin: &Skin, leaf: &Node, is_near: impl Fn(&Bounds) -> bool) {
        self.clear();
        self.add_owned(&skin.features, leaf.triangles.clone(), |vertex| skin.paths[vertex as usize], is_near);
    }

    fn fill_from_body(&mut self, skin: &Skin, leaf: &Node, body: &Body, reach: f32) {
        self.clear();
        let (path, is_near) = (|point| body.path(point), |bounds: &Bounds| bounds.comes_within(reach, &leaf.bounds));
        if let Some(mesh) = body.mesh() {
            let corners = leaf.triangles.clone().flat_map(|triangle| skin.features.triangles[triangle as usize]);
            for triangle in mesh.triangles_in(body.box_near(corners.map(|corner| skin.paths[corner as usize]), reach)) {
                self.add_owned(mesh.features(), triangle..triangle + 1, path, is_near);
            }
        } else {
            add_near(&mut self.vertices, 0..body.corner_count(), |corner| [corner], path, is_near);
            add_near(&mut self.edges, 0..body.edges().len() as u32, |edge| body.edges()[edge as usize], path, is_near);
        }
    }

    /// Visits each pair of a feature here and one of `other` whose boxes come within `reach`.
    #[inline(always)]
    fn touches(&self, other: &Self, reach: f32, mut visit: impl FnMut(Touch)) {
        let mut cross = |ours: &[(u32, Bounds)], theirs: &[(u32, Bounds)], touch: fn(u32, u32) -> Touch| {
            for (a, first) in ours {
                for (b, second) in theirs {
                    if first.comes_within(reach, second) {
                        visit(touch(*a, *b));
                    }
                }
            }
        };
        cross(&self.vertices, &other.triangles, Touch::VertexTriangle);
        cross(&self.edges, &other.edges, Touch::EdgeEdge);
        cross(&self.triangles, &other.vertices, Touch::TriangleVertex);
    }
}
