//! The nearest points of two features, and the moment at which two moving features meet.
//!
//! Four points make both kinds of pair. The vector between the nearest points is `Σ wᵢ pᵢ`, with
//! positive weights on the first feature and negative ones on the second.

use std::array::from_fn;

use fearless_simd::Simd;

use crate::sim::contact::tolerances::{HIT_GAP, SIDELESS_GAP};
use crate::sim::linear::Vec3a;
use crate::sim::linear::lanes::{LANES, Mask, Real, Reals, Vector, Vectors};

/// A sweep that has not finished after this many advances counts as a hit.
pub const MOST_ADVANCES: u32 = 32;

/// How four points make two features.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    VertexTriangle,
    EdgeEdge,
}

#[derive(Clone, Copy)]
pub struct Closest<V: Vector = Vec3a> {
    pub weights: [V::Real; 4],
    /// From the second feature towards the first.
    pub normal: V,
    pub distance: V::Real,
}

/// Two features whose points each move along a straight line.
pub struct Pair<V: Vector = Vec3a> {
    pub kind: Kind,
    pub start: [V; 4],
    pub end: [V; 4],
    /// The distance at which they touch, at the start and the end: a sphere is a point with a radius.
    pub radius: [V::Real; 2],
}

/// What a sweep found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SweepResult {
    /// They stay apart.
    Near,
    /// They would all but touch on the way.
    Hit,
    /// They overlap from the start.
    Buried,
}

/// The gap that counts as a hit for features that start `clearance` apart. It is always less, so
/// that features which move together never hit.
pub fn hit_gap(clearance: f32, thickness: f32) -> f32 {
    (HIT_GAP * thickness).min(0.8 * clearance).max((0.2 * HIT_GAP * thickness).min(0.98 * clearance))
}

/// `Σ wᵢ pᵢ` for weights that add up to zero, without the rounding that distance from the origin brings.
#[inline(always)]
pub fn between(weights: [f32; 4], [a, b, c, d]: [Vec3a; 4]) -> Vec3a {
    (b - a) * weights[1] + (c - a) * weights[2] + (d - a) * weights[3]
}

impl Kind {
    #[inline(always)]
    pub fn closest<V: Vector>(self, points: [V; 4]) -> Closest<V> {
        match self {
            Self::VertexTriangle => vertex_triangle(points),
            Self::EdgeEdge => edge_edge(points),
        }
    }

    /// How far each point of the first feature is beyond each point of the second, along `normal`.
    /// The least of these is a lower bound on the distance.
    #[inline(always)]
    fn leads<V: Vector>(self, [a, b, c, d]: [V; 4], normal: V) -> [V::Real; 4] {
        let [b, c, d] = [(a - b).dot(normal), (a - c).dot(normal), (a - d).dot(normal)];
        match self {
            Self::VertexTriangle => [b, c, d, d],
            Self::EdgeEdge => [c, d, c - b, d - b],
        }
    }
}

impl<V: Vector> Closest<V> {
    /// Whether a nearest point is at the end of an edge, or on the side of a triangle.
    #[inline(always)]
    pub fn is_on_border(&self) -> Mask<V> {
        let [a, b, c, d] = self.weights;
        a.abs().min(b.abs()).min(c.abs().min(d.abs())).is_at_most(0.0)
    }

    /// This where `mask` holds, and `other` elsewhere.
    #[inline(always)]
    fn select(self, mask: Mask<V>, other: Self) -> Self {
        let ([a, b, c, d], [e, f, g, h]) = (self.weights, other.weights);
        Self {
            weights: [a.select(mask, e), b.select(mask, f), c.select(mask, g), d.select(mask, h)],
            normal: self.normal.select(mask, other.normal),
            distance: self.distance.select(mask, other.distance),
        }
    }
}

impl<S: Simd> Closest<Vectors<S>> {
    #[inline(always)]
    pub fn weights_by_lane(&self) -> [[f32; 4]; LANES] {
        Reals::scatter(self.weights)
    }

    #[inline(always)]
    pub fn by_lane(&self) -> impl Fn(usize) -> Closest + use<S> {
        let (weights, normals, distances) = (self.weights_by_lane(), self.normal.scatter(), self.distance.to_array());
        move |lane| Closest { weights: weights[lane], normal: normals[lane], distance: distances[lane] }
    }
}

impl<V: Vector> Pair<V> {
    /// A gap that they keep all the way, as shown by the plane that parts them at the end.
    #[inline(always)]
    pub fn clearance(&self, last: &Closest<V>) -> V::Real {
        let [a, b, c, d] = self.kind.leads(self.start, last.normal);
        (a.min(b).min(c.min(d)) - self.radius[0]).min(last.distance - self.radius[1])
    }
}

impl Pair {
    /// The nearest points at the moment of a hit, or else `last`, which are those at the end.
    ///
    /// This is conservative advancement: the features cannot meet before they cross the plane that
    /// parts them now, so time may jump to that moment, where a new plane is found.
    #[inline(always)]
    pub fn sweep(&self, last: Closest, thickness: f32) -> Option<(SweepResult, Closest)> {
        if self.clearance(&last) > HIT_GAP * thickness {
            Some((SweepResult::Near, last))
        } else {
            self.advance(last, thickness)
        }
    }

    fn advance(&self, last: Closest, thickness: f32) -> Option<(SweepResult, Closest)> {
        let mut now = self.kind.closest(self.start);
        let clearance = now.distance - self.radius[0];
        if clearance <= SIDELESS_GAP * thickness {
            return (now.distance > SIDELESS_GAP * thickness).then_some((SweepResult::Buried, now));
        }
        let (hit, growth) = (hit_gap(clearance, thickness), self.radius[1] - self.radius[0]);
        let moves: [Vec3a; 4] = from_fn(|point| self.end[point] - self.start[point]);
        let (mut time, mut points) = (0.0, self.start);
        for _ in 0..MOST_ADVANCES {
            let goal = self.radius[0] + growth * time + 0.8 * hit;
            let (leads, rates) = (self.kind.leads(points, now.normal), self.kind.leads(moves, now.normal));
            let closing = leads.into_iter().zip(rates).filter(|&(_, rate)| rate < growth);
            time += closing.map(|(lead, rate)| (lead.max(now.distance) - goal) / (growth - rate)).fold(1.0, f32::min);
            if time >= 1.0 {
                return Some((SweepResult::Near, last));
            }
            points = from_fn(|point| self.start[point] + moves[point] * time);
            now = self.kind.closest(points);
            if now.distance <= self.radius[0] + growth * time + hit {
                break;
            }
        }
        Some((SweepResult::Hit, now))
    }
}

#[inline(always)]
fn share<R: Real>(along: R, length_squared: R) -> R {
    // The reciprocal need not wait for `along`.
    (along * length_squared.max(f32::MIN_POSITIVE).recip()).max(0.0).min(1.0)
}

#[inline(always)]
fn is_between_ends<R: Real>(share: R) -> R::Mask {
    share.is_over(0.0) & share.is_under(1.0)
}

/// The normal comes from `direction`, which long features give more precisely than they give `offset`.
#[inline(always)]
fn along<V: Vector>(weights: [V::Real; 4], offset: V, direction: V) -> Closest<V> {
    let scale = direction.norm().max(1e-30).recip();
    let height = offset.dot(direction);
    Closest { weights, normal: direction * scale.copysign(height), distance: height.abs() * scale }
}

/// `offset` without its part along `edge`, if the nearest point is between the edge's ends.
#[inline(always)]
fn square_to<V: Vector>(offset: V, edge: V, share: V::Real) -> V {
    (offset - edge * (offset.dot(edge) * edge.norm_squared().recip())).select(is_between_ends(share), offset)
}

/// The nearest point of an `edge` to a point that is `from` its start: its share of the way, and the offset from it.
#[inline(always)]
fn on_edge<V: Vector>(from: V, edge: V) -> (V::Real, V) {
    let share = share(from.dot(edge), edge.norm_squared());
    (share, from - edge * share)
}

#[inline(always)]
pub fn vertex_triangle<V: Vector>([p, a, b, c]: [V; 4]) -> Closest<V> {
    let (ab, ac, bc, ap) = (b - a, c - a, c - b, p - a);
    let normal = ab.cross(ac);
    let (area, turned) = (normal.norm_squared(), ap.cross(normal));
    let (to_b, to_c, zero, one) = (-ac.dot(turned), ab.dot(turned), area.constant(0.0), area.constant(1.0));
    let has_area = area.is_over(ab.norm_squared() * 1e-10 * ac.norm_squared());
    let is_inside = to_b.min(to_c).is_at_least(0.0) & (to_b + to_c).is_at_most(area) & has_area;
    let (to_b, to_c) = (to_b / area, to_c / area);
    let inside = along([one, to_b + to_c - 1.0, -to_b, -to_c], ap, normal);
    if V::Real::all(is_inside) {
        return inside;
    }
    let (mut share, mut offset) = on_edge(ap, ab);
    let (mut edge, mut weights) = (ab, [share - 1.0, -share, zero]);
    let [(second, from_second), (third, from_third)] = [on_edge(ap, ac), on_edge(p - b, bc)];
    for (own_share, own_offset, own_edge, [u, v, w]) in
        [(second, from_second, ac, [second - 1.0, zero, -second]), (third, from_third, bc, [zero, third - 1.0, -third])]
    {
        let is_nearer = own_offset.norm_squared().is_under(offset.norm_squared());
        share = own_share.select(is_nearer, share);
        (offset, edge) = (own_offset.select(is_nearer, offset), own_edge.select(is_nearer, edge));
        weights = [u.select(is_nearer, weights[0]), v.select(is_nearer, weights[1]), w.select(is_nearer, weights[2])];
    }
    inside.select(is_inside, along([one, weights[0], weights[1], weights[2]], offset, square_to(offset, edge, share)))
}

#[inline(always)]
fn edge_edge<V: Vector>([a, b, c, d]: [V; 4]) -> Closest<V> {
    let (first, second, apart) = (b - a, d - c, a - c);
    let (first_squared, second_squared) = (first.norm_squared(), second.norm_squared());
    let normal = first.cross(second);
    let skew = normal.norm_squared();
    let guess = share(second.cross(apart).dot(normal), skew);
    let t = share((apart + first * guess).dot(second), second_squared);
    let s = share((second * t - apart).dot(first), first_squared);
    let offset = apart + first * s - second * t;
    let is_on_second = is_between_ends(t);
    let are_across = is_on_second & is_between_ends(s) & skew.is_over(first_squared * 1e-6 * second_squared);
    let beside = square_to(offset, second.select(is_on_second, first), t.select(is_on_second, s));
    along([-s + 1.0, s, t - 1.0, -t], offset, normal.select(are_across, beside))
}
