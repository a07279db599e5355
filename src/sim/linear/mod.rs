//! Sparse symmetric systems of 3×3 blocks, and conjugate gradient to solve them. Knows nothing of cloth.

mod block;
mod cg;
mod coarsen;
mod couplings;
mod dense;
mod kernels;
pub mod lanes;
mod matrix;
mod multigrid;
mod ordering;
#[cfg(test)]
mod tests;
mod vector;

pub use block::Block;
pub use cg::{ConjugateGradient, Operator, Stop};
pub use coarsen::{Layout, Place};
pub use couplings::Coupling;
pub use matrix::BlockMatrix;
pub use multigrid::Multigrid;
pub use ordering::{Ordering, Window};
pub use vector::Vec3a;
