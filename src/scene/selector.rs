//! Chooses vertices and faces of a cloth, for a pin or a region.

use bevy::prelude::Vec3;

use super::SourceMesh;
use super::mesh::LabelKind;
use crate::plugin::to_vec3;
use crate::sim::Vector3;
use crate::sim::shape::{Surface, bounds};

#[derive(Clone, Debug, PartialEq)]
pub enum Selector {
    Vertices(Vec<u32>),
    /// The highest part of the cloth, as a share of its height.
    Top(f32),
    /// The lowest and the highest corner.
    Box(Vector3<f32>, Vector3<f32>),
    /// A material, group or paint, spelt as in the mesh file.
    Label(LabelKind, String),
}

/// The lowest and highest corner of the box around a surface, leaving out stray vertices.
pub fn bounds_of(surface: &Surface) -> (Vec3, Vec3) {
    let (low, high) = bounds(&surface.points[..surface.used]);
    (to_vec3(low), to_vec3(high))
}

impl Selector {
    /// In ascending order. `surface` is that of the placed `mesh`.
    pub fn vertices(&self, mesh: &SourceMesh, surface: &Surface) -> Vec<u32> {
        let matching = |test: &dyn Fn(Vec3, (Vec3, Vec3), f32) -> bool| {
            let (low, high) = bounds_of(surface);
            // A vertex meant to lie on the selector's edge must not be lost to rounding.
            let slack = 1e-6 * low.distance(high) + 2.0 * f32::EPSILON * high.abs().max(low.abs()).max_element();
            let used = (0..)
                .zip(mesh.shape.vertices())
                .filter(|&(vertex, _)| (surface.particle_of[vertex as usize] as usize) < surface.used);
            used.filter(|&(_, &at)| test(to_vec3(at), (low, high), slack)).map(|(vertex, _)| vertex).collect()
        };
        let mut vertices: Vec<u32> = match *self {
            Self::Vertices(ref indices) => indices.clone(),
            Self::Top(share) => matching(&|at, (low, high), slack| at.y >= high.y - share * (high.y - low.y) - slack),
            Self::Box(from, to) => {
                matching(&|at, _, slack| (at - to_vec3(from)).min(to_vec3(to) - at).min_element() >= -slack)
            }
            Self::Label(kind, ref name) => {
                let corners = self.named_faces(mesh).flat_map(|face| mesh.shape.faces[face].corners());
                corners.chain(mesh.labels.get(kind, name).into_iter().flat_map(|it| &it.vertices)).copied().collect()
            }
        };
        vertices.sort_unstable();
        vertices.dedup();
        vertices
    }

    /// The faces that the file gives this name, or else those whose corners are all selected.
    ///
    /// Going by corners alone, a face between two others of a material would count as that material's too.
    pub fn faces(&self, mesh: &SourceMesh, surface: &Surface) -> Vec<usize> {
        let named: Vec<usize> = self.named_faces(mesh).collect();
        if !named.is_empty() {
            return named;
        }
        mesh.shape.faces_within(self.vertices(mesh, surface).into_iter().map(|vertex| vertex as usize))
    }

    fn named_faces<'a>(&self, mesh: &'a SourceMesh) -> impl Iterator<Item = usize> + use<'a> {
        let labelled = if let Self::Label(kind, name) = self { mesh.labels.get(*kind, name) } else { None };
        labelled.into_iter().flat_map(|labelled| &labelled.faces).flat_map(Clone::clone)
    }
}
