//! A cloth's primitives, and their positions and normals in one frame.

use bevy::prelude::*;

use crate::plugin::{to_vec3, vectors};
use crate::scene::ClothEntry;
use crate::scene::submeshes::{Submesh, submeshes};
use crate::sim::shape::{Surface, vertex_normals};

/// Blender shades a triangle flat for good if its first normals are within 0.0005 rad of its own, as all of a level
/// sheet's are. They lean by this much, which cannot be seen.
const LEAN: f32 = 0.002;

/// A submesh for each primitive. They have no UVs if the source has none.
pub fn baked_submeshes(cloth: &ClothEntry) -> Vec<Submesh> {
    let (mut submeshes, has_uvs) = (submeshes(cloth), cloth.mesh.shape.uv_faces.iter().any(Option::is_some));
    for Submesh { sources, uvs, triangles, .. } in &mut submeshes {
        // Blender drops a vertex that is in no triangle, and renumbers the rest. It drops these triangles instead.
        let mut is_stray = vec![true; sources.len()];
        triangles.as_flattened().iter().for_each(|&vertex| is_stray[vertex as usize] = false);
        triangles.extend((0..).zip(is_stray).filter(|&(_, is_stray)| is_stray).map(|(vertex, _)| [vertex; 3]));
        if !has_uvs {
            uvs.clear();
        }
    }
    submeshes
}

/// A collider's one primitive, which is welded and has no UVs.
pub fn body_submesh(surface: &Surface) -> Submesh {
    let sources = surface.first_vertices()[..surface.used].into();
    Submesh { material: 0, sources, uvs: Vec::new(), triangles: surface.triangles.clone() }
}

/// Vertices in one frame.
pub struct Pose {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

impl Pose {
    /// Of the source's vertices. Normals come from the welded surface, so that seams do not show.
    pub fn of(surface: &Surface, source_vertices: &[Vec3]) -> Self {
        let particle_of = &surface.particle_of;
        let (mut particles, mut normals) = (vec![Vec3::ZERO; surface.points.len()], Vec::new());
        particle_of.iter().zip(source_vertices).for_each(|(&particle, &at)| particles[particle as usize] = at);
        vertex_normals(&surface.triangles, vectors(&particles), &mut normals);
        let normals = particle_of.iter().map(|&particle| to_vec3(normals[particle as usize])).collect();
        Self { positions: source_vertices.into(), normals }
    }

    pub fn select(&self, vertices: &[u32]) -> Self {
        let select = |values: &[Vec3]| vertices.iter().map(|&vertex| values[vertex as usize]).collect();
        Self { positions: select(&self.positions), normals: select(&self.normals) }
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
