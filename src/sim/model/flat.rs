//! Cloth that was cut flat and sewn: its rest shape from its UVs, and the gathers along its seams.

use nalgebra::{Vector2, Vector3};

use super::{Cell, Model};
use crate::sim::shape::{Shape, Surface, area_vector, edges_of};

impl Model {
    /// Each edge that has one triangle, with its cell.
    pub(crate) fn border_sides(&self) -> Vec<(usize, [u32; 2])> {
        let mut sides = Vec::new();
        edges_of(self.triangles(), self.areas.len(), |edge| {
            let only = edge.triangles().next().filter(|_| edge.triangles().len() == 1);
            sides.extend(only.map(|triangle| (self.cell_of[triangle] as usize, edge.ends)));
        });
        sides
    }

    /// Each of `gathers` is a cell, a side of it, and the length that the side is to have.
    pub(crate) fn gathered(&self, gathers: Vec<(usize, [u32; 2], f32)>) -> Self {
        let mut cells = self.cells.clone();
        gathers.into_iter().for_each(|(cell, ends, length)| cells[cell].gather(ends, length));
        self.with_parts(self.surface.clone(), cells, self.cell_of.clone())
    }
}

impl Cell {
    pub fn length_of(&self, [a, b]: [u32; 2]) -> f32 {
        (self.rest_of(b) - self.rest_of(a)).norm()
    }

    /// Narrows it along one side. Real gathers are finer than the mesh, so their thread takes no force. It keeps its mass.
    fn gather(&mut self, ends @ [a, b]: [u32; 2], length: f32) {
        let (along, loss) = ((self.rest_of(b) - self.rest_of(a)).normalize(), 1.0 - length / self.length_of(ends));
        self.rest = self.rest.map(|corner| corner - along * (loss * corner.dot(&along)));
    }
}

/// Gives `cells`, which are the triangles of `surface` in order, the shape of their UVs at `scale` metres to the unit.
///
/// One whose UVs have no area keeps the shape that it has.
pub fn cut_from_uvs(cells: &mut [Cell], shape: &Shape, surface: &Surface, scale: f32) {
    for (cell, &(face, places)) in cells.iter_mut().zip(&surface.sources) {
        let Some(uvs) = shape.uv_faces[face as usize] else { continue };
        let (tailoring, uv) =
            (shape.tailoring_of(face), |place: u8| shape.uvs[uvs.corners()[usize::from(place)] as usize]);
        let flat = places.map(|place| ((Vector2::from(uv(place)) - Vector2::from(uv(places[0]))) * scale).push(0.0));
        let (sin, cos) = tailoring.grain.unwrap_or(0.0).to_radians().sin_cos();
        let [weft, warp] = tailoring.shrink.map(|share| 1.0 - share);
        let [a, b, c] =
            flat.map(|at| Vector3::new((at.x * cos + at.y * sin) * weft, (at.y * cos - at.x * sin) * warp, 0.0));
        let area = area_vector(&flat, [0, 1, 2]).norm();
        if area.is_normal() && area > 1e-4 * flat[1].norm_squared().max(flat[2].norm_squared()) {
            (cell.rest, cell.area) = ([a, b, c, a], area);
        }
    }
    // All are measured first, or each gather would spread to the cells behind it.
    let mut gathers = Vec::new();
    edges_of(&surface.triangles, surface.used, |edge| {
        if let Some(pair) = edge.pair() {
            let lengths = pair.map(|cell| cells[cell].length_of(edge.ends));
            // Inside a panel, they differ only by rounding.
            if (lengths[0] / lengths[1] - 1.0).abs() > 1e-4 {
                gathers.push((pair[usize::from(lengths[1] > lengths[0])], edge.ends, lengths[0].min(lengths[1])));
            }
        }
    });
    gathers.into_iter().for_each(|(cell, ends, length)| cells[cell].gather(ends, length));
}
