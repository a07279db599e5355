//! Springs of zero rest length: the 1-D spring, and the grab.
//!
//! With the offset `d` between the ends, the energy is `½ k |d|²`, the force `k d`, and `−∂f/∂x = k I`.
//! There is no direction to divide by, so the ends may pass through each other.

use super::{Assembly, Motion};
use crate::sim::linear::{Block, Vec3a};

/// Between two particles, with a dashpot.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub ends: [u32; 2],
    pub slot: u32,
    /// N/m
    pub stiffness: f32,
    /// N·s/m
    pub damping: f32,
}

impl Link {
    fn span(&self, vectors: &[Vec3a]) -> Vec3a {
        vectors[self.ends[1] as usize] - vectors[self.ends[0] as usize]
    }

    pub fn energy(&self, x: &[Vec3a]) -> f64 {
        let length: f64 = self.span(x).0.iter().map(|&lane| f64::from(lane).powi(2)).sum();
        0.5 * f64::from(self.stiffness) * length
    }

    /// The dashpot's share of the objective of an implicit step of length `time`.
    pub fn dissipation(&self, v: &[Vec3a], time: f32) -> f64 {
        f64::from(0.5 * self.damping * time * self.span(v).norm_squared())
    }

    pub fn assemble(&self, motion: Motion, out: &mut Assembly) {
        out.pull(self.ends, self.span(motion.x) * self.stiffness + self.span(motion.v) * self.damping);
        if let Some(weights) = out.weights {
            let block = Block::identity(weights.position * self.stiffness + weights.velocity * self.damping);
            out.couple(self.ends, self.slot, block);
        }
    }
}

/// From a particle to a point. Past `reach` the force grows no more, so no drag can fling the cloth.
#[derive(Clone, Copy, Debug)]
pub struct Grab {
    pub node: u32,
    pub target: Vec3a,
    /// N/m
    pub stiffness: f32,
    /// m
    pub reach: f32,
}

impl Grab {
    fn offset(&self, x: &[Vec3a]) -> Vec3a {
        self.target - x[self.node as usize]
    }

    /// Force over offset.
    fn secant_stiffness(&self, x: &[Vec3a]) -> f32 {
        self.stiffness * (self.reach / self.offset(x).norm()).min(1.0)
    }

    pub fn energy(&self, x: &[Vec3a]) -> f64 {
        let distance = f64::from(self.offset(x).norm());
        let stretched = distance.min(self.reach.into());
        f64::from(self.stiffness) * stretched * (distance - stretched / 2.0)
    }

    pub fn force(&self, x: &[Vec3a]) -> Vec3a {
        self.offset(x) * self.secant_stiffness(x)
    }

    /// Past `reach` the Jacobian is the secant, with which one solve can reach the target but not overshoot it.
    pub fn assemble(&self, x: &[Vec3a], out: &mut Assembly) {
        *out.force(self.node) += self.force(x);
        if let Some(weights) = out.weights {
            *out.diagonal(self.node) += Block::identity(weights.position * self.secant_stiffness(x));
        }
    }
}
