//! An output of the cloths with their faces subdivided.

use std::path::{Path, PathBuf};

use bevy::prelude::{Transform, Vec3};

use super::animation::check_vertex_count;
use super::{Frame, Output, WriteError};
use crate::scene::subdivision::{Solid, Subdivision, smooth};
use crate::scene::{Outline, Scene, SceneClock};
use crate::sim::MAX_PARTICLES;

pub struct Subdivided {
    output: Box<dyn Output>,
    path: PathBuf,
    /// As it is simulated, and as it is written.
    scene: Scene,
    fine: Scene,
    /// Of each cloth of each copy.
    subdivisions: Vec<Subdivision>,
    /// Whether the output needs only the last frame. That then waits in `latest`, as its time, vertices and bodies.
    is_still: bool,
    latest: Option<(f64, Vec<Vec3>, Vec<Transform>)>,
}

/// About how many times as many vertices and faces are written as are simulated, if that is within the limit.
pub fn growth(outline: &Outline) -> Result<f64, String> {
    let (levels, most) = (outline.scene.subdivide, MAX_PARTICLES as u64);
    let growth = 4u64.pow(levels);
    match outline.vertex_count() * growth {
        count if levels > 0 && count > most => Err(format!(
            "`subdivide = {levels}` would make about {count} vertices, over the limit of {most}; take a lower level"
        )),
        _ => Ok(growth as f64),
    }
}

impl Subdivided {
    /// `open` makes the output for a scene. That is all there is to it if `scene` asks for no subdivision.
    pub fn open(
        path: &Path,
        scene: &Scene,
        is_still: bool,
        open: impl FnOnce(&Scene) -> Result<Box<dyn Output>, WriteError>,
    ) -> Result<Box<dyn Output>, WriteError> {
        if scene.subdivide == 0 {
            return open(scene);
        }
        growth(&scene.outline()).map_err(|cause| WriteError::new(path, cause))?;
        let (mut subdivisions, mut cloths) = (Vec::new(), Vec::new());
        for (part, cloth) in scene.all_cloths() {
            let subdivision = Subdivision::new(cloth, &scene.stitched(part.cloth), scene.subdivide);
            cloths.push(subdivision.applied_to(cloth));
            subdivisions.push(subdivision);
        }
        let fine = Scene { remade: cloths, subdivide: 0, ..scene.clone() };
        let (output, path, scene) = (open(&fine)?, path.into(), scene.clone());
        Ok(Box::new(Self { output, path, scene, fine, subdivisions, is_still, latest: None }))
    }

    /// Whatever follows the cloths' vertices in the frame is passed on as it is.
    fn write(&mut self, frame: &Frame) -> Result<(), WriteError> {
        let (mut coarse, mut vertices) = (frame.vertices, Vec::new());
        let mut parts = self.scene.all_cloths().zip(&self.subdivisions);
        let mut fine_cloths = self.fine.remade.iter();
        for copy in 0..self.scene.copies().len() {
            let mut sheets = Vec::new();
            for ((_, cloth), subdivision) in parts.by_ref().take(self.scene.cloths.len()) {
                let count = cloth.model.particle_of().len();
                let own = coarse.split_off(..count).unwrap_or(coarse);
                check_vertex_count(own, count).map_err(|error| WriteError::new(&self.path, error))?;
                sheets.extend(subdivision.sheet(&cloth.cloth, own));
            }
            for (points, cloth) in smooth(&sheets, &solids(&self.scene, frame, copy)).iter().zip(&mut fine_cloths) {
                vertices.extend(cloth.model.particle_of().iter().map(|&point| points[point as usize]));
            }
        }
        vertices.extend(coarse);
        self.output.record(&Frame { vertices: &vertices, ..*frame })
    }
}

/// The colliders, where one copy's vertices have them in `frame`.
fn solids(scene: &Scene, frame: &Frame, copy: usize) -> Vec<Solid> {
    let clock = SceneClock::of(scene).advanced(frame.time);
    let mut bodies = frame.bodies.iter().skip(copy * scene.weighted().count());
    let solids = scene.colliders.iter().map(|entry| {
        let (mut collider, mut place) = (entry.collider.clone(), entry.motion.at(clock.time));
        if let Some(deformation) = &entry.motion.deformation {
            // The run warns of a shape that cannot be taken.
            _ = collider.deform(&deformation.vertices(deformation.moment(&clock)));
        }
        if let Some(body) = entry.weight.and_then(|_| bodies.next()) {
            place = body.with_scale(place.scale);
        }
        place.translation += scene.copy_offset(copy);
        (collider.shape, place)
    });
    solids.collect()
}

impl Output for Subdivided {
    fn wants_vertices(&self) -> bool {
        true
    }

    fn record(&mut self, frame: &Frame) -> Result<(), WriteError> {
        if !self.is_still {
            return self.write(frame);
        }
        self.latest = Some((frame.time, frame.vertices.into(), frame.bodies.into()));
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<(), WriteError> {
        if let Some((time, vertices, bodies)) = &self.latest.take() {
            self.write(&Frame { time: *time, samples: &[], vertices, models: &[], bodies })?;
        }
        self.output.finish()
    }
}
