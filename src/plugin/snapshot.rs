//! Copies of all that decides a cloth's next steps, for games that rewind.

use std::collections::BTreeSet;

use bevy::ecs::component::Mutable;
use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::ecs::world::WorldId;
use bevy::prelude::*;

use super::blade::EarlierBlades;
use super::body::BodyState;
use super::character::WearerColliders;
use super::clock::Tick;
use super::coupling::FreeBodies;
use super::island::neighbours::{NeedsRegrouping, Neighbourhood};
use super::lod::Assessment;
use super::pin::{Anchors, Hold};
use super::poses::Tracks;
use super::solids::{EarlierMeshes, Solids};
use super::wearer::limits::{Attachment, Limits};
use super::wearer::{Rig, Skeleton};
use super::{
    ClothBody, ClothForces, ClothPlacement, ClothReport, ClothSeamGap, DrawnMesh, Membership, Positions, Simulation,
    Velocities,
};

/// The whole state of some cloths at one moment. Once it is restored, the same inputs give the same steps, bit for bit.
///
/// It has the particles, tears, contacts, gusts, the holds of pins and the level of detail. It has nothing that the game
/// writes, such as transforms, wind and settings, so rewind those yourself, for all that cloth follows or touches.
/// Take it and restore it at the same point of a frame or a tick, outside the [`ClothSystems`](super::ClothSystems).
///
/// It lives in memory, and belongs to the entities that it was taken of. To save a game, keep [`Positions`].
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// #[derive(Resource)]
/// struct Checkpoint(ClothSnapshot);
///
/// fn save(world: &mut World) {
///     let snapshot = ClothSnapshot::of_all(world);
///     world.insert_resource(Checkpoint(snapshot));
/// }
///
/// fn rewind(world: &mut World) -> Result {
///     Ok(world.resource_scope(|world, checkpoint: Mut<Checkpoint>| checkpoint.0.restore(world))?)
/// }
/// ```
#[derive(Clone)]
pub struct ClothSnapshot {
    world: WorldId,
    cloths: Vec<ClothState>,
    islands: Vec<(Simulation, Option<Assessment>)>,
    pins: Vec<(Entity, Anchors, Hold)>,
    wearers: Vec<(Entity, WearerColliders)>,
    gaps: Vec<(Entity, ClothSeamGap)>,
    /// What its cloths were following or near.
    involved: EntityHashSet,
    tick: Tick,
    tracks: Tracks,
    sweeps: (Solids, EarlierMeshes, EarlierBlades, FreeBodies),
}

/// Why a [`ClothSnapshot`] could not be taken, or wholly restored.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ClothSnapshotError {
    /// The entity has no [`ClothBody`], so there is nothing to copy yet.
    #[error("{0} is not a cloth that has been built")]
    NotBuilt(Entity),
    /// Nothing has been restored.
    #[error("the snapshot was taken in another world")]
    OtherWorld,
    /// These cloths have been despawned or built again since, and are left as they are. The others have been restored.
    #[error("cloths {0:?} have been despawned or built again since the snapshot, and are not restored")]
    Gone(Vec<Entity>),
}

#[derive(Clone)]
struct ClothState {
    entity: Entity,
    body: BodyState,
    particles: (Positions, Velocities, ClothForces, ClothReport),
    worn: (Rig, Skeleton, Attachment, ClothPlacement),
    island: (Option<Membership>, Option<Neighbourhood>),
}

fn copy_of<R: Resource + Clone + Default>(world: &World) -> R {
    world.get_resource::<R>().cloned().unwrap_or_default()
}

fn lineage(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    std::iter::successors(Some(entity), |&entity| world.get::<ChildOf>(entity).map(ChildOf::parent))
}

/// The entities that these cloths follow or are near, with their ancestors.
fn involved_with(world: &World, cloths: impl Iterator<Item = Entity>) -> EntityHashSet {
    let (solids, mut involved) = (world.get_resource::<Solids>(), EntityHashSet::new());
    for cloth in cloths {
        let frames = world.get::<Rig>(cloth).into_iter().flat_map(|rig| &rig.frames);
        let obstacles = world.get::<Simulation>(cloth).into_iter().flat_map(|it| &it.inputs.goal.obstacles);
        let near = obstacles.filter_map(|obstacle| solids?.entity_of(obstacle.id));
        involved.extend(frames.map(|frame| frame.joint.entity).chain(near).flat_map(|entity| lineage(world, entity)));
    }
    involved
}

/// With no mark of change, which the plugin would take for an edit by the game.
fn put_back<C: Component<Mutability = Mutable> + Clone>(entity: &mut EntityWorldMut, saved: Option<&C>) {
    match (entity.get_mut::<C>(), saved) {
        (Some(mut own), Some(saved)) => own.bypass_change_detection().clone_from(saved),
        (None, Some(saved)) => _ = entity.insert(saved.clone()),
        (_, None) => _ = entity.remove::<C>(),
    }
}

impl ClothState {
    fn of(world: &World, entity: Entity) -> Option<Self> {
        let cloth = world.get_entity(entity).ok()?;
        let (positions, velocities) = (cloth.get().cloned()?, cloth.get().cloned()?);
        Some(Self {
            entity,
            body: cloth.get::<ClothBody>()?.state(),
            particles: (positions, velocities, cloth.get().cloned()?, *cloth.get()?),
            worn: (cloth.get().cloned()?, cloth.get().cloned()?, cloth.get().cloned()?, *cloth.get()?),
            island: (cloth.get().copied(), cloth.get().copied()),
        })
    }

    /// `since` is the time since the snapshot, s. Returns false if the cloth is gone.
    fn restore(&self, world: &mut World, since: f64) -> bool {
        let Ok(mut cloth) = world.get_entity_mut(self.entity) else { return false };
        let Some(mut body) = cloth.get_mut::<ClothBody>().filter(|body| body.has_had(&self.body)) else { return false };
        body.restore(&self.body);
        let ((positions, velocities, forces, report), (rig, skeleton, attachment, placement)) =
            (&self.particles, &self.worn);
        let mut rig = rig.clone();
        rig.journey.postpone(since);
        // The limits are the game's settings, so they are read again.
        cloth.insert((rig, skeleton.clone(), *placement, Limits::default(), velocities.clone(), forces.clone()));
        put_back(&mut cloth, Some(positions));
        put_back(&mut cloth, Some(report));
        put_back(&mut cloth, Some(attachment));
        put_back(&mut cloth, self.island.0.as_ref());
        put_back(&mut cloth, self.island.1.as_ref());
        cloth.get_mut::<DrawnMesh>().into_iter().for_each(|mut drawn| drawn.start_again(positions));
        true
    }
}

impl ClothSnapshot {
    /// Of every cloth that has been built.
    pub fn of_all(world: &mut World) -> Self {
        let mut built = world.query_filtered::<Entity, (With<ClothBody>, Allow<Disabled>)>();
        let cloths = built.iter(world).filter_map(|cloth| ClothState::of(world, cloth)).collect();
        Self::around(world, cloths)
    }

    /// Of these cloths, and of any that they are being solved with.
    pub fn of(world: &mut World, cloths: impl IntoIterator<Item = Entity>) -> Result<Self, ClothSnapshotError> {
        let mut all = BTreeSet::new();
        for cloth in cloths {
            let island = world.get::<Membership>(cloth).and_then(|own| world.get::<Simulation>(own.leader));
            let mates = island.iter().flat_map(|island| &island.members);
            all.extend(mates.filter(|&&mate| world.get::<ClothBody>(mate).is_some()).chain([&cloth]));
        }
        let state = |cloth| ClothState::of(world, cloth).ok_or(ClothSnapshotError::NotBuilt(cloth));
        let cloths = all.into_iter().map(state).collect::<Result<_, _>>()?;
        Ok(Self::around(world, cloths))
    }

    fn around(world: &mut World, cloths: Vec<ClothState>) -> Self {
        let entities = BTreeSet::from_iter(cloths.iter().map(|cloth| cloth.entity));
        let mut pins = world.query_filtered::<(Entity, &Anchors, &Hold), Allow<Disabled>>();
        let mut wearers = world.query_filtered::<(Entity, &WearerColliders), Allow<Disabled>>();
        let pins = pins.iter(world).filter(|(.., hold)| entities.contains(&hold.cloth));
        let island = |&leader: &Entity| Some((world.get(leader).cloned()?, world.get(leader).cloned()));
        let seams = entities.iter().filter_map(|&leader| world.get::<Simulation>(leader)).flat_map(|it| &it.seams);
        Self {
            world: world.id(),
            cloths,
            gaps: seams.filter_map(|&seam| Some((seam, *world.get(seam)?))).collect(),
            involved: involved_with(world, entities.iter().copied()),
            islands: entities.iter().filter_map(island).collect(),
            pins: pins.map(|(pin, anchors, hold)| (pin, anchors.clone(), hold.clone())).collect(),
            wearers: wearers.iter(world).map(|(wearer, colliders)| (wearer, colliders.clone())).collect(),
            tick: copy_of(world),
            tracks: copy_of(world),
            sweeps: (copy_of(world), copy_of(world), copy_of(world), copy_of(world)),
        }
    }

    /// Takes its cloths back to that moment, as often as you like. Other cloths carry on.
    pub fn restore(&self, world: &mut World) -> Result<(), ClothSnapshotError> {
        if world.id() != self.world {
            return Err(ClothSnapshotError::OtherWorld);
        }
        let since = world.get_resource_or_init::<Tick>().rewind_to(&self.tick);
        self.restore_motion(world, since);
        world.insert_resource(NeedsRegrouping(true));
        for &(seam, gap) in &self.gaps {
            world.get_mut::<ClothSeamGap>(seam).into_iter().for_each(|mut own| _ = own.set_if_neq(gap));
        }
        let (restored, gone): (Vec<_>, Vec<_>) = self.cloths.iter().partition(|cloth| cloth.restore(world, since));
        let restored = BTreeSet::from_iter(restored.into_iter().map(|cloth| cloth.entity));
        self.restore_islands(world, &restored);
        self.restore_pins(world, &restored);
        match Vec::from_iter(gone.into_iter().map(|cloth| cloth.entity)) {
            gone if gone.is_empty() => Ok(()),
            gone => Err(ClothSnapshotError::Gone(gone)),
        }
    }

    /// Puts back what the plugin remembers of how things moved, but for those that only other cloths follow or are near.
    /// The game does not rewind those, so they would seem to have jumped.
    fn restore_motion(&self, world: &mut World, since: f64) {
        let own = EntityHashSet::from_iter(self.cloths.iter().map(|cloth| cloth.entity));
        let mut built = world.query_filtered::<Entity, With<ClothBody>>();
        let mut of_others = involved_with(world, built.iter(world).filter(|cloth| !own.contains(cloth)));
        of_others.retain(|entity| !self.involved.contains(entity));
        let carries_on =
            |entity| !self.involved.contains(&entity) && lineage(world, entity).any(|it| of_others.contains(&it));

        let (mut tracks, (solids, mut meshes, mut blades, mut bodies)) = (self.tracks.clone(), self.sweeps.clone());
        tracks.postpone(since);
        tracks.take_from(copy_of(world), carries_on);
        blades.extend(copy_of::<EarlierBlades>(world).drain().filter(|&(blade, _)| carries_on(blade)));
        bodies.extend(copy_of::<FreeBodies>(world).drain().filter(|&(body, _)| carries_on(body)));
        let mut latest: EarlierMeshes = copy_of(world);
        let owners = world.get_resource::<Solids>().into_iter().flat_map(Solids::owners);
        meshes.extend(owners.filter(|&(_, owner)| carries_on(owner)).filter_map(|(id, _)| latest.remove_entry(&id)));
        let wearers = Vec::from_iter(self.wearers.iter().filter(|&&(wearer, _)| !carries_on(wearer)));

        world.insert_resource(tracks);
        world.insert_resource(solids);
        world.insert_resource(meshes);
        world.insert_resource(blades);
        world.insert_resource(bodies);
        for (wearer, colliders) in wearers {
            world.get_mut::<WearerColliders>(*wearer).into_iter().for_each(|mut own| own.clone_from(colliders));
        }
    }

    /// The cloths of an island that has lost a member are left with none, and get a new solver in the next tick.
    fn restore_islands(&self, world: &mut World, restored: &BTreeSet<Entity>) {
        let mut homeless = restored.clone();
        for (simulation @ Simulation { members, .. }, assessment) in &self.islands {
            if members.iter().all(|member| restored.contains(member)) {
                for member in members {
                    let (mut cloth, leads) = (world.entity_mut(*member), *member == members[0]);
                    put_back(&mut cloth, leads.then_some(simulation));
                    put_back(&mut cloth, assessment.as_ref().filter(|_| leads));
                    homeless.remove(member);
                }
            }
        }
        homeless.into_iter().for_each(|cloth| _ = world.entity_mut(cloth).remove::<(Simulation, Membership)>());
    }

    /// A pin that has caught hold since then catches hold again.
    fn restore_pins(&self, world: &mut World, restored: &BTreeSet<Entity>) {
        let mut holds = world.query_filtered::<(Entity, &Hold), Allow<Disabled>>();
        let holding = holds.iter(world).filter(|(_, hold)| restored.contains(&hold.cloth));
        let mut later = BTreeSet::from_iter(holding.map(|(pin, _)| pin));
        for (pin, anchors, hold) in self.pins.iter().filter(|(.., hold)| restored.contains(&hold.cloth)) {
            if let Some(mut entity) = world.get_entity_mut(*pin).ok().filter(|pin| pin.get() == Some(&hold.pin)) {
                put_back(&mut entity, Some(anchors));
                put_back(&mut entity, Some(hold));
                later.remove(pin);
            }
        }
        later.into_iter().for_each(|pin| _ = world.entity_mut(pin).remove::<(Anchors, Hold)>());
    }
}
