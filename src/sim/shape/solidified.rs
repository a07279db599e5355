//! Finds the one sheet in cloth that has been given a thickness, as by Blender's Solidify modifier.

use nalgebra::Vector3;

use super::{Shape, Surface, area_vector, edges_of, vertex_normals};
use crate::sim::contact::ColliderMesh;
use crate::sim::union_find::UnionFind;

/// A thicker solid is a cushion or the like, m.
const THICKEST: f64 = 0.02;
/// So is one whose thickness is over this share of its width.
const STOUTEST: f64 = 0.05;
/// The front and the back each have at least this share of the area. The rest is the rim.
const LEAST_SIDE: f32 = 0.35;
/// Two triangles are back to back if the cosine between their normals is under minus this.
const BACK_TO_BACK: f32 = 0.7;

/// `shape` with each thin, closed piece replaced by the surface midway between its two sides. `None` if it has no such piece.
pub fn mid_surface(shape: &Shape, surface: &Surface) -> Option<Shape> {
    let Surface { points, triangles, sources, particle_of, .. } = surface;
    let mut links = Vec::new();
    let (piece_of, thicknesses) = measure_pieces(surface, &mut links);
    let thickness_of = |triangle: usize| thicknesses[piece_of[triangle]];
    thicknesses.iter().find(|&&thickness| thickness != 0.0)?;

    // The two sides are the largest patches of triangles that have another close behind them.
    let search = ColliderMesh::new(shape).ok()?;
    let normal = |triangle: usize| area_vector(points, triangles[triangle]).normalize();
    let is_lined = |triangle: usize| {
        let centre = triangles[triangle].iter().map(|&corner| points[corner as usize]).sum::<Vector3<f32>>() / 3.0;
        let behind = || search.nearest_face(centre - normal(triangle) * thickness_of(triangle));
        thickness_of(triangle) != 0.0 && behind().is_some_and(|it| normal(it).dot(&normal(triangle)) < -BACK_TO_BACK)
    };
    let is_lined: Vec<bool> = (0..triangles.len()).map(is_lined).collect();
    let patch_of = join(triangles.len(), links.iter().filter(|pair| pair.iter().all(|&it| is_lined[it])));
    let (mut patch_areas, mut piece_areas) = (vec![0.0; triangles.len()], vec![0.0; triangles.len()]);
    for (triangle, &corners) in triangles.iter().enumerate() {
        let area = area_vector(points, corners).norm();
        patch_areas[patch_of[triangle]] += area;
        piece_areas[piece_of[triangle]] += area;
    }
    let mut sides = vec![Vec::new(); triangles.len()];
    let is_side = |&patch: &usize| is_lined[patch] && patch_areas[patch] > LEAST_SIDE * piece_areas[piece_of[patch]];
    (0..triangles.len()).filter(is_side).for_each(|patch| sides[piece_of[patch]].push(patch));
    let sides_of = |triangle: usize| <[usize; 2]>::try_from(&sides[piece_of[triangle]][..]).ok();

    // The back takes the rim with it, but not the creases that the front surrounds.
    let mut depths = vec![None; points.len()];
    for triangle in (0..triangles.len()).filter(|&it| sides_of(it).is_some_and(|[front, _]| patch_of[it] == front)) {
        triangles[triangle].iter().for_each(|&corner| depths[corner as usize] = Some(thickness_of(triangle) / 2.0));
    }
    let is_front = |triangle: usize| triangles[triangle].iter().all(|&corner| depths[corner as usize].is_some());
    let rest_of = join(triangles.len(), links.iter().filter(|pair| !pair.iter().any(|&it| is_front(it))));
    let is_kept = |&it: &usize| sides_of(it).is_none_or(|[_, back]| rest_of[it] != rest_of[back]);
    let kept: Vec<usize> = (0..triangles.len()).filter(is_kept).collect();
    if kept.len() == triangles.len() {
        return None;
    }

    let mut normals = Vec::new();
    vertex_normals(&Vec::from_iter(kept.iter().map(|&triangle| triangles[triangle])), points, &mut normals);
    let mut faces: Vec<u32> = kept.iter().map(|&triangle| sources[triangle].0).collect();
    faces.dedup();
    let (mut vertices, mut vertex_of) = (Vec::new(), vec![None; points.len()]);
    let mut keep = |&corner: &u32| {
        let particle = particle_of[corner as usize] as usize;
        *vertex_of[particle].get_or_insert_with(|| {
            vertices.push(points[particle] - normals[particle] * depths[particle].unwrap_or(0.0));
            vertices.len() as u32 - 1
        })
    };
    let polygons: Vec<Vec<u32>> =
        faces.iter().map(|&face| shape.faces[face as usize].corners().iter().map(&mut keep).collect()).collect();
    Some(Shape::new(vertices, polygons))
}

/// Each triangle's piece, and each piece's thickness, which is negative if it is wound inwards and 0 unless it is thin
/// and closed. Fills `links` with the triangles that share an edge.
fn measure_pieces(surface: &Surface, links: &mut Vec<[usize; 2]>) -> (Vec<usize>, Vec<f32>) {
    let (Surface { points, triangles, used, .. }, mut borders) = (surface, Vec::new());
    edges_of(triangles, *used, |edge| match edge.pair() {
        Some(pair) => links.push(pair),
        None => borders.extend(edge.triangles()),
    });
    let piece_of = join(triangles.len(), links.iter());
    let mut totals = vec![(0.0, 0.0); triangles.len()];
    for (&piece, &corners) in piece_of.iter().zip(triangles) {
        let (area, arm) =
            (area_vector(points, corners), points[corners[0] as usize] - points[triangles[piece][0] as usize]);
        totals[piece].0 += f64::from(area.norm()) / 2.0;
        totals[piece].1 += f64::from(area.dot(&arm)) / 3.0;
    }
    borders.into_iter().for_each(|triangle| totals[piece_of[triangle]].1 = 0.0);
    let thickness = |(side_area, volume): (f64, f64)| {
        let thickness = volume / side_area;
        if thickness.abs() <= THICKEST.min(STOUTEST * side_area.sqrt()) { thickness as f32 } else { 0.0 }
    };
    (piece_of, totals.into_iter().map(thickness).collect())
}

/// For each of `count` triangles, one that stands for all that `links` join it to.
fn join<'a>(count: usize, links: impl Iterator<Item = &'a [usize; 2]>) -> Vec<usize> {
    let mut groups = UnionFind::new(count);
    links.for_each(|&[a, b]| _ = groups.join(a as u32, b as u32));
    (0..count as u32).map(|triangle| groups.root(triangle) as usize).collect()
}
