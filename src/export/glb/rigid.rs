//! The colliders with mass: each is a node with a mesh that keeps its shape, and keys for where it is.

use std::io;

use bevy::prelude::*;
use serde_json::{Value, json};

use super::buffer::{Buffer, FLOAT, VERTEX_DATA};
use super::material::Materials;
use crate::export::poses::{packed_length, unpack};
use crate::scene::Scene;
use crate::scene::mesh::Material;
use crate::scene::submeshes::Submesh;

pub const BODY_COLOUR: Srgba = Srgba::rgb(0.7, 0.7, 0.7);

/// One collider of one copy.
struct Node {
    name: String,
    mesh: usize,
    scale: Vec3,
    offset: Vec3,
    /// By frame.
    poses: Vec<Transform>,
}

#[derive(Default)]
pub struct RigidNodes {
    /// One for each collider, which the copies share.
    pub meshes: Vec<Value>,
    nodes: Vec<Node>,
    /// How many of a frame's vertices hold their poses.
    pub packed_length: usize,
}

/// The bytes that do not depend on the number of frames, and those that each frame adds.
pub fn size_parts(scene: &Scene) -> (usize, usize) {
    let meshes = scene.weighted().filter_map(|(_, entry)| scene.solid_mesh(&entry.collider.shape));
    meshes.fold((0, 0), |(once, a_frame), mesh| (once + 48 * mesh.count_vertices() + 2000, a_frame + 28))
}

fn floats<const N: usize>(buffer: &mut Buffer, items: &[[f32; N]], target: Option<u32>) -> io::Result<Value> {
    let view = buffer.view_of_words(items.as_flattened().iter().map(|value| value.to_bits()), target)?;
    Ok(json!({ "bufferView": view, "componentType": FLOAT, "type": format!("VEC{N}"), "count": items.len() }))
}

impl RigidNodes {
    /// Writes the meshes.
    pub fn start(scene: &Scene, buffer: &mut Buffer, materials: &mut Materials) -> io::Result<Self> {
        let mut rigid = Self { packed_length: packed_length(scene), ..default() };
        for (index, entry) in scene.weighted() {
            let name = format!("collider_{index}");
            let mesh = scene
                .solid_mesh(&entry.collider.shape)
                .ok_or_else(|| io::Error::other(format!("{name} has no shape")))?;
            let [points, normals] = [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL]
                .map(|attribute| mesh.attribute(attribute).and_then(|values| values.as_float3()).unwrap_or_default());
            let corners: Vec<u32> = match mesh.indices() {
                Some(indices) => indices.iter().map(|index| index as u32).collect(),
                None => (0..points.len() as u32).collect(),
            };
            let material =
                materials.add(&Material { name: name.clone(), colour: Some(BODY_COLOUR), ..default() }, buffer)?;
            let triangles = corners.as_chunks().0.to_vec();
            let mut primitive = buffer
                .primitive(&Submesh { material: 0, sources: Vec::new(), uvs: Vec::new(), triangles }, material)?;
            let (mut positions, all) =
                (floats(buffer, points, Some(VERTEX_DATA))?, points.iter().copied().map(Vec3::from));
            positions["min"] = json!(all.clone().fold(Vec3::MAX, Vec3::min).to_array());
            positions["max"] = json!(all.fold(Vec3::MIN, Vec3::max).to_array());
            let normals = floats(buffer, normals, Some(VERTEX_DATA))?;
            primitive["attributes"] =
                json!({ "POSITION": buffer.accessor(&positions)?, "NORMAL": buffer.accessor(&normals)? });
            rigid.meshes.push(json!({ "name": name, "primitives": [primitive] }));
        }
        for (copy, variant) in scene.copies().iter().enumerate() {
            let label =
                scene.copy_colour(&variant.solver).map(|_| format!(" ({})", variant.title())).unwrap_or_default();
            rigid.nodes.extend(scene.weighted().enumerate().map(|(mesh, (index, entry))| Node {
                name: format!("collider_{index}{label}"),
                mesh,
                scale: entry.collider.shape.true_scale(entry.motion.start.scale.to_array()).into(),
                offset: scene.copy_offset(copy),
                poses: Vec::new(),
            }));
        }
        Ok(rigid)
    }

    pub fn add_frame(&mut self, packed: &[Vec3]) {
        for (node, pose) in self.nodes.iter_mut().zip(unpack(packed)) {
            node.poses.push(pose.with_translation(pose.translation + node.offset));
        }
    }

    /// Adds the nodes, and their keys at the times of the first of `samplers`. The meshes follow `first_mesh` others.
    pub fn finish(
        &self,
        buffer: &mut Buffer,
        first_mesh: usize,
        [nodes, samplers, channels]: [&mut Vec<Value>; 3],
    ) -> io::Result<()> {
        for Node { name, mesh, scale, poses, .. } in &self.nodes {
            let translations = Vec::from_iter(poses.iter().map(|pose| pose.translation.to_array()));
            let rotations = Vec::from_iter(poses.iter().map(|pose| pose.rotation.to_array()));
            let keys = [
                ("translation", floats(buffer, &translations, None)?),
                ("rotation", floats(buffer, &rotations, None)?),
            ];
            for (path, keys) in keys {
                channels.push(json!({ "sampler": samplers.len(), "target": { "node": nodes.len(), "path": path } }));
                samplers.push(json!({ "input": samplers[0]["input"], "output": buffer.accessor(&keys)?, "interpolation": "LINEAR" }));
            }
            nodes.push(json!({
                "name": name, "mesh": first_mesh + mesh,
                "translation": translations[0], "rotation": rotations[0], "scale": scale.to_array(),
            }));
        }
        Ok(())
    }
}
