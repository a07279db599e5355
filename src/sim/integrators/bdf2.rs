//! Backward differences of second order: `y′ = (4 y − y₋)/3 + ⅔ h ẏ′`, for `y` both `x` and `v`.
//!
//! That is an implicit Euler step of length `⅔ h` from a state extrapolated by a third of the last
//! step. With no last step of the same length it takes an Euler step. So it does with free bodies, which keep no history.

use std::ops::{Add, Mul, Sub};

use super::newton::{self, Scheme, TooHard};
use super::{History, Part, Stepper, implicit_euler};

/// With one Newton iteration the method gains energy.
const NEWTON_ITERATIONS: u32 = 2;

pub(super) fn step(stepper: &mut Stepper, part @ Part { h, .. }: Part) -> Result<(), TooHard> {
    if stepper.history.last_step != Some(h) || !stepper.system.bodies.is_empty() {
        return implicit_euler::step(stepper, part);
    }
    let Stepper { system, state, lengths, history: History { earlier, .. }, inertial, .. } = stepper;
    extrapolate(&mut inertial.state.x, &state.x, &earlier.state.x);
    extrapolate(&mut inertial.state.v, &state.v, &earlier.state.v);
    extrapolate(&mut inertial.lengths, lengths, &earlier.lengths);
    for row in system.pinned.iter().map(|&row| row as usize) {
        inertial.state.x[row] = state.x[row] + state.v[row] * (h / 3.0);
    }
    newton::step(stepper, part, Scheme { tau: h * 2.0 / 3.0, least_iterations: NEWTON_ITERATIONS })
}

fn extrapolate<T>(out: &mut [T], now: &[T], before: &[T])
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
{
    for ((out, &now), &before) in out.iter_mut().zip(now).zip(before) {
        *out = now + (now - before) * (1.0 / 3.0);
    }
}
