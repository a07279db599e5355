//! The solver's vector: three floats padded to fill one SIMD register.

use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use fearless_simd::{f32x4, prelude::*};
use nalgebra::Vector3;

#[cfg(target_arch = "x86_64")]
type Baseline = fearless_simd::Sse2;
#[cfg(target_arch = "aarch64")]
type Baseline = fearless_simd::Neon;
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
type Baseline = fearless_simd::Fallback;

/// The instruction set that every processor of this kind has, so that using it needs no check.
///
/// Left to find the vectors in plain array code, the compiler spends half its instructions moving lanes.
#[inline(always)]
fn baseline() -> Baseline {
    #[cfg(target_arch = "x86_64")]
    return fearless_simd::Level::baseline().as_sse2().expect("every x86-64 has SSE2");
    #[cfg(target_arch = "aarch64")]
    return fearless_simd::Level::baseline().as_neon().expect("every AArch64 has Neon");
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    return Baseline::new();
}

/// `x, y, z` and a fourth lane that is always zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(16))]
pub struct Vec3a(pub [f32; 4]);

impl Vec3a {
    pub const ZERO: Self = Self([0.0; 4]);

    #[inline(always)]
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self([x, y, z, 0.0])
    }

    #[inline(always)]
    fn lanes(self) -> f32x4<Baseline> {
        f32x4::load_array(baseline(), self.0)
    }

    /// The product lane by lane.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self((self.lanes() * other.lanes()).to_array())
    }

    /// The lesser lane by lane.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self(self.lanes().min(other.lanes()).to_array())
    }

    /// The greater lane by lane.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self(self.lanes().max(other.lanes()).to_array())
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
        (self.lanes() * other.lanes()).reduce_sum()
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
        Self((self.lanes() + other.lanes()).to_array())
    }
}

impl Sub for Vec3a {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self((self.lanes() - other.lanes()).to_array())
    }
}

impl Mul<f32> for Vec3a {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Self((self.lanes() * factor).to_array())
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
