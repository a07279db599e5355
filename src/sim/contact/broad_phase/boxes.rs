//! The boxes of single features, and the pairs of them that meet.

use std::ops::Range;

use fearless_simd::Simd;

use super::bounds::{Bounds, PackedBounds, Path};
use super::sieve::Sieve;
use crate::sim::contact::shapes::features::Features;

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

    pub fn is_empty(&self) -> bool {
        [&self.vertices, &self.edges, &self.triangles].iter().all(|list| list.kept().is_empty())
    }

    /// Adds the features that a run of `triangles` own, if they meet `region`.
    #[inline(always)]
    pub fn add_run<S: Simd>(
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

    /// The same for the triangles in `numbers`, which is used up.
    #[inline(always)]
    pub fn add_listed<S: Simd>(
        &mut self,
        features: &Features,
        numbers: &mut Sieve<u32>,
        region: PackedBounds<S>,
        path: &impl Fn(u32) -> Path,
    ) {
        add(&mut self.triangles, &features.triangles, numbers.kept().iter().copied(), region, path);
        self.list_owned(features, |[vertices, _]| vertices, numbers);
        add(&mut self.vertices, features.vertices.as_chunks::<1>().0, numbers.kept().iter().copied(), region, path);
        self.list_owned(features, |[_, edges]| edges, numbers);
        add(&mut self.edges, &features.edges, numbers.kept().iter().copied(), region, path);
    }

    /// Lists one `kind` of what its triangles own: see [`Features::owned_by`].
    #[inline(always)]
    fn list_owned(&self, features: &Features, kind: impl Fn([Range<u32>; 2]) -> Range<u32>, numbers: &mut Sieve<u32>) {
        numbers.clear();
        for &Boxed { feature, .. } in self.triangles.kept() {
            let Range { start, end } = kind(features.owned_by(&(feature..feature + 1)));
            numbers.sift(3, |index| (start + index as u32, start + (index as u32) < end));
        }
    }
}

/// Adds those of `all` with these `numbers` that meet `region`.
#[inline(always)]
pub fn add<S: Simd, const N: usize>(
    list: &mut Sieve<Boxed>,
    all: &[[u32; N]],
    mut numbers: impl ExactSizeIterator<Item = u32>,
    region: PackedBounds<S>,
    path: &impl Fn(u32) -> Path,
) {
    list.sift(
        numbers.len(),
        #[inline(always)]
        |_| {
            let number = numbers.next().unwrap_or(0);
            let points = &all[number as usize];
            let bounds = PackedBounds::around(region.simd(), points, path);
            // A vertex is known by its point.
            let (feature, points) =
                (if N == 1 { points[0] } else { number }, [points[0], points[1 % N], points[2 % N]]);
            (Boxed { bounds: bounds.unpack(), feature, points }, bounds.meets(region))
        },
    );
}
