//! Carries pinned vertices with the nearest part of a collider, as that moves and deforms.

use std::collections::BTreeMap;

use bevy::math::Affine3A;
use bevy::prelude::*;
use nalgebra::Matrix3;

use crate::plugin::{to_vec3, to_vector};
use crate::sim::{ColliderMesh, ColliderShape};

/// A vertex follows all of a mesh that is within this many times its distance from it. With the nearest place alone,
/// neighbours on either side of a joint would be pulled apart.
const PATCH_REACH: f32 = 4.0;
/// The patch of a vertex that is far from a fine mesh keeps only this many triangles, those that count most.
const MOST_TRIANGLES: usize = 512;

/// A vertex of a cloth, tied to a collider.
pub struct Follower {
    pub vertex: usize,
    /// In the collider's axes, with its mesh at rest.
    point: Vec3,
    /// Empty if the collider keeps its shape.
    patch: Vec<PatchPoint>,
}

/// A point of the mesh near a follower.
struct PatchPoint {
    index: usize,
    rest: Vec3,
    /// Its shares in the place that the follower moves with, and in the turn of that.
    shares: Vec2,
}

impl Follower {
    /// `point` is in the collider's axes, and `mesh` is its shape at rest if it deforms.
    pub fn new(vertex: usize, point: Vec3, mesh: Option<&ColliderMesh>) -> Self {
        Self { vertex, point, patch: mesh.map(|mesh| patch(mesh, point)).unwrap_or_default() }
    }

    /// Where it is in the axes of a collider that now has this `shape`.
    pub fn place(&self, shape: &ColliderShape) -> Vec3 {
        let Some(mesh) = shape.mesh().filter(|_| !self.patch.is_empty()) else { return self.point };
        let now = |point: &PatchPoint| to_vec3(mesh.points()[point.index]);
        let turn = weighted_fit(self.patch.iter().map(|point| (point.rest, now(point), point.shares.y)));
        let carried = |point: &PatchPoint| now(point) + turn.transform_vector3(self.point - point.rest);
        self.patch.iter().map(|point| carried(point) * point.shares.x).sum()
    }
}

fn patch(mesh: &ColliderMesh, point: Vec3) -> Vec<PatchPoint> {
    let (point, rest) = (to_vector(point).into(), |index: usize| to_vec3(mesh.points()[index]));
    // A vertex may lie right on the surface.
    let reach = PATCH_REACH * mesh.distance(point) + 1e-4 * mesh.radius();
    let weigh = |(corners, weights, distance): ([u32; 3], [f32; 3], f32)| {
        let [a, b, c] = corners.map(|corner| rest(corner as usize));
        ((b - a).cross(c - a).length() * (1.0 - (distance / reach).powi(2)).powi(2), corners, weights)
    };
    let mut triangles = Vec::from_iter(mesh.patch_near(point, reach).map(weigh));
    triangles.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut all_shares = BTreeMap::<usize, Vec2>::new();
    for (share, corners, weights) in triangles.into_iter().take(MOST_TRIANGLES) {
        for (corner, weight) in corners.into_iter().zip(weights) {
            *all_shares.entry(corner as usize).or_default() += share * Vec2::new(weight, 1.0);
        }
    }
    let total: Vec2 = all_shares.values().sum();
    let points =
        all_shares.into_iter().map(|(index, own)| PatchPoint { index, rest: rest(index), shares: own / total });
    points.filter(|point| point.shares.is_finite()).collect()
}

/// The turn and the shift that take the first of each pair nearest to the second (Kabsch, 1976).
pub fn rigid_fit(pairs: impl Iterator<Item = (Vec3, Vec3)> + Clone) -> Affine3A {
    weighted_fit(pairs.map(|(from, to)| (from, to, 1.0)))
}

fn weighted_fit(pairs: impl Iterator<Item = (Vec3, Vec3, f32)> + Clone) -> Affine3A {
    let total: f32 = pairs.clone().map(|(.., weight)| weight).sum();
    let (from, to) = pairs.clone().fold((Vec3::ZERO, Vec3::ZERO), |sum, (from, to, weight)| {
        (sum.0 + from * (weight / total), sum.1 + to * (weight / total))
    });
    let spread: Matrix3<f32> =
        pairs.map(|pair| to_vector(pair.1 - to) * to_vector(pair.0 - from).transpose() * pair.2).sum();
    // The identity settles what points on one line leave open.
    let spread = spread / spread.norm().max(f32::MIN_POSITIVE) + Matrix3::identity() * 1e-5;
    let factors = spread.try_svd(true, true, f32::EPSILON, 100).and_then(|svd| svd.u.zip(svd.v_t));
    let turn = factors.map_or(Matrix3::identity(), |(mut u, v_t)| {
        let handedness = (u * v_t).determinant().signum();
        u.column_mut(2).scale_mut(handedness);
        u * v_t
    });
    let turn = Mat3::from_cols_slice(turn.as_slice());
    Affine3A::from_mat3_translation(turn, to - turn * from)
}
