//! Bending where the cloth is flat at rest: along a thread on three nodes, or across a hinge on four.
//!
//! With `κ = Σ wᵢ xᵢ`, the curvature scaled by the square root of rigidity and area:
//!
//! - energy `½ |κ|²`
//! - force `−wᵢ κ`
//! - `−∂fᵢ/∂xⱼ = wᵢ wⱼ I`, which never changes
//!
//! A dashpot acts along `κ` on the rate of `|κ|`, which rigid motion does not change. Its Jacobian is taken as the
//! same multiple of `I`, which errs on the stiff side.

use fearless_simd::Simd;

use super::element::Strains;
use super::{Assembly, Element, Motion, Strain};
use crate::sim::linear::Vec3a;
use crate::sim::linear::lanes::{Real, Reals, Total, Vector, Vectors, batches, each_lane};

#[derive(Clone, Copy, Debug)]
pub struct FlatBend<const N: usize> {
    pub nodes: [u32; N],
    /// They sum to zero.
    pub weights: [f32; N],
    /// The dashpot over the stiffness, s.
    pub damping: f32,
}

impl<const N: usize> FlatBend<N> {
    /// From differences, which stay accurate far from the origin.
    #[inline(always)]
    fn curvature(&self, x: &[Vec3a]) -> Vec3a {
        let origin = x[self.nodes[0] as usize];
        let term = |node: usize| (x[self.nodes[node] as usize] - origin) * self.weights[node];
        (2..N).fold(term(1), |sum, node| sum + term(node))
    }
}

impl<const N: usize> Element for FlatBend<N> {
    const LENGTHS: usize = 1;

    fn nodes(&self) -> &[u32] {
        &self.nodes
    }

    fn constant_jacobian(&self, mut add: impl FnMut([u32; 2], [f32; 2])) {
        for (i, j) in (0..N).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            add(
                [self.nodes[i], self.nodes[j]],
                [1.0, self.damping].map(|factor| factor * self.weights[i] * self.weights[j]),
            );
        }
    }

    #[inline(always)]
    fn assemble<S: Simd>(simd: S, bends: &[Self], motion: Motion, out: &mut Assembly) -> f64 {
        let (mut objective, time, mut out) = (Total::zero(simd), motion.lengthening.time(), out.reborrow());
        batches!(batch in bends, from first, count => {
            let curvature = Vectors::gather(simd, each_lane!(bend in batch => bend.curvature(motion.x)));
            let (size, damping) = (curvature.norm(), Reals::new(simd, each_lane!(bend in batch => bend.damping)));
            let per_size = size.max(f32::MIN_POSITIVE.sqrt()).recip();
            let rate = match motion.lengthening.rates(simd, first, size) {
                Some(rate) => rate,
                None => curvature.dot(Vectors::gather(simd, each_lane!(it in batch => it.curvature(motion.v)))) * per_size,
            };
            let moments = (curvature * (damping * rate * per_size + 1.0)).scatter();
            for (bend, &moment) in batch[..count].iter().zip(&moments) {
                for node in 0..N {
                    *out.force(bend.nodes[node]) -= moment * bend.weights[node];
                }
            }
            objective.add((size * size + damping * rate * rate * time) * 0.5, count);
        });
        objective.sum()
    }

    #[inline(always)]
    fn measure<S: Simd>(simd: S, bends: &[Self], motion: Motion, sizes: &mut [f32]) -> Strain {
        let mut strains = Strains::zero(simd);
        batches!(batch in bends, from first, count => {
            let size = Vectors::gather(simd, each_lane!(bend in batch => bend.curvature(motion.x))).norm();
            size.store(&mut sizes[first..first + count]);
            strains.energy.add(size * size * 0.5, count);
            if let Some(rate) = motion.lengthening.rates(simd, first, size) {
                let damping = Reals::new(simd, each_lane!(bend in batch => bend.damping));
                strains.dissipation.add(damping * rate * rate * (0.5 * motion.lengthening.time()), count);
            }
        });
        strains.finish()
    }
}
