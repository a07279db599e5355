//! The direct solve at the bottom of the multigrid cycle.

use nalgebra::{Cholesky, DMatrix, DVector, Dyn};

use super::{BlockMatrix, Vec3a};

/// A dense Cholesky factorisation that reuses its memory.
#[derive(Clone)]
pub struct DenseSolver {
    factor: Option<Cholesky<f64, Dyn>>,
    vector: DVector<f64>,
}

impl DenseSolver {
    pub fn new(size: usize) -> Self {
        Self { factor: None, vector: DVector::zeros(3 * size) }
    }

    pub fn factorise(&mut self, matrix: &BlockMatrix) {
        let size = self.vector.len();
        let mut dense = self.factor.take().map_or_else(|| DMatrix::zeros(size, size), Cholesky::unpack_dirty);
        dense.fill(0.0);
        let coupled = matrix.couplings.entries.iter().copied().zip(&matrix.couplings.blocks);
        for ([row, column], block) in matrix.entries().zip(matrix.blocks()).chain(coupled) {
            dense.fixed_view_mut::<3, 3>(3 * row as usize, 3 * column as usize).copy_from(&block.to_matrix().cast());
        }
        // A pivot that rounding has made negative is replaced by a stiff one, which leaves its mode to CG.
        let stiff = (0..size).map(|row| dense[(row, row)]).fold(f64::MIN_POSITIVE, f64::max);
        self.factor = Cholesky::new_with_substitute(dense, stiff);
    }

    pub fn solve(&mut self, b: &[Vec3a], x: &mut [Vec3a]) {
        for (entries, b) in self.vector.as_mut_slice().chunks_exact_mut(3).zip(b) {
            entries.copy_from_slice(&b.0.map(f64::from)[..3]);
        }
        if let Some(factor) = &self.factor {
            factor.solve_mut(&mut self.vector);
        }
        for (entries, x) in self.vector.as_slice().chunks_exact(3).zip(x) {
            *x = Vec3a::new(entries[0] as f32, entries[1] as f32, entries[2] as f32);
        }
    }
}
