//! What all cloths share: gravity, the air, and the default solver.

use bevy::prelude::*;

use super::to_vector;
use crate::sim::{Air, SolverSettings, USUAL_STRETCH_GOAL};

/// The acceleration of free fall for cloth, m/s².
#[derive(Resource, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Resource, Default)]
pub struct ClothGravity(pub Vec3);

impl Default for ClothGravity {
    fn default() -> Self {
        Self(Vec3::NEG_Y * 9.81)
    }
}

/// The air that cloth moves through, unless it has a [`ClothWind`].
#[derive(Resource, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Resource, Default)]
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

/// One cloth's air, in place of the [`Wind`] resource. `ClothWind::default()` is a calm, as for a curtain indoors.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
pub struct ClothWind(pub Wind);

/// One cloth's solver, in place of the [`DefaultClothSolver`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct ClothSolver {
    /// The method, its substeps and its linear solver.
    pub settings: SolverSettings,
    /// Steps a second, from 1 to 100,000. `None` takes one step for each tick of the fixed clock.
    pub rate: Option<f32>,
    /// The false stretch that a step may have, as a share. One with more is [split](SolverSettings::max_splits).
    ///
    /// A long step falsely stretches threads that turn fast, as at a cracking hem or a jerked collar. What the fabric
    /// really gives does not count. The default is 0.03, and infinity allows any. Only implicit Euler and BDF2 use it.
    pub stretch_goal: f32,
}

impl ClothSolver {
    /// These settings, at the rate of the fixed clock.
    pub fn new(settings: SolverSettings) -> Self {
        Self { settings, rate: None, stretch_goal: USUAL_STRETCH_GOAL }
    }
}

impl Default for ClothSolver {
    fn default() -> Self {
        Self::new(default())
    }
}

/// The solver of every cloth that has no [`ClothSolver`].
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Resource, Default)]
pub struct DefaultClothSolver(pub ClothSolver);
