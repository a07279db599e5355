//! The springs, and the stiffness that gives a fabric's stretch `Y` and shear `G` on any cell.

use nalgebra::Vector3;

use super::quad_area;
use crate::sim::fabric::Fabric;
use crate::sim::rows::Rows;
use crate::sim::shape::{Cells, area_vector};

/// Diagonals of a slender quad lie almost along it. They may carry at most this share of its lengthwise stiffness.
const MOST_ON_DIAGONALS: f32 = 0.9;

/// A spring at rest.
#[derive(Clone, Copy, Debug)]
pub struct Strand {
    /// Higher particle first.
    pub ends: [u32; 2],
    pub length: f32,
    /// A side of a cell. Otherwise it is a quad's diagonal.
    pub is_thread: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Weave {
    pub strands: Vec<Strand>,
    /// Each quad's area, and its strands: four sides, then two diagonals.
    pub quads: Vec<(f32, [u32; 6])>,
    triangles: Vec<(f32, [u32; 3])>,
}

impl Weave {
    pub fn new(points: &[Vector3<f32>], cells: &Cells) -> Self {
        let quad_links = |[a, b, c, d]: [u32; 4]| [[a, b], [b, c], [c, d], [d, a], [a, c], [b, d]];
        let triangle_links = |[a, b, c]: [u32; 3]| [[a, b], [b, c], [c, a]];
        let links = (cells.quads.iter().flat_map(|&quad| quad_links(quad).into_iter().enumerate()))
            .chain(cells.triangles.iter().flat_map(|&triangle| triangle_links(triangle).into_iter().enumerate()));
        let mut unique = Rows::collect(points.len(), links.map(|(k, [a, b])| (a.max(b), (a.min(b), k < 4))));
        unique.merge(|&(low, _)| low, |kept, (_, is_thread)| kept.1 |= is_thread);

        let strands: Vec<Strand> = (unique.pairs())
            .map(|(high, &(low, is_thread))| {
                let length = (points[high as usize] - points[low as usize]).norm();
                Strand { ends: [high, low], length, is_thread }
            })
            .collect();
        let index = |[a, b]: [u32; 2]| strands.partition_point(|strand| strand.ends < [a.max(b), a.min(b)]) as u32;
        let quads = cells.quads.iter().map(|&quad| (quad_area(points, quad), quad_links(quad).map(index)));
        let triangles = (cells.triangles.iter())
            .map(|&triangle| (area_vector(points, triangle).norm(), triangle_links(triangle).map(index)));
        Self { quads: quads.collect(), triangles: triangles.collect(), strands }
    }

    /// Each strand's stiffness in N/m: the sum of what its cells ask for.
    ///
    /// On an `a × b` quad, diagonals of `k = G d²/(2ab)` give the shear modulus `G`. They also
    /// add `G a²/b²` to the modulus along `a`, and couple the two directions by `G`. For a free
    /// strip to show `Y`, each direction needs `C` with `C − G²/C = Y`; the sides supply the rest.
    pub fn stiffnesses(&self, fabric: &Fabric) -> Vec<f32> {
        let mut stiffness = vec![0.0; self.strands.len()];
        let slenderness = |strand: u32, area: f32| self.strands[strand as usize].length.powi(2) / area;
        for &(area, strands) in &self.quads {
            let worst = strands[..4].iter().map(|&side| slenderness(side, area).powi(2)).fold(1.0, f32::max);
            // The `G` at which the diagonals' `G · worst` reaches their allowed share of `C`.
            let ratio = MOST_ON_DIAGONALS / worst;
            let shear = fabric.shear.min(fabric.stretch * ratio / (1.0 - ratio * ratio));
            let modulus = (fabric.stretch + fabric.stretch.hypot(2.0 * shear)) / 2.0;
            for (k, strand) in strands.into_iter().enumerate() {
                let slender = slenderness(strand, area);
                let from_diagonals = shear * slender;
                stiffness[strand as usize] +=
                    if k < 4 { modulus / slender - from_diagonals } else { from_diagonals } / 2.0;
            }
        }
        // Van Gelder (1998): k = Y (A₁ + A₂)/l².
        for &(area, sides) in &self.triangles {
            sides.into_iter().for_each(|side| stiffness[side as usize] += fabric.stretch / slenderness(side, area));
        }
        stiffness
    }
}
