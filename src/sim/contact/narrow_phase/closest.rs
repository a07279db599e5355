//! The nearest points of two features, and the moment at which two moving features meet.
//!
//! Four points make both kinds of pair. The vector between the nearest points is `Σ wᵢ pᵢ`, with
//! positive weights on the first feature and negative ones on the second.

use std::array::from_fn;

use crate::sim::contact::tolerances::{HIT_GAP, SIDELESS_GAP};
use crate::sim::linear::Vec3a;

/// A sweep that has not finished after this many advances counts as a hit.
pub const MOST_ADVANCES: u32 = 32;

/// How four points make two features.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    VertexTriangle,
    EdgeEdge,
}

#[derive(Clone, Copy, Debug)]
pub struct Closest {
    pub weights: [f32; 4],
    /// From the second feature towards the first.
    pub normal: Vec3a,
    pub distance: f32,
}

/// Two features whose points each move along a straight line.
pub struct Pair {
    pub kind: Kind,
    pub start: [Vec3a; 4],
    pub end: [Vec3a; 4],
    /// The distance at which they touch, at the start and the end: a sphere is a point with a radius.
    pub radius: [f32; 2],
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
    pub fn closest(self, points: [Vec3a; 4]) -> Closest {
        match self {
            Self::VertexTriangle => vertex_triangle(points),
            Self::EdgeEdge => edge_edge(points),
        }
    }

    /// How far each point of the first feature is beyond each point of the second, along `normal`.
    /// The least of these is a lower bound on the distance.
    #[inline(always)]
    fn leads(self, [a, b, c, d]: [Vec3a; 4], normal: Vec3a) -> [f32; 4] {
        let [b, c, d] = [(a - b).dot(normal), (a - c).dot(normal), (a - d).dot(normal)];
        match self {
            Self::VertexTriangle => [b, c, d, d],
            Self::EdgeEdge => [c, d, c - b, d - b],
        }
    }
}

impl Pair {
    /// A quick test that the distance exceeds `distance` all the way, along the normal of the
    /// triangle or of both edges. It saves finding the nearest points of most pairs.
    #[inline(always)]
    pub fn is_plainly_beyond(&self, distance: f32) -> bool {
        let [a, b, c, d] = self.end;
        let normal = (if self.kind == Kind::EdgeEdge { b - a } else { c - b }).cross(d - c);
        let (first, last) = (Vec3a(self.kind.leads(self.start, normal)), Vec3a(self.kind.leads(self.end, normal)));
        let (Vec3a(least), Vec3a(most), distance) = (first.min(last), first.max(last), distance * normal.norm());
        let all_over = |[a, b, c, d]: [f32; 4]| (a > distance) & (b > distance) & (c > distance) & (d > distance);
        all_over(least) | all_over((-Vec3a(most)).0)
    }

    /// Whether the gap exceeds `gap` all the way, as shown by the plane that parts them at the end.
    #[inline(always)]
    pub fn stays_beyond(&self, last: &Closest, gap: f32) -> bool {
        last.distance > self.radius[1] + gap
            && self.kind.leads(self.start, last.normal).iter().all(|&lead| lead > self.radius[0] + gap)
    }

    /// The nearest points at the moment of a hit, or else `last`, which are those at the end.
    ///
    /// This is conservative advancement: the features cannot meet before they cross the plane that
    /// parts them now, so time may jump to that moment, where a new plane is found.
    #[inline(always)]
    pub fn sweep(&self, last: Closest, thickness: f32) -> Option<(SweepResult, Closest)> {
        if self.stays_beyond(&last, HIT_GAP * thickness) {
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
fn share(along: f32, length_squared: f32) -> f32 {
    (along / length_squared.max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// The normal comes from `direction`, which long features give more precisely than they give `offset`.
#[inline(always)]
fn along(weights: [f32; 4], offset: Vec3a, direction: Vec3a) -> Closest {
    let normal = direction * direction.norm().max(1e-30).recip();
    let distance = offset.dot(normal);
    Closest { weights, normal: normal * distance.signum(), distance: distance.abs() }
}

/// `offset` without its part along `edge`, if the nearest point is between the edge's ends.
#[inline(always)]
fn square_to(offset: Vec3a, edge: Vec3a, share: f32) -> Vec3a {
    if share > 0.0 && share < 1.0 { offset - edge * (offset.dot(edge) / edge.norm_squared()) } else { offset }
}

#[inline(always)]
pub fn vertex_triangle([p, a, b, c]: [Vec3a; 4]) -> Closest {
    let (ab, ac, ap) = (b - a, c - a, p - a);
    let normal = ab.cross(ac);
    let (area, turned) = (normal.norm_squared(), ap.cross(normal));
    let (to_b, to_c) = (-ac.dot(turned), ab.dot(turned));
    if to_b >= 0.0 && to_c >= 0.0 && to_b + to_c <= area && area > 1e-10 * ab.norm_squared() * ac.norm_squared() {
        let (to_b, to_c) = (to_b / area, to_c / area);
        return along([1.0, to_b + to_c - 1.0, -to_b, -to_c], ap, normal);
    }
    let side = |from: Vec3a, edge: Vec3a| {
        let share = share(from.dot(edge), edge.norm_squared());
        let offset = from - edge * share;
        (offset.norm_squared(), offset, edge, share)
    };
    let (first, second, third) = (side(ap, ab), side(ap, ac), side(p - b, c - b));
    let ((_, offset, edge, share), weights) = if first.0 <= second.0 && first.0 <= third.0 {
        (first, [1.0, first.3 - 1.0, -first.3, 0.0])
    } else if second.0 <= third.0 {
        (second, [1.0, second.3 - 1.0, 0.0, -second.3])
    } else {
        (third, [1.0, 0.0, third.3 - 1.0, -third.3])
    };
    along(weights, offset, square_to(offset, edge, share))
}

#[inline(always)]
fn edge_edge([a, b, c, d]: [Vec3a; 4]) -> Closest {
    let (first, second, apart) = (b - a, d - c, a - c);
    let (first_squared, second_squared) = (first.norm_squared(), second.norm_squared());
    let normal = first.cross(second);
    let skew = normal.norm_squared();
    let guess = share(second.cross(apart).dot(normal), skew);
    let t = share((apart + first * guess).dot(second), second_squared);
    let s = share((second * t - apart).dot(first), first_squared);
    let offset = apart + first * s - second * t;
    let direction = if t <= 0.0 || t >= 1.0 {
        square_to(offset, first, s)
    } else if s > 0.0 && s < 1.0 && skew > 1e-6 * first_squared * second_squared {
        normal
    } else {
        square_to(offset, second, t)
    };
    along([1.0 - s, s, t - 1.0, -t], offset, direction)
}
