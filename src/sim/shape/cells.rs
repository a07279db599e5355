//! Decides which pairs of triangles are quads. A quad has a weave and can shear; a triangle cannot.

use nalgebra::Vector3;

use super::{Surface, area_vector, edges_of};

/// A quad's corners are within 45° of square, and its halves within 45° of flat.
const AUTHORED_QUAD: f32 = 0.707;
/// Two separate triangles must be within 15° of both to count as a quad that was split.
const RECOVERED_QUAD: f32 = 0.966;
/// Quads are recovered only if this share of the triangles pair up; in an irregular mesh a few do by chance.
const RECOVERED_SHARE: f32 = 0.7;

/// A surface's faces as the springs see them.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    /// Corners in order; the triangles meet on the diagonal from the first to the third.
    pub quads: Vec<[u32; 4]>,
    pub triangles: Vec<[u32; 3]>,
}

impl Cells {
    pub fn new(surface: &Surface) -> Self {
        let Surface { points, triangles, sources, .. } = surface;
        let (mut authored, mut recovered) = (Vec::new(), Vec::new());
        edges_of(triangles, surface.used, |edge| {
            let Some(pair @ [a, b]) = edge.pair() else { return };
            let quad = [edge.ends[0], edge.opposite(triangles[a]), edge.ends[1], edge.opposite(triangles[b])];
            let regularity = regularity(points, quad);
            if sources[a].0 == sources[b].0 && regularity > AUTHORED_QUAD {
                authored.push((pair, quad));
            } else if regularity > RECOVERED_QUAD {
                recovered.push((pair, quad));
            }
        });
        if ((2 * (authored.len() + recovered.len())) as f32) < RECOVERED_SHARE * triangles.len() as f32 {
            recovered.clear();
        }
        let (mut paired, mut quads) = (vec![false; triangles.len()], Vec::new());
        for ([a, b], quad) in authored.into_iter().chain(recovered) {
            if !paired[a] && !paired[b] {
                (paired[a], paired[b]) = (true, true);
                quads.push(quad);
            }
        }
        let single = triangles.iter().zip(paired).filter(|(_, paired)| !paired);
        Self { quads, triangles: single.map(|(&triangle, _)| triangle).collect() }
    }
}

/// The cosine of the quad's worst departure from a flat rectangle.
fn regularity(points: &[Vector3<f32>], quad @ [a, b, c, d]: [u32; 4]) -> f32 {
    let flatness = area_vector(points, [a, b, c]).normalize().dot(&area_vector(points, [a, c, d]).normalize());
    let side =
        |corner: usize| (points[quad[(corner + 1) % 4] as usize] - points[quad[corner % 4] as usize]).normalize();
    (0..4).map(|corner| side(corner).cross(&side(corner + 1)).norm()).fold(flatness, f32::min)
}
