//! The files that a run writes. Each appears whole under its name, or not at all.

pub mod chart;
mod file;
mod geometry;
pub mod table;

use std::path::{Path, PathBuf};

use bevy::prelude::Vec3;

use crate::methods::{EXACT_COLOUR, describe};
use crate::scene::{Headless, InputError, Scene, Variant};
use crate::sim::StepReport;
use chart::{Chart, Series};
pub use file::{PendingFile, WriteError};

/// A run that would write more than this to one output is refused, in bytes.
const MAX_OUTPUT_SIZE: f64 = 50e9;
/// A plot keeps at most about this many points of a run.
const PLOT_POINTS: u64 = 4000;

/// One copy of a scene at one step.
#[derive(Clone, Copy)]
pub struct Sample {
    pub time: f64,
    pub report: StepReport,
    /// The spring's `(x, v)`, simulated and then exact.
    pub spring: Option<[(f64, f64); 2]>,
}

impl Sample {
    pub fn take(run: &Headless, scene: &Scene, copy: usize) -> Self {
        let spring = scene.spring.map(|spring| [run.bob(copy), spring.exact(run.time())]);
        Self { time: run.time(), report: run.report(copy), spring }
    }
}

/// The whole scene at one step.
pub struct Frame<'a> {
    pub time: f64,
    /// By copy; `None` once it has diverged.
    pub samples: &'a [Option<Sample>],
    /// Empty unless some output [wants them](Output::wants_vertices).
    pub vertices: &'a [Vec3],
}

pub trait Output {
    fn wants_vertices(&self) -> bool {
        false
    }
    fn record(&mut self, frame: &Frame) -> Result<(), WriteError>;
    fn finish(self: Box<Self>) -> Result<(), WriteError>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Csv,
    Obj,
    Pc2,
    Svg,
}

impl Format {
    const NAMED: [(&str, Self); 4] = [("csv", Self::Csv), ("obj", Self::Obj), ("pc2", Self::Pc2), ("svg", Self::Svg)];

    /// By the extension, which must be one of `allowed`.
    pub fn of(path: &Path, allowed: &[Self]) -> Result<Self, InputError> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let choices = Self::NAMED.into_iter().filter(|(_, format)| allowed.contains(format));
        choices.clone().find(|(name, _)| *name == extension).map(|(_, format)| format).ok_or_else(|| {
            let names: Vec<String> = choices.map(|(name, _)| format!(".{name}")).collect();
            InputError::new(
                format!("--out {}", path.display()),
                format!("the name must end in one of: {}", names.join(", ")),
            )
        })
    }

    /// The format of an output of `scene`, if it can have one by this name.
    pub fn for_run(path: &Path, scene: &Scene, fps: Option<f64>) -> Result<Self, InputError> {
        let cloth_formats = [Self::Csv, Self::Obj, Self::Pc2, Self::Svg];
        let format = Self::of(path, if scene.spring.is_some() { &[Self::Csv, Self::Svg] } else { &cloth_formats })?;
        let copies = scene.copies().len() as f64;
        let vertices = copies * scene.cloths.iter().map(|cloth| cloth.source.vertex_count() as f64).sum::<f64>();
        let frames = scene.seconds * fps.unwrap_or(scene.solver.rate);
        let size = match format {
            Self::Csv => 150.0 * copies * scene.steps() as f64,
            Self::Pc2 => 12.0 * vertices * frames,
            Self::Obj if geometry::is_sequence(path) => 100.0 * vertices * frames,
            Self::Obj | Self::Svg => 0.0,
        };
        if size > MAX_OUTPUT_SIZE {
            let cause =
                format!("this would take about {:.0} GB, over the limit of {} GB", size / 1e9, MAX_OUTPUT_SIZE / 1e9);
            return Err(InputError::new(format!("--out {}", path.display()), cause));
        }
        Ok(format)
    }

    /// Fails at once if the place cannot be written. `fps` applies to a point cache or a sequence.
    pub fn open(self, path: &Path, scene: &Scene, fps: Option<f64>) -> Result<Box<dyn Output>, WriteError> {
        Ok(match self {
            Self::Csv => Box::new(table::StepTable::create(path, scene)?),
            Self::Obj if geometry::is_sequence(path) => {
                Box::new(geometry::Resampled::new(geometry::ObjSequence::new(path, scene)?, fps))
            }
            Self::Obj => Box::new(geometry::FinalObj::create(path, scene)?),
            Self::Pc2 => Box::new(geometry::Resampled::new(geometry::PointCache::create(path)?, fps)),
            Self::Svg => Box::new(RunPlots {
                file: PendingFile::create(path)?,
                title: scene.name.clone(),
                copies: scene.copies().into_iter().map(|variant| (variant, Vec::new())).collect(),
                stride: scene.steps() / PLOT_POINTS + 1,
                seen: 0,
            }),
        })
    }
}

/// Refuses an output that names another output, which would silently replace it.
pub fn check_distinct(paths: &[PathBuf]) -> Result<(), InputError> {
    match paths.iter().enumerate().find(|(index, path)| paths[..*index].contains(path)) {
        Some((_, path)) => Err(InputError::new(format!("--out {}", path.display()), "given twice")),
        None => Ok(()),
    }
}

/// Plots of the table's columns.
struct RunPlots {
    file: PendingFile,
    title: String,
    copies: Vec<(Variant, Vec<Sample>)>,
    stride: u64,
    seen: u64,
}

impl Output for RunPlots {
    fn record(&mut self, frame: &Frame) -> Result<(), WriteError> {
        if self.seen.is_multiple_of(self.stride) {
            self.copies.iter_mut().zip(frame.samples).for_each(|((_, samples), sample)| samples.extend(sample));
        }
        self.seen += 1;
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<(), WriteError> {
        let each = |value: fn(&Sample) -> f64| -> Vec<Series> {
            let line = |(variant, samples): &(Variant, Vec<Sample>)| {
                let colour = describe(variant.solver.settings.integrator).colour;
                Series::line(variant.title(), colour, samples.iter().map(|sample| (sample.time, value(sample))))
            };
            self.copies.iter().map(line).collect()
        };
        let longest = self.copies.iter().map(|(_, samples)| samples).max_by_key(|samples| samples.len());
        let extra = |label: &str, colour, value: fn(&Sample) -> f64| {
            Series::line(label, colour, longest.into_iter().flatten().map(|sample| (sample.time, value(sample))))
        };
        let with = |series: Vec<Series>, more: Vec<Series>| series.into_iter().chain(more).collect();
        let energy = each(|sample| sample.report.energy());
        let charts = if longest.and_then(|samples| samples.first()).is_some_and(|sample| sample.spring.is_some()) {
            fn part(sample: &Sample, which: usize) -> (f64, f64) {
                sample.spring.unwrap_or_default()[which]
            }
            vec![
                Chart::over_time(
                    "x (m)",
                    with(each(|s| part(s, 0).0), vec![extra("exact", EXACT_COLOUR, |s| part(s, 1).0)]),
                ),
                Chart::over_time(
                    "v (m/s)",
                    with(each(|s| part(s, 0).1), vec![extra("exact", EXACT_COLOUR, |s| part(s, 1).1)]),
                ),
                Chart::over_time("x − exact (m)", each(|s| part(s, 0).0 - part(s, 1).0)),
                Chart::over_time("energy (J)", energy),
            ]
        } else {
            let kinds = vec![
                extra("kinetic", [40, 40, 40], |sample| sample.report.kinetic),
                extra("potential", [140, 100, 60], |sample| sample.report.potential),
                extra("elastic", [150, 150, 150], |sample| sample.report.elastic),
            ];
            vec![
                Chart::over_time("energy (J)", with(energy, if self.copies.len() == 1 { kinds } else { Vec::new() })),
                Chart::over_time("CG iterations", each(|sample| sample.report.cg_iterations.into())),
                Chart::over_time("mean stretch (%)", each(|sample| f64::from(sample.report.mean_stretch) * 100.0)),
                Chart::over_time("max stretch (%)", each(|sample| f64::from(sample.report.max_stretch) * 100.0)),
                Chart::over_time("residual", each(|sample| sample.report.residual.into())),
            ]
        };
        chart::write(self.file, &self.title, &charts)
    }
}
