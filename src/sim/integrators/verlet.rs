//! Velocity Verlet: `x += h v + ½ h² a`, then `v += ½ h (a + a′)` with `a′` at the new `x`.
//!
//! Damping and air depend on the new velocity too, so `a′` is taken at the prediction `v + h a`,
//! which keeps the second order. Each step's `a′` is the next one's `a`.

use super::{Stepper, add_scaled};

pub fn step(stepper: &mut Stepper, h: f32) {
    if stepper.history.last_step.replace(h).is_none() {
        stepper.accelerate();
    }
    stepper.load_pins(0.5);
    let Stepper { state, accelerations: a, .. } = stepper;
    add_scaled(&mut state.v, h / 2.0, a);
    add_scaled(&mut state.x, h, &state.v);
    stepper.trial.v.copy_from_slice(&state.v);
    add_scaled(&mut state.v, h / 2.0, a);

    stepper.accelerate();
    stepper.load_pins(0.5);
    stepper.state.v.copy_from_slice(&stepper.trial.v);
    add_scaled(&mut stepper.state.v, h / 2.0, &stepper.accelerations);
}
