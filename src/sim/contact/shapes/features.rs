//! A surface's vertices, edges and triangles, listed so that a search meets each of them once.

use std::ops::Range;

use crate::sim::linear::Vec3a;
use crate::sim::rows::Rows;
use crate::sim::shape::edges_of;

/// Each vertex and edge belongs to the first triangle that has it, and is listed in that triangle's
/// order. So a run of triangles owns a run of each, which lies inside the box of those triangles.
#[derive(Clone, Default)]
pub struct Features {
    pub vertices: Vec<u32>,
    pub edges: Vec<[u32; 2]>,
    pub triangles: Vec<[u32; 3]>,
    /// The vertices of the edges that have only one triangle, twice each.
    pub border: Vec<u32>,
    /// For each triangle, and one past the last: where its vertices and its edges start.
    starts: Vec<[u32; 2]>,
}

impl Features {
    pub fn new(triangles: Vec<[u32; 3]>, points: usize) -> Self {
        let (mut owned_edges, mut border) = (Vec::new(), Vec::new());
        edges_of(&triangles, points, |edge| {
            owned_edges.extend(edge.triangles().next().map(|owner| (owner, edge.ends)));
            if edge.triangles().len() == 1 {
                border.extend(edge.ends);
            }
        });
        owned_edges.sort_unstable();
        let (mut vertices, mut starts, mut is_owned, mut edges) = (Vec::new(), vec![[0, 0]], vec![false; points], 0);
        for (index, triangle) in triangles.iter().enumerate() {
            vertices
                .extend(triangle.iter().filter(|&&corner| !std::mem::replace(&mut is_owned[corner as usize], true)));
            edges += owned_edges[edges..].iter().take_while(|&&(owner, _)| owner == index).count();
            starts.push([vertices.len() as u32, edges as u32]);
        }
        Self { vertices, edges: owned_edges.into_iter().map(|(_, ends)| ends).collect(), triangles, border, starts }
    }

    /// The triangles on each of this many `points`.
    pub fn rings(&self, points: usize) -> Rows<u32> {
        Rows::collect(
            points,
            (0..).zip(&self.triangles).flat_map(|(triangle, corners)| corners.map(|at| (at, triangle))),
        )
    }

    pub fn mean_edge(&self, point: impl Fn(u32) -> Vec3a) -> f32 {
        let lengths = self.edges.iter().map(|&[a, b]| f64::from((point(a) - point(b)).norm()));
        (lengths.sum::<f64>() / self.edges.len().max(1) as f64) as f32
    }

    /// The places in `vertices` and in `edges` that `triangles` own.
    #[inline(always)]
    pub fn owned_by(&self, triangles: &Range<u32>) -> [Range<u32>; 2] {
        let [first, last] = [triangles.start, triangles.end].map(|triangle| self.starts[triangle as usize]);
        [first[0]..last[0], first[1]..last[1]]
    }
}
