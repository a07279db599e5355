//! The fixed step.

use bevy::ecs::query::QueryItem;
use bevy::prelude::*;

use super::Simulation;
use super::inputs::Inputs;
use super::simulation::Standstill;
use crate::plugin::clock::Tick;
use crate::plugin::coupling::FreeBodies;
use crate::plugin::wearer::{Carry, Rig};
use crate::plugin::{ClothBody, ClothDiverged, ClothReport, Positions, Velocities, label};
use crate::sim::{ClothError, Outcome, StepReport, Vector3, check_range, threads};

/// Steps a second.
pub const MAX_RATE: f32 = 1e5;
/// The fixed clock rounds its period to nanoseconds. A lead under this share of a step is that rounding.
const CLOCK_SLACK: f64 = 1e-3;
/// The longest that a cloth is settled for, s.
const MOST_SETTLING: f32 = 60.0;

type State<'a> = (&'a mut ClothBody, &'a mut Rig, &'a mut Positions, &'a mut Velocities, &'a mut ClothReport);

/// Steps the cloths that have a solver to themselves, in place and spread over the threads.
///
/// Those near a coupled body take turns, so that each finds it as the last has left it.
pub fn step_lone_cloths(time: Res<Time>, mut bodies: ResMut<FreeBodies>, mut cloths: Query<(&mut Simulation, State)>) {
    let tick = time.delta_secs_f64();
    let lone = cloths.iter_mut().filter(|(simulation, _)| simulation.members.len() == 1);
    let (mut jobs, mut coupled): (Vec<_>, Vec<_>) =
        lone.partition(|(it, _)| it.inputs.exchange.bodies().next().is_none());
    threads::for_each(&mut jobs, |job| step_alone(job, tick, None));
    coupled.iter_mut().for_each(|job| step_alone(job, tick, Some(&mut bodies)));
}

fn step_alone(
    (simulation, (body, rig, positions, velocities, report)): &mut QueryItem<(&mut Simulation, State)>,
    tick: f64,
    bodies: Option<&mut FreeBodies>,
) {
    let Some(plan) = simulation.plan(tick, body.lead, positions.is_changed()) else { return };
    let carry = plan.begin(body, rig, positions);
    if let Some(stepped) = simulation.run(&plan, (carry, bodies), positions, velocities) {
        report.0 = stepped;
    }
}

/// Steps the cloths that share a solver.
pub fn step_islands(
    time: Res<Time>,
    mut bodies: ResMut<FreeBodies>,
    mut islands: Query<&mut Simulation>,
    mut cloths: Query<State>,
    mut joined: Local<Joined>,
) {
    for mut simulation in islands.iter_mut().filter(|simulation| simulation.members.len() > 1) {
        let members = &simulation.members;
        let was_edited = members.iter().any(|&member| cloths.get_mut(member).is_ok_and(|(_, _, x, ..)| x.is_changed()));
        let lead = cloths.get(members[0]).map_or(0.0, |(body, ..)| body.lead);
        if let Some(plan) = simulation.plan(time.delta_secs_f64(), lead, was_edited) {
            joined.run(&mut simulation, &plan, &mut cloths, Some(&mut bodies));
        }
    }
}

/// Runs the cloths that have just started through their settling time, while everything else stands still.
pub fn settle(clock: Option<Res<Time<Fixed>>>, mut simulations: Query<&mut Simulation>, mut cloths: Query<State>) {
    for mut simulation in simulations.iter_mut().filter(|simulation| simulation.settling > 0.0) {
        let tick = clock.as_deref().copied().unwrap_or_default().timestep().as_secs_f64();
        let dt = simulation.rate().map_or(tick, f64::recip);
        let seconds = std::mem::take(&mut simulation.settling).min(MOST_SETTLING);
        let plan = Plan { steps: (f64::from(seconds) / dt).ceil() as u32, dt, lead_after: 0.0 };
        Joined::default().run(&mut simulation, &plan, &mut cloths, None);
        let mut states = cloths.iter_many_mut(&simulation.members);
        while let Some((mut body, ..)) = states.fetch_next() {
            body.span = 0.0;
        }
    }
}

/// After a preparation in which no time passes, each cloth and its colliders are as they start. The first step sweeps from there.
pub fn take_starting_poses(tick: Res<Tick>, mut simulations: Query<&mut Simulation>) {
    for mut simulation in
        simulations.iter_mut().filter(|simulation| tick.seconds == 0.0 && simulation.inputs.colliders_have_jumped)
    {
        simulation.inputs.colliders_have_jumped = false;
        simulation.inputs.latest.obstacles.clear();
    }
}

type Reported<'a> = (Entity, &'a ClothReport, Option<&'a Name>);

pub fn announce_divergence(
    mut commands: Commands,
    cloths: Query<Reported, Changed<ClothReport>>,
    mut messages: MessageWriter<ClothDiverged>,
) {
    for (entity, _, name) in cloths.iter().filter(|(_, report, ..)| report.outcome == Outcome::Diverged) {
        warn!("cloth {} has diverged, and stands still until it is reset", label(entity, name));
        messages.write(ClothDiverged { entity });
        commands.trigger(ClothDiverged { entity });
    }
}

/// The particles of several cloths in one array, as their solver takes them.
#[derive(Default)]
pub struct Joined(Positions, Velocities);

impl Joined {
    fn run(
        &mut self,
        simulation: &mut Simulation,
        plan: &Plan,
        cloths: &mut Query<State>,
        bodies: Option<&mut FreeBodies>,
    ) {
        let Self(positions, velocities) = self;
        positions.0.clear();
        velocities.0.clear();
        // Cloths that touch must be carried alike, so all take the first one's motion.
        let (mut states, mut carry) = (cloths.iter_many_mut(&simulation.members), None);
        while let Some((mut body, mut rig, x, v, _)) = states.fetch_next() {
            carry.get_or_insert(plan.begin(&mut body, &mut rig, &x));
            // A wrong length is passed on as none, for the solver to refuse, so that two cannot cancel.
            if [x.len(), v.len()] == [body.rest().len(); 2] {
                positions.0.extend_from_slice(&x);
                velocities.0.extend_from_slice(&v);
            }
        }
        let Some(stepped) = simulation.run(plan, (carry.flatten(), bodies), positions, velocities) else { return };
        let (mut states, mut first) = (cloths.iter_many_mut(&simulation.members), 0);
        while let Some((_, _, mut x, mut v, mut report)) = states.fetch_next() {
            report.0 = stepped;
            let own = first..first + x.len();
            first = own.end;
            if stepped.outcome != Outcome::Refused {
                x.copy_from_slice(&positions[own.clone()]);
                v.copy_from_slice(&velocities[own]);
            }
        }
    }
}

/// What a simulation does in one tick of the fixed clock.
struct Plan {
    steps: u32,
    dt: f64,
    /// See [`ClothBody::lead`].
    lead_after: f64,
}

impl Plan {
    fn span(&self) -> f64 {
        f64::from(self.steps) * self.dt
    }

    fn begin(&self, body: &mut ClothBody, rig: &mut Rig, positions: &Positions) -> Option<Carry> {
        body.lead = self.lead_after;
        if self.steps == 0 {
            return None;
        }
        body.previous.clone_from(&positions.0);
        body.span = self.span();
        rig.begin_steps(body.span)
    }
}

impl Simulation {
    /// Its own rate, if that is one that it can keep.
    pub fn rate(&self) -> Option<f64> {
        self.choice.rate.filter(|rate| (1.0..=MAX_RATE).contains(rate)).map(f64::from)
    }

    /// As many steps as bring the cloth level with the clock or just past it; `None` if it cannot go on.
    fn plan(&mut self, tick: f64, lead: f64, was_edited: bool) -> Option<Plan> {
        self.tally.begin_tick();
        match self.standstill.take() {
            Some(Standstill::ForOneTick) => return None,
            _ if self.is_frozen() => return None,
            Some(Standstill::WhileUnder(choice)) if choice == self.choice && !was_edited => {
                self.halt();
                self.inputs.impulses.clear();
                self.inputs.colliders_have_jumped = true;
                return None;
            }
            _ => {}
        }
        let Some(rate) = self.rate() else { return Some(self.plan_in_ticks(tick, lead)) };
        let dt = self.pace.short_step.take().map_or(f64::from(self.pace.interval) / rate, |it| f64::from(it) * tick);
        let steps = ((tick - lead) / dt - CLOCK_SLACK).ceil().max(0.0);
        let lead_after = lead - tick + steps * dt;
        Some(Plan {
            steps: steps as u32,
            dt,
            lead_after: if lead_after.abs() < CLOCK_SLACK * dt { 0.0 } else { lead_after },
        })
    }

    /// With no rate of its own, a step spans a whole number of ticks.
    fn plan_in_ticks(&mut self, tick: f64, lead: f64) -> Plan {
        let pace = &mut self.pace;
        if tick == 0.0 {
            return Plan { steps: 0, dt: 0.0, lead_after: if pace.ticks_ahead > 0 { lead } else { 0.0 } };
        }
        let ticks = if pace.ticks_ahead > 0 { 0 } else { pace.short_step.take().unwrap_or(pace.interval) };
        pace.ticks_ahead = pace.ticks_ahead + ticks - 1;
        Plan { steps: ticks.min(1), dt: f64::from(ticks) * tick, lead_after: f64::from(pace.ticks_ahead) * tick }
    }

    /// How many ticks will pass with no step, from this one on. `lead` is its first cloth's.
    pub fn ticks_until_step(&self, tick: f64, lead: f64) -> u32 {
        if self.rate().is_some() { (lead / tick + CLOCK_SLACK) as u32 } else { self.pace.ticks_ahead }
    }

    /// The report of the last step, with the costs and the worst outcome of all of them.
    fn run(
        &mut self,
        plan: &Plan,
        (carry, bodies): (Option<Carry>, Option<&mut FreeBodies>),
        positions: &mut [Vec3],
        velocities: &mut [Vec3],
    ) -> Option<StepReport> {
        let (x, v) = (bytemuck::cast_slice_mut(positions), bytemuck::cast_slice_mut(velocities));
        let (island, span, bodies) = (self.members[0], plan.span() as f32, bodies.filter(|_| plan.steps > 0));
        if plan.steps > 0 {
            self.inputs.depart(carry.as_ref(), span);
            self.inputs.exchange.clear_exertions();
        }
        if let Some(bodies) = &bodies {
            let Inputs { exchange, goal, latest, .. } = &mut self.inputs;
            exchange.begin_steps((island, bodies), [goal, latest], carry.as_ref(), span);
        }
        if let Some(carry) = carry {
            self.solver.carry(x, v, |x, v| (carry.point(x), carry.velocity(v)));
        }
        let report = self.try_run(plan, x, v).unwrap_or_else(|error| {
            self.complaints.log(error);
            self.inputs.colliders_have_jumped = true;
            Some(StepReport { outcome: Outcome::Refused, ..default() })
        });
        if let Some(bodies) = bodies {
            let were_taken = report.is_some_and(|report| report.outcome < Outcome::Diverged);
            self.inputs.exchange.end_steps((island, bodies), &mut self.inputs.latest, span, were_taken);
        }
        self.tally.has_news = report.is_some();
        report
    }

    fn try_run(
        &mut self,
        plan: &Plan,
        x: &mut [Vector3<f32>],
        v: &mut [Vector3<f32>],
    ) -> Result<Option<StepReport>, ClothError> {
        self.choice.rate.map_or(Ok(()), |rate| check_range("rate", rate, 1.0, MAX_RATE))?;
        let mut report: Option<StepReport> = None;
        for steps_left in (1..=plan.steps).rev() {
            self.inputs.approach_goal(1.0 / steps_left as f32, x);
            let latest = self.solver.step(x, v, plan.dt as f32, &self.choice.settings, &self.inputs.latest)?;
            report = Some(report.map_or(latest, |earlier| latest.with_costs_of(&earlier)));
            self.tally.count(&latest);
            self.inputs.exchange.take_step(&self.solver, &mut self.inputs.latest, plan.steps);
            if latest.outcome == Outcome::Diverged {
                self.halt();
                break;
            }
        }
        if !std::mem::replace(&mut self.tally.has_reported, true) && report.is_none() {
            self.inputs.approach_goal(1.0, x);
            report = Some(self.solver.measure(x, v, &self.inputs.latest)?);
        }
        Ok(report)
    }
}
