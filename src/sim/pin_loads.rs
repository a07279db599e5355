//! The force that the cloth puts on each pin.
//!
//! In an implicit step it is what is left over in the pin's row of the linear system, once that is solved. Forces evaluated
//! afresh at the end would include the threads' false stretch, and would not add up to the change of momentum.

use super::linear::{Block, Vec3a};

#[derive(Clone, Default)]
pub struct PinLoads {
    /// Whether the step keeps account of forces, on obstacles too.
    pub is_on: bool,
    /// The blocks of the pinned rows before they are cut out: the pinned row, the column, and the block.
    pub cut: Vec<(usize, usize, Block)>,
    /// By row: the force in this substep, N, and the impulse in the earlier ones, N·s.
    pub forces: Vec<Vec3a>,
    pub impulses: Vec<Vec3a>,
    /// The pinned rows, each once. Empty unless it is on.
    rows: Vec<usize>,
}

impl PinLoads {
    pub fn start_step(&mut self, is_on: bool, pinned: &[u32], rows: usize) {
        self.is_on = is_on;
        self.rows.clear();
        if is_on {
            self.rows.extend(pinned.iter().map(|&row| row as usize));
            self.rows.sort_unstable();
            self.rows.dedup();
        }
        for by_row in [&mut self.forces, &mut self.impulses] {
            by_row.clear();
            by_row.resize(if is_on { rows } else { 0 }, Vec3a::ZERO);
        }
    }

    /// Before a solve: notes the right-hand side of the pinned rows.
    pub fn note_rhs(&mut self, rhs: &[Vec3a], tau: f32) {
        self.rows.iter().for_each(|&row| self.forces[row] = rhs[row] * tau.recip());
    }

    /// After it: takes off what the solution `delta` has relieved.
    pub fn note_solution(&mut self, delta: &[Vec3a], tau: f32) {
        self.cut.iter().for_each(|&(pin, column, block)| self.forces[pin] -= block * delta[column] * tau.recip());
    }

    /// Adds a `share` of the `force` on each row.
    pub fn add_share(&mut self, force: &[Vec3a], share: f32) {
        self.rows.iter().for_each(|&row| self.forces[row] += force[row] * share);
    }

    pub fn finish_substep(&mut self, h: f32) {
        self.rows.iter().for_each(|&row| self.impulses[row] += std::mem::take(&mut self.forces[row]) * h);
    }
}
