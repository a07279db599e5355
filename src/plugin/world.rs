//! What all cloths share: gravity, the air, and the default solver.

use bevy::prelude::*;

use super::{Simulation, to_vector};
use crate::sim::{Air, SolverSettings};

/// The acceleration of free fall for cloth, m/s².
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct ClothGravity(pub Vec3);

impl Default for ClothGravity {
    fn default() -> Self {
        Self(Vec3::NEG_Y * 9.81)
    }
}

/// The air that every cloth moves through.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wind {
    /// m/s
    pub velocity: Vec3,
    /// Turbulence, as a share of the wind's speed. About 0.3 makes a flag flutter.
    pub gusts: f32,
    /// kg/m³; 0 is a vacuum.
    pub air_density: f32,
}

impl Wind {
    /// A steady wind at sea level.
    pub fn new(velocity: Vec3) -> Self {
        Self { velocity, gusts: 0.0, air_density: Air::default().density }
    }

    pub(crate) fn air(&self) -> Air {
        Air { density: self.air_density, wind: to_vector(self.velocity), gusts: self.gusts }
    }

    /// Sets [`Self::gusts`].
    #[must_use]
    pub fn with_gusts(self, gusts: f32) -> Self {
        Self { gusts, ..self }
    }
}

impl Default for Wind {
    fn default() -> Self {
        Self::new(Vec3::ZERO)
    }
}

/// One cloth's solver, in place of the [`DefaultClothSolver`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ClothSolver {
    /// The method, its substeps and its linear solver.
    pub settings: SolverSettings,
    /// Steps a second, from 1 to 100,000. `None` takes one step for each tick of the fixed clock.
    pub rate: Option<f32>,
}

impl ClothSolver {
    /// These settings, at the rate of the fixed clock.
    pub fn new(settings: SolverSettings) -> Self {
        Self { settings, rate: None }
    }
}

/// The solver of every cloth that has no [`ClothSolver`].
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
pub struct DefaultClothSolver(pub ClothSolver);

pub fn gather(
    gravity: Res<ClothGravity>,
    wind: Res<Wind>,
    default: Res<DefaultClothSolver>,
    mut simulations: Query<(&mut Simulation, Option<&ClothSolver>)>,
) {
    for (mut simulation, own) in &mut simulations {
        simulation.choice = *own.unwrap_or(&default);
        simulation.goal.gravity = to_vector(gravity.0);
        simulation.goal.air = wind.air();
    }
}
