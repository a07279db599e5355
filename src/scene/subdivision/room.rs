//! How much of its curve a face may take before it would show through a collider, or through other cloth.

use std::cell::OnceCell;

use bevy::prelude::*;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use super::Sheet;
use crate::plugin::{to_vec3, to_vector};
use crate::sim::ColliderShape;
use crate::sim::shape::Face;

/// As shares of the thickness, which is the gap that contact keeps: a lift that needs no check, and the gap that is left.
const SLACK: f32 = 0.2;
/// The share of the way to another triangle that a face may go. That may be coming to meet it.
const APPROACH: f32 = 0.4;

/// A collider, as it is shaped and placed now.
pub type Solid = (ColliderShape, Transform);

/// A point on a flat face, and the way from there to the curved one.
pub type Lifted = (Vec3, Vec3);

/// Over each triangle of each sheet.
type Tree = (Bvh, Vec<(usize, [u32; 3])>);

pub struct Room<'a> {
    sheets: &'a [Sheet<'a>],
    solids: &'a [Solid],
    tree: OnceCell<Tree>,
}

impl<'a> Room<'a> {
    pub fn new(sheets: &'a [Sheet<'a>], solids: &'a [Solid]) -> Self {
        Self { sheets, solids, tree: OnceCell::new() }
    }

    /// From 0 to 1, for the `points` of one face of a sheet.
    pub fn share(&self, sheet: usize, face: Face, points: &[Lifted]) -> f32 {
        let Sheet { cloth, particles, .. } = &self.sheets[sheet];
        let longest = points.iter().map(|(_, lift)| lift.length_squared()).fold(0.0, f32::max).sqrt();
        let slack = SLACK * cloth.fabric.thickness;
        if longest <= slack {
            return 1.0;
        }
        let (low, high) = bounds(points.iter().flat_map(|&(flat, lift)| [flat, flat + lift / APPROACH]));
        let (middle, radius) = (low.midpoint(high), low.distance(high) / 2.0);
        let (mut share, mut near) = (1f32, Vec::new());
        for solid @ (shape, place) in self.solids {
            if let ColliderShape::Mesh(mesh) = shape {
                let local = to_vector(place.compute_affine().inverse().transform_point3(middle));
                let corner = |corner: u32| place.transform_point(to_vec3(mesh.points()[corner as usize]));
                let patch = mesh.patch_near(local.into(), radius / place.scale.abs().min_element());
                near.extend(patch.map(|(corners, ..)| corners.map(corner)));
            } else if distance(solid, middle) < radius + slack {
                share = points.iter().map(|&point| share_beside(solid, point, slack)).fold(share, f32::min);
            }
        }
        if self.sheets.len() > 1 || cloth.self_collision {
            let (tree, triangles) = self.tree.get_or_init(|| self.grow_tree());
            let region = aabb((low, high));
            for (other, triangle) in tree.intersect_aabb(&region).map(|leaf| triangles[leaf as usize]) {
                let is_joined = || triangle.iter().any(|corner| face.corners().contains(corner));
                if other != sheet || (cloth.self_collision && !is_joined()) {
                    near.push(triangle.map(|corner| self.sheets[other].particles[corner as usize]));
                }
            }
        }
        for triangle in face.triangles().filter(|_| !near.is_empty()) {
            share = share.min(share_among(&near, triangle.map(|corner| particles[corner as usize]), points));
        }
        share.max(slack / longest)
    }

    fn grow_tree(&self) -> Tree {
        let (mut boxes, mut triangles) = (Vec::new(), Vec::new());
        for (index, sheet) in self.sheets.iter().enumerate() {
            for &triangle in sheet.subdivision.model.triangles() {
                boxes.push(aabb(bounds(triangle.into_iter().map(|corner| sheet.particles[corner as usize]))));
                triangles.push((index, triangle));
            }
        }
        (Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes), triangles)
    }
}

fn bounds(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    points.fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(at), high.max(at)))
}

fn aabb((low, high): (Vec3, Vec3)) -> Aabb {
    Aabb::new(low.to_array().into(), high.to_array().into())
}

/// The share of their lifts that leaves the `points` of a triangle short of what is straight above it and below it.
fn share_among(others: &[[Vec3; 3]], [a, b, c]: [Vec3; 3], points: &[Lifted]) -> f32 {
    let up = (b - a).cross(c - a).normalize_or_zero();
    let (mut rise, mut fall, mut sideways) = (0f32, 0f32, 0f32);
    for &(_, lift) in points {
        let height = lift.dot(up);
        (rise, fall) = (rise.max(height), fall.max(-height));
        sideways = sideways.max(lift.length_squared() - height * height);
    }
    let walls = [(a, b), (b, c), (c, a)].map(|(from, to)| (from, up.cross(to - from).normalize_or_zero()));
    let margin = sideways.sqrt();
    let place =
        |at: Vec3| Vec3::from(walls.map(|(on, inward)| (at - on).dot(inward) + margin)).extend((at - a).dot(up));
    let mut share = 1f32;
    for (lowest, highest) in others.iter().filter_map(|other| heights_within_walls(other.map(place))) {
        for (reach, nearest, farthest) in [(rise, lowest, highest), (fall, -highest, -lowest)] {
            if reach > 0.0 && farthest > 0.0 {
                share = share.min(APPROACH * nearest.max(0.0) / reach);
            }
        }
    }
    share
}

/// Clips a triangle to where its first three coordinates are positive, and gives the range of the fourth there.
fn heights_within_walls(corners: [Vec4; 3]) -> Option<(f32, f32)> {
    corners[0].max(corners[1]).max(corners[2]).xyz().cmpge(Vec3::ZERO).all().then_some(())?;
    let mut polygon = corners.to_vec();
    for wall in 0..3 {
        let whole = std::mem::take(&mut polygon);
        for (&from, &to) in whole.iter().zip(whole.iter().cycle().skip(1)) {
            polygon.extend((from[wall] >= 0.0).then_some(from));
            let crosses = (from[wall] >= 0.0) != (to[wall] >= 0.0);
            polygon.extend(crosses.then(|| from.lerp(to, from[wall] / (from[wall] - to[wall]))));
        }
    }
    polygon.iter().map(|corner| (corner.w, corner.w)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// The share of its lift that leaves a point `slack` from a convex solid. The gap never closes faster than it starts to.
fn share_beside(solid: &Solid, (flat, lift): Lifted, slack: f32) -> f32 {
    let (gap, length) = (distance(solid, flat), lift.length());
    if gap <= 0.0 || gap >= length + slack || length == 0.0 {
        return 1.0;
    }
    let probe = 0.5 * gap / length;
    let loss = (gap - distance(solid, flat + lift * probe)) / probe;
    if loss > 0.0 { (gap - slack) / loss } else { 1.0 }
}

fn distance((shape, place): &Solid, point: Vec3) -> f32 {
    let (at, scale) = (place.rotation.inverse() * (point - place.translation), place.scale.abs());
    match shape {
        ColliderShape::Plane => at.y,
        ColliderShape::Sphere { radius } => at.length() - radius * scale.max_element(),
        ColliderShape::Capsule { radius, length } => {
            at.with_y((at.y.abs() - 0.5 * length * scale.y).max(0.0)).length() - radius * scale.x.max(scale.z)
        }
        ColliderShape::Box { size } => (at.abs() - 0.5 * Vec3::from(*size) * scale).max(Vec3::ZERO).length(),
        // A mesh is met by its triangles, and no scene has a tapered capsule.
        ColliderShape::Mesh(_) | ColliderShape::TaperedCapsule { .. } => f32::INFINITY,
    }
}
