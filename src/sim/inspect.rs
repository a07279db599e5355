//! A look inside the latest solve, for display.

use nalgebra::Vector3;

use super::solver::Solver;

impl Solver {
    /// That of one cloth of an island.
    pub(crate) fn model_of(&self, piece: usize) -> &std::sync::Arc<super::Model> {
        &self.pieces[piece].model
    }

    /// How many threads the report's mean stretch is taken over.
    pub(crate) fn thread_count(&self) -> usize {
        self.stepper.system.elements.totals.threads
    }

    /// If the latest step solved anything: its preconditioner, and the residual at the start and after each iteration.
    pub(crate) fn latest_solve(&self) -> Option<(super::Preconditioner, &[f32])> {
        (self.stepper.report.solves > 0)
            .then_some((self.stepper.settings.preconditioner, &self.stepper.linear.cg.history))
    }

    /// The number of unknown particles on each multigrid level, finest first.
    pub(crate) fn level_sizes(&self) -> Vec<usize> {
        self.stepper.linear.multigrid.sizes().collect()
    }

    /// Where each contact is pushing on the cloth, and in which direction.
    pub(crate) fn contact_points(&self) -> Vec<(Vector3<f32>, Vector3<f32>)> {
        let points = self.stepper.contacts.points(&self.stepper.state.x);
        points.map(|(point, normal)| ((point + self.origin).into(), normal.into())).collect()
    }

    /// Where the latest step put each particle, even if it diverged. `None` for a stray.
    pub(crate) fn attempted_positions(&self) -> impl Iterator<Item = Option<super::Vector3<f32>>> {
        self.rows.iter().map(|&row| self.stepper.state.x.get(row as usize).map(|&x| (x + self.origin).into()))
    }

    /// The lower triangle of an implicit step's matrix in the latest state: each block's particles and norm.
    pub(crate) fn matrix_blocks(&mut self, h: f32) -> Vec<([u32; 2], f32)> {
        let super::integrators::Stepper { system, state, .. } = &mut self.stepper;
        system.evaluate(state.motion(), Some(super::forces::Weights::implicit(h)));
        let matrix = &system.matrix;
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
