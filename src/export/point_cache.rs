//! Point Cache 2, which Blender's Mesh Cache modifier plays.

use std::path::Path;

use bevy::prelude::Vec3;

use super::animation::{Animation, check_vertex_count, vertex_count, write_floats};
use super::{PendingFile, WriteError};
use crate::scene::Scene;

/// Where the header holds the number of frames.
const FRAME_COUNT_OFFSET: u64 = 28;

pub struct PointCache {
    file: PendingFile,
    points: usize,
    frames: u32,
}

impl PointCache {
    pub fn create(path: &Path, scene: &Scene) -> Result<Self, WriteError> {
        let (mut file, points) = (PendingFile::create(path)?, vertex_count(scene));
        // Version, points, first frame, frames a sample, and the number of frames, still unknown.
        let fields = [1, points as u32, 0f32.to_bits(), 1f32.to_bits(), 0].map(u32::to_le_bytes);
        file.write(|out| out.write_all(&[b"POINTCACHE2\0", fields.as_flattened()].concat()))?;
        Ok(Self { file, points, frames: 0 })
    }
}

impl Animation for PointCache {
    fn add(&mut self, vertices: &[Vec3]) -> Result<(), WriteError> {
        self.file.write(|out| {
            check_vertex_count(vertices, self.points)?;
            write_floats(out, bytemuck::cast_slice(vertices))
        })?;
        self.frames += 1;
        Ok(())
    }

    fn close(mut self) -> Result<(), WriteError> {
        self.file.patch(FRAME_COUNT_OFFSET, &self.frames.to_le_bytes())?;
        self.file.commit()
    }
}
