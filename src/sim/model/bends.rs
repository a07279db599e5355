//! Where a cloth resists bending: along the threads of a flat weave, or else across every edge.

use super::Weave;
use crate::sim::forces::hinges::dihedral_angle;
use crate::sim::rows::Graph;
use crate::sim::shape::{Cells, Edge, Surface, area_vector, edges_of};

/// The sine of an angle that still counts as straight or square, allowing for rounded coordinates.
const STRAIGHT: f32 = 2e-3;

/// Three particles in a straight line at rest. The energy is `½ B |Σ wᵢ xᵢ|²`.
#[derive(Clone, Copy, Debug)]
pub struct Straight {
    pub particles: [u32; 3],
    pub weights: [f32; 3],
}

/// Two triangles on an edge. The energy is `½ B · factor · (θ − angle)²`.
#[derive(Clone, Copy, Debug)]
pub struct Crease {
    /// The edge's two ends, then the two tips.
    pub particles: [u32; 4],
    pub angle: f32,
    pub factor: f32,
}

/// One of the two lists is empty.
#[derive(Clone, Debug, Default)]
pub struct Bends {
    pub straights: Vec<Straight>,
    pub creases: Vec<Crease>,
}

impl Bends {
    /// Straights are linear and far cheaper, but would flatten a shape that is curved at rest.
    pub fn new(surface: &Surface, cells: &Cells, weave: &Weave, areas: &[f32]) -> Self {
        let creases = creases(surface);
        let side = |from: u32, to: u32| (surface.points[to as usize] - surface.points[from as usize]).normalize();
        let square = |&[a, b, c, d]: &[u32; 4]| {
            [[a, b, c], [b, c, d], [c, d, a]].iter().all(|&[p, q, r]| side(p, q).dot(&side(q, r)).abs() < STRAIGHT)
        };
        let flat = creases.iter().all(|crease| crease.angle.abs() < STRAIGHT);
        if flat && cells.triangles.is_empty() && cells.quads.iter().all(square) {
            Self { straights: straights(surface, weave, areas), creases: Vec::new() }
        } else {
            Self { straights: Vec::new(), creases }
        }
    }
}

/// The curvature is the second difference over uneven gaps, and acts on the middle particle's area.
fn straights(surface: &Surface, weave: &Weave, areas: &[f32]) -> Vec<Straight> {
    let threads = weave.strands.iter().filter(|strand| strand.is_thread).map(|strand| strand.ends);
    let threads = Graph::from_links(surface.used, threads);
    let mut straights = Vec::new();
    for (middle, &before) in threads.pairs() {
        for &after in threads.row(middle as usize).iter().filter(|&&after| after > before) {
            let [back, ahead] =
                [before, after].map(|end| surface.points[end as usize] - surface.points[middle as usize]);
            let (gap_back, gap_ahead) = (back.norm(), ahead.norm());
            if back.dot(&ahead) < -0.9 * gap_back * gap_ahead {
                let scale = areas[middle as usize].sqrt() * 2.0 / (gap_back + gap_ahead);
                let weights = [scale / gap_back, -scale / gap_back - scale / gap_ahead, scale / gap_ahead];
                straights.push(Straight { particles: [before, middle, after], weights });
            }
        }
    }
    straights
}

/// Discrete shells (Grinspun and others, 2003), with the factor `l²/(A₁ + A₂)`.
fn creases(surface: &Surface) -> Vec<Crease> {
    let mut creases = Vec::new();
    edges_of(&surface.triangles, surface.used, |edge: Edge| {
        let triangles = edge.triangles().map(|triangle| surface.triangles[triangle]);
        for (first, second) in triangles.clone().zip(triangles.skip(1)) {
            let particles = [edge.ends[0], edge.ends[1], edge.opposite(first), edge.opposite(second)];
            let points = particles.map(|particle| surface.points[particle as usize]);
            let area = area_vector(&surface.points, first).norm() + area_vector(&surface.points, second).norm();
            let factor = (points[1] - points[0]).norm_squared() / area;
            creases.push(Crease { particles, angle: dihedral_angle(points.map(Into::into)), factor });
        }
    });
    creases
}
