//! What the animated formats share. A frame is every source vertex in the source's order, cloth after cloth.

use bevy::prelude::Vec3;

use super::{Frame, Output, WriteError};
use crate::scene::{ClothEntry, Scene};

/// A frame this near a step is at that step, s.
const SAME_TIME: f64 = 1e-9;

/// The cloths of every copy, in the order of a frame's vertices.
pub fn all_cloths(scene: &Scene) -> Vec<ClothEntry> {
    scene.all_cloths().map(|(_, cloth)| cloth.clone()).collect()
}

/// The vertices in a frame.
pub fn vertex_count(scene: &Scene) -> usize {
    scene.all_cloths().map(|(_, cloth)| cloth.mesh.shape.vertices().len()).sum()
}

/// The frames of a whole run, the initial state included.
pub fn frame_count(scene: &Scene, fps: Option<f64>) -> u64 {
    1 + fps.map_or(scene.steps(), |fps| ((scene.steps() as f64 / scene.solver.rate + SAME_TIME) * fps) as u64)
}

/// Fails if the cloth is no longer the one that a file was opened for.
pub fn check_vertex_count(vertices: &[Vec3], expected: usize) -> std::io::Result<()> {
    match vertices.len() {
        count if count == expected => Ok(()),
        count => Err(std::io::Error::other(format!("a frame has {count} vertices, and the scene had {expected}"))),
    }
}

/// Takes frames one at a time, and keeps none.
pub trait Animation {
    fn add(&mut self, vertices: &[Vec3]) -> Result<(), WriteError>;
    fn close(self) -> Result<(), WriteError>;
}

/// Feeds an animation every step, or else frames at `fps` on straight lines between the steps.
pub struct Resampled<A> {
    pub animation: A,
    fps: Option<f64>,
    frames: u64,
    /// The time of the first step recorded, which is frame 0.
    start: Option<f64>,
    previous: (f64, Vec<Vec3>),
}

impl<A> Resampled<A> {
    pub fn new(animation: A, fps: Option<f64>) -> Self {
        Self { animation, fps, frames: 0, start: None, previous: (0.0, Vec::new()) }
    }
}

impl<A: Animation> Output for Resampled<A> {
    fn wants_vertices(&self) -> bool {
        true
    }

    fn record(&mut self, frame: &Frame) -> Result<(), WriteError> {
        let Some(fps) = self.fps else { return self.animation.add(frame.vertices) };
        let time = frame.time - *self.start.get_or_insert(frame.time);
        let (before_time, before) = &mut self.previous;
        loop {
            let early_by = time - self.frames as f64 / fps;
            if early_by < -SAME_TIME {
                break;
            } else if early_by < SAME_TIME {
                self.animation.add(frame.vertices)?;
            } else {
                let back = (early_by / (time - *before_time)) as f32;
                // In this form a vertex that has not moved keeps its exact place.
                let between: Vec<Vec3> =
                    frame.vertices.iter().zip(&*before).map(|(&now, &then)| now + (then - now) * back).collect();
                self.animation.add(&between)?;
            }
            self.frames += 1;
        }
        *before_time = time;
        frame.vertices.clone_into(before);
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<(), WriteError> {
        self.animation.close()
    }
}

/// Numbers as the binary formats hold them, whatever this machine's byte order.
pub fn write_floats(out: &mut dyn std::io::Write, values: &[f32]) -> std::io::Result<()> {
    let bytes: Vec<[u8; 4]> = values.iter().map(|value| value.to_le_bytes()).collect();
    out.write_all(bytes.as_flattened())
}
