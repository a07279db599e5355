//! Boxes around things that move.

use bytemuck::cast;
use fearless_simd::{f32x8, prelude::*};

use crate::sim::linear::Vec3a;
use crate::sim::linear::lanes::{LANES, Vectors};

/// Where a point is at the start of a step and at its end.
pub type Path = [Vec3a; 2];

/// One box for the start of a step and one for its end. Points that move along straight lines stay
/// inside the blend of the two, so speed that neighbours share does not make their boxes meet, as
/// it would with one box around the whole path.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub struct Bounds {
    low: Path,
    high: Path,
}

impl Bounds {
    pub const EMPTY: Self = Self {
        low: [Vec3a::new(f32::MAX, f32::MAX, f32::MAX); 2],
        high: [Vec3a::new(f32::MIN, f32::MIN, f32::MIN); 2],
    };

    #[inline(always)]
    pub fn of(path: Path) -> Self {
        Self { low: path, high: path }
    }

    #[inline(always)]
    pub fn around(paths: impl IntoIterator<Item = Path>) -> Self {
        paths.into_iter().fold(Self::EMPTY, |bounds, path| bounds.with(&Self::of(path)))
    }

    #[inline(always)]
    pub fn with(&self, other: &Self) -> Self {
        Self {
            low: [self.low[0].min(other.low[0]), self.low[1].min(other.low[1])],
            high: [self.high[0].max(other.high[0]), self.high[1].max(other.high[1])],
        }
    }

    /// False only if, along some axis, one leads the other by more than `reach` at both ends of the step.
    #[inline(always)]
    pub fn comes_within(&self, reach: f32, other: &Self) -> bool {
        let Vec3a([x, y, z, zero]) = self.lead(other).max(other.lead(self));
        (x <= reach) & (y <= reach) & (z <= reach) & (zero <= reach)
    }

    #[inline(always)]
    fn lead(&self, other: &Self) -> Vec3a {
        (self.low[0] - other.high[0]).min(self.low[1] - other.high[1])
    }

    #[inline(always)]
    pub fn grown(&self, margin: Vec3a) -> Self {
        Self { low: self.low.map(|corner| corner - margin), high: self.high.map(|corner| corner + margin) }
    }

    /// The lowest and highest corner, a `share` of the way through the step.
    #[inline(always)]
    pub fn at(&self, share: f32) -> [Vec3a; 2] {
        let blend = |[start, end]: Path| end - (end - start) * (1.0 - share);
        [blend(self.low), blend(self.high)]
    }

    /// Between two shares of the way through the step.
    #[inline(always)]
    pub fn during(&self, [start, end]: [f32; 2]) -> Self {
        let (start, end) = (self.at(start), self.at(end));
        Self { low: [start[0], end[0]], high: [start[1], end[1]] }
    }

    /// The box at the start, standing still.
    pub fn at_start(&self) -> Self {
        Self { low: [self.low[0]; 2], high: [self.high[0]; 2] }
    }

    /// The lowest and highest corner of one box around the whole step.
    pub fn swept(&self) -> [Vec3a; 2] {
        [self.low[0].min(self.low[1]), self.high[0].max(self.high[1])]
    }
}

/// [`Bounds`] in two registers, for the inner loops.
#[derive(Clone, Copy)]
pub struct PackedBounds<S: Simd> {
    low: f32x8<S>,
    high: f32x8<S>,
}

impl<S: Simd> PackedBounds<S> {
    #[inline(always)]
    pub fn new(simd: S, bounds: &Bounds) -> Self {
        Self { low: f32x8::load_array(simd, cast(bounds.low)), high: f32x8::load_array(simd, cast(bounds.high)) }
    }

    /// There must be at least one of `points`.
    #[inline(always)]
    pub fn around(simd: S, points: &[u32], path: &impl Fn(u32) -> Path) -> Self {
        let Self { mut low, mut high } = Self::new(simd, &Bounds::of(path(points[0])));
        for &point in &points[1..] {
            let path = f32x8::load_array(simd, cast(path(point)));
            (low, high) = (low.min(path), high.max(path));
        }
        Self { low, high }
    }

    #[inline(always)]
    pub fn simd(self) -> S {
        self.low.simd
    }

    #[inline(always)]
    pub fn unpack(self) -> Bounds {
        Bounds { low: cast(self.low.to_array()), high: cast(self.high.to_array()) }
    }

    #[inline(always)]
    pub fn grown(self, margin: f32) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    /// Between two shares of the way through the step.
    #[inline(always)]
    pub fn during(self, [start, end]: [f32; 2]) -> Self {
        let left = f32x8::load_array(self.simd(), cast([[1.0 - start; 4], [1.0 - end; 4]]));
        Self { low: blend(self.low, left), high: blend(self.high, left) }
    }

    /// See [`Bounds::comes_within`].
    #[inline(always)]
    pub fn meets(self, other: Self) -> bool {
        let leads = self.low.simd_gt(other.high).to_bitmask() | other.low.simd_gt(self.high).to_bitmask() << 8;
        leads & leads >> 4 & 0x0f0f == 0
    }
}

/// The places on `path` at which these shares of it are `left`.
#[inline(always)]
fn blend<S: Simd>(path: f32x8<S>, left: f32x8<S>) -> f32x8<S> {
    let (start, end) = path.split();
    (start - end).combine(start - end).mul_add(left, end.combine(end))
}

/// The starts and the ends.
#[inline(always)]
pub fn gather_paths<S: Simd>(simd: S, [a, b, c, d, e, f, g, h]: [&Path; LANES]) -> [Vectors<S>; 2] {
    [
        Vectors::gather(simd, [a[0], b[0], c[0], d[0], e[0], f[0], g[0], h[0]]),
        Vectors::gather(simd, [a[1], b[1], c[1], d[1], e[1], f[1], g[1], h[1]]),
    ]
}

/// The part of `origin + s · direction` that is inside a box, for `s` from 0 to `most`.
#[inline(always)]
pub fn chord_of_box([low, high]: [Vec3a; 2], origin: Vec3a, direction: Vec3a, most: f32) -> Option<[f32; 2]> {
    let slowness = Vec3a::new(direction.0[0].recip(), direction.0[1].recip(), direction.0[2].recip());
    let [a, b] = [low, high].map(|corner| (corner - origin).times(slowness).0);
    let (mut enters, mut leaves) = (0.0f32, most);
    for axis in 0..3 {
        (enters, leaves) = (enters.max(a[axis].min(b[axis])), leaves.min(a[axis].max(b[axis])));
    }
    (enters <= leaves).then_some([enters, leaves])
}
