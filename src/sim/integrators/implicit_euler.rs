//! `x′ = x + h v′` and `v′ = v + h M⁻¹ f(x′, v′)`: the forces are those at the end of the step.
//!
//! On an undamped spring each step divides the energy by `1 + h²ω²`, so the modes that are too
//! fast for the step die out where an explicit method would blow them up.

use super::{Stepper, newton};

pub fn step(stepper: &mut Stepper, h: f32) {
    stepper.inertial.state.copy_from(&stepper.state);
    stepper.inertial.lengths.copy_from_slice(&stepper.lengths);
    newton::step(stepper, h, h, 1);
}
