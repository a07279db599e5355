//! A glTF's materials: base colour, picture, sampler and alpha. A fault in one is never an error.

use bevy::math::Affine2;
use bevy::prelude::{LinearRgba, Srgba, Vec2};
use serde_json::Value;

use super::buffers::{Buffers, decode_data_uri, is_data_uri};
use super::document::Document;
use crate::scene::mesh::{FARTHEST, Material, Materials, Transparency};
use crate::scene::picture::{Picture, PictureStore, Sampler};

/// The most members of a material's `extensions`, and of each of those, that are searched for a texture.
const MAX_SEARCHED: usize = 16;

/// Which material a primitive wears.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    pub material: Option<usize>,
    /// If so, the scale and offset of its [`UvMapping`] are already in the mesh's UVs.
    pub has_quantised_uvs: bool,
}

/// Where a material's picture lies: on which set of UVs, and with what `KHR_texture_transform`.
///
/// The transform is held as a scale and an offset followed by a rotation. Packers store UVs as integers, and use the
/// first two to restore them. The rotation is never put into the UVs, since it would turn the cloth's threads.
pub struct UvMapping {
    pub set: u32,
    pub scale: Vec2,
    pub offset: Vec2,
    rotation: Affine2,
}

impl UvMapping {
    pub fn of(document: &Document, material: Option<usize>) -> Self {
        let material = material.map_or(&Value::Null, |material| &document.materials[material]);
        let texture = match base_colour(material).1 {
            Value::Null => other_texture(material).unwrap_or(&Value::Null),
            texture => texture,
        };
        let transform = transform_of(texture);
        let rotation = Affine2::from_angle(-number(&transform["rotation"]).unwrap_or(0.0));
        let offset = numbers(&transform["offset"]).map_or(Vec2::ZERO, Vec2::from);
        Self {
            set: uv_set(texture),
            scale: numbers(&transform["scale"]).map_or(Vec2::ONE, Vec2::from),
            offset: rotation.matrix2.transpose() * offset,
            rotation,
        }
    }

    /// From the UVs of a mesh that has been read to the picture's.
    fn to_picture(&self, has_quantised_uvs: bool) -> Affine2 {
        match has_quantised_uvs {
            true => self.rotation,
            false => self.rotation * Affine2::from_scale_angle_translation(self.scale, 0.0, self.offset),
        }
    }
}

/// Empty if it has none. It is cut short, because each primitive that has the material takes a copy.
pub fn name(document: &Document, material: usize) -> String {
    document.materials[material]["name"].as_str().unwrap_or_default().chars().take(256).collect()
}

/// `runs` are each primitive's material, and how many triangles it has.
pub fn read(runs: &[(Key, usize)], buffers: &Buffers, pictures: &mut PictureStore) -> Materials {
    let (document, (mut materials, keys)) = (buffers.document, Materials::numbered(runs));
    for key in &keys {
        let Some(index) = key.material else {
            materials.list.push(Material::default());
            continue;
        };
        let json = &document.materials[index];
        let (factor, texture) = base_colour(json);
        let uv_transform = UvMapping::of(document, key.material).to_picture(key.has_quantised_uvs);
        let found = (!texture.is_null()).then(|| picture(texture, buffers, pictures));
        let picture = found.and_then(|found| materials.picture_or_warn(found));
        let picture = picture.map(|picture| Picture { uv_transform, ..picture });
        let colour = numbers(factor).map(|parts| parts.map(|part| part.clamp(0.0, 1.0))).filter(|rgb| *rgb != [1.0; 3]);
        let colour = colour.map(|[red, green, blue]| LinearRgba::rgb(red, green, blue).into());
        let transparency = transparency(json, factor);
        materials.list.push(Material { name: name(document, index), colour, picture, transparency });
    }
    // Exporters write white when the artist chose nothing, so it counts as a colour only beside another look.
    if materials.list.iter().any(|material| material.colour.is_some() || material.picture.is_some()) {
        let defined = materials.list.iter_mut().zip(keys).filter(|(_, key)| key.material.is_some());
        for (material, _) in defined.filter(|(material, _)| material.picture.is_none()) {
            material.colour.get_or_insert(Srgba::WHITE);
        }
    }
    materials
}

/// The factor and the reference to a texture; either may be null.
fn base_colour(material: &Value) -> (&Value, &Value) {
    match (&material["pbrMetallicRoughness"], &material["extensions"]["KHR_materials_pbrSpecularGlossiness"]) {
        (usual, Value::Null) => (&usual["baseColorFactor"], &usual["baseColorTexture"]),
        (_, older) => (&older["diffuseFactor"], &older["diffuseTexture"]),
    }
}

/// A texture such as a normal map, which is not drawn but whose transform restores the first set of UVs.
fn other_texture(material: &Value) -> Option<&Value> {
    fn members(object: &Value) -> impl Iterator<Item = &Value> {
        object.as_object().into_iter().flat_map(|object| object.values().take(MAX_SEARCHED))
    }
    let owners = [material, &material["pbrMetallicRoughness"]].into_iter().chain(members(&material["extensions"]));
    owners.flat_map(members).find(|texture| !transform_of(texture).is_null() && uv_set(texture) == 0)
}

fn transparency(material: &Value, factor: &Value) -> Transparency {
    let opacity = number(&factor[3]).map_or(1.0, |alpha| alpha.clamp(0.0, 1.0));
    match material["alphaMode"].as_str() {
        Some("MASK") => {
            Transparency::Mask { opacity, cutoff: number(&material["alphaCutoff"]).unwrap_or(0.5).max(0.0) }
        }
        Some("BLEND") => Transparency::Blend { opacity },
        _ => Transparency::Opaque,
    }
}

fn picture(reference: &Value, buffers: &Buffers, pictures: &mut PictureStore) -> Result<Picture, String> {
    let (Document { textures, samplers, images, .. }, path) = (buffers.document, buffers.path.display());
    let texture = index(&reference["index"]).map(|texture| &textures[texture]).filter(|texture| texture.is_object());
    let texture = texture.ok_or_else(|| format!("{path}: a material names a texture that the file does not have"))?;
    let source = index(&texture["source"]).ok_or_else(|| format!("{path}: its texture is not a PNG or a JPEG"))?;
    let sampler = Sampler::from_gltf(index(&texture["sampler"]).map_or(&Value::Null, |sampler| &samplers[sampler]));
    let name = format!("image {source} of {path}");
    let named = |cause: String| format!("{name}: {cause}");
    match (index(&images[source]["bufferView"]), images[source]["uri"].as_str()) {
        (Some(view), _) => pictures.get(&name, sampler, || Ok(buffers.view(view).map_err(named)?.0.to_vec())),
        (None, Some(uri)) if is_data_uri(uri) => pictures.get(&name, sampler, || decode_data_uri(uri).map_err(named)),
        (None, Some(uri)) => pictures.file(&buffers.file_at(uri).map_err(named)?, sampler, buffers.files),
        (None, None) => Err(named("it has no data".into())),
    }
}

fn uv_set(texture: &Value) -> u32 {
    index(&transform_of(texture)["texCoord"]).or(index(&texture["texCoord"])).unwrap_or(0) as u32
}

fn transform_of(texture: &Value) -> &Value {
    &texture["extensions"]["KHR_texture_transform"]
}

fn index(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

/// Small enough that a UV times it is finite.
fn number(value: &Value) -> Option<f32> {
    Some(value.as_f64()? as f32).filter(|number| number.abs() <= FARTHEST)
}

/// The first `N` of a list.
fn numbers<const N: usize>(list: &Value) -> Option<[f32; N]> {
    (0..N).map(|place| number(&list[place])).collect::<Option<Vec<_>>>()?.try_into().ok()
}
