//! Writes each cloth's meshes, at a moment between its last two steps.

use std::ops::Range;

use bevy::math::{Affine3A, Vec3A};
use bevy::mesh::{MeshVertexAttribute, VertexAttributeValues};
use bevy::prelude::*;

use super::Source;
use super::deformation::Deformation;
use super::interpolation::until_next_tick;
use super::proxy::Embedding;
use crate::plugin::clock::Tick;
use crate::plugin::poses::is_sound;
use crate::plugin::solids::Solids;
use crate::plugin::wearer::Rig;
use crate::plugin::{Cloth, ClothBody, Membership, Positions, Simulation, vectors};
use crate::sim::Model;
use crate::sim::shape::vertex_normals;

/// How the vertices of a cloth's meshes follow its particles.
#[derive(Component, Default)]
pub struct DrawnMesh {
    pub(super) sheets: Vec<Sheet>,
    /// The particle of each vertex, mesh after mesh.
    pub particles: Vec<u32>,
    /// The same for a cloth with a proxy, and otherwise empty.
    pub(super) embeddings: Vec<Embedding>,
    /// The cloth is drawn this far from where it is simulated.
    pub offset: Vec3,
    /// Each particle as last drawn, in world space and without the offset.
    pub shown: Vec<Vec3>,
    scratch: Vec<Vec3>,
    deformation: Option<Deformation>,
}

/// One mesh that a cloth writes, which is its own copy.
#[derive(Default)]
pub struct Sheet {
    /// `None` for the cloth's entity.
    pub entity: Option<Entity>,
    pub mesh: AssetId<Mesh>,
    pub vertices: Range<usize>,
    /// At rest, in world space. With no normals, it is given smooth ones.
    pub normals: Vec<Vec3A>,
    pub tangents: Vec<Vec3A>,
    /// Whether the rest shape is a mirror image of the mesh, which turns its faces over.
    pub is_mirrored: bool,
    /// From the world, less the offset, to the mesh's axes, when it was last written.
    pub written_for: Option<Affine3A>,
}

impl DrawnMesh {
    /// For one mesh on the cloth's own entity, to be shaded smoothly.
    pub fn new(mesh: AssetId<Mesh>, particles: Vec<u32>) -> Self {
        Self { sheets: vec![Sheet { mesh, vertices: 0..particles.len(), ..default() }], particles, ..default() }
    }

    /// The particles to hold so that these vertices are held.
    pub fn particles_for(&self, vertices: &[usize], body: &ClothBody) -> Vec<usize> {
        let nearest = |&vertex: &usize| self.particles[vertex] as usize;
        if self.embeddings.is_empty() {
            return vertices.iter().map(nearest).collect();
        }
        // Those that lie on one of the vertices. The nearest to each would reach a row too far into the cloth.
        let mut is_chosen = vec![false; self.embeddings.len()];
        vertices.iter().for_each(|&vertex| is_chosen[vertex] = true);
        let is_held = |particle: u32| is_chosen[body.vertices[particle as usize] as usize];
        let loose = vertices.iter().filter(|&&vertex| !self.embeddings[vertex].particles.into_iter().any(is_held));
        (0..body.vertices.len()).filter(|&particle| is_held(particle as u32)).chain(loose.map(nearest)).collect()
    }

    /// Where a particle was last drawn.
    pub fn place_of(&self, particle: usize) -> Option<Vec3> {
        self.shown.get(particle).map(|&position| position + self.offset)
    }

    fn deform(&mut self, model: &Model) {
        for sheet in self.sheets.iter_mut().filter(|sheet| sheet.normals.is_empty()) {
            let mut smooth = Vec::new();
            vertex_normals(model.triangles(), model.rest_positions(), &mut smooth);
            let (particles, front) =
                (self.particles[sheet.vertices.clone()].iter(), if sheet.is_mirrored { -1.0 } else { 1.0 });
            sheet.normals =
                particles.map(|&particle| front * Vec3A::from_array(smooth[particle as usize].into())).collect();
        }
        self.deformation.get_or_insert_with(|| Deformation::new(model)).update(&self.shown);
    }

    fn write(&self, sheet: &Sheet, mesh: &mut Mesh, to_local: &Affine3A) {
        let Some(Deformation { gradients, .. }) = &self.deformation else { return };
        if self.embeddings.is_empty() {
            let particles = self.particles[sheet.vertices.clone()].iter().map(|&particle| particle as usize);
            let points = particles.clone().map(|particle| self.shown[particle].into());
            return sheet.write(mesh, to_local, points, particles.map(|particle| gradients[particle]));
        }
        let embeddings = self.embeddings[sheet.vertices.clone()].iter();
        let points = embeddings.clone().map(|Embedding { particles, weights, arms }| {
            // Measured from one corner, so that rounding does not grow with the distance from the origin.
            let origin = Vec3A::from(self.shown[particles[0] as usize]);
            let reach = |corner: usize| {
                let particle = particles[corner] as usize;
                (Vec3A::from(self.shown[particle]) - origin + gradients[particle] * arms[corner]) * weights[corner]
            };
            origin + (reach(0) + reach(1) + reach(2))
        });
        let blended = embeddings.map(|Embedding { particles, weights, .. }| {
            let share = |corner: usize| gradients[particles[corner] as usize] * weights[corner];
            share(0) + share(1) + share(2)
        });
        sheet.write(mesh, to_local, points, blended);
    }
}

impl Sheet {
    fn write(
        &self,
        mesh: &mut Mesh,
        to_local: &Affine3A,
        points: impl Iterator<Item = Vec3A>,
        gradients: impl Iterator<Item = Mat3A> + Clone,
    ) {
        let normal_to_local = to_local.matrix3.inverse().transpose();
        for (out, point) in triples(mesh, Mesh::ATTRIBUTE_POSITION).iter_mut().zip(points) {
            *out = to_local.transform_point3a(point).into();
        }
        let normals = self.normals.iter().zip(gradients.clone()).map(|(&normal, gradient)| gradient * normal);
        for (out, normal) in triples(mesh, Mesh::ATTRIBUTE_NORMAL).iter_mut().zip(normals) {
            *out = (normal_to_local * normal).normalize_or(Vec3A::Y).into();
        }
        if let Ok(VertexAttributeValues::Float32x4(out)) = mesh.try_attribute_mut(Mesh::ATTRIBUTE_TANGENT) {
            for (out, (&tangent, gradient)) in out.iter_mut().zip(self.tangents.iter().zip(gradients)) {
                *out = (to_local.matrix3 * (gradient * tangent)).normalize_or(Vec3A::X).extend(out[3]).into();
            }
        }
    }
}

fn triples(mesh: &mut Mesh, attribute: MeshVertexAttribute) -> &mut [[f32; 3]] {
    match mesh.try_attribute_mut(attribute) {
        Ok(VertexAttributeValues::Float32x3(values)) => values,
        _ => &mut [],
    }
}

pub fn draw(
    (clock, tick): (Option<Res<Time<Fixed>>>, Res<Tick>),
    meshes: Option<ResMut<Assets<Mesh>>>,
    mut cloths: Query<(Entity, &ClothBody, &Positions, &mut Rig, &mut DrawnMesh)>,
    in_game: Query<(&Cloth, &Membership), With<Source>>,
    simulations: Query<&Simulation>,
    (frames, solids): (Query<&GlobalTransform>, Res<Solids>),
) {
    let Some(mut meshes) = meshes else { return };
    let behind = clock.filter(|_| tick.is_fixed).map_or(0.0, |clock| until_next_tick(&clock));
    let frame_of = |entity: Entity| frames.get(entity).ok().map(GlobalTransform::affine).filter(is_sound);
    for (entity, body, positions, mut rig, drawn) in &mut cloths {
        if positions.len() != body.model.rest_positions().len() {
            continue;
        }
        let drawn = drawn.into_inner();
        drawn.scratch.clear();
        let is_carried = rig.catch_up(frame_of, positions, body.way_back(behind), &mut drawn.scratch);
        if !is_carried {
            drawn.scratch.extend(body.before_tick_end(positions, behind));
        }
        // Colliders are drawn where they are now, and would show through cloth that is a step behind.
        if let Ok((cloth, membership)) = in_game.get(entity)
            && let Ok(simulation) = simulations.get(membership.leader)
        {
            rig.keeping_pins(&mut drawn.scratch, |points| {
                for (obstacle, _) in
                    solids.since_step(simulation, frame_of).filter(|&(_, is_moving)| is_moving || is_carried)
                {
                    obstacle.keep_out(
                        vectors(positions),
                        bytemuck::cast_slice_mut(points),
                        0.5 * cloth.fabric.thickness,
                        is_carried,
                    );
                }
            });
        }
        let has_moved = drawn.scratch != drawn.shown && drawn.scratch.iter().all(|point| point.is_finite());
        if has_moved {
            std::mem::swap(&mut drawn.shown, &mut drawn.scratch);
            drawn.deform(&body.model);
        }
        for index in 0..drawn.sheets.len() {
            let sheet = &drawn.sheets[index];
            let frame = frame_of(sheet.entity.unwrap_or(entity));
            let Some(to_local) = frame.map(|frame| frame.inverse() * Affine3A::from_translation(drawn.offset)) else {
                continue;
            };
            if (has_moved || sheet.written_for != Some(to_local))
                && let Some(mut mesh) = meshes.get_mut(sheet.mesh)
            {
                drawn.write(sheet, &mut mesh, &to_local);
                drawn.sheets[index].written_for = Some(to_local);
            }
        }
    }
}

/// Takes the colours that have been used as paint out of the drawn meshes.
pub fn hide_paint(meshes: Option<ResMut<Assets<Mesh>>>, cloths: Query<(&Source, &DrawnMesh), Changed<Source>>) {
    let Some(mut meshes) = meshes else { return };
    for (source, drawn) in cloths.iter().filter(|(source, _)| source.hides_colour || source.hides_alpha) {
        for sheet in &drawn.sheets {
            let Some(mut mesh) = meshes.get_mut(sheet.mesh) else { continue };
            let Ok(VertexAttributeValues::Float32x4(colours)) = mesh.try_attribute_mut(Mesh::ATTRIBUTE_COLOR) else {
                continue;
            };
            colours.iter_mut().for_each(|colour| colour[3] = 1.0);
            if source.hides_colour {
                _ = mesh.try_remove_attribute(Mesh::ATTRIBUTE_COLOR);
            }
        }
    }
}
