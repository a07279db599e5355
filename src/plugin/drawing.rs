//! Writes each cloth's mesh, at a moment between its last two steps.

use bevy::mesh::VertexAttributeValues;
use bevy::prelude::*;

use super::{ClothBody, Positions, to_vec3, vectors};
use crate::sim::shape::{area_vector, vertex_normals};
use crate::sim::{Model, Vector3};

/// How a mesh's vertices follow a cloth's particles.
#[derive(Component)]
pub struct DrawnMesh {
    /// The cloth's own mesh, and the only one that it writes.
    pub mesh: AssetId<Mesh>,
    /// The particle of each mesh vertex.
    pub particles: Vec<u32>,
    /// Vertices whose own triangles face against the particle's normal, as on the back of a two-sided mesh.
    backwards: Vec<u32>,
    /// The cloth is drawn this far from where it is simulated.
    pub offset: Vec3,
    /// Each particle as last drawn, in world space and without the offset.
    pub shown: Vec<Vec3>,
    scratch: Vec<Vec3>,
    normals: Vec<Vector3<f32>>,
    shown_at: Option<(GlobalTransform, Vec3)>,
}

impl DrawnMesh {
    pub fn new(mesh: AssetId<Mesh>, particles: Vec<u32>) -> Self {
        let (backwards, shown, scratch, normals) = default();
        Self { mesh, particles, backwards, offset: Vec3::ZERO, shown, scratch, normals, shown_at: None }
    }

    /// Where a particle was last drawn.
    pub fn place_of(&self, particle: usize) -> Option<Vec3> {
        self.shown.get(particle).map(|&position| position + self.offset)
    }

    /// Finds the vertices that face backwards, from the mesh's own `triangles`.
    pub fn face_like(&mut self, model: &Model, triangles: &[[u32; 3]], is_mirrored: bool) {
        vertex_normals(model.triangles(), model.rest_positions(), &mut self.normals);
        let mut agreement = vec![0.0; self.particles.len()];
        for triangle in triangles {
            let particles = triangle.map(|vertex| self.particles[vertex as usize]);
            let area = area_vector(model.rest_positions(), particles);
            for (vertex, particle) in triangle.iter().zip(particles) {
                agreement[*vertex as usize] += area.dot(&self.normals[particle as usize]);
            }
        }
        self.backwards =
            (0..).zip(agreement).filter(|&(_, sum)| (sum < 0.0) != is_mirrored).map(|(vertex, _)| vertex).collect();
    }
}

impl ClothBody {
    /// The particles one tick behind the clock, a moment whose neighbouring states are both known.
    pub(crate) fn interpolate(&self, positions: &[Vec3], clock: &Time<Fixed>) -> impl Iterator<Item = Vec3> {
        self.before_tick_end(positions, clock.timestep().as_secs_f64() - clock.overstep().as_secs_f64())
    }

    /// The particles this many seconds before the end of the latest tick.
    pub(crate) fn before_tick_end(&self, positions: &[Vec3], seconds: f64) -> impl Iterator<Item = Vec3> {
        let behind = seconds + self.lead;
        let back = (behind / self.span).clamp(0.0, 1.0) as f32;
        let before = if self.span > 0.0 { &self.previous[..] } else { &[] };
        positions
            .iter()
            .enumerate()
            .map(move |(index, &now)| before.get(index).map_or(now, |&then| now + (then - now) * back))
    }
}

pub fn draw(
    clock: Res<Time<Fixed>>,
    meshes: Option<ResMut<Assets<Mesh>>>,
    mut cloths: Query<(&ClothBody, &Positions, &GlobalTransform, &mut DrawnMesh)>,
) {
    let Some(mut meshes) = meshes else { return };
    for (body, positions, placement, drawn) in &mut cloths {
        let drawn = drawn.into_inner();
        drawn.scratch.clear();
        drawn.scratch.extend(body.interpolate(positions, &clock));
        let place = Some((*placement, drawn.offset));
        let is_same = drawn.scratch == drawn.shown && drawn.shown_at == place;
        let is_whole = drawn.scratch.len() == body.model.rest_positions().len();
        let is_finite = drawn.scratch.iter().all(|point| point.is_finite()) && placement.affine().inverse().is_finite();
        if is_same || !is_whole || !is_finite {
            continue;
        }
        if let Some(mut mesh) = meshes.get_mut(drawn.mesh) {
            std::mem::swap(&mut drawn.shown, &mut drawn.scratch);
            drawn.shown_at = place;
            vertex_normals(body.model.triangles(), vectors(&drawn.shown), &mut drawn.normals);
            write(&mut mesh, drawn, placement);
        }
    }
}

fn write(mesh: &mut Mesh, drawn: &DrawnMesh, placement: &GlobalTransform) {
    let (to_local, normal_to_local) = (placement.affine().inverse(), placement.affine().matrix3.transpose());
    if let Ok(VertexAttributeValues::Float32x3(points)) = mesh.try_attribute_mut(Mesh::ATTRIBUTE_POSITION) {
        for (point, &particle) in points.iter_mut().zip(&drawn.particles) {
            *point = to_local.transform_point3(drawn.shown[particle as usize] + drawn.offset).into();
        }
    }
    if let Ok(VertexAttributeValues::Float32x3(normals)) = mesh.try_attribute_mut(Mesh::ATTRIBUTE_NORMAL) {
        for (normal, &particle) in normals.iter_mut().zip(&drawn.particles) {
            *normal = (normal_to_local * to_vec3(drawn.normals[particle as usize])).normalize_or(Vec3::Y).into();
        }
        for &vertex in &drawn.backwards {
            if let Some(normal) = normals.get_mut(vertex as usize) {
                *normal = normal.map(|part| -part);
            }
        }
    }
}
