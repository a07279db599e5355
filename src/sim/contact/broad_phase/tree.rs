//! A tree of boxes over the cloth's triangles, built once from the rest shape and refitted as it moves.
//!
//! Node 1 is the root and node `n` has the children `2n` and `2n + 1`, with every leaf at the same depth.
//!
//! Neighbouring boxes always touch, so a plain search of the cloth against itself would visit every
//! leaf many times. But a connected patch whose normals all lean one way cannot fold onto itself,
//! and is passed over whole (Volino and Magnenat-Thalmann, 1994). The exception is a patch that can
//! overlap while staying flat, as the two sides of a slit can; its border turns inwards, and it is
//! always searched.

use std::f32::consts::PI;
use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use super::bounds::{Bounds, PackedBounds, Path, gather_paths};
use crate::sim::contact::shapes::features::Features;
use crate::sim::linear::Vec3a;
use crate::sim::linear::lanes::{Real, Vector, batches, each_lane};
use crate::sim::rows::{Graph, Rows};
use crate::sim::shape::edges_of;
use crate::sim::threads;
use crate::sim::union_find::UnionFind;

const LEAF_TRIANGLES: usize = 10;
/// A patch is flat while the cosine between each normal and their middle is over this.
const FLAT_COSINE: f32 = 0.5;
/// The most that a patch's share of the border may turn inwards, in radians: a little under a right angle.
const MOST_NOTCH: f32 = 1.4;

/// The lowest and highest corner of a box around unit normals, all through the step.
type Normals = [Vec3a; 2];

const NO_NORMALS: Normals = [Vec3a::new(1.0, 1.0, 1.0), Vec3a::new(-1.0, -1.0, -1.0)];

#[derive(Clone, Default)]
pub struct Tree {
    nodes: Vec<Node>,
    /// Nodes of the same depth that share an edge.
    neighbours: Graph,
    /// By triangle.
    normals: Vec<Normals>,
    /// By vertex, of all the triangles on it. A leaf's outline is ragged, and would close over a triangle
    /// just outside that folded away, so a leaf counts the normals of its vertices as its own.
    ring_normals: Vec<Normals>,
    /// The triangles on each vertex.
    rings: Rows<u32>,
}

#[derive(Clone)]
pub struct Node {
    pub bounds: Bounds,
    normals: Normals,
    pub triangles: Range<u32>,
    /// Connected, and with no notch in the cloth's border.
    is_patch: bool,
    /// Whether the latest refit moved it.
    pub has_moved: bool,
}

impl Tree {
    /// `parts` names the connected part of each vertex. Also returns the features, with the triangles in the order of the leaves.
    pub fn new(mut triangles: Vec<[u32; 3]>, rest: &[Vec3a], parts: &[u32]) -> (Self, Features) {
        let leaves = triangles.len().div_ceil(LEAF_TRIANGLES).next_power_of_two();
        let whole = 0..triangles.len() as u32;
        let root =
            Node { bounds: Bounds::EMPTY, normals: NO_NORMALS, triangles: whole, is_patch: false, has_moved: true };
        let mut nodes = vec![root; 2 * leaves];
        for node in 1..leaves {
            let Range { start, end } = nodes[node].triangles;
            let middle = start + halve(&mut triangles[start as usize..end as usize], rest, parts);
            (nodes[2 * node].triangles, nodes[2 * node + 1].triangles) = (start..middle, middle..end);
        }
        let features = Features::new(triangles, rest.len());
        let joined = joined_triangles(&features.triangles, rest.len());
        mark_patches(&mut nodes, &features, &joined, rest);
        let ring_normals = vec![NO_NORMALS; rest.len()];
        let normals = vec![NO_NORMALS; features.triangles.len()];
        let rings = features.rings(rest.len());
        (Self { neighbours: neighbours(&nodes, &joined), normals, ring_normals, rings, nodes }, features)
    }

    pub fn node(&self, node: u32) -> &Node {
        &self.nodes[node as usize]
    }

    fn are_neighbours(&self, [a, b]: [u32; 2]) -> bool {
        self.neighbours.row(a as usize).contains(&b)
    }

    fn first_leaf(&self) -> usize {
        self.nodes.len() / 2
    }

    /// Fits the boxes to `paths` wherever a vertex `has_moved`.
    pub fn refit(&mut self, level: Level, features: &Features, paths: &[Path], has_moved: &[bool], with_normals: bool) {
        if !has_moved.contains(&true) {
            return self.nodes.iter_mut().for_each(|node| node.has_moved = false);
        }
        let first_leaf = self.first_leaf();
        let Self { nodes, normals, ring_normals, rings, .. } = self;
        if with_normals {
            threads::fill(normals, &|triangles, normals| {
                dispatch!(level, simd => fit_normals(simd, &features.triangles[triangles], paths, has_moved, normals));
            });
            threads::fill(ring_normals, &|rows, ring_normals| {
                for (row, ring) in rows.zip(ring_normals) {
                    *ring = rings.row(row).iter().map(|&triangle| normals[triangle as usize]).fold(NO_NORMALS, both);
                }
            });
        }
        threads::fill_weighted(&mut nodes[first_leaf..], LEAF_TRIANGLES, &|_, leaves| {
            dispatch!(level, simd => for leaf in leaves {
                let corners = features.triangles[leaf.triangles.start as usize..leaf.triangles.end as usize].as_flattened();
                leaf.has_moved = corners.iter().any(|&corner| has_moved[corner as usize]);
                if leaf.has_moved {
                    leaf.bounds = PackedBounds::around(simd, corners, &|corner| paths[corner as usize]).unpack();
                }
                if with_normals {
                    leaf.normals = corners.iter().map(|&corner| ring_normals[corner as usize]).fold(NO_NORMALS, both);
                }
            });
        });
        for node in (1..first_leaf).rev() {
            let (left, right) = (&self.nodes[2 * node], &self.nodes[2 * node + 1]);
            let fitted =
                (left.bounds.with(&right.bounds), both(left.normals, right.normals), left.has_moved || right.has_moved);
            let node = &mut self.nodes[node];
            (node.bounds, node.normals, node.has_moved) = fitted;
        }
    }

    /// Visits each leaf under `node` that `is_wanted`, as must be all the nodes above it.
    pub fn leaves(&self, node: u32, is_wanted: &impl Fn(&Node) -> bool, visit: &mut impl FnMut(u32)) {
        if !is_wanted(self.node(node)) {
            return;
        }
        if node as usize >= self.first_leaf() {
            return visit(node);
        }
        self.leaves(2 * node, is_wanted, visit);
        self.leaves(2 * node + 1, is_wanted, visit);
    }

    /// Visits once each pair of nodes under `a` and `b`, which may be the same, that may come
    /// within `reach` and of which one has moved. They are `height` levels above the leaves, or are `a` and `b`.
    pub fn pairs(&self, [a, b]: [u32; 2], height: u32, reach: f32, visit: &mut impl FnMut([u32; 2])) {
        let (first, second) = (self.node(a), self.node(b));
        if !((first.has_moved || second.has_moved) && first.bounds.comes_within(reach, &second.bounds)) {
            return;
        }
        let is_joined = || a == b || self.are_neighbours([a, b]);
        if first.is_patch && second.is_patch && is_flat(both(first.normals, second.normals)) && is_joined() {
            return;
        }
        if (a as usize) << height >= self.first_leaf() {
            return visit([a, b]);
        }
        for [left, right] in [[0, 0], [0, 1], [1, 1], [1, 0]].into_iter().take(if a == b { 3 } else { 4 }) {
            self.pairs([2 * a + left, 2 * b + right], height, reach, visit);
        }
    }
}

#[inline(always)]
fn both(first: Normals, second: Normals) -> Normals {
    [first[0].min(second[0]), first[1].max(second[1])]
}

/// A normal is a quadratic in time, and stays among its three Bézier control vectors.
#[inline(always)]
fn fit_normals<S: Simd>(simd: S, triangles: &[[u32; 3]], paths: &[Path], has_moved: &[bool], normals: &mut [Normals]) {
    batches!(batch in triangles, from first, count => {
        if !batch.as_flattened().iter().any(|&corner| has_moved[corner as usize]) {
            continue;
        }
        let a = gather_paths(simd, each_lane!(lane => &paths[batch[lane][0] as usize]));
        let b = gather_paths(simd, each_lane!(lane => &paths[batch[lane][1] as usize]));
        let c = gather_paths(simd, each_lane!(lane => &paths[batch[lane][2] as usize]));
        let (u, v) = ([b[0] - a[0], b[1] - a[1]], [c[0] - a[0], c[1] - a[1]]);
        let [a, b, c] = [unit(u[0].cross(v[0])), unit(u[0].cross(v[1]) + u[1].cross(v[0])), unit(u[1].cross(v[1]))];
        let (low, high) = (a.min(b).min(c).scatter(), a.max(b).max(c).scatter());
        for (lane, normals) in normals[first..first + count].iter_mut().enumerate() {
            *normals = [low[lane], high[lane]];
        }
    });
}

#[inline(always)]
fn unit<V: Vector>(vector: V) -> V {
    vector * vector.norm().max(1e-30).recip()
}

#[inline(always)]
fn is_flat([low, high]: Normals) -> bool {
    let middle = low + high;
    let least = low.times(middle).min(high.times(middle)).dot(Vec3a::new(1.0, 1.0, 1.0));
    least > FLAT_COSINE * middle.norm()
}

/// Puts first the half of `triangles` that is lower by part and then along their longest axis, and returns its size.
fn halve(triangles: &mut [[u32; 3]], rest: &[Vec3a], parts: &[u32]) -> u32 {
    // The middle of its box, which the two halves of a quad share, so that they stay together.
    let centre = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|corner| rest[corner as usize]);
        a.min(b).min(c) + a.max(b).max(c)
    };
    let [low, high] = Bounds::around(triangles.iter().map(|triangle| [centre(triangle); 2])).swept();
    let mut axes = [0, 1, 2];
    axes.sort_by(|&a, &b| (high - low).0[b].total_cmp(&(high - low).0[a]));
    let half = triangles.len() / 2;
    triangles.select_nth_unstable_by(half, |a, b| {
        let (first, second) = (centre(a).0, centre(b).0);
        let by_part = parts[a[0] as usize].cmp(&parts[b[0] as usize]);
        axes.iter().fold(by_part, |order, &axis| order.then(first[axis].total_cmp(&second[axis])))
    });
    half as u32
}

fn mark_patches(nodes: &mut [Node], features: &Features, joined: &Graph, rest: &[Vec3a]) {
    let mut angles = vec![0.0; rest.len()];
    for &[a, b, c] in &features.triangles {
        for [at, left, right] in [[a, b, c], [b, c, a], [c, a, b]].map(|corners| corners.map(|corner| corner as usize))
        {
            let (u, v) = (rest[left] - rest[at], rest[right] - rest[at]);
            angles[at] += u.cross(v).norm().atan2(u.dot(v));
        }
    }
    let mut notches = vec![0.0; rest.len()];
    features.border.iter().for_each(|&vertex| notches[vertex as usize] = (angles[vertex as usize] - PI).max(0.0));

    let (mut groups, mut last_seen_in) = (UnionFind::default(), vec![0; rest.len()]);
    groups.reset(features.triangles.len());
    for (index, node) in nodes.iter_mut().enumerate().skip(1) {
        let (mut parts, mut notch) = (0, 0.0);
        for triangle in node.triangles.clone() {
            groups.isolate(triangle);
            parts += 1;
            let earlier = node.triangles.start..triangle;
            for &other in joined.row(triangle as usize).iter().filter(|other| earlier.contains(other)) {
                parts -= u32::from(groups.join(triangle, other));
            }
            for corner in features.triangles[triangle as usize].map(|corner| corner as usize) {
                if std::mem::replace(&mut last_seen_in[corner], index) != index {
                    notch += notches[corner];
                }
            }
        }
        node.is_patch = parts == 1 && notch < MOST_NOTCH;
    }
}

/// Links the triangles that share an edge. Sharing a vertex is not enough: cloth can pleat around one.
fn joined_triangles(triangles: &[[u32; 3]], vertices: usize) -> Graph {
    let mut links = Vec::new();
    edges_of(triangles, vertices, |edge| links.extend(edge.pair().map(|pair| pair.map(|triangle| triangle as u32))));
    Graph::from_links(triangles.len(), links.iter().copied())
}

fn neighbours(nodes: &[Node], joined: &Graph) -> Graph {
    let leaves = nodes.len() / 2..nodes.len();
    let leaf_of: Vec<u32> = leaves.flat_map(|leaf| nodes[leaf].triangles.clone().map(move |_| leaf as u32)).collect();
    let with_parents = |pair: [u32; 2]| {
        let leaves = pair.map(|triangle| leaf_of[triangle as usize]);
        std::iter::successors(Some(leaves), |&[a, b]| (a != b).then_some([a / 2, b / 2]))
    };
    Graph::from_links(nodes.len(), joined.links().flat_map(with_parents))
}
