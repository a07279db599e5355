//! A tree of boxes over the cloth's triangles, built once from the rest shape and refitted as it moves.
//!
//! Node 1 is the root and node `n` has the children `2n` and `2n + 1`, with every leaf at the same depth.
//!
//! Neighbouring boxes always touch, so a plain search of the cloth against itself would visit every
//! leaf many times. But a connected patch whose normals all lean one way cannot fold onto itself,
//! and is passed over whole (Volino and Magnenat-Thalmann, 1994). The exception is a patch that can
//! overlap while staying flat, as the two sides of a slit can; its border turns inwards, and it is
//! always searched.

use std::f32::consts::{FRAC_PI_2, PI};
use std::ops::Range;

use super::bounds::{Bounds, Path};
use super::features::Features;
use super::groups::Groups;
use crate::sim::linear::Vec3a;
use crate::sim::rows::{Graph, Rows};

const LEAF_TRIANGLES: usize = 6;
/// A patch is flat while the cosine between each normal and their middle is over this.
const FLAT_COSINE: f32 = 0.3;

#[derive(Default)]
pub struct Tree {
    nodes: Vec<Node>,
    /// Nodes of the same depth that share a vertex.
    neighbours: Graph,
}

#[derive(Clone)]
pub struct Node {
    pub bounds: Bounds,
    /// The lowest and highest corner of a box around the unit normals, all through the step.
    normals: [Vec3a; 2],
    pub triangles: Range<u32>,
    /// Connected, and with no notch in the cloth's border.
    is_patch: bool,
    /// Whether the latest refit moved it.
    pub has_moved: bool,
}

impl Tree {
    /// Also returns the features, with the triangles in the order of the leaves.
    pub fn new(mut triangles: Vec<[u32; 3]>, rest: &[Vec3a]) -> (Self, Features) {
        let leaves = triangles.len().div_ceil(LEAF_TRIANGLES).next_power_of_two();
        let whole = 0..triangles.len() as u32;
        let root = Node {
            bounds: Bounds::EMPTY,
            normals: [Vec3a::ZERO; 2],
            triangles: whole,
            is_patch: false,
            has_moved: true,
        };
        let mut nodes = vec![root; 2 * leaves];
        for node in 1..leaves {
            let Range { start, end } = nodes[node].triangles;
            let middle = start + halve(&mut triangles[start as usize..end as usize], rest);
            (nodes[2 * node].triangles, nodes[2 * node + 1].triangles) = (start..middle, middle..end);
        }
        let features = Features::new(triangles, rest.len());
        mark_patches(&mut nodes, &features, rest);
        (Self { neighbours: neighbours(&nodes, &features, rest.len()), nodes }, features)
    }

    pub fn node(&self, node: u32) -> &Node {
        &self.nodes[node as usize]
    }

    fn first_leaf(&self) -> usize {
        self.nodes.len() / 2
    }

    /// Fits the boxes to `paths` wherever a vertex `has_moved`.
    pub fn refit(&mut self, triangles: &[[u32; 3]], paths: &[Path], has_moved: &[bool], with_normals: bool) {
        let first_leaf = self.first_leaf();
        for leaf in &mut self.nodes[first_leaf..] {
            let triangles = &triangles[leaf.triangles.start as usize..leaf.triangles.end as usize];
            let corners = triangles.as_flattened().iter().map(|&corner| corner as usize);
            leaf.has_moved = corners.clone().any(|corner| has_moved[corner]);
            if leaf.has_moved {
                leaf.bounds = Bounds::around(corners.map(|corner| paths[corner]));
                if with_normals {
                    leaf.normals = normal_box(triangles, paths);
                }
            }
        }
        for node in (1..first_leaf).rev() {
            let (left, right) = (&self.nodes[2 * node], &self.nodes[2 * node + 1]);
            let fitted = (left.bounds.with(&right.bounds), left.normals_with(right), left.has_moved || right.has_moved);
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

    /// Visits once each pair of leaves under `a` and `b`, which may be the same, that may come
    /// within `reach` and of which one has moved.
    pub fn leaf_pairs(&self, [a, b]: [u32; 2], reach: f32, visit: &mut impl FnMut([u32; 2])) {
        let (first, second) = (self.node(a), self.node(b));
        if !((first.has_moved || second.has_moved) && first.bounds.comes_within(reach, &second.bounds)) {
            return;
        }
        let is_joined = || a == b || self.neighbours.row(a as usize).contains(&b);
        if first.is_patch && second.is_patch && is_flat(first.normals_with(second)) && is_joined() {
            return;
        }
        if a as usize >= self.first_leaf() {
            return visit([a, b]);
        }
        for [left, right] in [[0, 0], [0, 1], [1, 1], [1, 0]].into_iter().take(if a == b { 3 } else { 4 }) {
            self.leaf_pairs([2 * a + left, 2 * b + right], reach, visit);
        }
    }
}

impl Node {
    fn normals_with(&self, other: &Self) -> [Vec3a; 2] {
        [self.normals[0].min(other.normals[0]), self.normals[1].max(other.normals[1])]
    }
}

/// A normal is a quadratic in time, and stays among its three Bézier control vectors.
fn normal_box(triangles: &[[u32; 3]], paths: &[Path]) -> [Vec3a; 2] {
    let (mut low, mut high) = (Vec3a::new(1.0, 1.0, 1.0), Vec3a::new(-1.0, -1.0, -1.0));
    for &[a, b, c] in triangles {
        let [a, b, c] = [paths[a as usize], paths[b as usize], paths[c as usize]];
        let (u, v) = ([b[0] - a[0], b[1] - a[1]], [c[0] - a[0], c[1] - a[1]]);
        for normal in [u[0].cross(v[0]), u[0].cross(v[1]) + u[1].cross(v[0]), u[1].cross(v[1])] {
            let unit = normal * normal.norm().max(1e-30).recip();
            (low, high) = (low.min(unit), high.max(unit));
        }
    }
    [low, high]
}

fn is_flat([low, high]: [Vec3a; 2]) -> bool {
    let middle = low + high;
    let least = low.times(middle).min(high.times(middle)).dot(Vec3a::new(1.0, 1.0, 1.0));
    least > FLAT_COSINE * middle.norm()
}

/// Puts first the half of `triangles` that is lower along their longest axis, and returns its size.
fn halve(triangles: &mut [[u32; 3]], rest: &[Vec3a]) -> u32 {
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
        axes.iter().fold(std::cmp::Ordering::Equal, |order, &axis| order.then(first[axis].total_cmp(&second[axis])))
    });
    half as u32
}

fn mark_patches(nodes: &mut [Node], features: &Features, rest: &[Vec3a]) {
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

    let (mut groups, mut last_seen_in) = (Groups::default(), vec![0; rest.len()]);
    groups.reset(rest.len());
    for (index, node) in nodes.iter_mut().enumerate().skip(1) {
        let (mut parts, mut notch) = (0, 0.0);
        for triangle in &features.triangles[node.triangles.start as usize..node.triangles.end as usize] {
            for &corner in triangle {
                if std::mem::replace(&mut last_seen_in[corner as usize], index) != index {
                    groups.isolate(corner);
                    (parts, notch) = (parts + 1, notch + notches[corner as usize]);
                }
                parts -= u32::from(groups.join(triangle[0], corner));
            }
        }
        node.is_patch = parts == 1 && notch < 0.9 * FRAC_PI_2;
    }
}

fn neighbours(nodes: &[Node], features: &Features, vertices: usize) -> Graph {
    let corners = (nodes.len() / 2..nodes.len()).flat_map(|leaf| {
        let triangles = nodes[leaf].triangles.clone();
        triangles.flat_map(move |triangle| features.triangles[triangle as usize].map(|corner| (corner, leaf as u32)))
    });
    let mut leaves_at = Rows::collect(vertices, corners);
    leaves_at.merge(|&leaf| leaf, |_, _| {});
    let sharing =
        leaves_at.pairs().flat_map(|(vertex, &a)| leaves_at.row(vertex as usize).iter().map(move |&b| [a, b]));
    let of_leaves = Graph::from_links(nodes.len(), sharing);
    let with_parents =
        |pair| std::iter::successors(Some(pair), |&[a, b]: &[u32; 2]| (a != b).then_some([a / 2, b / 2]));
    Graph::from_links(nodes.len(), of_leaves.links().flat_map(with_parents))
}
