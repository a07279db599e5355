//! Splits a polygon of five corners or more, convex or not, into triangles.

use earcut::{Earcut, Refiner, utils3d};

use crate::sim::Vector3;

/// Keeps its working memory from one polygon to the next.
#[derive(Default)]
pub struct Splitter {
    earcut: Earcut<f64>,
    refiner: Refiner,
    flat: Vec<[f64; 2]>,
    triangles: Vec<u32>,
}

impl Splitter {
    /// Triangles as places in `corners`, wound as the polygon is.
    pub fn split(&mut self, corners: impl Iterator<Item = Vector3<f32>>) -> &[[u32; 3]] {
        let points: Vec<[f64; 3]> = corners.map(|corner| corner.cast::<f64>().into()).collect();
        self.triangles.clear();
        if utils3d::project3d_to_2d(&points, points.len(), &mut self.flat) {
            self.earcut.earcut_slice(&self.flat, &[], &mut self.triangles);
            // An outline that crosses itself, as that of a much bent face does, would lose corners.
            if earcut::deviation(self.flat.iter().copied(), &[], &self.triangles) > 1e-6 {
                self.triangles.clear();
            }
            // Ear cutting leaves slivers along straight sides. The repairs would drop them, and open a slit.
            self.refiner.refine(&mut self.triangles, &self.flat);
            // The projection winds the polygon anticlockwise.
            for triangle in self.triangles.as_chunks_mut::<3>().0 {
                let [a, b, c] = triangle.map(|corner| self.flat[corner as usize]);
                if (b[0] - a[0]) * (c[1] - a[1]) < (b[1] - a[1]) * (c[0] - a[0]) {
                    triangle.swap(1, 2);
                }
            }
        }
        // As a last resort, a fan keeps every corner. The repairs drop any of its triangles that have no area.
        if self.triangles.is_empty() {
            self.triangles.extend((2..points.len() as u32).flat_map(|last| [0, last - 1, last]));
        }
        self.triangles.as_chunks().0
    }
}
