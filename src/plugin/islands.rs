//! Gives cloths their solvers: one each, or one between all that may touch each other.

use std::collections::BTreeMap;
use std::mem::{Discriminant, discriminant};

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::prelude::*;

use super::neighbours::Neighbourhood;
use super::{Backstop, Cloth, ClothBody, ClothReport, ClothSolver, MaxDistance, label};
use crate::sim::{ClothError, Fabric, Outcome, Solver, Surroundings, Vector3};

/// Cloths with the same number, and with [`Cloth::self_collision`] on, collide with each other.
///
/// While they are near each other they are solved as one, so give them all the same solver settings, wind, layers and motion: which of them speaks
/// for the group cannot be chosen. When one is [settled](Cloth::settling), that time passes for all.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component)]
pub struct ClothGroup(pub u64);

/// The solver of an island, on its first cloth.
#[derive(Component)]
pub struct Simulation {
    pub solver: Solver,
    /// The island's cloths, this one first.
    pub members: Vec<Entity>,
    pub choice: ClothSolver,
    /// The surroundings at the end of this tick.
    pub goal: Surroundings,
    /// Those of the latest step, which may have been one of several in a tick.
    pub surroundings: Surroundings,
    /// Particles, and what they are to gain in the next steps, N·s.
    pub impulses: Vec<(usize, Vector3<f32>)>,
    /// Seconds that it has yet to settle for.
    pub settling: f32,
    pub(super) colliders_have_jumped: bool,
    pub(super) sits_out: bool,
    /// The choice under which it diverged.
    pub halted_under: Option<ClothSolver>,
    /// Held still from outside, whatever is written to its positions.
    pub is_frozen: bool,
    /// Whether a report has been written yet.
    pub has_reported: bool,
    /// Whether the latest tick wrote one. A cloth with a low rate sits out most ticks.
    pub has_news: bool,
    /// Of the steps behind that report, which has only the worst outcome.
    pub split_steps: u32,
    pub limited_steps: u32,
    pub unconverged_steps: u32,
    /// Its cloths, as a message names them.
    label: String,
    /// The kinds of error that have been logged, each with the name of the value at fault.
    complaints: Vec<(Discriminant<ClothError>, &'static str)>,
}

/// Where a cloth's particles are in its island.
#[derive(Component, Clone, Copy)]
pub struct Membership {
    pub leader: Entity,
    pub first_particle: usize,
}

impl Simulation {
    pub fn new(solver: Solver, members: Vec<Entity>) -> Self {
        let [goal, surroundings] = std::array::from_fn(|_| Surroundings::default());
        let (choice, label) = (ClothSolver::default(), members[0].to_string());
        Self {
            solver,
            members,
            choice,
            goal,
            surroundings,
            impulses: Vec::new(),
            settling: 0.0,
            colliders_have_jumped: true,
            sits_out: false,
            halted_under: None,
            is_frozen: false,
            has_reported: false,
            has_news: false,
            split_steps: 0,
            limited_steps: 0,
            unconverged_steps: 0,
            label,
            complaints: Vec::new(),
        }
    }

    /// The components of something that is not cloth, and is stepped alone.
    pub fn bundle(solver: Solver, entity: Entity) -> impl Bundle {
        (Self::new(solver, vec![entity]), Membership { leader: entity, first_particle: 0 })
    }

    /// Logs the first error of each kind, since it will come again at every step.
    pub fn complain(&mut self, error: ClothError) {
        let kind = (discriminant(&error), if let ClothError::OutOfRange { name, .. } = error { name } else { "" });
        if !self.complaints.contains(&kind) {
            error!("cloth {}: {error}", self.label);
            self.complaints.push(kind);
        }
    }
}

/// Set when the islands may no longer be right. A resource, since a frame may pass with no fixed tick to see an event.
#[derive(Resource, Default)]
pub struct NeedsRegrouping(pub bool);

/// The latest of a cloth's fabrics that was not refused.
#[derive(Component)]
pub struct SoundFabric(Fabric);

pub fn notice_removal(_: On<Remove, (ClothBody, ClothGroup)>, mut needed: ResMut<NeedsRegrouping>) {
    needed.0 = true;
}

pub fn notice_disabling(
    disabled: On<Add, Disabled>,
    cloths: Query<&ClothBody, Allow<Disabled>>,
    mut needed: ResMut<NeedsRegrouping>,
) {
    needed.0 |= cloths.contains(disabled.entity);
}

type Settings<'a> = (&'a mut Cloth, Option<&'a mut MaxDistance>, Option<&'a mut Backstop>);

/// Edits that were made while a cloth was disabled have been seen by no system.
pub fn notice_enabling(enabled: On<Remove, Disabled>, mut cloths: Query<Settings, Allow<Disabled>>) {
    if let Ok((mut cloth, distance, backstop)) = cloths.get_mut(enabled.entity) {
        cloth.set_changed();
        distance.into_iter().for_each(|mut distance| distance.set_changed());
        backstop.into_iter().for_each(|mut backstop| backstop.set_changed());
    }
}

type Edited = (With<ClothBody>, Or<(Changed<Cloth>, Changed<ClothGroup>, Added<ClothBody>)>);

pub fn accept_edits(
    mut commands: Commands,
    mut cloths: Query<(Entity, &Cloth, &mut ClothReport, Option<&Name>), Edited>,
    mut needed: ResMut<NeedsRegrouping>,
) {
    for (entity, cloth, mut report, name) in &mut cloths {
        needed.0 = true;
        match cloth.fabric.validate() {
            Ok(()) => _ = commands.entity(entity).try_insert(SoundFabric(cloth.fabric)),
            Err(error) => {
                error!("the fabric of cloth {} is refused: {error}", label(entity, name));
                report.0.outcome = Outcome::Refused;
            }
        }
    }
}

type Candidate<'a> =
    (Entity, &'a Cloth, &'a SoundFabric, Ref<'a, ClothBody>, Option<(&'a ClothGroup, &'a Neighbourhood)>);

/// An island whose members are the same keeps its solver, and only takes up their fabrics.
pub fn regroup(
    mut commands: Commands,
    cloths: Query<Candidate>,
    (memberships, names): (Query<&Membership>, Query<&Name>),
    mut simulations: Query<&mut Simulation>,
    mut needed: ResMut<NeedsRegrouping>,
) -> Result {
    if !std::mem::take(&mut needed.0) {
        return Ok(());
    }
    let mut islands: BTreeMap<Entity, Vec<Candidate>> = BTreeMap::new();
    for candidate @ (entity, cloth, _, _, group) in &cloths {
        let key = group.filter(|_| cloth.self_collision).map_or(entity, |(_, neighbourhood)| neighbourhood.0);
        islands.entry(key).or_default().push(candidate);
    }
    for mut island in islands.into_values() {
        island.sort_by_key(|(entity, ..)| entity.index_u32());
        let members: Vec<Entity> = island.iter().map(|(entity, ..)| *entity).collect();
        // A leader that was disabled still lists those that have gone on without it.
        let has_left = |member: Entity| !memberships.get(member).is_ok_and(|own| own.leader == members[0]);
        let is_new = island.iter().any(|(member, .., body, _)| body.is_added() || has_left(*member));
        if let Some(mut kept) = simulations.get_mut(members[0]).ok().filter(|old| old.members == members && !is_new) {
            kept.goal.self_collision = island[0].1.self_collision;
            for (piece, (_, _, fabric, ..)) in island.iter().enumerate() {
                kept.solver.set_piece_fabric(piece, fabric.0)?;
            }
            continue;
        }
        let pieces = island.iter().map(|(_, _, fabric, body, _)| (body.model.clone(), fabric.0));
        let mut simulation = Simulation::new(Solver::for_island(pieces.collect())?, members.clone());
        simulation.goal.self_collision = island[0].1.self_collision;
        simulation.label = Vec::from_iter(members.iter().map(|&it| label(it, names.get(it).ok()))).join(" or ");
        simulation.colliders_have_jumped = false;
        let mut first_particle = 0;
        for (piece, (entity, .., body, _)) in island.iter().enumerate() {
            if body.is_added() {
                simulation.solver.start_shrinking(piece);
            }
            // A cloth that meets or leaves another keeps its gusts, blends and sweeps. Its friction starts afresh.
            let old = memberships.get(*entity).ok().and_then(|own| simulations.get(own.leader).ok());
            simulation.solver.time = simulation.solver.time.max(old.map_or(0.0, |old| old.solver.time));
            simulation.colliders_have_jumped |= body.is_added() || old.is_none_or(|old| old.colliders_have_jumped);
            if let Some(old) = old.filter(|_| !body.is_added())
                && let Some(old_piece) = old.members.iter().position(|member| member == entity)
            {
                simulation.solver.go_on_blending(piece, &old.solver, old_piece);
            }
            let membership = Membership { leader: members[0], first_particle };
            commands.entity(*entity).try_remove::<Simulation>().try_insert(membership);
            first_particle += body.model.rest_positions().len();
        }
        commands.entity(members[0]).try_insert(simulation);
    }
    Ok(())
}
