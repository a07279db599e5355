//! The materials of cloth and of the rest of the stage. Bevy's own gives the colour, the picture and its holes; ours do the lighting.

use bevy::asset::uuid_handle;
use bevy::pbr::{ExtendedMaterial, MaterialExtension, PbrPlugin};
use bevy::prelude::*;
use bevy::render::render_resource::{AsBindGroup, ShaderType};
use bevy::shader::ShaderRef;

const CLOTH_SHADER: Handle<Shader> = uuid_handle!("5d0c7a2e-6f43-4b19-9a57-3c8e1d2b7f60");
const MATTE_SHADER: Handle<Shader> = uuid_handle!("b3e49c10-82d7-4e6a-a1f5-07c6d9e4a318");

pub type ClothMaterial = ExtendedMaterial<StandardMaterial, Threads>;
pub type MatteMaterial = ExtendedMaterial<StandardMaterial, Matte>;

#[derive(Asset, AsBindGroup, TypePath, Clone, Default)]
pub struct Threads {
    #[uniform(100)]
    pub finish: Finish,
    #[texture(101)]
    #[sampler(102)]
    pub weave: Option<Handle<Image>>,
    #[texture(103)]
    #[sampler(104)]
    pub mottle: Option<Handle<Image>>,
}

/// WebGL2 needs its size to be a multiple of 16 bytes.
#[derive(ShaderType, Clone, Copy, Default)]
pub struct Finish {
    /// The width of each tile, m.
    pub weave_size: f32,
    pub mottle_size: f32,
    /// The spread of a highlight along the weft and along the warp, as a slope.
    pub roughness: Vec2,
    /// The share of light that is mirrored, and how far the dye colours that.
    pub gloss: f32,
    pub tint: f32,
    /// How brightly loose fibres show where it turns from the eye.
    pub fuzz: f32,
    /// How far light reaches round a fold, as a cosine.
    pub softness: f32,
    /// The share of light from behind that comes through.
    pub glow: f32,
    /// The share of it that is gaps, when it is seen squarely.
    pub sheerness: f32,
    /// The share of light that is scattered in the dye's colour.
    pub body: f32,
    /// How far the tiles change the colour, from 0 to 1.
    pub pattern: f32,
}

impl MaterialExtension for Threads {
    fn fragment_shader() -> ShaderRef {
        CLOTH_SHADER.into()
    }
}

#[derive(Asset, AsBindGroup, TypePath, Clone)]
pub struct Matte {
    /// The share of the key light that is left in a shadow, and then the strength of a highlight.
    #[uniform(100)]
    pub finish: Vec4,
}

impl MaterialExtension for Matte {
    fn fragment_shader() -> ShaderRef {
        MATTE_SHADER.into()
    }
}

fn lit_by_stage(source: &str, path: &str) -> Shader {
    Shader::from_wgsl([include_str!("lamps.wgsl"), source].concat(), path)
}

pub fn plugin(app: &mut App) {
    let mut shaders = app.world_mut().resource_mut::<Assets<Shader>>();
    _ = shaders.insert(&CLOTH_SHADER, lit_by_stage(include_str!("cloth.wgsl"), "drape/cloth.wgsl"));
    _ = shaders.insert(&MATTE_SHADER, lit_by_stage(include_str!("matte.wgsl"), "drape/matte.wgsl"));
    if app.is_plugin_added::<PbrPlugin>() {
        app.add_plugins((MaterialPlugin::<ClothMaterial>::default(), MaterialPlugin::<MatteMaterial>::default()));
    } else {
        app.init_asset::<ClothMaterial>().init_asset::<MatteMaterial>();
    }
}
