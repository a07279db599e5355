//! The state of an island, which its first cloth holds.

use std::mem::{Discriminant, discriminant};

use bevy::prelude::*;

use super::inputs::Inputs;
use super::{ClothDetail, Pace};
use crate::plugin::{ClothSolver, Positions, Velocities, to_vec3};
use crate::sim::{ClothError, Outcome, Solver, StepReport};

#[derive(Component, Clone)]
#[component(clone_behavior = Ignore)]
pub struct Simulation {
    pub solver: Solver,
    /// The island's cloths, this one first.
    pub members: Vec<Entity>,
    /// Those that the solver has been given, in order.
    pub seams: Vec<Entity>,
    pub choice: ClothSolver,
    pub pace: Pace,
    pub inputs: Inputs,
    /// Seconds that it has yet to settle for.
    pub settling: f32,
    pub standstill: Option<Standstill>,
    pub tally: Tally,
    pub complaints: Complaints,
}

/// Where a cloth's particles are in its island.
#[derive(Component, Clone, Copy)]
#[component(clone_behavior = Ignore)]
pub struct Membership {
    pub leader: Entity,
    pub first_particle: usize,
}

/// How long an island takes no steps.
#[derive(Clone, Copy, PartialEq)]
pub enum Standstill {
    /// It has been teleported, and so has made this tick's motion already.
    ForOneTick,
    /// Until its positions are written, or its solver settings are no longer these.
    WhileUnder(ClothSolver),
}

/// The steps of the latest tick. The report has only the worst outcome among them.
#[derive(Clone, Default)]
pub struct Tally {
    /// Whether the tick wrote a report. A cloth with a low rate takes no step in most ticks.
    pub has_news: bool,
    /// Whether any tick has.
    pub has_reported: bool,
    pub split: u32,
    pub limited: u32,
    pub unconverged: u32,
}

/// Logs the first error of each kind, since it will come again at every step.
#[derive(Clone, Default)]
pub struct Complaints {
    /// The island's cloths, as a message names them.
    pub label: String,
    /// Each with the name of the value at fault.
    logged: Vec<(Discriminant<ClothError>, &'static str)>,
}

impl Simulation {
    pub fn new(solver: Solver, members: Vec<Entity>) -> Self {
        let (seams, choice, pace, inputs, tally, complaints) = default();
        Self { solver, members, seams, choice, pace, inputs, settling: 0.0, standstill: None, tally, complaints }
    }

    /// Stops it, as a step that diverges does.
    pub fn halt(&mut self) {
        self.standstill = Some(Standstill::WhileUnder(self.choice));
    }

    pub fn is_halted(&self) -> bool {
        matches!(self.standstill, Some(Standstill::WhileUnder(_)))
    }

    pub fn is_frozen(&self) -> bool {
        self.pace.detail == ClothDetail::Frozen
    }

    /// Whether it has no use for pins, limits and colliders in this tick.
    pub fn is_idle(&self) -> bool {
        self.is_frozen() && self.settling == 0.0
    }

    /// The time from one of its ticks with a step to the next, s.
    pub fn period(&self, tick: f32) -> f32 {
        (self.choice.rate.map_or(tick, f32::recip) * self.pace.interval as f32).max(tick)
    }

    /// Takes no step in this tick, whose motion the cloth has been given whole.
    pub fn sit_out(&mut self) {
        self.standstill = Some(Standstill::ForOneTick);
        self.inputs.latest.obstacles.clear();
    }

    /// A ball that the cloth will not leave in its next steps, with room to spare. It is found once in a tick.
    pub fn reach(&mut self, cloths: &Query<(&Positions, &Velocities)>, tick: f32) -> (Vec3, f32) {
        let seconds = self.period(tick) + self.settling;
        let (goal, states) = (&self.inputs.goal, || cloths.iter_many(&self.members));
        *self.inputs.reach.get_or_insert_with(|| {
            let targets = goal.pins.iter().map(|pin| to_vec3(pin.position));
            let points = states().flat_map(|(positions, _)| positions.iter().copied()).chain(targets);
            let (low, high) = points.fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(at), high.max(at)));
            let speeds = states().flat_map(|(_, velocities)| velocities.iter().map(|v| v.length_squared()));
            let speed = 2.0 * speeds.fold(0.0, f32::max).sqrt() + goal.air.wind.norm() + goal.gravity.norm() * seconds;
            (low.midpoint(high), low.distance(high) + speed * seconds)
        })
    }
}

impl Tally {
    pub fn begin_tick(&mut self) {
        *self = Self { has_reported: self.has_reported, ..default() };
    }

    pub fn count(&mut self, step: &StepReport) {
        self.split += u32::from(step.parts > step.substeps);
        self.limited += u32::from(step.outcome == Outcome::Limited);
        self.unconverged += u32::from(step.outcome == Outcome::NotConverged);
    }
}

impl Complaints {
    pub fn log(&mut self, error: ClothError) {
        let kind = (discriminant(&error), if let ClothError::OutOfRange { name, .. } = error { name } else { "" });
        if !self.logged.contains(&kind) {
            error!("cloth {}: {error}", self.label);
            self.logged.push(kind);
        }
    }
}
