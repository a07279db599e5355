//! One file per method, each short enough to read beside its formula.

mod baraff_witkin;
mod bdf2;
mod euler_cromer;
mod explicit_euler;
mod guard;
mod implicit_euler;
mod newton;
mod rk4;
pub mod stability;
mod verlet;

use super::contact::Contacts;
use super::forces::Strain;
use super::linear::{ConjugateGradient, Layout, Multigrid, Stop, Vec3a};
use super::report::{Outcome, StepReport, timed};
use super::settings::{Integrator, Preconditioner, SolverSettings};
use super::system::{Kinematics, State, System};

/// A system in motion, and the memory that the methods work in.
pub struct Stepper {
    pub system: System,
    pub state: State,
    pub settings: SolverSettings,
    /// Newton iterates again for a thread that has suddenly stretched by more than this.
    pub stretch_goal: f32,
    /// Of the step being taken.
    pub report: StepReport,
    /// Of `state`, after [`Self::measure`] or a Newton step.
    pub gauges: Gauges,
    pub contacts: Contacts,
    pub cg: ConjugateGradient,
    pub multigrid: Multigrid,
    /// The state at the start of the substep, and that of the one before.
    start: Snapshot,
    earlier: Snapshot,
    /// What an implicit step would reach with no forces; see [`newton`].
    inertial: Snapshot,
    /// The length of the last substep, while the next may build on it.
    history: Option<f32>,
    /// Each spring's length in `state`.
    lengths: Vec<f32>,
    trial: State,
    accelerations: Vec<Vec3a>,
    rhs: Vec<Vec3a>,
    /// The unknown of the linear system.
    delta: Vec<Vec3a>,
    /// The last step's whole change of velocity: CG's guess at the next.
    last_change: Vec<Vec3a>,
    /// Energy that the guard lets a step gain, J.
    reserve: f64,
}

struct Snapshot {
    state: State,
    lengths: Vec<f32>,
}

/// The energies and extremes of a state.
#[derive(Clone, Copy, Default)]
pub struct Gauges {
    pub kinematics: Kinematics,
    pub strain: Strain,
}

impl Gauges {
    pub fn energy(&self) -> f64 {
        self.kinematics.kinetic + self.kinematics.potential + self.strain.energy
    }
}

impl Stepper {
    pub fn new(system: System, layout: Layout) -> Self {
        let (rows, springs) = (system.matrix.size(), system.elements.totals.lengths);
        let snapshot = || Snapshot { state: State::zero(rows), lengths: vec![0.0; springs] };
        let vector = || vec![Vec3a::ZERO; rows];
        Self {
            state: State::zero(rows),
            settings: SolverSettings::default(),
            stretch_goal: f32::INFINITY,
            report: StepReport::default(),
            gauges: Gauges::default(),
            contacts: Contacts::default(),
            cg: ConjugateGradient::new(rows),
            multigrid: Multigrid::new(&system.matrix, layout),
            start: snapshot(),
            earlier: snapshot(),
            inertial: snapshot(),
            history: None,
            lengths: vec![0.0; springs],
            trial: State::zero(rows),
            accelerations: vector(),
            rhs: vector(),
            delta: vector(),
            last_change: vector(),
            reserve: f64::INFINITY,
            system,
        }
    }

    /// Advances `state` by `count` substeps of length `h`, and leaves `gauges` up to date.
    ///
    /// Pinned particles keep the velocity that they have.
    pub fn advance(&mut self, h: f32, count: u32) {
        let method = self.settings.integrator;
        for substep in 0..count {
            if self.contacts.is_on() {
                let span = [substep, substep + 1].map(|boundary| boundary as f32 / count as f32);
                let max_ratio = self.gauges.strain.max_ratio;
                if self.touch(|contacts, system, state| contacts.begin(system, &state.x, h, span, max_ratio)) {
                    self.report.note(Outcome::Limited);
                }
            }
            match method {
                Integrator::ExplicitEuler => explicit_euler::step(self, h),
                Integrator::EulerCromer => euler_cromer::step(self, h),
                Integrator::Verlet => verlet::step(self, h),
                Integrator::Rk4 => rk4::step(self, h),
                Integrator::BaraffWitkin => baraff_witkin::step(self, h),
                Integrator::ImplicitEuler => implicit_euler::step(self, h),
                Integrator::Bdf2 => bdf2::step(self, h),
            }
            if !method.is_implicit() && self.touch(Contacts::project) {
                self.report.note(Outcome::Limited);
            }
        }
        if !matches!(method, Integrator::ImplicitEuler | Integrator::Bdf2) {
            self.measure();
        }
    }

    /// Brings `gauges` and the springs' lengths up to date with `state`.
    pub fn measure(&mut self) {
        timed(&mut self.report.times.energy, || {
            self.gauges.strain = self.system.measure(self.state.motion(), &mut self.lengths);
            self.gauges.kinematics = self.system.kinematics(&self.state);
        });
    }

    /// Forgets all earlier steps, so that the next depends on the state alone.
    pub fn restart(&mut self) {
        self.forget_motion();
        self.contacts.restart();
    }

    /// The same, but the cloth keeps its grip on what it touches.
    pub fn forget_motion(&mut self) {
        self.history = None;
        self.last_change.fill(Vec3a::ZERO);
        self.reserve = f64::INFINITY;
    }

    /// Puts each particle's position and velocity through `carry`, in the past that a method builds on as well.
    pub fn carry(&mut self, carry: impl Fn(Vec3a, Vec3a) -> (Vec3a, Vec3a)) {
        for State { x, v } in [&mut self.state, &mut self.earlier.state] {
            x.iter_mut().zip(v).for_each(|(x, v)| (*x, *v) = carry(*x, *v));
        }
    }

    /// Does `work` on the contacts, if there is anything to touch.
    fn touch<R: Default>(&mut self, work: impl FnOnce(&mut Contacts, &System, &mut State) -> R) -> R {
        if !self.contacts.is_on() {
            return R::default();
        }
        timed(&mut self.report.times.contact, || work(&mut self.contacts, &self.system, &mut self.state))
    }

    /// Sets `accelerations` to `M⁻¹ f` at `state`.
    fn accelerate(&mut self) {
        timed(&mut self.report.times.assembly, || self.system.accelerations(&self.state, &mut self.accelerations));
    }

    /// Solves `matrix · delta = rhs` with the pins held, starting from `delta`, to `leeway` times the tolerance.
    ///
    /// Takes and returns the square of the size that residuals are relative to: at least that of `rhs`.
    fn solve(&mut self, leeway: f32, least_scale: f64) -> f64 {
        let Self { system, settings, report, multigrid, .. } = self;
        system.hold_pins(&mut self.rhs, &mut self.delta);
        timed(&mut report.times.preconditioner, || {
            if settings.preconditioner != Preconditioner::None {
                system.matrix.invert_diagonal();
            }
            if settings.preconditioner == Preconditioner::Multigrid {
                multigrid.update(&system.matrix);
            }
        });
        let stop =
            Stop { tolerance: settings.tolerance * leeway, max_iterations: settings.max_iterations, least_scale };
        let solved = timed(&mut report.times.solve, || {
            self.cg.solve(&system.matrix, &self.rhs, &mut self.delta, stop, |r, z| match settings.preconditioner {
                Preconditioner::None => z.copy_from_slice(r),
                Preconditioner::BlockJacobi => system.matrix.jacobi(r, z),
                Preconditioner::Multigrid => multigrid.apply(&system.matrix, r, z),
            })
        });
        report.solves += 1;
        report.cg_iterations += solved.iterations;
        report.residual = report.residual.max(solved.residual);
        if !solved.converged {
            report.note(Outcome::NotConverged);
        }
        solved.scale
    }
}

/// `y += factor · x`
fn add_scaled(y: &mut [Vec3a], factor: f32, x: &[Vec3a]) {
    y.iter_mut().zip(x).for_each(|(y, &x)| *y += x * factor);
}
