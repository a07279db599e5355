//! Bending where the cloth is flat at rest: along a thread on three nodes, or across a hinge on four.
//!
//! With `κ = Σ wᵢ xᵢ`, the curvature scaled by the square root of rigidity and area:
//!
//! - energy `½ |κ|²`
//! - force `−wᵢ κ`
//! - `−∂fᵢ/∂xⱼ = wᵢ wⱼ I`, which never changes

use super::{Assembly, Element, Motion, Strain};
use crate::sim::linear::Vec3a;

#[derive(Clone, Copy, Debug)]
pub struct FlatBend<const N: usize> {
    pub nodes: [u32; N],
    /// They sum to zero.
    pub weights: [f32; N],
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
    fn nodes(&self) -> &[u32] {
        &self.nodes
    }

    fn constant_stiffness(&self, mut add: impl FnMut([u32; 2], f32)) {
        for (i, j) in (0..N).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            add([self.nodes[i], self.nodes[j]], self.weights[i] * self.weights[j]);
        }
    }

    #[inline(always)]
    fn assemble(bends: &[Self], motion: Motion, out: &mut Assembly) -> f64 {
        let mut energy = 0.0;
        for bend in bends {
            let curvature = bend.curvature(motion.x);
            for node in 0..N {
                *out.force(bend.nodes[node]) -= curvature * bend.weights[node];
            }
            energy += f64::from(0.5 * curvature.norm_squared());
        }
        energy
    }

    #[inline(always)]
    fn measure(bends: &[Self], motion: Motion, _: &mut [f32]) -> Strain {
        Strain::of_energy(bends.iter().map(|bend| f64::from(0.5 * bend.curvature(motion.x).norm_squared())).sum())
    }
}
