//! Planes, spheres, capsules and boxes, as signed distances in their own frames.

use std::array::from_fn;

use crate::sim::contact::broad_phase::bounds::Path;
use crate::sim::contact::narrow_phase::closest::{MOST_ADVANCES, SweepResult, hit_gap};
use crate::sim::contact::tolerances::{HIT_GAP, SIDELESS_GAP};
use crate::sim::linear::Vec3a;

const UP: Vec3a = Vec3a::new(0.0, 1.0, 0.0);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Solid {
    Plane,
    /// All that is within `radius` of a box: a sphere if the box is a point, and a capsule if it is a line.
    Rounded {
        half: Vec3a,
        radius: f32,
        /// How fast the radius of a capsule grows along Y, from −1 to 1. `radius` is that of its middle.
        taper: f32,
    },
}

impl Solid {
    /// The signed distance of `point`, and the way out.
    #[inline(always)]
    pub fn nearest(&self, point: Vec3a) -> (f32, Vec3a) {
        let Self::Rounded { half, radius, taper } = *self else { return (point.0[1], UP) };
        // The side of a cone leans, so its nearest ball is further towards the thick end.
        let Vec3a([x, _, z, _]) = point;
        let lean = if taper == 0.0 { 0.0 } else { taper * ((x * x + z * z) / (1.0 - taper * taper)).sqrt() };
        let core = (point + UP * lean).max(-half).min(half);
        let (outside, radius) = (point - core, radius + taper * core.0[1]);
        let distance = outside.norm();
        if distance > 1e-12 {
            return (distance - radius, outside * distance.recip());
        }
        let depths = (half - point.max(-point)).0;
        let axis = [0, 2].into_iter().fold(1, |best, axis| if depths[axis] < depths[best] { axis } else { best });
        (-depths[axis] - radius, Vec3a(from_fn(|lane| if lane == axis { point.0[axis].signum() } else { 0.0 })))
    }

    /// How far `point` is beyond the plane that touches the solid and faces along `normal`.
    #[inline(always)]
    pub fn lead(&self, point: Vec3a, normal: Vec3a) -> f32 {
        match *self {
            Self::Plane => point.0[1],
            Self::Rounded { half, radius, taper } => {
                let reach = normal + UP * taper;
                point.dot(normal) - half.dot(reach.max(-reach)) - radius
            }
        }
    }

    /// At a `share` of the way along its core, from −Y to +Y.
    #[inline(always)]
    pub fn radius(&self, share: f32) -> f32 {
        let Self::Rounded { half, radius, taper } = *self else { return 0.0 };
        radius + taper * half.0[1] * (2.0 * share - 1.0)
    }

    /// The same, square to the core. The side of a cone is further out that way than the ball that touches it.
    #[inline(always)]
    pub fn girth(&self, share: f32) -> f32 {
        let Self::Rounded { taper, .. } = *self else { return 0.0 };
        (self.radius(share) / (1.0 - taper * taper).sqrt()).min(self.radius(0.0).max(self.radius(1.0)))
    }

    fn towards(&self, other: &Self, share: f32) -> Self {
        match (*self, *other) {
            (Self::Rounded { half, radius, taper }, Self::Rounded { half: to_half, radius: to_radius, .. }) => {
                let (half, radius) = (half + (to_half - half) * share, radius + (to_radius - radius) * share);
                Self::Rounded { half, radius, taper }
            }
            _ => *self,
        }
    }
}

/// How a point on `path` meets a solid that changes from one of `solids` to the other, with the
/// normal there. `None` if it neither hits nor ends within `reach`. See [`Pair::sweep`](super::closest::Pair::sweep).
#[inline(always)]
pub fn sweep(
    [first, last]: &[Solid; 2],
    [start, end]: Path,
    thickness: f32,
    reach: f32,
) -> Option<(SweepResult, Vec3a)> {
    let (gap, last_normal) = last.nearest(end);
    let near = (gap < reach).then_some((SweepResult::Near, last_normal));
    if gap.min(first.lead(start, last_normal)) > HIT_GAP * thickness {
        return near;
    }
    let (mut gap, mut normal) = first.nearest(start);
    if gap <= SIDELESS_GAP * thickness {
        return Some((SweepResult::Buried, normal));
    }
    let (hit, mut time) = (hit_gap(gap, thickness), 0.0);
    for _ in 0..MOST_ADVANCES {
        let lead = last.lead(end, normal);
        if lead > 0.8 * hit {
            return near;
        }
        time += (1.0 - time) * (gap - 0.8 * hit) / (gap - lead);
        (gap, normal) = first.towards(last, time).nearest(start + (end - start) * time);
        if gap <= hit {
            break;
        }
    }
    Some((SweepResult::Hit, normal))
}
