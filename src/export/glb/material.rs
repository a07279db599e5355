//! The file's materials, and the textures and images that they share.

use std::collections::HashMap;
use std::io;

use bevy::prelude::*;
use serde_json::{Value, json};

use super::buffer::Buffer;
use crate::scene::mesh::{Material, Transparency};
use crate::scene::picture::{ContentId, Picture, Sampler};

/// Of a material that has neither a colour nor a picture.
const UNDYED: Srgba = Srgba::rgb(0.8, 0.8, 0.8);

#[derive(Default)]
pub struct Materials {
    materials: Vec<Value>,
    /// Each has the sampler with its own index.
    textures: Vec<Value>,
    samplers: Vec<Value>,
    images: Vec<Value>,
    texture_of: HashMap<(ContentId, Sampler), usize>,
    image_of: HashMap<ContentId, usize>,
}

impl Materials {
    /// Returns its index. Its picture is written to `buffer`, unless it is there already.
    pub fn add(&mut self, material: &Material, buffer: &mut Buffer) -> io::Result<usize> {
        let factor = LinearRgba::from(material.base_colour(UNDYED)).to_f32_array().map(|part| part.clamp(0.0, 1.0));
        let mut surface = json!({ "baseColorFactor": factor, "metallicFactor": 0, "roughnessFactor": 0.85 });
        if let Some(picture) = &material.picture {
            surface["baseColorTexture"] = json!({ "index": self.texture(picture, buffer)? });
        }
        let mut json = json!({ "name": material.name, "doubleSided": true, "pbrMetallicRoughness": surface });
        match material.transparency {
            Transparency::Opaque => {}
            Transparency::Mask { cutoff, .. } => {
                (json["alphaMode"], json["alphaCutoff"]) = ("MASK".into(), cutoff.into())
            }
            Transparency::Blend { .. } => json["alphaMode"] = "BLEND".into(),
        }
        self.materials.push(json);
        Ok(self.materials.len() - 1)
    }

    fn texture(&mut self, picture: &Picture, buffer: &mut Buffer) -> io::Result<usize> {
        let image = *self.image_of.entry(picture.content_id()).or_insert(self.images.len());
        if image == self.images.len() {
            let kind = if picture.extension == "png" { "image/png" } else { "image/jpeg" };
            self.images.push(json!({ "bufferView": buffer.view(&picture.bytes, None)?, "mimeType": kind }));
        }
        let texture = *self.texture_of.entry((picture.content_id(), picture.sampler)).or_insert(self.textures.len());
        if texture == self.textures.len() {
            self.textures.push(json!({ "source": image, "sampler": texture }));
            self.samplers.push(picture.sampler.to_gltf());
        }
        Ok(texture)
    }

    /// glTF allows no empty list.
    pub fn put_in(&self, document: &mut Value) {
        let Self { materials, textures, samplers, images, .. } = self;
        let lists = [("materials", materials), ("textures", textures), ("samplers", samplers), ("images", images)];
        for (key, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
            document[key] = json!(list);
        }
    }
}
