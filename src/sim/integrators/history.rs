//! What a step remembers of its own start, and of the step before it.

use crate::sim::linear::Vec3a;
use crate::sim::system::State;
use crate::sim::threads;

/// A state, with the length of each spring and the angle of each bend.
#[derive(Clone)]
pub struct Snapshot {
    pub state: State,
    pub lengths: Vec<f32>,
}

#[derive(Clone)]
pub struct History {
    /// At the start of this step, and of the one before.
    pub start: Snapshot,
    pub earlier: Snapshot,
    /// The length of the last step, while the next may build on it.
    pub last_step: Option<f32>,
    /// Its whole change of velocity: CG's guess at the next.
    pub last_change: Vec<Vec3a>,
    /// Energy that the guard lets a step gain, J.
    pub reserve: f64,
    /// How many parts the last substep was taken in.
    pub parts: u32,
    /// Whether the cloth has been torn or cut, and no step has been solved since.
    pub is_released: bool,
}

impl Snapshot {
    pub fn zero(rows: usize, lengths: usize) -> Self {
        Self { state: State::zero(rows), lengths: vec![0.0; lengths] }
    }

    pub fn copy_from(&mut self, state: &State, lengths: &[f32]) {
        self.state.copy_from(state);
        self.lengths.copy_from_slice(lengths);
    }
}

impl History {
    pub fn new(rows: usize, lengths: usize) -> Self {
        let [start, earlier] = std::array::from_fn(|_| Snapshot::zero(rows, lengths));
        Self {
            start,
            earlier,
            last_step: None,
            last_change: vec![Vec3a::ZERO; rows],
            reserve: f64::INFINITY,
            parts: 1,
            is_released: false,
        }
    }

    pub fn forget(&mut self) {
        (self.last_step, self.reserve, self.parts) = (None, f64::INFINITY, 1);
        self.last_change.fill(Vec3a::ZERO);
    }

    /// After a step that ended in `state`. `step` is its length, if the next may build on it.
    pub fn record(&mut self, state: &State, step: Option<f32>) {
        threads::fill(&mut self.last_change, &|rows, changes| {
            rows.zip(changes).for_each(|(row, change)| *change = state.v[row] - self.start.state.v[row]);
        });
        std::mem::swap(&mut self.start, &mut self.earlier);
        self.last_step = step;
    }
}
