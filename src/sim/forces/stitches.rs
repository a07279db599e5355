//! A thread that draws two particles together: a spring of zero length whose force is capped, as a grab's is.

use super::Assembly;
use super::zero_length::Capped;
use crate::sim::linear::{Block, Vec3a};

#[derive(Clone, Copy, Debug)]
pub struct Stitch {
    pub ends: [u32; 2],
    pub slot: u32,
    pub spring: Capped,
}

impl Stitch {
    fn offset(&self, x: &[Vec3a]) -> Vec3a {
        x[self.ends[1] as usize] - x[self.ends[0] as usize]
    }

    pub fn energy(&self, x: &[Vec3a]) -> f64 {
        self.spring.energy(self.offset(x))
    }

    pub fn assemble(&self, x: &[Vec3a], out: &mut Assembly) {
        let (offset, stiffness) = (self.offset(x), self.spring.secant_stiffness(self.offset(x)));
        out.pull(self.ends, offset * stiffness);
        if let Some(weights) = out.weights {
            out.couple(self.ends, self.slot, Block::identity(weights.position * stiffness));
        }
    }
}
