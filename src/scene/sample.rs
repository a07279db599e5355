//! What is measured of a copy of a scene, in the window and without one alike.

use super::Spring;
use crate::plugin::{ClothBody, ClothReport, Positions, Simulation, Velocities};
use crate::sim::{FastestMode, StepReport};

/// More stretch than this is an explosion, which in a plot would flatten every other curve.
pub const EXPLODING: f32 = 3.0;

/// One copy of a scene at one step.
#[derive(Clone, Copy)]
pub struct Sample {
    /// The copy's own, which is ahead of the clock if its rate is lower.
    pub time: f64,
    pub report: StepReport,
    /// Of the steps since the last sample, in the island that had most. A copy that is faster than its scene takes several.
    pub split_steps: u32,
    pub limited_steps: u32,
    pub unconverged_steps: u32,
    /// The spring's `(x, v)`, simulated and then exact.
    pub spring: Option<[(f64, f64); 2]>,
}

/// The components of an island's first cloth.
pub type Island<'a> = (&'a Simulation, &'a ClothReport, &'a ClothBody, &'a Positions, &'a Velocities);

impl Sample {
    /// From a copy's islands after a tick that ended at `clock`; `None` if none of them stepped in it.
    pub fn take<'a>(
        islands: impl Iterator<Item = Island<'a>> + Clone,
        clock: f64,
        spring: Option<Spring>,
    ) -> Option<Self> {
        let (.., body, x, v) = islands.clone().find(|(simulation, ..)| simulation.tally.has_news)?;
        let (time, simulations) = (clock + body.lead, islands.clone().map(|(simulation, ..)| simulation));
        Some(Self {
            time,
            report: combine(islands.map(|(simulation, report, ..)| (simulation, report))),
            split_steps: simulations.clone().map(|simulation| simulation.tally.split).max()?,
            limited_steps: simulations.clone().map(|simulation| simulation.tally.limited).max()?,
            unconverged_steps: simulations.map(|simulation| simulation.tally.unconverged).max()?,
            spring: spring.map(|spring| [(x[1].x.into(), v[1].x.into()), spring.exact(time)]),
        })
    }
}

/// The fastest of several islands' modes.
pub fn fastest(modes: impl Iterator<Item = FastestMode>) -> Option<FastestMode> {
    modes.max_by(|a, b| a.frequency.total_cmp(&b.frequency))
}

/// One report for several islands.
fn combine<'a>(islands: impl Iterator<Item = (&'a Simulation, &'a ClothReport)>) -> StepReport {
    let weighed = islands.map(|(simulation, report)| (simulation.solver.thread_count() as f32, **report));
    let total = weighed.reduce(|(threads, sum), (more, report)| {
        let both = StepReport {
            kinetic: sum.kinetic + report.kinetic,
            potential: sum.potential + report.potential,
            elastic: sum.elastic + report.elastic,
            mean_stretch: (sum.mean_stretch * threads + report.mean_stretch * more) / (threads + more),
            max_stretch: sum.max_stretch.max(report.max_stretch),
            contacts: sum.contacts + report.contacts,
            crossings: sum.crossings + report.crossings,
            substeps: sum.substeps.max(report.substeps),
            parts: sum.parts.max(report.parts),
            ..sum.with_costs_of(&report)
        };
        (threads + more, both)
    });
    total.map(|(_, report)| report).unwrap_or_default()
}
