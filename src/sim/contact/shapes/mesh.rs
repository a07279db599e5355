//! A triangle mesh made ready to collide with.

use std::f32::consts::TAU;
use std::fmt;
use std::sync::Arc;

use nalgebra::Vector3;
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::Vector;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhNode};

use super::features::Features;
use crate::sim::contact::broad_phase::bounds::chord_of_box;
use crate::sim::contact::narrow_phase::closest::{Closest, vertex_triangle};
use crate::sim::error::ClothError;
use crate::sim::linear::Vec3a;
use crate::sim::shape::{Shape, Surface, edges_of};

/// Directions that line up with nothing that a modeller would draw.
const RAYS: [Vec3a; 3] =
    [Vec3a::new(0.213, 0.931, 0.297), Vec3a::new(-0.887, -0.173, 0.428), Vec3a::new(0.359, -0.241, -0.902)];
/// A point this share of the mesh's size past a triangle is clear of its rounding.
const PAST_SURFACE: f32 = 1e-5;
const UNSCALED: Vec3a = Vec3a::new(1.0, 1.0, 1.0);

/// The triangles of a collider and their search tree. Clones share them, and only clones are equal.
#[derive(Clone)]
#[cfg_attr(
    feature = "plugin",
    derive(bevy::reflect::Reflect),
    type_path = "bevy_drape",
    reflect(opaque, Clone, Debug, PartialEq)
)]
pub struct ColliderMesh {
    data: Arc<Data>,
    is_hollow: bool,
}

struct Data {
    points: Vec<Vector3<f32>>,
    features: Features,
    tree: Bvh,
    /// The edges that have only one triangle, each in the direction that it is wound.
    rim: Vec<[u32; 2]>,
}

impl ColliderMesh {
    /// Welds the seams of `shape` and drops its collapsed faces. It may be open or closed, and wound either way.
    pub fn new(shape: &Shape) -> Result<Self, ClothError> {
        let Surface { mut points, used, triangles, .. } = Surface::new(shape)?;
        points.truncate(used);
        let corner = |index: u32| Vector::from_array(points[index as usize].into());
        let boxes: Vec<Aabb> = triangles.iter().map(|triangle| Aabb::from_points(triangle.map(corner))).collect();
        let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes);
        let mut rim = Vec::new();
        edges_of(&triangles, used, |edge| {
            if let (Some(only), 1) = (edge.triangles().next(), edge.triangles().len()) {
                let [low, high] = edge.ends;
                rim.push(if edge.runs_up(triangles[only]) { [low, high] } else { [high, low] });
            }
        });
        let data = Arc::new(Data { features: Features::new(triangles, used), points, tree, rim });
        Ok(Self { data, is_hollow: false })
    }

    /// The same triangles as a wall with two sides, even if they close. Cloth may then be inside, as in a room.
    #[must_use]
    pub fn hollow(self) -> Self {
        Self { is_hollow: true, ..self }
    }

    pub(crate) fn is_hollow(&self) -> bool {
        self.is_hollow
    }

    pub(crate) fn has_triangles_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.data, &other.data)
    }

    pub(crate) fn points(&self) -> &[Vector3<f32>] {
        &self.data.points
    }

    pub(crate) fn triangles(&self) -> &[[u32; 3]] {
        &self.data.features.triangles
    }

    pub(crate) fn features(&self) -> &Features {
        &self.data.features
    }

    /// Whether all that it encloses is out of bounds.
    pub(crate) fn is_solid(&self) -> bool {
        self.data.rim.is_empty() && !self.is_hollow
    }

    /// How far from its origin it reaches, at most.
    pub(crate) fn radius(&self) -> f32 {
        let [low, high] = self.extent();
        high.max(-low).norm()
    }

    /// The lowest and highest corner of its box.
    pub(crate) fn extent(&self) -> [Vec3a; 2] {
        corners(self.data.tree.root_aabb())
    }

    /// The triangles whose boxes meet the box from `low` to `high`.
    pub(crate) fn triangles_in(&self, [low, high]: [Vec3a; 2]) -> impl Iterator<Item = u32> {
        let query = Aabb::new(Vector::from_slice(&low.0), Vector::from_slice(&high.0));
        self.data.tree.leaves(move |node| node.aabb().intersects(&query))
    }

    /// Whether its surface winds round `point` more than half a time, which allows for holes and for pieces that overlap.
    pub(crate) fn encloses(&self, point: Vec3a) -> bool {
        let [low, high] = self.extent();
        let is_outward = |direction| self.winding_number(point, direction).abs() > 0.5;
        // A ray that grazes an edge miscounts, so two must agree, or a third decides.
        let [first, second, third] = RAYS;
        point.max(low).min(high) == point
            && if is_outward(first) {
                is_outward(second) || is_outward(third)
            } else {
                is_outward(second) && is_outward(third)
            }
    }

    /// The solid angle that it fills, seen from `point`, as a share of the whole sphere (Jacobson and others, 2013).
    ///
    /// A wall from its rim to infinity, against `direction`, would close it. The answer for the two together is the
    /// count of a ray's crossings, so only the wall's solid angle need be found.
    fn winding_number(&self, point: Vec3a, direction: Vec3a) -> f32 {
        let far = direction * -direction.norm().recip();
        let half_angle = |edge: &[u32; 2]| {
            let [a, b] =
                edge.map(|end| Vec3a::from(self.data.points[end as usize]) - point).map(|arm| arm * arm.norm().recip());
            b.dot(a.cross(far)).atan2(1.0 + a.dot(b) + a.dot(far) + b.dot(far))
        };
        let crossings: f32 = self.crossings(point, direction, f32::MAX).map(|(_, sign)| sign).sum();
        crossings - self.data.rim.iter().map(half_angle).sum::<f32>() / TAU
    }

    /// Whether a segment goes through it an odd number of times.
    pub(crate) fn is_pierced_by(&self, [from, to]: [Vec3a; 2]) -> bool {
        self.crossings(from, to - from, 1.0).count() % 2 == 1
    }

    /// Where a segment first enters the mesh and where it next leaves, as shares of its length.
    pub(crate) fn chord(&self, [from, to]: [Vec3a; 2]) -> Option<[f32; 2]> {
        let shares = self.crossings(from, to - from, 1.0).map(|(share, _)| share);
        let chord = shares.fold([f32::MAX; 2], |[first, next], share| [first.min(share), next.min(first.max(share))]);
        (chord[1] <= 1.0).then_some(chord)
    }

    /// The distance and the direction from `point` to the other side, once the mesh is scaled by `scale`.
    ///
    /// Where pieces overlap, the nearest triangle may only lead into another.
    pub(crate) fn way_out(&self, point: Vec3a, scale: Vec3a) -> Option<(f32, Vec3a)> {
        let unscale = Vec3a::new(scale.0[0].recip(), scale.0[1].recip(), scale.0[2].recip());
        let (side, past) = (self.encloses(point.times(unscale)), PAST_SURFACE * self.radius() * scale.norm());
        let leads_out =
            |way: &Closest| self.encloses((point - way.normal * (way.distance + past)).times(unscale)) != side;
        let (_, Closest { distance, normal, .. }) = self.nearest_triangle(point, scale, leads_out)?;
        (distance > 0.0).then(|| (distance, -normal))
    }

    /// From `point` to the surface, at its own scale.
    pub(crate) fn distance(&self, point: Vec3a) -> f32 {
        self.nearest_triangle(point, UNSCALED, |_| true).map_or(0.0, |(_, closest)| closest.distance)
    }

    /// The multiple of `direction` that takes `point` to the first surface that way.
    pub(crate) fn depth_along(&self, point: Vec3a, direction: Vec3a) -> Option<f32> {
        self.crossings(point, direction, f32::MAX).map(|(share, _)| share).min_by(f32::total_cmp)
    }

    /// The point of the surface that is nearest to `point`: a triangle's corners, and their weights.
    pub(crate) fn nearest(&self, point: Vector3<f32>) -> Option<([u32; 3], [f32; 3])> {
        let (triangle, closest) = self.nearest_triangle(point.into(), UNSCALED, |_| true)?;
        let [_, weights @ ..] = closest.weights;
        Some((self.triangles()[triangle as usize], weights.map(|weight| -weight)))
    }

    /// The index of the triangle that is nearest to `point`, among those of the shape's surface.
    pub(crate) fn nearest_face(&self, point: Vector3<f32>) -> Option<usize> {
        self.nearest_triangle(point.into(), UNSCALED, |_| true).map(|(triangle, _)| triangle as usize)
    }

    fn nearest_triangle(
        &self,
        point: Vec3a,
        scale: Vec3a,
        counts: impl Fn(&Closest) -> bool,
    ) -> Option<(u32, Closest)> {
        let closest = |triangle: u32| {
            let [a, b, c] = self.corners_of(triangle).map(|corner| corner.times(scale));
            vertex_triangle([point, a, b, c])
        };
        let to_box = |node: &BvhNode, _| {
            let [low, high] = corners(node.aabb()).map(|corner| corner.times(scale));
            (point.max(low).min(high) - point).norm()
        };
        let to_triangle = |triangle, best| {
            Some(closest(triangle)).filter(|it| it.distance < best && counts(it)).map(|it| it.distance)
        };
        let (triangle, _) = self.data.tree.find_best(f32::MAX, to_box, to_triangle)?;
        Some((triangle, closest(triangle)))
    }

    fn corners_of(&self, triangle: u32) -> [Vec3a; 3] {
        self.triangles()[triangle as usize].map(|corner| self.data.points[corner as usize].into())
    }

    /// Each `s` up to `most` at which `origin + s · direction` goes through a triangle, and ±1 for which way.
    fn crossings(&self, origin: Vec3a, direction: Vec3a, most: f32) -> impl Iterator<Item = (f32, f32)> {
        let near =
            self.data.tree.leaves(move |node| chord_of_box(corners(node.aabb()), origin, direction, most).is_some());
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
        self.has_triangles_of(other) && self.is_hollow == other.is_hollow
    }
}

impl fmt::Debug for ColliderMesh {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("ColliderMesh").field("triangles", &self.triangles().len()).finish_non_exhaustive()
    }
}
