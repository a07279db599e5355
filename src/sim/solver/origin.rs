//! Follows a shift of the world's origin, which must not count as an edit of the state.

use nalgebra::Vector3;

use super::{NO_ROW, Solver};
use crate::sim::linear::Vec3a;

impl Solver {
    /// Everything in the world, gusts included, has been moved by `offset`.
    pub(crate) fn shift_origin(&mut self, offset: Vector3<f32>) {
        self.origin += offset.into();
        self.world_shift += offset.into();
    }

    /// Takes the rounding out of `positions`, which are the particles from `first` on and have been moved by `offset`.
    ///
    /// One that differs from the solver's own by more than rounding has been edited, and is left as it is.
    pub(crate) fn match_shifted(&self, first: usize, positions: &mut [Vector3<f32>], offset: Vector3<f32>) {
        for (&row, position) in self.rows.iter().skip(first).zip(positions).filter(|(row, _)| **row != NO_ROW) {
            let own: Vec3a = self.stepper.state.x[row as usize] + self.origin;
            let own = Vector3::from(own);
            if (own - *position).amax() <= 4.0 * f32::EPSILON * (own.amax() + offset.amax()) {
                *position = own;
            }
        }
    }
}
