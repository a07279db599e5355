//! How often an island steps.

use bevy::prelude::*;

/// How much of a cloth's motion is simulated, from least to most. A [`ClothLod`](crate::plugin::ClothLod) chooses it,
/// and writes it here in every tick.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
#[non_exhaustive]
pub enum ClothDetail {
    /// None. It goes along with what holds it, feels nothing, and reports `Outcome::Frozen`.
    Frozen,
    /// It takes fewer, longer steps.
    Reduced,
    /// As with no level of detail.
    #[default]
    Full,
}

#[derive(Clone)]
pub struct Pace {
    pub detail: ClothDetail,
    /// How many of its usual steps it takes as one.
    pub interval: u32,
    /// With no rate of its own: how many more ticks its latest step has covered.
    pub ticks_ahead: u32,
    /// The ticks that its next step spans, if that is cut short so that the later ones fall on quiet ticks.
    pub short_step: Option<u32>,
    /// The period, in ticks, at which its steps were last staggered against those of other islands.
    pub staggered_for: u32,
}

impl Default for Pace {
    fn default() -> Self {
        Self { detail: ClothDetail::Full, interval: 1, ticks_ahead: 0, short_step: None, staggered_for: 1 }
    }
}
