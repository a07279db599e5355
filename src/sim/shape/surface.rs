//! A shape made fit to simulate: seams welded, bad faces dropped, windings agreed.

use std::collections::HashSet;
use std::fmt;

use nalgebra::{Vector2, Vector3};

use super::{MAX_PARTICLES, Shape, area_vector, parity, weld};
use crate::sim::error::ClothError;
use crate::sim::rows::Rows;

/// A triangle whose height is under this share of its longest side has collapsed.
const THINNEST: f32 = 1e-4;

/// What was changed to make a mesh into cloth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repairs {
    /// Vertices joined to an earlier one at the same place.
    pub welded_vertices: usize,
    /// Triangles dropped because they have no area.
    pub collapsed_triangles: usize,
    /// Triangles dropped because earlier ones cover the same corners, as with back faces.
    pub duplicate_triangles: usize,
    /// Triangles turned over to face the same way as their neighbours.
    pub flipped_triangles: usize,
    /// Vertices that no face uses. They stay where they are.
    pub stray_vertices: usize,
}

impl fmt::Display for Repairs {
    /// A list such as `44 vertices welded, 88 collapsed triangles dropped`, or `none`.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let counts = [
            (self.welded_vertices, ["vertex", "vertices"], "welded"),
            (self.collapsed_triangles, ["collapsed triangle", "collapsed triangles"], "dropped"),
            (self.duplicate_triangles, ["duplicate triangle", "duplicate triangles"], "dropped"),
            (self.flipped_triangles, ["triangle", "triangles"], "turned over"),
            (self.stray_vertices, ["stray vertex", "stray vertices"], "left in place"),
        ];
        let made: Vec<String> = (counts.iter().filter(|(count, ..)| *count > 0))
            .map(|(count, nouns, fate)| format!("{count} {} {fate}", nouns[usize::from(*count > 1)]))
            .collect();
        if made.is_empty() { f.write_str("none") } else { f.write_str(&made.join(", ")) }
    }
}

/// Triangles on welded particles.
#[derive(Clone, Debug, Default)]
pub struct Surface {
    /// Each particle's rest position. Strays come last, but for the particles that tears and cuts add.
    pub points: Vec<Vector3<f32>>,
    /// How many particles come before the strays.
    pub used: usize,
    /// The particle of each source vertex.
    pub particle_of: Vec<u32>,
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle, its face in the source and which of that face's corners it uses.
    pub sources: Vec<(u32, [u8; 3])>,
    pub repairs: Repairs,
}

/// An edge, and the triangles on it.
pub struct Edge<'a> {
    /// Lower particle first.
    pub ends: [u32; 2],
    /// The higher end again, and a triangle.
    sides: &'a [(u32, u32)],
}

impl Edge<'_> {
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.sides.iter().map(|&(_, triangle)| triangle as usize)
    }

    /// Both triangles, if there are exactly two.
    pub fn pair(&self) -> Option<[usize; 2]> {
        <[_; 2]>::try_from(self.sides).ok().map(|sides| sides.map(|(_, triangle)| triangle as usize))
    }

    /// The corner of `triangle` that is not on this edge.
    pub fn opposite(&self, triangle: [u32; 3]) -> u32 {
        triangle.into_iter().find(|corner| !self.ends.contains(corner)).unwrap_or(triangle[0])
    }

    /// Whether `triangle` goes along this edge from its lower end to its higher.
    pub fn runs_up(&self, triangle: [u32; 3]) -> bool {
        (0..3).any(|corner| [triangle[corner], triangle[(corner + 1) % 3]] == self.ends)
    }
}

/// Calls `visit` for every edge, in order of its ends.
pub fn edges_of(triangles: &[[u32; 3]], particles: usize, mut visit: impl FnMut(Edge)) {
    let sides = triangles.iter().enumerate().flat_map(|(index, &[a, b, c])| {
        [[a, b], [b, c], [c, a]].map(|[from, to]| (from.min(to), (from.max(to), index as u32)))
    });
    let (by_low_end, mut sorted) = (Rows::collect(particles, sides), Vec::new());
    for low in 0..particles {
        by_low_end.row(low).clone_into(&mut sorted);
        sorted.sort_unstable();
        for sides in sorted.chunk_by(|a, b| a.0 == b.0) {
            visit(Edge { ends: [low as u32, sides[0].0], sides });
        }
    }
}

impl Surface {
    pub fn new(shape: &Shape) -> Result<Self, ClothError> {
        check(shape)?;
        let twins = shape.twins.clone().unwrap_or_else(|| weld::first_twins(&shape.vertices));
        let mut surface = Self::default();
        surface.keep_sound_triangles(shape, &twins);
        if surface.triangles.is_empty() {
            return Err(ClothError::NoFaces);
        }
        surface.number_particles(shape, &twins);
        surface.agree_windings();
        Ok(surface)
    }

    /// For each particle, the first source vertex that is on it.
    pub fn first_vertices(&self) -> Vec<u32> {
        let mut vertices = vec![0; self.points.len()];
        for (vertex, &particle) in self.particle_of.iter().enumerate().rev() {
            vertices[particle as usize] = vertex as u32;
        }
        vertices
    }

    /// At the corners of a triangle, from the `shape` that it was made of.
    pub fn uvs_of(&self, shape: &Shape, triangle: usize) -> Option<[Vector2<f32>; 3]> {
        let (face, corners) = self.sources[triangle];
        let face = shape.uv_faces[face as usize]?;
        Some(corners.map(|corner| Vector2::from(shape.uvs[face.corners()[usize::from(corner)] as usize])))
    }

    /// Leaves `triangles` as indices of source vertices.
    fn keep_sound_triangles(&mut self, shape: &Shape, twins: &[u32]) {
        let mut seen = HashSet::with_capacity(2 * shape.faces.len());
        for (index, face) in shape.faces.iter().enumerate() {
            for last in 2..face.corners().len() as u8 {
                let corners = [0, last - 1, last];
                let triangle = corners.map(|corner| twins[face.corners()[usize::from(corner)] as usize]);
                let [a, b, c] = triangle.map(|vertex| shape.vertices[vertex as usize]);
                let longest_squared = [b - a, c - b, a - c].iter().map(Vector3::norm_squared).fold(0.0, f32::max);
                if 2.0 * area_vector(&shape.vertices, triangle).norm() <= (THINNEST * longest_squared).max(1e-14) {
                    self.repairs.collapsed_triangles += 1;
                } else if !seen.insert(sorted(triangle)) {
                    self.repairs.duplicate_triangles += 1;
                } else {
                    self.triangles.push(triangle);
                    self.sources.push((index as u32, corners));
                }
            }
        }
        self.drop_second_splits(&shape.vertices, &seen);
    }

    /// Where a quad is covered twice, split on each of its diagonals, the earlier pair of triangles stays.
    fn drop_second_splits(&mut self, vertices: &[Vector3<f32>], all: &HashSet<[u32; 3]>) {
        let (mut quads, mut pairs) = (HashSet::new(), Vec::new());
        edges_of(&self.triangles, vertices.len(), |edge| {
            let Some(pair) = edge.pair() else { return };
            let ([a, c], [b, d]) = (edge.ends, pair.map(|triangle| edge.opposite(self.triangles[triangle])));
            let lies_open = || area_vector(vertices, [a, b, c]).dot(&area_vector(vertices, [c, d, a])) > 0.0;
            if all.contains(&sorted([a, b, d])) && all.contains(&sorted([b, c, d])) && lies_open() {
                pairs.push((pair, sorted([a, b, c, d])));
            }
        });
        pairs.sort_unstable();
        let dropped: HashSet<usize> = pairs.into_iter().filter(|it| !quads.insert(it.1)).flat_map(|it| it.0).collect();
        if !dropped.is_empty() {
            let kept = (0..self.triangles.len()).filter(|triangle| !dropped.contains(triangle));
            (self.triangles, self.sources) = kept.map(|it| (self.triangles[it], self.sources[it])).collect();
            self.repairs.duplicate_triangles += dropped.len();
        }
    }

    fn number_particles(&mut self, shape: &Shape, twins: &[u32]) {
        let mut is_used = vec![false; twins.len()];
        self.triangles.as_flattened().iter().for_each(|&vertex| is_used[vertex as usize] = true);
        let (used, strays): (Vec<usize>, Vec<usize>) =
            (0..twins.len()).filter(|&vertex| twins[vertex] as usize == vertex).partition(|&vertex| is_used[vertex]);
        let mut particle = vec![0; twins.len()];
        for &vertex in used.iter().chain(&strays) {
            particle[vertex] = self.points.len() as u32;
            self.points.push(shape.vertices[vertex]);
        }
        self.particle_of = twins.iter().map(|&twin| particle[twin as usize]).collect();
        self.triangles.as_flattened_mut().iter_mut().for_each(|vertex| *vertex = particle[*vertex as usize]);
        self.used = used.len();
        self.repairs.stray_vertices = strays.len();
        self.repairs.welded_vertices = twins.len() - self.points.len();
    }

    /// Turns over the minority in each connected piece, so that normals add up and do not cancel.
    fn agree_windings(&mut self) {
        let mut joins = Vec::new();
        edges_of(&self.triangles, self.used, |edge| {
            if let Some([a, b]) = edge.pair() {
                let clash = edge.runs_up(self.triangles[a]) == edge.runs_up(self.triangles[b]);
                joins.push(([a, b], clash));
            }
        });
        parity::for_each_piece(self.triangles.len(), &joins, |piece| {
            let majority = 2 * piece.iter().filter(|(_, against)| *against).count() > piece.len();
            for &(triangle, _) in piece.iter().filter(|&&(_, against)| against != majority) {
                self.triangles[triangle].swap(1, 2);
                self.sources[triangle].1.swap(1, 2);
                self.repairs.flipped_triangles += 1;
            }
        });
    }
}

pub fn sorted<const N: usize>(mut corners: [u32; N]) -> [u32; N] {
    corners.sort_unstable();
    corners
}

fn check(shape: &Shape) -> Result<(), ClothError> {
    let count = shape.vertices.len();
    if count > MAX_PARTICLES {
        return Err(ClothError::TooManyParticles(count as u64));
    }
    if let Some(vertex) = shape.vertices.iter().position(|vertex| !vertex.iter().all(|x| x.abs() <= 1e6)) {
        return Err(ClothError::BadVertex(vertex));
    }
    match shape.faces.iter().flat_map(|face| face.corners()).find(|&&corner| corner as usize >= count) {
        Some(&index) => Err(ClothError::NoSuchVertex { index: index as usize, count }),
        None => Ok(()),
    }
}
