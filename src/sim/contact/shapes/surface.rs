//! The island's surface as contact sees it, by matrix row.

use fearless_simd::{Level, Simd};

use super::features::Features;
use crate::sim::contact::broad_phase::bounds::{PackedBounds, Path};
use crate::sim::contact::broad_phase::boxes::Boxes;
use crate::sim::contact::broad_phase::tree::Tree;
use crate::sim::contact::narrow_phase::closest::between;
use crate::sim::fabric::Fabric;
use crate::sim::layout::{Piece, row_count};
use crate::sim::linear::Vec3a;
use crate::sim::union_find::UnionFind;

/// Parts of one cloth keep at most this share of their distance at rest, so that a fine mesh does not push on itself.
const REST_SHARE: f32 = 0.5;
/// The slack is at most these shares of the thickness and of the mean edge.
const SLACK_THICKNESS: f32 = 0.25;
const SLACK_EDGE: f32 = 0.1;

#[derive(Clone, Default)]
pub struct CollisionSurface {
    pub features: Features,
    pub tree: Tree,
    /// m
    pub thickness: Vec<f32>,
    pub friction: Vec<f32>,
    pub thickest: f32,
    pub thinnest: f32,
    /// What the tree was fitted to. Each true path is within `slack` of its entry here, so a search
    /// that reaches that much further holds good until a vertex strays.
    pub paths: Vec<Path>,
    pub slack: f32,
    /// The paths of the latest search.
    pub true_paths: Vec<Path>,
    has_moved: Vec<bool>,
    rest: Vec<Vec3a>,
    /// By row: the same for the copies that a tear or a cut has made of one particle, and for the ends of a stitch. Empty if there are none.
    twins: Vec<u32>,
    /// The same for rows that the cloth connects, or once did.
    parts: Vec<u32>,
    pub mean_edge: f32,
}

impl CollisionSurface {
    /// `stitches` are pairs of rows that are being drawn together.
    pub fn new(pieces: &[Piece], faces: &[[u32; 3]], stitches: &[[u32; 2]]) -> Self {
        let rows = row_count(pieces);
        let (mut rest, mut groups) = (vec![Vec3a::ZERO; rows], UnionFind::new(rows));
        let mut has_twins = false;
        for piece in pieces {
            let first_twins = piece.model.first_twins();
            for (particle, row) in piece.placed() {
                rest[row] = piece.pose()[particle].into();
                has_twins |= groups.join(row as u32, piece.rows[first_twins[particle]]);
            }
        }
        let mut twins = groups.clone();
        stitches.iter().for_each(|&[a, b]| has_twins |= twins.join(a, b));
        let twins = (0..if has_twins { rows as u32 } else { 0 }).map(|row| twins.root(row)).collect();
        for &[a, b, c] in faces {
            groups.join(a, b);
            groups.join(a, c);
        }
        let parts: Vec<u32> = (0..rows as u32).map(|row| groups.root(row)).collect();
        let (tree, features) = Tree::new(faces.to_vec(), &rest, &parts);
        let mut surface = Self {
            mean_edge: features.mean_edge(|row| rest[row as usize]),
            thickness: vec![0.0; rows],
            friction: vec![0.0; rows],
            paths: vec![[Vec3a::ZERO; 2]; rows],
            has_moved: vec![true; rows],
            true_paths: vec![[Vec3a::ZERO; 2]; rows],
            features,
            tree,
            rest,
            twins,
            parts,
            ..Self::default()
        };
        surface.set_fabrics(pieces);
        surface
    }

    pub fn set_fabrics(&mut self, pieces: &[Piece]) {
        for piece @ Piece { model, fabric, .. } in pieces {
            let [thickness, friction] = [|it: &Fabric| it.thickness, |it: &Fabric| it.friction]
                .map(|property| model.by_particle(fabric, property));
            for (particle, row) in piece.placed() {
                (self.thickness[row], self.friction[row]) = (thickness[particle], friction[particle]);
            }
        }
        self.thinnest = self.thickness.iter().copied().fold(f32::MAX, f32::min);
        self.thickest = self.thickness.iter().copied().fold(0.0, f32::max);
        self.slack = (SLACK_THICKNESS * self.thickest).min(SLACK_EDGE * self.mean_edge);
        self.forget();
    }

    /// Makes the next refit move every node.
    pub fn forget(&mut self) {
        self.paths.fill([Vec3a::new(f32::INFINITY, 0.0, 0.0); 2]);
    }

    /// Follows the vertices that have strayed from their paths.
    pub fn refit(&mut self, level: Level, start: &[Vec3a], end: &[Vec3a], with_normals: bool) {
        let limit = self.slack * self.slack;
        self.true_paths.iter_mut().zip(start.iter().zip(end)).for_each(|(path, (&start, &end))| *path = [start, end]);
        for ((path, has_moved), &[start, end]) in self.paths.iter_mut().zip(&mut self.has_moved).zip(&self.true_paths) {
            *has_moved = (path[0] - start).norm_squared().max((path[1] - end).norm_squared()) > limit;
            if *has_moved {
                *path = [start, end];
            }
        }
        self.tree.refit(level, &self.features, &self.paths, &self.has_moved, with_normals);
    }

    /// Fills `boxes` with the features that a leaf of the tree owns, if they meet `region`.
    #[inline(always)]
    pub fn box_leaf<S: Simd>(&self, leaf: u32, region: PackedBounds<S>, boxes: &mut Boxes) {
        let paths = &self.paths[..];
        boxes.clear();
        boxes.add_run(&self.features, self.tree.node(leaf).triangles.clone(), region, &|row| paths[row as usize]);
    }

    /// The paths of the corners of a leaf's triangles.
    pub fn paths_of(&self, leaf: u32) -> impl Iterator<Item = Path> {
        let triangles = &self.tree.node(leaf).triangles;
        let corners = self.features.triangles[triangles.start as usize..triangles.end as usize].as_flattened();
        corners.iter().map(|&corner| self.paths[corner as usize])
    }

    /// The same row for all rows that the cloth connects.
    pub fn part_of(&self, row: u32) -> usize {
        self.parts[row as usize] as usize
    }

    /// Gives twins one name. The lips of a slit or a seam have no gap, so they count as neighbours and do not collide.
    #[inline(always)]
    pub fn in_material<const N: usize>(&self, rows: [u32; N]) -> [u32; N] {
        if self.twins.is_empty() { rows } else { rows.map(|row| self.twins[row as usize]) }
    }

    /// The gap to keep between two points of the cloth, given as for [`between`].
    #[inline(always)]
    pub fn gap_between(&self, nodes: [u32; 4], weights: [f32; 4]) -> f32 {
        let (a, b, c, d) = (nodes[0] as usize, nodes[1] as usize, nodes[2] as usize, nodes[3] as usize);
        if self.parts[a] != self.parts[d] {
            return 0.5 * (self.thickness[a] + self.thickness[d]);
        }
        let at_rest = between(weights, [self.rest[a], self.rest[b], self.rest[c], self.rest[d]]).norm();
        self.thickness[a].min(REST_SHARE * at_rest)
    }

    pub fn edges_stretched_over(&self, ratio: f32, x: &[Vec3a]) -> impl Iterator<Item = [u32; 2]> {
        let length = |x: &[Vec3a], [a, b]: [u32; 2]| (x[a as usize] - x[b as usize]).norm();
        self.features.edges.iter().copied().filter(move |&ends| length(x, ends) > ratio * length(&self.rest, ends))
    }

    /// Whether the edges at `x` are on average five times as long as at rest. A jerk at one place does not do that.
    pub fn has_burst(&self, x: &[Vec3a]) -> bool {
        self.features.mean_edge(|row| x[row as usize]) > 5.0 * self.mean_edge
    }

    pub fn longest_edge(&self, x: &[Vec3a]) -> f32 {
        let lengths = self.features.edges.iter().map(|&[a, b]| (x[a as usize] - x[b as usize]).norm_squared());
        lengths.fold(0.0, f32::max).sqrt()
    }
}
