//! What every force inside a cloth offers the solver.

use std::ops::Add;

use super::springs::Spring;
use super::{Assembly, Motion};

/// A force among a few particles, with its energy and Jacobian. The work is done on a run of them at a time.
pub trait Element: Sized + Sync {
    /// How many lengths each keeps from step to step, for its dashpots.
    const LENGTHS: usize = 0;

    /// The matrix rows that it couples.
    fn nodes(&self) -> &[u32];

    /// The springs that it is made of, if any.
    fn springs(&self) -> impl Iterator<Item = Spring> {
        std::iter::empty()
    }

    /// Gives `add` the part of `−∂f/∂x` that never changes, as a multiple of `I` for each pair of nodes.
    fn constant_stiffness(&self, _add: impl FnMut([u32; 2], f32)) {}

    /// Adds the forces. If `out` wants a matrix, adds the rest of the Jacobian and returns energy plus dissipation.
    fn assemble(elements: &[Self], motion: Motion, out: &mut Assembly) -> f64;

    /// Also writes the [`Self::LENGTHS`] of each.
    fn measure(elements: &[Self], motion: Motion, lengths: &mut [f32]) -> Strain;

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

impl Strain {
    #[inline(always)]
    pub fn of_energy(energy: f64) -> Self {
        Self { energy, ..Self::default() }
    }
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
