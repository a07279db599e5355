//! Where a cloth is between two of its steps.

use bevy::prelude::*;

use crate::plugin::ClothBody;

impl ClothBody {
    /// The particles one tick behind the clock, a moment whose neighbouring states are both known.
    pub(crate) fn interpolate(&self, positions: &[Vec3], clock: &Time<Fixed>) -> impl Iterator<Item = Vec3> {
        self.before_tick_end(positions, until_next_tick(clock))
    }

    /// The particles this many seconds before the end of the latest tick.
    pub(crate) fn before_tick_end(&self, positions: &[Vec3], seconds: f64) -> impl Iterator<Item = Vec3> {
        let (before, back) = self.way_back(seconds);
        positions
            .iter()
            .enumerate()
            .map(move |(index, &now)| before.get(index).map_or(now, |&then| now + (then - now) * back))
    }

    /// The previous positions, if any, and the share of the way back to them that such a moment lies.
    pub(super) fn way_back(&self, seconds: f64) -> (&[Vec3], f32) {
        if self.span > 0.0 {
            (&self.previous, ((seconds + self.lead) / self.span).clamp(0.0, 1.0) as f32)
        } else {
            (&[], 0.0)
        }
    }
}

pub fn until_next_tick(clock: &Time<Fixed>) -> f64 {
    clock.timestep().as_secs_f64() - clock.overstep().as_secs_f64()
}
