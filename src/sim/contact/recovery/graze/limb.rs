//! The part of a body's mesh that grazes another, during one substep.

use std::f32::consts::TAU;

use crate::sim::contact::broad_phase::feature_pair::FeaturePair;
use crate::sim::contact::recovery::pinch::Support;
use crate::sim::contact::response::constraint::Contact;
use crate::sim::contact::shapes::body::Body;
use crate::sim::linear::Vec3a;

/// The limb is all that is this near to the pinch in the body's shape at rest: a hand, from any fingertip, m.
const RADIUS: f32 = 0.17;
/// What is further than this at rest is another limb. The two sides of a knee's crease are not, m.
const APART: f32 = 2.0 * RADIUS;
/// It presses no cloth that is further than this from it, m.
const PRESS_RANGE: f32 = 0.5 * RADIUS;
/// The radius to which its underside is rounded, in edges of the cloth. Cloth catches on what is sharper than its cells.
const ROUNDING: f32 = 2.0;
/// The share of the hemisphere above it that cloth fills if it is worn. A sleeve fills more, and most flying folds less.
const COVERED: f32 = 0.75;

/// The place of a limb's underside that is over a particle.
pub struct Underside {
    /// Along `normal`, m. It is negative if the particle is above the underside.
    pub gap: f32,
    pub normal: Vec3a,
    pub carry: Vec3a,
}

#[derive(Clone, Default)]
pub struct GrazingLimb {
    /// Where it first pinched the cloth, in the mesh's shape at rest.
    anchor: Vec3a,
    /// Its vertices at the end of the substep.
    points: Vec<Vec3a>,
    /// Their mean at the start.
    centre: Vec3a,
    /// The way out of another limb, at its nearest place to `centre`.
    up: Vec3a,
    /// How far `centre` and that place move, m.
    carry: Vec3a,
    other_carry: Vec3a,
}

impl GrazingLimb {
    /// The limb that the `loser` of a pinch is on, unless the `winner` is on it too.
    pub fn new(body: &Body, loser: &Contact, winner: &Support) -> Option<Self> {
        let mesh = body.mesh()?;
        let mut limb = Self { anchor: mesh.at_rest(loser.features)?, ..Self::default() };
        if limb.distance_at_rest(body, mesh.at_rest(winner.features)?) <= APART {
            return None;
        }
        limb.pose(body)?;
        Some(limb)
    }

    /// Follows `body` into a substep. `None` if it has no such limb, or no other.
    pub fn pose(&mut self, body: &Body) -> Option<()> {
        let (mesh, mut points) = (body.mesh()?, std::mem::take(&mut self.points));
        points.clear();
        let mut sums = [Vec3a::ZERO; 2];
        for (point, _) in (0..).zip(mesh.rest()).filter(|(_, at)| self.distance_at_rest(body, (**at).into()) < RADIUS) {
            let [start, end] = body.path(point);
            sums = [sums[0] + start, sums[1] + end];
            points.push(end);
        }
        points.first()?;
        let [centre, end] = sums.map(|sum| sum * (points.len() as f32).recip());
        let (frame, is_other) = (&body.frames[0], |at| self.distance_at_rest(body, at) > APART);
        let (other, away) = mesh.nearest_where(frame.local(centre), frame.scale, is_other)?;
        let [other_start, other_end] = body.path(other);
        (self.points, self.centre, self.up) = (points, centre, frame.turn(away));
        (self.carry, self.other_carry) = (end - centre, other_end - other_start);
        Some(())
    }

    fn distance_at_rest(&self, body: &Body, at: Vec3a) -> f32 {
        (at - self.anchor).times(body.frames[0].scale).norm()
    }

    /// How far it moves against the other limb, m.
    pub fn travel(&self) -> f32 {
        (self.carry - self.other_carry).norm()
    }

    /// Whether the body's side of `pair` is on it.
    pub fn has(&self, body: &Body, pair: FeaturePair) -> bool {
        body.mesh().and_then(|mesh| mesh.at_rest(pair)).is_some_and(|at| self.distance_at_rest(body, at) < RADIUS)
    }

    /// Whether it wears the cloth at `x`: whether the `triangles` above it fill most of that hemisphere. Layers add up.
    pub fn is_covered(&self, triangles: &[[u32; 3]], x: &[Vec3a]) -> bool {
        let offsets = triangles.iter().map(|corners| corners.map(|row| x[row as usize] - self.centre));
        offsets.filter(|&[a, b, c]| (a + b + c).dot(self.up) > 0.0).map(solid_angle).sum::<f32>() > COVERED * TAU
    }

    /// Whether it might press a particle that starts at `point`.
    pub fn is_near(&self, point: Vec3a) -> bool {
        (point - self.centre).norm() < RADIUS + PRESS_RANGE
    }

    /// Where a particle that ends at `point` is against its underside. The cloth has edges of this length.
    ///
    /// The underside is a height field over the other limb: the lower envelope of a paraboloid under each vertex. It
    /// has no overhang and no narrow gap, so cloth always slides out beneath it.
    pub fn underside(&self, point: Vec3a, edge: f32) -> Option<Underside> {
        if !self.is_near(point - self.carry) {
            return None;
        }
        let curvature = (ROUNDING * edge).recip();
        let (mut nearest, mut height, mut sideways) = (f32::MAX, f32::MIN, Vec3a::ZERO);
        for offset in self.points.iter().map(|&vertex| point - vertex) {
            let (above, squared) = (offset.dot(self.up), offset.norm_squared());
            let own_height = above - 0.5 * curvature * (squared - above * above);
            if own_height > height {
                (height, sideways) = (own_height, offset - self.up * above);
            }
            nearest = nearest.min(squared);
        }
        // A fingertip may come between particles, up to an edge from each, so they keep that much lower.
        let gap = -height - 0.5 * curvature * edge * edge;
        let gradient = sideways * curvature - self.up;
        let scale = gradient.norm().recip();
        (nearest < PRESS_RANGE.powi(2)).then_some(Underside {
            gap: gap * scale,
            normal: gradient * scale,
            carry: self.carry,
        })
    }
}

/// The solid angle that a triangle fills, seen from the origin (Van Oosterom and Strackee, 1983).
fn solid_angle(corners: [Vec3a; 3]) -> f32 {
    let [a, b, c] = corners.map(|corner| corner * corner.norm().recip());
    2.0 * a.cross(b).dot(c).abs().atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
}
