//! The cloth's check and the floor's grid, drawn by formula.

use std::f32::consts::TAU;
use std::path::Path;

use bevy::asset::RenderAssetUsages;
use bevy::image::{CompressedImageFormats, ImageAddressMode, ImageSampler, ImageSamplerDescriptor, ImageType};
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};

const SIZE: usize = 512;
/// The width of one repeat of the check, as a share of the cloth's size.
pub const CHECK_REPEAT: f32 = 0.125;

#[derive(Resource)]
pub struct Textures {
    /// Grey, to be tinted.
    pub check: Handle<Image>,
    pub grid: Handle<Image>,
}

pub fn create(mut commands: Commands, mut images: ResMut<Assets<Image>>) {
    let grid = |u: f32, v: f32| if u.min(v) < 0.012 { 1.0 } else { 0.72 };
    commands.insert_resource(Textures { check: images.add(tile(check)), grid: images.add(tile(grid)) });
}

/// A twill in which warp and weft carry the same stripes, which is how a tartan is woven.
fn check(u: f32, v: f32) -> f32 {
    const THREADS: f32 = 64.0;
    let stripe = |place: f32| match (place * THREADS) as u32 {
        0..20 => 0.3,
        26..28 | 56..58 => 0.42,
        40..44 => 1.0,
        _ => 0.68,
    };
    let warp_on_top = ((u * THREADS) as u32 + (v * THREADS) as u32) % 4 < 2;
    let place = if warp_on_top { u } else { v };
    stripe(place) * (0.92 - 0.08 * (TAU * place * THREADS).cos())
}

/// A repeating image of linear brightness, with every mip level so that it does not shimmer.
fn tile(brightness: impl Fn(f32, f32) -> f32) -> Image {
    let centre = |index: usize| (index as f32 + 0.5) / SIZE as f32;
    let mut level: Vec<f32> =
        (0..SIZE * SIZE).map(|pixel| brightness(centre(pixel % SIZE), centre(pixel / SIZE))).collect();
    let mut bytes = Vec::new();
    for halvings in 0..=SIZE.ilog2() {
        bytes.extend(level.iter().flat_map(|&grey| Srgba::from(LinearRgba::rgb(grey, grey, grey)).to_u8_array()));
        let (side, half) = (SIZE >> halvings, SIZE >> (halvings + 1));
        let mean = |pixel: usize| {
            [0, 1, side, side + 1]
                .iter()
                .map(|corner| level[2 * (pixel % half + pixel / half * side) + corner] / 4.0)
                .sum()
        };
        level = (0..half * half).map(mean).collect();
    }
    let extent = Extent3d { width: SIZE as u32, height: SIZE as u32, depth_or_array_layers: 1 };
    let mut image =
        Image::new_uninit(extent, TextureDimension::D2, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::RENDER_WORLD);
    (image.data, image.texture_descriptor.mip_level_count, image.sampler) =
        (Some(bytes), SIZE.ilog2() + 1, repeating());
    image
}

fn repeating() -> ImageSampler {
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(ImageAddressMode::Repeat);
    ImageSampler::Descriptor(sampler)
}

/// A user's PNG or JPEG. The asset server is no use here, as it refuses paths outside its own folder.
pub fn read(path: &Path) -> Result<Image, String> {
    /// Every graphics adapter takes this many pixels a side.
    const LARGEST: u32 = 8192;
    let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
    let kind = ImageType::Extension(if bytes.starts_with(b"\x89PNG") { "png" } else { "jpg" });
    let image = Image::from_buffer(
        &bytes,
        kind,
        CompressedImageFormats::NONE,
        true,
        repeating(),
        RenderAssetUsages::RENDER_WORLD,
    );
    let image = image.map_err(|error| format!("it is not a PNG or JPEG that can be read ({error})"))?;
    if image.size().max_element() > LARGEST {
        Err(format!("it is over the limit of {LARGEST} pixels a side"))
    } else {
        Ok(image)
    }
}
