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
/// How many springs are measured at once.
const BATCH: usize = 16;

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

/// The direction, the length and its reciprocal, of each of up to [`BATCH`] springs.
///
/// A spring's work is one long chain through a square root and a division. Taken for many springs at once, those
/// share an instruction, and what is left of each chain is short enough to overlap the next.
#[inline(always)]
fn geometry(batch: &[Spring], x: &[Vec3a]) -> impl Iterator<Item = (Vec3a, f32, f32)> {
    let (mut spans, mut squares, mut least) = ([Vec3a::ZERO; BATCH], [0.0; BATCH], [1.0; BATCH]);
    for (lane, spring) in (0..BATCH).zip(batch) {
        spans[lane] = spring.span(x);
        (squares[lane], least[lane]) = (spans[lane].norm_squared(), 1e-6 * spring.rest);
    }
    let lengths: [f32; BATCH] = std::array::from_fn(|lane| squares[lane].sqrt());
    let per_lengths: [f32; BATCH] = std::array::from_fn(|lane| lengths[lane].max(least[lane]).recip());
    (0..BATCH).map(move |lane| (spans[lane] * per_lengths[lane], lengths[lane], per_lengths[lane]))
}

/// Adds the forces of `springs[range]`, and returns their energy and dissipation.
#[inline(always)]
pub fn assemble(springs: &[Spring], range: Range<usize>, motion: Motion, out: &mut Assembly) -> f64 {
    let mut objective = 0.0;
    for (first, batch) in range.clone().step_by(BATCH).zip(springs[range].chunks(BATCH)) {
        for ((index, spring), (n, length, per_length)) in (first..).zip(batch).zip(geometry(batch, motion.x)) {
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
