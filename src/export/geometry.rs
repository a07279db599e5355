//! OBJ and PC2: every source vertex in the source's order, cloth after cloth.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bevy::prelude::Vec3;

use super::{Frame, Output, PendingFile, WriteError};
use crate::scene::{ClothEntry, Scene};

/// Stands for the frame number in the name of a sequence.
const NUMBER_MARK: &str = "####";
/// Where a point cache's header holds the number of frames.
const FRAME_COUNT_OFFSET: u64 = 28;

pub fn is_sequence(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().contains(NUMBER_MARK))
}

/// The cloths of every copy, in the order of a frame's vertices.
fn all_cloths(scene: &Scene) -> Vec<ClothEntry> {
    scene.copies().iter().flat_map(|_| scene.cloths.iter().cloned()).collect()
}

/// Faces that were dropped from the simulation are left out, since a stray corner stays behind.
fn write_obj(out: &mut dyn Write, cloths: &[ClothEntry], vertices: &[Vec3]) -> io::Result<()> {
    let (mut first_vertex, mut first_uv) = (1, 1);
    for (index, ClothEntry { mesh, model, .. }) in cloths.iter().enumerate() {
        let count = mesh.shape.vertices().len();
        writeln!(out, "o cloth_{index}")?;
        for Vec3 { x, y, z } in vertices.iter().skip(first_vertex - 1).take(count) {
            writeln!(out, "v {x} {y} {z}")?;
        }
        for [u, v] in &mesh.uvs {
            writeln!(out, "vt {u} {v}")?;
        }
        writeln!(out, "s 1")?;
        for triangles in model.surface.sources.chunk_by(|a, b| a.0 == b.0) {
            let face = triangles[0].0 as usize;
            write!(out, "f")?;
            for (place, &corner) in mesh.shape.faces[face].corners().iter().enumerate() {
                write!(out, " {}", first_vertex + corner as usize)?;
                if let Some(uvs) = &mesh.uv_faces[face] {
                    write!(out, "/{}", first_uv + uvs.corners()[place] as usize)?;
                }
            }
            writeln!(out)?;
        }
        (first_vertex, first_uv) = (first_vertex + count, first_uv + mesh.uvs.len());
    }
    Ok(())
}

/// The shape at the last step.
pub struct FinalObj {
    file: PendingFile,
    cloths: Vec<ClothEntry>,
    latest: Vec<Vec3>,
}

impl FinalObj {
    pub fn create(path: &Path, scene: &Scene) -> Result<Self, WriteError> {
        Ok(Self { file: PendingFile::create(path)?, cloths: all_cloths(scene), latest: Vec::new() })
    }
}

impl Output for FinalObj {
    fn wants_vertices(&self) -> bool {
        true
    }

    fn record(&mut self, frame: &Frame) -> Result<(), WriteError> {
        frame.vertices.clone_into(&mut self.latest);
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<(), WriteError> {
        self.file.write(|out| write_obj(out, &self.cloths, &self.latest))?;
        self.file.commit()
    }
}

/// Takes frames one at a time, and keeps none.
pub trait Animation {
    fn add(&mut self, vertices: &[Vec3]) -> Result<(), WriteError>;
    fn close(self) -> Result<(), WriteError>;
}

/// One OBJ a frame, numbered from 0.
pub struct ObjSequence {
    pattern: PathBuf,
    cloths: Vec<ClothEntry>,
    frames: u64,
}

impl ObjSequence {
    pub fn new(pattern: &Path, scene: &Scene) -> Result<Self, WriteError> {
        let sequence = Self { pattern: pattern.into(), cloths: all_cloths(scene), frames: 0 };
        PendingFile::create(&sequence.next_path()).map(|_| sequence)
    }

    /// The number is as wide as the run of `#`.
    fn next_path(&self) -> PathBuf {
        let name = self.pattern.file_name().unwrap_or_default().to_string_lossy();
        let (before, rest) = name.split_at(name.find(NUMBER_MARK).unwrap_or(0));
        let after = rest.trim_start_matches('#');
        self.pattern.with_file_name(format!("{before}{:0width$}{after}", self.frames, width = rest.len() - after.len()))
    }
}

impl Animation for ObjSequence {
    fn add(&mut self, vertices: &[Vec3]) -> Result<(), WriteError> {
        let mut file = PendingFile::create(&self.next_path())?;
        file.write(|out| write_obj(out, &self.cloths, vertices))?;
        self.frames += 1;
        file.commit()
    }

    fn close(self) -> Result<(), WriteError> {
        Ok(())
    }
}

/// Point Cache 2, which Blender's Mesh Cache modifier plays.
pub struct PointCache {
    file: PendingFile,
    frames: u32,
}

impl PointCache {
    pub fn create(path: &Path) -> Result<Self, WriteError> {
        Ok(Self { file: PendingFile::create(path)?, frames: 0 })
    }
}

impl Animation for PointCache {
    fn add(&mut self, vertices: &[Vec3]) -> Result<(), WriteError> {
        self.frames += 1;
        self.file.write(|out| {
            if self.frames == 1 {
                // Version, points, first frame, frames a sample, and the number of frames, still unknown.
                let fields = [1, vertices.len() as u32, 0f32.to_bits(), 1f32.to_bits(), 0].map(u32::to_le_bytes);
                out.write_all(b"POINTCACHE2\0")?;
                out.write_all(fields.as_flattened())?;
            }
            vertices.iter().try_for_each(|vertex| out.write_all(vertex.to_array().map(f32::to_le_bytes).as_flattened()))
        })
    }

    fn close(mut self) -> Result<(), WriteError> {
        self.file.patch(FRAME_COUNT_OFFSET, &self.frames.to_le_bytes())?;
        self.file.commit()
    }
}

/// Feeds an animation every step, or else frames at `fps` on straight lines between the steps.
pub struct Resampled<A> {
    animation: A,
    fps: Option<f64>,
    frames: u64,
    previous: (f64, Vec<Vec3>),
}

impl<A> Resampled<A> {
    pub fn new(animation: A, fps: Option<f64>) -> Self {
        Self { animation, fps, frames: 0, previous: (0.0, Vec::new()) }
    }
}

impl<A: Animation> Output for Resampled<A> {
    fn wants_vertices(&self) -> bool {
        true
    }

    fn record(&mut self, frame: &Frame) -> Result<(), WriteError> {
        let Some(fps) = self.fps else { return self.animation.add(frame.vertices) };
        let (before_time, before) = &mut self.previous;
        loop {
            let early_by = frame.time - self.frames as f64 / fps;
            if early_by < -1e-9 {
                break;
            } else if early_by < 1e-9 {
                self.animation.add(frame.vertices)?;
            } else {
                let back = (early_by / (frame.time - *before_time)) as f32;
                let between: Vec<Vec3> =
                    frame.vertices.iter().zip(&*before).map(|(now, &then)| now.lerp(then, back)).collect();
                self.animation.add(&between)?;
            }
            self.frames += 1;
        }
        *before_time = frame.time;
        frame.vertices.clone_into(before);
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<(), WriteError> {
        self.animation.close()
    }
}
