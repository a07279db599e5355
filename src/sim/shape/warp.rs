//! Which way the warp runs in each triangle: along the V of its UVs if those are sound, or else up the mesh.

use nalgebra::{Vector2, Vector3};

use super::{Shape, Surface, area_vector, edges_of};
use crate::sim::union_find::UnionFind;

/// A face within this cosine's angle of level, 25°, takes the mesh's Z. Its Y would swing with every wrinkle.
const LEVEL: f32 = 0.9;
/// Two triangles' V directions agree if they are within this cosine's angle, 30°, once the two are laid flat.
const AGREEING: f32 = 0.866;
/// UVs have collapsed if their triangle's height is under this share of its sides.
const THINNEST: f32 = 1e-4;

/// A unit vector in the plane of each of the surface's triangles. Its sign has no meaning.
pub fn warps_of(shape: &Shape, surface: &Surface) -> Vec<Vector3<f32>> {
    let normal = |triangle: usize| area_vector(&surface.points, surface.triangles[triangle]).normalize();
    let [up, forward] = shape.axes;
    let fallback = |normal: Vector3<f32>| {
        let axis = if up.dot(&normal).abs() < LEVEL { up } else { forward };
        (axis - normal * axis.dot(&normal)).normalize()
    };
    let from_uvs = sound_v_directions(shape, surface).into_iter().enumerate();
    from_uvs.map(|(triangle, along_v)| along_v.unwrap_or_else(|| fallback(normal(triangle)))).collect()
}

/// A palette's UVs have no area, or are scattered with no regard to the neighbouring faces.
///
/// So each UV island takes a vote: an edge inside it counts for it if V runs on across the edge, and any other edge
/// between two triangles counts against it.
fn sound_v_directions(shape: &Shape, surface: &Surface) -> Vec<Option<Vector3<f32>>> {
    let Surface { points, triangles, sources, .. } = surface;
    let uvs = |triangle: usize| {
        let (face, corners) = sources[triangle];
        let face = shape.uv_faces[face as usize]?;
        Some(corners.map(|corner| Vector2::from(shape.uvs[face.corners()[usize::from(corner)] as usize])))
    };
    let corners = |triangle: usize| triangles[triangle].map(|corner| points[corner as usize]);
    let directions: Vec<_> = (0..triangles.len()).map(|index| v_direction(corners(index), uvs(index)?)).collect();

    let (mut islands, mut votes) = (UnionFind::new(triangles.len()), vec![0i64; triangles.len()]);
    edges_of(triangles, surface.used, |edge| {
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
    let judged = (0..).zip(directions);
    judged.map(|(triangle, direction)| direction.filter(|_| totals[islands.root(triangle) as usize] >= 0)).collect()
}

/// The direction in which U stays the same.
fn v_direction([a, b, c]: [Vector3<f32>; 3], [uv_a, uv_b, uv_c]: [Vector2<f32>; 3]) -> Option<Vector3<f32>> {
    let (first, second) = (uv_b - uv_a, uv_c - uv_a);
    let has_area = first.perp(&second).abs() > THINNEST * first.norm_squared().max(second.norm_squared());
    let direction = ((c - a) * first.x - (b - a) * second.x).normalize();
    (has_area && direction.norm().is_finite()).then_some(direction)
}
