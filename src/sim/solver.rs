//! The public face of a step: takes the caller's state, advances it, and reports.

use std::sync::Arc;
use std::time::Instant;

use nalgebra::Vector3;

use super::contact::Obstacle;
use super::elements::Elements;
use super::error::{ClothError, check_range};
use super::fabric::Fabric;
use super::forces::pushes::Push;
use super::forces::zero_length::{Grab, Link};
use super::integrators::Stepper;
use super::integrators::stability::FastestMode;
use super::layout::{Piece, lay_out};
use super::linear::Vec3a;
use super::model::Model;
use super::oscillator::Oscillator;
use super::report::{Outcome, StepReport};
use super::settings::{SolverSettings, Substeps};
use super::shape::bounds;
use super::sleep::Sleep;
use super::surroundings::{Surroundings, Target};
use super::system::System;
use super::threads;

/// A new fabric is blended in, and a region shrinks, over this long, s. At once, a tenfold stiffness would release tenfold energy.
const FABRIC_BLEND_TIME: f32 = 0.5;
/// A grab pulls with at most this many times the cloth's weight on Earth.
const GRAB_WEIGHTS: f32 = 10.0;
/// It reaches that force at this share of the cloth's size from its target.
const GRAB_REACH: f32 = 0.02;
/// The solver measures positions from a multiple of this that is near the cloth, m. Far out, f32 is too coarse for threads.
const ORIGIN_SPACING: f32 = 8.0;
/// Marks a stray particle, which is no part of the system.
const NO_ROW: u32 = u32::MAX;

/// Steps one cloth. It owns the matrix and all working memory; the caller owns the state.
pub struct Solver {
    pub(super) pieces: Vec<Piece>,
    /// The matrix row of each particle, piece after piece.
    pub(super) rows: Vec<u32>,
    pub(super) stepper: Stepper,
    /// For each piece that is changing fabric: from, to, and the share done.
    blends: Vec<Option<(Fabric, Fabric, f32)>>,
    /// Those of the last step.
    surroundings: Surroundings,
    /// Where in the world the stepper's positions are measured from.
    pub(super) origin: Vec3a,
    /// Seconds since the first step, which sets the phase of the gusts.
    pub(crate) time: f64,
    sleep: Sleep,
    /// Whether the stepper's gauges describe its state.
    is_measured: bool,
}

impl Solver {
    /// Builds the matrix's pattern and the multigrid levels, which takes about as long as twenty steps.
    pub fn new(model: impl Into<Arc<Model>>, fabric: Fabric) -> Result<Self, ClothError> {
        fabric.validate()?;
        let mut solver = Self::build(vec![(model.into(), fabric)], &[]);
        solver.start_shrinking(0);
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
        let (pieces, matrix, layout) = lay_out(cloths, links);
        let rows = pieces.iter().flat_map(|piece| {
            piece.rows.iter().copied().chain(std::iter::repeat(NO_ROW)).take(piece.model.rest_positions().len())
        });
        Self {
            rows: rows.collect(),
            stepper: Stepper::new(System::new(Elements::new(&pieces, &matrix), matrix), layout),
            blends: vec![None; pieces.len()],
            pieces,
            surroundings: Surroundings::default(),
            time: 0.0,
            origin: Vec3a::ZERO,
            sleep: Sleep::default(),
            is_measured: false,
        }
    }

    /// Changes the fabric over the next half second, so that the cloth gets no kick. Regions keep theirs.
    pub fn set_fabric(&mut self, fabric: Fabric) -> Result<(), ClothError> {
        (0..self.pieces.len()).try_for_each(|piece| self.set_piece_fabric(piece, fabric))
    }

    /// [`Self::set_fabric`] for one cloth of an island.
    pub(crate) fn set_piece_fabric(&mut self, piece: usize, fabric: Fabric) -> Result<(), ClothError> {
        fabric.validate()?;
        check_range("piece", piece as f32, 0.0, self.pieces.len() as f32 - 1.0)?;
        let (piece, blend) = (&self.pieces[piece], &mut self.blends[piece]);
        if blend.map_or(piece.fabric, |(_, to, _)| to) != fabric && !piece.model.triangles().is_empty() {
            *blend = Some((piece.fabric, fabric, 0.0));
        }
        Ok(())
    }

    /// For a cloth that is in its starting pose: its regions shrink over the next half second.
    pub(crate) fn start_shrinking(&mut self, piece: usize) {
        if let Some(piece) = self.pieces.get_mut(piece).filter(|piece| piece.model.shrinks()) {
            piece.shrunk = 0.0;
            self.rebuild_elements();
        }
    }

    /// The false stretch that a solved step may have.
    pub(crate) fn set_stretch_goal(&mut self, goal: f32) {
        self.stepper.stretch_goal = goal;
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
        let mut is_disturbed = self.load(positions, velocities, surroundings)?;
        if self.blend_fabrics(dt) || settings.integrator != self.stepper.settings.integrator {
            self.stepper.restart();
            is_disturbed = true;
        }
        let is_gusty = surroundings.air.gusts * surroundings.air.wind.norm() > 0.0;
        is_disturbed |= surroundings.obstacles.iter().any(Obstacle::is_moving);
        if is_disturbed || is_gusty || *settings != self.stepper.settings {
            self.sleep.wake();
        }
        self.stepper.settings = *settings;

        if self.sleep.is_asleep() {
            self.stepper.report.outcome = Outcome::Asleep;
        } else {
            threads::enter(self.rows.len(), || self.advance(dt));
            if self.stepper.report.outcome != Outcome::Diverged {
                self.store(positions, velocities);
            }
        }
        self.time += f64::from(dt);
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

    /// The energies and stretch of a state, with no step taken.
    pub fn measure(
        &mut self,
        positions: &[Vector3<f32>],
        velocities: &[Vector3<f32>],
        surroundings: &Surroundings,
    ) -> Result<StepReport, ClothError> {
        self.load(positions, velocities, surroundings)?;
        self.stepper.measure();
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
        self.stepper.system.blow(&self.surroundings.air, self.time, self.origin, &self.stepper.state.x);
        self.stepper.fastest_mode()
    }

    /// Takes in the caller's state and surroundings; returns whether either differs from the last.
    fn load(
        &mut self,
        x: &[Vector3<f32>],
        v: &[Vector3<f32>],
        surroundings: &Surroundings,
    ) -> Result<bool, ClothError> {
        let particles = self.rows.len();
        if let Some(given) = [x.len(), v.len()].into_iter().find(|&given| given != particles) {
            return Err(ClothError::WrongLength { given, particles });
        }
        surroundings.validate(particles)?;
        let was_edited = self.load_state(x, v);
        let system = &mut self.stepper.system;
        let row_of = |particle: usize| Some(self.rows[particle]).filter(|&row| row != NO_ROW);
        let pinned = surroundings.pins.iter().filter_map(|pin| row_of(pin.particle));
        let has_new_pins = !pinned.clone().eq(system.pinned.iter().copied());
        if has_new_pins {
            system.pinned.clear();
            system.pinned.extend(pinned);
            system.update_mobility();
        }
        system.loads.grabs.clear();
        system
            .loads
            .grabs
            .extend(surroundings.grabs.iter().filter_map(|grab| grab_on(&self.pieces, &system.elements.masses, grab)));
        system.loads.grabs.iter_mut().for_each(|grab| grab.target -= self.origin);
        system.loads.pushes.clear();
        let push =
            |&(particle, force): &(usize, Vector3<f32>)| Some(Push { node: row_of(particle)?, force: force.into() });
        system.loads.pushes.extend(surroundings.forces.iter().filter_map(push));
        system.loads.gravity = surroundings.gravity.into();

        if was_edited {
            self.stepper.restart();
        } else if has_new_pins {
            self.stepper.forget_motion();
        }
        self.is_measured &= !(was_edited || has_new_pins || surroundings.gravity != self.surroundings.gravity);
        let is_disturbed = was_edited || *surroundings != self.surroundings;
        if is_disturbed {
            self.sleep.wake();
            self.surroundings.copy_from(surroundings);
        }
        Ok(is_disturbed)
    }

    /// Returns whether the caller has changed the state. If not, the stepper keeps its own, which is more precise.
    fn load_state(&mut self, x: &[Vector3<f32>], v: &[Vector3<f32>]) -> bool {
        let (state, mut was_edited) = (&mut self.stepper.state, false);
        for ((&row, &x), &v) in self.rows.iter().zip(x).zip(v).filter(|((row, _), _)| **row != NO_ROW) {
            let (row, x, v) = (row as usize, Vec3a::from(x), Vec3a::from(v));
            if state.x[row] + self.origin != x || state.v[row] != v {
                (state.x[row], state.v[row], was_edited) = (x - self.origin, v, true);
            }
        }
        let offset = Vector3::from(state.x[0]);
        if offset.amax() > ORIGIN_SPACING && offset.norm() < 1e7 {
            let shift = Vec3a::from(offset.map(|part| (part / ORIGIN_SPACING).round() * ORIGIN_SPACING));
            self.stepper.carry(|x, v| (x - shift, v));
            (self.origin, self.is_measured) = (self.origin + shift, false);
        }
        was_edited
    }

    /// Moves each changing fabric and shrinking region on by `dt`; returns whether there was one.
    fn blend_fabrics(&mut self, dt: f32) -> bool {
        if self.blends.iter().all(Option::is_none) && self.pieces.iter().all(|piece| piece.shrunk == 1.0) {
            return false;
        }
        for (piece, blend) in self.pieces.iter_mut().zip(&mut self.blends) {
            piece.shrunk = (piece.shrunk + dt / FABRIC_BLEND_TIME).min(1.0);
            if let Some((from, to, done)) = blend.take() {
                let done = if self.time == 0.0 { 1.0 } else { done + dt / FABRIC_BLEND_TIME };
                piece.fabric = from.towards(&to, done);
                *blend = (done < 1.0).then_some((from, to, done));
            }
        }
        self.rebuild_elements();
        true
    }

    fn rebuild_elements(&mut self) {
        let system = &mut self.stepper.system;
        system.elements = Elements::new(&self.pieces, &system.matrix);
        system.update_mobility();
        self.stepper.contacts.set_fabrics(&self.pieces);
        self.is_measured = false;
    }

    fn advance(&mut self, dt: f32) {
        let Self { stepper, surroundings, rows, pieces, origin, .. } = self;
        stepper.contacts.meet(surroundings, *origin, pieces, rows, &stepper.system);
        let pins = surroundings.pins.iter().map(|pin| (rows[pin.particle], Vec3a::from(pin.position) - *origin));
        let pins = pins.filter(|&(row, _)| row != NO_ROW).map(|(row, target)| (row as usize, target));
        for (row, target) in pins.clone() {
            stepper.state.v[row] = (target - stepper.state.x[row]) * dt.recip();
        }
        if !self.is_measured {
            stepper.measure();
        }
        stepper.system.blow(&surroundings.air, self.time, *origin, &stepper.state.x);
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

        self.is_measured = stepper.gauges.is_sound();
        if !self.is_measured {
            stepper.report.note(Outcome::Diverged);
        }
        self.sleep.watch(stepper, dt);
    }

    fn store(&self, positions: &mut [Vector3<f32>], velocities: &mut [Vector3<f32>]) {
        let state = &self.stepper.state;
        for ((&row, x), v) in self.rows.iter().zip(positions).zip(velocities).filter(|((row, _), _)| **row != NO_ROW) {
            (*x, *v) = ((state.x[row as usize] + self.origin).into(), state.v[row as usize].into());
        }
    }

    fn with_gauges(&self, report: StepReport) -> StepReport {
        let Stepper { gauges, system, .. } = &self.stepper;
        StepReport {
            kinetic: gauges.kinematics.kinetic,
            potential: gauges.kinematics.potential
                - system.elements.totals.mass * f64::from(system.loads.gravity.dot(self.origin)),
            elastic: gauges.strain.energy,
            contacts: self.stepper.contacts.count(),
            mean_stretch: (gauges.strain.stretch_sum / system.elements.totals.threads.max(1) as f64) as f32,
            max_stretch: gauges.strain.max_stretch,
            ..report
        }
    }
}

/// A grab as strong as suits the cloth that it holds; `None` on a stray.
fn grab_on(pieces: &[Piece], masses: &[f32], target: &Target) -> Option<Grab> {
    let mut particle = target.particle;
    for Piece { model, rows, .. } in pieces {
        if let Some(later) = particle.checked_sub(model.rest_positions().len()) {
            particle = later;
            continue;
        }
        let (low, high) = bounds(&model.rest_positions()[..rows.len()]);
        let reach = GRAB_REACH * (high - low).norm().max(1e-3);
        let stiffness = GRAB_WEIGHTS * 9.81 * rows.iter().map(|&row| masses[row as usize]).sum::<f32>() / reach;
        return Some(Grab { node: *rows.get(particle)?, target: target.position.into(), stiffness, reach });
    }
    None
}
