//! `x′ = x + h v′` and `v′ = v + h M⁻¹ f(x′, v′)`: the forces are those at the end of the step.
//!
//! On an undamped spring each step divides the energy by `1 + h²ω²`, so the modes that are too
//! fast for the step die out where an explicit method would blow them up.

use super::newton::{self, Scheme, TooHard};
use super::{Part, Stepper};

pub(super) fn step(stepper: &mut Stepper, part: Part) -> Result<(), TooHard> {
    stepper.inertial.copy_from(&stepper.state, &stepper.lengths);
    newton::step(stepper, part, Scheme::euler(part.h))
}
