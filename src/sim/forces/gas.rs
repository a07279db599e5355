//! The air inside closed cloth.
//!
//! With the volume `V`, the pressure above the outside is `p = p₀ − K (V − V₀)`, and the force is `p ∇V`. `K` is zero
//! while air is let in and out. For trapped air it is Boyle's law, made linear: `K = (p₀ + 1 atmosphere)/V₀`.
//!
//! The Jacobian has `K ∇V ∇Vᵀ`. That couples every pair of particles, so it is applied inside CG's product and not
//! stored. The other term, `p ∇²V`, is indefinite and left out.

use fearless_simd::Level;

use crate::sim::linear::{Operator, Vec3a};

/// Pa
const ATMOSPHERE: f64 = 101_325.0;

/// One closed surface.
#[derive(Clone)]
pub struct Chamber {
    /// Wound outwards.
    faces: Vec<[u32; 3]>,
    /// `p₀`, Pa.
    pub pressure: f32,
    /// `V₀` if the air is trapped, m³.
    pub sealed: Option<f64>,
    /// `∇V` where the forces were last found, by row.
    gradient: Vec<Vec3a>,
}

impl Chamber {
    /// `faces` must be wound alike, either way.
    pub fn new(faces: Vec<[u32; 3]>, x: &[Vec3a]) -> Self {
        let mut chamber = Self { faces, pressure: 0.0, sealed: None, gradient: vec![Vec3a::ZERO; x.len()] };
        if chamber.volume(x) < 0.0 {
            chamber.faces.iter_mut().for_each(|face| face.swap(1, 2));
        }
        chamber
    }

    pub fn rows(&self) -> &[u32] {
        self.faces.as_flattened()
    }

    /// m³
    pub fn volume(&self, x: &[Vec3a]) -> f64 {
        let apex = x[self.faces[0][0] as usize];
        let cone = |face: &[u32; 3]| {
            let [a, b, c] = face.map(|row| x[row as usize]);
            f64::from((b - a).cross(c - a).dot(a - apex))
        };
        self.faces.iter().map(cone).sum::<f64>() / 6.0
    }

    /// `K`, Pa/m³.
    fn stiffness(&self) -> f64 {
        self.sealed.map_or(0.0, |volume| (ATMOSPHERE + f64::from(self.pressure)) / volume)
    }

    pub fn energy(&self, x: &[Vec3a]) -> f64 {
        let gain = self.volume(x) - self.sealed.unwrap_or(0.0);
        (0.5 * self.stiffness() * gain - f64::from(self.pressure)) * gain
    }

    pub fn add_forces(&mut self, x: &[Vec3a], forces: &mut [Vec3a]) {
        self.gradient.fill(Vec3a::ZERO);
        for face in &self.faces {
            let [a, b, c] = face.map(|row| x[row as usize]);
            let share = (b - a).cross(c - a) * (1.0 / 6.0);
            face.iter().for_each(|&row| self.gradient[row as usize] += share);
        }
        let relief = self.sealed.map_or(0.0, |volume| self.stiffness() * (self.volume(x) - volume));
        let pressure = self.pressure - relief as f32;
        forces.iter_mut().zip(&self.gradient).for_each(|(force, &gradient)| *force += gradient * pressure);
    }

    /// `y += weight K ∇V ∇Vᵀ x` in the rows that `is_free`; returns what that adds to `xᵀ y`.
    pub fn add_product(&self, weight: f32, x: &[Vec3a], y: &mut [Vec3a], is_free: impl Fn(usize) -> bool) -> f64 {
        if self.sealed.is_none() {
            return 0.0;
        }
        let rows = || self.gradient.iter().enumerate().filter(|&(row, _)| is_free(row));
        let swelling: f64 = rows().map(|(row, gradient)| f64::from(gradient.dot(x[row]))).sum();
        let push = f64::from(weight) * self.stiffness() * swelling;
        rows().for_each(|(row, &gradient)| y[row] += gradient * push as f32);
        push * swelling
    }

    /// `ω²` of the cloth bouncing on its air alone.
    pub fn frequency_squared(&self, mobility: &[f32]) -> f64 {
        let terms = self.gradient.iter().zip(mobility).map(|(it, &mobility)| f64::from(it.norm_squared() * mobility));
        self.stiffness() * terms.sum::<f64>()
    }
}

/// A step's matrix, with the stiffness of its trapped air.
pub struct WithGas<'a, A> {
    pub inner: A,
    pub chambers: &'a [Chamber],
    /// `τ²`
    pub weight: f32,
    pub mobility: &'a [f32],
}

impl<A: Operator> Operator for WithGas<'_, A> {
    fn level(&self) -> Level {
        self.inner.level()
    }

    fn apply(&mut self, x: &[Vec3a], y: &mut [Vec3a]) -> f64 {
        let curvature = self.inner.apply(x, y);
        let of_gas = self.chambers.iter().map(|it| it.add_product(self.weight, x, y, |row| self.mobility[row] > 0.0));
        curvature + of_gas.sum::<f64>()
    }
}
