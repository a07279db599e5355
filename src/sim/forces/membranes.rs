//! Four springs inside a triangle: the weft, the warp, and two on the bias.
//!
//! A spring is a fixed combination of the corners, `w = Σ cᵢ xᵢ` with `Σ cᵢ = 0`. It follows the law in
//! [`springs`](super::springs), so with that spring's tension `T` and block `H`:
//!
//! - force `−cᵢ T n`
//! - `−∂fᵢ/∂xⱼ = cᵢ cⱼ H`
//!
//! The bias springs are `(weft ± warp)/√2`. All four are summed in terms of the weft and the warp, then scattered once.

use std::f32::consts::FRAC_1_SQRT_2;

use fearless_simd::Simd;

use super::element::Strains;
use super::springs::{Spring, Springs};
use super::{Assembly, Element, Lengthening, Motion, Strain};
use crate::sim::linear::Vec3a;
use crate::sim::linear::lanes::{Blocks, LANES, Real, Reals, Total, Vector, Vectors, batches, each_lane};

/// The pairs of a membrane's nodes, in the order of its slots.
pub const PAIRS: [(usize, usize); 3] = [(1, 0), (2, 0), (2, 1)];

#[derive(Clone, Copy, Debug)]
pub struct Membrane {
    pub nodes: [u32; 3],
    pub slots: [u32; 3],
    /// `c₁` and `c₂` of the weft, then of the warp.
    pub threads: [[f32; 2]; 2],
    /// Of each spring, m.
    pub rest: f32,
    /// Of the weft, the warp and the bias springs, N/m.
    pub stiffness: [f32; 4],
    /// Each dashpot over its stiffness, s.
    pub damping: f32,
}

/// Each spring's `w`, from the two sides that leave the first corner, and `c₁` and `c₂` of the weft and the warp.
#[inline(always)]
fn spans_of<V: Vector>([first, second]: [V; 2], [a, b, c, d]: [V::Real; 4]) -> [V; 4] {
    let (weft, warp, half) = (first * a + second * b, first * c + second * d, a.constant(FRAC_1_SQRT_2));
    [weft, warp, (weft + warp) * half, (weft - warp) * half]
}

impl Membrane {
    #[inline(always)]
    fn sides(&self, vectors: &[Vec3a]) -> [Vec3a; 2] {
        let origin = vectors[self.nodes[0] as usize];
        [vectors[self.nodes[1] as usize] - origin, vectors[self.nodes[2] as usize] - origin]
    }

    /// Each spring's `w`.
    pub fn spans(&self, vectors: &[Vec3a]) -> [Vec3a; 4] {
        spans_of(self.sides(vectors), bytemuck::cast(self.threads))
    }
}

/// A [`Membrane`] in each lane.
struct Membranes<'a, S: Simd> {
    simd: S,
    batch: &'a [Membrane; LANES],
    threads: [Reals<S>; 4],
    rest: Reals<S>,
}

impl<'a, S: Simd> Membranes<'a, S> {
    #[inline(always)]
    fn new(simd: S, batch: &'a [Membrane; LANES]) -> Self {
        let threads = Reals::gather(simd, each_lane!(it in batch => bytemuck::cast(it.threads)));
        Self { simd, batch, threads, rest: Reals::new(simd, each_lane!(it in batch => it.rest)) }
    }

    #[inline(always)]
    fn spans(&self, vectors: &[Vec3a]) -> [Vectors<S>; 4] {
        let sides = each_lane!(membrane in self.batch => membrane.sides(vectors));
        let first = Vectors::gather(self.simd, each_lane!(sides in sides => sides[0]));
        spans_of([first, Vectors::gather(self.simd, each_lane!(sides in sides => sides[1]))], self.threads)
    }

    /// They are the membranes numbered from `first`. Rates that come from the velocities are left at zero.
    #[inline(always)]
    fn springs(&self, x: &[Vec3a], first: usize, lengthening: Lengthening) -> [Springs<S>; 4] {
        let Self { simd, batch, rest, .. } = *self;
        let ([a, b, c, d], spans) = (Reals::gather(simd, each_lane!(it in batch => it.stiffness)), self.spans(x));
        let damping = Reals::new(simd, each_lane!(it in batch => it.damping));
        let mut springs = [
            Springs::new([rest, a, damping * a, rest.constant(1.0)], spans[0]),
            Springs::new([rest, b, damping * b, rest.constant(1.0)], spans[1]),
            Springs::new([rest, c, damping * c, rest.constant(0.0)], spans[2]),
            Springs::new([rest, d, damping * d, rest.constant(0.0)], spans[3]),
        ];
        if let Some((lengths, per_time)) = lengthening.since(4 * first) {
            for (springs, earlier) in springs.iter_mut().zip(Reals::load_fours(simd, lengths)) {
                springs.rate = (springs.length - earlier) * per_time;
            }
        }
        springs
    }

    /// Between the second and third corners, numbered 0 and 1, from the blocks of the weft, of the warp, and between them.
    #[inline(always)]
    fn block(&self, [i, j]: [usize; 2], [on_weft, on_warp, mixed]: [Blocks<S>; 3]) -> Blocks<S> {
        let (weft, warp) = self.threads.split_at(2);
        on_weft * (weft[i] * weft[j]) + on_warp * (warp[i] * warp[j]) + mixed * (weft[i] * warp[j] + warp[i] * weft[j])
    }
}

impl Element for Membrane {
    const LENGTHS: usize = 4;

    fn nodes(&self) -> &[u32] {
        &self.nodes
    }

    fn springs(&self) -> impl Iterator<Item = Spring> {
        let spring = |(index, stiffness)| Spring {
            rest: self.rest,
            stiffness,
            damping: self.damping * stiffness,
            is_thread: index < 2,
        };
        self.stiffness.into_iter().enumerate().map(spring)
    }

    #[inline(always)]
    fn assemble<S: Simd>(simd: S, membranes: &[Self], motion: Motion, out: &mut Assembly) -> f64 {
        let (mut objective, time, mut out) = (Total::zero(simd), motion.lengthening.time(), out.reborrow());
        batches!(batch in membranes, from first, count => {
            let membranes = Membranes::new(simd, batch);
            let mut springs = membranes.springs(motion.x, first, motion.lengthening);
            if let Lengthening::FromVelocity = motion.lengthening {
                for (springs, velocity) in springs.iter_mut().zip(membranes.spans(motion.v)) {
                    springs.rate = springs.n.dot(velocity);
                }
            }
            let ([weft, warp, plus, minus], [a, b, c, d]) = (&springs, membranes.threads);

            let on_weft = weft.force() + (plus.force() + minus.force()) * FRAC_1_SQRT_2;
            let on_warp = warp.force() + (plus.force() - minus.force()) * FRAC_1_SQRT_2;
            let pulls = [(on_weft * a + on_warp * c).scatter(), (on_weft * b + on_warp * d).scatter()];
            for (lane, Membrane { nodes, .. }) in batch[..count].iter().enumerate() {
                *out.force(nodes[0]) += pulls[0][lane] + pulls[1][lane];
                *out.force(nodes[1]) -= pulls[0][lane];
                *out.force(nodes[2]) -= pulls[1][lane];
            }

            let Some(weights) = out.weights else { continue };
            let (of_plus, of_minus) = (plus.jacobian(weights, time), minus.jacobian(weights, time));
            let (bias, mixed) = ((of_plus + of_minus) * a.constant(0.5), (of_plus - of_minus) * a.constant(0.5));
            let parts = [weft.jacobian(weights, time) + bias, warp.jacobian(weights, time) + bias, mixed];
            let blocks = [
                membranes.block([0, 0], parts).scatter(),
                membranes.block([0, 1], parts).scatter(),
                membranes.block([1, 1], parts).scatter(),
            ];
            for (lane, Membrane { nodes, slots, .. }) in batch[..count].iter().enumerate() {
                // Each row of blocks sums to zero, which gives those of the first node.
                let (one, between, two) = (blocks[0][lane], blocks[1][lane], blocks[2][lane]);
                *out.diagonal(nodes[0]) += (one + between) + (two + between);
                *out.diagonal(nodes[1]) += one;
                *out.diagonal(nodes[2]) += two;
                *out.block(slots[0] as usize) -= one + between;
                *out.block(slots[1] as usize) -= two + between;
                *out.block(slots[2] as usize) += between;
            }
            let on_threads = weft.objective(time) + warp.objective(time);
            objective.add(on_threads + (plus.objective(time) + minus.objective(time)), count);
        });
        objective.sum()
    }

    #[inline(always)]
    fn fastest_turn<S: Simd>(simd: S, membranes: &[Self], v: &[Vec3a]) -> f32 {
        let mut fastest = Reals::new(simd, [0.0; LANES]);
        batches!(batch in membranes, from _, _count => {
            let membranes = Membranes::new(simd, batch);
            let ([weft, warp, ..], rest) = (membranes.spans(v), membranes.rest);
            fastest = (weft.norm_squared().max(warp.norm_squared()) / (rest * rest)).max(fastest);
        });
        fastest.greatest()
    }

    #[inline(always)]
    fn measure<S: Simd>(simd: S, membranes: &[Self], motion: Motion, lengths: &mut [f32]) -> Strain {
        let mut strains = Strains::zero(simd);
        batches!(batch in membranes, from first, count => {
            let springs @ [a, b, c, d] = Membranes::new(simd, batch).springs(motion.x, first, motion.lengthening);
            Reals::store_fours([a.length, b.length, c.length, d.length], &mut lengths[4 * first..4 * (first + count)]);
            for springs in &springs {
                springs.add_to(&mut strains, motion.lengthening.time(), count);
            }
        });
        strains.finish()
    }
}
