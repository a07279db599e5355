//! Air inside closed cloth.

use bevy::prelude::*;

use super::Simulation;
use super::seam::IsEdited;
use crate::sim::Pressure;

/// Inflates a [`Cloth`](super::Cloth) that is closed, or that its [`ClothSeam`](super::ClothSeam)s close.
///
/// The air escapes from a part that is torn or cut. Cloth that is not closed logs an error.
///
/// ```
/// # use bevy_drape::prelude::*;
/// let ball = (Cloth::new(Fabric::RUBBER), ClothPressure::trapped(100.0));
/// ```
#[derive(Component, Clone, Copy, Debug, Default, Deref, DerefMut, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
pub struct ClothPressure(pub Pressure);

impl ClothPressure {
    /// This many pascals above the outside, as from a fan.
    pub fn constant(pascals: f32) -> Self {
        Self(Pressure::constant(pascals))
    }

    /// Filled to this many pascals, and then shut, so that it resists being squashed.
    pub fn trapped(pascals: f32) -> Self {
        Self(Pressure::trapped(pascals))
    }
}

/// A refused pressure is tried again only when it, a seam or the solver changes.
pub fn gather(
    mut simulations: Query<&mut Simulation>,
    pressures: Query<Ref<ClothPressure>>,
    seams: Query<(), IsEdited>,
) {
    for simulation in &mut simulations {
        let is_new = simulation.is_added() || !seams.is_empty();
        let Simulation { solver, members, complaints, .. } = simulation.into_inner();
        for (piece, &cloth) in members.iter().enumerate() {
            let own = pressures.get(cloth).ok();
            if is_new || own.as_ref().is_none_or(Ref::is_changed) {
                let pressure = own.map(|own| own.0).unwrap_or_default();
                solver.set_piece_pressure(piece, pressure).unwrap_or_else(|error| complaints.log(error));
            }
        }
    }
}
