//! What each copy of the scene has done lately, for the readouts and plots.

use std::collections::VecDeque;

use bevy::prelude::*;

use super::blow_up::BlowUp;
use crate::export::Sample;
use crate::plugin::{ClothBody, ClothReport, Positions, Simulation, Velocities};
use crate::scene::{Part, SceneClock, Spring, combine};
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
    /// As it was when these copies started.
    pub spring: Option<Spring>,
    modes_found_at: Option<f64>,
}

#[derive(Default)]
pub struct Log {
    pub samples: VecDeque<Sample>,
    pub mode: FastestMode,
    pub blow_up: Option<BlowUp>,
}

impl History {
    pub fn new(copies: usize) -> Self {
        Self { copies: (0..copies).map(|_| Log::default()).collect(), ..default() }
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
        stepped.clone().map(value).sum::<f64>() / stepped.count().max(1) as f64
    }
}

type Island<'a> = (&'a Part, &'a Simulation, Ref<'a, ClothReport>, &'a ClothBody, &'a Positions, &'a Velocities);

pub fn record(clock: Res<SceneClock>, mut history: ResMut<History>, islands: Query<Island>) {
    let History { copies, frame_cost, spring, .. } = &mut *history;
    frame_cost.0 += 1;
    for (copy, log) in copies.iter_mut().enumerate() {
        let own = || islands.iter().filter(move |(part, ..)| part.copy == copy);
        let Some((.., body, x, v)) = own().find(|(_, _, report, ..)| report.is_changed()) else { continue };
        let report = combine(own().map(|(_, simulation, report, ..)| (simulation, report.into_inner())));
        frame_cost.1 += report.times.total.as_secs_f64();
        let time = clock.0 + body.lead;
        if report.outcome == Outcome::Diverged || log.samples.back().is_some_and(|last| time - last.time < LEAST_GAP) {
            continue;
        }
        let spring = spring.map(|spring| [(x[1].x.into(), v[1].x.into()), spring.exact(time)]);
        log.samples.push_back(Sample { time, report, spring });
        while log.samples.pop_front_if(|oldest| oldest.time < time - SPAN).is_some() {}
    }
}

/// Only in calm states: an exploding cloth's modes say nothing about the step that it needed.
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
        log.mode = modes.max_by(|a, b| a.frequency.total_cmp(&b.frequency)).unwrap_or(log.mode);
    }
}
