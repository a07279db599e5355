//! Builds a cloth from its entity's meshes, and gives them back when it stops being cloth.

use std::borrow::Cow;
use std::sync::Arc;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::math::{Affine3A, Vec3A};
use bevy::mesh::VertexAttributeValues;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;

use super::hierarchy::Hierarchy;
use super::source::vertex_count;
use super::submesh::Submesh;
use super::{ClothProxy, ClothShape, DrawnMesh, Part, Source, proxy};
use crate::plugin::island::{Membership, Simulation, SoundFabric};
use crate::plugin::pin::Hold;
use crate::plugin::poses::{Tracker, is_sound};
use crate::plugin::wearer::limits::{Attachment, Limits};
use crate::plugin::wearer::{Rig, Skeleton, Skinning};
use crate::plugin::{
    Cloth, ClothBody, ClothPressure, ClothRegion, ClothReport, Positions, ResetCloth, Velocities, label, to_vec3,
    to_vector,
};
use crate::sim::shape::{Surface, mid_surface};
use crate::sim::{Model, Outcome, Shape, StepReport};

/// What a cloth was built from, or refused for. It is tried again when this changes.
#[derive(Component, PartialEq)]
pub struct Attempt {
    /// Each mesh, and its number of vertices.
    meshes: Vec<(AssetId<Mesh>, usize)>,
    shape: Option<ClothShape>,
    proxy: Option<ClothProxy>,
    /// Whether its transform was sound.
    is_placed: bool,
}

/// The grain, the scale of the UVs and the regions that a cloth was built with, or refused for.
#[derive(Component)]
pub struct Tailored(f32, Option<f32>, Vec<ClothRegion>);

impl Tailored {
    /// Compares only after an edit. A NaN differs from itself, and would rebuild the cloth in every tick.
    fn differs_from(&self, cloth: &Ref<Cloth>) -> bool {
        cloth.is_changed() && (self.0, self.1, &self.2) != (cloth.grain, cloth.uv_scale, &cloth.regions)
    }
}

/// Everything that building a cloth adds.
type Built = (
    Attempt,
    Tailored,
    Source,
    DrawnMesh,
    ClothBody,
    (Skeleton, Rig, Attachment, Limits),
    SoundFabric,
    Simulation,
    Membership,
);
/// A mesh is still part of its cloth while it is disabled.
type Worn<'w, 's> = Query<'w, 's, &'static Mesh3d, Allow<Disabled>>;
/// What takes the place of an entity's meshes: as the source, and in the simulation. With a pressure, a thin closed
/// mesh is a bag, and no middle sheet takes its place.
type StandIns<'a> = (Option<&'a ClothShape>, Option<&'a ClothProxy>, Option<&'a ClothPressure>);
type Unbuilt<'a> = (Entity, &'a Cloth, StandIns<'a>, Option<&'a Attempt>, Option<&'a Name>);

pub fn build_bodies(
    mut commands: Commands,
    cloths: Query<Unbuilt, Without<ClothBody>>,
    mut meshes: Option<ResMut<Assets<Mesh>>>,
    bind_poses: Option<Res<Assets<SkinnedMeshInverseBindposes>>>,
    hierarchy: Hierarchy,
    mut tracker: Tracker,
) {
    // An app with no assets can still have cloth that is made from a shape.
    let mut no_meshes = None;
    for (entity, cloth, stand_ins @ (shape, proxy, _), refused, name) in &cloths {
        let meshes = meshes.as_deref_mut().unwrap_or_else(|| no_meshes.get_or_insert_default());
        let parts = if shape.is_some() { Vec::new() } else { hierarchy.parts(entity) };
        let handles = parts.iter().map(|((_, mesh, _), _)| &mesh.0).chain(proxy.and_then(ClothProxy::mesh));
        let loaded = handles.map(|handle| Some((handle.id(), vertex_count(meshes.get(handle)?))));
        let is_loading =
            |skin: &SkinnedMesh| bind_poses.as_ref().is_some_and(|all| !all.contains(&skin.inverse_bindposes));
        let mut skins = parts.iter().filter_map(|((.., skin), _)| *skin);
        let joints = skins.clone().map(|skin| &skin.joints[..]).find(|joints| !joints.is_empty());
        let mut frames = joints.unwrap_or(std::slice::from_ref(&entity)).iter().map(|&it| tracker.frame(it));
        let is_hidden = frames.clone().all(|frame| frame.is_some_and(|frame| frame.matrix3 == Mat3A::ZERO));
        let is_placed = frames.any(|frame| frame.as_ref().is_some_and(is_sound));
        let is_ready = (shape.is_some() || !parts.is_empty()) && !is_hidden && !skins.any(is_loading);
        let attempt = loaded.collect::<Option<_>>().map(|meshes| Attempt {
            meshes,
            shape: shape.cloned(),
            proxy: proxy.cloned(),
            is_placed,
        });
        let Some(attempt) = attempt.filter(|attempt| is_ready && refused != Some(attempt)) else { continue };

        let attempt = (attempt, Tailored(cloth.grain, cloth.uv_scale, cloth.regions.clone()));
        let source = shape.map_or_else(|| hierarchy.read(entity, meshes), |given| Ok(Source::of_shape(&given.shape)));
        let built = source.map_err(|error| error.to_string()).and_then(|mut source| {
            let skinning = Skinning::read(entity, &source, bind_poses.as_deref())?;
            let main = skinning.main_joint();
            let poses =
                tracker.poses(main.entity).ok_or("its transform, or a joint's, is missing, flat or not finite")?;
            let placement = poses.now * main.bind;
            let fine = tailor(cloth, shape, &mut source, &label(entity, name));
            let body = body_of(fine, stand_ins, meshes, &placement)?;
            let copies = source.parts.iter().map(|part| {
                let copy = meshes.add(part.drawn_copy());
                let drawn = (part.entity, copy.id(), part.submesh(&body, &placement));
                commands.entity(part.entity).try_insert(Mesh3d(copy)).try_remove::<SkinnedMesh>();
                drawn
            });
            let drawn = DrawnMesh::new(copies.collect(), is_mirrored(&placement));
            let worn = (skinning.skeleton(&body, &placement), Attachment::default(), Limits::default());
            Ok((body.at_rest(), drawn, source, worn, ClothReport::default()))
        });
        match built {
            Ok(built) => _ = commands.entity(entity).try_insert((built, attempt)),
            Err(cause) => {
                error!("{} cannot be cloth: {cause}", label(entity, name));
                let report = ClothReport(StepReport { outcome: Outcome::Refused, ..default() });
                commands.entity(entity).try_insert((attempt, report));
            }
        }
    }
}

fn is_inflated(pressure: Option<&ClothPressure>) -> bool {
    pressure.is_some_and(|pressure| pressure.pascals > 0.0)
}

fn is_mirrored(placement: &Affine3A) -> bool {
    placement.matrix3.determinant() < 0.0
}

/// The source's shape, with the cloth's grain and regions. A given shape that they do not alter is borrowed.
fn tailor<'a>(cloth: &Cloth, given: Option<&'a ClothShape>, source: &mut Source, label: &str) -> Cow<'a, Shape> {
    let of_meshes = || Cow::Owned(source.shape().with_seams_closed());
    let mut shape = given.map_or_else(of_meshes, |given| Cow::Borrowed(&*given.shape));
    if cloth.grain != 0.0 && cloth.grain != shape.grain {
        shape.to_mut().grain = cloth.grain;
    }
    if cloth.uv_scale.is_some() && shape.uv_scale.is_none() {
        shape.to_mut().uv_scale = cloth.uv_scale;
    }
    for (index, region) in cloth.regions.iter().enumerate() {
        if let Err(cause) = region.apply(shape.to_mut(), source) {
            error!("region {index} of cloth {label} is left out: {cause}");
        }
    }
    shape
}

fn body_of(
    mut fine: Cow<Shape>,
    (given, proxy, pressure): StandIns,
    meshes: &Assets<Mesh>,
    placement: &Affine3A,
) -> Result<ClothBody, String> {
    let place = |point: Vec3| placement.transform_point3(point);
    if *placement != Affine3A::IDENTITY {
        let turn = |axis| to_vector(placement.transform_vector3(to_vec3(axis)));
        fine = Cow::Owned(fine.into_owned().placed(|point| to_vector(place(to_vec3(point))), turn));
        fine.to_mut().uv_scale = fine.uv_scale.map(|metres| metres * placement.matrix3.determinant().abs().cbrt());
    }
    let built = given.filter(|_| matches!(fine, Cow::Borrowed(_))).map(|given| &given.model);
    let surface = built.map_or_else(|| Surface::new(&fine).map(Cow::Owned), |model| Ok(Cow::Borrowed(&model.surface)));
    let surface = surface.map_err(|error| error.to_string())?;
    let sheet = if is_inflated(pressure) { None } else { mid_surface(&fine, &surface) };
    let coarse = proxy.map_or(Ok(None), |proxy| proxy.shape(sheet.as_ref().unwrap_or(&fine), meshes, place));
    let body = match (coarse.map_err(|cause| format!("for its proxy, {cause}"))?.or(sheet), built) {
        (Some(coarse), _) => proxy::stand_in((&fine, &surface), &coarse),
        (None, Some(model)) => Ok(ClothBody::new(model.clone())),
        (None, None) => Model::on(surface.into_owned(), &fine).map(|model| ClothBody::new(Arc::new(model))),
    };
    body.map_err(|error| error.to_string())
}

impl Part {
    /// The mesh that the cloth writes. The cloth does the skinning, so the GPU must not.
    fn drawn_copy(&self) -> Mesh {
        let mut copy = self.mesh.clone();
        (copy.asset_usage, copy.final_aabb) = default();
        copy.set_skinned_mesh_bounds(None);
        copy.remove_attribute(Mesh::ATTRIBUTE_JOINT_INDEX);
        copy.remove_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT);
        if !copy.contains_attribute(Mesh::ATTRIBUTE_NORMAL) {
            copy.insert_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; self.vertices.len()]);
        }
        copy
    }

    fn submesh(&self, body: &ClothBody, placement: &Affine3A) -> Submesh {
        let to_world = (*placement * self.to_cloth).matrix3;
        let normal_to_world = to_world.inverse().transpose();
        let normals = self.mesh.attribute(Mesh::ATTRIBUTE_NORMAL).and_then(VertexAttributeValues::as_float3);
        let tangents = match self.mesh.attribute(Mesh::ATTRIBUTE_TANGENT) {
            Some(VertexAttributeValues::Float32x4(tangents)) => &tangents[..],
            _ => &[],
        };
        let mut submesh = Submesh {
            vertices: self.vertices.clone().map(|vertex| vertex as u32).collect(),
            normals: normals.unwrap_or_default().iter().map(|&normal| normal_to_world * Vec3A::from(normal)).collect(),
            tangents: tangents.iter().map(|tangent| to_world * Vec3A::from_slice(tangent)).collect(),
            ..default()
        };
        if submesh.normals.is_empty() {
            submesh.smooth_normals(body, is_mirrored(placement));
        }
        submesh
    }
}

type Tried<'a> = (Entity, Ref<'a, Cloth>, &'a Tailored, &'a Attempt, Option<&'a DrawnMesh>, StandIns<'a>);

/// A cloth that is given another mesh, shape, proxy, grain or regions, or loses a part, is built again. So is a torn one
/// that is reset, and a solidified one that is inflated.
pub fn notice_changes(
    mut commands: Commands,
    cloths: Query<Tried>,
    meshes: Worn,
    bodies: Query<(&ClothBody, Has<ResetCloth>)>,
    mut holds: Query<&mut Hold>,
) {
    for (entity, cloth, tailored, attempt, drawn, (shape, proxy, pressure)) in &cloths {
        let is_outdated = |drawn: &DrawnMesh| {
            (attempt.shape.as_ref(), attempt.proxy.as_ref()) != (shape, proxy)
                || !drawn.copies.iter().all(|&(part, copy, _)| wears(&meshes, part, copy))
        };
        let body = bodies.get(entity).ok();
        let is_solidified = proxy.is_none() && body.is_some_and(|(body, _)| !body.embeddings.is_empty());
        let needs_both_sides = is_solidified && is_inflated(pressure);
        if tailored.differs_from(&cloth) || needs_both_sides || drawn.is_some_and(is_outdated) {
            commands.entity(entity).try_remove::<Built>();
        } else if let Some((body, true)) = body.filter(|(body, _)| !Arc::ptr_eq(&body.model, &body.whole)) {
            holds.iter_mut().filter(|hold| hold.is_on(entity, body)).for_each(|mut hold| hold.awaits_mending = true);
            commands.entity(entity).try_remove::<Built>();
        }
    }
}

fn wears(meshes: &Worn, part: Entity, mesh: AssetId<Mesh>) -> bool {
    meshes.get(part).is_ok_and(|worn| worn.id() == mesh)
}

pub fn unbuild(removed: On<Remove, Cloth>, mut commands: Commands) {
    let emptied = (Positions::default(), Velocities::default(), ClothReport::default());
    commands.entity(removed.entity).try_remove::<Built>().try_insert(emptied);
}

pub fn give_meshes_back(
    removed: On<Remove, Source>,
    mut commands: Commands,
    cloths: Query<(&Source, &DrawnMesh), Allow<Disabled>>,
    meshes: Worn,
) {
    let Ok((source, drawn)) = cloths.get(removed.entity) else { return };
    for (part, &(_, copy, _)) in source.parts.iter().zip(&drawn.copies).filter(|(part, _)| meshes.contains(part.entity))
    {
        let mut entity = commands.entity(part.entity);
        if wears(&meshes, part.entity, copy) {
            entity.try_insert(Mesh3d(part.original.clone()));
        }
        if let Some(skin) = &part.skin {
            entity.try_insert_if_new(skin.clone());
        }
    }
}
