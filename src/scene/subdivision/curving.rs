//! One level of subdivision: how far each new point is lifted from the middle of its chord.
//!
//! The cubic from `a` to `b` with end tangents `s` and `t` has its middle at `(a + b)/2 + (s − t)/8`. Each tangent is
//! the chord laid in the surface at that end, or on a border along the border. The error falls as the chord's fourth power.

use bevy::prelude::*;

use super::split::{Split, border_sides};
use crate::sim::shape::Face;

/// A point is on a crease if at rest one of its faces is turned from its normal by more than this cosine's angle, 35°.
const CREASE: f32 = 0.82;
/// A border has a corner where at rest it turns by more than this cosine's angle, 40°.
const CORNER: f32 = 0.766;

/// Bends whose squares are well under this count alike, rad².
const FLAT: f32 = 1e-3;

pub struct Level {
    pub split: Split,
    /// For each old point.
    is_on_crease: Vec<bool>,
    /// For each old point on a border that has no corner there, the points before and after it.
    beside: Vec<Option<[u32; 2]>>,
    /// For each new point.
    chords: Vec<Chord>,
}

/// What a new point halves.
#[derive(Clone, Copy)]
enum Chord {
    Inner,
    Border,
    /// Of a quad that has this other one.
    Diagonal([u32; 2]),
}

/// Twice the face's area, along its normal.
fn area_of(face: Face, points: &[Vec3]) -> Vec3 {
    let at = |point: u32| points[point as usize];
    match face {
        Face::Triangle([a, b, c]) => (at(b) - at(a)).cross(at(c) - at(a)),
        Face::Quad([a, b, c, d]) => (at(c) - at(a)).cross(at(d) - at(b)),
    }
}

/// At each of `count` points, the direction of the sum over its faces; zero where they cancel.
pub fn gathered(faces: &[Face], count: usize, of_face: impl Fn(Face) -> Vec3) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; count];
    for &face in faces {
        let own = of_face(face);
        face.corners().iter().for_each(|&corner| sums[corner as usize] += own);
    }
    sums.iter_mut().for_each(|sum| *sum = sum.normalize_or_zero());
    sums
}

pub fn normals_of(faces: &[Face], points: &[Vec3]) -> Vec<Vec3> {
    gathered(faces, points.len(), |face| area_of(face, points))
}

impl Level {
    pub fn new(faces: &[Face], rest: &[Vec3]) -> Self {
        let (split, normals) = (Split::of(faces, rest.len()), normals_of(faces, rest));
        let (mut is_on_crease, mut diagonals) = (vec![false; rest.len()], Vec::new());
        for &face in faces {
            let normal = area_of(face, rest).normalize_or_zero();
            for corner in face.corners().iter().map(|&corner| corner as usize) {
                is_on_crease[corner] |= normal.dot(normals[corner]) < CREASE;
            }
            if let Face::Quad([_, b, _, d]) = face {
                diagonals.push(Chord::Diagonal([b, d]));
            }
        }
        let mut chords = vec![Chord::Inner; split.parents.len() - diagonals.len()];
        let (mut ends, mut side_counts) = (vec![[0; 2]; rest.len()], vec![[0u32; 2]; rest.len()]);
        for [from, to] in border_sides(faces, rest.len()) {
            let side = split.parents[..chords.len()].partition_point(|&ends| ends < [from.min(to), from.max(to)]);
            chords[side] = Chord::Border;
            for (point, way, other) in [(to as usize, 0, from), (from as usize, 1, to)] {
                ends[point][way] = other;
                side_counts[point][way] += 1;
            }
        }
        chords.append(&mut diagonals);
        let beside = (0..rest.len()).map(|point| {
            let is_smooth = |&ends: &[u32; 2]| {
                let [arriving, leaving] = directions(rest, point as u32, ends);
                arriving.dot(leaving) > CORNER
            };
            (side_counts[point] == [1, 1]).then_some(ends[point]).filter(is_smooth)
        });
        Self { beside: beside.collect(), split, is_on_crease, chords }
    }

    /// Of the new point with this place in `split.parents`, from the old `points` and their `normals`.
    pub fn lift(&self, new: usize, points: &[Vec3], normals: &[Vec3]) -> Vec3 {
        let (at, normal) = (|point: u32| points[point as usize], |point: u32| normals[point as usize]);
        let bulge = |[a, b]: [u32; 2], is_border: bool| {
            let chord = at(b) - at(a);
            let tangent = |end: u32| match self.beside[end as usize].filter(|_| is_border) {
                Some(ends) => {
                    let [arriving, leaving] = directions(points, end, ends);
                    let along = (arriving + leaving).normalize_or_zero();
                    along * chord.dot(along)
                }
                None if self.is_on_crease[end as usize] => chord,
                None => chord - normal(end) * chord.dot(normal(end)),
            };
            (tangent(a) - tangent(b)) / 8.0
        };
        let own @ [a, c] = self.split.parents[new];
        match self.chords[new] {
            Chord::Inner => bulge(own, false),
            Chord::Border => bulge(own, true),
            // The diagonal that runs along a fold counts most. The other would notch the fold in every quad.
            Chord::Diagonal(other @ [b, d]) => {
                let [own_bend, other_bend] =
                    [own, other].map(|[from, to]| FLAT + normal(from).distance_squared(normal(to)));
                let by_other = ((at(b) - at(a)) + (at(d) - at(c))) / 2.0 + bulge(other, false);
                let lift = bulge(own, false).lerp(by_other, own_bend / (own_bend + other_bend));
                let up = area_of(Face::Quad([a, b, c, d]), points).normalize_or_zero();
                up * lift.dot(up)
            }
        }
    }
}

/// Of a border as it arrives at `point`, and as it leaves.
fn directions(points: &[Vec3], point: u32, [before, after]: [u32; 2]) -> [Vec3; 2] {
    let [before, here, after] = [before, point, after].map(|point| points[point as usize]);
    [here - before, after - here].map(Vec3::normalize_or_zero)
}
