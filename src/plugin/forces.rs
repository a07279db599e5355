//! Forces and impulses from a game's own systems.

use bevy::prelude::*;

use super::clock::Tick;
use super::{ClothBody, Membership, Simulation, to_vector};
use crate::sim::check_range;

/// The greatest impulse that is accepted, N·s.
const MOST_IMPULSE: f32 = 1e6;

/// Pushes a cloth. Every [`Cloth`](super::Cloth) has this.
///
/// A force acts for the next tick, so apply it from `FixedUpdate`. An impulse may come from any
/// schedule. Both go into the solve with the cloth's own forces, and vectors are in world space.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// fn updraught(mut cloths: Query<&mut ClothForces>) {
///     cloths.iter_mut().for_each(|mut forces| forces.apply_force(Vec3::Y * 2.0));
/// }
/// # bevy::ecs::system::assert_is_system(updraught);
/// ```
#[derive(Component, Clone, Debug, Default, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
pub struct ClothForces {
    /// Each with its source vertex, or `None` for the whole cloth.
    #[reflect(ignore)]
    forces: Vec<(Option<usize>, Vec3)>,
    #[reflect(ignore)]
    impulses: Vec<(Option<usize>, Vec3)>,
}

impl ClothForces {
    /// A force on the whole cloth, shared out by mass, N.
    pub fn apply_force(&mut self, force: Vec3) {
        self.forces.push((None, force));
    }

    /// A force on one source vertex, N.
    pub fn apply_force_at(&mut self, vertex: usize, force: Vec3) {
        self.forces.push((Some(vertex), force));
    }

    /// An impulse on the whole cloth, shared out by mass, N·s.
    pub fn apply_impulse(&mut self, impulse: Vec3) {
        self.impulses.push((None, impulse));
    }

    /// An impulse on one source vertex, N·s.
    pub fn apply_impulse_at(&mut self, vertex: usize, impulse: Vec3) {
        self.impulses.push((Some(vertex), impulse));
    }
}

/// Hands everything on as impulses, since a cloth with its own rate may not step in this tick.
pub fn gather(
    tick: Res<Tick>,
    mut cloths: Query<(&mut ClothForces, Option<(&Membership, &ClothBody)>)>,
    mut simulations: Query<&mut Simulation>,
) {
    for (mut asked, built) in &mut cloths {
        if tick.seconds == 0.0 || (asked.forces.is_empty() && asked.impulses.is_empty()) {
            continue;
        }
        let ClothForces { forces, impulses } = &mut *asked;
        let all =
            forces.drain(..).map(|(vertex, force)| (vertex, force * tick.seconds as f32)).chain(impulses.drain(..));
        let Some((membership, body)) = built else { continue };
        let Ok(mut simulation) = simulations.get_mut(membership.leader) else { continue };
        if simulation.is_frozen() {
            continue;
        }
        let (first, mut on_whole) = (membership.first_particle, Vec3::ZERO);
        for (vertex, impulse) in all {
            let particle = vertex.map(|vertex| body.find_particle(vertex)).transpose();
            match check_range("an impulse", impulse.length(), 0.0, MOST_IMPULSE).and(particle) {
                Ok(Some(particle)) => simulation.inputs.impulses.push((first + particle, to_vector(impulse))),
                Ok(None) => on_whole += impulse,
                Err(error) => simulation.complaints.log(error),
            }
        }
        if on_whole != Vec3::ZERO {
            let Simulation { solver, inputs, .. } = &mut *simulation;
            let masses = solver.particle_masses().skip(first).take(body.rest().len());
            let per_mass = to_vector(on_whole / masses.clone().map(f64::from).sum::<f64>() as f32);
            inputs.impulses.extend((first..).zip(masses.map(|mass| per_mass * mass)));
        }
    }
}

/// A force that is applied in every frame of a pause must not add up to one blow.
pub fn forget_in_pause(clock: Option<Res<Time<Virtual>>>, mut cloths: Query<&mut ClothForces>) {
    if clock.is_some_and(|clock| clock.delta().is_zero()) {
        cloths.iter_mut().filter(|asked| !asked.forces.is_empty()).for_each(|mut asked| asked.forces.clear());
    }
}
