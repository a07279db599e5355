//! Solves an implicit step, `x = x̂ + τ v` and `M (v − v̂) = τ f(x, v)`, by Newton's method.
//!
//! `(x̂, v̂)` is the stepper's `inertial` state. The solution is the minimum of an [objective](super::objective), so a
//! line search makes each iteration safe.

use super::convergence::{Verdict, judge};
use super::linear_solver::Aim;
use super::objective::{line_search, linearise};
use super::{Part, Stepper, coupling, guard};
use crate::sim::contact::Contacts;
use crate::sim::linear::Vec3a;
use crate::sim::report::{Outcome, timed};
use crate::sim::threads;

const MOST_ITERATIONS: u32 = 8;
/// A rip gets only this many, so that it costs no frame. The next steps finish its recoil.
const RECOIL_ITERATIONS: u32 = 2;
/// Contacts that take more than this share of the kinetic energy make the step an impact.
const IMPACT_SHARE: f64 = 0.01;
/// An impact tightens CG's tolerance by at most this factor.
pub const LEAST_LEEWAY: f32 = 0.05;

/// The step was not taken, and the stepper is as it was. Its halves must be taken instead.
pub struct TooHard;

/// What a method asks of the step.
#[derive(Clone, Copy)]
pub struct Scheme {
    /// `τ`, s.
    pub tau: f32,
    pub least_iterations: u32,
}

impl Scheme {
    pub fn euler(h: f32) -> Self {
        Self { tau: h, least_iterations: 1 }
    }
}

pub(super) fn step(stepper: &mut Stepper, part: Part, mut scheme: Scheme) -> Result<(), TooHard> {
    let (before, reported, may_split) = (stepper.gauges, stepper.report, part.splits_left > 0);

    // 1. Predict. BDF2 extrapolates from the last step, which across an impact would be a bounce.
    stepper.history.start.copy_from(&stepper.state, &stepper.lengths);
    timed(&mut stepper.report.times.assembly, || stepper.system.update_drag(&stepper.state));
    coast(stepper, scheme.tau);
    stepper.detect();
    let is_impact =
        stepper.touch(|contacts, _, state| contacts.impact(&state.x)) > IMPACT_SHARE * before.kinematics.kinetic;
    if is_impact && scheme.tau != part.h {
        stepper.inertial.copy_from(&stepper.history.start.state, &stepper.history.start.lengths);
        scheme = Scheme::euler(part.h);
        coast(stepper, scheme.tau);
    }

    // 2. Solve.
    let verdict = iterate(stepper, scheme, may_split);

    // 3. Give up, if the halves can do better.
    let allowed = guard::allowed_energy(stepper, part.h, &before);
    if may_split && (verdict == Verdict::TooLong || stepper.gauges.energy() > allowed) {
        stepper.state.copy_from(&stepper.history.start.state);
        stepper.lengths.copy_from_slice(&stepper.history.start.lengths);
        (stepper.gauges, stepper.report.outcome, stepper.report.residual) =
            (before, reported.outcome, reported.residual);
        stepper.contacts.rewind();
        stepper.system.bodies.rewind();
        return Err(TooHard);
    }

    // 4. Make it safe: no energy from nowhere, no particle past its limit, and nothing through anything.
    let was_cut = guard::limit_energy(stepper, allowed);
    let was_clamped = stepper.touch(|contacts, system, state| contacts.clamp_max_distance(system, state));
    if was_cut || was_clamped {
        stepper.detect();
    }
    let was_caught = stepper.touch(Contacts::resolve_impact_zones);
    if was_clamped || was_caught {
        stepper.measure();
    }
    if verdict != Verdict::Solved || was_cut || was_caught {
        stepper.report.note(Outcome::Limited);
    }

    // 5. Remember it.
    stepper.history.is_released &= verdict == Verdict::Recoiling;
    stepper.touch(|contacts, _, state| contacts.finish(&state.x));
    stepper.history.record(&stepper.state, (!(was_cut || was_caught || is_impact)).then_some(part.h));
    Ok(())
}

/// Goes where the cloth would coast to. Linearising there, and not at the old positions, is what lets one iteration
/// follow a turning sheet without damping it.
fn coast(Stepper { state, inertial, .. }: &mut Stepper, tau: f32) {
    threads::fill(&mut state.x, &|rows, x| {
        rows.zip(x).for_each(|(row, x)| *x = inertial.state.x[row] + state.v[row] * tau);
    });
}

/// Until the step is solved, or is found too long and `may_split`, or the iterations run out.
fn iterate(stepper: &mut Stepper, Scheme { tau, least_iterations }: Scheme, may_split: bool) -> Verdict {
    let must_split = |stepper: &Stepper| may_split && stepper.contacts.has_long_graze();
    if must_split(stepper) {
        return Verdict::TooLong;
    }
    threads::copy(&mut stepper.linear.delta, &stepper.history.last_change);
    let (mut verdict, mut scale) = (Verdict::Unsettled, 0.0);
    for iteration in 1..=MOST_ITERATIONS {
        let (objective, [without_contacts, with_contacts]) = linearise(stepper, tau);
        let aim = if with_contacts != without_contacts {
            // In an impact the contacts' part is hundreds of times the cloth's, and would hide all its error.
            Aim::Solve { leeway: ((without_contacts / with_contacts).sqrt() as f32).clamp(LEAST_LEEWAY, 1.0) }
        } else if verdict == Verdict::Solved {
            Aim::Polish { scale }
        } else {
            Aim::Solve { leeway: 1.0 }
        };
        scale = stepper.linear.solve(&mut stepper.system, (&stepper.settings, tau), aim, &mut stepper.report);
        let Some(share) = line_search(stepper, tau, objective) else {
            stepper.measure();
            stepper.detect();
            return Verdict::TooLong;
        };
        coupling::end_solve(stepper, tau);
        verdict = judge(stepper, tau, iteration, share);
        if must_split(stepper) {
            return Verdict::TooLong;
        }
        let is_done = match verdict {
            Verdict::Solved => iteration >= least_iterations,
            Verdict::Recoiling => iteration >= RECOIL_ITERATIONS,
            Verdict::TooLong => may_split,
            Verdict::Unsettled => false,
        };
        if is_done {
            break;
        }
        stepper.linear.delta.fill(Vec3a::ZERO);
    }
    verdict
}
