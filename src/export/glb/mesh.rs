//! A cloth as glTF wants it: triangles, and one UV and one normal for each vertex.

use std::collections::HashMap;

use bevy::prelude::*;

use crate::plugin::{to_vec3, vectors};
use crate::scene::ClothEntry;
use crate::sim::shape::vertex_normals;

/// Blender shades a triangle flat for good if its first normals are within 0.0005 rad of its own, as all of a level
/// sheet's are. They lean by this much, which cannot be seen.
const LEAN: f32 = 0.002;

/// The source's vertices in the source's order, then a copy for each further UV that one of them has on a seam.
pub struct Layout {
    /// The source vertex of each.
    pub sources: Vec<u32>,
    /// Places in the cloth's picture, from the top left as in glTF. Empty if the source has none.
    pub uvs: Vec<[f32; 2]>,
    pub triangles: Vec<[u32; 3]>,
}

impl Layout {
    pub fn of(cloth @ ClothEntry { mesh, model, .. }: &ClothEntry) -> Self {
        let mut sources: Vec<u32> = (0..mesh.shape.vertices().len() as u32).collect();
        // `None` until a triangle uses the vertex.
        let (mut uvs, mut copies) = (vec![None; sources.len()], HashMap::new());
        let mut vertex_at = |face: usize, corner: usize| {
            let source = mesh.shape.faces[face].corners()[corner];
            let [u, v] =
                mesh.shape.uv_faces[face].map_or([0.0; 2], |face| mesh.shape.uvs[face.corners()[corner] as usize]);
            let uv = [u, 1.0 - v];
            if *uvs[source as usize].get_or_insert(uv) == uv {
                return source;
            }
            *copies.entry((source, uv.map(f32::to_bits))).or_insert_with(|| {
                sources.push(source);
                uvs.push(Some(uv));
                sources.len() as u32 - 1
            })
        };
        let kept = model.surface.sources.iter();
        let mut triangles: Vec<[u32; 3]> =
            kept.map(|&(face, corners)| corners.map(|corner| vertex_at(face as usize, corner.into()))).collect();
        // Blender drops a vertex that is in no triangle, and renumbers the rest. It drops these triangles instead.
        triangles.extend((0..).zip(&uvs).filter(|(_, uv)| uv.is_none()).map(|(vertex, _)| [vertex; 3]));
        let has_uvs = mesh.shape.uv_faces.iter().any(Option::is_some);
        let to_picture = cloth.looks.picture.as_ref().map(|picture| picture.uv_transform).unwrap_or_default();
        let place = |uv: Option<[f32; 2]>| to_picture.transform_point2(uv.unwrap_or_default().into()).to_array();
        let uvs = uvs.into_iter().filter(|_| has_uvs).map(place).collect();
        Self { sources, uvs, triangles }
    }
}

/// The vertices of a [`Layout`] in one frame.
pub struct Pose {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

impl Pose {
    /// Normals come from the welded cloth, so that seams do not show.
    pub fn of(cloth: &ClothEntry, layout: &Layout, source_vertices: &[Vec3]) -> Self {
        let particle_of = cloth.model.particle_of();
        let (mut particles, mut normals) = (vec![Vec3::ZERO; cloth.model.rest_positions().len()], Vec::new());
        particle_of.iter().zip(source_vertices).for_each(|(&particle, &at)| particles[particle as usize] = at);
        vertex_normals(cloth.model.triangles(), vectors(&particles), &mut normals);
        let sources = layout.sources.iter().map(|&source| source as usize);
        Self {
            positions: sources.clone().map(|source| source_vertices[source]).collect(),
            normals: sources.map(|source| to_vec3(normals[particle_of[source] as usize])).collect(),
        }
    }

    /// The pose that the morph targets start from.
    pub fn as_base(&self) -> Self {
        let lean = |normal: &Vec3| (normal + LEAN * normal.any_orthonormal_vector()).normalize();
        Self { positions: self.positions.clone(), normals: self.normals.iter().map(lean).collect() }
    }

    /// The morph target that takes `base` to this pose.
    pub fn minus(mut self, base: &Self) -> Self {
        self.positions.iter_mut().zip(&base.positions).for_each(|(position, base)| *position -= base);
        self.normals.iter_mut().zip(&base.normals).for_each(|(normal, base)| *normal -= base);
        self
    }
}
