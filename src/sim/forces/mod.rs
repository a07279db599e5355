//! One file per force, each with its energy, force and Jacobian side by side.

pub mod air;
mod arctangent;
mod element;
pub mod flat_bends;
pub mod gas;
pub mod hinges;
pub mod membranes;
pub mod pushes;
pub mod springs;
pub mod stitches;
#[cfg(test)]
mod tests;
pub mod zero_length;

use fearless_simd::Simd;

use super::linear::lanes::Reals;
use super::linear::{Block, Vec3a, Window};
pub use element::{Element, Strain};

/// The state at which forces are evaluated.
#[derive(Clone, Copy)]
pub struct Motion<'a> {
    pub x: &'a [Vec3a],
    pub v: &'a [Vec3a],
    pub lengthening: Lengthening<'a>,
}

/// How a dashpot learns the rate at which its spring lengthens.
#[derive(Clone, Copy)]
pub enum Lengthening<'a> {
    /// From the velocities along the spring.
    FromVelocity,
    /// As `(l − lengths)/time`. Over a long step a turning spring's ends move along a chord, which
    /// the velocities would take for stretching; this form leaves rigid motion exactly alone.
    Since { lengths: &'a [f32], time: f32 },
}

impl Motion<'_> {
    /// For elements whose lengths come after `count` others.
    #[inline(always)]
    pub fn skipping(mut self, count: usize) -> Self {
        if let Lengthening::Since { lengths, .. } = &mut self.lengthening {
            *lengths = &lengths[count..];
        }
        self
    }
}

impl Lengthening<'_> {
    /// The length of the step over which the dashpots dissipate, s; zero if there is none.
    #[inline(always)]
    pub fn time(&self) -> f32 {
        if let Self::Since { time, .. } = *self { time } else { 0.0 }
    }

    /// The earlier lengths from number `first` on, and one over the time since. `None` if rates come from velocities.
    #[inline(always)]
    pub fn since(&self, first: usize) -> Option<(&[f32], f32)> {
        if let Self::Since { lengths, time } = *self { Some((&lengths[first..], time.recip())) } else { None }
    }

    /// `dl/dt` of the springs numbered from `first`, whose lengths are `now`; `None` if it comes from the velocities.
    #[inline(always)]
    pub fn rates<S: Simd>(&self, simd: S, first: usize, now: Reals<S>) -> Option<Reals<S>> {
        let (lengths, per_time) = self.since(first)?;
        Some((now - Reals::load(simd, lengths)) * per_time)
    }
}

/// Asks for the matrix `mass · M − position · ∂f/∂x − velocity · ∂f/∂v`.
#[derive(Clone, Copy)]
pub struct Weights {
    pub mass: f32,
    pub position: f32,
    pub velocity: f32,
}

impl Weights {
    /// `−∂f/∂x` alone.
    pub const STIFFNESS: Self = Self { mass: 0.0, position: 1.0, velocity: 0.0 };
    /// `−∂f/∂v` alone.
    pub const DAMPING: Self = Self { mass: 0.0, position: 0.0, velocity: 1.0 };

    /// The matrix of an implicit step of length `h`: `M − h ∂f/∂v − h² ∂f/∂x`.
    pub fn implicit(h: f32) -> Self {
        Self { mass: 1.0, position: h * h, velocity: h }
    }
}

/// Where forces and their Jacobian blocks are added up.
pub struct Assembly<'a> {
    pub window: Window<'a, 1>,
    pub row_offsets: &'a [usize],
    /// `None` when only forces are wanted.
    pub weights: Option<Weights>,
}

impl Assembly<'_> {
    /// A copy that the compiler can keep in registers.
    #[inline(always)]
    pub fn reborrow(&mut self) -> Assembly<'_> {
        Assembly { window: self.window.reborrow(), ..*self }
    }

    #[inline(always)]
    pub fn force(&mut self, node: u32) -> &mut Vec3a {
        &mut self.window.vectors[0][node as usize - self.window.first_row]
    }

    #[inline(always)]
    pub fn block(&mut self, slot: usize) -> &mut Block {
        &mut self.window.blocks[slot - self.window.first_slot]
    }

    #[inline(always)]
    pub fn diagonal(&mut self, node: u32) -> &mut Block {
        self.block(self.row_offsets[node as usize + 1] - 1)
    }

    /// A force on `a`, and its opposite on `b`.
    #[inline(always)]
    pub fn pull(&mut self, [a, b]: [u32; 2], force: Vec3a) {
        *self.force(a) += force;
        *self.force(b) -= force;
    }

    /// The four blocks of a two-particle force: `+block` on both diagonals, `−block` between.
    #[inline(always)]
    pub fn couple(&mut self, [a, b]: [u32; 2], slot: u32, block: Block) {
        *self.diagonal(a) += block;
        *self.diagonal(b) += block;
        *self.block(slot as usize) -= block;
    }
}
