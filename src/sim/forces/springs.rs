//! A spring with its dashpot, and the element that puts one between two particles.
//!
//! With length `l`, rest length `L` and direction `n`:
//!
//! - energy `½ k (l − L)²`
//! - tension `T = k (l − L) + c dl/dt`, along `n`
//! - `−∂f/∂x = k n nᵀ + (T/l)(I − n nᵀ)` and `−∂f/∂v = c n nᵀ`

use super::{Assembly, Element, Lengthening, Motion, Strain, Weights};
use crate::sim::linear::{Block, Vec3a};

/// The least sideways stiffness, as a share of `k`, in the Jacobian only. A compressed spring's
/// true value is negative, which CG cannot take, and zero lets a slack sheet overshoot.
const SIDEWAYS_FLOOR: f32 = 1e-4;
/// A spring shorter than this share of its rest length has no direction.
pub const SHORTEST: f32 = 1e-6;
/// How many springs are measured at once.
const BATCH: usize = 16;

/// The law of one spring, wherever it lies.
#[derive(Clone, Copy, Debug)]
pub struct Spring {
    /// `L`, m.
    pub rest: f32,
    /// `k`, N/m.
    pub stiffness: f32,
    /// `c`, N·s/m.
    pub damping: f32,
    /// Only the warp and the weft count towards the reported stretch.
    pub is_thread: bool,
}

impl Spring {
    #[inline(always)]
    pub fn tension(&self, length: f32, rate: f32) -> f32 {
        self.stiffness * (length - self.rest) + self.damping * rate
    }

    /// Its stiffness along itself and across, combined as `weights` asks. `earlier` is its length as the step began.
    ///
    /// A thread that was taut then will likely end so, though it may be slack where the step is linearised.
    #[inline(always)]
    pub fn jacobian(&self, tension_per_length: f32, earlier: f32, weights: Weights) -> [f32; 2] {
        let across = tension_per_length.max(self.stiffness * (1.0 - self.rest / earlier).max(SIDEWAYS_FLOOR));
        [weights.position * self.stiffness + weights.velocity * self.damping, weights.position * across]
    }

    #[inline(always)]
    pub fn energy(&self, length: f32) -> f32 {
        0.5 * self.stiffness * (length - self.rest).powi(2)
    }

    /// The dashpot's share of an implicit step's objective, whose gradient is its force.
    #[inline(always)]
    pub fn dissipation(&self, rate: f32, time: f32) -> f32 {
        0.5 * self.damping * rate * rate * time
    }

    /// It is number `index` among the springs of `lengthening`.
    #[inline(always)]
    pub fn strain(&self, length: f32, index: usize, lengthening: Lengthening) -> Strain {
        let ratio = length / self.rest;
        let stretch = if self.is_thread { (ratio - 1.0).max(0.0) } else { 0.0 };
        Strain {
            energy: self.energy(length).into(),
            dissipation: self.dissipation(lengthening.rate(index, length, || 0.0), lengthening.time()).into(),
            stretch_sum: stretch.into(),
            max_stretch: stretch,
            max_ratio: ratio,
        }
    }
}

/// A side or a diagonal of a quad.
#[derive(Clone, Copy, Debug)]
pub struct EdgeSpring {
    /// Higher row first.
    pub ends: [u32; 2],
    pub slot: u32,
    pub spring: Spring,
}

impl EdgeSpring {
    #[inline(always)]
    fn span(&self, vectors: &[Vec3a]) -> Vec3a {
        vectors[self.ends[1] as usize] - vectors[self.ends[0] as usize]
    }
}

/// The direction, the length and its reciprocal, of each of up to [`BATCH`] springs.
///
/// A spring's work is one long chain through a square root and a division. Taken for many springs at once, those
/// share an instruction, and what is left of each chain is short enough to overlap the next.
#[inline(always)]
fn geometry(batch: &[EdgeSpring], x: &[Vec3a]) -> impl Iterator<Item = (Vec3a, f32, f32)> {
    let (mut spans, mut squares, mut least) = ([Vec3a::ZERO; BATCH], [0.0; BATCH], [1.0; BATCH]);
    for (lane, edge) in (0..BATCH).zip(batch) {
        spans[lane] = edge.span(x);
        (squares[lane], least[lane]) = (spans[lane].norm_squared(), SHORTEST * edge.spring.rest);
    }
    let lengths: [f32; BATCH] = std::array::from_fn(|lane| squares[lane].sqrt());
    let per_lengths: [f32; BATCH] = std::array::from_fn(|lane| lengths[lane].max(least[lane]).recip());
    (0..BATCH).map(move |lane| (spans[lane] * per_lengths[lane], lengths[lane], per_lengths[lane]))
}

impl Element for EdgeSpring {
    const LENGTHS: usize = 1;

    fn nodes(&self) -> &[u32] {
        &self.ends
    }

    fn springs(&self) -> impl Iterator<Item = Spring> {
        std::iter::once(self.spring)
    }

    #[inline(always)]
    fn assemble(edges: &[Self], motion: Motion, out: &mut Assembly) -> f64 {
        let (mut objective, time) = (0.0, motion.lengthening.time());
        for (first, batch) in (0..).step_by(BATCH).zip(edges.chunks(BATCH)) {
            for ((index, edge), (n, length, per_length)) in (first..).zip(batch).zip(geometry(batch, motion.x)) {
                let rate = motion.lengthening.rate(index, length, || n.dot(edge.span(motion.v)));
                let tension = edge.spring.tension(length, rate);
                out.pull(edge.ends, n * tension);
                if let Some(weights) = out.weights {
                    let [along, across] = edge.spring.jacobian(tension * per_length, length - rate * time, weights);
                    out.couple(edge.ends, edge.slot, Block::axial(n, along, across));
                    objective += f64::from(edge.spring.energy(length) + edge.spring.dissipation(rate, time));
                }
            }
        }
        objective
    }

    #[inline(always)]
    fn fastest_turn(edges: &[Self], v: &[Vec3a]) -> f32 {
        edges.iter().map(|edge| edge.span(v).norm_squared() / edge.spring.rest.powi(2)).fold(0.0, f32::max)
    }

    #[inline(always)]
    fn measure(edges: &[Self], motion: Motion, lengths: &mut [f32]) -> Strain {
        let mut strain = Strain::default();
        for (index, (edge, length)) in edges.iter().zip(lengths).enumerate() {
            *length = edge.span(motion.x).norm();
            strain = strain + edge.spring.strain(*length, index, motion.lengthening);
        }
        strain
    }
}
