//! A cloth as a glTF wants it: a triangle mesh for each material, with one UV for each vertex.

use std::collections::HashMap;

use bevy::math::{Affine2, Vec2};

use super::ClothEntry;
use crate::sim::Shape;

/// The faces that have one material.
pub struct Submesh {
    /// Its place among the materials of the cloth's `looks`.
    pub material: usize,
    /// The source vertex that each vertex follows. They are in the source's order, and then comes a copy for each
    /// further UV that one of them has on a seam. The first submesh also holds the vertices that are in no triangle.
    pub sources: Vec<u32>,
    /// Places in the material's picture, from the top left.
    pub uvs: Vec<Vec2>,
    pub triangles: Vec<[u32; 3]>,
}

/// A corner of a triangle, as its face in the source and its place in that face.
type Corner = (u32, u8);

/// A submesh for each material that has a triangle left after the repairs.
pub fn submeshes(cloth: &ClothEntry) -> Vec<Submesh> {
    let (shape, looks) = (&cloth.mesh.shape, &cloth.looks);
    let mut by_material = vec![Vec::new(); looks.materials.len()];
    let mut is_stray = vec![true; shape.vertices().len()];
    for &(face, places) in &cloth.model.surface.sources {
        let corners = places.map(|place| (face, place));
        corners.iter().for_each(|&corner| is_stray[vertex_at(shape, corner) as usize] = false);
        by_material[looks.material_of(face as usize)].extend(corners);
    }
    let mut strays: Vec<u32> = (0..is_stray.len() as u32).filter(|&vertex| is_stray[vertex as usize]).collect();

    let submesh = |(material, corners): (usize, Vec<Corner>)| {
        let corners = corners.into_iter().map(|corner| (vertex_at(shape, corner), picture_uv(cloth, corner)));
        Submesh::new(material, &Vec::from_iter(corners), std::mem::take(&mut strays))
    };
    by_material.into_iter().enumerate().filter(|(_, corners)| !corners.is_empty()).map(submesh).collect()
}

impl Submesh {
    /// From the source vertex and the UV of each corner of each triangle.
    fn new(material: usize, corners: &[(u32, Vec2)], strays: Vec<u32>) -> Self {
        let mut originals = strays;
        originals.extend(corners.iter().map(|&(source, _)| source));
        originals.sort_unstable();
        originals.dedup();
        // A UV is `None` until a triangle uses the vertex.
        let (mut sources, mut uvs, mut copies) = (originals.clone(), vec![None; originals.len()], HashMap::new());
        let mut vertex_for = |(source, uv): (u32, Vec2)| {
            let original = originals.partition_point(|&other| other < source);
            if *uvs[original].get_or_insert(uv) == uv {
                return original as u32;
            }
            *copies.entry((source, uv.to_array().map(f32::to_bits))).or_insert_with(|| {
                sources.push(source);
                uvs.push(Some(uv));
                sources.len() as u32 - 1
            })
        };
        let triangles = corners.as_chunks::<3>().0.iter().map(|triangle| triangle.map(&mut vertex_for)).collect();
        Self { material, sources, uvs: uvs.into_iter().map(Option::unwrap_or_default).collect(), triangles }
    }
}

fn vertex_at(shape: &Shape, (face, place): Corner) -> u32 {
    shape.faces[face as usize].corners()[usize::from(place)]
}

/// In the picture of the face's material, from the top left. A face with no UVs has the bottom left.
pub fn picture_uv(cloth: &ClothEntry, (face, place): Corner) -> Vec2 {
    let (shape, material) = (&cloth.mesh.shape, &cloth.looks.materials[cloth.looks.material_of(face as usize)]);
    let Some(uvs) = shape.uv_faces[face as usize] else { return Vec2::Y };
    let [u, v] = shape.uvs[uvs.corners()[usize::from(place)] as usize];
    let to_picture = material.picture.as_ref().map_or(Affine2::IDENTITY, |picture| picture.uv_transform);
    to_picture.transform_point2(Vec2::new(u, 1.0 - v))
}
