//! The surfaces of fabrics, by formula. Each is a tile that repeats, given at a place from 0 to 1 along the weft and the warp.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;

/// Threads across a tile. Being a power of two, they blur away evenly in its smaller mip levels.
pub const THREADS: f32 = 32.0;

#[derive(Clone, Copy, Default)]
pub struct Texel {
    /// As a share of the tile's width.
    pub height: f32,
    /// How much brighter it is than the rest, from −1 to 1.
    pub shade: f32,
    /// How much of its dye it lacks, from 0 to 1.
    pub paleness: f32,
}

pub type Tile = fn(Vec2) -> Texel;

/// From −1 to 1, and unrelated to that of any other `cell` or `seed`.
fn random(cell: IVec2, seed: u32) -> f32 {
    let start = (cell.x as u32).wrapping_mul(7919) ^ (cell.y as u32).wrapping_mul(104_729) ^ (seed << 24);
    let mixed = (0..3).fold(start.wrapping_add(1), |bits, _| (bits ^ (bits >> 15)).wrapping_mul(0x9E37_79B1));
    mixed as f32 / u32::MAX as f32 * 2.0 - 1.0
}

/// Smooth, from −1 to 1, with so many `bumps` across the tile and along it.
fn noise(at: Vec2, bumps: [i32; 2], seed: u32) -> f32 {
    let (bumps, place) = (IVec2::from(bumps), at * IVec2::from(bumps).as_vec2());
    let (cell, share) = (place.floor().as_ivec2(), place.fract_gl().map(|x| x * x * (3.0 - 2.0 * x)));
    let corner = |x: i32, y: i32| random((cell + IVec2::new(x, y)).rem_euclid(bumps), seed);
    let row = |y: i32| corner(0, y).lerp(corner(1, y), share.x);
    row(0).lerp(row(1), share.y)
}

/// Round threads that pass over and under each other. The weft lacks `pale_weft` of the dye.
fn woven(at: Vec2, pale_weft: f32, is_warp_on_top: impl Fn(IVec2) -> bool) -> Texel {
    let place = at * THREADS;
    let height_of = |along: usize| {
        let start = place - 0.5 * Vec2::AXES[along];
        let is_on_top = |step: i32| {
            let cell = (start.floor().as_ivec2() + step * IVec2::AXES[along]).rem_euclid(IVec2::splat(THREADS as i32));
            f32::from(is_warp_on_top(cell) == (along == 1))
        };
        let lift = is_on_top(0).lerp(is_on_top(1), 0.5 - 0.5 * (PI * start.fract_gl()[along]).cos());
        (0.3 + 0.7 * lift) * (PI * place.fract_gl()[1 - along]).sin().max(0.0).sqrt()
    };
    let (weft, warp, count) = (height_of(0), height_of(1), THREADS as i32);
    let (height, thread) = (weft.max(warp), noise(at, if warp > weft { [count, 4] } else { [4, count] }, 1));
    Texel {
        height: 0.3 * height / THREADS,
        shade: 0.7 * (height - 0.7) + 0.15 * thread,
        paleness: if warp > weft { 0.0 } else { pale_weft },
    }
}

pub fn smooth(_: Vec2) -> Texel {
    Texel::default()
}

/// Over one and under one.
pub fn plain(at: Vec2) -> Texel {
    woven(at, 0.0, |cell| (cell.x + cell.y) % 2 == 0)
}

/// Over three and under one, which makes diagonal ribs with undyed weft between them.
pub fn twill(at: Vec2) -> Texel {
    woven(at, 0.3, |cell| (cell.x + 3 * cell.y) % 4 != 0)
}

/// A twill of two yarns that turns back every eight threads.
pub fn herringbone(at: Vec2) -> Texel {
    woven(at, 0.07, |cell| (cell.y + if cell.x % 16 < 8 { cell.x } else { 17 - cell.x % 16 }) % 4 < 2)
}

/// Long floats of weft, which are what shines.
pub fn satin(at: Vec2) -> Texel {
    woven(at, 0.0, |cell| (cell.x + 3 * cell.y) % 8 == 0)
}

/// Columns of V-shaped stitches, each two threads wide.
pub fn jersey(at: Vec2) -> Texel {
    let place = at * THREADS / 2.0;
    let from_middle = (2.0 * place.x.fract() - 1.0).abs();
    let height =
        (PI * from_middle.powf(1.4)).sin().max(0.0).sqrt() * (0.75 + 0.25 * (TAU * (place.y - from_middle)).cos());
    Texel { height: 0.4 * height / THREADS, shade: height - 0.6, paleness: 0.0 }
}

/// Pebbles with creases between them, each as wide as a thread would be.
pub fn pebbles(at: Vec2) -> Texel {
    let (place, mut nearest) = (at * THREADS, [f32::MAX; 2]);
    for step in 0..9 {
        let cell = place.floor().as_ivec2() + IVec2::new(step % 3 - 1, step / 3 - 1);
        let shift = Vec2::from([2, 3].map(|seed| random(cell.rem_euclid(IVec2::splat(THREADS as i32)), seed)));
        let distance = place.distance(cell.as_vec2() + 0.5 + 0.42 * shift);
        nearest = [nearest[0].min(distance), nearest[1].min(nearest[0].max(distance))];
    }
    let height = 1.0 - (-4.0 * (nearest[1] - nearest[0])).exp();
    Texel { height: 0.075 * height / THREADS, shade: 0.35 * (height - 0.6), paleness: 0.0 }
}

/// Threads that are a little thick or thin, and the slight crumple of cloth that has been washed.
pub fn slubs(at: Vec2) -> Texel {
    let shade = 0.08 * (noise(at, [128, 12], 4) + noise(at, [12, 128], 5));
    Texel { height: 0.002 * noise(at, [7, 9], 6) + 0.0007 * noise(at, [19, 16], 7), shade, paleness: 0.0 }
}

/// Lengths of warp that have lost some dye.
pub fn streaks(at: Vec2) -> Texel {
    let worn = 0.55 * noise(at, [128, 14], 8) + 0.3 * noise(at, [64, 5], 9) + 0.3 * noise(at, [128, 96], 10);
    Texel { shade: 0.3 * worn, paleness: 0.07 * worn.max(0.0), ..slubs(at) }
}

/// Fibres of several shades, spun together.
pub fn heather(at: Vec2) -> Texel {
    let flecks = 0.7 * noise(at, [112, 96], 11) + 0.4 * noise(at, [48, 56], 12);
    Texel { height: 0.0007 * flecks, shade: 0.35 * flecks, paleness: 0.04 * flecks.max(0.0) }
}

/// Faint lines along the weft.
pub fn barre(at: Vec2) -> Texel {
    Texel { shade: 0.05 * noise(at, [5, 128], 13), ..default() }
}

/// Uneven dye, and the wrinkles of a hide.
pub fn hide(at: Vec2) -> Texel {
    let bent = at + 0.02 * Vec2::new(noise(at, [12, 12], 14), noise(at, [12, 12], 15));
    let wrinkles = noise(bent, [14, 26], 16).abs().min(0.3) + noise(bent, [30, 18], 17).abs().min(0.3);
    let blotches = 0.6 * noise(bent, [5, 5], 18) + 0.4 * noise(bent, [14, 14], 19);
    Texel {
        height: 0.0016 * wrinkles + 0.001 * blotches,
        shade: 0.2 * blotches + 0.2 * (wrinkles - 0.45),
        paleness: 0.0,
    }
}
