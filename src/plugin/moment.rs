//! A cloth at one moment, in far less memory than a snapshot, and in a form that outlives its entity.

use std::sync::Arc;

use bevy::prelude::*;

use super::island::neighbours::NeedsRegrouping;
use super::wearer::{Rig, Skeleton};
use super::{ClothBody, ClothReport, DrawnMesh, Membership, Positions, Simulation, Velocities};
use crate::sim::{Model, Progress};

/// Unlike a [`ClothSnapshot`](super::ClothSnapshot), it does not give the same steps again bit for bit.
pub struct ClothMoment {
    /// `None` while the cloth is whole.
    pub torn: Option<Arc<Model>>,
    /// Positions and velocities.
    pub state: [Vec<Vec3>; 2],
    progress: Progress,
}

fn damage_of(body: &ClothBody) -> Option<&Arc<Model>> {
    Some(&body.model).filter(|model| !model.origins().is_empty())
}

/// The entity with a cloth's solver, and which of its pieces the cloth is.
fn piece_of(world: &World, cloth: Entity) -> Option<(Entity, usize)> {
    let leader = world.get::<Membership>(cloth)?.leader;
    Some((leader, world.get::<Simulation>(leader)?.members.iter().position(|&member| member == cloth)?))
}

impl ClothMoment {
    /// With its particles in this `state`. `None` if the cloth has no solver yet.
    pub fn of(world: &World, cloth: Entity, state: [Vec<Vec3>; 2]) -> Option<Self> {
        let (leader, piece) = piece_of(world, cloth)?;
        let progress = world.get::<Simulation>(leader)?.solver.progress(piece);
        Some(Self { torn: damage_of(world.get(cloth)?).cloned(), state, progress })
    }

    /// Without its model, which it shares.
    pub fn heap_bytes(&self) -> usize {
        self.state.iter().map(|values| size_of_val(&values[..])).sum::<usize>() + self.progress.heap_bytes()
    }

    /// A cloth can be given tears, but cannot lose them.
    pub fn suits(&self, body: &ClothBody) -> bool {
        damage_of(body).is_none_or(|own| self.torn.as_ref().is_some_and(|torn| Arc::ptr_eq(own, torn)))
    }

    /// To a cloth of the same source, which it [suits](Self::suits). Call [`Self::resume_solver`] after the next preparation.
    pub fn give_to(&self, world: &mut World, cloth: Entity) {
        type Followers<'a> = (&'a mut Skeleton, &'a mut Rig);
        let leader = piece_of(world, cloth).map(|(leader, _)| leader);
        let mut cloths = world.query::<(&mut ClothBody, Option<Followers>, Option<&mut DrawnMesh>)>();
        let Ok((mut body, followers, drawn)) = cloths.get_mut(world, cloth) else { return };
        let [positions, velocities] = self.state.clone();
        let new_damage = self.torn.as_ref().filter(|_| damage_of(&body).is_none());
        if let Some((model, (mut skeleton, mut rig))) = new_damage.zip(followers) {
            body.follow(model);
            skeleton.follow(model);
            rig.follow(model);
        }
        (body.span, body.landmark) = (0.0, positions.first().copied().unwrap_or_default());
        drawn.into_iter().for_each(|mut drawn| drawn.start_again(&positions));
        world.entity_mut(cloth).insert((Positions(positions), Velocities(velocities), ClothReport::default()));
        if let Some(leader) = leader.filter(|_| new_damage.is_some()) {
            world.entity_mut(leader).remove::<Simulation>();
            world.insert_resource(NeedsRegrouping(true));
        }
    }

    pub fn resume_solver(&self, world: &mut World, cloth: Entity) {
        if let Some((leader, piece)) = piece_of(world, cloth)
            && let Some(mut simulation) = world.get_mut::<Simulation>(leader)
        {
            simulation.standstill = None;
            simulation.solver.resume(piece, &self.progress);
        }
    }
}
