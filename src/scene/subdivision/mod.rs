//! Smooths a cloth's folds, for the window, a picture and a bake alike.
//!
//! Each level splits every face in four. The particles stay where they are, so pins hold and contacts keep their gap.
//! The new points are lifted onto a curve through them, as far as there is room.

mod baked;
mod curving;
mod room;
mod split;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use bevy::prelude::*;

use super::{ClothEntry, Scene};
use crate::plugin::Cloth;
use crate::sim::Model;
use crate::sim::shape::{Face, Surface};
use curving::{Level, gathered, normals_of};
pub use room::Solid;
use room::{Lifted, Room};
pub use split::{border_sides, sides, split_evenly};

pub const MOST_LEVELS: u32 = 3;
/// A chord that is stretched to this many times its length is part of an explosion, and stays straight.
const BURST: f32 = 3.0;

pub struct Subdivision {
    model: Arc<Model>,
    /// On the particles, one for each of [`repaired_faces`].
    faces: Vec<Face>,
    /// By particle. The two sides of a seam stay straight between stitches, or they would part.
    is_stitched: Vec<bool>,
    levels: Vec<Level>,
}

/// A cloth at one moment.
pub struct Sheet<'a> {
    subdivision: &'a Subdivision,
    cloth: &'a Cloth,
    particles: Vec<Vec3>,
}

/// A face of the source, or the half of it that the repairs have left.
#[derive(Clone, Copy)]
pub struct RepairedFace {
    pub source: u32,
    /// Its first triangle in the surface.
    pub triangle: usize,
    /// Its corners as places among the source face's, wound to agree with its neighbours.
    pub places: Face,
}

impl RepairedFace {
    /// From the source face's vertices, or its UVs.
    pub fn pick(&self, corners: Face) -> Face {
        self.places.map(|place| corners.corners()[place as usize])
    }
}

pub fn repaired_faces(surface: &Surface) -> Vec<RepairedFace> {
    let (mut faces, mut first) = (Vec::new(), 0);
    for triangles in surface.sources.chunk_by(|a, b| a.0 == b.0) {
        let face = |offset: usize, places| RepairedFace { source: triangles[0].0, triangle: first + offset, places };
        match triangles {
            [(_, [0, 1, 2]), (_, [0, 2, 3])] => faces.push(face(0, Face::Quad([0, 1, 2, 3]))),
            [(_, [0, 2, 1]), (_, [0, 3, 2])] => faces.push(face(0, Face::Quad([0, 3, 2, 1]))),
            _ => faces.extend((0..triangles.len()).map(|at| face(at, Face::Triangle(triangles[at].1.map(u32::from))))),
        }
        first += triangles.len();
    }
    faces
}

impl Subdivision {
    /// `stitched` are source vertices.
    pub fn new(cloth: &ClothEntry, stitched: &[u32], levels: u32) -> Self {
        let (model, shape) = (cloth.model.clone(), &cloth.mesh.shape);
        let particle = |vertex: u32| model.particle_of()[vertex as usize];
        let on_particles = |face: &RepairedFace| face.pick(shape.faces[face.source as usize]).map(particle);
        let faces = repaired_faces(&model.surface).iter().map(on_particles).collect();
        let mut rest: Vec<Vec3> = bytemuck::cast_slice(model.rest_positions()).into();
        let mut is_stitched = vec![false; rest.len()];
        stitched.iter().for_each(|&vertex| is_stitched[particle(vertex) as usize] = true);
        let mut own = Self { model, faces, is_stitched, levels: Vec::new() };
        for _ in 0..levels {
            let level = Level::new(own.faces(), &rest);
            level.split.extend(&mut rest);
            own.levels.push(level);
        }
        own
    }

    pub fn levels(&self) -> u32 {
        self.levels.len() as u32
    }

    /// On the points: the particles, and then those of each level. The parts of one repaired face are together.
    pub fn faces(&self) -> &[Face] {
        self.levels.last().map_or(&self.faces, |level| &level.split.faces)
    }

    /// A value for each particle, from one for each source vertex. `None` if they are those of another cloth.
    pub fn at_particles<T: Copy + Default>(&self, at_vertices: &[T]) -> Option<Vec<T>> {
        let (particle_of, mut values) = (self.model.particle_of(), vec![T::default(); self.is_stitched.len()]);
        particle_of.iter().zip(at_vertices).for_each(|(&particle, &value)| values[particle as usize] = value);
        (at_vertices.len() == particle_of.len()).then_some(values)
    }

    /// With its source's `vertices` in these places.
    pub fn sheet<'a>(&'a self, cloth: &'a Cloth, vertices: &[Vec3]) -> Option<Sheet<'a>> {
        Some(Sheet { subdivision: self, cloth, particles: self.at_particles(vertices)? })
    }

    /// A value for each point, in straight lines between those at the particles.
    pub fn spread<T>(&self, mut values: Vec<T>) -> Vec<T>
    where
        T: Copy + std::ops::Add<Output = T> + std::ops::Mul<f32, Output = T>,
    {
        self.levels.iter().for_each(|level| level.split.extend(&mut values));
        values
    }

    /// The points at rest, on the flat faces.
    pub fn rest(&self) -> Vec<Vec3> {
        self.spread(bytemuck::cast_slice::<_, Vec3>(self.model.rest_positions()).into())
    }

    /// For shading: the particles' normals, subdivided as a B-spline is (Alexa and Boubekeur, "Subdivision Shading", 2008).
    pub fn normals(&self, points: &[Vec3]) -> Vec<Vec3> {
        let mut normals = normals_of(&self.faces, &points[..self.is_stitched.len()]);
        for Level { split, .. } in &self.levels {
            split.extend(&mut normals);
            let sum = |face: Face| face.corners().iter().map(|&corner| normals[corner as usize]).sum();
            normals = gathered(&split.faces, normals.len(), sum);
        }
        normals
    }

    /// Each point on the curves, whatever is in their way. A point stays on a straight chord if one of its parents does.
    fn curved(&self, particles: &[Vec3]) -> Vec<Vec3> {
        let (mut points, mut is_straight, mut faces) = (particles.to_vec(), vec![false; particles.len()], &self.faces);
        let rest: &[Vec3] = bytemuck::cast_slice(self.model.rest_positions());
        for (depth, level) in self.levels.iter().enumerate() {
            let normals = normals_of(faces, &points);
            for (new, ends) in level.split.parents.iter().enumerate() {
                let [a, b] = ends.map(|end| end as usize);
                let has_burst =
                    || points[a].distance_squared(points[b]) > BURST * BURST * rest[a].distance_squared(rest[b]);
                let stays = match depth {
                    0 => (self.is_stitched[a] && self.is_stitched[b]) || has_burst(),
                    _ => is_straight[a] || is_straight[b],
                };
                let lift = if stays { Vec3::ZERO } else { level.lift(new, &points, &normals) };
                points.push(points[a].midpoint(points[b]) + lift);
                is_straight.push(stays);
            }
            faces = &level.split.faces;
        }
        points
    }

    /// `room` gives the share of their lifts that the points of a face may take. One on several faces takes the least.
    fn points(&self, particles: &[Vec3], room: impl Fn(Face, &[Lifted]) -> f32) -> Vec<Vec3> {
        if self.levels.is_empty() {
            return particles.into();
        }
        let (flat, curved) = (self.spread(particles.to_vec()), self.curved(particles));
        let (mut shares, mut last_face) = (vec![1f32; flat.len()], vec![usize::MAX; flat.len()]);
        let (mut own, mut lifted) = (Vec::new(), Vec::new());
        for (index, parts) in self.faces().chunks(4usize.pow(self.levels())).enumerate() {
            let corners = parts.iter().flat_map(Face::corners).map(|&point| point as usize);
            own.clear();
            own.extend(corners.filter(|&point| std::mem::replace(&mut last_face[point], index) != index));
            lifted.clear();
            lifted.extend(own.iter().map(|&point| (flat[point], curved[point] - flat[point])));
            let share = room(self.faces[index], &lifted);
            own.iter().for_each(|&point| shares[point] = shares[point].min(share));
        }
        flat.into_iter().zip(curved).zip(shares).map(|((flat, curved), share)| flat + (curved - flat) * share).collect()
    }
}

/// The points of each of the `sheets` of one copy of a scene, among its `solids`.
pub fn smooth(sheets: &[Sheet], solids: &[Solid]) -> Vec<Vec<Vec3>> {
    let room = Room::new(sheets, solids);
    let points = |(index, sheet): (usize, &Sheet)| {
        sheet.subdivision.points(&sheet.particles, |face, lifted| room.share(index, face, lifted))
    };
    sheets.iter().enumerate().map(points).collect()
}

impl Scene {
    /// The source vertices of one cloth that any seam holds.
    pub fn stitched(&self, cloth: usize) -> Vec<u32> {
        let mut vertices = Vec::new();
        for (own, entry) in self.cloths.iter().enumerate() {
            for (seam, other) in entry.seams() {
                let sides = [own, other.map_or(own, |other| other as usize)];
                for end in (0..2).filter(|&end| sides[end] == cloth) {
                    vertices.extend(seam.stitches.iter().map(|stitch| stitch[end]));
                }
            }
        }
        vertices
    }
}
