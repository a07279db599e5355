//! Keeps the cost of all cloth within what a game can spare.

use std::time::Duration;

use bevy::prelude::*;

use super::Assessment;
use crate::plugin::clock::Tick;
use crate::plugin::{ClothBody, ClothDetail, ClothReport, Simulation};

/// What a particle is taken to cost in a step until it has been measured, s.
const GUESSED_COST: f32 = 1.5e-6;
/// The weight of the latest step in a cost.
const SMOOTHING: f32 = 0.1;
/// A cloth gains detail only if it would fit at this many times its time, since times are noisy.
const HEADROOM: f32 = 1.25;
/// A cloth that a budget of time has lowered stays so for at least this long, or it would flicker with the noise, s.
const HOLD_TIME: f32 = 1.0;

/// The most that cloth may cost. Insert it as a resource.
///
/// Cloths with no [`ClothLod`](super::ClothLod) are paid for first, and are never lowered. The others are served from
/// the nearest to the farthest, and one that does not fit is reduced, or else frozen.
///
/// ```
/// # use std::time::Duration;
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// App::new().insert_resource(ClothBudget::time(Duration::from_millis(3)));
/// ```
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Resource, Default)]
#[non_exhaustive]
pub struct ClothBudget {
    /// The solvers' time in a frame, added up over threads. It goes by the latest steps, so a hard one may overrun.
    ///
    /// What is simulated then depends on the machine, and differs from run to run.
    pub time: Option<Duration>,
    /// The particles that are stepped in a tick, on average. This gives the same result in every run.
    pub particles: Option<usize>,
}

impl ClothBudget {
    /// With only [`Self::time`](#structfield.time).
    pub fn time(time: Duration) -> Self {
        Self { time: Some(time), particles: None }
    }

    /// With only [`Self::particles`](#structfield.particles).
    pub fn particles(particles: usize) -> Self {
        Self { time: None, particles: Some(particles) }
    }
}

type Island<'a> = (Entity, &'a Simulation, &'a ClothBody, &'a ClothReport, Option<&'a mut Assessment>);

fn index_of(detail: ClothDetail) -> usize {
    usize::from(detail == ClothDetail::Full)
}

/// The solver's seconds for each second of motion in an island's latest steps.
fn latest_cost(body: &ClothBody, report: &ClothReport) -> Option<f32> {
    (body.span > 0.0).then(|| (report.times.total.as_secs_f64() / body.span) as f32)
}

/// The particles that an island steps in a tick at full detail.
fn particle_steps(simulation: &Simulation, tick: f32) -> f32 {
    simulation.solver.particle_masses().len() as f32 * simulation.rate().map_or(1.0, |rate| rate as f32 * tick)
}

pub fn spend(
    budget: Option<Res<ClothBudget>>,
    (tick, frame): (Res<Tick>, Option<Res<Time<Virtual>>>),
    mut islands: Query<Island>,
    mut queue: Local<Vec<(f32, Entity)>>,
) {
    let (Some(budget), tick @ f32::MIN_POSITIVE..) = (budget, tick.seconds as f32) else { return };
    let frame = frame.map_or(tick, |frame| frame.delta_secs().max(tick));
    let mut time_left = budget.time.map_or(f32::INFINITY, |time| time.as_secs_f32() / frame);
    let mut particles_left = budget.particles.map_or(f32::INFINITY, |particles| particles as f32);
    queue.clear();
    for (entity, simulation, body, report, assessment) in &mut islands {
        let latest = latest_cost(body, report);
        let Some(mut assessment) = assessment else {
            time_left -= latest.unwrap_or(0.0);
            particles_left -= particle_steps(simulation, tick);
            continue;
        };
        if let Some(latest) = latest.filter(|_| simulation.tally.has_news) {
            let guess = GUESSED_COST * particle_steps(simulation, tick) / simulation.period(tick);
            let cost = assessment.costs[index_of(simulation.pace.detail)].get_or_insert(guess);
            // Outliers are capped, since a cloth that one slow step had frozen would never be measured again.
            *cost += SMOOTHING * (latest.min(3.0 * cost.max(guess)) - *cost);
        }
        queue.push((assessment.distance, entity));
    }
    queue.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    for &(_, entity) in &*queue {
        let Ok((_, simulation, .., Some(mut assessment))) = islands.get_mut(entity) else { continue };
        assessment.held_for = if budget.is_changed() { 0.0 } else { assessment.held_for - tick };
        let price = |(detail, interval): (ClothDetail, u32)| {
            let particles = particle_steps(simulation, tick) / interval as f32;
            let guess = assessment.costs[1].map_or(GUESSED_COST * particles / tick, |full| full / interval as f32);
            (detail, assessment.costs[index_of(detail)].unwrap_or(guess), particles)
        };
        let fits = |&(detail, time, particles): &(ClothDetail, f32, f32)| {
            let is_rise = detail > simulation.pace.detail;
            let has_time =
                if is_rise { assessment.held_for <= 0.0 && time * HEADROOM <= time_left } else { time <= time_left };
            detail <= assessment.detail && has_time && particles <= particles_left
        };
        let offers = [(ClothDetail::Full, 1), (ClothDetail::Reduced, assessment.reduced_interval)].map(price);
        let (detail, time, particles) = offers.into_iter().find(fits).unwrap_or((ClothDetail::Frozen, 0.0, 0.0));
        if budget.time.is_some() && detail < assessment.detail.min(simulation.pace.detail) {
            assessment.held_for = HOLD_TIME;
        }
        (assessment.detail, time_left, particles_left) = (detail, time_left - time, particles_left - particles);
    }
}
