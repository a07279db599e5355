//! Eight numbers or vectors in SIMD lanes, so that a formula written once serves one item or eight.

use std::array::from_fn;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use fearless_simd::{
    Select, Simd, SimdBase, SimdCombine, SimdFloat, SimdMask, SimdSplit, f32x4, f32x8, f64x4, mask32x8,
};

use super::{Block, Vec3a};

pub const LANES: usize = 8;

/// An `f32`, or [`Reals`]. Both sides of a choice are worked out, and a mask then selects.
pub trait Real:
    Copy
    + Operand<Self>
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask> + Not<Output = Self::Mask>;

    /// `value`, in as many lanes as this has.
    fn constant(self, value: f32) -> Self;
    fn min(self, other: impl Operand<Self>) -> Self;
    fn max(self, other: impl Operand<Self>) -> Self;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    fn copysign(self, sign: Self) -> Self;
    fn is_under(self, other: impl Operand<Self>) -> Self::Mask;
    fn is_at_most(self, other: impl Operand<Self>) -> Self::Mask;
    /// This where `mask` holds, and `other` elsewhere.
    fn select(self, mask: Self::Mask, other: impl Operand<Self>) -> Self;
    fn all(mask: Self::Mask) -> bool;

    #[inline(always)]
    fn is_over(self, other: impl Operand<Self>) -> Self::Mask {
        other.beside(self).is_under(self)
    }

    #[inline(always)]
    fn is_at_least(self, other: impl Operand<Self>) -> Self::Mask {
        other.beside(self).is_at_most(self)
    }

    #[inline(always)]
    fn recip(self) -> Self {
        self.constant(1.0) / self
    }
}

/// An `R`, or one `f32` that stands for all its lanes.
pub trait Operand<R>: Copy {
    fn beside(self, like: R) -> R;
}

/// A [`Vec3a`], or [`Vectors`].
pub trait Vector: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Self::Real, Output = Self> {
    type Real: Real;

    fn dot(self, other: Self) -> Self::Real;
    fn cross(self, other: Self) -> Self;
    /// This where `mask` holds, and `other` elsewhere.
    fn select(self, mask: Mask<Self>, other: Self) -> Self;

    #[inline(always)]
    fn norm_squared(self) -> Self::Real {
        self.dot(self)
    }

    #[inline(always)]
    fn norm(self) -> Self::Real {
        self.norm_squared().sqrt()
    }
}

/// A truth for each lane of the vector `V`.
pub type Mask<V> = <<V as Vector>::Real as Real>::Mask;

#[derive(Clone, Copy)]
pub struct Reals<S: Simd>(f32x8<S>);

/// All the `x`, all the `y`, and all the `z`.
#[derive(Clone, Copy)]
pub struct Vectors<S: Simd>(pub [Reals<S>; 3]);

/// A running sum of all lanes, in f64.
#[derive(Clone, Copy)]
pub struct Total<S: Simd>(f64x4<S>);

impl<S: Simd> Total<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self(f64x4::splat(simd, 0.0))
    }

    /// Adds the first `count` lanes of `terms`.
    #[inline(always)]
    pub fn add(&mut self, terms: Reals<S>, count: usize) {
        let (low, high) = terms.0.simd.widen_f32x8(terms.first(count).0);
        self.0 += low + high;
    }

    #[inline(always)]
    pub fn sum(self) -> f64 {
        self.0.reduce_sum()
    }
}

/// A loop over `items`, [`LANES`] at a time. It gives the place of each run, and how many items that has. The last run
/// is filled up with copies.
///
/// This and [`each_lane`] are macros because a closure may be compiled apart, for the baseline instruction set.
macro_rules! batches {
    ($batch:ident in $items:expr, from $first:pat, $count:ident => $body:block) => {
        for ($first, run) in
            (0usize..).step_by($crate::sim::linear::lanes::LANES).zip($items.chunks($crate::sim::linear::lanes::LANES))
        {
            let (filled, $count);
            let $batch: &[_; $crate::sim::linear::lanes::LANES] = match run.first_chunk() {
                Some(whole) => whole,
                None => {
                    filled = std::array::from_fn(|lane| run[lane.min(run.len() - 1)]);
                    &filled
                }
            };
            $count = run.len();
            $body
        }
    };
}

/// An array of `$value` for each lane's number, or for each item of a batch.
macro_rules! each_lane {
    ($lane:ident => $value:expr) => {
        each_lane!(@ $lane, $value; 0 1 2 3 4 5 6 7)
    };
    (@ $lane:ident, $value:expr; $($number:literal)*) => {
        [$({ let $lane: usize = $number; $value }),*]
    };
    ($item:pat in $batch:expr => $value:expr) => {
        each_lane!(lane => { let $item = &$batch[lane]; $value })
    };
}

pub(crate) use {batches, each_lane};

/// The lanes, among the first `count`, in which `mask` holds.
#[inline(always)]
pub fn lanes_where<S: Simd>(mask: mask32x8<S>, count: usize) -> impl Iterator<Item = usize> {
    let mut bits = mask.to_bitmask() & ((1 << count) - 1);
    std::iter::from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

#[inline(always)]
fn transpose<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let ((e, f), (g, h)) = (a.interleave(c), b.interleave(d));
    let ((a, b), (c, d)) = (e.interleave(g), f.interleave(h));
    [a, b, c, d]
}

impl<S: Simd> Reals<S> {
    #[inline(always)]
    pub fn new(simd: S, lanes: [f32; LANES]) -> Self {
        Self(f32x8::load_array(simd, lanes))
    }

    /// Up to [`LANES`] values from the front of `values`, and zeros after them.
    #[inline(always)]
    pub fn load(simd: S, values: &[f32]) -> Self {
        let filled = || from_fn(|lane| values.get(lane).copied().unwrap_or(0.0));
        Self::new(simd, values.first_chunk().copied().unwrap_or_else(filled))
    }

    /// Writes as many lanes as fit at the front of `values`.
    #[inline(always)]
    pub fn store(self, values: &mut [f32]) {
        match values.first_chunk_mut() {
            Some(whole) => *whole = self.to_array(),
            None => values.copy_from_slice(&self.to_array()[..values.len()]),
        }
    }

    /// From four numbers for each lane.
    #[inline(always)]
    pub fn gather(simd: S, lanes: [[f32; 4]; LANES]) -> [Self; 4] {
        let [a, b, c, d, e, f, g, h] = each_lane!(&four in lanes => f32x4::load_array(simd, four));
        let ([a, b, c, d], [e, f, g, h]) = (transpose([a, b, c, d]), transpose([e, f, g, h]));
        [Self(a.combine(e)), Self(b.combine(f)), Self(c.combine(g)), Self(d.combine(h))]
    }

    /// The inverse of [`Self::gather`].
    #[inline(always)]
    pub fn scatter([a, b, c, d]: [Self; 4]) -> [[f32; 4]; LANES] {
        let [(a, e), (b, f), (c, g), (d, h)] = [a.0.split(), b.0.split(), c.0.split(), d.0.split()];
        let ([a, b, c, d], [e, f, g, h]) = (transpose([a, b, c, d]), transpose([e, f, g, h]));
        [*a, *b, *c, *d, *e, *f, *g, *h]
    }

    #[inline(always)]
    pub fn to_array(self) -> [f32; LANES] {
        self.0.to_array()
    }

    /// From four numbers for each lane at the front of `values`, and zeros after them.
    #[inline(always)]
    pub fn load_fours(simd: S, values: &[f32]) -> [Self; 4] {
        let fours = values.as_chunks().0;
        let filled = || from_fn(|lane| fours.get(lane).copied().unwrap_or([0.0; 4]));
        Self::gather(simd, fours.first_chunk().copied().unwrap_or_else(filled))
    }

    /// The inverse of [`Self::load_fours`], for as many lanes as fit.
    #[inline(always)]
    pub fn store_fours(fours: [Self; 4], values: &mut [f32]) {
        values.as_chunks_mut().0.iter_mut().zip(Self::scatter(fours)).for_each(|(values, four)| *values = four);
    }

    /// With zeros after the first `count` lanes.
    #[inline(always)]
    fn first(self, count: usize) -> Self {
        self.select(Self::new(self.0.simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]).is_under(count as f32), 0.0)
    }

    #[inline(always)]
    pub fn greatest(self) -> f32 {
        self.0.reduce_max()
    }
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn gather(simd: S, lanes: [Vec3a; LANES]) -> Self {
        let [x, y, z, _] = Reals::gather(simd, bytemuck::cast(lanes));
        Self([x, y, z])
    }

    #[inline(always)]
    pub fn scatter(self) -> [Vec3a; LANES] {
        let Self([x, y, z]) = self;
        bytemuck::cast(Reals::scatter([x, y, z, x.constant(0.0)]))
    }

    #[inline(always)]
    pub fn min(self, Self([a, b, c]): Self) -> Self {
        Self([self.0[0].min(a), self.0[1].min(b), self.0[2].min(c)])
    }

    #[inline(always)]
    pub fn max(self, Self([a, b, c]): Self) -> Self {
        Self([self.0[0].max(a), self.0[1].max(b), self.0[2].max(c)])
    }
}

/// A [`Block`] in each lane: `xx, yy, zz` and `xy, yz, zx`.
#[derive(Clone, Copy)]
pub struct Blocks<S: Simd>([Vectors<S>; 2]);

impl<S: Simd> Blocks<S> {
    /// See [`Block::axial`].
    #[inline(always)]
    pub fn axial(n @ Vectors([x, y, z]): Vectors<S>, along: Reals<S>, across: Reals<S>) -> Self {
        let Vectors([a, b, c]) = n * (along - across);
        Self([Vectors([a * x + across, b * y + across, c * z + across]), Vectors([a * y, b * z, c * x])])
    }

    #[inline(always)]
    pub fn scatter(self) -> [Block; LANES] {
        let (diagonals, rest) = (self.0[0].scatter(), self.0[1].scatter());
        each_lane!(lane => Block(bytemuck::cast([diagonals[lane], rest[lane]])))
    }
}

impl<R: Real> Operand<R> for f32 {
    #[inline(always)]
    fn beside(self, like: R) -> R {
        like.constant(self)
    }
}

impl<S: Simd> Operand<Self> for Reals<S> {
    #[inline(always)]
    fn beside(self, _: Self) -> Self {
        self
    }
}

/// Defines methods that are always inlined, so that they are compiled for their caller's instruction set.
macro_rules! inlined {
    ($(fn $name:ident($($arguments:tt)*) -> $output:ty = $body:expr;)*) => {
        $(#[inline(always)] fn $name($($arguments)*) -> $output { $body })*
    };
}

impl Real for f32 {
    type Mask = bool;
    inlined! {
        fn constant(self, value: f32) -> Self = value;
        fn min(self, other: impl Operand<Self>) -> Self = self.select(self.is_under(other), other);
        fn max(self, other: impl Operand<Self>) -> Self = self.select(self.is_over(other), other);
        fn abs(self) -> Self = f32::abs(self);
        fn sqrt(self) -> Self = f32::sqrt(self);
        fn copysign(self, sign: Self) -> Self = f32::copysign(self, sign);
        fn is_under(self, other: impl Operand<Self>) -> bool = self < other.beside(self);
        fn is_at_most(self, other: impl Operand<Self>) -> bool = self <= other.beside(self);
        fn select(self, mask: bool, other: impl Operand<Self>) -> Self = if mask { self } else { other.beside(self) };
        fn all(mask: bool) -> bool = mask;
    }
}

impl<S: Simd> Real for Reals<S> {
    type Mask = mask32x8<S>;
    inlined! {
        fn constant(self, value: f32) -> Self = Self(f32x8::splat(self.0.simd, value));
        fn min(self, other: impl Operand<Self>) -> Self = Self(self.0.min(other.beside(self).0));
        fn max(self, other: impl Operand<Self>) -> Self = Self(self.0.max(other.beside(self).0));
        fn abs(self) -> Self = Self(self.0.abs());
        fn sqrt(self) -> Self = Self(self.0.sqrt());
        fn copysign(self, sign: Self) -> Self = Self(self.0.copysign(sign.0));
        fn is_under(self, other: impl Operand<Self>) -> Self::Mask = self.0.simd_lt(other.beside(self).0);
        fn is_at_most(self, other: impl Operand<Self>) -> Self::Mask = self.0.simd_le(other.beside(self).0);
        fn select(self, mask: Self::Mask, other: impl Operand<Self>) -> Self =
            Self(mask.select(self.0, other.beside(self).0));
        fn all(mask: Self::Mask) -> bool = mask.all_true();
    }
}

impl Vector for Vec3a {
    type Real = f32;
    inlined! {
        fn dot(self, other: Self) -> f32 = Vec3a::dot(self, other);
        fn cross(self, other: Self) -> Self = Vec3a::cross(self, other);
        fn select(self, mask: bool, other: Self) -> Self = if mask { self } else { other };
    }
}

impl<S: Simd> Vector for Vectors<S> {
    type Real = Reals<S>;

    #[inline(always)]
    fn dot(self, Self([a, b, c]): Self) -> Reals<S> {
        let Self([x, y, z]) = self;
        Reals(x.0.mul_add(a.0, y.0.mul_add(b.0, z.0 * c.0)))
    }

    #[inline(always)]
    fn cross(self, Self([a, b, c]): Self) -> Self {
        let Self([x, y, z]) = self;
        Self([y * c - z * b, z * a - x * c, x * b - y * a])
    }

    #[inline(always)]
    fn select(self, mask: mask32x8<S>, Self([a, b, c]): Self) -> Self {
        let Self([x, y, z]) = self;
        Self([x.select(mask, a), y.select(mask, b), z.select(mask, c)])
    }
}

/// `impl Trait<Right> for Left`, as an expression in the two operands.
macro_rules! operators {
    ($($Trait:ident::$method:ident($a:pat => $Left:ty, $b:pat => $Right:ty) = $body:expr;)*) => {$(
        impl<S: Simd> $Trait<$Right> for $Left {
            type Output = Self;
            #[inline(always)]
            fn $method(self, $b: $Right) -> Self {
                let $a = self;
                $body
            }
        }
    )*};
}

operators! {
    Add::add(a => Reals<S>, b => Self) = Self(a.0 + b.0);
    Sub::sub(a => Reals<S>, b => Self) = Self(a.0 - b.0);
    Mul::mul(a => Reals<S>, b => Self) = Self(a.0 * b.0);
    Div::div(a => Reals<S>, b => Self) = Self(a.0 / b.0);
    Add::add(a => Reals<S>, b => f32) = Self(a.0 + b);
    Sub::sub(a => Reals<S>, b => f32) = Self(a.0 - b);
    Mul::mul(a => Reals<S>, b => f32) = Self(a.0 * b);
    Add::add(Self([x, y, z]) => Vectors<S>, Self([a, b, c]) => Self) = Self([x + a, y + b, z + c]);
    Sub::sub(Self([x, y, z]) => Vectors<S>, Self([a, b, c]) => Self) = Self([x - a, y - b, z - c]);
    Mul::mul(Self([x, y, z]) => Vectors<S>, factor => Reals<S>) = Self([x * factor, y * factor, z * factor]);
    Mul::mul(Self([x, y, z]) => Vectors<S>, factor => f32) = Self([x * factor, y * factor, z * factor]);
    Add::add(Self([a, b]) => Blocks<S>, Self([c, d]) => Self) = Self([a + c, b + d]);
    Sub::sub(Self([a, b]) => Blocks<S>, Self([c, d]) => Self) = Self([a - c, b - d]);
    Mul::mul(Self([a, b]) => Blocks<S>, factor => Reals<S>) = Self([a * factor, b * factor]);
}

impl<S: Simd> Neg for Reals<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}
