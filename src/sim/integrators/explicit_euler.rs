//! `x += h v` and `v += h M⁻¹ f`, both from the old state.
//!
//! On an undamped spring each step multiplies the energy by `1 + h²ω²`.

use super::{Stepper, add_scaled};

pub fn step(stepper: &mut Stepper, h: f32) {
    stepper.accelerate();
    stepper.load_pins(1.0);
    let Stepper { state, accelerations: a, .. } = stepper;
    add_scaled(&mut state.x, h, &state.v);
    add_scaled(&mut state.v, h, a);
}
