//! Gives each island the pace of its detail, and a turn among those that step less often than the clock ticks.

use bevy::prelude::*;

use super::Assessment;
use crate::plugin::clock::Tick;
use crate::plugin::{ClothBody, ClothDetail, Membership, Rig, Simulation};

/// Turns are shared out this many ticks ahead.
const HORIZON: usize = 32;

type Island<'a> = (&'a mut Simulation, &'a ClothBody, Option<&'a Assessment>);

pub fn set_paces(
    tick: Res<Tick>,
    mut islands: Query<Island>,
    rigs: Query<&Rig>,
    mut details: Query<(&Membership, &mut ClothDetail)>,
) {
    if tick.seconds == 0.0 {
        return;
    }
    for (mut simulation, body, assessment) in &mut islands {
        let is_catching_up =
            rigs.iter_many(&simulation.members).any(|it| it.is_attached && it.journey.is_catching_up());
        let (detail, interval) = assessment.map_or((ClothDetail::Full, 1), |it| (it.detail, it.reduced_interval));
        // A step that spans several ticks is drawn to its end, and a cloth that has diverged goes on saying so.
        let is_due = simulation.ticks_until_step(tick.seconds, body.lead) == 0;
        let detail = match (simulation.is_halted(), is_catching_up) {
            (true, _) => ClothDetail::Full,
            (_, true) => ClothDetail::Frozen,
            _ if is_due => detail,
            _ => continue,
        };
        let pace = &mut simulation.pace;
        (pace.detail, pace.interval) = (detail, if detail == ClothDetail::Reduced { interval } else { 1 });
        if detail == ClothDetail::Frozen {
            (pace.ticks_ahead, pace.staggered_for) = (0, 1);
        }
    }
    for (membership, mut detail) in &mut details {
        if let Ok((simulation, ..)) = islands.get(membership.leader) {
            detail.set_if_neq(simulation.pace.detail);
        }
    }
}

/// An island whose period has changed takes one short step, so that its later ones fall on the quietest ticks.
pub fn stagger(tick: Res<Tick>, mut islands: Query<(&mut Simulation, &ClothBody), With<Assessment>>) {
    if tick.seconds == 0.0 {
        return;
    }
    let seconds = tick.seconds as f32;
    let period_of =
        |simulation: &Simulation| ((simulation.period(seconds) / seconds).round() as usize).clamp(1, HORIZON);
    // The particles that are due in each tick, from this one on.
    let mut loads = [0; HORIZON];
    let book = |loads: &mut [usize], simulation: &Simulation, first: usize| {
        let due = loads.iter_mut().skip(first).step_by(period_of(simulation));
        due.for_each(|load| *load += simulation.solver.particle_masses().len());
    };
    let has_turn = |simulation: &Simulation| simulation.pace.staggered_for as usize == period_of(simulation);
    for (simulation, body) in islands.iter().filter(|(simulation, _)| has_turn(simulation) && !simulation.is_frozen()) {
        book(&mut loads, simulation, simulation.ticks_until_step(tick.seconds, body.lead) as usize);
    }
    for (mut simulation, body) in &mut islands {
        if has_turn(&simulation) || simulation.is_frozen() || simulation.ticks_until_step(tick.seconds, body.lead) > 0 {
            continue;
        }
        let period = period_of(&simulation);
        let turn = (0..period).min_by_key(|&turn| loads[turn]).unwrap_or(0);
        book(&mut loads, &simulation, turn);
        simulation.pace.staggered_for = period as u32;
        simulation.pace.short_step = (turn > 0).then_some(turn as u32);
    }
}
