//! An animation whose end runs smoothly into its start.
//!
//! The scene is run twice, and only the second pass is written, so the cloth is already in its stride. The last frames
//! fade into those that ended the first pass, which are the very ones that led up to the first frame.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use bevy::prelude::Vec3;

use super::{Frame, Output, WriteError};

/// The fade takes this many steps, or half of the loop if that is less.
const LONGEST_FADE: u64 = 60;

pub struct Looped {
    output: Box<dyn Output>,
    path: PathBuf,
    /// In one pass.
    steps: u64,
    /// The number of the next frame, from the start of the first pass.
    step: u64,
    /// The time at which the second pass began.
    start: Option<f64>,
    lead_in: VecDeque<Vec<Vec3>>,
}

impl Looped {
    pub fn new(output: Box<dyn Output>, path: &Path, steps: u64) -> Self {
        Self { output, path: path.into(), steps, step: 0, start: None, lead_in: VecDeque::new() }
    }
}

impl Output for Looped {
    fn wants_vertices(&self) -> bool {
        true
    }

    fn record(&mut self, frame: &Frame) -> Result<(), WriteError> {
        let (step, fade) = (self.step, LONGEST_FADE.min(self.steps.div_ceil(2)));
        self.step += 1;
        if (self.steps + 1 - fade..=self.steps).contains(&step) {
            self.lead_in.push_back(frame.vertices.into());
        }
        if step < self.steps {
            return Ok(());
        }
        let (time, steps_left) = (frame.time - *self.start.get_or_insert(frame.time), 2 * self.steps - step);
        let Some(mut faded) = (steps_left < fade).then(|| self.lead_in.pop_front()).flatten() else {
            return self.output.record(&Frame { time, ..*frame });
        };
        let share = steps_left as f32 / fade as f32;
        let share = share * share * (3.0 - 2.0 * share);
        faded.iter_mut().zip(frame.vertices).for_each(|(earlier, &now)| *earlier += (now - *earlier) * share);
        self.output.record(&Frame { time, vertices: &faded, ..*frame })
    }

    fn finish(self: Box<Self>) -> Result<(), WriteError> {
        match self.start {
            Some(_) => self.output.finish(),
            None => Err(WriteError::new(&self.path, "the run stopped in its first pass, before the loop began")),
        }
    }
}
