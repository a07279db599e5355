//! An output of a run whose cloth may be torn or cut.
//!
//! Every frame of a file must have the vertices of the last, and those are known only at the end. So the frames also
//! wait on the disk. If the cloth is damaged, the output is begun again at the end, for the torn cloth.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy::prelude::{Transform, Vec3};

use super::file::Spool;
use super::{Frame, Output, WriteError};
use crate::scene::{Sample, Scene};
use crate::sim::Model;

type Open = Box<dyn Fn(&Scene) -> Result<Box<dyn Output>, WriteError>>;

pub struct Tearable {
    path: PathBuf,
    scene: Scene,
    open: Open,
    /// Until there is any damage.
    whole: Option<Box<dyn Output>>,
    /// Whether the output needs only the last frame.
    is_still: bool,
    frames: Vec<Waiting>,
    vertices: Spool,
    models: Vec<Arc<Model>>,
}

/// A frame, but for its vertices.
struct Waiting {
    time: f64,
    samples: Vec<Option<Sample>>,
    bodies: Vec<Transform>,
    /// How many particles each cloth had gained.
    gained: Vec<usize>,
}

impl Tearable {
    /// `open` makes the output for a scene. It is called now, and perhaps once more.
    pub fn new(
        path: &Path,
        scene: &Scene,
        is_still: bool,
        open: impl Fn(&Scene) -> Result<Box<dyn Output>, WriteError> + 'static,
    ) -> Result<Self, WriteError> {
        let (whole, vertices) = (Some(open(scene)?), Spool::beside(path)?);
        let (frames, models) = (Vec::new(), Vec::new());
        Ok(Self {
            path: path.into(),
            scene: scene.clone(),
            open: Box::new(open),
            whole,
            is_still,
            frames,
            vertices,
            models,
        })
    }

    /// Reads a frame's vertices. One that the cloth has yet to gain lies on its parents.
    fn read(&self, from: &mut dyn io::Read, gained: &[usize]) -> io::Result<Vec<Vec3>> {
        let mut all = Vec::new();
        for ((cloth, model), &gained) in self.scene.cloths.iter().cycle().zip(&self.models).zip(gained) {
            let mut own = vec![Vec3::ZERO; cloth.mesh.shape.vertices().len() + gained];
            from.read_exact(bytemuck::cast_slice_mut(&mut own))?;
            if let later @ [_, ..] = &model.origins()[gained..] {
                let mut particles = vec![Vec3::ZERO; model.whole_count() + gained];
                model.particle_of().iter().zip(&own).for_each(|(&particle, &at)| particles[particle as usize] = at);
                model.extend(&mut particles);
                own.extend(&particles[particles.len() - later.len()..]);
            }
            all.append(&mut own);
        }
        Ok(all)
    }
}

impl Output for Tearable {
    fn wants_vertices(&self) -> bool {
        true
    }

    fn record(&mut self, frame: &Frame) -> Result<(), WriteError> {
        if !self.models.iter().zip(frame.models).all(|(earlier, now)| now.origins().starts_with(earlier.origins())) {
            return Err(WriteError::new(&self.path, "the torn cloth was made whole again").at_limit());
        }
        let gained = Vec::from_iter(frame.models.iter().map(|model| model.origins().len()));
        self.whole.take_if(|_| gained.iter().any(|&count| count > 0));
        self.whole.iter_mut().try_for_each(|whole| whole.record(frame))?;
        let restart = if self.is_still { self.vertices.rewind().map(|()| self.frames.clear()) } else { Ok(()) };
        let written = restart.and_then(|()| self.vertices.writer().write_all(bytemuck::cast_slice(frame.vertices)));
        written.map_err(|error| WriteError::new(&self.path, error))?;
        self.frames.push(Waiting {
            time: frame.time,
            samples: frame.samples.into(),
            bodies: frame.bodies.into(),
            gained,
        });
        frame.models.clone_into(&mut self.models);
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<(), WriteError> {
        if let Some(whole) = self.whole {
            return whole.finish();
        }
        let mut output = (self.open)(&self.scene.torn_like(&self.models))?;
        let mut reader = self.vertices.reader().map_err(|error| WriteError::new(&self.path, error))?;
        for Waiting { time, samples, bodies, gained } in &self.frames {
            let vertices = self.read(&mut reader, gained).map_err(|error| WriteError::new(&self.path, error))?;
            match output.record(&Frame { time: *time, samples, vertices: &vertices, models: &[], bodies }) {
                Err(error) if error.is_at_limit => return output.finish().and(Err(error)),
                recorded => recorded?,
            }
        }
        output.finish()
    }
}
