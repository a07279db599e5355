//! A constant force on one particle, from the caller. It has no Jacobian.

use crate::sim::linear::Vec3a;

#[derive(Clone, Copy, Debug)]
pub struct Push {
    pub node: u32,
    /// N
    pub force: Vec3a,
}

impl Push {
    /// Its share of the objective of an implicit step of length `time`: minus the work that it does.
    pub fn objective(&self, v: &[Vec3a], time: f32) -> f64 {
        -f64::from(time * self.force.dot(v[self.node as usize]))
    }
}
