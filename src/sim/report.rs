//! What a step says about itself.

use std::fmt;
use std::time::Duration;

use web_time::Instant;

/// The state after a step, and how the step went.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "plugin", derive(bevy::reflect::Reflect), type_path = "bevy_drape")]
#[non_exhaustive]
pub struct StepReport {
    /// Of the particles that are not pinned, J.
    pub kinetic: f64,
    /// Gravity's, zero at the origin, J.
    pub potential: f64,
    /// Stored in stretch, shear and bending, J.
    pub elastic: f64,
    /// The share by which a thread is longer than at rest (0 if shorter), averaged over the threads.
    pub mean_stretch: f32,
    /// The same for the most stretched thread.
    pub max_stretch: f32,
    /// How many substeps were taken.
    pub substeps: u32,
    /// How many parts the step was taken in. It is more than `substeps` if a hard one was split.
    #[cfg_attr(feature = "plugin", reflect(default))]
    pub parts: u32,
    /// How many linear systems were solved.
    pub solves: u32,
    /// Over all solves.
    pub cg_iterations: u32,
    /// The largest final residual of any solve, relative to its right-hand side.
    pub residual: f32,
    /// How many contacts were pushing at the end of the step.
    pub contacts: u32,
    /// How many times an edge of the cloth goes through a triangle of it. Only cloth with self-collision counts them.
    #[cfg_attr(feature = "plugin", reflect(default))]
    pub crossings: u32,
    /// What became of the step.
    pub outcome: Outcome,
    /// Where the time went.
    pub times: PhaseTimes,
}

/// What became of a step. They are ordered by gravity, and where several apply the gravest is given.
///
/// A new one may come anywhere in the order, so compare them, and do not cast them to numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "plugin", derive(bevy::reflect::Reflect), type_path = "bevy_drape")]
#[non_exhaustive]
pub enum Outcome {
    /// The plugin's cloth has taken no step yet. It may be waiting for its mesh.
    Waiting,
    /// The plugin's cloth is not being simulated, and only goes along with what holds it. Its level of detail has
    /// frozen it, or it is picking up its wearer's speed after a time away.
    Frozen,
    /// The cloth is at rest and nothing has changed, so nothing was computed.
    Asleep,
    /// The method took its step, and every solve reached the tolerance.
    #[default]
    Converged,
    /// The step was not solved within its splits and iterations, a safeguard changed its result, or it ended with
    /// cloth inside a solid or through itself.
    Limited,
    /// CG stopped above the tolerance.
    NotConverged,
    /// A value is not finite, or a spring is over 1,000 times its length. The state was left as it was.
    Diverged,
    /// The plugin could not build the cloth or take the step, and has logged why. A [`Solver`](super::Solver)
    /// returns an error instead.
    Refused,
}

impl fmt::Display for Outcome {
    /// In lower case, such as `not converged`.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Waiting => "waiting",
            Self::Frozen => "frozen",
            Self::Asleep => "asleep",
            Self::Converged => "converged",
            Self::Limited => "limited",
            Self::NotConverged => "not converged",
            Self::Diverged => "diverged",
            Self::Refused => "refused",
        })
    }
}

/// Wall time by phase of a step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "plugin", derive(bevy::reflect::Reflect), type_path = "bevy_drape")]
#[non_exhaustive]
pub struct PhaseTimes {
    /// Forces, and for implicit methods their Jacobians.
    pub assembly: Duration,
    /// Building the preconditioner.
    pub preconditioner: Duration,
    /// Conjugate gradient.
    pub solve: Duration,
    /// Energies, for the line search, the guard and this report.
    pub energy: Duration,
    /// Finding contacts, their forces, and the safety net.
    pub contact: Duration,
    /// The whole step, the phases above included.
    pub total: Duration,
}

impl StepReport {
    /// Kinetic, potential and elastic together, J.
    pub fn energy(&self) -> f64 {
        self.kinetic + self.potential + self.elastic
    }

    /// This report, with the work of `other` added and the worse of the two outcomes.
    pub(crate) fn with_costs_of(self, other: &Self) -> Self {
        let (ours, theirs) = (self.times, other.times);
        Self {
            substeps: self.substeps + other.substeps,
            parts: self.parts + other.parts,
            solves: self.solves + other.solves,
            cg_iterations: self.cg_iterations + other.cg_iterations,
            residual: self.residual.max(other.residual),
            outcome: self.outcome.max(other.outcome),
            times: PhaseTimes {
                assembly: ours.assembly + theirs.assembly,
                preconditioner: ours.preconditioner + theirs.preconditioner,
                solve: ours.solve + theirs.solve,
                energy: ours.energy + theirs.energy,
                contact: ours.contact + theirs.contact,
                total: ours.total + theirs.total,
            },
            ..self
        }
    }

    pub(crate) fn note(&mut self, outcome: Outcome) {
        self.outcome = self.outcome.max(outcome);
    }
}

/// Adds the time that `work` takes to `phase`.
pub(crate) fn timed<R>(phase: &mut Duration, work: impl FnOnce() -> R) -> R {
    let start = Instant::now();
    let result = work();
    *phase += start.elapsed();
    result
}
