//! Fans, which make a wind of their own in one place.

use bevy::prelude::*;

use super::poses::Tracker;
use super::{ClothLayers, Positions, Simulation, Velocities, label, to_vector};
use crate::sim::Fan;

/// Blows a jet of air along its entity's forward direction, −Z. The jet adds to the [`Wind`](super::Wind).
///
/// It widens and slows with distance: to half its speed after 5 radii, and to nothing after 40. [`Fan`] has the formula.
/// [`ClothLayers`] choose the cloths that feel it. Its entity's scale does not change its size.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// fn open_a_vent(mut commands: Commands) {
///     commands.spawn((ClothFan::new(8.0, 0.3), Transform::from_xyz(2.0, 0.0, 0.0).looking_to(Dir3::Y, Dir3::Z)));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
#[require(Transform)]
#[non_exhaustive]
pub struct ClothFan {
    /// Of the air as it leaves the fan, from 0 to 1,000 m/s.
    pub speed: f32,
    /// Of the jet as it leaves the fan, m.
    pub radius: f32,
}

impl ClothFan {
    /// A fan of this speed, m/s, and radius, m.
    pub fn new(speed: f32, radius: f32) -> Self {
        Self { speed, radius }
    }
}

impl Default for ClothFan {
    /// A desk fan: 5 m/s, and 20 cm in radius.
    fn default() -> Self {
        Self::new(5.0, 0.2)
    }
}

type Listed<'a> = (Entity, Ref<'a, ClothFan>, Option<&'a ClothLayers>, Option<&'a Name>);

/// Gives each simulation the jets that may reach it, so that a fan elsewhere neither wakes it nor slows its step.
pub fn gather(
    fans: Query<Listed>,
    mut simulations: Query<(&mut Simulation, Option<&ClothLayers>)>,
    cloths: Query<(&Positions, &Velocities)>,
    mut tracker: Tracker,
) {
    simulations.iter_mut().for_each(|(mut simulation, _)| simulation.inputs.goal.fans.clear());
    for (entity, fan, layers, name) in &fans {
        let Some(frame) = tracker.poses(entity).map(|poses| poses.now) else { continue };
        let forward = frame.transform_vector3(Vec3::NEG_Z).normalize_or_zero();
        let jet = Fan::new(to_vector(frame.translation.into()), to_vector(forward), fan.speed, fan.radius);
        if let Err(error) = jet.validate() {
            if fan.is_changed() {
                error!("fan {} is left out: {error}", label(entity, name));
            }
            continue;
        }
        for (mut simulation, own) in simulations.iter_mut().filter(|(it, _)| !it.is_idle() && jet.speed > 0.0) {
            let (centre, reach) = simulation.reach(&cloths, tracker.tick.seconds as f32);
            let is_felt = layers.copied().unwrap_or_default().meets(own.copied().unwrap_or_default());
            if is_felt && jet.may_reach(to_vector(centre), reach) {
                simulation.inputs.goal.fans.push(jet);
            }
        }
    }
}
