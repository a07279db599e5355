//! A symmetric 3×3 block, packed to fill one 256-bit register.

use std::ops::{Add, AddAssign, Mul, SubAssign};

use nalgebra::Matrix3;

use super::Vec3a;

/// Lanes: `xx, yy, zz, 0, xy, yz, zx, 0`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(32))]
pub struct Block(pub [f32; 8]);

impl Block {
    pub const ZERO: Self = Self([0.0; 8]);

    /// The diagonal, and the rest.
    #[inline(always)]
    fn halves(self) -> [Vec3a; 2] {
        let [xx, yy, zz, a, xy, yz, zx, b] = self.0;
        [Vec3a([xx, yy, zz, a]), Vec3a([xy, yz, zx, b])]
    }

    #[inline(always)]
    fn from_halves(Vec3a([xx, yy, zz, a]): Vec3a, Vec3a([xy, yz, zx, b]): Vec3a) -> Self {
        Self([xx, yy, zz, a, xy, yz, zx, b])
    }

    /// `scale · I`
    #[inline(always)]
    pub fn identity(scale: f32) -> Self {
        Self::from_halves(Vec3a::new(1.0, 1.0, 1.0) * scale, Vec3a::ZERO)
    }

    /// `n nᵀ`
    #[inline(always)]
    pub fn outer(n: Vec3a) -> Self {
        Self::from_halves(n.times(n), n.times(n.yzx()))
    }

    /// `along · n nᵀ + across · (I − n nᵀ)`, for a unit vector `n`.
    #[inline(always)]
    pub fn axial(n: Vec3a, along: f32, across: f32) -> Self {
        let scaled = n * (along - across);
        Self::from_halves(scaled.times(n) + Vec3a::new(1.0, 1.0, 1.0) * across, scaled.times(n.yzx()))
    }

    pub fn trace(&self) -> f32 {
        self.0[0] + self.0[1] + self.0[2]
    }

    /// The inverse, or that of the diagonal if rounding has left the block indefinite.
    ///
    /// In f64, because a taut thread is 10⁴ times stiffer along than across and the cofactors cancel.
    #[inline(always)]
    pub fn inverse(&self) -> Self {
        let [xx, yy, zz, _, xy, yz, zx, _] = self.0.map(f64::from);
        let cofactors = [
            yy * zz - yz * yz,
            zz * xx - zx * zx,
            xx * yy - xy * xy,
            0.0,
            yz * zx - xy * zz,
            zx * xy - yz * xx,
            xy * yz - zx * yy,
            0.0,
        ];
        let determinant = xx * cofactors[0] + xy * cofactors[4] + zx * cofactors[6];
        if determinant > 0.0 && cofactors[2] > 0.0 {
            let scale = determinant.recip();
            Self(cofactors.map(|cofactor| (cofactor * scale) as f32))
        } else {
            Self::identity(self.trace().max(f32::MIN_POSITIVE).recip())
        }
    }

    /// The largest eigenvalue, by the trigonometric solution of the characteristic cubic.
    pub fn largest_eigenvalue(&self) -> f32 {
        let matrix = self.to_matrix().cast::<f64>();
        let mean = matrix.trace() / 3.0;
        let deviation = matrix - Matrix3::identity() * mean;
        let spread = (deviation.norm_squared() / 6.0).sqrt();
        if spread == 0.0 {
            return mean as f32;
        }
        let angle = ((deviation / spread).determinant() / 2.0).clamp(-1.0, 1.0).acos() / 3.0;
        (mean + 2.0 * spread * angle.cos()) as f32
    }

    pub fn to_matrix(self) -> Matrix3<f32> {
        let [xx, yy, zz, _, xy, yz, zx, _] = self.0;
        Matrix3::new(xx, xy, zx, xy, yy, yz, zx, yz, zz)
    }
}

impl Mul<Vec3a> for Block {
    type Output = Vec3a;
    #[inline(always)]
    fn mul(self, x: Vec3a) -> Vec3a {
        let [diagonal, off] = self.halves();
        diagonal.times(x) + off.times(x.yzx()) + off.times(x).zxy()
    }
}

impl Mul<f32> for Block {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane] * factor))
    }
}

impl Add for Block {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane] + other.0[lane]))
    }
}

impl AddAssign for Block {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Block {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = Self(std::array::from_fn(|lane| self.0[lane] - other.0[lane]));
    }
}
