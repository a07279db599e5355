//! Threads and diagonals: a spring and a dashpot between two particles.
//!
//! With length `l`, rest length `L` and direction `n`:
//!
//! - energy `½ k (l − L)²`
//! - tension `T = k (l − L) + c dl/dt`, along `n`
//! - `−∂f/∂x = k n nᵀ + (T/l)(I − n nᵀ)` and `−∂f/∂v = c n nᵀ`

use std::ops::{Add, Range};

use super::{Assembly, Lengthening, Motion};
use crate::sim::linear::{Block, Vec3a};

/// The least sideways stiffness, as a share of `k`, in the Jacobian only. A compressed spring's
/// true value is negative, which CG cannot take, and zero lets a slack sheet overshoot.
pub const SIDEWAYS_FLOOR: f32 = 1e-4;

#[derive(Clone, Copy, Debug)]
pub struct Spring {
    /// Higher row first.
    pub ends: [u32; 2],
    pub slot: u32,
    /// `L`, m.
    pub rest: f32,
    /// `k`, N/m.
    pub stiffness: f32,
    /// `c`, N·s/m.
    pub damping: f32,
    /// Only threads count towards the reported stretch.
    pub is_thread: bool,
}

impl Spring {
    #[inline(always)]
    fn span(&self, vectors: &[Vec3a]) -> Vec3a {
        vectors[self.ends[1] as usize] - vectors[self.ends[0] as usize]
    }

    #[inline(always)]
    fn energy(&self, length: f32) -> f32 {
        0.5 * self.stiffness * (length - self.rest).powi(2)
    }

    /// The dashpot's share of an implicit step's objective, whose gradient is its force.
    #[inline(always)]
    fn dissipation(&self, rate: f32, time: f32) -> f32 {
        0.5 * self.damping * rate * rate * time
    }
}

/// Adds the forces of `springs[range]`, and returns their energy and dissipation.
#[inline(always)]
pub fn assemble(springs: &[Spring], range: Range<usize>, motion: Motion, out: &mut Assembly) -> f64 {
    let mut objective = 0.0;
    for (index, spring) in range.clone().zip(&springs[range]) {
        let span = spring.span(motion.x);
        let length = span.norm();
        let per_length = length.max(1e-6 * spring.rest).recip();
        let n = span * per_length;
        let (rate, time) = match motion.lengthening {
            Lengthening::FromVelocity => (n.dot(spring.span(motion.v)), 0.0),
            Lengthening::Since { lengths, time } => ((length - lengths[index]) * time.recip(), time),
        };
        let tension = spring.stiffness * (length - spring.rest) + spring.damping * rate;
        out.pull(spring.ends, n * tension);
        if let Some(weights) = out.weights {
            let along = weights.position * spring.stiffness + weights.velocity * spring.damping;
            let across = weights.position * (tension * per_length).max(SIDEWAYS_FLOOR * spring.stiffness);
            out.couple(spring.ends, spring.slot, Block::axial(n, along, across));
            objective += f64::from(spring.energy(length) + spring.dissipation(rate, time));
        }
    }
    objective
}

/// Sums and extremes over springs in one pose.
#[derive(Clone, Copy, Debug, Default)]
pub struct Strain {
    pub energy: f64,
    pub dissipation: f64,
    pub stretch_sum: f64,
    pub max_stretch: f32,
    /// The greatest `l/L` of any spring, diagonals included.
    pub max_ratio: f32,
}

impl Add for Strain {
    type Output = Self;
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

/// Measures `springs[range]`, and writes their lengths.
#[inline(always)]
pub fn measure(springs: &[Spring], range: Range<usize>, motion: Motion, lengths: &mut [f32]) -> Strain {
    let mut strain = Strain::default();
    for ((index, spring), length) in range.clone().zip(&springs[range]).zip(lengths) {
        *length = spring.span(motion.x).norm();
        let ratio = *length / spring.rest;
        let stretch = if spring.is_thread { (ratio - 1.0).max(0.0) } else { 0.0 };
        let dissipation = match motion.lengthening {
            Lengthening::FromVelocity => 0.0,
            Lengthening::Since { lengths, time } => spring.dissipation((*length - lengths[index]) * time.recip(), time),
        };
        strain = strain
            + Strain {
                energy: spring.energy(*length).into(),
                dissipation: dissipation.into(),
                stretch_sum: stretch.into(),
                max_stretch: stretch,
                max_ratio: ratio,
            };
    }
    strain
}
