//! What a game can read of each particle, beyond its position and velocity.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::{Membership, Positions, Simulation, to_vec3, vectors};
use crate::sim::{ClothError, Solver, Vector3};

/// Reads each particle's mass, normal and strain, in the order of [`Positions`]. All are `None` until the cloth is built.
///
/// They are worked out when asked for, at a cost like that of drawing the cloth once.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// fn creak(particles: ClothParticles, cloths: Query<Entity, With<Cloth>>) {
///     for strains in cloths.iter().filter_map(|cloth| particles.strains(cloth)) {
///         let taut = strains.iter().filter(|&&strain| strain > 0.05).count();
///         info!("{taut} particles are stretched by over 5%");
///     }
/// }
/// # bevy::ecs::system::assert_is_system(creak);
/// ```
#[derive(SystemParam)]
pub struct ClothParticles<'w, 's> {
    cloths: Query<'w, 's, (&'static Positions, &'static Membership)>,
    simulations: Query<'w, 's, &'static Simulation>,
}

impl ClothParticles<'_, '_> {
    /// kg. A particle that belongs to no face has none.
    pub fn masses(&self, cloth: Entity) -> Option<Vec<f32>> {
        self.read(cloth, |solver, _| Ok(solver.particle_masses().collect()))
    }

    /// Of unit length in world space, on the side that the simulated faces are wound towards. Zero where there is no face.
    pub fn normals(&self, cloth: Entity) -> Option<Vec<Vec3>> {
        Some(self.read(cloth, Solver::particle_normals)?.into_iter().map(to_vec3).collect())
    }

    /// The share by which the most stretched thread at each is longer than at rest, or 0 where all are slack.
    pub fn strains(&self, cloth: Entity) -> Option<Vec<f32>> {
        self.read(cloth, Solver::particle_strains)
    }

    /// The cloth's part of what its island's solver gives.
    fn read<T>(
        &self,
        cloth: Entity,
        read: impl FnOnce(&Solver, &[Vector3<f32>]) -> Result<Vec<T>, ClothError>,
    ) -> Option<Vec<T>> {
        let (positions, &Membership { leader, first_particle }) = self.cloths.get(cloth).ok()?;
        let (solver, own) =
            (&self.simulations.get(leader).ok()?.solver, first_particle..first_particle + positions.len());
        let mut island = vec![Vector3::zeros(); solver.particle_masses().len()];
        island.get_mut(own.clone())?.copy_from_slice(vectors(positions));
        Some(read(solver, &island).ok()?.drain(own).collect())
    }
}
