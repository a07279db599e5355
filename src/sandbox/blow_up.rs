//! When a method explodes: show it, stop it, and keep a calm state to go back to.

use bevy::prelude::*;

use super::history::{BlowUp, History};
use super::session::{Request, Session};
use crate::methods::why_unstable;
use crate::plugin::{ClothBody, ClothReport, ClothTorn, Membership, Positions, Simulation, Velocities, to_vec3};
use crate::scene::{Part, SceneClock};
use crate::sim::Outcome;

/// The explosion is over in a few steps, too fast to see, so it is played out over this long, s.
pub const BURST_TIME: f32 = 1.0;
/// It is drawn no farther from the calm state than this share of the scene's size.
const BURST_REACH: f32 = 0.165;
/// The spring has flown off at this many times its exact amplitude.
const SPRING_REACH: f64 = 30.0;

/// A part's latest state under a method that could hold it.
#[derive(Component)]
pub struct Calm {
    time: f64,
    state: [Vec<Vec3>; 2],
}

impl Calm {
    pub fn positions(&self) -> &[Vec3] {
        &self.state[0]
    }
}

/// How far each particle flies from its calm place.
#[derive(Component)]
pub struct Burst(Vec<Vec3>);

type Running<'a> = (&'a Part, &'a Positions, &'a Velocities, &'a ClothReport);

pub fn remember_calm(
    mut commands: Commands,
    (session, history, clock): (Res<Session>, Res<History>, Res<SceneClock>),
    mut parts: Query<(Entity, Running, Option<&mut Calm>)>,
) {
    for (entity, (part, x, v, report), calm) in &mut parts {
        let log = &history.copies[part.copy];
        let is_safe = || why_unstable(&session.solver(part.copy), &log.mode).is_none();
        let is_calm = log.blow_up.is_none() && report.max_stretch < 1.0 && is_safe();
        if let (&Part { copy, cloth: 0 }, true) = (part, is_calm || calm.is_none()) {
            commands.queue(move |world: &mut World| super::bodies::remember_calm(world, copy));
        }
        match calm {
            None => _ = commands.entity(entity).insert(Calm { time: clock.time, state: [x.to_vec(), v.to_vec()] }),
            Some(mut calm) if is_calm => {
                calm.time = clock.time;
                calm.state[0].clone_from(&x.0);
                calm.state[1].clone_from(&v.0);
            }
            Some(_) => {}
        }
    }
}

/// Going back to a calm state mends no tear.
pub fn follow_tear(torn: On<ClothTorn>, mut parts: Query<(&ClothBody, &mut Calm)>) {
    if let Ok((body, mut calm)) = parts.get_mut(torn.entity) {
        calm.state.iter_mut().for_each(|values| body.model.extend(values));
    }
}

pub fn detect(
    mut commands: Commands,
    (session, mut history): (Res<Session>, ResMut<History>),
    parts: Query<(Entity, &Part, &Membership, &Positions, &ClothReport, &Calm)>,
    mut simulations: Query<&mut Simulation>,
) {
    let (scene, amplitude) = (&session.scene, session.scene.spring.map(|spring| spring.amplitude()));
    for (copy, log) in history.copies.iter_mut().enumerate().filter(|(_, log)| log.blow_up.is_none()) {
        let own = || parts.iter().filter(move |(_, part, ..)| part.copy == copy);
        let has_flown =
            |x: &Positions| amplitude.is_some_and(|amplitude| f64::from(x[1].x.abs()) > SPRING_REACH * amplitude);
        let solver = session.solver(copy);
        let reason = || why_unstable(&solver, &log.mode);
        if !own().any(|(.., x, report, _)| report.outcome == Outcome::Diverged || has_flown(x) && reason().is_some()) {
            continue;
        }
        let reason = reason().unwrap_or_else(|| "The step was too long for what happened in it.".into());
        log.blow_up = Some(BlowUp { solver, reason, age: 0.0 });
        let (low, high) = scene.bounds();
        for (entity, _, membership, x, _, calm) in own() {
            let Ok(mut simulation) = simulations.get_mut(membership.leader) else { continue };
            simulation.halt();
            let attempted = simulation.solver.attempted_positions().skip(membership.first_particle);
            let flights = attempted.zip(x.iter()).zip(&calm.state[0]).map(|((attempted, &last), &calm)| {
                let end = attempted.map(to_vec3).filter(|end| end.abs().cmplt(Vec3::splat(1e15)).all()).unwrap_or(last);
                flight(end - calm, low.distance(high))
            });
            if scene.spring.is_none() {
                commands.entity(entity).insert(Burst(flights.collect()));
            }
        }
    }
}

/// How a particle that was thrown by `throw` is drawn, in a scene of this `size`.
pub fn flight(throw: Vec3, size: f32) -> Vec3 {
    let (distance, reach) = (throw.length(), BURST_REACH * size);
    // Softly, so that the particles that flew farthest still stand out.
    throw.normalize_or_zero() * reach * (0.2 * (1.5 * distance / reach).ln_1p()).min(1.0)
}

/// Plays the explosion, and goes back to the calm state once the copy has been given other settings.
pub fn burst(
    real: Res<Time<Real>>,
    (mut session, mut history): (ResMut<Session>, ResMut<History>),
    mut parts: Query<(&Part, &Burst, &Calm, &mut Positions, &mut ClothBody)>,
) {
    for (copy, log) in history.copies.iter_mut().enumerate() {
        let Some(blow_up) = &mut log.blow_up else { continue };
        blow_up.age += real.delta_secs();
        if blow_up.solver != session.solver(copy) {
            session.requests.push(Request::Recover(copy));
        }
        let share = 1.0 - (1.0 - (blow_up.age / BURST_TIME).min(1.0)).powi(2);
        for (_, burst, calm, mut positions, mut body) in parts.iter_mut().filter(|(part, ..)| part.copy == copy) {
            body.span = 0.0;
            // An edit would set the cloth going again.
            let shown = positions.bypass_change_detection();
            for ((position, &calm), &flight) in shown.iter_mut().zip(&calm.state[0]).zip(&burst.0) {
                *position = calm + flight * share;
            }
        }
    }
}

pub fn recover(world: &mut World, copy: usize) {
    let mut parts = world.query::<(Entity, &Part, &Calm, &mut Positions, &mut Velocities, &mut ClothBody)>();
    let (mut restored, mut calm_time) = (Vec::new(), 0.0);
    for (entity, _, calm, mut x, mut v, mut body) in parts.iter_mut(world).filter(|(_, part, ..)| part.copy == copy) {
        [x.0, v.0] = calm.state.clone();
        (body.span, calm_time) = (0.0, calm.time);
        restored.push(entity);
    }
    for entity in restored {
        if let Some(mut report) = world.entity_mut(entity).remove::<Burst>().get_mut::<ClothReport>() {
            *report = default();
        }
    }
    super::bodies::recover(world, copy);
    let mut history = world.resource_mut::<History>();
    let is_alone = history.copies.len() == 1;
    let Some(log) = history.copies.get_mut(copy) else { return };
    log.blow_up = None;
    log.samples.retain(|sample| sample.time <= calm_time);
    if is_alone {
        world.resource_mut::<SceneClock>().time = calm_time;
    }
}

/// For a part that is given another state altogether.
pub fn forget(world: &mut World, part: Entity) {
    world.entity_mut(part).remove::<(Calm, Burst)>();
}

/// The positions and velocities of a copy's cloths in order: as they are, or as they last were calm.
pub fn sound_states(world: &mut World, copy: usize) -> Vec<[Vec<Vec3>; 2]> {
    let mut parts = world.query::<(&Part, &Positions, &Velocities, Option<&Calm>, Has<Burst>)>();
    let own = parts.iter(world).sort::<&Part>().filter(|(part, ..)| part.copy == copy);
    own.map(|(_, x, v, calm, burst)| {
        calm.filter(|_| burst).map_or_else(|| [x.to_vec(), v.to_vec()], |calm| calm.state.clone())
    })
    .collect()
}
