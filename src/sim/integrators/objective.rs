//! The function that an implicit step minimises: `Φ(v) = ½ |v − v̂|²_M + energy(x̂ + τ v) + dissipation`.

use super::{Stepper, coupling, guard};
use crate::sim::forces::{Lengthening, Motion, Weights};
use crate::sim::linear::Vec3a;
use crate::sim::report::timed;
use crate::sim::system::{State, System};
use crate::sim::threads;

/// The line search gives up after this many halvings.
const MOST_HALVINGS: u32 = 8;

/// Assembles `(M − τ ∂f/∂v − τ² ∂f/∂x) Δv = τ f − M (v − v̂)` at the current state, and returns `Φ`.
///
/// Also returns the square of the right-hand side without the contacts and with them; zeros if there is nothing to touch.
pub fn linearise(stepper: &mut Stepper, tau: f32) -> (f64, [f64; 2]) {
    let Stepper { system, state, inertial, contacts, linear, report, .. } = stepper;
    let mut elements = timed(&mut report.times.assembly, || {
        let lengthening = Lengthening::Since { lengths: &inertial.lengths, time: tau };
        system.evaluate(Motion { lengthening, ..state.motion() }, Some(Weights::implicit(tau)))
    });
    system.ties.reset(&mut system.bodies, tau);
    elements += system.bodies.objective();
    let imbalance = |system: &System| {
        let square = |row: usize| f64::from(impulse(system, &inertial.state, tau, row, state.v[row]).norm_squared());
        let free =
            |rows: std::ops::Range<usize>| rows.filter(|&row| system.mobility[row] > 0.0).map(square).sum::<f64>();
        threads::sum(0..state.v.len(), &free).max(f64::MIN_POSITIVE)
    };
    let mut imbalances = [0.0; 2];
    if contacts.is_on() {
        let without = imbalance(system);
        elements += timed(&mut report.times.contact, || contacts.assemble(system, &state.x, tau));
        imbalances = [without, imbalance(system)];
    }
    timed(&mut report.times.assembly, || {
        let particles = threads::fill_and_sum([&mut linear.rhs[..]], &|rows, [rhs]| {
            let terms = rows.zip(rhs).map(|(row, rhs)| {
                *rhs = impulse(system, &inertial.state, tau, row, state.v[row]);
                particle_objective(system, &inertial.state, tau, row, state.v[row])
            });
            terms.sum::<f64>()
        });
        (elements + particles, imbalances)
    })
}

/// One particle's share of the right-hand side.
#[inline(always)]
fn impulse(system: &System, inertial: &State, tau: f32, row: usize, v: Vec3a) -> Vec3a {
    system.force[row] * tau - (v - inertial.v[row]) * system.elements.masses[row]
}

/// Moves the state along `delta`, halving the move until `Φ` does not rise. Returns the share taken.
pub fn line_search(stepper: &mut Stepper, tau: f32, objective: f64) -> Option<f32> {
    let Stepper { system, state, inertial, contacts, trial, linear, lengths, gauges, report, .. } = stepper;
    timed(&mut report.times.energy, || {
        let mut bodies_at = 0.0;
        for length in (0..MOST_HALVINGS).map(|halvings| 0.5f32.powi(halvings as i32)) {
            coupling::move_bodies(system, contacts, length - std::mem::replace(&mut bodies_at, length));
            coupling::aim_riders(system, &state.v, &mut linear.delta, length);
            let particles = threads::fill_and_sum([&mut trial.x[..], &mut trial.v[..]], &|rows, [x, v]| {
                let terms = rows.zip(x).zip(v).map(|((row, x), v)| {
                    *v = state.v[row] + linear.delta[row] * length;
                    *x = inertial.state.x[row] + *v * tau;
                    particle_objective(system, &inertial.state, tau, row, *v)
                });
                terms.sum::<f64>()
            });
            let lengthening = Lengthening::Since { lengths: &inertial.lengths, time: tau };
            let motion = Motion { lengthening, ..trial.motion() };
            let strain = system.measure(motion, lengths);
            let reached =
                particles + system.objective(motion, &strain) + contacts.energy(&trial.x) + system.bodies.objective();
            let allowed = objective + guard::rounding_noise(system, gauges) + 1e-6 * objective.abs();
            let error = f32::EPSILON * gauges.kinematics.reach_squared.sqrt();
            if reached <= allowed || reached <= allowed + contacts.rounding_noise(error) {
                std::mem::swap(state, trial);
                gauges.strain = strain;
                return Some(length);
            }
        }
        coupling::move_bodies(system, contacts, -bodies_at);
        None
    })
}

/// One particle's share of `Φ`: inertia, gravity and air.
#[inline(always)]
fn particle_objective(system: &System, inertial: &State, tau: f32, row: usize, v: Vec3a) -> f64 {
    let (change, airflow) = (v - inertial.v[row], &system.loads.airflow);
    let air = if airflow.is_present { tau * airflow.dissipation(row, v) } else { 0.0 };
    f64::from(system.elements.masses[row] * change.dot(change * 0.5 - system.loads.gravity * tau) + air)
}
