//! Springs of zero rest length: the 1-D spring, the grab, and the pull towards a pose.
//!
//! With the offset `d` between the ends, the energy is `½ k |d|²`, the force `k d`, and `−∂f/∂x = k I`.
//! There is no direction to divide by, so the ends may pass through each other.

use fearless_simd::Simd;

use super::springs::Spring;
use super::{Assembly, Element, Motion, Strain};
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
}

impl Element for Link {
    fn nodes(&self) -> &[u32] {
        &self.ends
    }

    fn springs(&self) -> impl Iterator<Item = Spring> {
        std::iter::once(Spring { rest: 0.0, stiffness: self.stiffness, damping: self.damping, is_thread: false })
    }

    fn assemble<S: Simd>(simd: S, links: &[Self], motion: Motion, out: &mut Assembly) -> f64 {
        for link in links {
            out.pull(link.ends, link.span(motion.x) * link.stiffness + link.span(motion.v) * link.damping);
            if let Some(weights) = out.weights {
                let block = Block::identity(weights.position * link.stiffness + weights.velocity * link.damping);
                out.couple(link.ends, link.slot, block);
            }
        }
        let Strain { energy, dissipation, .. } = Self::measure(simd, links, motion, &mut []);
        energy + dissipation
    }

    fn measure<S: Simd>(_: S, links: &[Self], motion: Motion, _: &mut [f32]) -> Strain {
        let mut strain = Strain::default();
        for link in links {
            let length_squared: f64 = link.span(motion.x).0.iter().map(|&lane| f64::from(lane).powi(2)).sum();
            strain.energy += 0.5 * f64::from(link.stiffness) * length_squared;
            strain.dissipation +=
                f64::from(0.5 * link.damping * motion.lengthening.time() * link.span(motion.v).norm_squared());
        }
        strain
    }
}

/// A spring whose force grows no more past `reach`, so that it cannot fling the cloth.
#[derive(Clone, Copy, Debug)]
pub struct Capped {
    /// N/m
    pub stiffness: f32,
    /// m
    pub reach: f32,
}

impl Capped {
    /// Force over offset. It serves as the Jacobian, with which one solve can reach the target but not overshoot it.
    pub fn secant_stiffness(&self, offset: Vec3a) -> f32 {
        self.stiffness * (self.reach / offset.norm()).min(1.0)
    }

    pub fn energy(&self, offset: Vec3a) -> f64 {
        let distance = f64::from(offset.norm());
        let stretched = distance.min(self.reach.into());
        f64::from(self.stiffness) * stretched * (distance - stretched / 2.0)
    }
}

/// From a particle to a point.
#[derive(Clone, Copy, Debug)]
pub struct Grab {
    pub node: u32,
    pub target: Vec3a,
    pub spring: Capped,
}

impl Grab {
    fn offset(&self, x: &[Vec3a]) -> Vec3a {
        self.target - x[self.node as usize]
    }

    pub fn energy(&self, x: &[Vec3a]) -> f64 {
        self.spring.energy(self.offset(x))
    }

    pub fn force(&self, x: &[Vec3a]) -> Vec3a {
        self.offset(x) * self.spring.secant_stiffness(self.offset(x))
    }

    pub fn assemble(&self, x: &[Vec3a], out: &mut Assembly) {
        *out.force(self.node) += self.force(x);
        if let Some(weights) = out.weights {
            *out.diagonal(self.node) +=
                Block::identity(weights.position * self.spring.secant_stiffness(self.offset(x)));
        }
    }
}
