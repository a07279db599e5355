//! The island's surface as contact sees it, by matrix row.

use super::bounds::Path;
use super::closest::between;
use super::features::Features;
use super::tree::Tree;
use crate::sim::elements::Piece;
use crate::sim::linear::Vec3a;
use crate::sim::shape::bounds;

/// Parts of one cloth keep at most this share of their distance at rest, so that a fine mesh does not push on itself.
const REST_SHARE: f32 = 0.5;
/// Cloths are laid out this far apart at rest, m, which is too far for that rule to apply between them.
const REST_SPACING: f32 = 2.0;
/// The slack is at most these shares of the thickness and of the mean edge.
const SLACK_THICKNESS: f32 = 0.25;
const SLACK_EDGE: f32 = 0.1;

#[derive(Default)]
pub struct Skin {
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
    has_moved: Vec<bool>,
    rest: Vec<Vec3a>,
    mean_edge: f32,
}

impl Skin {
    pub fn new(pieces: &[Piece], faces: &[[u32; 3]]) -> Self {
        let rows = pieces.iter().map(|piece| piece.rows.len()).sum();
        let (mut rest, mut left) = (vec![Vec3a::ZERO; rows], 0.0);
        for Piece { model, rows, .. } in pieces {
            let (low, high) = bounds(&model.rest_positions()[..rows.len()]);
            for (&row, point) in rows.iter().zip(model.rest_positions()) {
                rest[row as usize] = Vec3a::from(point - low) + Vec3a::new(left, 0.0, 0.0);
            }
            left += high.x - low.x + REST_SPACING;
        }
        let (tree, features) = Tree::new(faces.to_vec(), &rest);
        let lengths = features.edges.iter().map(|&[a, b]| f64::from((rest[a as usize] - rest[b as usize]).norm()));
        let mut skin = Self {
            mean_edge: (lengths.sum::<f64>() / features.edges.len().max(1) as f64) as f32,
            thickness: vec![0.0; rows],
            friction: vec![0.0; rows],
            paths: vec![[Vec3a::ZERO; 2]; rows],
            has_moved: vec![true; rows],
            features,
            tree,
            rest,
            ..Self::default()
        };
        skin.set_fabrics(pieces);
        skin
    }

    pub fn set_fabrics(&mut self, pieces: &[Piece]) {
        (self.thinnest, self.thickest) = (f32::MAX, 0.0);
        for Piece { fabric, rows, .. } in pieces {
            for &row in rows {
                (self.thickness[row as usize], self.friction[row as usize]) = (fabric.thickness, fabric.friction);
            }
            (self.thinnest, self.thickest) = (self.thinnest.min(fabric.thickness), self.thickest.max(fabric.thickness));
        }
        self.slack = (SLACK_THICKNESS * self.thickest).min(SLACK_EDGE * self.mean_edge);
        self.forget();
    }

    /// Makes the next refit move every node.
    pub fn forget(&mut self) {
        self.paths.fill([Vec3a::new(f32::INFINITY, 0.0, 0.0); 2]);
    }

    /// Follows the vertices that have strayed from their paths.
    pub fn refit(&mut self, start: &[Vec3a], end: &[Vec3a], with_normals: bool) {
        let limit = self.slack * self.slack;
        for (((path, has_moved), &start), &end) in self.paths.iter_mut().zip(&mut self.has_moved).zip(start).zip(end) {
            *has_moved = (path[0] - start).norm_squared() > limit || (path[1] - end).norm_squared() > limit;
            if *has_moved {
                *path = [start, end];
            }
        }
        self.tree.refit(&self.features.triangles, &self.paths, &self.has_moved, with_normals);
    }

    /// The gap to keep between two points of the cloth, given as for [`between`].
    #[inline(always)]
    pub fn gap_between(&self, nodes: [u32; 4], weights: [f32; 4]) -> f32 {
        let at_rest = between(weights, std::array::from_fn(|point| self.rest[nodes[point] as usize])).norm();
        (0.5 * (self.thickness[nodes[0] as usize] + self.thickness[nodes[3] as usize])).min(REST_SHARE * at_rest)
    }

    pub fn longest_edge(&self, x: &[Vec3a]) -> f32 {
        let lengths = self.features.edges.iter().map(|&[a, b]| (x[a as usize] - x[b as usize]).norm_squared());
        lengths.fold(0.0, f32::max).sqrt()
    }
}
