//! How a cloth looks.

use bevy::prelude::*;
use serde_json::{Value, json};

use crate::scene::{ClothEntry, Picture, Scene};

/// Of a cloth that has neither a colour nor a picture.
const UNDYED: Srgba = Srgba::rgb(0.8, 0.8, 0.8);

/// A picture needs UVs to be shown.
pub fn shown_picture(cloth: &ClothEntry) -> Option<&Picture> {
    cloth.looks.picture.as_ref().filter(|_| cloth.mesh.shape.uv_faces.iter().any(Option::is_some))
}

/// Each once, however many cloths wear it.
pub fn pictures(scene: &Scene) -> Vec<&Picture> {
    let mut distinct: Vec<&Picture> = Vec::new();
    for picture in scene.cloths.iter().filter_map(shown_picture) {
        if distinct.iter().all(|known| known.bytes != picture.bytes) {
            distinct.push(picture);
        }
    }
    distinct
}

pub fn material(name: &str, colour: Option<Srgba>, texture: Option<usize>) -> Value {
    let colour = colour.unwrap_or(if texture.is_some() { Srgba::WHITE } else { UNDYED });
    let factor = LinearRgba::from(colour).to_f32_array().map(|part| part.clamp(0.0, 1.0));
    let mut surface = json!({ "baseColorFactor": factor, "metallicFactor": 0, "roughnessFactor": 0.85 });
    if let Some(texture) = texture {
        surface["baseColorTexture"] = json!({ "index": texture });
    }
    json!({ "name": name, "doubleSided": true, "pbrMetallicRoughness": surface })
}
