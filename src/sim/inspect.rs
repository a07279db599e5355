//! A look inside the latest solve, for display.

use nalgebra::Vector3;

use super::solver::Solver;

impl Solver {
    /// The relative residual of the latest solve: at its start, then after each iteration of CG.
    pub(crate) fn residual_history(&self) -> &[f32] {
        &self.stepper.cg.history
    }

    /// The number of unknown particles on each multigrid level, finest first.
    pub(crate) fn level_sizes(&self) -> Vec<usize> {
        self.stepper.multigrid.sizes().collect()
    }

    /// Where each contact is pushing on the cloth, and in which direction.
    pub(crate) fn contact_points(&self) -> Vec<(Vector3<f32>, Vector3<f32>)> {
        let points = self.stepper.contacts.points(&self.stepper.state.x);
        points.map(|(point, normal)| (point.into(), normal.into())).collect()
    }

    /// Each stored block of the matrix last assembled: its two particles, and its Frobenius norm.
    pub(crate) fn matrix_blocks(&self) -> Vec<([u32; 2], f32)> {
        let matrix = &self.stepper.system.matrix;
        let mut particle_of_row = vec![0; matrix.size()];
        for (particle, &row) in self.rows.iter().enumerate() {
            if let Some(entry) = particle_of_row.get_mut(row as usize) {
                *entry = particle as u32;
            }
        }
        let blocks = matrix.entries().zip(matrix.blocks());
        blocks.map(|(rows, block)| (rows.map(|row| particle_of_row[row as usize]), block.to_matrix().norm())).collect()
    }
}
