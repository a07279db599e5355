//! Backward differences of second order: `y′ = (4 y − y₋)/3 + ⅔ h ẏ′`, for `y` both `x` and `v`.
//!
//! That is an implicit Euler step of length `⅔ h` from a state extrapolated by a third of the last
//! step. With no last step of the same length, it takes an Euler step.

use super::{Stepper, implicit_euler, newton};
use std::ops::{Add, Mul, Sub};

/// With one Newton iteration the method gains energy.
const NEWTON_ITERATIONS: u32 = 2;

pub fn step(stepper: &mut Stepper, h: f32) {
    if stepper.history != Some(h) {
        return implicit_euler::step(stepper, h);
    }
    let Stepper { system, state, lengths, earlier, inertial, .. } = stepper;
    extrapolate(&mut inertial.state.x, &state.x, &earlier.state.x);
    extrapolate(&mut inertial.state.v, &state.v, &earlier.state.v);
    extrapolate(&mut inertial.lengths, lengths, &earlier.lengths);
    for row in system.pinned.iter().map(|&row| row as usize) {
        inertial.state.x[row] = state.x[row] + state.v[row] * (h / 3.0);
    }
    newton::step(stepper, h, h * 2.0 / 3.0, NEWTON_ITERATIONS);
}

fn extrapolate<T>(out: &mut [T], now: &[T], before: &[T])
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
{
    for ((out, &now), &before) in out.iter_mut().zip(now).zip(before) {
        *out = now + (now - before) * (1.0 / 3.0);
    }
}
