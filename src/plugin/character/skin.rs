//! A character's meshes as one collider that deforms.

use std::sync::Arc;

use bevy::math::Affine3A;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;

use crate::plugin::mesh::Source;
use crate::plugin::vectors;
use crate::plugin::wearer::{Joint, Skinning};
use crate::sim::{ColliderMesh, Shape};

/// One mesh entity. With no skin, its one joint is that entity.
pub struct Part {
    entity: Entity,
    pub points: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    pub skinning: Skinning,
    /// How far each morph target moves each vertex, target after target.
    morphs: Vec<Vec3>,
}

impl Part {
    pub fn read(
        entity: Entity,
        mesh: &Mesh,
        skin: Option<&SkinnedMesh>,
        bind_poses: Option<&Assets<SkinnedMeshInverseBindposes>>,
    ) -> Result<Self, String> {
        let mut source = Source::default();
        source
            .add((entity, &default(), skin), mesh, Affine3A::IDENTITY, default())
            .map_err(|error| error.to_string())?;
        let skinning = Skinning::read(entity, &source, bind_poses)?;
        let morphs = mesh.try_morph_targets().into_iter().flatten().map(|morph| morph.position).collect();
        Ok(Self { entity, points: source.points, triangles: source.triangles, skinning, morphs })
    }
}

#[derive(Clone)]
pub struct Skin {
    parts: Arc<[Part]>,
    /// In the wearer's axes, as last posed.
    vertices: Vec<Vec3>,
    /// `None` until it has been posed with some area.
    mesh: Option<ColliderMesh>,
}

impl Skin {
    pub fn new(parts: Vec<Part>) -> Self {
        Self { parts: parts.into(), vertices: Vec::new(), mesh: None }
    }

    /// The joints that move it.
    pub fn joints(&self) -> impl Iterator<Item = Entity> {
        self.parts.iter().flat_map(|part| &part.skinning.joints).map(|joint| joint.entity)
    }

    /// Its shape with the joints at these frames. `weights` gives the morph weights of a mesh entity.
    pub fn pose<'a>(
        &mut self,
        frame_of: impl Fn(Entity) -> Affine3A,
        weights: impl Fn(Entity) -> &'a [f32],
    ) -> Option<ColliderMesh> {
        let mut vertices = Vec::with_capacity(self.vertices.len());
        for Part { entity, points, skinning, morphs, .. } in &*self.parts {
            let first = vertices.len();
            vertices.extend_from_slice(points);
            for (shifts, &weight) in morphs.chunks(points.len()).zip(weights(*entity)).filter(|it| *it.1 != 0.0) {
                vertices[first..].iter_mut().zip(shifts).for_each(|(vertex, shift)| *vertex += shift * weight);
            }
            let matrix = |&Joint { entity, bind }: &Joint| frame_of(entity) * bind;
            let matrices: Vec<Affine3A> = skinning.joints.iter().map(matrix).collect();
            for (vertex, blend) in vertices[first..].iter_mut().zip(&skinning.blends) {
                *vertex = blend.place(&matrices, (*vertex).into()).into();
            }
        }
        // A mesh that is left as it is lets the cloth sleep.
        if vertices != self.vertices {
            self.vertices = vertices;
            let earlier = self.mesh.take().or_else(|| self.welded())?;
            self.mesh = Some(earlier.deformed(vectors(&self.vertices)).unwrap_or(earlier));
        }
        self.mesh.clone()
    }

    fn welded(&self) -> Option<ColliderMesh> {
        let (mut triangles, mut first) = (Vec::new(), 0);
        for part in &*self.parts {
            triangles.extend(part.triangles.iter().map(|triangle| triangle.map(|corner| first + corner)));
            first += part.points.len() as u32;
        }
        ColliderMesh::new(&Shape::new(vectors(&self.vertices).to_vec(), triangles)).ok()
    }
}
