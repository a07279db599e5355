//! Gives cloths their solvers: one each, or one between all that may touch each other or are sewn together.

use std::collections::BTreeMap;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::prelude::*;

use super::neighbours::{NeedsRegrouping, Neighbourhood};
use super::{ClothGroup, Membership, Simulation};
use crate::plugin::{
    Backstop, Cloth, ClothBody, ClothGravity, ClothPull, ClothReport, ClothSeam, ClothSolver, ClothWind,
    DefaultClothSolver, MaxDistance, Wind, label, to_vector,
};
use crate::sim::{Fabric, Outcome, Solver};

/// The latest of a cloth's fabrics that was not refused.
#[derive(Component)]
pub struct SoundFabric(Fabric);

/// A solver for the cloth alone, which was built in the background.
#[derive(Component)]
pub struct PreparedSolver(pub Option<Solver>);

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

type Settings<'a> = (&'a mut Cloth, Option<&'a mut MaxDistance>, Option<&'a mut Backstop>, Option<&'a mut ClothPull>);

/// Edits that were made while a cloth was disabled have been seen by no system.
pub fn notice_enabling(enabled: On<Remove, Disabled>, mut cloths: Query<Settings, Allow<Disabled>>) {
    if let Ok((mut cloth, distance, backstop, pull)) = cloths.get_mut(enabled.entity) {
        cloth.set_changed();
        distance.into_iter().for_each(|mut distance| distance.set_changed());
        backstop.into_iter().for_each(|mut backstop| backstop.set_changed());
        pull.into_iter().for_each(|mut pull| pull.set_changed());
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
    seams: Query<(&ClothSeam, &ChildOf)>,
    (mut simulations, mut prepared): (Query<&mut Simulation>, Query<&mut PreparedSolver>),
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
    for (seam, child_of) in &seams {
        let key_of =
            |cloth: Entity| islands.iter().find(|(_, island)| island.iter().any(|it| it.0 == cloth)).map(|it| *it.0);
        if let [Some(kept), Some(joined)] = seam.cloths(child_of).map(key_of) {
            let sewn_on = islands.remove(&joined).unwrap_or_default();
            islands.entry(kept).or_default().extend(sewn_on);
        }
    }
    for mut island in islands.into_values() {
        island.sort_by_key(|(entity, ..)| entity.index_u32());
        let members: Vec<Entity> = island.iter().map(|(entity, ..)| *entity).collect();
        let layers = island.iter().map(|(_, cloth, ..)| cloth.layer);
        // A leader that was disabled still lists those that have gone on without it.
        let has_left = |member: Entity| !memberships.get(member).is_ok_and(|own| own.leader == members[0]);
        let is_new = island.iter().any(|(member, .., body, _)| body.is_added() || has_left(*member));
        if let Some(mut kept) = simulations.get_mut(members[0]).ok().filter(|old| old.members == members && !is_new) {
            kept.inputs.goal.self_collision = island[0].1.self_collision;
            kept.solver.set_layers(layers);
            for (piece, (_, _, fabric, ..)) in island.iter().enumerate() {
                kept.solver.set_piece_fabric(piece, fabric.0)?;
            }
            continue;
        }
        let pieces = island.iter().map(|(_, _, fabric, body, _)| (body.model.clone(), fabric.0));
        let solver = match prepared.get_mut(members[0]).ok().and_then(|mut it| it.0.take()) {
            Some(mut solver) if members.len() == 1 => solver.set_fabric(island[0].2.0).map(|()| solver)?,
            _ => Solver::for_island(pieces.collect())?,
        };
        let mut simulation = Simulation::new(solver, members.clone());
        simulation.inputs.goal.self_collision = island[0].1.self_collision;
        simulation.solver.set_layers(layers);
        simulation.complaints.label =
            Vec::from_iter(members.iter().map(|&it| label(it, names.get(it).ok()))).join(" or ");
        let earlier = |member: Entity| memberships.get(member).ok().and_then(|own| simulations.get(own.leader).ok());
        // Cloths that had diverged together stay halted when they part.
        let halts =
            island.iter().map(|(member, .., body, _)| earlier(*member).filter(|_| !body.is_added())?.standstill);
        simulation.standstill = halts.reduce(Option::and).flatten();
        simulation.inputs.colliders_have_jumped = false;
        let mut first_particle = 0;
        for (piece, (entity, .., body, _)) in island.iter().enumerate() {
            if body.is_added() && !body.is_resumed {
                simulation.solver.start_afresh(piece);
            }
            // A cloth that meets or leaves another keeps its gusts, blends and sweeps. Its friction starts afresh.
            let old = earlier(*entity);
            simulation.solver.time = simulation.solver.time.max(old.map_or(0.0, |old| old.solver.time));
            simulation.inputs.colliders_have_jumped |=
                body.is_added() || old.is_none_or(|old| old.inputs.colliders_have_jumped);
            if let Some(old) = old.filter(|_| !body.is_added())
                && let Some(old_piece) = old.members.iter().position(|member| member == entity)
            {
                simulation.solver.go_on_from(piece, &old.solver, old_piece);
            }
            let membership = Membership { leader: members[0], first_particle };
            commands.entity(*entity).try_remove::<(Simulation, PreparedSolver)>().try_insert(membership);
            first_particle += body.model.rest_positions().len();
        }
        commands.entity(members[0]).try_insert(simulation);
    }
    Ok(())
}

/// A game may have removed the resource.
fn or_default<T: Resource + Copy + Default>(resource: Option<Res<T>>) -> T {
    resource.as_deref().copied().unwrap_or_default()
}

/// Gives each island the solver settings, gravity and air of its first cloth.
pub fn gather_settings(
    gravity: Option<Res<ClothGravity>>,
    wind: Option<Res<Wind>>,
    default: Option<Res<DefaultClothSolver>>,
    mut simulations: Query<(&mut Simulation, Option<&ClothSolver>, Option<&ClothWind>)>,
) {
    let (gravity, wind, default) = (or_default(gravity), or_default(wind), or_default(default));
    for (mut simulation, own, own_wind) in &mut simulations {
        let choice = *own.unwrap_or(&default);
        simulation.choice = choice;
        simulation.solver.stretch_goal = choice.stretch_goal;
        simulation.inputs.goal.gravity = to_vector(gravity.0);
        simulation.inputs.goal.air = own_wind.map_or(&wind, |own| own).air();
    }
}
