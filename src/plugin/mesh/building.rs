//! Builds a cloth from its entity's meshes, and gives them back when it stops being cloth.

use std::sync::Arc;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task, TaskPool};

use super::cloning::Original;
use super::hierarchy::Hierarchy;
use super::order::{Made, Order, is_mirrored};
use super::source::vertex_count;
use super::{ClothProxy, ClothShape, DrawnMesh, Source};
use crate::plugin::island::{Membership, PreparedSolver, Simulation, SoundFabric};
use crate::plugin::pin::Hold;
use crate::plugin::poses::{Tracker, is_sound};
use crate::plugin::saved::{Saved, starting_state};
use crate::plugin::wearer::limits::{Attachment, Limits};
use crate::plugin::wearer::{Rig, Skeleton, Skinning};
use crate::plugin::{
    Cloth, ClothBody, ClothPlacement, ClothPressure, ClothRegion, ClothReport, Positions, ResetCloth, Velocities, label,
};
use crate::sim::{Outcome, StepReport};

const UNPLACED: &str = "its transform, or a joint's, is missing, flat or not finite";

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

/// A cloth that is being made in the background. Dropping it gives up the work.
#[derive(Component)]
pub struct Building(Task<Result<Made, String>>);

/// Everything that building a cloth adds.
type Built = (
    (Attempt, Tailored, Building, PreparedSolver),
    Source,
    DrawnMesh,
    (ClothBody, ClothPlacement),
    (Skeleton, Rig, Attachment, Limits),
    SoundFabric,
    Simulation,
    Membership,
);
/// A mesh is still part of its cloth while it is disabled.
type Worn<'w, 's> = Query<'w, 's, &'static Mesh3d, Allow<Disabled>>;
/// What takes the place of an entity's meshes: as the source, and in the simulation.
/// With a pressure, a thin closed mesh is not replaced by its middle sheet.
type StandIns<'a> = (Option<&'a ClothShape>, Option<&'a ClothProxy>, Option<&'a ClothPressure>);
type Unbuilt<'a> =
    (Entity, &'a Cloth, StandIns<'a>, (Option<&'a Attempt>, Option<&'a mut Building>), Saved<'a>, Option<&'a Name>);

pub fn build_bodies(
    mut commands: Commands,
    mut cloths: Query<Unbuilt, Without<ClothBody>>,
    mut meshes: Option<ResMut<Assets<Mesh>>>,
    bind_poses: Option<Res<Assets<SkinnedMeshInverseBindposes>>>,
    hierarchy: Hierarchy,
    mut tracker: Tracker,
) {
    // An app with no assets can still have cloth that is made from a shape.
    let mut no_meshes = None;
    for (entity, cloth, (shape, proxy, pressure), (tried, building), saved, name) in &mut cloths {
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
        let Some(attempt) = attempt.filter(|_| is_ready) else { continue };

        let made = if tried == Some(&attempt) {
            let Some(made) = building.and_then(|mut building| check_ready(&mut building.0)) else { continue };
            made
        } else {
            commands.entity(entity).try_insert((attempt, Tailored(cloth.grain, cloth.uv_scale, cloth.regions.clone())));
            let source = shape.map_or_else(|| hierarchy.read(entity, meshes), |it| Ok(Source::of_shape(&it.shape)));
            let order = source.map_err(|error| error.to_string()).and_then(|source| {
                let skinning = Skinning::read(entity, &source, bind_poses.as_deref())?;
                let poses = tracker.poses(skinning.joints[skinning.main_joint()].entity).ok_or(UNPLACED)?;
                Ok(Order {
                    cloth: cloth.clone(),
                    label: label(entity, name),
                    source,
                    skinning,
                    pose: poses.now,
                    shape: shape.cloned(),
                    proxy: proxy.cloned(),
                    proxy_mesh: proxy.and_then(ClothProxy::mesh).and_then(|mesh| meshes.get(mesh)).cloned(),
                    is_inflated: is_inflated(pressure),
                })
            });
            match order {
                Ok(order) if cloth.builds_in_background => {
                    let task = AsyncComputeTaskPool::get_or_init(TaskPool::new).spawn(async move { order.make() });
                    commands.entity(entity).try_insert((Building(task), ClothReport::default()));
                    continue;
                }
                order => order.and_then(Order::make),
            }
        };
        commands.entity(entity).try_remove::<Building>();
        let cloth = (entity, name, saved);
        if let Err(cause) = made.and_then(|made| install(made, cloth, &mut commands, meshes, &mut tracker)) {
            error!("{} cannot be cloth: {cause}", label(entity, name));
            commands.entity(entity).try_insert(ClothReport(StepReport { outcome: Outcome::Refused, ..default() }));
        }
    }
}

/// Puts a cloth on its entity, and its own copies of the meshes on theirs.
fn install(
    Made { mut body, source, skeleton, pose, meshes: copies, solver }: Made,
    (entity, name, saved): (Entity, Option<&Name>, Saved),
    commands: &mut Commands,
    meshes: &mut Assets<Mesh>,
    tracker: &mut Tracker,
) -> Result<(), String> {
    let now = tracker.poses(skeleton.joints[skeleton.main_joint].entity).ok_or(UNPLACED)?.now;
    let (positions, velocities, rig) = starting_state(&mut body, saved, [pose, now], &label(entity, name));
    let copies = source.parts.iter().zip(copies).map(|(part, (mesh, submesh))| {
        let copy = meshes.add(mesh);
        let drawn = (part.entity, copy.id(), submesh);
        commands.entity(part.entity).try_insert((Original::of(part), Mesh3d(copy))).try_remove::<SkinnedMesh>();
        drawn
    });
    let drawn = DrawnMesh::new(copies.collect(), is_mirrored(&skeleton.placement));
    let state = (body, positions, velocities, ClothPlacement(now), ClothReport::default());
    let worn = (skeleton, rig, Attachment::default(), Limits::default());
    commands.entity(entity).try_insert((state, worn, drawn, source, PreparedSolver(solver)));
    Ok(())
}

fn is_inflated(pressure: Option<&ClothPressure>) -> bool {
    pressure.is_some_and(|pressure| pressure.pascals > 0.0)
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
            take_apart(&mut commands, entity);
        } else if let Some((body, true)) = body.filter(|(body, _)| !Arc::ptr_eq(&body.model, &body.whole)) {
            holds.iter_mut().filter(|hold| hold.is_on(entity, body)).for_each(|mut hold| hold.awaits_mending = true);
            take_apart(&mut commands, entity);
        }
    }
}

fn wears(meshes: &Worn, part: Entity, mesh: AssetId<Mesh>) -> bool {
    meshes.get(part).is_ok_and(|worn| worn.id() == mesh)
}

pub fn unbuild(removed: On<Remove, Cloth>, mut commands: Commands) {
    take_apart(&mut commands, removed.entity);
}

/// Empties the particles too, or the next build would resume from them.
fn take_apart(commands: &mut Commands, cloth: Entity) {
    let emptied = (Positions::default(), Velocities::default(), ClothReport::default());
    commands.entity(cloth).try_remove::<Built>().try_insert(emptied);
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
        entity.try_remove::<Original>();
        if wears(&meshes, part.entity, copy) {
            entity.try_insert(Mesh3d(part.original.clone()));
        }
        if let Some(skin) = &part.skin {
            entity.try_insert_if_new(skin.clone());
        }
    }
}
