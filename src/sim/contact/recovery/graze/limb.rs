//! The part of a body's mesh that grazes another, during one substep.

use std::f32::consts::FRAC_1_SQRT_2;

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
const REACH: f32 = 0.5 * RADIUS;
/// The radius to which its underside is rounded, in edges of the cloth. Cloth catches on what is sharper than its cells.
const ROUNDING: f32 = 2.0;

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
    /// The way to `centre` from the nearest place on another limb.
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
        (limb.distance_at_rest(body, mesh.at_rest(winner.features)?) > APART).then(|| limb.pose(body))??;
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

    /// Whether the body's side of `pair` is on it. `None` for cloth that is inside the body.
    pub fn has(&self, body: &Body, pair: FeaturePair) -> Option<bool> {
        Some(self.distance_at_rest(body, body.mesh()?.at_rest(pair)?) < RADIUS)
    }

    /// Whether a `contact` on cloth that starts at `x` is near it, and moves with it rather than with the other limb.
    pub fn carries(&self, contact: &Contact, x: &[Vec3a]) -> bool {
        (contact.blend(|row| x[row]) - self.centre).norm() < RADIUS
            && (contact.carry - self.carry).norm() < 0.5 * (contact.carry - self.other_carry).norm()
    }

    /// Whether cloth at `x` lies over it, within 45° of straight up: whether it wears that cloth.
    pub fn is_covered(&self, x: &[Vec3a]) -> bool {
        let is_over = |offset: Vec3a| offset.norm() < APART && offset.dot(self.up) > FRAC_1_SQRT_2 * offset.norm();
        x.iter().any(|&point| is_over(point - self.centre))
    }

    /// Whether it might press a particle at `point`.
    pub fn is_near(&self, point: Vec3a) -> bool {
        (point - self.centre).norm() < RADIUS + REACH
    }

    /// Where a particle that ends at `point` is against its underside. The cloth has edges of this length.
    ///
    /// The underside is a height field over the other limb: the lower envelope of a paraboloid under each vertex. It
    /// has no overhang and no narrow gap, so cloth always slides out beneath it.
    pub fn underside(&self, point: Vec3a, edge: f32) -> Option<Underside> {
        if !self.is_near(point) {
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
        (nearest < REACH * REACH).then_some(Underside { gap: gap * scale, normal: gradient * scale, carry: self.carry })
    }
}
