//! The meshes that a cloth is made from, read into one list of vertices.

use std::ops::Range;

use bevy::math::Affine3A;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::mesh::{PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;

use crate::plugin::vectors;
use crate::sim::shape::Face;
use crate::sim::{ClothError, Shape};

/// One mesh entity of a cloth: the cloth's own, or a primitive of a glTF node.
pub struct Part {
    pub entity: Entity,
    /// What the entity gets back when it stops being cloth.
    pub original: Handle<Mesh>,
    pub skin: Option<SkinnedMesh>,
    /// As it was when read, since the asset may give up its data once it is on the GPU.
    pub mesh: Mesh,
    /// Its share of the source vertices.
    pub vertices: Range<usize>,
    /// From the mesh's axes to the cloth's.
    pub to_cloth: Affine3A,
    /// Its entity's, and those of the entities above that, as far as the cloth.
    pub name: Option<String>,
    pub names_above: Vec<String>,
}

impl Part {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.name.iter().chain(&self.names_above)
    }
}

#[derive(Component, Default)]
pub struct Source {
    pub parts: Vec<Part>,
    /// Each source vertex in the cloth entity's axes; for a skinned mesh, in its bind pose.
    pub points: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Whether the vertex colours are paint and not to be drawn, or only their alpha is.
    pub hides_colour: bool,
    pub hides_alpha: bool,
}

/// Zero if the mesh has no data in the main world.
pub fn vertex_count(mesh: &Mesh) -> usize {
    mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).map_or(0, VertexAttributeValues::len)
}

/// A mesh's positions and triangles, or why it has none.
pub fn read_triangles(mesh: &Mesh) -> Result<(&[Vec3], Vec<[u32; 3]>), ClothError> {
    let no_data =
        |_| ClothError::UnreadableMesh("has no data in the main world; include `RenderAssetUsages::MAIN_WORLD`");
    let points = mesh.try_attribute_option(Mesh::ATTRIBUTE_POSITION).map_err(no_data)?;
    let points: &[Vec3] = bytemuck::cast_slice(points.and_then(|values| values.as_float3()).unwrap_or_default());
    let indices: Vec<u32> = match mesh.try_indices_option().map_err(no_data)? {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..points.len() as u32).collect(),
    };
    let triangles = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => indices.as_chunks().0.to_vec(),
        PrimitiveTopology::TriangleStrip => {
            let wound = |(index, run): (usize, &[u32])| [run[index % 2], run[1 - index % 2], run[2]];
            indices.windows(3).enumerate().map(wound).collect()
        }
        _ => return Err(ClothError::UnreadableMesh("is made of lines or points, not triangles")),
    };
    match indices.iter().find(|&&index| index as usize >= points.len()) {
        _ if points.is_empty() => Err(ClothError::UnreadableMesh("has no positions")),
        Some(&index) => Err(ClothError::NoSuchVertex { index: index as usize, count: points.len() }),
        None => Ok((points, triangles)),
    }
}

impl Source {
    /// It has no parts. A quad gives two triangles.
    pub fn of_shape(shape: &Shape) -> Self {
        let fans = shape
            .faces
            .iter()
            .map(Face::corners)
            .flat_map(|corners| corners[1..].windows(2).map(|side| [corners[0], side[0], side[1]]));
        Self { points: bytemuck::cast_slice(shape.vertices()).to_vec(), triangles: fans.collect(), ..default() }
    }

    pub fn add(
        &mut self,
        (entity, original, skin): (Entity, &Mesh3d, Option<&SkinnedMesh>),
        mesh: &Mesh,
        to_cloth: Affine3A,
        (name, names_above): (Option<String>, Vec<String>),
    ) -> Result<(), ClothError> {
        let ((points, triangles), first) = (read_triangles(mesh)?, self.points.len());
        self.points.extend(points.iter().map(|&point| to_cloth.transform_point3(point)));
        let is_mirrored = to_cloth.matrix3.determinant() < 0.0;
        let wound = triangles.into_iter().map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
        self.triangles.extend(wound.map(|triangle| triangle.map(|corner| corner + first as u32)));
        let (original, vertices) = (original.0.clone(), first..self.points.len());
        self.parts.push(Part {
            entity,
            original,
            skin: skin.cloned(),
            mesh: mesh.clone(),
            vertices,
            to_cloth,
            name,
            names_above,
        });
        Ok(())
    }

    /// In the cloth entity's axes. A mesh that has no UVs gets zeros, which count as none.
    pub fn shape(&self) -> Shape {
        let mut uvs = Vec::new();
        for part in &self.parts {
            if let Some(VertexAttributeValues::Float32x2(own)) = part.mesh.attribute(Mesh::ATTRIBUTE_UV_0) {
                uvs.extend(own);
            }
            uvs.resize(part.vertices.end, [0.0; 2]);
        }
        Shape::new(vectors(&self.points).to_vec(), &self.triangles).with_uvs(|vertex, _| uvs[vertex])
    }
}
