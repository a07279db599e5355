//! The solver's vector: three floats padded to fill one SIMD register.

use std::array::from_fn;
use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use nalgebra::Vector3;

/// `x, y, z` and a fourth lane that is always zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(16))]
pub struct Vec3a(pub [f32; 4]);

impl Vec3a {
    pub const ZERO: Self = Self([0.0; 4]);

    #[inline(always)]
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self([x, y, z, 0.0])
    }

    /// The product lane by lane.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane] * other.0[lane]))
    }

    /// The lesser lane by lane.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self(from_fn(|lane| if self.0[lane] < other.0[lane] { self.0[lane] } else { other.0[lane] }))
    }

    /// The greater lane by lane.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self(from_fn(|lane| if self.0[lane] > other.0[lane] { self.0[lane] } else { other.0[lane] }))
    }

    #[inline(always)]
    pub fn yzx(self) -> Self {
        let [x, y, z, zero] = self.0;
        Self([y, z, x, zero])
    }

    #[inline(always)]
    pub fn zxy(self) -> Self {
        let [x, y, z, zero] = self.0;
        Self([z, x, y, zero])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32 {
        let [x, y, z, zero] = self.times(other).0;
        (x + z) + (y + zero)
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        (self.times(other.yzx()) - self.yzx().times(other)).yzx()
    }

    #[inline(always)]
    pub fn norm_squared(self) -> f32 {
        self.dot(self)
    }

    #[inline(always)]
    pub fn norm(self) -> f32 {
        self.norm_squared().sqrt()
    }
}

impl Add for Vec3a {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane] + other.0[lane]))
    }
}

impl Sub for Vec3a {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane] - other.0[lane]))
    }
}

impl Mul<f32> for Vec3a {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Self(from_fn(|lane| self.0[lane] * factor))
    }
}

impl Neg for Vec3a {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        self * -1.0
    }
}

impl AddAssign for Vec3a {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vec3a {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl From<Vector3<f32>> for Vec3a {
    #[inline(always)]
    fn from(vector: Vector3<f32>) -> Self {
        Self::new(vector.x, vector.y, vector.z)
    }
}

impl From<Vec3a> for Vector3<f32> {
    #[inline(always)]
    fn from(Vec3a([x, y, z, _]): Vec3a) -> Self {
        Self::new(x, y, z)
    }
}
