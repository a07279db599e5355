//! The boxes of single features, and the pairs of them that meet.

use std::ops::Range;

use super::bounds::{Bounds, Path};
use super::feature_pair::FeaturePair;
use crate::sim::contact::shapes::features::Features;

/// A feature's number and its box.
pub type Boxed = (u32, Bounds);

#[derive(Clone, Default)]
pub struct Boxes {
    pub vertices: Vec<Boxed>,
    pub edges: Vec<Boxed>,
    pub triangles: Vec<Boxed>,
}

/// Some features, and a box around them all.
pub struct Cluster<'a> {
    bounds: &'a Bounds,
    vertices: &'a [Boxed],
    edges: &'a [Boxed],
    triangles: &'a [Boxed],
}

fn places(range: Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Boxes {
    pub fn clear(&mut self) {
        self.vertices.clear();
        self.edges.clear();
        self.triangles.clear();
    }

    /// Adds the features that `triangles` own, in their order.
    #[inline(always)]
    pub fn add_owned(&mut self, features: &Features, triangles: Range<u32>, path: impl Fn(u32) -> Path) {
        let [vertices, edges] = features.owned_by(&triangles);
        for &vertex in &features.vertices[places(vertices)] {
            self.vertices.push((vertex, Bounds::of(path(vertex))));
        }
        for edge in edges {
            self.edges.push((edge, Bounds::around_points(features.edges[edge as usize], &path)));
        }
        for triangle in triangles {
            self.triangles.push((triangle, Bounds::around_points(features.triangles[triangle as usize], &path)));
        }
    }

    /// Where all of `features` have been added, fits those that `triangles` own. Returns the box around them.
    #[inline(always)]
    pub fn refit(&mut self, features: &Features, triangles: Range<u32>, paths: &[Path]) -> Bounds {
        let ([vertices, edges], path) = (features.owned_by(&triangles), |vertex: u32| paths[vertex as usize]);
        for (vertex, bounds) in &mut self.vertices[places(vertices)] {
            *bounds = Bounds::of(path(*vertex));
        }
        for (edge, bounds) in &mut self.edges[places(edges)] {
            *bounds = Bounds::around_points(features.edges[*edge as usize], &path);
        }
        let mut all = Bounds::EMPTY;
        for (triangle, bounds) in &mut self.triangles[places(triangles)] {
            *bounds = Bounds::around_points(features.triangles[*triangle as usize], &path);
            all = all.with(bounds);
        }
        all
    }

    /// Where all of `features` have been added, those that `triangles` own.
    #[inline(always)]
    pub fn owned_by<'a>(&'a self, features: &Features, triangles: Range<u32>, bounds: &'a Bounds) -> Cluster<'a> {
        let [vertices, edges] = features.owned_by(&triangles).map(places);
        let triangles = &self.triangles[places(triangles)];
        Cluster { bounds, vertices: &self.vertices[vertices], edges: &self.edges[edges], triangles }
    }

    pub fn all<'a>(&'a self, bounds: &'a Bounds) -> Cluster<'a> {
        Cluster { bounds, vertices: &self.vertices, edges: &self.edges, triangles: &self.triangles }
    }
}

impl Cluster<'_> {
    /// Adds each pair of a feature here and one of `other` whose boxes come within `reach`.
    pub fn touches(&self, other: &Self, reach: f32, found: &mut Vec<FeaturePair>) {
        let wholes = [self.bounds, other.bounds];
        cross([self.vertices, other.triangles], wholes, reach, |a, b| found.push(FeaturePair::VertexTriangle(a, b)));
        cross([self.edges, other.edges], wholes, reach, |a, b| found.push(FeaturePair::EdgeEdge(a, b)));
        cross([self.triangles, other.vertices], wholes, reach, |a, b| found.push(FeaturePair::TriangleVertex(a, b)));
    }
}

/// The outcomes are gathered as bits, since a branch on each would be as hard to predict as a coin.
#[inline(always)]
fn cross([ours, theirs]: [&[Boxed]; 2], wholes: [&Bounds; 2], reach: f32, mut visit: impl FnMut(u32, u32)) {
    for theirs in theirs.chunks(u32::BITS as usize) {
        let near_us = near(theirs, wholes[0], reach);
        if near_us == 0 {
            continue;
        }
        for ours in ours.chunks(u32::BITS as usize) {
            for (a, first) in set_bits(near(ours, wholes[1], reach)).map(|place| &ours[place]) {
                let mut sweep = 0;
                for place in set_bits(near_us) {
                    sweep |= u32::from(first.comes_within(reach, &theirs[place].1)) << place;
                }
                set_bits(sweep).for_each(|place| visit(*a, theirs[place].0));
            }
        }
    }
}

#[inline(always)]
fn near(list: &[Boxed], other: &Bounds, reach: f32) -> u32 {
    let mut bits = 0;
    for (place, (_, bounds)) in list.iter().enumerate() {
        bits |= u32::from(bounds.comes_within(reach, other)) << place;
    }
    bits
}

#[inline(always)]
fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}
