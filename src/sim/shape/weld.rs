//! Finds the vertices that a seam has split.

use std::collections::HashMap;

use nalgebra::Vector3;

use super::{Shape, bounds};

/// Vertices closer than this share of the mesh's size are one.
const TOLERANCE: f32 = 1e-6;

/// For each vertex, the first vertex at the same place.
pub fn first_twins(vertices: &[Vector3<f32>]) -> Vec<u32> {
    let (low, high) = bounds(vertices);
    let tolerance = (TOLERANCE * (high - low).norm()).max(f32::MIN_POSITIVE);
    // Cells much wider than the tolerance, so that few vertices have to look in more than one.
    let cell_of = |point: Vector3<f32>| <[i32; 3]>::from(point.map(|x| (x / (32.0 * tolerance) + 0.37).floor() as i32));
    let mut newest_in_cell: HashMap<[i32; 3], u32> = HashMap::with_capacity(vertices.len());
    let mut older_in_cell: Vec<Option<u32>> = vec![None; vertices.len()];
    let mut twins = Vec::with_capacity(vertices.len());
    for (index, vertex) in vertices.iter().enumerate() {
        let [from, to] = [-tolerance, tolerance].map(|reach| cell_of((vertex - low).add_scalar(reach)));
        let twin = (from[0]..=to[0])
            .flat_map(|x| (from[1]..=to[1]).flat_map(move |y| (from[2]..=to[2]).map(move |z| [x, y, z])))
            .flat_map(|cell| {
                std::iter::successors(newest_in_cell.get(&cell).copied(), |&at| older_in_cell[at as usize])
            })
            .find(|&other| (vertices[other as usize] - vertex).norm() <= tolerance);
        if twin.is_none() {
            older_in_cell[index] = newest_in_cell.insert(cell_of(vertex - low), index as u32);
        }
        twins.push(twin.unwrap_or(index as u32));
    }
    twins
}

impl Shape {
    /// Keeps apart the vertices that are in one place, as those of two panels may be.
    pub(crate) fn unwelded(self) -> Self {
        Self { twins: Some((0..self.vertices.len() as u32).collect()), ..self }
    }

    /// Welds its seams now. Once it is [placed](Self::placed) far from the origin, rounding might part them.
    pub(crate) fn with_seams_closed(mut self) -> Self {
        // A vertex that is out of range must stay so, to be refused by its number.
        if self.vertices.iter().all(|vertex| vertex.norm().is_finite()) {
            let twins = self.twins.get_or_insert_with(|| first_twins(&self.vertices));
            self.vertices = twins.iter().map(|&twin| self.vertices[twin as usize]).collect();
        }
        self
    }
}
