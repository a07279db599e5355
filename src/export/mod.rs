//! The files that a run writes. Each appears whole under its name, or not at all.

pub mod chart;
mod file;
mod geometry;
mod plots;
pub mod table;

use std::path::{Path, PathBuf};

use bevy::prelude::Vec3;

use crate::scene::{InputError, Sample, Scene};
pub use file::{PendingFile, WriteError};

/// A run that would write more than this to one output is refused, in bytes.
const MAX_OUTPUT_SIZE: f64 = 50e9;

/// The whole scene at one step.
pub struct Frame<'a> {
    pub time: f64,
    /// By copy; `None` if it has diverged, or took no step.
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
            Self::Svg => Box::new(plots::RunPlots::create(path, scene)?),
        })
    }
}

/// Refuses an output that would replace another output, or a file that the scene was read from.
pub fn check_targets(paths: &[PathBuf], scene: &Scene) -> Result<(), InputError> {
    let inputs: Vec<PathBuf> = scene.files.iter().filter_map(|file| file.canonicalize().ok()).collect();
    for (index, path) in paths.iter().enumerate() {
        let refuse = |cause| Err(InputError::new(format!("--out {}", path.display()), cause));
        if paths[..index].contains(path) {
            return refuse("given twice");
        }
        if path.canonicalize().is_ok_and(|path| inputs.contains(&path)) {
            return refuse("the scene reads this file, and it would be lost; choose another name");
        }
    }
    Ok(())
}
