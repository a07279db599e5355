//! How a vertex of a fine mesh follows the coarse cloth that is simulated in its place.

use bevy::math::Vec3A;
use bevy::prelude::*;

/// Where a vertex of the fine mesh sits on the coarse one.
#[derive(Clone, Copy)]
pub struct Embedding {
    pub particles: [u32; 3],
    pub weights: [f32; 3],
    /// From the surface to the vertex, plus half the way from each corner to that point of the surface.
    /// Turning these with their corners rounds off the coarse triangles (James, "Phong Deformation", 2020).
    pub arms: [Vec3A; 3],
}

impl Embedding {
    pub fn nearest_particle(&self) -> u32 {
        let heaviest = (0..3).max_by(|&a, &b| self.weights[a].total_cmp(&self.weights[b]));
        self.particles[heaviest.unwrap_or(0)]
    }

    /// Where the vertex is, given each particle's position and deformation gradient.
    pub fn point(&self, points: &[Vec3], gradients: &[Mat3A]) -> Vec3A {
        // Measured from one corner, so that rounding does not grow with the distance from the origin.
        let origin = Vec3A::from(points[self.particles[0] as usize]);
        let reach = |corner: usize| {
            let particle = self.particles[corner] as usize;
            (Vec3A::from(points[particle]) - origin + gradients[particle] * self.arms[corner]) * self.weights[corner]
        };
        origin + (reach(0) + reach(1) + reach(2))
    }

    pub fn gradient(&self, gradients: &[Mat3A]) -> Mat3A {
        let share = |corner: usize| gradients[self.particles[corner] as usize] * self.weights[corner];
        share(0) + share(1) + share(2)
    }
}
