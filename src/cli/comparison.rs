//! Runs one method against the truth: the exact spring, or a fine-step run of the cloth.

use bevy::prelude::Vec3;
use indicatif::ProgressBar;

use super::interrupt;
use super::tally::Tally;
use crate::export::Thinned;
use crate::scene::{Headless, MAX_RATE, Sample, Scene, SolverChoice};
use crate::sim::{Integrator, SolverSettings};

/// The reference takes this many steps for each of the finest run's.
const REFINEMENT: f64 = 16.0;
/// Cloth is compared at no more than this many moments, which bounds the reference's memory.
const MOST_MOMENTS: f64 = 240.0;

/// The scene's true motion, as well as it is known.
pub struct Truth {
    /// For cloth, the solver of the reference run and how that went.
    pub reference: Option<(SolverChoice, Tally)>,
    /// Seconds between `shapes`.
    interval: f64,
    shapes: Vec<Vec<Vec3>>,
    pub samples: Thinned<Sample>,
}

pub struct Trial {
    pub solver: SolverChoice,
    pub tally: Tally,
    pub samples: Thinned<Sample>,
    /// Time and distance from the truth; for cloth, the root mean square over the vertices.
    pub errors: Vec<(f64, f64)>,
    /// `None` if the run was too short to be compared at all.
    pub worst_error: Option<f64>,
}

impl Trial {
    /// The median, in seconds. One interruption by the system would swamp the mean of the spring's steps.
    pub fn typical_step_time(&self) -> f64 {
        let mut times: Vec<_> = self.samples.iter().skip(1).map(|sample| sample.report.times.total).collect();
        times.sort_unstable();
        times.get(times.len() / 2).map_or(0.0, std::time::Duration::as_secs_f64)
    }
}

/// The solver that stands in for the exact solution of cloth.
pub fn reference_solver(finest_rate: f64) -> SolverChoice {
    let settings =
        SolverSettings { integrator: Integrator::Bdf2, tolerance: 1e-3, max_splits: 0, ..SolverSettings::default() };
    SolverChoice { settings, rate: (REFINEMENT * finest_rate).min(MAX_RATE) }
}

/// Runs `scene` under `solver`, and calls `visit` with the vertices at every multiple of `interval`.
/// `None` if it was interrupted: part of a run cannot be compared with whole ones.
fn play(
    scene: &Scene,
    solver: SolverChoice,
    interval: f64,
    bar: &ProgressBar,
    mut visit: impl FnMut(usize, &[Vec3]),
) -> Option<Trial> {
    let scene = Scene { solver, variants: Vec::new(), ..scene.clone() };
    let mut run = Headless::new(&scene);
    let first = run.first_sample(0);
    let mut trial = Trial {
        solver,
        tally: Tally::new(first, solver.rate),
        samples: Thinned::default(),
        errors: Vec::new(),
        worst_error: None,
    };
    trial.samples.push(first);
    let (mut moment, mut before) = (1, Vec::new());
    for step in 1..=scene.steps() {
        if interrupt::is_requested() {
            return None;
        }
        let is_due = |moment: usize| moment as f64 * interval <= step as f64 / solver.rate + 1e-9;
        if is_due(moment) {
            before = run.vertices(0).collect();
        }
        run.step();
        bar.inc(1);
        let Some(sample) = run.sample(0).and_then(|sample| trial.tally.add(sample)) else {
            bar.inc(scene.steps() - step);
            break;
        };
        trial.worst_error = trial.worst_error.into_iter().chain(spring_error(&sample)).reduce(f64::max);
        trial.samples.push(sample);
        while is_due(moment) {
            let back = ((sample.time - moment as f64 * interval) * solver.rate) as f32;
            visit(moment, &run.vertices(0).zip(&before).map(|(now, &then)| now.lerp(then, back)).collect::<Vec<_>>());
            moment += 1;
        }
    }
    trial.errors.extend(trial.samples.iter().filter_map(|sample| Some((sample.time, spring_error(sample)?))));
    Some(trial)
}

fn spring_error(sample: &Sample) -> Option<f64> {
    sample.spring.map(|[(x, _), (exact, _)]| (x - exact).abs())
}

impl Truth {
    /// `None` if it was interrupted.
    pub fn find(scene: &Scene, [coarsest, finest]: [f64; 2], bar: &ProgressBar) -> Option<Self> {
        if scene.spring.is_some() {
            let samples = Thinned::default();
            return Some(Self { reference: None, interval: f64::INFINITY, shapes: Vec::new(), samples });
        }
        let interval = (scene.seconds * coarsest / MOST_MOMENTS).ceil().max(1.0) / coarsest;
        let mut shapes = Vec::new();
        let run = play(scene, reference_solver(finest), interval, bar, |_, vertices| shapes.push(vertices.to_vec()))?;
        Some(Self { reference: Some((run.solver, run.tally)), interval, shapes, samples: run.samples })
    }

    /// `None` if it was interrupted.
    pub fn judge(&self, scene: &Scene, solver: SolverChoice, bar: &ProgressBar) -> Option<Trial> {
        let mut errors = Vec::new();
        let mut trial = play(scene, solver, self.interval, bar, |moment, vertices| {
            if let Some(truth) = self.shapes.get(moment - 1) {
                let squares: f64 = vertices.iter().zip(truth).map(|(a, &b)| f64::from(a.distance_squared(b))).sum();
                errors.push((moment as f64 * self.interval, (squares / truth.len() as f64).sqrt()));
            }
        })?;
        trial.worst_error = errors.iter().map(|&(_, error)| error).chain(trial.worst_error).reduce(f64::max);
        trial.errors.extend(errors);
        Some(trial)
    }

    /// Energy at the end over energy at the start, both above the lowest potential that the true motion reaches.
    pub fn energy_kept(&self, trial: &Trial) -> Option<f64> {
        let floor = self.samples.iter().map(|sample| sample.report.potential).reduce(f64::min).unwrap_or(0.0);
        let [start, end] = [trial.tally.first, trial.tally.last].map(|sample| sample.report.energy() - floor);
        (start > 1e-9).then(|| end / start)
    }
}

/// The slope of log error against log step, by least squares; `None` without two usable points.
pub fn fitted_order(points: &[(f64, f64)]) -> Option<f64> {
    let logs: Vec<(f64, f64)> =
        points.iter().filter(|(_, error)| *error > 0.0).map(|(step, error)| (step.ln(), error.ln())).collect();
    let mean = logs.iter().map(|(x, _)| x).sum::<f64>() / logs.len() as f64;
    let slope = logs.iter().map(|(x, y)| (x - mean) * y).sum::<f64>()
        / logs.iter().map(|(x, _)| (x - mean).powi(2)).sum::<f64>();
    (logs.len() > 1 && slope.is_finite()).then_some(slope)
}
