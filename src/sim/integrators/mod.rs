//! One file per method, each short enough to read beside its formula.

mod baraff_witkin;
mod bdf2;
mod convergence;
mod coupling;
mod euler_cromer;
mod explicit_euler;
mod guard;
mod history;
mod implicit_euler;
mod linear_solver;
mod newton;
mod objective;
mod rk4;
pub mod stability;
mod verlet;

use super::contact::Contacts;
use super::forces::Strain;
use super::linear::{Layout, Vec3a};
use super::report::{Outcome, StepReport, timed};
use super::settings::{Integrator, SolverSettings};
use super::system::{Kinematics, State, System};
pub use convergence::USUAL_STRETCH_GOAL;
use history::{History, Snapshot};
use linear_solver::LinearSolver;
use newton::TooHard;

/// A spring this many times its rest length has diverged.
const DIVERGED_RATIO: f32 = 1000.0;

/// A system in motion, and the memory that the methods work in.
#[derive(Clone)]
pub struct Stepper {
    pub system: System,
    pub state: State,
    /// Each spring's length and each bend's angle in `state`.
    lengths: Vec<f32>,
    /// Of `state`, after [`Self::measure`] or a Newton step.
    pub gauges: Gauges,
    pub settings: SolverSettings,
    /// The false stretch that a solved step may have; see [`convergence`].
    pub stretch_goal: f32,
    /// Of the step being taken.
    pub report: StepReport,
    pub contacts: Contacts,
    /// Whether an explicit method is exploding. Contact then waits, or the last steps would take seconds.
    has_burst: bool,
    pub linear: LinearSolver,
    history: History,
    /// What an implicit step would reach with no forces; see [`newton`].
    inertial: Snapshot,
    /// Scratch, which holds nothing from one call to the next.
    trial: State,
    accelerations: Vec<Vec3a>,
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

    /// False if the step has diverged.
    pub fn is_sound(&self) -> bool {
        self.energy().is_finite() && self.strain.max_ratio <= DIVERGED_RATIO
    }
}

/// A substep, or a half of one that was too hard, and so on.
#[derive(Clone, Copy)]
struct Part {
    /// Its length, s.
    h: f32,
    /// Its start and end as shares of the whole step.
    span: [f32; 2],
    splits_left: u32,
}

impl Part {
    fn halves(self) -> [Self; 2] {
        let ([start, end], h, splits_left) = (self.span, self.h / 2.0, self.splits_left - 1);
        [[start, start.midpoint(end)], [start.midpoint(end), end]].map(|span| Self { h, span, splits_left })
    }
}

impl Stepper {
    pub fn new(system: System, layout: Layout) -> Self {
        let (rows, lengths) = (system.matrix.size(), system.elements.totals.lengths);
        Self {
            state: State::zero(rows),
            lengths: vec![0.0; lengths],
            gauges: Gauges::default(),
            settings: SolverSettings::default(),
            stretch_goal: USUAL_STRETCH_GOAL,
            report: StepReport::default(),
            contacts: Contacts::default(),
            has_burst: false,
            linear: LinearSolver::new(&system.matrix, layout),
            history: History::new(rows, lengths),
            inertial: Snapshot::zero(rows, lengths),
            trial: State::zero(rows),
            accelerations: vec![Vec3a::ZERO; rows],
            system,
        }
    }

    /// Must follow the addition of rows to the system's matrix and elements, and to `state`. The next step starts afresh.
    pub fn fit_to_system(&mut self) {
        let (rows, lengths) = (self.system.matrix.size(), self.system.elements.totals.lengths);
        self.system.fit_to_matrix();
        self.linear.resize(rows);
        self.lengths.resize(lengths, 0.0);
        (self.history, self.inertial) = (History::new(rows, lengths), Snapshot::zero(rows, lengths));
        (self.trial, self.accelerations) = (State::zero(rows), vec![Vec3a::ZERO; rows]);
    }

    /// Must follow a tear or a cut.
    pub fn note_release(&mut self) {
        self.history.is_released = true;
    }

    /// Advances `state` by `count` substeps of length `h`, and leaves `gauges` up to date.
    ///
    /// Pinned particles keep the velocity that they have.
    pub fn advance(&mut self, h: f32, count: u32) {
        // The 1-D spring is there to show the textbook methods.
        let splits_left = if self.system.elements.links.is_empty() { self.settings.max_splits } else { 0 };
        for substep in 0..count {
            let span = [substep, substep + 1].map(|boundary| boundary as f32 / count as f32);
            // The longest tries cost the most, and after a hard substep they seldom succeed.
            let (skipped, earlier_parts) = (self.history.parts.max(2).ilog2() - 1, self.report.parts);
            self.take_split(Part { h, span, splits_left }, skipped.min(splits_left));
            self.history.parts = self.report.parts - earlier_parts;
        }
        if !matches!(self.settings.integrator, Integrator::ImplicitEuler | Integrator::Bdf2) {
            self.measure();
        }
        // A step that has diverged is reported as that, and its positions cannot be searched.
        if self.gauges.is_sound() && self.touch(|contacts, system, state| contacts.is_violated(system, &state.x)) {
            self.report.note(Outcome::Limited);
        }
    }

    /// Halves `part` this many `times` without trying it whole.
    fn take_split(&mut self, part: Part, times: u32) {
        match times {
            0 => self.take(part),
            _ => part.halves().into_iter().for_each(|half| self.take_split(half, times - 1)),
        }
    }

    /// Takes `part` whole, or else as two halves.
    fn take(&mut self, part @ Part { h, span, .. }: Part) {
        let (method, max_ratio) = (self.settings.integrator, self.gauges.strain.max_ratio);
        self.has_burst = self.has_burst && !method.is_implicit() && self.contacts.has_burst(&self.state.x);
        coupling::begin(self, part);
        self.contacts.moves_bodies = method.is_implicit();
        if self.touch(|contacts, system, state| contacts.begin(system, &state.x, h, span, max_ratio)) {
            self.report.note(Outcome::Limited);
        }
        let mut attempt = Ok(());
        match method {
            Integrator::ExplicitEuler => explicit_euler::step(self, h),
            Integrator::EulerCromer => euler_cromer::step(self, h),
            Integrator::Verlet => verlet::step(self, h),
            Integrator::Rk4 => rk4::step(self, h),
            Integrator::BaraffWitkin => baraff_witkin::step(self, h),
            Integrator::ImplicitEuler => attempt = implicit_euler::step(self, part),
            Integrator::Bdf2 => attempt = bdf2::step(self, part),
        }
        if let Err(TooHard) = attempt {
            return part.halves().into_iter().for_each(|half| self.take(half));
        }
        self.report.parts += 1;
        if !method.is_implicit() {
            coupling::pull_bodies(self);
            self.has_burst |= self.contacts.has_burst(&self.state.x);
            if self.touch(Contacts::project) || self.has_burst {
                self.report.note(Outcome::Limited);
            }
        }
        coupling::finish(self, h);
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
        self.history.forget();
        self.contacts.restart();
    }

    /// The same, but the cloth keeps its grip on what it touches.
    pub fn forget_motion(&mut self) {
        self.history.forget();
    }

    /// Leaves the cloth this `share` of its velocity.
    pub fn slow_down(&mut self, share: f32) {
        self.carry(|x, v| (x, v * share));
        self.gauges.kinematics = self.system.kinematics(&self.state);
    }

    /// Puts each particle's position and velocity through `carry`, in the past that a method builds on as well.
    pub fn carry(&mut self, carry: impl Fn(Vec3a, Vec3a) -> (Vec3a, Vec3a)) {
        for State { x, v } in [&mut self.state, &mut self.history.earlier.state] {
            x.iter_mut().zip(v).for_each(|(x, v)| (*x, *v) = carry(*x, *v));
        }
    }

    /// Does `work` on the contacts, if there is anything to touch.
    fn touch<R: Default>(&mut self, work: impl FnOnce(&mut Contacts, &mut System, &mut State) -> R) -> R {
        if !self.contacts.is_on() || self.has_burst {
            return R::default();
        }
        timed(&mut self.report.times.contact, || work(&mut self.contacts, &mut self.system, &mut self.state))
    }

    /// Finds the contacts on the way to `state`.
    fn detect(&mut self) {
        self.touch(|contacts, system, state| contacts.detect(system, &state.x));
    }

    /// Sets `accelerations` to `M⁻¹ f` at `state`.
    fn accelerate(&mut self) {
        timed(&mut self.report.times.assembly, || self.system.accelerations(&self.state, &mut self.accelerations));
    }

    /// Gives the pins the forces last evaluated, which act for this `share` of an explicit substep.
    fn load_pins(&mut self, share: f32) {
        self.system.pin_loads.add_share(&self.system.force, share);
    }
}

/// `y += factor · x`
fn add_scaled(y: &mut [Vec3a], factor: f32, x: &[Vec3a]) {
    y.iter_mut().zip(x).for_each(|(y, &x)| *y += x * factor);
}
