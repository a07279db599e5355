//! One mesh that a cloth writes.

use bevy::ecs::change_detection::Tick;
use bevy::math::{Affine3A, Vec3A};
use bevy::mesh::{MeshVertexAttribute, VertexAttributeValues};
use bevy::prelude::*;

use super::torn::Whole;
use crate::plugin::ClothBody;
use crate::sim::shape::vertex_normals;

/// Makes the `Mesh3d` of a cloth's child follow the cloth. A [`ClothShape`](super::ClothShape) is drawn this way,
/// with one submesh for each material.
///
/// The cloth overwrites the positions and normals of that very mesh, so do not share it, and keep
/// `RenderAssetUsages::MAIN_WORLD`. Tangents are left alone. A submesh may come and go while the cloth runs.
/// A tear or a cut appends vertices to the mesh, and rewrites its indices.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// fn show(mut commands: Commands, cloth: Entity, mesh: Handle<Mesh>, vertex_count: u32) {
///     commands.spawn((Mesh3d(mesh), ClothSubmesh::new(0..vertex_count), ChildOf(cloth)));
/// }
/// ```
#[derive(Component, Clone, Debug)]
pub struct ClothSubmesh {
    pub(super) submesh: Submesh,
    /// The cloth that its vertices were checked against, and when that was built.
    pub(super) fitted_to: Option<(Entity, Tick)>,
}

impl ClothSubmesh {
    /// For each vertex of the mesh, the source vertex that it follows.
    pub fn new(vertices: impl IntoIterator<Item = u32>) -> Self {
        Self { submesh: Submesh { vertices: vertices.into_iter().collect(), ..default() }, fitted_to: None }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Submesh {
    /// The source vertex of each of the mesh's.
    pub vertices: Vec<u32>,
    /// At rest, in world space.
    pub normals: Vec<Vec3A>,
    pub tangents: Vec<Vec3A>,
    /// The mesh that was last written, and the map from the world to its axes then.
    pub written: Option<(AssetId<Mesh>, Affine3A)>,
    /// Once the cloth is torn or cut.
    pub whole: Option<Whole>,
}

impl Submesh {
    /// A rest shape that is a mirror image of the mesh has its faces turned over.
    pub fn smooth_normals(&mut self, body: &ClothBody, is_mirrored: bool) {
        let (mut normals, front) = (Vec::new(), if is_mirrored { -1.0 } else { 1.0 });
        vertex_normals(body.model.triangles(), body.model.rest_positions(), &mut normals);
        let at = |particle: u32| front * Vec3A::from_array(normals[particle as usize].into());
        let normal = |&vertex: &u32| match body.embeddings.get(vertex as usize) {
            Some(on) => (0..3).map(|corner| at(on.particles[corner]) * on.weights[corner]).sum(),
            None => at(body.particles[vertex as usize]),
        };
        self.normals = self.vertices.iter().map(normal).collect();
    }

    /// From each particle's position and deformation gradient.
    pub fn follow(&self, mesh: &mut Mesh, to_local: &Affine3A, body: &ClothBody, points: &[Vec3], gradients: &[Mat3A]) {
        if body.embeddings.is_empty() {
            let particles = self.vertices.iter().map(|&vertex| body.particles[vertex as usize] as usize);
            let places = particles.clone().map(|particle| points[particle].into());
            self.write(mesh, to_local, places, particles.map(|particle| gradients[particle]));
        } else {
            let embeddings = self.vertices.iter().map(|&vertex| &body.embeddings[vertex as usize]);
            let places = embeddings.clone().map(|embedding| embedding.point(points, gradients));
            self.write(mesh, to_local, places, embeddings.map(|embedding| embedding.gradient(gradients)));
        }
    }

    fn write(
        &self,
        mesh: &mut Mesh,
        to_local: &Affine3A,
        points: impl Iterator<Item = Vec3A>,
        gradients: impl Iterator<Item = Mat3A> + Clone,
    ) {
        let normal_to_local = to_local.matrix3.inverse().transpose();
        for (out, point) in triples(mesh, Mesh::ATTRIBUTE_POSITION).iter_mut().zip(points) {
            *out = to_local.transform_point3a(point).into();
        }
        let normals = self.normals.iter().zip(gradients.clone()).map(|(&normal, gradient)| gradient * normal);
        for (out, normal) in triples(mesh, Mesh::ATTRIBUTE_NORMAL).iter_mut().zip(normals) {
            *out = (normal_to_local * normal).normalize_or(Vec3A::Y).into();
        }
        if let Ok(VertexAttributeValues::Float32x4(out)) = mesh.try_attribute_mut(Mesh::ATTRIBUTE_TANGENT) {
            for (out, (&tangent, gradient)) in out.iter_mut().zip(self.tangents.iter().zip(gradients)) {
                *out = (to_local.matrix3 * (gradient * tangent)).normalize_or(Vec3A::X).extend(out[3]).into();
            }
        }
    }
}

fn triples(mesh: &mut Mesh, attribute: MeshVertexAttribute) -> &mut [[f32; 3]] {
    match mesh.try_attribute_mut(attribute) {
        Ok(VertexAttributeValues::Float32x3(values)) => values,
        _ => &mut [],
    }
}
