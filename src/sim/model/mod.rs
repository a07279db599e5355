//! A cloth's rest data: particles, springs and bends. Geometry only, so the fabric can change.

mod bends;
mod weave;

use nalgebra::Vector3;

use super::error::ClothError;
use super::shape::{Cells, Repairs, Shape, Surface, area_vector};
pub(crate) use bends::Bends;
pub(crate) use weave::Weave;

/// Everything about a cloth that never changes. Share one between solvers with an `Arc`.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) surface: Surface,
    /// The area lumped on each particle that is not a stray, m².
    pub(crate) areas: Vec<f32>,
    pub(crate) weave: Weave,
    pub(crate) bends: Bends,
}

impl Model {
    /// Repairs `shape` where needed and derives the springs from its faces.
    pub fn new(shape: &Shape) -> Result<Self, ClothError> {
        let surface = Surface::new(shape)?;
        let cells = Cells::new(&surface);
        let mut areas = vec![0.0; surface.used];
        let mut lump = |corners: &[u32], area: f32| {
            corners.iter().for_each(|&corner| areas[corner as usize] += area / corners.len() as f32);
        };
        cells.quads.iter().for_each(|quad| lump(quad, quad_area(&surface.points, *quad)));
        cells.triangles.iter().for_each(|triangle| lump(triangle, area_vector(&surface.points, *triangle).norm()));
        let weave = Weave::new(&surface.points, &cells);
        let bends = Bends::new(&surface, &cells, &weave, &areas);
        Ok(Self { surface, areas, weave, bends })
    }

    /// Loose particles of unit area, for what is not cloth.
    pub(crate) fn from_points(points: Vec<Vector3<f32>>) -> Self {
        let used = points.len();
        let surface = Surface { points, used, particle_of: (0..used as u32).collect(), ..Surface::default() };
        Self { surface, areas: vec![1.0; used], weave: Weave::default(), bends: Bends::default() }
    }

    /// Each particle's position at rest: the state to start from.
    pub fn rest_positions(&self) -> &[Vector3<f32>] {
        &self.surface.points
    }

    /// For each of the shape's vertices, the index of its particle. Twins along a seam share one.
    pub fn particle_of(&self) -> &[u32] {
        &self.surface.particle_of
    }

    /// The surface as triangles of particles, wound to agree with their neighbours.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.surface.triangles
    }

    /// The area at rest, m².
    pub fn area(&self) -> f32 {
        self.areas.iter().copied().map(f64::from).sum::<f64>() as f32
    }

    /// What had to be changed in the shape.
    pub fn repairs(&self) -> Repairs {
        self.surface.repairs
    }
}

fn quad_area(points: &[Vector3<f32>], [a, b, c, d]: [u32; 4]) -> f32 {
    area_vector(points, [a, b, c]).norm() + area_vector(points, [a, c, d]).norm()
}
