//! Implicit Euler, linearised once at the old state (Baraff and Witkin, 1998):
//!
//! `(M − h ∂f/∂v − h² ∂f/∂x) Δv = h (f + h ∂f/∂x v)`, then `Δx = h (v + Δv)`.
//!
//! There is no line search and no guard, as in the paper.

use super::{Stepper, add_scaled};
use crate::sim::forces::Weights;
use crate::sim::report::timed;

pub fn step(stepper: &mut Stepper, h: f32) {
    let Stepper { system, state, rhs, report, .. } = stepper;
    timed(&mut report.times.assembly, || {
        system.update_drag(state);
        system.evaluate(state.motion(), Some(Weights::STIFFNESS));
        system.matrix.multiply(&state.v, rhs);
        rhs.iter_mut().zip(&system.force).for_each(|(rhs, &force)| *rhs = (force - *rhs * h) * h);
        system.evaluate(state.motion(), Some(Weights::implicit(h)));
    });
    stepper.delta.copy_from_slice(&stepper.last_change);
    stepper.solve();
    let Stepper { state, delta, last_change, .. } = stepper;
    last_change.copy_from_slice(delta);
    add_scaled(&mut state.v, 1.0, delta);
    add_scaled(&mut state.x, h, &state.v);
}
