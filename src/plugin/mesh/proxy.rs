//! A coarse cloth that is simulated in place of a fine mesh.

use bevy::math::Vec3A;
use bevy::prelude::*;

use super::{ClothShape, Embedding, read_triangles};
use crate::plugin::{ClothBody, to_vec3, to_vector};
use crate::sim::shape::{Surface, simplify};
use crate::sim::{ClothError, ColliderMesh, Model, Shape};

/// Simulates a coarse cloth, which the entity's own meshes then follow smoothly with their detail kept.
///
/// Pins, paint, grabs and forces still name vertices of the drawn meshes, and act on the particle
/// nearest to each. Each coarse face has the grain and the fabric of the nearest drawn one.
/// Only the coarse cloth collides. Changing this builds the cloth again.
///
/// ```
/// # use bevy_drape::prelude::*;
/// let cape = (Cloth::new(Fabric::WOOL), ClothProxy::Particles(500));
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component)]
#[non_exhaustive]
pub enum ClothProxy {
    /// The cloth's own shape, cut down to this many particles, or to as few as its outline allows.
    Particles(usize),
    /// This mesh, in the cloth entity's axes.
    Mesh(Handle<Mesh>),
    /// This shape, in the cloth entity's axes. Unlike a mesh, it keeps its quads.
    Shape(ClothShape),
}

impl ClothProxy {
    pub(super) fn mesh(&self) -> Option<&Handle<Mesh>> {
        if let Self::Mesh(mesh) = self { Some(mesh) } else { None }
    }

    /// The shape to simulate in place of `fine`; `None` if that is coarse enough. `place` takes the cloth's axes to the world,
    /// and `mesh` is the asset of [`Self::mesh`].
    pub(super) fn shape(
        &self,
        fine: &Shape,
        mesh: Option<&Mesh>,
        place: impl Fn(Vec3) -> Vec3,
    ) -> Result<Option<Shape>, ClothError> {
        match self {
            Self::Particles(most) => {
                let surface = Surface::new(fine)?;
                Ok((surface.used > *most).then(|| simplify(&surface, *most)))
            }
            Self::Mesh(_) => {
                let (points, triangles) = read_triangles(mesh.ok_or(ClothError::UnreadableMesh("is gone"))?)?;
                Ok(Some(Shape::new(points.iter().map(|&point| to_vector(place(point))).collect(), triangles)))
            }
            Self::Shape(given) => Ok(Some(Shape::clone(&given.shape).map(|point| to_vector(place(to_vec3(point)))))),
        }
    }
}

/// A body that is simulated as `coarse`, and has the source vertices of `fine`.
pub fn stand_in((fine, surface): (&Shape, &Surface), coarse: &Shape) -> Result<ClothBody, ClothError> {
    let on_fine = ColliderMesh::new(fine)?;
    let model = Model::standing_in_for((fine, surface, &on_fine), coarse)?;
    // Built from the same shape, the search tree numbers its points as the model does.
    let (on_coarse, rest) = (ColliderMesh::new(coarse)?, model.rest_positions());
    let embeddings = fine.vertices().iter().map(|&vertex| {
        let (particles, weights) = on_coarse.nearest(vertex).ok_or(ClothError::NoFaces)?;
        let reaches = particles.map(|particle| Vec3A::from(to_vec3(vertex - rest[particle as usize])));
        let offset: Vec3A = reaches.iter().zip(weights).map(|(reach, weight)| reach * weight).sum();
        Ok(Embedding { particles, weights, arms: reaches.map(|reach| 0.5 * (reach + offset)) })
    });
    let embeddings = embeddings.collect::<Result<Vec<_>, _>>()?;

    let vertex_of = surface.first_vertices();
    let vertices = rest.iter().map(|&point| {
        let (corners, _) = on_fine.nearest(point).ok_or(ClothError::NoFaces)?;
        let distances = corners.map(|corner| (surface.points[corner as usize] - point).norm_squared());
        Ok(vertex_of[corners[Vec3::from(distances).min_position()] as usize])
    });
    let vertices = vertices.collect::<Result<_, _>>()?;
    Ok(ClothBody::standing_in(model, embeddings, vertices))
}
