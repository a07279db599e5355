//! A triangle mesh made ready to collide with.

use std::fmt;
use std::sync::Arc;

use nalgebra::Vector3;
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::Vector;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhNode};

use super::burial::chord_of_box;
use super::closest::{Closest, vertex_triangle};
use super::features::Features;
use crate::sim::error::ClothError;
use crate::sim::linear::Vec3a;
use crate::sim::shape::{Shape, Surface};

/// Directions that line up with nothing that a modeller would draw.
const RAYS: [Vec3a; 3] =
    [Vec3a::new(0.213, 0.931, 0.297), Vec3a::new(-0.887, -0.173, 0.428), Vec3a::new(0.359, -0.241, -0.902)];

/// The triangles of a collider and their search tree. Clones share them, and only clones are equal.
#[derive(Clone)]
#[cfg_attr(
    feature = "plugin",
    derive(bevy::reflect::Reflect),
    type_path = "bevy_drape",
    reflect(opaque, Clone, Debug, PartialEq)
)]
pub struct ColliderMesh(Arc<Data>);

struct Data {
    points: Vec<Vector3<f32>>,
    features: Features,
    tree: Bvh,
}

impl ColliderMesh {
    /// Welds the seams of `shape` and drops its collapsed faces. It may be open or closed, and wound either way.
    pub fn new(shape: &Shape) -> Result<Self, ClothError> {
        let Surface { mut points, used, triangles, .. } = Surface::new(shape)?;
        points.truncate(used);
        let corner = |index: u32| Vector::from_array(points[index as usize].into());
        let boxes: Vec<Aabb> = triangles.iter().map(|triangle| Aabb::from_points(triangle.map(corner))).collect();
        let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes);
        Ok(Self(Arc::new(Data { features: Features::new(triangles, used), points, tree })))
    }

    pub(crate) fn points(&self) -> &[Vector3<f32>] {
        &self.0.points
    }

    pub(crate) fn triangles(&self) -> &[[u32; 3]] {
        &self.0.features.triangles
    }

    pub(super) fn features(&self) -> &Features {
        &self.0.features
    }

    pub(super) fn is_closed(&self) -> bool {
        self.features().border.is_empty()
    }

    /// How far from its origin it reaches, at most.
    pub(super) fn radius(&self) -> f32 {
        let [low, high] = self.extent();
        high.max(-low).norm()
    }

    /// The lowest and highest corner of its box.
    pub(super) fn extent(&self) -> [Vec3a; 2] {
        corners(self.0.tree.root_aabb())
    }

    /// The triangles whose boxes meet the box from `low` to `high`.
    pub(super) fn triangles_in(&self, [low, high]: [Vec3a; 2]) -> impl Iterator<Item = u32> {
        let query = Aabb::new(Vector::from_slice(&low.0), Vector::from_slice(&high.0));
        self.0.tree.leaves(move |node| node.aabb().intersects(&query))
    }

    /// Whether the mesh is closed and has `point` inside: a ray from there goes out more often than in.
    pub(super) fn contains(&self, point: Vec3a) -> bool {
        let [low, high] = self.extent();
        let is_outward =
            |direction| self.crossings(point, direction, f32::MAX).map(|(_, sign)| sign).sum::<f32>() != 0.0;
        // A ray that grazes an edge miscounts, so two must agree, or a third decides.
        let [first, second, third] = RAYS;
        self.is_closed()
            && point.max(low).min(high) == point
            && if is_outward(first) {
                is_outward(second) || is_outward(third)
            } else {
                is_outward(second) && is_outward(third)
            }
    }

    /// Where a segment first enters a closed mesh and where it next leaves, as shares of its length.
    pub(super) fn chord(&self, [from, to]: [Vec3a; 2]) -> Option<[f32; 2]> {
        let shares = self.crossings(from, to - from, 1.0).map(|(share, _)| share);
        let chord = shares.fold([f32::MAX; 2], |[first, next], share| [first.min(share), next.min(first.max(share))]);
        (chord[1] <= 1.0).then_some(chord)
    }

    /// The distance and the direction from `point` to the surface, once that is scaled by `scale`.
    pub(super) fn way_out(&self, point: Vec3a, scale: Vec3a) -> Option<(f32, Vec3a)> {
        let (_, Closest { distance, normal, .. }) = self.nearest_triangle(point, scale)?;
        (distance > 0.0).then(|| (distance, -normal))
    }

    /// The point of the surface that is nearest to `point`: a triangle's corners, and their weights.
    pub(crate) fn nearest(&self, point: Vector3<f32>) -> Option<([u32; 3], [f32; 3])> {
        let (triangle, closest) = self.nearest_triangle(point.into(), Vec3a::new(1.0, 1.0, 1.0))?;
        let [_, weights @ ..] = closest.weights;
        Some((self.triangles()[triangle as usize], weights.map(|weight| -weight)))
    }

    /// The index of the triangle that is nearest to `point`, among those of the shape's surface.
    pub(crate) fn nearest_face(&self, point: Vector3<f32>) -> Option<usize> {
        self.nearest_triangle(point.into(), Vec3a::new(1.0, 1.0, 1.0)).map(|(triangle, _)| triangle as usize)
    }

    fn nearest_triangle(&self, point: Vec3a, scale: Vec3a) -> Option<(u32, Closest)> {
        let closest = |triangle: u32| {
            let [a, b, c] = self.corners_of(triangle).map(|corner| corner.times(scale));
            vertex_triangle([point, a, b, c])
        };
        let to_box = |node: &BvhNode, _| {
            let [low, high] = corners(node.aabb()).map(|corner| corner.times(scale));
            (point.max(low).min(high) - point).norm()
        };
        let (triangle, _) = self.0.tree.find_best(f32::MAX, to_box, |triangle, _| Some(closest(triangle).distance))?;
        Some((triangle, closest(triangle)))
    }

    fn corners_of(&self, triangle: u32) -> [Vec3a; 3] {
        self.triangles()[triangle as usize].map(|corner| self.0.points[corner as usize].into())
    }

    /// Each `s` up to `most` at which `origin + s · direction` goes through a triangle, and ±1 for which way.
    fn crossings(&self, origin: Vec3a, direction: Vec3a, most: f32) -> impl Iterator<Item = (f32, f32)> {
        let near =
            self.0.tree.leaves(move |node| chord_of_box(corners(node.aabb()), origin, direction, most).is_some());
        near.filter_map(move |triangle| {
            let [a, b, c] = self.corners_of(triangle).map(|corner| corner - origin);
            let turns = [a.cross(b), b.cross(c), c.cross(a)].map(|side| side.dot(direction));
            let normal = (b - a).cross(c - a);
            let share = normal.dot(a) / normal.dot(direction);
            let is_through = turns.iter().all(|&turn| turn > 0.0) || turns.iter().all(|&turn| turn < 0.0);
            (is_through && (0.0..=most).contains(&share)).then_some((share, turns[0].signum()))
        })
    }
}

fn corners(aabb: Aabb) -> [Vec3a; 2] {
    [aabb.mins, aabb.maxs].map(|corner| Vec3a::new(corner.x, corner.y, corner.z))
}

impl PartialEq for ColliderMesh {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for ColliderMesh {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("ColliderMesh").field("triangles", &self.triangles().len()).finish_non_exhaustive()
    }
}
