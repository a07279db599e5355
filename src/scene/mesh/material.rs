//! The materials of a mesh file, in the same terms for OBJ and glTF.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use bevy::prelude::Srgba;

use super::totals::totals;
use crate::scene::picture::Picture;

/// The most that one cloth keeps. Each costs a mesh to draw, and a primitive in each frame of a `.glb`.
const MAX_MATERIALS: usize = 256;

/// What a material's alpha means. The alpha is its opacity times that of its picture.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Transparency {
    /// Alpha is ignored.
    #[default]
    Opaque,
    /// There is a hole wherever alpha is under the cutoff.
    Mask {
        opacity: f32,
        cutoff: f32,
    },
    Blend {
        opacity: f32,
    },
}

#[derive(Clone, Default, PartialEq)]
pub struct Material {
    /// Empty if it has none.
    pub name: String,
    /// With a picture, this tints it.
    pub colour: Option<Srgba>,
    pub picture: Option<Picture>,
    pub transparency: Transparency,
}

#[derive(Default)]
pub struct Materials {
    /// In the order in which the faces first use them. Empty for a collider.
    pub list: Vec<Material>,
    /// For each face, the place of its material in `list`.
    pub of_face: Arc<[u8]>,
    /// What is left out of the cloth's looks, and why.
    pub warnings: Vec<String>,
    /// Why a material's definition is missing. Meshes often travel without their `.mtl`, so these are not warnings.
    pub faults: Vec<String>,
}

impl Material {
    /// `fallback` is for a material with neither a colour nor a picture. The result's alpha is the opacity.
    pub fn base_colour(&self, fallback: Srgba) -> Srgba {
        let alpha = match self.transparency {
            Transparency::Opaque => 1.0,
            Transparency::Mask { opacity, .. } | Transparency::Blend { opacity } => opacity,
        };
        Srgba { alpha, ..self.colour.unwrap_or(if self.picture.is_some() { Srgba::WHITE } else { fallback }) }
    }

    /// Whether it says nothing of how the cloth looks.
    pub fn is_blank(&self) -> bool {
        self.colour.is_none() && self.picture.is_none() && self.transparency == Transparency::Opaque
    }
}

impl Materials {
    /// Numbers the materials of a mesh. `runs` are its faces in order, each run as a material's key and a count.
    ///
    /// Also returns the keys that are kept. The caller fills `list` with a material for each.
    pub(super) fn numbered<K: Copy + Eq + Hash>(runs: &[(K, usize)]) -> (Self, Vec<K>) {
        let used = totals(runs.iter().copied().filter(|&(_, faces)| faces > 0));
        let mut kept: Vec<usize> = (0..used.len()).collect();
        kept.sort_by_key(|&place| Reverse(used[place].1));
        kept.truncate(MAX_MATERIALS);
        let commonest = kept.first().map(|&place| used[place].0);
        kept.sort_unstable();

        let keys: Vec<K> = kept.into_iter().map(|place| used[place].0).collect();
        let numbers: HashMap<K, u8> = keys.iter().copied().zip(0..=u8::MAX).collect();
        let number = |key: K| numbers.get(&key).or_else(|| numbers.get(&commonest?)).copied().unwrap_or(0);
        let of_face = runs.iter().flat_map(|&(key, faces)| std::iter::repeat_n(number(key), faces)).collect();
        let warning = (used.len() > MAX_MATERIALS).then(|| {
            format!(
                "this mesh's {} materials are over the limit of {MAX_MATERIALS}; \
                 those with the fewest faces are drawn and baked in the commonest",
                used.len()
            )
        });
        (Self { of_face, warnings: Vec::from_iter(warning), ..Self::default() }, keys)
    }

    /// The picture, or else a warning, which is given once however many materials share the picture.
    pub(super) fn picture_or_warn(&mut self, found: Result<Picture, String>) -> Option<Picture> {
        let warning = match found {
            Ok(picture) => return Some(picture),
            Err(cause) => left_off(&cause),
        };
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
        None
    }
}

/// The warning for a picture that cannot be shown.
pub fn left_off(cause: &str) -> String {
    format!("the picture is left off: {cause}")
}
