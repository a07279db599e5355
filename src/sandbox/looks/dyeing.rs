//! Keeps each piece's material in step with its cloth's colour, picture and fabric.

use bevy::prelude::*;

use super::material::{ClothMaterial, Finish, Threads};
use super::pieces::Piece;
use super::presets::{LOOKS, look_of};
use crate::sandbox::notices::{Notices, Tone, Topic};
use crate::sandbox::session::Session;
use crate::sandbox::textures::{Pictures, fabric_tile};
use crate::scene::Part;
use crate::scene::mesh::{Material, Transparency};

/// For cloths whose file gives no colour, in turn.
pub const DYES: [Srgba; 4] = [
    Srgba::rgb(0.78, 0.27, 0.24),
    Srgba::rgb(0.18, 0.56, 0.62),
    Srgba::rgb(0.88, 0.64, 0.17),
    Srgba::rgb(0.48, 0.36, 0.77),
];

/// The material that a piece wears when no overlay is colouring it.
#[derive(Component)]
pub struct OwnMaterial {
    pub handle: Handle<ClothMaterial>,
    made_from: Option<Dye>,
}

#[derive(PartialEq)]
struct Dye {
    colour: Srgba,
    picture: Option<Handle<Image>>,
    transparency: Transparency,
    look: usize,
}

/// The weave and the mottle of each look, once it has been worn.
#[derive(Default)]
pub struct Tiles([Option<[Handle<Image>; 2]>; LOOKS.len()]);

impl OwnMaterial {
    pub fn new(handle: Handle<ClothMaterial>) -> Self {
        Self { handle, made_from: None }
    }
}

pub fn dye(
    (session, mut notices): (Res<Session>, ResMut<Notices>),
    (mut materials, mut images): (ResMut<Assets<ClothMaterial>>, ResMut<Assets<Image>>),
    (mut pictures, mut tiles): (Local<Pictures>, Local<Tiles>),
    parts: Query<&Part>,
    mut pieces: Query<(&Piece, &ChildOf, &mut OwnMaterial)>,
) {
    let scene = &session.scene;
    pictures.keep_those_of(scene);
    for (piece, cloth, mut own) in &mut pieces {
        let Ok(&part) = parts.get(cloth.parent()) else { continue };
        let Some(entry) = scene.cloth_of(part) else { continue };
        let Some(material) = entry.looks.materials.get(piece.material) else { continue };
        let complain = |cause| notices.post(Topic::Picture, Tone::Warning, "Warning", cause);
        let picture = image_of(material, &mut pictures, &mut images).map_err(complain).ok().flatten();
        let by_method = scene.copy_colour(&session.solver(part.copy)).map(Srgba::from_u8_array_no_alpha);
        let fallback = if picture.is_some() { Srgba::WHITE } else { DYES[part.cloth % DYES.len()] };
        let (colour, transparency) = (by_method.or(entry.colour).or(material.colour), material.transparency);
        let colour = Material { colour, transparency, ..default() }.base_colour(fallback);
        let look = look_of(piece.fabric.as_ref().unwrap_or(&entry.cloth.fabric));
        let wanted = Dye { colour, picture, transparency, look };
        if own.made_from.as_ref() != Some(&wanted) {
            let make = || [LOOKS[look].weave, LOOKS[look].mottle].map(|tile| images.add(fabric_tile(tile)));
            _ = materials.insert(&own.handle, wanted.material(tiles.0[look].get_or_insert_with(make).clone()));
            own.made_from = Some(wanted);
        }
    }
}

impl Dye {
    fn material(&self, [weave, mottle]: [Handle<Image>; 2]) -> ClothMaterial {
        let mut finish = LOOKS[self.look].finish;
        // A picture gives the colours, and a material that has holes says where they are.
        if self.picture.is_some() || self.transparency != Transparency::Opaque {
            finish = Finish { pattern: 0.0, sheerness: 0.0, ..finish };
        }
        let base = StandardMaterial {
            base_color: self.colour.into(),
            base_color_texture: self.picture.clone(),
            alpha_mode: match self.transparency {
                Transparency::Opaque if finish.sheerness == 0.0 => AlphaMode::Opaque,
                Transparency::Mask { cutoff, .. } => AlphaMode::Mask(cutoff),
                Transparency::Opaque | Transparency::Blend { .. } => AlphaMode::Blend,
            },
            ..two_sided()
        };
        ClothMaterial { base, extension: Threads { finish, weave: Some(weave), mottle: Some(mottle) } }
    }
}

fn image_of(
    material: &Material,
    pictures: &mut Pictures,
    images: &mut Assets<Image>,
) -> Result<Option<Handle<Image>>, String> {
    let Some(mut picture) = material.picture.clone() else { return Ok(None) };
    // Mip levels mix threads with holes, so from afar lace would darken, and then fill in or vanish.
    if material.transparency != Transparency::Opaque {
        picture.sampler.mipmap_filter = None;
    }
    pictures.get(&picture, images)
}

/// Seen and lit from both sides.
pub fn two_sided() -> StandardMaterial {
    StandardMaterial { double_sided: true, cull_mode: None, ..default() }
}
