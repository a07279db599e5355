//! How the cloth has turned and stretched at each particle, which carries normals, tangents and fine detail.
//!
//! Deforming the mesh's own normals, in place of computing new ones, keeps its hard edges, its
//! smoothing and both faces of a two-sided mesh, whatever the winding.

use bevy::math::Vec3A;
use bevy::prelude::*;

use crate::plugin::to_vec3;
use crate::sim::Model;
use crate::sim::rows::{Graph, Rows};
use crate::sim::shape::area_vector;

/// A neighbour, and its weights in the derivatives along two directions of the surface.
type Term = (u32, [f32; 2]);

pub struct Deformation {
    stencils: Rows<Term>,
    /// The inverse of each particle's [`frame`] at rest.
    from_rest: Vec<Mat3A>,
}

/// The two derivatives, and the unit normal.
#[inline]
fn frame(stencil: &[Term], points: &[Vec3], particle: usize) -> Mat3A {
    let (centre, mut along, mut across) = (Vec3A::from(points[particle]), Vec3A::ZERO, Vec3A::ZERO);
    for &(other, [first, second]) in stencil {
        let offset = Vec3A::from(points[other as usize]) - centre;
        along += offset * first;
        across += offset * second;
    }
    Mat3A::from_cols(along, across, along.cross(across).normalize_or_zero())
}

impl Deformation {
    pub fn new(model: &Model) -> Self {
        let rest: &[Vec3] = bytemuck::cast_slice(model.rest_positions());
        // Summed without regard to sign: on the rim of a thin solid, the two faces would cancel.
        let mut normals = vec![Vec3::ZERO; rest.len()];
        for &triangle in model.triangles() {
            let area = to_vec3(area_vector(model.rest_positions(), triangle));
            for normal in triangle.map(|corner| corner as usize) {
                normals[normal] = normals[normal] + area * area.dot(normals[normal]).signum();
            }
        }
        let (neighbours, mut terms) = (Graph::from_links(rest.len(), model.sides()), Vec::new());
        for (particle, normal) in normals.into_iter().enumerate() {
            // A least-squares fit in the tangent plane, in which every neighbour counts alike.
            let (first, second) = normal.normalize_or(Vec3::Y).any_orthonormal_pair();
            let places = neighbours.row(particle).iter().map(|&other| {
                let offset = rest[other as usize] - rest[particle];
                (other, Vec2::new(offset.dot(first), offset.dot(second)), offset.length_squared().recip())
            });
            let moments = places.clone().map(|(_, at, weight)| Mat2::from_cols(at * at.x, at * at.y) * weight);
            let fit = moments.sum::<Mat2>().inverse_or_zero();
            terms.extend(places.map(|(other, at, weight)| (particle as u32, (other, (fit * at * weight).into()))));
        }
        let stencils = Rows::collect(rest.len(), terms.iter().copied());
        let at_rest = (0..rest.len()).map(|particle| frame(stencils.row(particle), rest, particle));
        Self { from_rest: at_rest.map(|frame| frame.inverse_or_zero()).collect(), stencils }
    }

    /// At each particle, from directions at rest to directions when the particles are at `points`.
    pub fn gradients(&self, points: &[Vec3]) -> impl Iterator<Item = Mat3A> {
        self.from_rest.iter().enumerate().map(|(particle, &from_rest)| {
            // Where the neighbours span no plane, as at a stray, nothing turns.
            if from_rest == Mat3A::ZERO {
                return Mat3A::IDENTITY;
            }
            frame(self.stencils.row(particle), points, particle) * from_rest
        })
    }
}
