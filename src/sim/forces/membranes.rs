//! Four springs inside a triangle: the weft, the warp, and two on the bias.
//!
//! A spring is a fixed combination of the corners, `w = Σ cᵢ xᵢ` with `Σ cᵢ = 0`. It follows the law in
//! [`springs`](super::springs), so with that spring's tension `T` and block `H`:
//!
//! - force `−cᵢ T n`
//! - `−∂fᵢ/∂xⱼ = cᵢ cⱼ H`
//!
//! The bias springs are `(weft ± warp)/√2`. All four are summed in terms of the weft and the warp, then scattered once.

use std::array::from_fn;
use std::f32::consts::FRAC_1_SQRT_2;

use super::springs::{SHORTEST, Spring};
use super::{Assembly, Element, Motion, Strain};
use crate::sim::linear::{Block, Vec3a};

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

impl Membrane {
    #[inline(always)]
    fn spring(&self, lane: usize) -> Spring {
        let stiffness = self.stiffness[lane];
        Spring { rest: self.rest, stiffness, damping: self.damping * stiffness, is_thread: lane < 2 }
    }

    /// Each spring's `w`.
    #[inline(always)]
    pub fn spans(&self, vectors: &[Vec3a]) -> [Vec3a; 4] {
        let origin = vectors[self.nodes[0] as usize];
        let (first, second) = (vectors[self.nodes[1] as usize] - origin, vectors[self.nodes[2] as usize] - origin);
        let [[a, b], [c, d]] = self.threads;
        let (weft, warp) = (first * a + second * b, first * c + second * d);
        [weft, warp, (weft + warp) * FRAC_1_SQRT_2, (weft - warp) * FRAC_1_SQRT_2]
    }
}

#[inline(always)]
fn lengths_of(spans: &[Vec3a; 4]) -> [f32; 4] {
    let squares: [f32; 4] = from_fn(|lane| spans[lane].norm_squared());
    from_fn(|lane| squares[lane].sqrt())
}

impl Element for Membrane {
    const LENGTHS: usize = 4;

    fn nodes(&self) -> &[u32] {
        &self.nodes
    }

    fn springs(&self) -> impl Iterator<Item = Spring> {
        (0..4).map(|lane| self.spring(lane))
    }

    #[inline(always)]
    fn assemble(membranes: &[Self], motion: Motion, out: &mut Assembly) -> f64 {
        let (mut objective, time) = (0.0, motion.lengthening.time());
        for (index, membrane) in membranes.iter().enumerate() {
            let (spans, nodes) = (membrane.spans(motion.x), membrane.nodes);
            let lengths = lengths_of(&spans);
            let per_lengths: [f32; 4] = from_fn(|lane| lengths[lane].max(SHORTEST * membrane.rest).recip());
            let n: [Vec3a; 4] = from_fn(|lane| spans[lane] * per_lengths[lane]);
            let rates = motion.lengthening.rates(4 * index, lengths, || {
                let velocities = membrane.spans(motion.v);
                from_fn(|lane| n[lane].dot(velocities[lane]))
            });
            let tensions: [f32; 4] = from_fn(|lane| membrane.spring(lane).tension(lengths[lane], rates[lane]));

            let (plus, minus) = (n[2] * (tensions[2] * FRAC_1_SQRT_2), n[3] * (tensions[3] * FRAC_1_SQRT_2));
            let (on_weft, on_warp) = (n[0] * tensions[0] + plus + minus, n[1] * tensions[1] + plus - minus);
            let [weft, warp] = membrane.threads;
            let (first, second) = (on_weft * weft[0] + on_warp * warp[0], on_weft * weft[1] + on_warp * warp[1]);
            *out.force(nodes[0]) += first + second;
            *out.force(nodes[1]) -= first;
            *out.force(nodes[2]) -= second;

            let Some(weights) = out.weights else { continue };
            let jacobians: [[f32; 2]; 4] = from_fn(|lane| {
                membrane.spring(lane).jacobian(
                    tensions[lane] * per_lengths[lane],
                    lengths[lane] - rates[lane] * time,
                    weights,
                )
            });
            let [along_weft, along_warp, plus, minus] =
                from_fn(|lane| Block::axial(n[lane], jacobians[lane][0], jacobians[lane][1]));
            let (bias, mixed) = ((plus + minus) * 0.5, (plus - minus) * 0.5);
            let (along_weft, along_warp) = (along_weft + bias, along_warp + bias);
            let block = |i: usize, j: usize| {
                along_weft * (weft[i] * weft[j])
                    + along_warp * (warp[i] * warp[j])
                    + mixed * (weft[i] * warp[j] + warp[i] * weft[j])
            };
            // Each row of blocks sums to zero, which gives those of the first node.
            let (one, between, two) = (block(0, 0), block(0, 1), block(1, 1));
            *out.diagonal(nodes[0]) += (one + between) + (two + between);
            *out.diagonal(nodes[1]) += one;
            *out.diagonal(nodes[2]) += two;
            *out.block(membrane.slots[0] as usize) -= one + between;
            *out.block(membrane.slots[1] as usize) -= two + between;
            *out.block(membrane.slots[2] as usize) += between;

            let terms: [f32; 4] = from_fn(|lane| {
                membrane.spring(lane).energy(lengths[lane]) + membrane.spring(lane).dissipation(rates[lane], time)
            });
            objective += f64::from((terms[0] + terms[1]) + (terms[2] + terms[3]));
        }
        objective
    }

    #[inline(always)]
    fn fastest_turn(membranes: &[Self], v: &[Vec3a]) -> f32 {
        let turn = |membrane: &Self| {
            let [weft, warp, ..] = membrane.spans(v);
            weft.norm_squared().max(warp.norm_squared()) / membrane.rest.powi(2)
        };
        membranes.iter().map(turn).fold(0.0, f32::max)
    }

    #[inline(always)]
    fn measure(membranes: &[Self], motion: Motion, lengths: &mut [f32]) -> Strain {
        let mut strain = Strain::default();
        for (index, (membrane, lengths)) in membranes.iter().zip(lengths.as_chunks_mut().0).enumerate() {
            *lengths = lengths_of(&membrane.spans(motion.x));
            let [a, b, c, d] =
                from_fn(|lane| membrane.spring(lane).strain(lengths[lane], 4 * index + lane, motion.lengthening));
            strain = strain + ((a + b) + (c + d));
        }
        strain
    }
}
