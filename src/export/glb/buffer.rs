//! The file's binary data, with its views and accessors.

use std::io;

use bevy::prelude::Vec3;
use serde_json::{Value, json};

use super::mesh::Pose;
use crate::export::animation::write_floats;
use crate::export::file::Spool;
use crate::scene::submeshes::Submesh;

pub const FLOAT: u32 = 5126;
pub const UNSIGNED_INT: u32 = 5125;
pub const VERTEX_DATA: u32 = 34962;
const INDEX_DATA: u32 = 34963;

/// The binary buffer, and the JSON that says what is where in it.
pub struct Buffer {
    pub bytes: Spool,
    pub length: u64,
    pub views: Vec<Value>,
    /// The items of a JSON list. There are two for each primitive in each frame.
    pub accessors: Spool,
    pub accessor_count: u64,
}

/// Every pose is in one view: the primitives' bases, then their morph targets frame by frame, each positions then normals.
pub struct Poses {
    pub view: usize,
    pub start: u64,
    pub first_accessor: u64,
}

impl Buffer {
    /// Appends `bytes` as a view of their own, and returns its index.
    pub fn view(&mut self, bytes: &[u8], target: Option<u32>) -> io::Result<usize> {
        let mut view = json!({ "buffer": 0, "byteOffset": self.length, "byteLength": bytes.len() });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.views.push(view);
        let padded = bytes.len().next_multiple_of(4);
        self.bytes.writer().write_all(bytes)?;
        self.bytes.writer().write_all(&[0; 3][..padded - bytes.len()])?;
        self.length += padded as u64;
        Ok(self.views.len() - 1)
    }

    pub fn view_of_words(&mut self, words: impl Iterator<Item = u32>, target: Option<u32>) -> io::Result<usize> {
        self.view(&words.flat_map(u32::to_le_bytes).collect::<Vec<u8>>(), target)
    }

    /// Returns its index.
    pub fn accessor(&mut self, accessor: &Value) -> io::Result<u64> {
        write!(self.accessors.writer(), "{}{accessor}", if self.accessor_count == 0 { "" } else { "," })?;
        self.accessor_count += 1;
        Ok(self.accessor_count - 1)
    }

    pub fn pose(&mut self, pose: &Pose, poses: &Poses) -> io::Result<()> {
        for (vectors, is_bounded) in [(&pose.positions, true), (&pose.normals, false)] {
            let mut accessor = json!({
                "bufferView": poses.view, "byteOffset": self.length - poses.start,
                "componentType": FLOAT, "type": "VEC3", "count": vectors.len(),
            });
            if is_bounded {
                accessor["min"] = json!(vectors.iter().copied().fold(Vec3::MAX, Vec3::min).to_array());
                accessor["max"] = json!(vectors.iter().copied().fold(Vec3::MIN, Vec3::max).to_array());
            }
            self.accessor(&accessor)?;
            write_floats(self.bytes.writer(), bytemuck::cast_slice(vectors))?;
            self.length += 12 * vectors.len() as u64;
        }
        Ok(())
    }

    pub fn primitive(&mut self, submesh: &Submesh, material: usize) -> io::Result<Value> {
        let indices = submesh.triangles.as_flattened();
        let view = self.view_of_words(indices.iter().copied(), Some(INDEX_DATA))?;
        let indices =
            json!({ "bufferView": view, "componentType": UNSIGNED_INT, "type": "SCALAR", "count": indices.len() });
        let mut primitive = json!({ "indices": self.accessor(&indices)?, "material": material, "attributes": {} });
        if !submesh.uvs.is_empty() {
            let view = self
                .view_of_words(submesh.uvs.iter().flat_map(|uv| uv.to_array().map(f32::to_bits)), Some(VERTEX_DATA))?;
            let uvs = json!({ "bufferView": view, "componentType": FLOAT, "type": "VEC2", "count": submesh.uvs.len() });
            primitive["attributes"]["TEXCOORD_0"] = self.accessor(&uvs)?.into();
        }
        Ok(primitive)
    }
}
