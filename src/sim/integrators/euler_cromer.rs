//! `v += h M⁻¹ f`, then `x += h v` with the new `v`.
//!
//! Explicit Euler's two lines swapped. The step now keeps areas in the `(x, v)` plane, so the
//! energy stays bounded while `hω < 2`, though the phase drifts.

use super::{Stepper, add_scaled};

pub fn step(stepper: &mut Stepper, h: f32) {
    stepper.accelerate();
    stepper.load_pins(1.0);
    let Stepper { state, accelerations: a, .. } = stepper;
    add_scaled(&mut state.v, h, a);
    add_scaled(&mut state.x, h, &state.v);
}
