//! Decides which pairs of triangles are quads, whose sides are threads.

use nalgebra::Vector3;

use super::{Surface, area_vector, edges_of};

/// A quad's corners are within 45° of square, and its halves within 45° of flat.
const AUTHORED_QUAD: f32 = 0.707;
/// Two separate triangles must be within 15° of both to count as a quad that was split.
const RECOVERED_QUAD: f32 = 0.966;
/// Quads are recovered only if this share of the triangles pair up; in an irregular mesh a few do by chance.
const RECOVERED_SHARE: f32 = 0.7;

#[derive(Clone, Copy)]
pub struct Quad {
    /// In order. The triangles meet on the diagonal from the first to the third.
    pub corners: [u32; 4],
    pub triangles: [usize; 2],
}

/// No triangle is in two of them, and each one's triangles are `alike`.
pub fn quads_of(surface: &Surface, alike: impl Fn(usize, usize) -> bool) -> Vec<Quad> {
    let Surface { points, triangles, sources, .. } = surface;
    let (mut quads, mut recovered) = (Vec::new(), Vec::new());
    edges_of(triangles, points.len(), |edge| {
        let Some(pair @ [a, b]) = edge.pair() else { return };
        let corners = [edge.ends[0], edge.opposite(triangles[a]), edge.ends[1], edge.opposite(triangles[b])];
        let (quad, regularity) = (Quad { corners, triangles: pair }, regularity(points, corners));
        if sources[a].0 == sources[b].0 && regularity > AUTHORED_QUAD {
            quads.push(quad);
        } else if regularity > RECOVERED_QUAD {
            recovered.push(quad);
        }
    });
    if (2 * (quads.len() + recovered.len())) as f32 >= RECOVERED_SHARE * triangles.len() as f32 {
        quads.append(&mut recovered);
    }
    let mut is_paired = vec![false; triangles.len()];
    quads.retain(|&Quad { triangles: [a, b], .. }| {
        let is_kept = !is_paired[a] && !is_paired[b] && alike(a, b);
        if is_kept {
            (is_paired[a], is_paired[b]) = (true, true);
        }
        is_kept
    });
    quads
}

impl Quad {
    /// The mean direction of its first and third sides, and of its second and fourth.
    pub fn directions(&self, points: &[Vector3<f32>]) -> [Vector3<f32>; 2] {
        let [a, b, c, d] = self.corners.map(|corner| points[corner as usize]);
        [(b - a) + (c - d), (d - a) + (c - b)].map(|sides| sides.normalize())
    }

    /// Whether the side between `ends` is its second or its fourth.
    pub fn is_odd_side(&self, ends: [u32; 2]) -> bool {
        let [a, b, ..] = self.corners;
        ends.contains(&a) != ends.contains(&b)
    }
}

/// The cosine of the quad's worst departure from a flat rectangle.
fn regularity(points: &[Vector3<f32>], quad @ [a, b, c, d]: [u32; 4]) -> f32 {
    let flatness = area_vector(points, [a, b, c]).normalize().dot(&area_vector(points, [a, c, d]).normalize());
    let side =
        |corner: usize| (points[quad[(corner + 1) % 4] as usize] - points[quad[corner % 4] as usize]).normalize();
    (0..4).map(|corner| side(corner).cross(&side(corner + 1)).norm()).fold(flatness, f32::min)
}
