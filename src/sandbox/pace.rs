//! Keeps the window alive on a slow machine, by slowing simulated time.

use std::time::Duration;

use bevy::prelude::*;

use super::history::History;
use super::pointer::HasDialog;
use super::session::Session;
use crate::scene::{MAX_RATE, Scene, SceneClock, SolverChoice};
use crate::sim::{FastestMode, Integrator, Substeps};

/// Steps may take this long in a frame, s, or as long as the rest of the frame if that is longer.
const FRAME_BUDGET: f64 = 0.025;
/// A step likely to take longer than this, s, is spread over several frames.
const LONGEST_TICK: f64 = 0.06;
/// Rough seconds for one particle: in one evaluation of the forces, and in one implicit substep.
const EVALUATION_COST: f64 = 1e-7;
const SOLVE_COST: f64 = 8e-7;

#[derive(Resource)]
pub struct Pace {
    /// Simulated seconds for each real one, over the last second or so.
    pub real_time_ratio: f64,
    pub is_stopped: bool,
    /// The seconds between the pictures of a film that is being recorded.
    pub picture_interval: Option<f64>,
    last_clock: f64,
}

impl Default for Pace {
    fn default() -> Self {
        Self { real_time_ratio: 1.0, is_stopped: false, picture_interval: None, last_clock: 0.0 }
    }
}

/// The same substeps in shorter steps, if a whole step would stall the window.
pub fn sliced(scene: &Scene, solver: SolverChoice, mode: &FastestMode) -> SolverChoice {
    let particles: usize =
        scene.cloths.iter().map(|cloth| cloth.proxy_particles().unwrap_or(cloth.model.rest_positions().len())).sum();
    let each = match solver.settings.integrator {
        Integrator::Rk4 => 4.0 * EVALUATION_COST,
        method if method.is_implicit() => SOLVE_COST,
        _ => EVALUATION_COST,
    };
    let substeps = f64::from(solver.substeps(mode));
    // A power of two, so that it does not change with every change of the automatic count.
    let slices = ((substeps * each * particles as f64 / LONGEST_TICK).ceil() as u32).max(1).next_power_of_two();
    let slices = f64::from(slices).min(substeps).min(MAX_RATE / solver.rate);
    let mut sliced = solver;
    if let Substeps::Exactly(count) = &mut sliced.settings.substeps {
        *count = (substeps / slices).ceil() as u32;
        sliced.rate *= substeps / f64::from(*count);
    } else {
        sliced.rate *= slices;
    }
    sliced
}

pub fn regulate(
    (session, has_dialog): (Res<Session>, Res<HasDialog>),
    mut history: ResMut<History>,
    (real, clock): (Res<Time<Real>>, Res<SceneClock>),
    (mut time, mut fixed): (ResMut<Time<Virtual>>, ResMut<Time<Fixed>>),
    mut pace: ResMut<Pace>,
) {
    let (frame, period) = (real.delta_secs_f64(), fixed.timestep());
    let (ticks, spent) = std::mem::take(&mut history.frame_cost);
    let simulated = clock.time - std::mem::replace(&mut pace.last_clock, clock.time);
    // Under a dialog too, so that what is exported is the moment that the user chose.
    let is_stopped = session.is_paused || history.has_all_blown_up() || has_dialog.0;
    pace.is_stopped = is_stopped;
    if !is_stopped && frame > 0.0 && simulated >= 0.0 {
        pace.real_time_ratio += (simulated / frame - pace.real_time_ratio) * (1.0 - (-frame / 0.7).exp());
    }
    time.set_relative_speed(if is_stopped { 0.0 } else { session.speed });
    if is_stopped {
        show_latest_step(&mut fixed);
    }
    if ticks > 0 {
        let affordable = FRAME_BUDGET.max(frame - spent) / (spent / f64::from(ticks)).max(2e-5);
        let longest = affordable.max(1.0) * period.as_secs_f64() / f64::from(session.speed);
        time.set_max_delta(Duration::from_secs_f64(longest.clamp(1e-5, 0.25)));
    }
    // A film gets all its pictures, however slowly they come.
    if let Some(interval) = pace.picture_interval {
        let longest = time.max_delta().min(Duration::from_secs_f64(interval));
        time.set_max_delta(longest);
    }
}

/// Sets the clock so that the latest step is drawn as it is, with no interpolation from the one before.
pub fn show_latest_step(clock: &mut Time<Fixed>) {
    let short = clock.timestep().saturating_sub(clock.overstep());
    clock.accumulate_overstep(short.saturating_sub(Duration::from_nanos(1)));
}
