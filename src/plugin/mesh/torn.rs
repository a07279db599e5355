//! Gives a drawn mesh the vertices and triangles of its cloth, once that is torn or cut.
//!
//! It is made afresh each time from the whole mesh, whose vertices stay first and keep their numbers.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use bevy::math::Vec3A;
use bevy::mesh::{Indices, PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;

use super::read_triangles;
use super::source::vertex_count;
use super::submesh::Submesh;
use crate::plugin::ClothBody;
use crate::sim::Model;

/// A mesh as it was before any damage.
#[derive(Clone, Debug)]
pub struct Whole {
    vertex_count: usize,
    triangles: Vec<[u32; 3]>,
    /// The cloth's when the mesh was last made.
    model: Weak<Model>,
}

/// A new vertex, as up to three of the whole mesh's with their weights.
type Mixture = [(usize, f32); 3];

impl Submesh {
    /// Does nothing if `mesh` has the cloth's latest damage.
    pub fn follow_damage(&mut self, mesh: &mut Mesh, body: &ClothBody) {
        let is_whole = body.model.whole_count() == body.rest().len();
        if self.whole.as_ref().map_or(is_whole, |whole| whole.model.as_ptr() == Arc::as_ptr(&body.model)) {
            return;
        }
        self.mend(mesh);
        let Some((_, triangles)) = read_triangles(mesh).ok().filter(|_| !is_whole) else { return };
        let whole = Whole { vertex_count: self.vertices.len(), triangles, model: Arc::downgrade(&body.model) };
        if whole.vertex_count != vertex_count(mesh) {
            return;
        }
        let (fragments, mut triangles) = (body.model.fragments(), Vec::new());
        let (mut numbers, mut added) = (HashMap::new(), Vec::<Mixture>::new());
        for &triangle in &whole.triangles {
            let particles = triangle.map(|vertex| body.particles[self.vertices[vertex as usize] as usize]);
            let Some(parts) = fragments.of(particles) else {
                triangles.push(triangle);
                continue;
            };
            triangles.extend(parts.into_iter().map(|corners| {
                corners.map(|corner| {
                    if let Some(place) = particles.iter().position(|&particle| particle == corner.particle) {
                        return triangle[place];
                    }
                    // Triangles share a new vertex if they shared those that it lies between.
                    let mut between: [_; 3] =
                        std::array::from_fn(|at| (corner.weights[at] > 0.0).then_some(triangle[at]));
                    between.sort_unstable();
                    *numbers.entry((corner.particle, between)).or_insert_with(|| {
                        added.push(std::array::from_fn(|at| (triangle[at] as usize, corner.weights[at])));
                        self.vertices.push(body.vertices[corner.particle as usize]);
                        self.vertices.len() as u32 - 1
                    })
                })
            }));
        }
        for directions in [&mut self.normals, &mut self.tangents].into_iter().filter(|list| !list.is_empty()) {
            for mixture in &added {
                directions.push(mixture.iter().map(|&(vertex, weight)| directions[vertex] * weight).sum::<Vec3A>());
            }
        }
        remake(mesh, whole.vertex_count, &added, triangles);
        self.whole = Some(whole);
    }

    /// Takes `mesh` back to what it was before any damage.
    pub fn mend(&mut self, mesh: &mut Mesh) {
        let Some(Whole { vertex_count: count, triangles, .. }) = self.whole.take() else { return };
        self.vertices.truncate(count);
        self.normals.truncate(count);
        self.tangents.truncate(count);
        if vertex_count(mesh) >= count {
            remake(mesh, count, &[], triangles);
        }
    }
}

/// Keeps the first `count` vertices, and appends `added`. Attributes that are not floats come from the nearest vertex.
fn remake(mesh: &mut Mesh, count: usize, added: &[Mixture], triangles: Vec<[u32; 3]>) {
    let mut made = Mesh::new(PrimitiveTopology::TriangleList, mesh.asset_usage);
    let Ok(attributes) = mesh.try_attributes() else { return };
    attributes.for_each(|(&attribute, values)| made.insert_attribute(attribute, values.clone()));
    let nearest = |mixture: &Mixture| mixture.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |it| it.0);
    made.insert_indices(Indices::U32((0..count).chain(added.iter().map(nearest)).map(|it| it as u32).collect()));
    made.duplicate_vertices();
    for (_, values) in made.attributes_mut() {
        let (floats, width) = match values {
            VertexAttributeValues::Float32(values) => (&mut values[..], 1),
            VertexAttributeValues::Float32x2(values) => (values.as_flattened_mut(), 2),
            VertexAttributeValues::Float32x3(values) => (values.as_flattened_mut(), 3),
            VertexAttributeValues::Float32x4(values) => (values.as_flattened_mut(), 4),
            _ => continue,
        };
        let (old, new) = floats.split_at_mut(count * width);
        for (index, value) in new.iter_mut().enumerate() {
            *value =
                added[index / width].iter().map(|&(vertex, weight)| old[vertex * width + index % width] * weight).sum();
        }
    }
    made.insert_indices(Indices::U32(triangles.into_flattened()));
    *mesh = made;
}
