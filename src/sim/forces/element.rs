//! What every force inside a cloth offers the solver.

use std::ops::Add;

use super::springs::Spring;
use super::{Assembly, Motion};
use crate::sim::linear::Vec3a;

/// A force among a few particles, with its energy and Jacobian. The work is done on a run of them at a time.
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
    fn assemble(elements: &[Self], motion: Motion, out: &mut Assembly) -> f64;

    /// Also writes the [`Self::LENGTHS`] of each.
    fn measure(elements: &[Self], motion: Motion, lengths: &mut [f32]) -> Strain;

    /// The greatest `|ẇ|²/L²` of any spring `w` of rest length `L`, with the nodes moving at `v`.
    fn fastest_turn(_elements: &[Self], _v: &[Vec3a]) -> f32 {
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
