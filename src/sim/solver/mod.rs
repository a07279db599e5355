//! The public face of a step: takes the caller's state, advances it, and reports.

mod blending;
mod exchange;
mod growth;
mod origin;
mod pressure;
pub mod progress;
mod readings;
mod sewing;
mod tearing;

use std::collections::BTreeSet;
use std::sync::Arc;

use nalgebra::Vector3;
use web_time::Instant;

use super::contact::Obstacle;
use super::elements::Elements;
use super::error::{ClothError, check_range};
use super::fabric::Fabric;
use super::forces::zero_length::Link;
use super::integrators::stability::FastestMode;
use super::integrators::{Stepper, USUAL_STRETCH_GOAL};
use super::layout::{Joins, NO_ROW, Piece, all_rows, lay_out};
use super::linear::Vec3a;
use super::model::Model;
use super::oscillator::Oscillator;
use super::report::{Outcome, StepReport};
use super::settings::{SolverSettings, Substeps};
use super::sleep::Sleep;
use super::surroundings::Surroundings;
use super::system::System;
use super::threads;
use readings::Readings;
use sewing::{SEWING_STRETCH_GOAL, Sewing};
pub use sewing::{Seam, SeamGap};
pub use tearing::Tear;

/// Steps one cloth. It owns the matrix and all working memory; the caller owns the state.
#[derive(Clone)]
pub struct Solver {
    pub(super) pieces: Vec<Piece>,
    /// The matrix row of each particle, piece after piece.
    pub(super) rows: Vec<u32>,
    /// Of each particle, kg. The particles of a weld share a row, so the rows' masses do not give these.
    masses: Vec<f32>,
    pub(super) stepper: Stepper,
    /// For each piece that is changing fabric: from, to, and the share done.
    blends: Vec<Option<(Fabric, Fabric, f32)>>,
    /// Those of the last step.
    surroundings: Surroundings,
    /// Where in the world the stepper's positions are measured from.
    pub(super) origin: Vec3a,
    /// How far the whole world has been shifted, gusts included.
    world_shift: Vec3a,
    /// Seconds since the first step, which sets the phase of the gusts.
    pub(crate) time: f64,
    /// The false stretch that a solved step may have.
    pub(crate) stretch_goal: f32,
    /// s
    last_dt: f32,
    sleep: Sleep,
    /// Whether the stepper's gauges describe its state.
    is_measured: bool,
    readings: Readings,
    sewing: Sewing,
    /// The pieces that each chamber of air is made of, once the chambers have been found.
    owners: Option<Vec<BTreeSet<usize>>>,
}

/// Also gives the pieces their rows.
fn stepper_for(pieces: &mut [Piece], joins: &Joins) -> Stepper {
    let (matrix, layout) = lay_out(pieces, joins);
    Stepper::new(System::new(Elements::new(pieces, &matrix), matrix), layout)
}

fn masses_of(pieces: &[Piece]) -> Vec<f32> {
    pieces.iter().flat_map(|piece| piece.model.masses(&piece.fabric)).collect()
}

impl Solver {
    /// Builds the matrix's pattern and the multigrid levels, which takes about as long as twenty steps.
    pub fn new(model: impl Into<Arc<Model>>, fabric: Fabric) -> Result<Self, ClothError> {
        fabric.validate()?;
        let mut solver = Self::build(vec![(model.into(), fabric)], &[]);
        solver.start_afresh(0);
        Ok(solver)
    }

    /// A solver for two particles, the pivot and then the bob, joined by a spring of zero rest length.
    ///
    /// Pin particle 0, and set gravity to zero.
    pub fn for_oscillator(oscillator: Oscillator) -> Result<Self, ClothError> {
        oscillator.validate()?;
        let (model, ends) = (Model::from_points(vec![Vector3::zeros(); 2]), [1, 0]);
        let mut solver =
            Self::build(vec![(Arc::new(model), Fabric { density: oscillator.mass, ..Fabric::COTTON })], &[ends]);
        let system = &mut solver.stepper.system;
        let slot = system.matrix.known_slot(1, 0);
        system.elements.links.push(Link { ends, slot, stiffness: oscillator.stiffness, damping: oscillator.damping });
        system.elements.complete(&system.matrix);
        Ok(solver)
    }

    /// One solver for cloths that may touch each other. Their particles are numbered one cloth after another.
    pub(crate) fn for_island(cloths: Vec<(Arc<Model>, Fabric)>) -> Result<Self, ClothError> {
        if cloths.is_empty() {
            return Err(ClothError::NoFaces);
        }
        cloths.iter().try_for_each(|(_, fabric)| fabric.validate())?;
        Ok(Self::build(cloths, &[]))
    }

    /// One linear system for several cloths, whose particles are numbered one cloth after another.
    pub(super) fn build(cloths: Vec<(Arc<Model>, Fabric)>, links: &[[u32; 2]]) -> Self {
        let mut pieces = Vec::from_iter(cloths.into_iter().map(Piece::new));
        let stepper = stepper_for(&mut pieces, &Joins { links: links.into(), ..Joins::default() });
        Self {
            rows: all_rows(&pieces),
            masses: masses_of(&pieces),
            stepper,
            blends: vec![None; pieces.len()],
            pieces,
            surroundings: Surroundings::default(),
            time: 0.0,
            origin: Vec3a::ZERO,
            world_shift: Vec3a::ZERO,
            stretch_goal: USUAL_STRETCH_GOAL,
            last_dt: 0.0,
            sleep: Sleep::default(),
            is_measured: false,
            readings: Readings::default(),
            sewing: Sewing::default(),
            owners: None,
        }
    }

    /// One for each cloth of an island. Where two cross, the higher is eased away from the colliders.
    pub(crate) fn set_layers(&mut self, layers: impl Iterator<Item = i32>) {
        self.pieces.iter_mut().zip(layers).for_each(|(piece, layer)| piece.layer = layer);
        self.stepper.contacts.set_layers(&self.pieces);
    }

    /// Advances `positions` and `velocities`, one of each for every particle, by `dt` seconds.
    ///
    /// Either may be changed between steps. If the step diverges they are left as they were, and
    /// the report says so; an error means that the arguments were refused.
    pub fn step(
        &mut self,
        positions: &mut [Vector3<f32>],
        velocities: &mut [Vector3<f32>],
        dt: f32,
        settings: &SolverSettings,
        surroundings: &Surroundings,
    ) -> Result<StepReport, ClothError> {
        let started = Instant::now();
        check_range("dt", dt, 1e-9, 1e3)?;
        settings.validate()?;
        self.stepper.report = StepReport::default();
        if !self.sewing.is_empty() {
            self.check(positions, velocities, surroundings)?;
            self.follow_seams(positions, velocities, dt);
        }
        let stilled = self.is_sewing().then(|| surroundings.stilled());
        let surroundings = stilled.as_ref().unwrap_or(surroundings);
        let mut is_disturbed = self.load(positions, velocities, surroundings)? | self.inflate(dt) | self.is_sewing();
        if self.blend_fabrics(dt) || settings.integrator != self.stepper.settings.integrator {
            self.stepper.restart();
            is_disturbed = true;
        }
        let is_gusty = surroundings.air.gusts * surroundings.air.wind.norm() > 0.0;
        is_disturbed |= surroundings.obstacles.iter().any(Obstacle::is_moving) || !surroundings.bodies.is_empty();
        if is_disturbed || is_gusty || *settings != self.stepper.settings {
            self.sleep.wake();
        }
        self.stepper.settings = *settings;
        let stretch_goal = self.stretch_goal.max(if self.is_sewing() { SEWING_STRETCH_GOAL } else { 0.0 });
        self.stepper.stretch_goal = stretch_goal.min(self.stretch_that_cannot_tear());

        if self.sleep.is_asleep() {
            self.stepper.report.outcome = Outcome::Asleep;
        } else {
            threads::enter(self.rows.len(), || self.advance(dt));
            if self.stepper.report.outcome != Outcome::Diverged {
                self.store(positions, velocities);
            }
            self.take_readings(dt, self.stepper.report.outcome != Outcome::Diverged);
        }
        (self.time, self.last_dt) = (self.time + f64::from(dt), dt);
        self.stepper.report.times.total = started.elapsed();
        Ok(self.with_gauges(self.stepper.report))
    }

    /// Moves the cloth as a whole. Unlike after an edit of the state, the next step builds on the last.
    ///
    /// `carry` takes and gives a particle's position and velocity.
    pub(crate) fn carry(
        &mut self,
        positions: &mut [Vector3<f32>],
        velocities: &mut [Vector3<f32>],
        carry: impl Fn(Vector3<f32>, Vector3<f32>) -> (Vector3<f32>, Vector3<f32>),
    ) {
        positions.iter_mut().zip(velocities).for_each(|(x, v)| (*x, *v) = carry(*x, *v));
        self.stepper.carry(|x, v| {
            let (x, v) = carry((x + self.origin).into(), v.into());
            (Vec3a::from(x) - self.origin, v.into())
        });
        self.is_measured = false;
        self.sleep.wake();
    }

    /// The energies, stretch and crossings of a state, with no step taken.
    pub fn measure(
        &mut self,
        positions: &[Vector3<f32>],
        velocities: &[Vector3<f32>],
        surroundings: &Surroundings,
    ) -> Result<StepReport, ClothError> {
        self.load(positions, velocities, surroundings)?;
        let Self { stepper, rows, pieces, origin, .. } = self;
        stepper.measure();
        if surroundings.self_collision && stepper.gauges.is_sound() {
            stepper.contacts.meet(surroundings, *origin, pieces, rows, &stepper.system);
            stepper.contacts.find_crossings(&stepper.state.x);
        }
        Ok(self.with_gauges(StepReport::default()))
    }

    /// The fastest mode in this state, which limits an explicit step.
    pub fn fastest_mode(
        &mut self,
        positions: &[Vector3<f32>],
        velocities: &[Vector3<f32>],
        surroundings: &Surroundings,
    ) -> Result<FastestMode, ClothError> {
        self.load(positions, velocities, surroundings)?;
        Ok(self.latest_fastest_mode())
    }

    /// The same for the state last stepped or measured.
    pub(crate) fn latest_fastest_mode(&mut self) -> FastestMode {
        let origin = self.origin - self.world_shift;
        self.stepper.system.blow(&self.surroundings.air, self.time, origin, &self.stepper.state.x);
        self.stepper.system.add_jets(&self.surroundings.fans, self.origin, &self.stepper.state.x);
        self.stepper.fastest_mode()
    }

    fn advance(&mut self, dt: f32) {
        let Self { stepper, surroundings, rows, pieces, origin, .. } = self;
        stepper.contacts.meet(surroundings, *origin, pieces, rows, &stepper.system);
        let pins = surroundings.pins.iter().map(|pin| (rows[pin.particle], pin)).filter(|&(row, _)| row != NO_ROW);
        let pins = pins.map(|(row, pin)| (row as usize, pin));
        let System { bodies, pin_loads, pinned, elements, .. } = &mut stepper.system;
        let attachments = pins.clone().map(|(row, pin)| (row, pin.body.map(|body| (body, pin.position))));
        bodies.meet((&surroundings.bodies, *origin), attachments, &stepper.state.x, &elements.masses);
        pin_loads.start_step(surroundings.measures_reactions || !bodies.is_empty(), pinned, stepper.state.x.len());
        let pins =
            pins.filter(|(_, pin)| pin.body.is_none()).map(|(row, pin)| (row, Vec3a::from(pin.position) - *origin));
        for (row, target) in pins.clone() {
            stepper.state.v[row] = (target - stepper.state.x[row]) * dt.recip();
        }
        if !self.is_measured {
            stepper.measure();
        }
        stepper.system.blow(&surroundings.air, self.time, *origin - self.world_shift, &stepper.state.x);
        stepper.system.add_jets(&surroundings.fans, *origin, &stepper.state.x);
        let method = stepper.settings.integrator;
        let (count, is_enough) = match stepper.settings.substeps {
            Substeps::Exactly(count) => (count, true),
            Substeps::Auto if method.is_implicit() => (1, true),
            Substeps::Auto => stepper.fastest_mode().substeps(method, dt.into()),
        };
        stepper.report.substeps = count;
        if !is_enough {
            stepper.report.note(Outcome::Limited);
        }
        stepper.advance(dt / count as f32, count);
        pins.for_each(|(row, target)| stepper.state.x[row] = target);
        stepper.system.bodies.place_riders(&mut stepper.state.x);

        if let Some(share) = self.sewing.damping(dt).filter(|_| stepper.gauges.is_sound()) {
            stepper.slow_down(share);
        }

        self.is_measured = stepper.gauges.is_sound() && stepper.system.bodies.are_finite();
        if !self.is_measured {
            stepper.report.note(Outcome::Diverged);
        }
        self.sleep.watch(stepper, dt);
    }

    fn with_gauges(&self, report: StepReport) -> StepReport {
        let Stepper { gauges, system, .. } = &self.stepper;
        StepReport {
            kinetic: gauges.kinematics.kinetic,
            potential: gauges.kinematics.potential
                - system.elements.totals.mass * f64::from(system.loads.gravity.dot(self.origin)),
            elastic: gauges.strain.energy,
            contacts: self.stepper.contacts.count(),
            crossings: self.stepper.contacts.crossing_count(),
            mean_stretch: (gauges.strain.stretch_sum / system.elements.totals.threads.max(1) as f64) as f32,
            max_stretch: gauges.strain.max_stretch,
            ..report
        }
    }
}
