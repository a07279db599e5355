//! Gives cloths their solvers: one each, or one between all that collide with each other.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::{Cloth, ClothBody, ClothSolver, label};
use crate::sim::{ClothError, Solver, Surroundings};

/// Cloths collide only within a group. The sandbox's copies of a scene overlap, and each has its own.
#[derive(Component, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct CollisionGroup(pub usize);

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
    /// The choice under which it diverged.
    pub halted_under: Option<ClothSolver>,
    /// Held still from outside, whatever is written to its positions.
    pub is_frozen: bool,
    /// Whether a report has been written yet.
    pub has_reported: bool,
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
            halted_under: None,
            is_frozen: false,
            has_reported: false,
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

type Candidate<'a> = (Entity, Ref<'a, Cloth>, Ref<'a, ClothBody>, Option<&'a CollisionGroup>, Option<&'a Name>);

pub fn regroup(
    mut commands: Commands,
    cloths: Query<Candidate>,
    mut simulations: Query<&mut Simulation>,
    mut removed: RemovedComponents<ClothBody>,
) {
    let was_removed = removed.read().count() > 0;
    if !was_removed && !cloths.iter().any(|(_, cloth, body, ..)| cloth.is_changed() || body.is_added()) {
        return;
    }
    let mut islands: BTreeMap<Result<CollisionGroup, Entity>, Vec<Candidate>> = BTreeMap::new();
    for candidate in &cloths {
        let (entity, cloth, _, group, name) = &candidate;
        if let Err(error) = cloth.fabric.validate() {
            if cloth.is_changed() || candidate.2.is_added() {
                error!("cloth {}: {error}", label(*entity, *name));
            }
            if simulations.iter().all(|simulation| !simulation.members.contains(entity)) {
                continue;
            }
        }
        let key = if cloth.self_collision { Ok(group.copied().unwrap_or_default()) } else { Err(*entity) };
        islands.entry(key).or_default().push(candidate);
    }
    for (key, mut island) in islands {
        island.sort_by_key(|(entity, ..)| entity.index_u32());
        let members: Vec<Entity> = island.iter().map(|(entity, ..)| *entity).collect();
        let is_new = island.iter().any(|(_, _, body, ..)| body.is_added());
        if let Some(mut simulation) =
            simulations.get_mut(members[0]).ok().filter(|old| old.members == members && !is_new)
        {
            simulation.goal.self_collision = key.is_ok();
            continue;
        }
        let pieces = island.iter().map(|(_, cloth, body, ..)| (body.model.clone(), cloth.fabric));
        let solver = Solver::for_island(pieces.collect());
        let mut first_particle = 0;
        for (entity, _, body, ..) in &island {
            commands
                .entity(*entity)
                .try_remove::<Simulation>()
                .try_insert(Membership { leader: members[0], first_particle });
            first_particle += body.model.rest_positions().len();
        }
        if let Ok(solver) = solver {
            let mut simulation = Simulation::new(solver, members.clone());
            simulation.goal.self_collision = key.is_ok();
            commands.entity(members[0]).try_insert(simulation);
        }
    }
}

pub fn follow_fabrics(
    cloths: Query<(Entity, &Cloth, &Membership), Changed<Cloth>>,
    mut simulations: Query<&mut Simulation>,
) {
    for (entity, cloth, membership) in &cloths {
        if let Ok(mut simulation) = simulations.get_mut(membership.leader)
            && let Some(piece) = simulation.members.iter().position(|&member| member == entity)
        {
            // `regroup` has reported a fabric that is refused; the cloth keeps its last good one.
            let _ = simulation.solver.set_piece_fabric(piece, cloth.fabric);
        }
    }
}
