//! Drag and lift.
//!
//! A face of area `A` and normal `n`, moving at `u` through air of density `ρ`, feels
//! `−½ ρ A [max(|uₙ| + C_lift |uₜ|, U) uₙ n + C_skin |u| u]`: pressure from meeting the air head on, lift
//! from meeting it at a shallow angle, and skin friction.
//!
//! The magnitudes in brackets are taken from the start of the step. What is left is linear,
//! `f = −C (v − wind)` with one block `C = −∂f/∂v` a particle, so an implicit step can never
//! overshoot the wind, however light the cloth.

use fearless_simd::Simd;
use nalgebra::Vector3;

use crate::sim::linear::lanes::{Blocks, Real, Vector, Vectors, batches, each_lane};
use crate::sim::linear::{Block, Vec3a};
use crate::sim::surroundings::Air;

const LIFT: f32 = 1.0;
const SKIN_FRICTION: f32 = 0.02;
/// Below this speed the pressure is in proportion to speed, as in viscous flow, m/s. Drag that fell with the square
/// of speed would never bring a fold to rest.
const VISCOUS_SPEED: f32 = 0.4;

/// Turbulence is a fixed set of shear waves that the wind carries along: cycles per metre, the
/// way the air moves, and a phase. They are a few metres to half a metre long and share no period.
const EDDIES: [([f32; 3], [f32; 3], f32); 5] = [
    ([0.053, 0.011, 0.071], [0.71, 0.16, -0.55], 0.13),
    ([-0.173, 0.067, 0.109], [0.44, -0.21, 0.83], 0.58),
    ([0.409, -0.151, -0.223], [0.22, 0.78, -0.12], 0.91),
    ([0.613, 0.487, 0.829], [-0.52, 0.05, 0.36], 0.34),
    ([-1.511, 0.733, 0.947], [0.27, 0.08, 0.37], 0.72),
];

/// The air as each particle feels it.
#[derive(Clone)]
pub struct Airflow {
    /// `C`, N·s/m.
    pub drag: Vec<Block>,
    pub wind: Vec<Vec3a>,
    /// False in a vacuum, when the arrays mean nothing.
    pub is_present: bool,
}

impl Airflow {
    pub fn new(nodes: usize) -> Self {
        Self { drag: vec![Block::ZERO; nodes], wind: vec![Vec3a::ZERO; nodes], is_present: false }
    }

    /// Finds the wind at each particle, `time` seconds into the run. The positions are measured from `origin`.
    #[inline(always)]
    pub fn blow(&mut self, air: &Air, time: f64, origin: Vec3a, x: &[Vec3a]) {
        self.wind.fill(air.wind.into());
        let strength = air.gusts * air.wind.norm();
        if strength == 0.0 {
            return;
        }
        for (cycles, direction, phase) in EDDIES {
            let (cycles, direction) = (Vector3::from(cycles), Vec3a::from(Vector3::from(direction) * strength));
            let phase =
                phase - (f64::from(cycles.dot(&air.wind)) * time - f64::from(origin.dot(cycles.into()))).fract() as f32;
            for (wind, &x) in self.wind.iter_mut().zip(x) {
                *wind += direction * wave(x.dot(cycles.into()) + phase);
            }
        }
    }

    /// Gives each corner a third of each face's drag.
    #[inline(always)]
    pub fn update_drag<S: Simd>(&mut self, simd: S, density: f32, faces: &[[u32; 3]], x: &[Vec3a], v: &[Vec3a]) {
        let (drag, v, wind) = (&mut self.drag[..x.len()], &v[..x.len()], &self.wind[..x.len()]);
        drag.fill(Block::ZERO);
        batches!(batch in faces, from _, count => {
            let batch = each_lane!(&[a, b, c] in batch => [a as usize, b as usize, c as usize]);
            let first = Vectors::gather(simd, each_lane!(&[a, b, _] in batch => x[b] - x[a]));
            let doubled = first.cross(Vectors::gather(simd, each_lane!(&[a, _, c] in batch => x[c] - x[a])));
            let doubled_area = doubled.norm();
            let n = doubled * doubled_area.max(1e-18).recip();
            let sums = each_lane!(&[a, b, c] in batch => v[a] + v[b] + v[c] - wind[a] - wind[b] - wind[c]);
            let u = Vectors::gather(simd, sums) * (1.0 / 3.0);
            let (speed_squared, head_on) = (u.norm_squared(), u.dot(n).abs());
            let glancing = (speed_squared - head_on * head_on).max(0.0).sqrt();
            let share = doubled_area * (0.5 * density / 6.0);
            let skin = share * SKIN_FRICTION * speed_squared.sqrt();
            let blocks = Blocks::axial(n, share * (head_on + glancing * LIFT).max(VISCOUS_SPEED) + skin, skin);
            for (face, &block) in batch[..count].iter().zip(&blocks.scatter()) {
                face.iter().for_each(|&corner| drag[corner] += block);
            }
        });
    }

    #[inline(always)]
    pub fn force(&self, node: usize, v: Vec3a) -> Vec3a {
        self.drag[node] * (self.wind[node] - v)
    }

    /// `½ uᵀ C u`, whose gradient in `v` is minus the force.
    #[inline(always)]
    pub fn dissipation(&self, node: usize, v: Vec3a) -> f32 {
        0.5 * self.force(node, v).dot(self.wind[node] - v)
    }
}

/// Within 6% of `sin(2π · turns)`, from two parabolas, and the same on every platform.
#[inline(always)]
fn wave(turns: f32) -> f32 {
    let phase = turns - turns.round_ties_even();
    8.0 * phase * (1.0 - 2.0 * phase.abs())
}
