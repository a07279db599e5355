//! The boxes of single features, and the pairs of them that meet.

use std::ops::Range;

use fearless_simd::Simd;

use super::bounds::{Bounds, PackedBounds, Path};
use crate::sim::contact::shapes::features::Features;

/// A list that can be told to keep an item without a branch, which here would be as hard to predict as a coin.
#[derive(Clone, Default)]
pub struct Sieve<T> {
    room: Vec<T>,
    count: usize,
}

impl<T: Copy + Default> Sieve<T> {
    pub fn clear(&mut self) {
        self.count = 0;
    }

    #[inline(always)]
    pub fn kept(&self) -> &[T] {
        &self.room[..self.count]
    }

    /// Keeps those of the `count` items that `offer` marks as wanted.
    #[inline(always)]
    pub fn sift(&mut self, count: usize, offer: impl Fn(usize) -> (T, bool)) {
        let mut kept = self.count;
        if self.room.len() < kept + count {
            self.room.resize(kept + count, T::default());
        }
        let room = &mut self.room[..];
        for index in 0..count {
            let is_wanted;
            (room[kept], is_wanted) = offer(index);
            kept += usize::from(is_wanted);
        }
        self.count = kept;
    }
}

/// A feature's number, its points, and its box.
#[derive(Clone, Copy, Default)]
pub struct Boxed {
    pub bounds: Bounds,
    pub feature: u32,
    pub points: [u32; 3],
}

/// Some of a surface's features.
#[derive(Clone, Default)]
pub struct Boxes {
    pub vertices: Sieve<Boxed>,
    pub edges: Sieve<Boxed>,
    pub triangles: Sieve<Boxed>,
}

impl Boxes {
    pub fn clear(&mut self) {
        [&mut self.vertices, &mut self.edges, &mut self.triangles].into_iter().for_each(Sieve::clear);
    }

    /// Adds the features that `triangles` own, if they meet `region`.
    #[inline(always)]
    pub fn add_owned<S: Simd>(
        &mut self,
        features: &Features,
        triangles: Range<u32>,
        region: PackedBounds<S>,
        path: &impl Fn(u32) -> Path,
    ) {
        let [vertices, edges] = features.owned_by(&triangles);
        add(&mut self.vertices, features.vertices.as_chunks::<1>().0, vertices, region, path);
        add(&mut self.edges, &features.edges, edges, region, path);
        add(&mut self.triangles, &features.triangles, triangles, region, path);
    }
}

/// Adds those of `all` with these `numbers` that meet `region`.
#[inline(always)]
pub fn add<S: Simd, const N: usize>(
    list: &mut Sieve<Boxed>,
    all: &[[u32; N]],
    numbers: Range<u32>,
    region: PackedBounds<S>,
    path: &impl Fn(u32) -> Path,
) {
    let own = &all[numbers.start as usize..numbers.end as usize];
    list.sift(
        own.len(),
        #[inline(always)]
        |index| {
            let points = &own[index];
            let bounds = PackedBounds::around(region.simd(), points, path);
            // A vertex is known by its point.
            let feature = if N == 1 { points[0] } else { numbers.start + index as u32 };
            let points = [points[0], points[1 % N], points[2 % N]];
            (Boxed { bounds: bounds.unpack(), feature, points }, bounds.meets(region))
        },
    );
}
