//! Builds a cloth from its entity's meshes, and gives them back when it stops being cloth.

use std::sync::Arc;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::ecs::system::SystemParam;
use bevy::math::{Affine3A, Vec3A};
use bevy::mesh::VertexAttributeValues;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;

use super::drawing::Sheet;
use super::source::Part;
use super::{ClothProxy, DrawnMesh, Source, proxy};
use crate::plugin::islands::SoundFabric;
use crate::plugin::poses::{Tracker, is_sound};
use crate::plugin::wearer::limits::{Attachment, Limits};
use crate::plugin::wearer::{Rig, Skeleton, Skinning};
use crate::plugin::{
    Cloth, ClothBody, ClothCollider, ClothRegion, ClothReport, Membership, Pin, Positions, Simulation, Velocities,
    label, to_vec3, to_vector,
};
use crate::sim::{ClothError, Model, Outcome, Shape, StepReport};

/// What a cloth was built from, or refused for. It is tried again when this changes.
#[derive(Component, PartialEq)]
pub struct Attempt {
    /// Each mesh, and its number of vertices.
    meshes: Vec<(AssetId<Mesh>, usize)>,
    proxy: Option<ClothProxy>,
    /// Whether its transform was sound.
    is_placed: bool,
}

/// The grain and the regions that a cloth was built with, or refused for.
#[derive(Component)]
pub struct Tailored(f32, Vec<ClothRegion>);

impl Tailored {
    /// Only after an edit, since a NaN never equals itself.
    fn differs_from(&self, cloth: &Ref<Cloth>) -> bool {
        cloth.is_changed() && (self.0, &self.1) != (cloth.grain, &cloth.regions)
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
type NoPart = Or<(With<Cloth>, With<Pin>, With<ClothCollider>)>;
type Found<'a> = (Entity, &'a Mesh3d, Option<&'a SkinnedMesh>);

#[derive(SystemParam)]
pub struct Hierarchy<'w, 's> {
    meshes: Query<'w, 's, Found<'static>>,
    children: Query<'w, 's, &'static Children>,
    transforms: Query<'w, 's, &'static Transform>,
    others: Query<'w, 's, (), NoPart>,
    parents: Query<'w, 's, &'static ChildOf>,
    names: Query<'w, 's, &'static Name>,
}

impl Hierarchy<'_, '_> {
    /// The nearest generation of `cloth` and its descendants that has any meshes, each with its frame in the cloth's.
    fn parts(&self, cloth: Entity) -> Vec<(Found<'_>, Affine3A)> {
        let mut generation = vec![(cloth, Affine3A::IDENTITY)];
        loop {
            let found = generation.iter().filter_map(|&(entity, frame)| Some((self.meshes.get(entity).ok()?, frame)));
            let found: Vec<_> = found.collect();
            if !found.is_empty() || generation.is_empty() {
                return found;
            }
            let children = generation.iter().flat_map(|&(parent, frame)| {
                let own =
                    self.children.get(parent).into_iter().flatten().filter(|&&child| !self.others.contains(child));
                own.filter_map(move |&child| Some((child, frame * self.transforms.get(child).ok()?.compute_affine())))
            });
            generation = children.collect();
        }
    }

    /// The name of `part`, and those of its ancestors as far as `cloth`.
    fn names(&self, part: Entity, cloth: Entity) -> (Option<String>, Vec<String>) {
        let name = |entity: Entity| self.names.get(entity).ok().map(Name::to_string);
        let parent = |&child: &Entity| self.parents.get(child).ok().filter(|_| child != cloth).map(ChildOf::parent);
        (name(part), std::iter::successors(parent(&part), parent).filter_map(name).collect())
    }

    fn read(&self, cloth: Entity, meshes: &Assets<Mesh>) -> Result<Source, ClothError> {
        let mut source = Source::default();
        for (found @ (entity, mesh, skin), frame) in self.parts(cloth) {
            // A skinned mesh is placed by its joints alone.
            let to_cloth = if skin.is_some() { Affine3A::IDENTITY } else { frame };
            let mesh = meshes.get(mesh).ok_or(ClothError::UnreadableMesh("is gone"))?;
            source.add(found, mesh, to_cloth, self.names(entity, cloth))?;
        }
        Ok(source)
    }
}

type Unbuilt<'a> = (Entity, &'a Cloth, Option<&'a ClothProxy>, Option<&'a Attempt>, Option<&'a Name>);

pub fn build_bodies(
    mut commands: Commands,
    cloths: Query<Unbuilt, Without<ClothBody>>,
    meshes: Option<ResMut<Assets<Mesh>>>,
    bind_poses: Option<Res<Assets<SkinnedMeshInverseBindposes>>>,
    hierarchy: Hierarchy,
    mut tracker: Tracker,
) {
    let Some(mut meshes) = meshes else { return };
    for (entity, cloth, proxy, refused, name) in &cloths {
        let parts = hierarchy.parts(entity);
        let handles = parts.iter().map(|((_, mesh, _), _)| &mesh.0).chain(proxy.and_then(ClothProxy::mesh));
        let loaded = handles.map(|handle| Some((handle.id(), vertex_count(meshes.get(handle)?))));
        let is_loading =
            |skin: &SkinnedMesh| bind_poses.as_ref().is_some_and(|all| !all.contains(&skin.inverse_bindposes));
        let mut skins = parts.iter().filter_map(|((.., skin), _)| *skin);
        let joints = skins.clone().map(|skin| &skin.joints[..]).find(|joints| !joints.is_empty());
        let mut frames = joints.unwrap_or(std::slice::from_ref(&entity)).iter().map(|&it| tracker.frame(it));
        let is_hidden = frames.clone().all(|frame| frame.is_some_and(|frame| frame.matrix3 == Mat3A::ZERO));
        let is_placed = frames.any(|frame| frame.as_ref().is_some_and(is_sound));
        let is_ready = !parts.is_empty() && !is_hidden && !skins.any(is_loading);
        let attempt = loaded.collect::<Option<_>>().map(|meshes| Attempt { meshes, proxy: proxy.cloned(), is_placed });
        let Some(attempt) = attempt.filter(|attempt| is_ready && refused != Some(attempt)) else { continue };

        let attempt = (attempt, Tailored(cloth.grain, cloth.regions.clone()));
        let built = hierarchy.read(entity, &meshes).map_err(|error| error.to_string()).and_then(|mut source| {
            let skinning = Skinning::read(entity, &source, bind_poses.as_deref())?;
            let main = skinning.main_joint();
            let poses =
                tracker.poses(main.entity).ok_or("its transform, or a joint's, is missing, flat or not finite")?;
            let placement = poses.now * main.bind;
            let mut fine = source.shape().with_seams_closed().with_grain(cloth.grain);
            for (index, region) in cloth.regions.iter().enumerate() {
                if let Err(cause) = region.apply(&mut fine, &mut source) {
                    error!("region {index} of cloth {} is left out: {cause}", label(entity, name));
                }
            }
            let (body, mut drawn) = body_of(fine, proxy, &meshes, &placement)?;
            for part in &source.parts {
                let copy = meshes.add(part.drawn_copy());
                drawn.sheets.push(part.sheet(copy.id(), &placement));
                commands.entity(part.entity).try_insert(Mesh3d(copy)).try_remove::<SkinnedMesh>();
            }
            let worn = (skinning.skeleton(&body, &placement), Attachment::default(), Limits::default());
            Ok((body.with_state(Vec3::ZERO), drawn, source, worn, ClothReport::default()))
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

fn vertex_count(mesh: &Mesh) -> usize {
    mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).map_or(0, VertexAttributeValues::len)
}

/// The body, and how the source's vertices follow it.
fn body_of(
    fine: Shape,
    proxy: Option<&ClothProxy>,
    meshes: &Assets<Mesh>,
    placement: &Affine3A,
) -> Result<(ClothBody, DrawnMesh), String> {
    let place = |point: Vec3| placement.transform_point3(point);
    let turn = |axis| to_vector(placement.transform_vector3(to_vec3(axis)));
    let fine = fine.placed(|point| to_vector(place(to_vec3(point))), turn);
    let coarse = proxy.map_or(Ok(None), |proxy| proxy.shape(&fine, meshes, place));
    let coarse = coarse.map_err(|cause| format!("for its proxy, {cause}"))?;
    let mut drawn = DrawnMesh::default();
    let body = if let Some(coarse) = &coarse {
        let (model, embeddings, vertices) = proxy::stand_in(&fine, coarse).map_err(|error| error.to_string())?;
        let particles = embeddings.iter().map(proxy::Embedding::nearest_particle).collect();
        drawn.embeddings = embeddings;
        ClothBody { particles, vertices, ..ClothBody::new(Arc::new(model)) }
    } else {
        ClothBody::new(Arc::new(Model::new(&fine).map_err(|error| error.to_string())?))
    };
    drawn.particles.clone_from(&body.particles);
    Ok((body, drawn))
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

    fn sheet(&self, copy: AssetId<Mesh>, placement: &Affine3A) -> Sheet {
        let to_world = (*placement * self.to_cloth).matrix3;
        let normal_to_world = to_world.inverse().transpose();
        let normals = self.mesh.attribute(Mesh::ATTRIBUTE_NORMAL).and_then(VertexAttributeValues::as_float3);
        let tangents = match self.mesh.attribute(Mesh::ATTRIBUTE_TANGENT) {
            Some(VertexAttributeValues::Float32x4(tangents)) => &tangents[..],
            _ => &[],
        };
        Sheet {
            entity: Some(self.entity),
            mesh: copy,
            vertices: self.vertices.clone(),
            normals: normals.unwrap_or_default().iter().map(|&normal| normal_to_world * Vec3A::from(normal)).collect(),
            tangents: tangents.iter().map(|tangent| to_world * Vec3A::from_slice(tangent)).collect(),
            is_mirrored: placement.matrix3.determinant() < 0.0,
            written_for: None,
        }
    }
}

type Tried<'a> = (Entity, Ref<'a, Cloth>, &'a Tailored, &'a Attempt, Option<&'a DrawnMesh>, Option<&'a ClothProxy>);

/// A cloth that is given another mesh, proxy, grain or regions, or loses a part, is built again.
pub fn notice_changes(mut commands: Commands, cloths: Query<Tried>, meshes: Worn) {
    for (entity, cloth, tailored, attempt, drawn, proxy) in &cloths {
        let is_outdated = |drawn: &DrawnMesh| {
            attempt.proxy.as_ref() != proxy || !drawn.sheets.iter().all(|sheet| sheet.is_worn(&meshes))
        };
        if tailored.differs_from(&cloth) || drawn.is_some_and(is_outdated) {
            commands.entity(entity).try_remove::<Built>();
        }
    }
}

impl Sheet {
    fn is_worn(&self, meshes: &Worn) -> bool {
        self.entity.and_then(|entity| meshes.get(entity).ok()).is_some_and(|worn| worn.id() == self.mesh)
    }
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
    for (part, sheet) in source.parts.iter().zip(&drawn.sheets).filter(|(part, _)| meshes.contains(part.entity)) {
        let mut entity = commands.entity(part.entity);
        if sheet.is_worn(&meshes) {
            entity.try_insert(Mesh3d(part.original.clone()));
        }
        if let Some(skin) = &part.skin {
            entity.try_insert_if_new(skin.clone());
        }
    }
}
