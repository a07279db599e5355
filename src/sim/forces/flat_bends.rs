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

use super::{Assembly, Element, Motion, Strain};
use crate::sim::linear::Vec3a;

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
    fn assemble(bends: &[Self], motion: Motion, out: &mut Assembly) -> f64 {
        let (mut objective, time) = (0.0, motion.lengthening.time());
        for (index, bend) in bends.iter().enumerate() {
            let curvature = bend.curvature(motion.x);
            let size = curvature.norm();
            let per_size = size.max(f32::MIN_POSITIVE.sqrt()).recip();
            let rate = motion.lengthening.rate(index, size, || curvature.dot(bend.curvature(motion.v)) * per_size);
            let moment = curvature * (1.0 + bend.damping * rate * per_size);
            for node in 0..N {
                *out.force(bend.nodes[node]) -= moment * bend.weights[node];
            }
            objective += f64::from(0.5 * (size * size + bend.damping * rate * rate * time));
        }
        objective
    }

    #[inline(always)]
    fn measure(bends: &[Self], motion: Motion, sizes: &mut [f32]) -> Strain {
        let (mut strain, time) = (Strain::default(), motion.lengthening.time());
        for (index, (bend, size)) in bends.iter().zip(sizes).enumerate() {
            *size = bend.curvature(motion.x).norm();
            let rate = motion.lengthening.rate(index, *size, || 0.0);
            strain.energy += f64::from(0.5 * *size * *size);
            strain.dissipation += f64::from(0.5 * bend.damping * rate * rate * time);
        }
        strain
    }
}
