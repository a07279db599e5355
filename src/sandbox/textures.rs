//! The fabrics' tiles and the floor's grid, drawn by formula, and the pictures that a scene brings.

use std::collections::{HashMap, HashSet};

use bevy::asset::RenderAssetUsages;
use bevy::image::{ImageAddressMode, ImageFilterMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};

use super::looks::weaves::{Texel, Tile};
use crate::scene::picture::{ContentId, Filter, Sampler, Wrap};
use crate::scene::{Picture, Scene};

/// Pixels a side.
const SIZE: usize = 256;

#[derive(Resource)]
pub struct Textures {
    /// Grey, to be tinted.
    pub grid: Handle<Image>,
}

pub fn create(mut commands: Commands, mut images: ResMut<Assets<Image>>) {
    let grid = places().map(|at| Vec4::splat(if at.min_element() < 0.012 { 1.0 } else { 0.72 }).with_w(1.0));
    commands.insert_resource(Textures { grid: images.add(tile(grid.collect())) });
}

/// The middle of each pixel of a tile, row after row.
fn places() -> impl Iterator<Item = Vec2> {
    (0..SIZE * SIZE).map(|pixel| (Vec2::new((pixel % SIZE) as f32, (pixel / SIZE) as f32) + 0.5) / SIZE as f32)
}

/// As `cloth.wgsl` reads it. Its shade is 0 on average, so that from afar a cloth has the colour that it was given.
pub fn fabric_tile(formula: Tile) -> Image {
    let texels = Vec::from_iter(places().map(formula));
    let mean_shade = texels.iter().map(|texel| texel.shade).sum::<f32>() / texels.len() as f32;
    let pixel = |(index, texel): (usize, &Texel)| {
        let height = |x: usize, y: usize| texels[(index + x) % SIZE + (index / SIZE + y) % SIZE * SIZE].height;
        let rise = Vec2::new(height(1, 0) - height(SIZE - 1, 0), height(0, 1) - height(0, SIZE - 1));
        (0.5 + 0.5 * (rise * SIZE as f32 / 2.0).extend(texel.shade - mean_shade)).extend(texel.paleness)
    };
    tile(texels.iter().enumerate().map(pixel).collect())
}

/// A repeating image of linear values from 0 to 1, with every mip level so that it does not shimmer.
fn tile(mut level: Vec<Vec4>) -> Image {
    let mut bytes = Vec::new();
    for halvings in 0..=SIZE.ilog2() {
        bytes.extend(level.iter().flat_map(|pixel| pixel.to_array().map(|value| (255.0 * value).round() as u8)));
        let (side, half) = (SIZE >> halvings, SIZE >> (halvings + 1));
        let mean = |pixel: usize| {
            [0, 1, side, side + 1]
                .iter()
                .map(|corner| level[2 * (pixel % half + pixel / half * side) + corner] / 4.0)
                .sum()
        };
        level = (0..half * half).map(mean).collect();
    }
    let mut image = texture(UVec2::splat(SIZE as u32), bytes, Sampler::default());
    image.texture_descriptor.format = TextureFormat::Rgba8Unorm;
    image
}

/// From the sRGB pixels of each mip level that `sampler` uses, the largest first.
fn texture(size: UVec2, levels: Vec<u8>, sampler: Sampler) -> Image {
    let extent = Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
    let mut image =
        Image::new_uninit(extent, TextureDimension::D2, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::RENDER_WORLD);
    let [address_mode_u, address_mode_v] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => ImageAddressMode::Repeat,
        Wrap::Clamp => ImageAddressMode::ClampToEdge,
        Wrap::Mirror => ImageAddressMode::MirrorRepeat,
    });
    let mode = |filter| if filter == Filter::Linear { ImageFilterMode::Linear } else { ImageFilterMode::Nearest };
    image.sampler = ImageSampler::Descriptor(ImageSamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: mode(sampler.mag_filter),
        min_filter: mode(sampler.min_filter),
        mipmap_filter: mode(sampler.mipmap_filter.unwrap_or(Filter::Nearest)),
        ..default()
    });
    (image.data, image.texture_descriptor.mip_level_count) = (Some(levels), level_count(size, sampler));
    image
}

fn level_count(size: UVec2, sampler: Sampler) -> u32 {
    sampler.mipmap_filter.map_or(1, |_| size.max_element().ilog2() + 1)
}

/// The scene's own pictures, each decoded once for a sampler however many cloths wear it and however often they are reset.
#[derive(Default)]
pub struct Pictures(HashMap<(ContentId, Sampler), Decoded>);

/// The picture is kept beside its image, since that keeps its id valid.
type Decoded = (Picture, Option<Handle<Image>>);

impl Pictures {
    /// An error comes only the first time; after that, a picture that cannot be decoded is `None`.
    pub fn get(&mut self, picture: &Picture, images: &mut Assets<Image>) -> Result<Option<Handle<Image>>, String> {
        let key = (picture.content_id(), picture.sampler);
        if let Some((_, image)) = self.0.get(&key) {
            return Ok(image.clone());
        }
        let image = decode(picture).map(|image| images.add(image));
        self.0.insert(key, (picture.clone(), image.clone().ok()));
        image.map(Some)
    }

    pub fn keep_those_of(&mut self, scene: &Scene) {
        let worn = scene.cloths.iter().flat_map(|cloth| cloth.looks.pictures());
        let worn: HashSet<ContentId> = worn.map(Picture::content_id).collect();
        self.0.retain(|(content, _), _| worn.contains(content));
    }
}

fn decode(picture: &Picture) -> Result<Image, String> {
    let decoded = image::load_from_memory(&picture.bytes);
    let decoded =
        decoded.map_err(|error| format!("{}: this picture is damaged ({error}); it is left off", picture.name))?;
    let mut level = decoded.into_rgba8();
    let (size, mut bytes) = (UVec2::from(level.dimensions()), level.to_vec());
    for halvings in 1..level_count(size, picture.sampler) {
        let half = (size >> halvings).max(UVec2::ONE);
        level = image::imageops::thumbnail(&level, half.x, half.y);
        bytes.extend_from_slice(&level);
    }
    Ok(texture(size, bytes, picture.sampler))
}
