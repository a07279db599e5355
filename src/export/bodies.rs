//! Colliders that are baked along with the cloth. In a frame, the cloths' vertices are followed by those of the meshes that
//! move by the scene's clock, if they are wanted, and then by the [poses](super::poses) of the colliders with mass.

use bevy::prelude::Vec3;

use super::{Frame, Output, WriteError, poses};
use crate::plugin::to_vec3;
use crate::scene::{LoadedMesh, Motion, Scene, SceneClock};

/// The meshes with no mass, each with its number among the colliders.
pub fn bodies(scene: &Scene) -> impl Iterator<Item = (usize, &Motion, &LoadedMesh)> + Clone {
    let colliders = scene.colliders.iter().enumerate().filter(|(_, entry)| entry.weight.is_none());
    colliders.filter_map(|(index, entry)| Some((index, &entry.motion, scene.source_of(entry.collider.shape.mesh()?)?)))
}

/// Adds the bodies to each frame, copy after copy.
pub struct WithBodies {
    output: Box<dyn Output>,
    scene: Scene,
    has_meshes: bool,
    packed: Vec<Vec3>,
}

impl WithBodies {
    /// For a `.glb` or a picture. It is `output` itself if there is nothing to add.
    pub fn around(output: Box<dyn Output>, scene: &Scene, has_meshes: bool) -> Box<dyn Output> {
        if !has_meshes && scene.weighted().next().is_none() {
            return output;
        }
        Box::new(Self { output, scene: scene.clone(), has_meshes, packed: Vec::new() })
    }
}

impl Output for WithBodies {
    fn wants_vertices(&self) -> bool {
        true
    }

    fn record(&mut self, frame: &Frame) -> Result<(), WriteError> {
        let (clock, mut posed) = (SceneClock::of(&self.scene).advanced(frame.time), Vec::new());
        for (_, motion, loaded) in bodies(&self.scene).filter(|_| self.has_meshes) {
            let at_rest = || loaded.mesh.shape.vertices().iter().copied().map(to_vec3).collect();
            let own: Vec<Vec3> = motion.deformation.as_ref().map_or_else(at_rest, |it| it.vertices(it.moment(&clock)));
            let place = motion.at(clock.time);
            posed.extend(own.into_iter().map(|vertex| place.transform_point(vertex)));
        }
        let mut vertices = frame.vertices.to_vec();
        for offset in (0..self.scene.copies().len()).map(|copy| self.scene.copy_offset(copy)) {
            vertices.extend(posed.iter().map(|vertex| vertex + offset));
        }
        poses::pack(frame.bodies, &mut self.packed);
        vertices.extend(&self.packed);
        self.output.record(&Frame { vertices: &vertices, ..*frame })
    }

    fn finish(self: Box<Self>) -> Result<(), WriteError> {
        self.output.finish()
    }
}
