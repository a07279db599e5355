//! Writes each cloth's meshes, at a moment between its last two steps.

use bevy::math::Affine3A;
use bevy::mesh::VertexAttributeValues;
use bevy::prelude::*;

use super::source::vertex_count;
use super::submesh::Submesh;
use super::{ClothSubmesh, Source};
use crate::plugin::clock::{Tick, until_next_tick};
use crate::plugin::island::{Membership, Simulation};
use crate::plugin::poses::is_sound;
use crate::plugin::solids::Solids;
use crate::plugin::wearer::Rig;
use crate::plugin::{Cloth, ClothBody, Positions, label, vectors};
use crate::sim::Model;

/// A frozen cloth that has moved by less than this against its mesh is not written again, m.
const REWRITE_SLACK: f32 = 5e-4;

/// A cloth as it is drawn.
#[derive(Component, Default)]
#[require(Rig)]
pub struct DrawnMesh {
    /// For each part of the cloth's source: its entity, and the cloth's own copy of its mesh.
    pub(super) copies: Vec<(Entity, AssetId<Mesh>, Submesh)>,
    /// Whether the rest shape is a mirror image of the source.
    pub(super) is_mirrored: bool,
    /// The cloth is drawn this far from where it is simulated.
    pub offset: Vec3,
    /// Each particle as last drawn, in world space and without the offset.
    pub shown: Vec<Vec3>,
    gradients: Vec<Mat3A>,
    /// Where `shown` is put together.
    next: Vec<Vec3>,
    /// While it is frozen: `shown` when its meshes were last written.
    last_written: Vec<Vec3>,
}

impl DrawnMesh {
    pub(super) fn new(copies: Vec<(Entity, AssetId<Mesh>, Submesh)>, is_mirrored: bool) -> Self {
        Self { copies, is_mirrored, ..default() }
    }

    /// After a tear or a cut.
    pub fn follow(&mut self, model: &Model) {
        model.extend(&mut self.shown);
        self.gradients.clear();
    }

    /// After a snapshot has been restored, which may have another number of particles.
    pub fn start_again(&mut self, positions: &[Vec3]) {
        positions.clone_into(&mut self.shown);
        self.gradients.clear();
        self.last_written.clear();
    }

    /// The entities of the cloth's own meshes.
    pub fn parts(&self) -> impl Iterator<Item = Entity> {
        self.copies.iter().map(|&(entity, ..)| entity)
    }

    /// Where a particle was last drawn.
    pub fn place_of(&self, particle: usize) -> Option<Vec3> {
        self.shown.get(particle).map(|&position| position + self.offset)
    }
}

/// Gives normals to each submesh that is new, or whose cloth is. One that does not fit gets none, and is not drawn.
pub fn fit_submeshes(
    mut meshes: Option<ResMut<Assets<Mesh>>>,
    cloths: Query<(Ref<ClothBody>, &DrawnMesh, Option<&Name>)>,
    mut submeshes: Query<(&mut ClothSubmesh, &Mesh3d, &ChildOf)>,
) {
    for (mut child, mesh, child_of) in &mut submeshes {
        let (cloth, ClothSubmesh { submesh, fitted_to }) = (child_of.parent(), child.bypass_change_detection());
        let Ok((body, drawn, name)) = cloths.get(cloth) else { continue };
        let build = (cloth, body.added());
        if fitted_to.replace(build) == Some(build) {
            continue;
        }
        if let Some(mut mesh) = meshes.as_mut().filter(|_| submesh.whole.is_some()).and_then(|all| all.get_mut(mesh)) {
            submesh.mend(&mut mesh);
        }
        (submesh.normals, submesh.written) = default();
        let named = submesh.vertices.len();
        let cause = match meshes.as_ref().and_then(|meshes| meshes.get(mesh)).map(vertex_count) {
            Some(count) if count != named => Some(format!("it names {named} vertices, but its mesh has {count}")),
            _ => submesh.vertices.iter().find_map(|&at| body.find_particle(at as usize).err()).map(|it| it.to_string()),
        };
        match cause {
            None => submesh.smooth_normals(&body, drawn.is_mirrored),
            Some(cause) => error!("a submesh of cloth {} is left out: {cause}", label(cloth, name)),
        }
    }
}

type Drawn<'a> = (&'a ClothBody, &'a Positions, &'a mut Rig, &'a mut DrawnMesh, Option<&'a Children>);

pub fn draw(
    (clock, tick): (Option<Res<Time<Fixed>>>, Res<Tick>),
    meshes: Option<ResMut<Assets<Mesh>>>,
    mut cloths: Query<(Drawn, Option<(&Cloth, &Membership)>)>,
    mut submeshes: Query<(&Mesh3d, &mut ClothSubmesh)>,
    simulations: Query<&Simulation>,
    (frames, solids): (Query<&GlobalTransform>, Res<Solids>),
) {
    let Some(mut meshes) = meshes else { return };
    let behind = clock.filter(|_| tick.is_fixed).map_or(0.0, |clock| until_next_tick(&clock));
    let frame_of = |entity: Entity| frames.get(entity).ok().map(GlobalTransform::affine).filter(is_sound);
    for ((body, positions, mut rig, drawn, children), simulated) in &mut cloths {
        if positions.len() != body.rest().len() {
            continue;
        }
        let DrawnMesh { copies, offset, shown, gradients, next, last_written, .. } = drawn.into_inner();
        next.clear();
        let is_carried = rig.catch_up(frame_of, positions, body.way_back(behind), next);
        if !is_carried {
            next.extend(body.before_tick_end(positions, behind));
        }
        let simulated = simulated.and_then(|(cloth, own)| Some((cloth, simulations.get(own.leader).ok()?)));
        let is_frozen = simulated.is_some_and(|(_, simulation)| simulation.is_frozen());
        // Colliders are drawn where they are now, and would show through cloth that is a step behind.
        if let Some((cloth, simulation)) = simulated {
            rig.keeping_pins(next, |points| {
                let (points, gap) = (bytemuck::cast_slice_mut(points), 0.5 * cloth.fabric.thickness);
                for (obstacle, is_moving) in solids.since_step(&simulation.inputs.latest.obstacles, frame_of) {
                    if is_moving || is_carried {
                        obstacle.keep_out(vectors(positions), points, gap, is_carried);
                    }
                }
            });
        }
        // A mesh goes along with its entity, so a frozen cloth seldom needs writing, or sending to the GPU.
        let is_in_place = |entity: Entity, mesh: AssetId<Mesh>, submesh: &Submesh| {
            let Some(((written, to_local), frame)) = submesh.written.zip(frame_of(entity)) else { return false };
            let carry = Affine3A::from_translation(-*offset) * frame * to_local;
            let mut misses = last_written.iter().zip(&*next).map(|(&then, &now)| carry.transform_point3(then) - now);
            written == mesh && misses.all(|miss| miss.length_squared() < REWRITE_SLACK * REWRITE_SLACK)
        };
        if is_frozen
            && last_written.len() == next.len()
            && copies.iter().all(|(entity, mesh, submesh)| is_in_place(*entity, *mesh, submesh))
            && children.into_iter().flatten().all(|&child| {
                submeshes.get(child).ok().is_none_or(|(mesh, own)| is_in_place(child, mesh.id(), &own.submesh))
            })
        {
            std::mem::swap(shown, next);
            gradients.clear();
            continue;
        }
        let has_moved = (next != shown || gradients.is_empty()) && next.iter().all(|point| point.is_finite());
        if has_moved {
            std::mem::swap(shown, next);
            gradients.clear();
            gradients.extend(body.gradients(shown));
        }
        last_written.clear();
        last_written.extend_from_slice(if is_frozen { shown } else { &[] });
        let mut write = |entity: Entity, mesh: AssetId<Mesh>, submesh: &mut Submesh| {
            let Some(frame) = frame_of(entity).filter(|_| !gradients.is_empty() && !submesh.normals.is_empty()) else {
                return;
            };
            let to_local = frame.inverse() * Affine3A::from_translation(*offset);
            if (has_moved || submesh.written != Some((mesh, to_local)))
                && let Some(mut asset) = meshes.get_mut(mesh)
            {
                submesh.follow_damage(&mut asset, body);
                submesh.follow(&mut asset, &to_local, body, shown, gradients);
                submesh.written = Some((mesh, to_local));
            }
        };
        copies.iter_mut().for_each(|(entity, mesh, submesh)| write(*entity, *mesh, submesh));
        for &child in children.into_iter().flatten() {
            if let Ok((mesh, mut submesh)) = submeshes.get_mut(child) {
                write(child, mesh.id(), &mut submesh.bypass_change_detection().submesh);
            }
        }
    }
}

/// Takes the colours that have been used as paint out of the drawn meshes.
pub fn hide_paint(meshes: Option<ResMut<Assets<Mesh>>>, cloths: Query<(&Source, &DrawnMesh), Changed<Source>>) {
    let Some(mut meshes) = meshes else { return };
    for (source, drawn) in cloths.iter().filter(|(source, _)| source.hides_colour || source.hides_alpha) {
        for &(_, copy, _) in &drawn.copies {
            let Some(mut mesh) = meshes.get_mut(copy) else { continue };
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
