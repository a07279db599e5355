//! Gives cloths their solvers: one each, or one between all that collide with each other.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::{Cloth, ClothBody, ClothReport, ClothSolver, label};
use crate::sim::{ClothError, Fabric, Outcome, Solver, Surroundings, Vector3};

/// Cloths with the same number, and with [`Cloth::self_collision`] on, collide with each other.
///
/// They are solved as one, and so share the solver settings, wind, layers and motion of one of them. Give them the same.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect)]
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
    last_error: Option<ClothError>,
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
        let choice = ClothSolver::default();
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
            last_error: None,
        }
    }

    /// The components of something that is not cloth, and is stepped alone.
    pub fn bundle(solver: Solver, entity: Entity) -> impl Bundle {
        (Self::new(solver, vec![entity]), Membership { leader: entity, first_particle: 0 })
    }

    /// Logs an error unless it is the same as the last, since it will come again at every step.
    pub fn complain(&mut self, error: ClothError) {
        if self.last_error.as_ref() != Some(&error) {
            error!("cloth {}: {error}", self.members[0]);
            self.last_error = Some(error);
        }
    }
}

/// Set when the islands may no longer be right. A resource, since a frame may pass with no fixed tick to see an event.
#[derive(Resource, Default)]
pub struct NeedsRegrouping(bool);

/// The latest of a cloth's fabrics that was not refused.
#[derive(Component)]
pub struct SoundFabric(Fabric);

pub fn notice_removal(_: On<Remove, (ClothBody, ClothGroup)>, mut needed: ResMut<NeedsRegrouping>) {
    needed.0 = true;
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

type Candidate<'a> = (Entity, &'a Cloth, &'a SoundFabric, Ref<'a, ClothBody>, Option<&'a ClothGroup>);

/// An island whose members are the same keeps its solver, and only takes up their fabrics.
pub fn regroup(
    mut commands: Commands,
    cloths: Query<Candidate>,
    mut simulations: Query<&mut Simulation>,
    mut needed: ResMut<NeedsRegrouping>,
) -> Result {
    if !std::mem::take(&mut needed.0) {
        return Ok(());
    }
    let mut islands: BTreeMap<Result<ClothGroup, Entity>, Vec<Candidate>> = BTreeMap::new();
    for candidate @ (entity, cloth, _, _, group) in &cloths {
        let key = group.copied().filter(|_| cloth.self_collision).ok_or(entity);
        islands.entry(key).or_default().push(candidate);
    }
    for mut island in islands.into_values() {
        island.sort_by_key(|(entity, ..)| entity.index_u32());
        let members: Vec<Entity> = island.iter().map(|(entity, ..)| *entity).collect();
        let is_new = island.iter().any(|(.., body, _)| body.is_added());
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
        let mut first_particle = 0;
        for (entity, .., body, _) in &island {
            let membership = Membership { leader: members[0], first_particle };
            commands.entity(*entity).try_remove::<Simulation>().try_insert(membership);
            first_particle += body.model.rest_positions().len();
        }
        commands.entity(members[0]).try_insert(simulation);
    }
    Ok(())
}
