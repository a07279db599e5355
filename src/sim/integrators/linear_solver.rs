//! Solves a step's linear system with the chosen preconditioner, and reports how that went.

use crate::sim::bodies::schur::SchurComplement;
use crate::sim::forces::gas::WithGas;
use crate::sim::linear::{BlockMatrix, ConjugateGradient, Layout, Multigrid, Stop, Vec3a};
use crate::sim::report::{Outcome, StepReport, timed};
use crate::sim::settings::{Preconditioner, SolverSettings};
use crate::sim::system::System;

/// How well a linear system is to be solved.
#[derive(Clone, Copy)]
pub enum Aim {
    /// To `leeway` times the tolerance.
    Solve { leeway: f32 },
    /// After a solve that has solved the step already. Its coarse levels serve again, and the tolerance is relative to its `scale`.
    Polish { scale: f64 },
}

#[derive(Clone)]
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

    /// Solves `matrix · delta = rhs` for a step of length `tau` with the pins held, starting from `delta`.
    /// The free bodies' `delta` is solved for as well.
    ///
    /// Returns the square of the size that residuals are relative to: at least that of `rhs`.
    pub fn solve(
        &mut self,
        system: &mut System,
        (settings, tau): (&SolverSettings, f32),
        aim: Aim,
        report: &mut StepReport,
    ) -> f64 {
        let Self { rhs, delta, cg, multigrid } = self;
        let (leeway, least_scale, polishes) = match aim {
            Aim::Solve { leeway } => (leeway, 0.0, false),
            Aim::Polish { scale } => (1.0, scale, true),
        };
        if system.pin_loads.is_on {
            system.keep_pinned_rows(rhs, tau);
        }
        system.hold_pins(rhs, delta);
        system.ties.eliminate(&mut system.bodies.list, rhs);
        timed(&mut report.times.preconditioner, || {
            if settings.preconditioner != Preconditioner::None {
                system.matrix.invert_diagonal();
            }
            if settings.preconditioner == Preconditioner::Multigrid && !polishes {
                multigrid.update(&system.matrix);
            }
        });
        let stop =
            Stop { tolerance: settings.tolerance * leeway, max_iterations: settings.max_iterations, least_scale };
        let System { matrix, ties, bodies, mobility, loads, .. } = system;
        let inner = SchurComplement { matrix, ties, bodies: &mut bodies.list };
        let mut a = WithGas { inner, chambers: &loads.chambers, weight: tau * tau, mobility };
        let solved = timed(&mut report.times.solve, || {
            cg.solve(&mut a, rhs, delta, stop, |r, z| match settings.preconditioner {
                Preconditioner::None => z.copy_from_slice(r),
                Preconditioner::BlockJacobi => matrix.jacobi(r, z),
                Preconditioner::Multigrid => multigrid.apply(matrix, r, z),
            })
        });
        if !(ties.is_empty() && loads.chambers.is_empty()) {
            // The sum of the residual is momentum from nowhere, and a body or a pressure makes the right-hand side large.
            timed(&mut report.times.solve, || cg.balance(&mut a, delta, |row| mobility[row] > 0.0));
        }
        if system.pin_loads.is_on {
            system.ties.substitute(&mut system.bodies.list, delta);
            system.bodies.spread_deltas(|row, change| delta[row] = change);
            system.pin_loads.note_solution(delta, tau);
        }
        report.solves += 1;
        report.cg_iterations += solved.iterations;
        report.residual = report.residual.max(solved.residual);
        if !solved.converged {
            report.note(Outcome::NotConverged);
        }
        solved.scale
    }
}
