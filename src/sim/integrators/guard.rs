//! Stops a poorly solved step from creating energy.
//!
//! A step may gain the work that wind, pins, grabs, pushes, stitches, pressure and colliders put in, and a small reserve that later
//! losses refill. Past that it is split; if it may not be, its motion is scaled back, and the report says so. Ordinary motion
//! never comes near the limit; a violent drag does. Free bodies are inside this account: what they gain, the cloth must lose.

use super::{Gauges, History, Stepper};
use crate::sim::report::timed;
use crate::sim::system::System;

/// The reserve is the energy of the cloth's own weight raised by this much, m.
const RESERVE_HEIGHT: f64 = 0.05;
/// And this share of its kinetic and elastic energy, which BDF2 does not lose monotonically.
const RESERVE_SHARE: f64 = 0.05;

/// Completes `gauges` for the step just taken, and returns the most energy that it may end with, J.
pub fn allowed_energy(stepper: &mut Stepper, h: f32, before: &Gauges) -> f64 {
    let Stepper { system, state, gauges, report, .. } = stepper;
    gauges.kinematics = timed(&mut report.times.energy, || system.kinematics(state));
    let full = system.elements.totals.mass * 9.81 * RESERVE_HEIGHT
        + RESERVE_SHARE * (before.kinematics.kinetic + before.strain.energy);
    let mut allowed = before.energy() + stepper.history.reserve.min(full) + rounding_noise(system, before);
    allowed -= system.bodies.energy_gained([&stepper.history.start.state.v, &state.v]);
    if gauges.energy() > allowed {
        allowed += work_put_in(stepper, h);
    }
    allowed
}

/// Returns whether the step had to be cut.
pub fn limit_energy(stepper: &mut Stepper, allowed: f64) -> bool {
    let must_cut = stepper.gauges.energy() > allowed;
    if must_cut {
        for share in [0.8, 0.7, 0.5, 0.5, 0.25, 0.0] {
            scale_back(stepper, share);
            if stepper.gauges.energy() <= allowed {
                break;
            }
        }
    }
    stepper.history.reserve = (allowed - stepper.gauges.energy()).max(0.0);
    must_cut
}

/// How much the elastic energy can change from rounding the positions to f32, J.
pub fn rounding_noise(system: &System, gauges: &Gauges) -> f64 {
    let error = f64::from(f32::EPSILON * gauges.kinematics.reach_squared.sqrt());
    let stiffness = system.elements.totals.stiffness;
    let mean_stiffness = stiffness / system.elements.totals.springs.max(1) as f64;
    error * error * stiffness + 4.0 * error * (2.0 * mean_stiffness * gauges.strain.energy).sqrt()
}

/// At most this much came from outside, J. Each source counts only where it gives.
fn work_put_in(stepper: &mut Stepper, h: f32) -> f64 {
    let Stepper { system, state, history: History { start, .. }, contacts, .. } = stepper;
    let moved = |row: u32| state.x[row as usize] - start.state.x[row as usize];
    let given = |work: f32| f64::from(work.max(0.0));
    let (airflow, mut work) = (&system.loads.airflow, contacts.work(&state.x));
    if airflow.is_present {
        work += (0..state.v.len())
            .map(|row| given(airflow.force(row, state.v[row]).dot(airflow.wind[row]) * h))
            .sum::<f64>();
    }
    for grab in &system.loads.grabs {
        let pull = grab.force(&state.x).norm().max(grab.force(&start.state.x).norm());
        work += given(pull * moved(grab.node).norm());
    }
    work += (system.loads.stored_energy(&start.state.x) - system.loads.stored_energy(&state.x)).max(0.0);
    work += system.loads.pushes.iter().map(|push| given(push.force.dot(moved(push.node)))).sum::<f64>();
    let driven = |system: &System, row: u32| system.bodies.slide_of(row as usize).unwrap_or(moved(row));
    if system.pinned.iter().any(|&row| driven(system, row).norm_squared() > 0.0) {
        system.evaluate(state.motion(), None);
        let works = system.pinned.iter().map(|&row| given(-system.force[row as usize].dot(driven(system, row))));
        work += works.sum::<f64>();
    }
    work
}

fn scale_back(stepper: &mut Stepper, share: f32) {
    let Stepper { system, state, history: History { start, .. }, .. } = stepper;
    for row in (0..state.x.len()).filter(|&row| system.mobility[row] > 0.0) {
        state.x[row] = start.state.x[row] + (state.x[row] - start.state.x[row]) * share;
        state.v[row] = state.v[row] * share;
    }
    stepper.measure();
}
