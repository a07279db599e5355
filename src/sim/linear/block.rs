//! A symmetric 3×3 block, packed to fill one 256-bit register.

use std::f64::consts::TAU;
use std::ops::{Add, AddAssign, Mul, Sub, SubAssign};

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

    /// Frobenius's, which no eigenvalue exceeds.
    #[inline(always)]
    pub fn norm(self) -> f32 {
        let [diagonal, off] = self.halves();
        (diagonal.norm_squared() + 2.0 * off.norm_squared()).sqrt()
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

    /// Largest first, by the trigonometric solution of the characteristic cubic.
    pub fn eigenvalues(&self) -> [f64; 3] {
        let matrix = self.to_matrix().cast::<f64>();
        let mean = matrix.trace() / 3.0;
        let deviation = matrix - Matrix3::identity() * mean;
        let spread = (deviation.norm_squared() / 6.0).sqrt();
        if spread == 0.0 {
            return [mean; 3];
        }
        let angle = ((deviation / spread).determinant() / 2.0).clamp(-1.0, 1.0).acos() / 3.0;
        let [high, low] = [angle, angle + TAU / 3.0].map(|angle| mean + 2.0 * spread * angle.cos());
        [high, 3.0 * mean - high - low, low]
    }

    /// The block with the same eigenvectors, and each eigenvalue made positive.
    pub fn abs(self) -> Self {
        let [high, middle, low] = self.eigenvalues();
        if middle < 0.0 {
            return (self * -1.0).with_lowest_flipped([-low, -middle, -high]);
        }
        self.with_lowest_flipped([high, middle, low])
    }

    /// For a block of which only the `low` eigenvalue may be negative.
    fn with_lowest_flipped(self, [high, middle, low]: [f64; 3]) -> Self {
        if low >= -f64::from(f32::EPSILON) * high {
            return self;
        }
        // Sylvester's formula gives the projection onto that eigenvalue's direction.
        let less = |eigenvalue: f64| self.to_matrix().cast::<f64>() - Matrix3::identity() * eigenvalue;
        let part = (less(high) * less(middle) * (low / ((low - high) * (low - middle)))).cast::<f32>();
        self - Self([part.m11, part.m22, part.m33, 0.0, part.m12, part.m23, part.m31, 0.0]) * 2.0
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

impl Sub for Block {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane] - other.0[lane]))
    }
}

impl SubAssign for Block {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}
