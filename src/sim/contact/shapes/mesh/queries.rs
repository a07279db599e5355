//! Rays and nearest points on a collider's mesh. One that deforms is taken as it starts.

use std::cell::Cell;
use std::f32::consts::TAU;

use fearless_simd::Simd;
use nalgebra::Vector3;

use super::{ColliderMesh, Hole};
use crate::sim::contact::broad_phase::bounds::{Bounds, PackedBounds, chord_of_box};
use crate::sim::contact::broad_phase::sieve::Sieve;
use crate::sim::contact::narrow_phase::closest::{Closest, vertex_triangle};
use crate::sim::linear::Vec3a;

/// Directions that line up with nothing that a modeller would draw.
const RAYS: [Vec3a; 3] =
    [Vec3a::new(0.213, 0.931, 0.297), Vec3a::new(-0.887, -0.173, 0.428), Vec3a::new(0.359, -0.241, -0.902)];
/// A point this share of the mesh's size past a triangle is clear of its rounding.
const PAST_SURFACE: f32 = 1e-5;
/// A hole that is this many times its size from a line fills under 1% of the view from any point on it.
const FAR_HOLE: f32 = 4.0;
/// Two ways out are one if they differ by this share of their length. A fine mesh has hundreds that are alike.
const SAME_WAY: f32 = 0.3;
const UNSCALED: Vec3a = Vec3a::new(1.0, 1.0, 1.0);

impl ColliderMesh {
    /// The triangles whose boxes may meet `query`, as both move.
    #[inline(always)]
    pub(crate) fn triangles_near(&self, query: Bounds) -> impl Iterator<Item = u32> {
        self.tree().triangles(move |bounds| bounds.during(self.span).comes_within(0.0, &query))
    }

    /// The same for the inner loop. They are left in the first of `lists`.
    #[inline(always)]
    pub(crate) fn list_near<S: Simd>(&self, query: PackedBounds<S>, lists: [&mut Sieve<u32>; 2]) {
        self.tree().list_near(query, self.span, lists);
    }

    /// Whether its surface winds round `point` more than half a time, which allows for holes and for pieces that overlap.
    pub(crate) fn encloses(&self, point: Vec3a) -> bool {
        let [low, high] = self.extent();
        let is_enclosed_along = |direction| self.winding_number(point, direction).abs() > 0.5;
        // A ray that grazes an edge miscounts, so two must agree, or a third decides.
        let [first, second, third] = RAYS;
        point.max(low).min(high) == point
            && if is_enclosed_along(first) {
                is_enclosed_along(second) || is_enclosed_along(third)
            } else {
                is_enclosed_along(second) && is_enclosed_along(third)
            }
    }

    /// The solid angle that it fills, seen from `point`, as a share of the whole sphere (Jacobson and others, 2013).
    ///
    /// A wall from its rim to infinity, against `direction`, would close it. The answer for the two together is the
    /// count of a ray's crossings, so only the wall's solid angle need be found.
    fn winding_number(&self, point: Vec3a, direction: Vec3a) -> f32 {
        let far = direction * -direction.norm().recip();
        let half_angle = |edge: &[u32; 2]| {
            let [a, b] = edge.map(|end| self.point(end) - point).map(|arm| arm * arm.norm().recip());
            b.dot(a.cross(far)).atan2(1.0 + a.dot(b) + a.dot(far) + b.dot(far))
        };
        let crossings: f32 = self.crossings(point, direction, f32::MAX).map(|(_, sign)| sign).sum();
        let matters = |hole: &&Hole| (self.point(hole.rim[0][0]) - point).cross(far).norm() < FAR_HOLE * hole.diagonal;
        crossings
            - self.topology.holes.iter().filter(matters).flat_map(|hole| &hole.rim).map(half_angle).sum::<f32>() / TAU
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
        let blocked = Cell::new(Vec3a::ZERO);
        let leads_out = |_, way: &Closest| {
            let offset = way.normal * -(way.distance + past);
            let is_worth_trying = (offset - blocked.get()).norm() > SAME_WAY * way.distance;
            let is_open = is_worth_trying && self.encloses((point + offset).times(unscale)) != side;
            if is_worth_trying && !is_open {
                blocked.set(offset);
            }
            is_open
        };
        let (_, Closest { distance, normal, .. }) = self.nearest_triangle(point, scale, leads_out)?;
        (distance > 0.0).then(|| (distance, -normal))
    }

    /// The distance and the direction from the surface to `point`, once the mesh is scaled by `scale`.
    pub(crate) fn offset_of(&self, point: Vec3a, scale: Vec3a) -> Option<(f32, Vec3a)> {
        self.nearest_triangle(point, scale, |_, _| true).map(|(_, closest)| (closest.distance, closest.normal))
    }

    /// A corner of the nearest triangle whose place at rest `counts`, and the way out of the mesh from there.
    pub(crate) fn nearest_where(
        &self,
        point: Vec3a,
        scale: Vec3a,
        counts: impl Fn(Vec3a) -> bool,
    ) -> Option<(u32, Vec3a)> {
        let corner_of = |triangle: u32| self.triangles()[triangle as usize][0];
        let counts = |triangle, _: &Closest| counts(self.rest()[corner_of(triangle) as usize].into());
        let (triangle, closest) = self.nearest_triangle(point, scale, counts)?;
        let unscale = Vec3a::new(scale.0[0].recip(), scale.0[1].recip(), scale.0[2].recip());
        let side = if self.is_in_front(triangle, point.times(unscale)) { 1.0 } else { -1.0 };
        Some((corner_of(triangle), closest.normal * side))
    }

    /// From `point` to the surface, at its own scale.
    pub(crate) fn distance(&self, point: Vec3a) -> f32 {
        self.offset_of(point, UNSCALED).map_or(0.0, |(distance, _)| distance)
    }

    /// The multiple of `direction` that takes `point` to the first surface that way.
    pub(crate) fn depth_along(&self, point: Vec3a, direction: Vec3a) -> Option<f32> {
        self.crossings(point, direction, f32::MAX).map(|(share, _)| share).min_by(f32::total_cmp)
    }

    /// The point of the surface that is nearest to `point`: a triangle's corners, and their weights.
    pub(crate) fn nearest(&self, point: Vector3<f32>) -> Option<([u32; 3], [f32; 3])> {
        let (triangle, closest) = self.nearest_triangle(point.into(), UNSCALED, |_, _| true)?;
        let [_, weights @ ..] = closest.weights;
        Some((self.triangles()[triangle as usize], weights.map(|weight| -weight)))
    }

    /// Each triangle within `reach` of `point`: its corners, their weights at its nearest place, and the distance to that.
    pub(crate) fn patch_near(&self, point: Vec3a, reach: f32) -> impl Iterator<Item = ([u32; 3], [f32; 3], f32)> {
        self.triangles_near(Bounds::of([point; 2]).grown(UNSCALED * reach)).filter_map(move |triangle| {
            let [a, b, c] = self.corners_of(triangle);
            let Closest { weights: [_, weights @ ..], distance, .. } = vertex_triangle([point, a, b, c]);
            (distance < reach).then(|| (self.triangles()[triangle as usize], weights.map(|weight| -weight), distance))
        })
    }

    /// The index of the triangle that is nearest to `point`, among those of the shape's surface.
    pub(crate) fn nearest_face(&self, point: Vector3<f32>) -> Option<usize> {
        self.nearest_triangle(point.into(), UNSCALED, |_, _| true).map(|(triangle, _)| triangle as usize)
    }

    /// How far the surface that is nearest to `point` moves as the mesh deforms.
    pub(crate) fn drift_near(&self, point: Vec3a) -> Vec3a {
        let nearest = self.deforms().then(|| self.nearest(point.into())).flatten();
        let terms = nearest.into_iter().flat_map(|(corners, weights)| corners.into_iter().zip(weights));
        terms.fold(Vec3a::ZERO, |sum, (corner, weight)| sum + self.drift(corner) * weight)
    }

    /// Whether `point` is on the outer side of a triangle's plane.
    pub(crate) fn is_in_front(&self, triangle: u32, point: Vec3a) -> bool {
        let [a, b, c] = self.corners_of(triangle);
        ((b - a).cross(c - a).dot(point - a) > 0.0) == self.topology.is_wound_outwards
    }

    fn nearest_triangle(
        &self,
        point: Vec3a,
        scale: Vec3a,
        counts: impl Fn(u32, &Closest) -> bool,
    ) -> Option<(u32, Closest)> {
        let closest = |triangle: u32| {
            let [a, b, c] = self.corners_of(triangle).map(|corner| corner.times(scale));
            vertex_triangle([point, a, b, c])
        };
        let to_box = |bounds: &Bounds| {
            let [low, high] = bounds.at(self.span[0]).map(|corner| corner.times(scale));
            (point.max(low).min(high) - point).norm()
        };
        let to_triangle = |triangle, best| {
            Some(closest(triangle)).filter(|it| it.distance < best && counts(triangle, it)).map(|it| it.distance)
        };
        let triangle = self.tree().nearest(&to_box, &to_triangle)?;
        Some((triangle, closest(triangle)))
    }

    fn corners_of(&self, triangle: u32) -> [Vec3a; 3] {
        self.triangles()[triangle as usize].map(|corner| self.point(corner))
    }

    /// Each `s` up to `most` at which `origin + s · direction` goes through a triangle, and ±1 for which way.
    fn crossings(&self, origin: Vec3a, direction: Vec3a, most: f32) -> impl Iterator<Item = (f32, f32)> {
        let near = self
            .tree()
            .triangles(move |bounds| chord_of_box(bounds.at(self.span[0]), origin, direction, most).is_some());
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
