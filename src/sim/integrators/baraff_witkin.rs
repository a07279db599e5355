//! Implicit Euler, linearised once at the old state (Baraff and Witkin, 1998):
//!
//! `(M − h ∂f/∂v − h² ∂f/∂x) Δv = h (f + h ∂f/∂x v)`, then `Δx = h (v + Δv)`.
//!
//! There is no line search and no guard, as in the paper.

use super::linear_solver::Aim;
use super::newton::LEAST_LEEWAY;
use super::{LinearSolver, Stepper, add_scaled, coupling};
use crate::sim::forces::Weights;
use crate::sim::linear::Vec3a;
use crate::sim::report::{Outcome, timed};

pub fn step(stepper: &mut Stepper, h: f32) {
    let Stepper { system, state, contacts, trial, linear: LinearSolver { rhs, .. }, report, .. } = stepper;
    timed(&mut report.times.assembly, || {
        system.update_drag(state);
        system.evaluate(state.motion(), Some(Weights::STIFFNESS));
        system.matrix.multiply(&state.v, rhs);
        system.loads.chambers.iter().for_each(|chamber| _ = chamber.add_product(1.0, &state.v, rhs, |_| true));
        rhs.iter_mut().zip(&system.force).for_each(|(rhs, &force)| *rhs = (force - *rhs * h) * h);
        system.evaluate(state.motion(), Some(Weights::implicit(h)));
    });
    system.ties.reset(&mut system.bodies, h);
    if contacts.is_on() {
        // A contact's force is linear in `x`, so its `f + h ∂f/∂x v` is its force where the cloth would coast to.
        timed(&mut report.times.contact, || {
            // There is no second solve for contacts found late, so they are looked for where it would fall to.
            for (row, x) in trial.x.iter_mut().enumerate() {
                let fall = if system.mobility[row] > 0.0 { system.loads.gravity * h } else { Vec3a::ZERO };
                *x = state.x[row] + (state.v[row] + fall) * h;
            }
            coupling::detect_falling(system, contacts, &trial.x);
            trial.x.copy_from_slice(&state.x);
            add_scaled(&mut trial.x, h, &state.v);
            system.force.fill(Vec3a::ZERO);
            contacts.assemble(system, &trial.x, h);
            add_scaled(rhs, h, &system.force);
        });
    }
    let Stepper { system, state, contacts, linear, history, settings, report, .. } = stepper;
    linear.delta.copy_from_slice(&history.last_change);
    // The contacts' large right-hand side would hide the error in a body's motion.
    let leeway = if system.ties.is_empty() { 1.0 } else { LEAST_LEEWAY };
    linear.solve(system, (settings, h), Aim::Solve { leeway }, report);
    coupling::move_bodies(system, contacts, 1.0);
    coupling::aim_riders(system, &state.v, &mut linear.delta, 1.0);
    history.last_change.copy_from_slice(&linear.delta);
    add_scaled(&mut state.v, 1.0, &linear.delta);
    add_scaled(&mut state.x, h, &state.v);
    coupling::end_solve(stepper, h);
    let was_caught = stepper.touch(|contacts, system, state| {
        contacts.update(system, &state.x, 1);
        let was_caught = contacts.resolve_impact_zones(system, state);
        contacts.finish(&state.x);
        was_caught
    });
    if was_caught {
        stepper.report.note(Outcome::Limited);
    }
}
