//! A spring with its dashpot, and the element that puts one between two particles.
//!
//! With length `l`, rest length `L` and direction `n`:
//!
//! - energy `½ k (l − L)²`
//! - tension `T = k (l − L) + c dl/dt`, along `n`
//! - `−∂f/∂x = k n nᵀ + (T/l)(I − n nᵀ)` and `−∂f/∂v = c n nᵀ`

use fearless_simd::Simd;

use super::element::Strains;
use super::{Assembly, Element, Motion, Strain, Weights};
use crate::sim::linear::Vec3a;
use crate::sim::linear::lanes::{Blocks, LANES, Real, Reals, Total, Vector, Vectors, batches, each_lane};

/// The least sideways stiffness, as a share of `k`, in the Jacobian only. A compressed spring's
/// true value is negative, which CG cannot take, and zero lets a slack sheet overshoot.
const SIDEWAYS_FLOOR: f32 = 1e-4;
/// A spring shorter than this share of its rest length has no direction.
const SHORTEST: f32 = 1e-6;

/// The constants of one spring, wherever it lies.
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

/// A [`Spring`] in each lane, as it lies.
#[derive(Clone, Copy)]
pub struct Springs<S: Simd> {
    rest: Reals<S>,
    stiffness: Reals<S>,
    damping: Reals<S>,
    /// 1 for a thread, and 0 for any other.
    thread: Reals<S>,
    pub length: Reals<S>,
    per_length: Reals<S>,
    pub n: Vectors<S>,
    /// `dl/dt`
    pub rate: Reals<S>,
}

impl<S: Simd> Springs<S> {
    /// Each lies along its `span`, and its `rate` is zero. The constants are in the order of [`Spring`]'s.
    #[inline(always)]
    pub fn new([rest, stiffness, damping, thread]: [Reals<S>; 4], span: Vectors<S>) -> Self {
        let length = span.norm();
        let per_length = length.max(rest * SHORTEST).recip();
        Self { rest, stiffness, damping, thread, length, per_length, n: span * per_length, rate: rest.constant(0.0) }
    }

    #[inline(always)]
    fn tension(&self) -> Reals<S> {
        self.stiffness * (self.length - self.rest) + self.damping * self.rate
    }

    /// On the end that its span starts from.
    #[inline(always)]
    pub fn force(&self) -> Vectors<S> {
        self.n * self.tension()
    }

    /// Its stiffness and damping, combined as `weights` asks, at the end of a step that lasts `time`.
    ///
    /// A thread that was taut as the step began will likely end so, though it may be slack where the step is linearised.
    #[inline(always)]
    pub fn jacobian(&self, weights: Weights, time: f32) -> Blocks<S> {
        let earlier_strain = -(self.rest / (self.length - self.rate * time)) + 1.0;
        let across = (self.tension() * self.per_length).max(self.stiffness * earlier_strain.max(SIDEWAYS_FLOOR));
        let along = self.stiffness * weights.position + self.damping * weights.velocity;
        Blocks::axial(self.n, along, across * weights.position)
    }

    #[inline(always)]
    fn energy(&self) -> Reals<S> {
        self.stiffness * 0.5 * ((self.length - self.rest) * (self.length - self.rest))
    }

    /// The dashpot's share of an implicit step's objective, whose gradient is its force.
    #[inline(always)]
    fn dissipation(&self, time: f32) -> Reals<S> {
        self.damping * self.rate * self.rate * (0.5 * time)
    }

    #[inline(always)]
    pub fn objective(&self, time: f32) -> Reals<S> {
        self.energy() + self.dissipation(time)
    }

    /// Adds the first `count` to `strains`.
    #[inline(always)]
    pub fn add_to(&self, strains: &mut Strains<S>, time: f32, count: usize) {
        let ratio = self.length / self.rest;
        let stretch = (ratio - 1.0).max(0.0) * self.thread;
        strains.energy.add(self.energy(), count);
        strains.dissipation.add(self.dissipation(time), count);
        strains.stretch_sum.add(stretch, count);
        (strains.max_stretch, strains.max_ratio) = (stretch.max(strains.max_stretch), ratio.max(strains.max_ratio));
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

#[inline(always)]
fn spans<S: Simd>(simd: S, edges: &[EdgeSpring; LANES], vectors: &[Vec3a]) -> Vectors<S> {
    Vectors::gather(simd, each_lane!(edge in edges => vectors[edge.ends[1] as usize] - vectors[edge.ends[0] as usize]))
}

#[inline(always)]
fn springs_of<S: Simd>(simd: S, edges: &[EdgeSpring; LANES], x: &[Vec3a]) -> Springs<S> {
    let constants = each_lane!(EdgeSpring { spring, .. } in edges =>
        [spring.rest, spring.stiffness, spring.damping, f32::from(spring.is_thread)]);
    Springs::new(Reals::gather(simd, constants), spans(simd, edges, x))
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
    fn assemble<S: Simd>(simd: S, edges: &[Self], motion: Motion, out: &mut Assembly) -> f64 {
        let (mut objective, time, mut out) = (Total::zero(simd), motion.lengthening.time(), out.reborrow());
        batches!(batch in edges, from first, count => {
            let mut springs = springs_of(simd, batch, motion.x);
            springs.rate = match motion.lengthening.rates(simd, first, springs.length) {
                Some(rate) => rate,
                None => springs.n.dot(spans(simd, batch, motion.v)),
            };
            for (edge, &force) in batch[..count].iter().zip(&springs.force().scatter()) {
                out.pull(edge.ends, force);
            }
            let Some(weights) = out.weights else { continue };
            for (edge, &block) in batch[..count].iter().zip(&springs.jacobian(weights, time).scatter()) {
                out.couple(edge.ends, edge.slot, block);
            }
            objective.add(springs.objective(time), count);
        });
        objective.sum()
    }

    #[inline(always)]
    fn fastest_turn<S: Simd>(simd: S, edges: &[Self], v: &[Vec3a]) -> f32 {
        let mut fastest = Reals::new(simd, [0.0; LANES]);
        batches!(batch in edges, from _, _count => {
            let rest = Reals::new(simd, each_lane!(edge in batch => edge.spring.rest));
            fastest = (spans(simd, batch, v).norm_squared() / (rest * rest)).max(fastest);
        });
        fastest.greatest()
    }

    #[inline(always)]
    fn measure<S: Simd>(simd: S, edges: &[Self], motion: Motion, lengths: &mut [f32]) -> Strain {
        let mut strains = Strains::zero(simd);
        batches!(batch in edges, from first, count => {
            let mut springs = springs_of(simd, batch, motion.x);
            springs.rate = motion.lengthening.rates(simd, first, springs.length).unwrap_or(springs.rate);
            springs.length.store(&mut lengths[first..first + count]);
            springs.add_to(&mut strains, motion.lengthening.time(), count);
        });
        strains.finish()
    }
}
