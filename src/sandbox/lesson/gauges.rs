//! The figures on the tour's card, read from the running scene.

use std::f64::consts::TAU;

use crate::sandbox::history::Log;
use crate::scene::{Sample, SolverChoice, Spring};
use crate::sim::{Outcome, growth};
use crate::units::{brief, duration, figure, percent};

/// A share of the energy under this is shown as none. The spring's `f32` state cannot follow it much further.
const LEAST_SHARE: f64 = 1e-5;

/// One copy of the running scene.
pub struct Subject<'a> {
    pub solver: SolverChoice,
    pub log: &'a Log,
    pub spring: Option<Spring>,
}

pub struct Gauge {
    pub name: &'static str,
    /// `None` while there is nothing to read.
    pub read: fn(&Subject) -> Option<f64>,
    pub text: fn(f64) -> String,
}

impl Subject<'_> {
    fn h(&self) -> f64 {
        self.solver.substep(&self.log.mode)
    }

    fn h_omega(&self) -> f64 {
        self.h() * self.log.mode.frequency
    }

    /// Of the spring's energy at the start.
    fn share_of_energy(&self, sample: &Sample) -> Option<f64> {
        let Spring { oscillator, x0, v0 } = self.spring?;
        let start = 0.5 * (f64::from(oscillator.stiffness) * x0 * x0 + f64::from(oscillator.mass) * v0 * v0);
        (start > 0.0).then(|| sample.report.energy() / start)
    }

    /// Over the first second, which is the same motion in every run, however long that is watched.
    fn early_mean(&self, value: impl Fn(&Sample) -> f64) -> Option<f64> {
        let steps = self.log.samples.iter().filter(|sample| sample.time <= 1.0 && sample.report.solves > 0);
        let count = steps.clone().count();
        (count > 0).then(|| steps.map(value).sum::<f64>() / count as f64)
    }
}

fn times(factor: f64) -> String {
    format!("× {}", figure(factor))
}

pub const STEP: Gauge = Gauge { name: "Step h", read: |it| Some(it.h()), text: duration };

pub const STABLE_STEP: Gauge = Gauge {
    name: "Longest stable h",
    read: |it| Some(it.log.mode.stable_step(it.solver.settings.integrator)),
    text: |step| if step.is_finite() { duration(step) } else { "any".into() },
};

pub const SUBSTEPS: Gauge =
    Gauge { name: "Substeps", read: |it| Some(it.solver.substeps(&it.log.mode).into()), text: brief };

pub const OMEGA: Gauge = Gauge { name: "ω, rad/s", read: |it| Some(it.log.mode.frequency), text: figure };

pub const H_OMEGA: Gauge = Gauge { name: "hω", read: |it| Some(it.h_omega()), text: figure };

pub const VIBRATIONS: Gauge = Gauge { name: "Vibrations in a step", read: |it| Some(it.h_omega() / TAU), text: figure };

pub const GROWTH: Gauge = Gauge {
    name: "Fastest mode, each step",
    read: |it| Some(growth(it.solver.settings.integrator, it.log.mode.eigenvalue() * it.h())),
    text: times,
};

pub const EULER_FACTOR: Gauge =
    Gauge { name: "1 + h²ω²", read: |it| Some(1.0 + it.h_omega().powi(2)), text: figure };

/// The geometric mean since the start, for as long as there was energy to measure.
pub const ENERGY_FACTOR: Gauge = Gauge {
    name: "Energy, each step",
    read: |it| {
        let mut shares =
            it.log.samples.iter().rev().filter_map(|sample| Some((sample.time, it.share_of_energy(sample)?)));
        let (time, share) = shares.find(|&(time, share)| time > 0.0 && share > LEAST_SHARE)?;
        Some(share.powf(it.h() / time))
    },
    text: times,
};

pub const ENERGY_LEFT: Gauge = Gauge {
    name: "Energy left",
    read: |it| it.share_of_energy(it.log.samples.back()?),
    text: |share| percent(if share < LEAST_SHARE { 0.0 } else { share }),
};

pub const ENERGY_LOST: Gauge = Gauge {
    name: "Energy lost",
    read: |it| Some(it.log.samples.front()?.report.energy() - it.log.samples.back()?.report.energy()),
    text: |joules| format!("{joules:.3} J"),
};

pub const LARGEST_ERROR: Gauge = Gauge {
    name: "Largest error so far",
    read: |it| {
        let errors = it.log.samples.iter().filter_map(|sample| sample.spring);
        errors.map(|[(x, _), (exact, _)]| (x - exact).abs()).reduce(f64::max)
    },
    text: |metres| format!("{} mm", figure(1e3 * metres)),
};

pub const ITERATIONS: Gauge = Gauge {
    name: "Iterations a step, first second",
    read: |it| it.early_mean(|sample| sample.report.cg_iterations.into()),
    text: |mean| format!("{mean:.0}"),
};

pub const UNCONVERGED: Gauge = Gauge {
    name: "Not converged, first second",
    read: |it| it.early_mean(|sample| f64::from(sample.report.outcome == Outcome::NotConverged)),
    text: |share| format!("{:.0}%", 100.0 * share),
};
