//! Boxes around things that move.

use std::array::from_fn;

use crate::sim::linear::Vec3a;

/// Where a point is at the start of a step and at its end.
pub type Path = [Vec3a; 2];

/// One box for the start of a step and one for its end. Points that move along straight lines stay
/// inside the blend of the two, so speed that neighbours share does not make their boxes meet, as
/// it would with one box around the whole path.
#[derive(Clone, Copy, Debug)]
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
            low: from_fn(|end| self.low[end].min(other.low[end])),
            high: from_fn(|end| self.high[end].max(other.high[end])),
        }
    }

    /// False only if, along some axis, one leads the other by more than `reach` at both ends of the step.
    #[inline(always)]
    pub fn comes_within(&self, reach: f32, other: &Self) -> bool {
        let lead = |a: &Self, b: &Self| (a.low[0] - b.high[0]).min(a.low[1] - b.high[1]);
        let Vec3a([x, y, z, _]) = lead(self, other).max(lead(other, self));
        (x <= reach) & (y <= reach) & (z <= reach)
    }

    /// The lowest and highest corner of one box around the whole step.
    pub fn swept(&self) -> [Vec3a; 2] {
        [self.low[0].min(self.low[1]), self.high[0].max(self.high[1])]
    }
}
