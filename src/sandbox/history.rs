//! What each copy of the scene has done lately, for the readouts and plots.

use std::collections::VecDeque;

use bevy::prelude::*;

use crate::plugin::{ClothReport, Simulation};
use crate::scene::{Island, Part, Sample, SceneClock, SolverChoice, Spring, Variant, fastest};
use crate::sim::{FastestMode, Outcome};

/// Plots reach this far back, s.
pub const SPAN: f64 = 10.0;
/// Samples are at least this far apart, s, however high the rate.
const LEAST_GAP: f64 = 1.0 / 250.0;
/// How often the fastest mode is found again, in real seconds.
const MODE_INTERVAL: f64 = 0.3;

#[derive(Resource, Default)]
pub struct History {
    pub copies: Vec<Log>,
    /// The ticks since the last frame, and the seconds that their steps took.
    pub frame_cost: (u32, f64),
    /// The spring and its solvers, as they were when these copies started.
    pub spring: Option<(Spring, Vec<Variant>)>,
    modes_found_at: Option<f64>,
}

#[derive(Default)]
pub struct Log {
    pub samples: VecDeque<Sample>,
    /// Those after the moment that the timeline shows.
    ahead: VecDeque<Sample>,
    pub mode: FastestMode,
    pub blow_up: Option<BlowUp>,
}

pub struct BlowUp {
    pub solver: SolverChoice,
    pub reason: String,
    /// Real seconds since.
    pub age: f32,
}

impl History {
    pub fn new(copies: usize, spring: Option<(Spring, Vec<Variant>)>) -> Self {
        Self { copies: (0..copies).map(|_| Log::default()).collect(), spring, ..default() }
    }

    /// By copy, from a tick that ended at `clock`; `None` for one that took no step in it.
    pub fn latest_samples(&self, clock: f64, islands: &Query<(&Part, Island)>) -> Vec<Option<Sample>> {
        let sample = |copy: usize| {
            let own = islands.iter().filter(move |(part, _)| part.copy == copy).map(|(_, island)| island);
            Sample::take(own, clock, self.spring.as_ref().map(|&(spring, _)| spring))
        };
        (0..self.copies.len()).map(sample).collect()
    }

    /// For a scene that has been taken to a calm moment at `time`.
    pub fn go_to(&mut self, time: f64) {
        for Log { samples, ahead, blow_up, .. } in &mut self.copies {
            samples.append(ahead);
            *ahead = samples.split_off(samples.partition_point(|sample| sample.time <= time));
            *blow_up = None;
        }
    }

    /// Whether there is nothing left to run.
    pub fn has_all_blown_up(&self) -> bool {
        self.copies.iter().all(|log| log.blow_up.is_some())
    }
}

impl Log {
    /// The samples of the last quarter second, newest first, over which readouts are steadied.
    pub fn recent(&self) -> impl Iterator<Item = &Sample> + Clone {
        let now = self.samples.back().map_or(0.0, |sample| sample.time);
        self.samples.iter().rev().take_while(move |sample| sample.time > now - 0.25)
    }

    pub fn recent_mean(&self, value: impl Fn(&Sample) -> f64) -> f64 {
        let stepped = self.recent().filter(|sample| sample.report.substeps > 0);
        stepped.clone().map(value).fold(0.0, |sum, value| sum + value) / stepped.count().max(1) as f64
    }
}

pub fn record(clock: Res<SceneClock>, mut history: ResMut<History>, islands: Query<(&Part, Island)>) {
    if clock.time < 0.0 {
        return;
    }
    let samples = history.latest_samples(clock.time, &islands);
    let History { copies, frame_cost, .. } = &mut *history;
    frame_cost.0 += 1;
    for (log, sample) in copies.iter_mut().zip(samples) {
        let Some(sample) = sample else { continue };
        frame_cost.1 += sample.report.times.total.as_secs_f64();
        match log.samples.back_mut() {
            _ if sample.report.outcome >= Outcome::Diverged => {}
            // The sample is dropped, but a bad outcome is noted on the one before.
            Some(last) if sample.time - last.time < LEAST_GAP => last.report.note(sample.report.outcome),
            _ => {
                log.ahead.clear();
                log.samples.push_back(sample);
            }
        }
        while log.samples.pop_front_if(|oldest| oldest.time < sample.time - SPAN).is_some() {}
    }
}

/// Finds each copy's fastest mode, in calm states only: an exploding cloth's modes say nothing about the step that it needed.
pub fn watch_modes(
    real: Res<Time<Real>>,
    mut history: ResMut<History>,
    mut islands: Query<(&Part, &mut Simulation, &ClothReport)>,
) {
    let now = real.elapsed_secs_f64();
    if history.modes_found_at.is_some_and(|then| now - then < MODE_INTERVAL) {
        return;
    }
    history.modes_found_at = Some(now);
    for (copy, log) in history.copies.iter_mut().enumerate().filter(|(_, log)| log.blow_up.is_none()) {
        let calm = islands.iter_mut().filter(|(part, _, report)| part.copy == copy && report.max_stretch < 1.0);
        let modes = calm.map(|(_, mut simulation, _)| simulation.solver.latest_fastest_mode());
        log.mode = fastest(modes).unwrap_or(log.mode);
    }
}
