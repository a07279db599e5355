//! Solves a step's linear system with the chosen preconditioner, and reports how that went.

use crate::sim::linear::{BlockMatrix, ConjugateGradient, Layout, Multigrid, Stop, Vec3a};
use crate::sim::report::{Outcome, StepReport, timed};
use crate::sim::settings::{Preconditioner, SolverSettings};
use crate::sim::system::System;

pub struct LinearSolver {
    pub rhs: Vec<Vec3a>,
    /// The unknown: a change of velocity.
    pub delta: Vec<Vec3a>,
    pub cg: ConjugateGradient,
    pub multigrid: Multigrid,
}

impl LinearSolver {
    pub fn new(matrix: &BlockMatrix, layout: Layout) -> Self {
        let [rhs, delta] = std::array::from_fn(|_| vec![Vec3a::ZERO; matrix.size()]);
        Self { rhs, delta, cg: ConjugateGradient::new(matrix.size()), multigrid: Multigrid::new(matrix, layout) }
    }

    pub fn resize(&mut self, rows: usize) {
        [&mut self.rhs, &mut self.delta].into_iter().for_each(|vector| vector.resize(rows, Vec3a::ZERO));
        self.cg.resize(rows);
    }

    /// Solves `matrix · delta = rhs` with the pins held, starting from `delta`, to `leeway` times the tolerance.
    ///
    /// Takes and returns the square of the size that residuals are relative to: at least that of `rhs`.
    pub fn solve(
        &mut self,
        system: &mut System,
        settings: &SolverSettings,
        (leeway, least_scale): (f32, f64),
        report: &mut StepReport,
    ) -> f64 {
        let Self { rhs, delta, cg, multigrid } = self;
        system.hold_pins(rhs, delta);
        timed(&mut report.times.preconditioner, || {
            if settings.preconditioner != Preconditioner::None {
                system.matrix.invert_diagonal();
            }
            if settings.preconditioner == Preconditioner::Multigrid {
                multigrid.update(&system.matrix);
            }
        });
        let stop =
            Stop { tolerance: settings.tolerance * leeway, max_iterations: settings.max_iterations, least_scale };
        let solved = timed(&mut report.times.solve, || {
            cg.solve(&system.matrix, rhs, delta, stop, |r, z| match settings.preconditioner {
                Preconditioner::None => z.copy_from_slice(r),
                Preconditioner::BlockJacobi => system.matrix.jacobi(r, z),
                Preconditioner::Multigrid => multigrid.apply(&system.matrix, r, z),
            })
        });
        report.solves += 1;
        report.cg_iterations += solved.iterations;
        report.residual = report.residual.max(solved.residual);
        if !solved.converged {
            report.note(Outcome::NotConverged);
        }
        solved.scale
    }
}
