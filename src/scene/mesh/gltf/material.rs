//! A glTF material's base colour and its picture. Nothing here is fatal.

use bevy::math::Affine2;
use bevy::prelude::*;
use serde_json::Value;

use super::buffers::{Buffers, Resource};
use super::document::Document;
use crate::scene::Picture;
use crate::scene::mesh::Look;

/// Which of a primitive's sets of UVs its material's picture lies on.
pub fn uv_set(document: &Document, material: Option<usize>) -> u32 {
    let set = material.and_then(|material| {
        let (_, texture) = base_colour(document, material);
        index(&transform_of(texture)["texCoord"]).or(index(&texture["texCoord"]))
    });
    set.unwrap_or(0) as u32
}

/// Empty if it has none. Many primitives may share one material and its name, however long.
pub fn name(document: &Document, material: usize) -> String {
    document.materials[material]["name"].as_str().unwrap_or_default().chars().take(256).collect()
}

pub fn look(material: usize, buffers: &Buffers) -> Look {
    let (factor, texture) = base_colour(buffers.document, material);
    // White is what exporters write when the artist chose nothing.
    let colour = numbers(factor).map(|parts| parts.map(|part| part.clamp(0.0, 1.0))).filter(|rgb| *rgb != [1.0; 3]);
    let colour = colour.map(|[red, green, blue]| LinearRgba::rgb(red, green, blue).into());
    match (!texture.is_null()).then(|| picture(texture, buffers)).transpose() {
        Ok(picture) => Look { colour, picture, ..default() },
        Err(fault) => Look { colour, picture_fault: Some(fault), ..default() },
    }
}

/// The factor and the reference to a texture; either may be null.
fn base_colour(document: &Document, material: usize) -> (&Value, &Value) {
    let material = &document.materials[material];
    match (&material["pbrMetallicRoughness"], &material["extensions"]["KHR_materials_pbrSpecularGlossiness"]) {
        (usual, Value::Null) => (&usual["baseColorFactor"], &usual["baseColorTexture"]),
        (_, older) => (&older["diffuseFactor"], &older["diffuseTexture"]),
    }
}

fn picture(texture: &Value, buffers: &Buffers) -> Result<Picture, String> {
    let (Document { textures, images, .. }, path) = (buffers.document, buffers.path.display());
    let source = index(&texture["index"]).and_then(|texture| index(&textures[texture]["source"]));
    let source = source.ok_or_else(|| format!("{path}: its texture is not a PNG or a JPEG"))?;
    let name = format!("image {source} of {path}");
    let named = |cause: String| format!("{name}: {cause}");
    let picture = match (index(&images[source]["bufferView"]), images[source]["uri"].as_str()) {
        (Some(view), _) => Picture::new(name.clone(), buffers.view(view).map_err(named)?.0)?,
        (None, Some(uri)) => match buffers.resource(uri).map_err(named)? {
            Resource::Data(bytes) => Picture::new(name, &bytes)?,
            Resource::File(file) => Picture::read(&file, buffers.files)?,
        },
        (None, None) => return Err(named("it has no data".into())),
    };
    let transform = transform_of(texture);
    let uv_transform = Affine2::from_scale_angle_translation(
        numbers(&transform["scale"]).map_or(Vec2::ONE, Vec2::from),
        -number(&transform["rotation"]).unwrap_or(0.0),
        numbers(&transform["offset"]).map_or(Vec2::ZERO, Vec2::from),
    );
    Ok(Picture { uv_transform, ..picture })
}

fn transform_of(texture: &Value) -> &Value {
    &texture["extensions"]["KHR_texture_transform"]
}

fn index(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

fn number(value: &Value) -> Option<f32> {
    Some(value.as_f64()? as f32).filter(|number| number.is_finite())
}

/// The first `N` of a list.
fn numbers<const N: usize>(list: &Value) -> Option<[f32; N]> {
    (0..N).map(|place| number(&list[place])).collect::<Option<Vec<_>>>()?.try_into().ok()
}
