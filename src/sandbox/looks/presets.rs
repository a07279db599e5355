//! How each preset fabric looks, and which of them any other fabric looks like.

use bevy::math::Vec2;

use super::material::Finish;
use super::weaves::{self, THREADS, Tile};
use crate::sim::Fabric;

/// The width of a tile of `Look::mottle`, m.
const MOTTLE_SIZE: f32 = 0.3;

pub struct Look {
    pub fabric: Fabric,
    /// What is seen from close by, and what is seen from across a room.
    pub weave: Tile,
    pub mottle: Tile,
    pub finish: Finish,
}

/// With threads that are so many millimetres apart.
const fn matte(millimetres: f32) -> Finish {
    Finish {
        weave_size: THREADS * millimetres / 1000.0,
        mottle_size: MOTTLE_SIZE,
        roughness: Vec2::splat(0.7),
        gloss: 0.015,
        tint: 0.5,
        fuzz: 0.12,
        softness: 0.1,
        glow: 0.15,
        sheerness: 0.0,
        body: 0.66,
        pattern: 1.0,
    }
}

const fn shiny(roughness: [f32; 2], gloss: f32, tint: f32, body: f32, millimetres: f32) -> Finish {
    let roughness = Vec2::from_array(roughness);
    Finish { roughness, gloss, tint, body, fuzz: 0.0, softness: 0.0, glow: 0.0, ..matte(millimetres) }
}

pub static LOOKS: [Look; Fabric::PRESETS.len()] = [
    Look { fabric: Fabric::COTTON, weave: weaves::plain, mottle: weaves::slubs, finish: matte(0.5) },
    Look {
        fabric: Fabric::SILK,
        weave: weaves::satin,
        mottle: weaves::barre,
        finish: Finish { glow: 0.2, fuzz: 0.1, ..shiny([0.17, 0.6], 0.34, 0.8, 0.38, 0.15) },
    },
    Look {
        fabric: Fabric::WOOL,
        weave: weaves::herringbone,
        mottle: weaves::heather,
        finish: Finish { gloss: 0.0, fuzz: 0.35, softness: 0.3, glow: 0.05, body: 0.54, ..matte(2.5) },
    },
    Look {
        fabric: Fabric::DENIM,
        weave: weaves::twill,
        mottle: weaves::streaks,
        finish: Finish { fuzz: 0.06, softness: 0.05, glow: 0.0, body: 0.48, ..matte(1.0) },
    },
    Look {
        fabric: Fabric::LEATHER,
        weave: weaves::pebbles,
        mottle: weaves::hide,
        finish: shiny([0.2, 0.2], 0.05, 0.15, 0.38, 3.5),
    },
    Look {
        fabric: Fabric::RUBBER,
        weave: weaves::smooth,
        mottle: weaves::smooth,
        finish: shiny([0.06, 0.12], 0.05, 0.0, 0.57, 1.0),
    },
    Look {
        fabric: Fabric::KNIT,
        weave: weaves::jersey,
        mottle: weaves::heather,
        finish: Finish { mottle_size: MOTTLE_SIZE / 2.0, gloss: 0.0, fuzz: 0.2, softness: 0.2, ..matte(1.5) },
    },
    Look {
        fabric: Fabric::CANVAS,
        weave: weaves::plain,
        mottle: weaves::slubs,
        finish: Finish { mottle_size: 2.0 * MOTTLE_SIZE, fuzz: 0.05, softness: 0.0, glow: 0.08, ..matte(2.0) },
    },
    Look {
        fabric: Fabric::CHIFFON,
        weave: weaves::plain,
        mottle: weaves::barre,
        finish: Finish { gloss: 0.0, fuzz: 0.15, softness: 0.3, glow: 1.0, sheerness: 0.45, ..matte(0.25) },
    },
];

/// The place in [`LOOKS`] of the preset that is nearest to `fabric`.
///
/// No constant counts for more than a factor of two, so a preset keeps its look however far one of them is changed.
pub fn look_of(fabric: &Fabric) -> usize {
    let constants = |it: &Fabric| [it.density, it.stretch, it.weft, it.shear, it.bending, it.thickness, it.friction];
    let distance = |look: usize| -> f32 {
        let pairs = constants(fabric).into_iter().zip(constants(&LOOKS[look].fabric));
        pairs.map(|(own, preset)| (own / preset).log2().abs().min(1.0)).sum()
    };
    (0..LOOKS.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or_default()
}
