//! The files that a run writes. Each appears whole under its name, or not at all.

mod animation;
mod bodies;
pub mod chart;
mod file;
mod format;
mod glb;
mod looped;
mod obj;
mod pictures;
mod plots;
mod point_cache;
pub mod poses;
mod sequence;
mod subdivided;
pub mod table;
mod targets;
mod tearable;
mod thinned;

use std::sync::Arc;

use bevy::prelude::{Transform, Vec3};

use crate::scene::Sample;
use crate::sim::Model;
pub use animation::{Animation, Resampled};
pub use bodies::{WithBodies, bodies};
pub use file::{PendingFile, WriteError, exit_without_leftovers};
pub use format::{Detail, Format};
pub use looped::Looped;
pub use pictures::{GIF_SIZE, MAX_GIF_FPS, PNG_SIZE, gif_fps};
pub use sequence::{NUMBER_MARK, Pattern};
pub use targets::{check_run, check_targets};
pub use tearable::Tearable;
pub use thinned::Thinned;

/// The whole scene at one step.
pub struct Frame<'a> {
    pub time: f64,
    /// By copy; `None` if it has diverged, or took no step.
    pub samples: &'a [Option<Sample>],
    /// Empty unless some output [wants them](Output::wants_vertices).
    pub vertices: &'a [Vec3],
    /// Of each cloth of each copy, for a [`Tearable`]. They say which vertices tears and cuts have added.
    pub models: &'a [Arc<Model>],
    /// Each collider with mass, copy after copy, with no scale and no copy's offset. [`WithBodies`] reads them.
    pub bodies: &'a [Transform],
}

/// Dropped unfinished, an output leaves nothing behind and replaces nothing.
pub trait Output {
    fn wants_vertices(&self) -> bool {
        false
    }
    fn record(&mut self, frame: &Frame) -> Result<(), WriteError>;
    /// Gives the file its name. It is valid however few frames were recorded, from one up.
    fn finish(self: Box<Self>) -> Result<(), WriteError>;
}
