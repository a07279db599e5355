//! The 1-D spring, as an entity that the cloth's own systems step.

use bevy::math::Affine3A;
use bevy::prelude::*;

use super::island::{Membership, Simulation};
use super::mesh::Source;
use super::wearer::limits::Attachment;
use super::wearer::{Rig, Skinning};
use super::{ClothBody, ClothReport, Pin, Positions, Velocities};
use crate::sim::{Oscillator, Solver};

/// Particle 0 is pinned at the origin, and particle 1 moves along X. `None` if the oscillator is out of range.
pub fn spawn_oscillator(world: &mut World, oscillator: Oscillator, x0: f32, v0: f32) -> Option<EntityWorldMut<'_>> {
    let solver = Solver::for_oscillator(oscillator).ok()?;
    let (body, along_x) = (ClothBody::new(solver.model().clone()), |bob: f32| vec![Vec3::ZERO, Vec3::X * bob]);
    let state = (Positions(along_x(x0)), Velocities(along_x(v0)), ClothReport::default());
    let mut entity = world.spawn((state, Transform::default(), children![Pin::vertices([0])]));
    let (id, source) = (entity.id(), Source { points: body.rest().to_vec(), ..default() });
    let skeleton = Skinning::read(id, &source, None).ok()?.skeleton(&body, &Affine3A::IDENTITY);
    let island = (Simulation::new(solver, vec![id]), Membership { leader: id, first_particle: 0 });
    entity.insert((body, source, skeleton, Rig::default(), Attachment::default(), island));
    Some(entity)
}
