//! The fixed step.

use bevy::prelude::*;

use super::{ClothBody, ClothReport, Positions, Simulation, Velocities};
use crate::sim::{ClothError, Obstacle, Outcome, StepReport, Target, Vector3, check_range, threads};

/// Steps a second.
pub const MAX_RATE: f32 = 1e5;
/// The fixed clock rounds its period to nanoseconds. A lead under this share of a step is that rounding.
const CLOCK_SLACK: f64 = 1e-3;

type State<'a> = (&'a mut ClothBody, &'a mut Positions, &'a mut Velocities, &'a mut ClothReport);

/// Steps the cloths that have a solver to themselves, in place and spread over the threads.
pub fn step_lone_cloths(time: Res<Time>, mut cloths: Query<(&mut Simulation, State)>) {
    let tick = time.delta_secs_f64();
    let mut jobs: Vec<_> = cloths.iter_mut().filter(|(simulation, _)| simulation.members.len() == 1).collect();
    threads::for_each(&mut jobs, |(simulation, (body, positions, velocities, report))| {
        let Some(plan) = simulation.plan(tick, body.lead, positions.is_changed()) else { return };
        plan.begin(body, positions);
        if let Some(stepped) = simulation.run(&plan, positions, velocities) {
            report.0 = stepped;
        }
    });
}

/// Steps the cloths that share a solver, which takes their particles in one array.
pub fn step_islands(
    time: Res<Time>,
    mut islands: Query<&mut Simulation>,
    mut cloths: Query<State>,
    mut joined: Local<(Positions, Velocities)>,
) {
    let (positions, velocities) = &mut *joined;
    for mut simulation in islands.iter_mut().filter(|simulation| simulation.members.len() > 1) {
        let members = simulation.members.clone();
        let was_edited = members.iter().any(|&member| cloths.get_mut(member).is_ok_and(|(_, x, ..)| x.is_changed()));
        let lead = cloths.get(members[0]).map_or(0.0, |(body, ..)| body.lead);
        let Some(plan) = simulation.plan(time.delta_secs_f64(), lead, was_edited) else { continue };
        positions.0.clear();
        velocities.0.clear();
        let mut states = cloths.iter_many_mut(&members);
        while let Some((mut body, x, v, _)) = states.fetch_next() {
            plan.begin(&mut body, &x);
            // A wrong length is passed on as none, for the solver to refuse, so that two cannot cancel.
            if [x.len(), v.len()] != [body.model.rest_positions().len(); 2] {
                continue;
            }
            positions.0.extend_from_slice(&x);
            velocities.0.extend_from_slice(&v);
        }
        let Some(stepped) = simulation.run(&plan, positions, velocities) else { continue };
        let (mut states, mut first) = (cloths.iter_many_mut(&members), 0);
        while let Some((_, mut x, mut v, mut report)) = states.fetch_next() {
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
    fn begin(&self, body: &mut ClothBody, positions: &Positions) {
        body.lead = self.lead_after;
        if self.steps > 0 {
            body.previous.clone_from(&positions.0);
            body.span = f64::from(self.steps) * self.dt;
        }
    }
}

impl Simulation {
    /// As many steps as bring the cloth level with the clock or just past it; `None` if it cannot go on.
    fn plan(&mut self, tick: f64, lead: f64, was_edited: bool) -> Option<Plan> {
        if was_edited || self.halted_under != Some(self.choice) {
            self.halted_under = None;
        }
        if self.halted_under.is_some() || self.is_frozen {
            self.has_news = false;
            self.forget_colliders();
            return None;
        }
        let Some(rate) = self.choice.rate.filter(|rate| (1.0..=MAX_RATE).contains(rate)) else {
            return Some(Plan { steps: u32::from(tick > 0.0), dt: tick, lead_after: 0.0 });
        };
        let dt = f64::from(rate).recip();
        let steps = ((tick - lead) / dt - CLOCK_SLACK).ceil().max(0.0);
        let lead_after = lead - tick + steps * dt;
        Some(Plan {
            steps: steps as u32,
            dt,
            lead_after: if lead_after.abs() < CLOCK_SLACK * dt { 0.0 } else { lead_after },
        })
    }

    /// The report of the last step, with the costs and the worst outcome of all of them.
    fn run(&mut self, plan: &Plan, positions: &mut [Vec3], velocities: &mut [Vec3]) -> Option<StepReport> {
        let (x, v) = (bytemuck::cast_slice_mut(positions), bytemuck::cast_slice_mut(velocities));
        let report = self.try_run(plan, x, v).unwrap_or_else(|error| {
            self.complain(error);
            self.forget_colliders();
            Some(StepReport { outcome: Outcome::Refused, ..default() })
        });
        self.has_news = report.is_some();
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
            self.approach_goal(1.0 / steps_left as f32, x);
            let latest = self.solver.step(x, v, plan.dt as f32, &self.choice.settings, &self.surroundings)?;
            report = Some(report.map_or(latest, |earlier| latest.with_costs_of(&earlier)));
            if latest.outcome == Outcome::Diverged {
                self.halted_under = Some(self.choice);
                break;
            }
        }
        if !std::mem::replace(&mut self.has_reported, true) && report.is_none() {
            self.approach_goal(1.0, x);
            report = Some(self.solver.measure(x, v, &self.surroundings)?);
        }
        Ok(report)
    }

    /// Sets up a step in which pins and colliders cover `share` of their way to the goal.
    fn approach_goal(&mut self, share: f32, x: &[Vector3<f32>]) {
        let Self { goal, surroundings, .. } = self;
        (surroundings.gravity, surroundings.air, surroundings.self_collision) =
            (goal.gravity, goal.air, goal.self_collision);
        surroundings.grabs.clone_from(&goal.grabs);
        surroundings.pins.clear();
        surroundings.pins.extend(goal.pins.iter().map(|&pin| match x.get(pin.particle) {
            Some(now) if share < 1.0 => Target::new(pin.particle, now + (pin.position - now) * share),
            _ => pin,
        }));
        // The new list is built behind the old, which says where each collider came from.
        let known = surroundings.obstacles.len();
        for obstacle in &goal.obstacles {
            let old = surroundings.obstacles[..known].iter().find(|old| old.id == obstacle.id);
            let from = old.map_or(obstacle.to, |old| old.to);
            surroundings.obstacles.push(Obstacle { from, to: from.towards(&obstacle.to, share), ..obstacle.clone() });
        }
        surroundings.obstacles.drain(..known);
    }
}
