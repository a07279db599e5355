//! Adds up a run's steps.

use std::time::Duration;

use crate::scene::Sample;
use crate::sim::Outcome;
use crate::units::{count, duration};

/// One copy's run so far.
pub struct Tally {
    pub first: Sample,
    /// The latest that did not diverge.
    pub last: Sample,
    /// Steps a second. A copy with a higher rate than its scene takes several steps for each sample.
    rate: f64,
    samples: u64,
    /// The costs of all steps.
    pub substeps: u64,
    pub cg_iterations: u64,
    time: Duration,
    pub split: u64,
    pub limited: u64,
    pub not_converged: u64,
    stretch_sum: f64,
    pub max_stretch: f32,
    pub diverged_at: Option<f64>,
    pub is_interrupted: bool,
}

impl Tally {
    pub fn new(first: Sample, rate: f64) -> Self {
        Self {
            first,
            last: first,
            rate,
            samples: 0,
            substeps: 0,
            cg_iterations: 0,
            time: Duration::ZERO,
            split: 0,
            limited: 0,
            not_converged: 0,
            stretch_sum: 0.0,
            max_stretch: 0.0,
            // It may have diverged while it settled.
            diverged_at: (first.report.outcome >= Outcome::Diverged).then_some(first.time),
            is_interrupted: false,
        }
    }

    /// Gives the sample back unless the copy has diverged.
    pub fn add(&mut self, sample: Sample) -> Option<Sample> {
        let report = sample.report;
        if report.outcome >= Outcome::Diverged {
            self.diverged_at.get_or_insert(sample.time);
            return None;
        }
        self.samples += 1;
        self.split += u64::from(sample.split_steps);
        self.limited += u64::from(sample.limited_steps);
        self.not_converged += u64::from(sample.unconverged_steps);
        self.stretch_sum += f64::from(report.mean_stretch);
        self.max_stretch = self.max_stretch.max(report.max_stretch);
        self.substeps += u64::from(report.substeps);
        self.cg_iterations += u64::from(report.cg_iterations);
        self.time += report.times.total;
        self.last = sample;
        Some(sample)
    }

    pub fn steps(&self) -> u64 {
        (self.last.time * self.rate).round() as u64
    }

    pub fn mean_stretch(&self) -> f64 {
        self.stretch_sum / self.samples.max(1) as f64
    }

    pub fn per_step(&self, total: f64) -> f64 {
        total / self.steps().max(1) as f64
    }

    pub fn seconds_per_step(&self) -> f64 {
        self.per_step(self.time.as_secs_f64())
    }

    pub fn outcome(&self) -> String {
        if let Some(time) = self.diverged_at {
            return format!("diverged at {}", duration(time));
        }
        let flaws = [(self.not_converged, "not converged"), (self.limited, "limited"), (self.split, "split")];
        let flaws = flaws
            .iter()
            .filter(|(steps, _)| *steps > 0)
            .map(|(steps, what)| format!(", {} {what}", count(*steps, "step")));
        format!("{}{}", if self.is_interrupted { "interrupted" } else { "finished" }, flaws.collect::<String>())
    }
}
