//! The colliders that are meshes, baked along with the cloth. In a frame, their vertices follow the cloths'.

use bevy::prelude::Vec3;

use super::{Frame, Output, WriteError};
use crate::plugin::to_vec3;
use crate::scene::{LoadedMesh, Motion, Scene, SceneClock};

/// Each with its number among the colliders.
pub fn bodies(scene: &Scene) -> impl Iterator<Item = (usize, &Motion, &LoadedMesh)> + Clone {
    let colliders = scene.colliders.iter().enumerate();
    colliders.filter_map(|(index, entry)| Some((index, &entry.motion, scene.source_of(entry.collider.shape.mesh()?)?)))
}

/// Adds the bodies to each frame, copy after copy.
pub struct WithBodies {
    output: Box<dyn Output>,
    scene: Scene,
}

impl WithBodies {
    pub fn new(output: Box<dyn Output>, scene: &Scene) -> Self {
        Self { output, scene: scene.clone() }
    }
}

impl Output for WithBodies {
    fn wants_vertices(&self) -> bool {
        true
    }

    fn record(&mut self, frame: &Frame) -> Result<(), WriteError> {
        let (clock, mut posed) = (SceneClock::of(&self.scene).advanced(frame.time), Vec::new());
        for (_, motion, loaded) in bodies(&self.scene) {
            let at_rest = || loaded.mesh.shape.vertices().iter().copied().map(to_vec3).collect();
            let own: Vec<Vec3> = motion.deformation.as_ref().map_or_else(at_rest, |it| it.vertices(it.moment(&clock)));
            let place = motion.at(clock.time);
            posed.extend(own.into_iter().map(|vertex| place.transform_point(vertex)));
        }
        let mut vertices = frame.vertices.to_vec();
        for offset in (0..self.scene.copies().len()).map(|copy| self.scene.copy_offset(copy)) {
            vertices.extend(posed.iter().map(|vertex| vertex + offset));
        }
        self.output.record(&Frame { vertices: &vertices, ..*frame })
    }

    fn finish(self: Box<Self>) -> Result<(), WriteError> {
        self.output.finish()
    }
}
