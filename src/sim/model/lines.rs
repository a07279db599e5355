//! The springs as lines and as stretches in some pose, for overlays.

use std::f32::consts::FRAC_1_SQRT_2;

use nalgebra::Vector3;

use super::Model;
use super::weave::WovenTriangle;

/// A stroke inside a cell is drawn this share of the cell's size long, so that it stays within it.
const STROKE: f32 = 0.7;

/// The way that a spring runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Thread {
    /// The warp or the weft.
    Straight,
    Bias,
}

type Line = [Vector3<f32>; 2];

impl WovenTriangle {
    /// Its centre, and its weft and warp springs, with the particles at `x`.
    pub fn posed(&self, x: &[Vector3<f32>]) -> (Vector3<f32>, [Vector3<f32>; 2]) {
        let [a, b, c] = self.corners.map(|corner| x[corner as usize]);
        ((a + b + c) / 3.0, self.threads.map(|[first, second]| (b - a) * first + (c - a) * second))
    }
}

fn stroke(centre: Vector3<f32>, along: Vector3<f32>) -> Line {
    [centre - along * (STROKE / 2.0), centre + along * (STROKE / 2.0)]
}

impl Model {
    /// How many springs there are.
    pub(crate) fn spring_count(&self) -> usize {
        self.weave().edges.len() + 4 * self.weave().triangles.len()
    }

    /// Every spring, with the particles at `x`.
    pub(crate) fn spring_lines(&self, x: &[Vector3<f32>]) -> impl Iterator<Item = (Thread, Line)> {
        let kind = |is_thread: bool| if is_thread { Thread::Straight } else { Thread::Bias };
        let edges =
            self.weave().edges.iter().map(move |edge| (kind(edge.is_thread), edge.ends.map(|end| x[end as usize])));
        edges.chain(self.weave().triangles.iter().flat_map(move |triangle| {
            let (centre, [weft, warp]) = triangle.posed(x);
            let springs = [weft, warp, (weft + warp) * FRAC_1_SQRT_2, (weft - warp) * FRAC_1_SQRT_2];
            springs.into_iter().enumerate().map(move |(place, spring)| (kind(place < 2), stroke(centre, spring)))
        }))
    }

    /// A stroke along the warp in each quad or triangle that has springs.
    pub(crate) fn grain_lines(&self, x: &[Vector3<f32>]) -> impl Iterator<Item = Line> {
        let quads = self.cells.iter().filter(|cell| cell.has_edge_springs).map(|quad| {
            let [a, b, c, d] = std::array::from_fn(|place| x[quad.corners()[place] as usize]);
            let sides = if quad.is_along_warp(0) { (b - a) + (c - d) } else { (d - a) + (c - b) };
            stroke((a + b + c + d) / 4.0, sides / 2.0)
        });
        let triangles = self.weave().triangles.iter().map(|triangle| triangle.posed(x));
        quads.chain(triangles.map(|(centre, [_, warp])| stroke(centre, warp)))
    }

    /// For each particle, the stretch of the most stretched thread that pulls on it.
    pub(crate) fn stretches(&self, x: &[Vector3<f32>]) -> Vec<f32> {
        let mut stretches = vec![0.0f32; x.len()];
        let mut note = |particles: &[u32], ratio: f32| {
            particles.iter().for_each(|&at| stretches[at as usize] = stretches[at as usize].max(ratio - 1.0));
        };
        for edge in self.weave().edges.iter().filter(|edge| edge.is_thread) {
            note(&edge.ends, (x[edge.ends[0] as usize] - x[edge.ends[1] as usize]).norm() / edge.length);
        }
        for triangle in &self.weave().triangles {
            let (_, [weft, warp]) = triangle.posed(x);
            note(&triangle.corners, weft.norm().max(warp.norm()) / triangle.length);
        }
        stretches
    }
}
