//! Solves an implicit step, `x = x̂ + τ v` and `M (v − v̂) = τ f(x, v)`, by Newton's method.
//!
//! `(x̂, v̂)` is the stepper's `inertial` state. The solution is the minimum of
//! `Φ(v) = ½ |v − v̂|²_M + energy(x) + dissipation`, so a line search on `Φ` makes each iteration
//! safe. It starts where the cloth would coast to: linearising there, and not at the old
//! positions, is what lets one iteration follow a turning sheet without damping it.

use super::{Stepper, guard};
use crate::sim::contact::Contacts;
use crate::sim::forces::{Lengthening, Motion, Weights};
use crate::sim::linear::Vec3a;
use crate::sim::report::{Outcome, timed};
use crate::sim::system::{State, System};
use crate::sim::threads;

const MOST_ITERATIONS: u32 = 8;
const MOST_HALVINGS: u32 = 8;
/// A spring longer than this times its rest length means that the linearisation was poor.
const OVERSTRETCHED: f32 = 1.5;
/// A thread over the stepper's stretch goal calls for more iterations if its stretch has risen by this factor in the step.
/// One that a steady load holds there does not.
const STRETCH_RISE: f32 = 1.1;
/// A stretch that two whole iterations change by less than this share is the fabric's own. After one, it may be chance.
const TRUE_STRETCH: f32 = 0.01;
/// Contacts that take more than this share of the kinetic energy make the step an impact.
const IMPACT_SHARE: f64 = 0.01;
/// Contact tightens CG's tolerance by this factor. Without it, light cloth buckles into the wrong folds.
const CONTACT_LEEWAY: f32 = 0.5;
/// An impact tightens it by at most this one.
const LEAST_LEEWAY: f32 = 0.05;
/// In contact, a residual is measured against at least this share of the load that the contacts bear.
const RESTING_SHARE: f64 = 0.1;

/// One step of length `h`, by at least `least_iterations` iterations.
pub fn step(stepper: &mut Stepper, h: f32, mut tau: f32, mut least_iterations: u32) {
    let before = stepper.gauges;
    let Stepper { system, state, start, inertial, report, .. } = stepper;
    start.state.copy_from(state);
    start.lengths.copy_from_slice(&stepper.lengths);
    timed(&mut report.times.assembly, || system.update_drag(state));
    coast(state, &inertial.state, tau);

    // BDF2 extrapolates from the last step, which across an impact would be a bounce.
    let impact = stepper.touch(|contacts, system, state| {
        contacts.detect(system, &state.x);
        contacts.impact(&state.x)
    });
    let is_impact = impact > IMPACT_SHARE * before.kinematics.kinetic;
    if is_impact && tau != h {
        let Stepper { state, start, inertial, .. } = stepper;
        inertial.state.copy_from(&start.state);
        inertial.lengths.copy_from_slice(&start.lengths);
        (tau, least_iterations) = (h, 1);
        coast(state, &inertial.state, tau);
    }

    stepper.delta.copy_from_slice(&stepper.last_change);
    let (mut scale, mut tolerated, mut doubted) = (0.0, STRETCH_RISE * before.strain.max_stretch, [0.0; 2]);
    for iteration in 1..=MOST_ITERATIONS {
        let (objective, [without_contacts, with_contacts]) = linearise(stepper, tau);
        scale = if with_contacts == without_contacts {
            // A later iteration only polishes, so its residual is measured against the first right-hand side.
            stepper.solve(1.0, scale)
        } else {
            // In an impact the contacts' part is hundreds of times the cloth's, and would hide all its error.
            // At rest the two cancel, and what is left is not worth solving closely.
            let leeway = (CONTACT_LEEWAY * (without_contacts / with_contacts).sqrt() as f32).clamp(LEAST_LEEWAY, 1.0);
            stepper.solve(leeway, RESTING_SHARE * RESTING_SHARE * without_contacts);
            0.0
        };
        let Some(length) = line_search(stepper, tau, objective) else {
            stepper.report.note(Outcome::Limited);
            stepper.measure();
            stepper.touch(|contacts, system, state| contacts.detect(system, &state.x));
            break;
        };
        let is_settled =
            length == 1.0 && stepper.gauges.strain.max_ratio < OVERSTRETCHED.max(1.05 * before.strain.max_ratio);
        let wanted = stepper.touch(|contacts, system, state| {
            contacts.update(system, &state.x, iteration);
            contacts.solves_wanted(&state.x)
        });
        // A thread that turns fast is lengthened by the linearisation, and another iteration takes that back.
        let stretch = stepper.gauges.strain.max_stretch;
        let is_true = length == 1.0 && doubted.iter().all(|earlier| (stretch - earlier).abs() < TRUE_STRETCH * stretch);
        let is_overlong = !is_true && stretch > stepper.stretch_goal.max(tolerated);
        if is_overlong {
            (scale, tolerated, doubted) = (0.0, 0.0, [doubted[1], if length == 1.0 { stretch } else { 0.0 }]);
        }
        if iteration >= least_iterations.max(wanted) && is_settled && !is_overlong {
            break;
        }
        if iteration == MOST_ITERATIONS {
            stepper.report.note(Outcome::Limited);
        }
        stepper.delta.fill(Vec3a::ZERO);
    }

    let was_cut = guard::limit(stepper, h, &before);
    let was_reined = stepper.touch(Contacts::rein_in);
    if was_reined {
        stepper.measure();
    }
    if was_cut || was_reined {
        stepper.touch(|contacts, system, state| contacts.detect(system, &state.x));
    }
    let was_caught = stepper.contacts.has_hits();
    if was_caught {
        guard::mend_hits(stepper);
    }
    stepper.touch(|contacts, _, state| contacts.finish(&state.x));
    let Stepper { state, start, earlier, last_change, .. } = stepper;
    for ((change, &v), &old) in last_change.iter_mut().zip(&state.v).zip(&start.state.v) {
        *change = v - old;
    }
    std::mem::swap(start, earlier);
    stepper.history = (!(was_cut || was_caught || is_impact)).then_some(h);
}

fn coast(state: &mut State, inertial: &State, tau: f32) {
    for ((x, &origin), &v) in state.x.iter_mut().zip(&inertial.x).zip(&state.v) {
        *x = origin + v * tau;
    }
}

/// Assembles `(M − τ ∂f/∂v − τ² ∂f/∂x) Δv = τ f − M (v − v̂)` at the current state, and returns `Φ`.
///
/// Also returns the square of the right-hand side without the contacts and with them; zeros if there is nothing to touch.
fn linearise(stepper: &mut Stepper, tau: f32) -> (f64, [f64; 2]) {
    let Stepper { system, state, inertial, contacts, rhs, report, .. } = stepper;
    let mut elements = timed(&mut report.times.assembly, || {
        let lengthening = Lengthening::Since { lengths: &inertial.lengths, time: tau };
        system.evaluate(Motion { lengthening, ..state.motion() }, Some(Weights::implicit(tau)))
    });
    let imbalance = |system: &System| {
        let square = |row: usize| f64::from(impulse(system, &inertial.state, tau, row, state.v[row]).norm_squared());
        let free =
            |rows: std::ops::Range<usize>| rows.filter(|&row| system.mobility[row] > 0.0).map(square).sum::<f64>();
        threads::sum(0..state.v.len(), &free).max(f64::MIN_POSITIVE)
    };
    let mut imbalances = [0.0; 2];
    if contacts.is_on() {
        let without = imbalance(system);
        elements += timed(&mut report.times.contact, || contacts.assemble(system, &state.x, tau * tau));
        imbalances = [without, imbalance(system)];
    }
    timed(&mut report.times.assembly, || {
        let particles = threads::fill_and_sum([&mut rhs[..]], &|rows, [rhs]| {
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
fn line_search(stepper: &mut Stepper, tau: f32, objective: f64) -> Option<f32> {
    let Stepper { system, state, inertial, contacts, trial, delta, lengths, gauges, report, .. } = stepper;
    timed(&mut report.times.energy, || {
        for length in (0..MOST_HALVINGS).map(|halvings| 0.5f32.powi(halvings as i32)) {
            let particles = threads::fill_and_sum([&mut trial.x[..], &mut trial.v[..]], &|rows, [x, v]| {
                let terms = rows.zip(x).zip(v).map(|((row, x), v)| {
                    *v = state.v[row] + delta[row] * length;
                    *x = inertial.state.x[row] + *v * tau;
                    particle_objective(system, &inertial.state, tau, row, *v)
                });
                terms.sum::<f64>()
            });
            let lengthening = Lengthening::Since { lengths: &inertial.lengths, time: tau };
            let motion = Motion { lengthening, ..trial.motion() };
            let strain = system.measure(motion, lengths);
            let reached = particles + system.objective(motion, &strain) + contacts.energy(&trial.x);
            let allowed = objective + guard::rounding_noise(system, gauges) + 1e-6 * objective.abs();
            let error = f32::EPSILON * gauges.kinematics.reach_squared.sqrt();
            if reached <= allowed || reached <= allowed + contacts.rounding_noise(error) {
                std::mem::swap(state, trial);
                gauges.strain = strain;
                return Some(length);
            }
        }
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
