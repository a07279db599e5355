//! What every force inside a cloth offers the solver.

use std::ops::Add;

use fearless_simd::Simd;

use super::springs::Spring;
use super::{Assembly, Motion};
use crate::sim::linear::Vec3a;
use crate::sim::linear::lanes::{Reals, Total};

/// A force among a few particles, with its energy and Jacobian. The work is done on a run of them at a time,
/// one in each SIMD lane.
pub trait Element: Sized + Sync {
    /// How many lengths or angles each keeps from step to step, for its dashpots.
    const LENGTHS: usize = 0;

    /// The matrix rows that it couples.
    fn nodes(&self) -> &[u32];

    /// The springs that it is made of, if any.
    fn springs(&self) -> impl Iterator<Item = Spring> {
        std::iter::empty()
    }

    /// Gives `add` the parts of `−∂f/∂x` and `−∂f/∂v` that never change, as multiples of `I` for each pair of nodes.
    fn constant_jacobian(&self, _add: impl FnMut([u32; 2], [f32; 2])) {}

    /// Adds the forces. If `out` wants a matrix, adds the rest of the Jacobian and returns energy plus dissipation.
    fn assemble<S: Simd>(simd: S, elements: &[Self], motion: Motion, out: &mut Assembly) -> f64;

    /// Also writes the [`Self::LENGTHS`] of each.
    fn measure<S: Simd>(simd: S, elements: &[Self], motion: Motion, lengths: &mut [f32]) -> Strain;

    /// The greatest `|ẇ|²/L²` of any spring `w` of rest length `L`, with the nodes moving at `v`.
    fn fastest_turn<S: Simd>(_simd: S, _elements: &[Self], _v: &[Vec3a]) -> f32 {
        0.0
    }

    /// The row whose assembly includes it.
    fn last_row(&self) -> u32 {
        self.nodes().iter().copied().fold(0, u32::max)
    }
}

/// Sums and extremes over elements in one pose.
#[derive(Clone, Copy, Debug, Default)]
pub struct Strain {
    pub energy: f64,
    pub dissipation: f64,
    pub stretch_sum: f64,
    pub max_stretch: f32,
    /// The greatest `l/L` of any spring, those on the bias included.
    pub max_ratio: f32,
}

impl Add for Strain {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            energy: self.energy + other.energy,
            dissipation: self.dissipation + other.dissipation,
            stretch_sum: self.stretch_sum + other.stretch_sum,
            max_stretch: self.max_stretch.max(other.max_stretch),
            max_ratio: self.max_ratio.max(other.max_ratio),
        }
    }
}

/// A [`Strain`] that is being added up in lanes.
pub struct Strains<S: Simd> {
    pub energy: Total<S>,
    pub dissipation: Total<S>,
    pub stretch_sum: Total<S>,
    pub max_stretch: Reals<S>,
    pub max_ratio: Reals<S>,
}

impl<S: Simd> Strains<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        let (sum, most) = (Total::zero(simd), Reals::new(simd, [0.0; _]));
        Self { energy: sum, dissipation: sum, stretch_sum: sum, max_stretch: most, max_ratio: most }
    }

    #[inline(always)]
    pub fn finish(self) -> Strain {
        Strain {
            energy: self.energy.sum(),
            dissipation: self.dissipation.sum(),
            stretch_sum: self.stretch_sum.sum(),
            max_stretch: self.max_stretch.greatest(),
            max_ratio: self.max_ratio.greatest(),
        }
    }
}
