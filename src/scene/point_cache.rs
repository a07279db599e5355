//! Reads Point Cache 2: a position for every vertex of a mesh in every frame.

use std::path::{Path, PathBuf};

use bevy::math::Vec3;

use super::InputError;
use super::files::Files;
use super::mesh::{FARTHEST, LIMIT_MB};

const SIGNATURE: &[u8] = b"POINTCACHE2\0";

pub struct PointCache {
    pub path: PathBuf,
    /// Sample after sample.
    points: Vec<Vec3>,
    vertices: usize,
    frames_a_sample: f64,
}

impl PointCache {
    /// For a mesh of this many `vertices`.
    pub fn read(path: &Path, vertices: usize, files: &Files) -> Result<Self, InputError> {
        let (bytes, fail) = (files.bytes(path, LIMIT_MB)?, |cause: String| InputError::new(path.display(), cause));
        let words = bytes.strip_prefix(SIGNATURE).map(|rest| rest.as_chunks::<4>().0);
        let Some(&[_version, count, _start, step, samples, ref data @ ..]) = words else {
            return Err(fail("this is not a PC2 point cache".into()));
        };
        let [count, samples] = [count, samples].map(|word| u32::from_le_bytes(word) as usize);
        if count != vertices {
            return Err(fail(format!(
                "it has {count} points, but the mesh has {vertices} vertices; export the two alike"
            )));
        }
        let held = data.len() / (3 * vertices);
        if samples == 0 || held < samples {
            return Err(fail(format!("it lists {samples} frames and holds {held}; is it empty, or cut short?")));
        }
        let points = data.as_chunks().0[..samples * vertices].iter().map(|point| point.map(f32::from_le_bytes).into());
        let points: Vec<Vec3> = points.collect();
        if let Some(at) = points.iter().position(|point| !point.abs().cmple(Vec3::splat(FARTHEST)).all()) {
            let (frame, point) = (at / vertices, at % vertices);
            return Err(fail(format!(
                "in frame {frame}, point {point} is not a finite position within {FARTHEST} of the origin"
            )));
        }
        // Some exporters leave the step at zero.
        let step = Some(f32::from_le_bytes(step)).filter(|step| step.is_normal() && *step > 0.0);
        Ok(Self { path: path.into(), points, vertices, frames_a_sample: step.map_or(1.0, f64::from) })
    }

    /// In bytes.
    pub fn size(&self) -> u64 {
        size_of_val(&self.points[..]) as u64
    }

    pub fn last_frame(&self) -> f64 {
        (self.points.len() / self.vertices - 1) as f64 * self.frames_a_sample
    }

    /// On straight lines between the samples. The first is at frame 0.
    pub fn at(&self, frame: f64) -> impl Iterator<Item = Vec3> {
        let (place, last) = (frame / self.frames_a_sample, self.points.len() / self.vertices - 1);
        let sample = |index: usize| &self.points[index.min(last) * self.vertices..][..self.vertices];
        let pairs = sample(place as usize).iter().zip(sample((place as usize).saturating_add(1)));
        pairs.map(move |(&from, &to)| from + (to - from) * place.fract() as f32)
    }
}
