//! Bending along a thread that is straight at rest.
//!
//! With `κ = Σ wᵢ xᵢ`, the curvature scaled by the square root of rigidity and area:
//!
//! - energy `½ |κ|²`
//! - force `−wᵢ κ`
//! - `−∂fᵢ/∂xⱼ = wᵢ wⱼ I`, which never changes

use super::Assembly;
use crate::sim::linear::{BlockMatrix, Vec3a};

#[derive(Clone, Copy, Debug)]
pub struct Straight {
    pub nodes: [u32; 3],
    /// Of the first and last node. The middle one's is minus their sum.
    pub weights: [f32; 2],
}

impl Straight {
    pub fn last_row(&self) -> u32 {
        self.nodes[0].max(self.nodes[1]).max(self.nodes[2])
    }

    /// From differences, which stay accurate far from the origin.
    #[inline(always)]
    fn curvature(&self, x: &[Vec3a]) -> Vec3a {
        let middle = x[self.nodes[1] as usize];
        (x[self.nodes[0] as usize] - middle) * self.weights[0] + (x[self.nodes[2] as usize] - middle) * self.weights[1]
    }
}

#[inline(always)]
pub fn energy(straights: &[Straight], x: &[Vec3a]) -> f64 {
    straights.iter().map(|straight| f64::from(0.5 * straight.curvature(x).norm_squared())).sum()
}

/// Adds the forces, and returns the energy. The Jacobian comes from [`stiffness_by_slot`].
#[inline(always)]
pub fn assemble(straights: &[Straight], x: &[Vec3a], out: &mut Assembly) -> f64 {
    let mut energy = 0.0;
    for straight in straights {
        let ([before, middle, after], curvature) = (straight.nodes, straight.curvature(x));
        let [on_before, on_after] = [curvature * straight.weights[0], curvature * straight.weights[1]];
        *out.force(before) -= on_before;
        *out.force(middle) += on_before + on_after;
        *out.force(after) -= on_after;
        energy += f64::from(0.5 * curvature.norm_squared());
    }
    energy
}

/// `−∂f/∂x` as one multiple of `I` for each slot of `matrix`.
pub fn stiffness_by_slot(straights: &[Straight], matrix: &BlockMatrix) -> Vec<f32> {
    let mut stiffness = vec![0.0; matrix.blocks().len()];
    for &Straight { nodes, weights: [first, last] } in straights {
        let weights = [first, -first - last, last];
        for (i, j) in [(0, 0), (1, 0), (1, 1), (2, 0), (2, 1), (2, 2)] {
            stiffness[matrix.known_slot(nodes[i], nodes[j]) as usize] += weights[i] * weights[j];
        }
    }
    stiffness
}
