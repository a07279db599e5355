//! Which way the warp runs in each triangle: along the V of sound UVs or else up the mesh, and on a quad's sides.

use nalgebra::{Vector2, Vector3};

use super::{Quad, Shape, Surface, area_vector, edges_of, parity};
use crate::sim::union_find::UnionFind;

/// A face within this cosine's angle of level, 25°, takes the mesh's Z. Its Y would swing with every wrinkle.
const LEVEL: f32 = 0.9;
/// Two triangles' V directions agree if they are within this cosine's angle, 30°, once the two are laid flat.
const AGREEING: f32 = 0.866;
/// UVs have collapsed if their triangle's height is under this share of its sides.
const THINNEST: f32 = 1e-4;

#[derive(Clone, Copy, Default)]
pub struct Warp {
    /// A unit vector, whose sign has no meaning.
    pub direction: Vector3<f32>,
    /// Whether it is only the mesh's axis, for want of UVs.
    is_fallback: bool,
}

/// For each of the surface's triangles.
pub fn warps_of(shape: &Shape, surface: &Surface) -> Vec<Warp> {
    let normal = |triangle: usize| area_vector(&surface.points, surface.triangles[triangle]).normalize();
    let [up, forward] = shape.axes;
    let fallback = |normal: Vector3<f32>| {
        let axis = if up.dot(&normal).abs() < LEVEL { up } else { forward };
        (axis - normal * axis.dot(&normal)).normalize()
    };
    let warp = |(triangle, island): (usize, Option<u32>)| {
        let along_v = island.and_then(|_| v_direction(shape, surface, triangle));
        Warp { direction: along_v.unwrap_or_else(|| fallback(normal(triangle))), is_fallback: along_v.is_none() }
    };
    sound_islands(shape, surface).into_iter().enumerate().map(warp).collect()
}

/// Moves each quad's warp to the nearer of its two pairs of sides.
///
/// Neighbours with no UVs choose together, by area. One by one, the quads round a slanting sleeve would not agree.
pub fn align_with_quads(surface: &Surface, quads: &[Quad], warps: &mut [Warp]) {
    let mut quad_of = vec![None; warps.len()];
    for (index, quad) in quads.iter().enumerate().filter(|(_, quad)| warps[quad.triangles[0]].is_fallback) {
        quad.triangles.into_iter().for_each(|triangle| quad_of[triangle] = Some(index));
    }
    let mut joins = Vec::new();
    edges_of(&surface.triangles, surface.points.len(), |edge| {
        if let Some([Some(a), Some(b)]) = edge.pair().map(|pair| pair.map(|triangle| quad_of[triangle]))
            && a != b
        {
            joins.push(([a, b], quads[a].is_odd_side(edge.ends) != quads[b].is_odd_side(edge.ends)));
        }
    });
    parity::for_each_piece(quads.len(), &joins, |patch| {
        let lead_of_odd_sides = |&(quad, against): &(usize, bool)| {
            let triangle = quads[quad].triangles[0];
            let [even, odd] =
                quads[quad].directions(&surface.points).map(|side| side.dot(&warps[triangle].direction).abs());
            let lead = (odd - even) * area_vector(&surface.points, surface.triangles[triangle]).norm();
            f64::from(if against { -lead } else { lead })
        };
        let is_odd = patch.iter().map(lead_of_odd_sides).sum::<f64>() > 0.0;
        for &(quad, against) in patch {
            let direction = quads[quad].directions(&surface.points)[usize::from(is_odd != against)];
            quads[quad]
                .triangles
                .into_iter()
                .for_each(|triangle| warps[triangle] = Warp { direction, is_fallback: false });
        }
    });
}

/// For each triangle whose UVs are sound, one that stands for all of its UV island.
///
/// A palette's UVs have no area, or are scattered with no regard to the neighbouring faces.
/// So each UV island takes a vote: an edge inside it counts for it if V runs on across the edge, and any other edge
/// between two triangles counts against it.
pub fn sound_islands(shape: &Shape, surface: &Surface) -> Vec<Option<u32>> {
    let Surface { points, triangles, .. } = surface;
    let uvs = |triangle: usize| surface.uvs_of(shape, triangle);
    let directions: Vec<_> = (0..triangles.len()).map(|triangle| v_direction(shape, surface, triangle)).collect();

    let (mut islands, mut votes) = (UnionFind::new(triangles.len()), vec![0i64; triangles.len()]);
    edges_of(triangles, surface.points.len(), |edge| {
        let Some(pair @ [a, b]) = edge.pair() else { return };
        let (Some(first), Some(second)) = (directions[a], directions[b]) else { return };
        let uv_at =
            |triangle: usize, end: u32| Some(uvs(triangle)?[triangles[triangle].iter().position(|&it| it == end)?]);
        let is_inside = edge.ends.iter().all(|&end| uv_at(a, end) == uv_at(b, end));
        if is_inside {
            islands.join(a as u32, b as u32);
        }
        let along = (points[edge.ends[1] as usize] - points[edge.ends[0] as usize]).normalize();
        let unfolded = |triangle: usize, direction: Vector3<f32>| {
            let across = area_vector(points, triangles[triangle]).normalize().cross(&along);
            Vector2::new(direction.dot(&along), direction.dot(&across))
        };
        let agrees = is_inside && unfolded(a, first).dot(&unfolded(b, second)).abs() > AGREEING;
        pair.into_iter().for_each(|triangle| votes[triangle] += if agrees { 1 } else { -1 });
    });
    let mut totals = vec![0; votes.len()];
    (0..).zip(votes).for_each(|(triangle, votes)| totals[islands.root(triangle) as usize] += votes);
    let own = (0..).zip(directions).map(|(triangle, direction)| direction.map(|_| islands.root(triangle)));
    own.map(|island| island.filter(|&island| totals[island as usize] >= 0)).collect()
}

/// The direction in which U stays the same.
fn v_direction(shape: &Shape, surface: &Surface, triangle: usize) -> Option<Vector3<f32>> {
    let [uv_a, uv_b, uv_c] = surface.uvs_of(shape, triangle)?;
    let [a, b, c] = surface.triangles[triangle].map(|corner| surface.points[corner as usize]);
    let (first, second) = (uv_b - uv_a, uv_c - uv_a);
    let has_area = first.perp(&second).abs() > THINNEST * first.norm_squared().max(second.norm_squared());
    let direction = ((c - a) * first.x - (b - a) * second.x).normalize();
    (has_area && direction.norm().is_finite()).then_some(direction)
}
