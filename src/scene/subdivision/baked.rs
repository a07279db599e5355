//! A subdivided cloth, as if its source had been made that fine. Outputs are written from this.

use std::sync::Arc;

use bevy::prelude::*;

use super::{RepairedFace, Subdivision, repaired_faces, split_evenly};
use crate::plugin::vectors;
use crate::scene::{ClothEntry, SourceMesh};
use crate::sim::Model;
use crate::sim::shape::Surface;

impl Subdivision {
    /// The `cloth` that it was made from, with its source's vertices first. Its particles are this one's points.
    pub fn applied_to(&self, cloth: &ClothEntry) -> ClothEntry {
        let (coarse, repaired) = (&cloth.mesh.shape, repaired_faces(&self.model.surface));
        let (levels, parts) = (self.levels(), 4usize.pow(self.levels()));
        let source_faces = repaired.iter().flat_map(|face| std::iter::repeat_n(face.source as usize, parts));
        let source_faces = Vec::from_iter(source_faces);

        let mut shape = coarse.clone();
        shape.keep_tailoring_of(&source_faces);
        let faces = repaired.iter().map(|face| face.pick(coarse.faces[face.source as usize])).collect();
        let mut vertices: Vec<Vec3> = bytemuck::cast_slice(&coarse.vertices).into();
        shape.faces = split_evenly(faces, &mut vertices, levels);
        shape.vertices = vectors(&vertices).into();

        let uvs_of = |face: &RepairedFace| Some(face.pick(coarse.uv_faces[face.source as usize]?));
        let mut uvs = Vec::from_iter(coarse.uvs.iter().copied().map(Vec2::from));
        let mut uv_faces = split_evenly(repaired.iter().filter_map(uvs_of).collect(), &mut uvs, levels).into_iter();
        shape.uv_faces = source_faces.iter().map(|&face| coarse.uv_faces[face].and_then(|_| uv_faces.next())).collect();
        shape.uvs = uvs.into_iter().map(Vec2::into).collect();

        let mut surface = Surface { points: vectors(&self.rest()).into(), ..self.model.surface.clone() };
        surface.particle_of.resize(vertices.len(), 0);
        (surface.triangles, surface.sources) = default();
        for (index, (face, on_points)) in (0..).zip(shape.faces.iter().zip(self.faces())) {
            for (&vertex, &point) in face.corners().iter().zip(on_points.corners()) {
                surface.particle_of[vertex as usize] = point;
            }
            surface.triangles.extend(on_points.triangles());
            surface.sources.extend((2..face.corners().len() as u8).map(|last| (index, [0, last - 1, last])));
        }

        let mut fine = cloth.clone();
        fine.looks = cloth.looks.for_faces(&source_faces);
        fine.model = Arc::new(Model::to_draw(surface));
        fine.mesh = Arc::new(SourceMesh { shape, labels: cloth.mesh.labels.for_faces(&source_faces) });
        fine
    }
}
