//! How far a Newton iteration is from solving its step.
//!
//! CG's residual says only that the linear system is solved. That system takes each thread to keep its direction and
//! each contact its normal. So the error is measured as *false stretch*, which the linear system did not foresee:
//!
//! - A thread that the iteration turns by an angle `θ` grows by `θ²/2`.
//! - A contact that pushed, and whose two sides then turn out to be apart, has stretched the cloth for nothing.
//!
//! Both fall quickly with the length of the step, so halving it is the cure.

use super::Stepper;
use crate::sim::contact::ContactFit;
use crate::sim::report::timed;

/// The false stretch that a solved step may have, unless a game chooses another.
pub const USUAL_STRETCH_GOAL: f32 = 0.03;
/// Contacts get this many iterations to agree with each other, before the step is judged.
const CONTACT_ITERATIONS: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Solved,
    /// Another iteration is needed, and a shorter step would be no better.
    Unsettled,
    /// A shorter step is needed.
    TooLong,
    /// Solved, but for the lips of a new rip. They spring apart at the speed of sound, so a shorter step is no better.
    Recoiling,
}

/// After an iteration of a step `τ`, which took this `share` of its move along `delta`.
pub fn judge(stepper: &mut Stepper, tau: f32, iteration: u32, share: f32) -> Verdict {
    let ContactFit { is_settled, has_hits, has_sliding_hits, false_stretch, follows_arcs } =
        stepper.touch(|contacts, system, state| contacts.update(system, &state.x, iteration));
    let goal = stepper.stretch_goal;
    if !follows_arcs || false_stretch > goal {
        Verdict::TooLong
    } else if iteration < CONTACT_ITERATIONS && (has_hits || !is_settled) {
        Verdict::Unsettled
    } else if has_sliding_hits {
        Verdict::TooLong
    } else if turns_too_far(stepper, tau * share, goal) {
        if stepper.history.is_released { Verdict::Recoiling } else { Verdict::TooLong }
    } else if has_hits || share < 1.0 {
        Verdict::Unsettled
    } else {
        Verdict::Solved
    }
}

/// Whether a move of `time` along `delta` has falsely stretched some thread by more than `goal`.
fn turns_too_far(stepper: &mut Stepper, time: f32, goal: f32) -> bool {
    let Stepper { system, linear, gauges, report, .. } = stepper;
    // A slack thread may turn as it likes.
    gauges.strain.max_stretch > goal
        && timed(&mut report.times.energy, || {
            0.5 * time * time * system.elements.fastest_turn(system.matrix.level, &linear.delta) > goal
        })
}
