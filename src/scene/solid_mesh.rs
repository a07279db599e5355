//! A collider's surface, to be drawn or baked.

use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;

use super::{LoadedMesh, Scene};
use crate::plugin::to_vec3;
use crate::sim::ColliderShape;
use crate::sim::shape::Surface;

impl Scene {
    /// Before any scale. `None` for a plane.
    pub fn solid_mesh(&self, shape: &ColliderShape) -> Option<Mesh> {
        Some(match shape {
            ColliderShape::Plane | ColliderShape::TaperedCapsule { .. } => return None,
            ColliderShape::Sphere { radius } => Sphere::new(*radius).mesh().uv(48, 32),
            ColliderShape::Capsule { radius, length } => Capsule3d::new(*radius, *length).into(),
            ColliderShape::Box { size } => Cuboid::from_size((*size).into()).into(),
            ColliderShape::Mesh(mesh) => {
                let loaded = self.source_of(mesh)?;
                loaded.shaded(&Surface::new(&loaded.mesh.shape).ok()?)
            }
        })
    }
}

impl LoadedMesh {
    /// Its `surface` in some pose, smooth wherever its file is.
    pub fn shaded(&self, surface: &Surface) -> Mesh {
        let corners = surface.triangles.as_flattened().iter().map(|&point| to_vec3(surface.points[point as usize]));
        Mesh::new(PrimitiveTopology::TriangleList, default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, Vec::from_iter(corners))
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, self.smoothing.normals(surface))
    }
}
