//! A pair of features that may touch, and how eight of them are measured at once.

use fearless_simd::Simd;

use super::bounds::{Path, gather_paths};
use super::feature_pair::Pairing;
use crate::sim::contact::narrow_phase::closest::Pair;
use crate::sim::contact::shapes::body::Body;
use crate::sim::linear::Vec3a;
use crate::sim::linear::lanes::{LANES, Real, Vectors, each_lane};

#[derive(Clone, Copy, Default)]
pub struct Candidate {
    /// In the order of its [`Pairing`].
    pub points: [u32; 4],
    /// The cloth's, and the other side's.
    pub features: [u32; 2],
    /// The cloth's leaves that it was found on.
    pub leaves: [u32; 2],
}

/// Where the points of one side go.
#[derive(Clone, Copy)]
pub struct Paths<'a> {
    /// Those of all the points; or empty, and `body` works each out when it is asked for.
    pub known: &'a [Path],
    pub body: Option<&'a Body>,
}

impl<'a> Paths<'a> {
    pub fn of_cloth(known: &'a [Path]) -> Self {
        Self { known, body: None }
    }

    #[inline(always)]
    pub fn of(&self, point: u32) -> Path {
        match self.known.get(point as usize) {
            Some(path) => *path,
            None => self.of_body(point),
        }
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, points: [u32; LANES]) -> [Vectors<S>; 2] {
        let worked_out: [Path; LANES];
        let paths = if self.known.is_empty() {
            worked_out = points.map(|point| self.of_body(point));
            worked_out.each_ref()
        } else {
            each_lane!(lane => &self.known[points[lane] as usize])
        };
        gather_paths(simd, paths)
    }

    #[cold]
    #[inline(never)]
    fn of_body(&self, point: u32) -> Path {
        self.body.expect("every path of the cloth is known").path(point)
    }
}

/// The cloth's paths, and those of the other side.
#[derive(Clone, Copy)]
pub struct Sides<'a>(pub [Paths<'a>; 2]);

impl<'a> Sides<'a> {
    #[inline(always)]
    fn of_point(&self, pairing: Pairing, point: usize) -> Paths<'a> {
        self.0[usize::from(!pairing.cloth().contains(&point))]
    }

    #[inline(always)]
    pub fn pair(&self, pairing: Pairing, points: [u32; 4]) -> Pair {
        let path = |point: usize| self.of_point(pairing, point).of(points[point]);
        let [a, b, c, d] = [path(0), path(1), path(2), path(3)];
        Pair { kind: pairing.kind(), start: [a[0], b[0], c[0], d[0]], end: [a[1], b[1], c[1], d[1]], radius: [0.0; 2] }
    }

    #[inline(always)]
    pub fn pairs<S: Simd>(
        &self,
        simd: S,
        pairing: Pairing,
        batch: &[Candidate; LANES],
        radius: f32,
    ) -> Pair<Vectors<S>> {
        let zero = Vectors::gather(simd, [Vec3a::ZERO; LANES]);
        let (mut start, mut end) = ([zero; 4], [zero; 4]);
        for point in 0..4 {
            let points = each_lane!(lane => batch[lane].points[point]);
            [start[point], end[point]] = self.of_point(pairing, point).gather(simd, points);
        }
        Pair { kind: pairing.kind(), start, end, radius: [zero.0[0].constant(radius); 2] }
    }
}
