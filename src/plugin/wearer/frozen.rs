//! Takes the cloths that are not simulated along with their wearers.

use std::sync::Arc;

use bevy::prelude::*;

use super::{Rig, Skeleton};
use crate::plugin::clock::Tick;
use crate::plugin::{ClothBody, ClothLod, ClothReport, Membership, Positions, Simulation, Velocities};
use crate::sim::{Outcome, StepReport};

type State<'a> = (&'a mut ClothBody, &'a mut Rig, &'a mut Positions, &'a mut Velocities, &'a mut ClothReport);

/// The particles get the velocities of that motion, so a cloth may be simulated again from any tick on.
pub fn follow(
    tick: Res<Tick>,
    mut cloths: Query<(State, &Membership, &Skeleton, Option<&ClothLod>)>,
    mut simulations: Query<&mut Simulation>,
) {
    if tick.seconds == 0.0 {
        return;
    }
    for mut simulation in simulations.iter_mut().filter(|simulation| simulation.is_frozen()) {
        simulation.sit_out();
        simulation.inputs.impulses.clear();
        simulation.inputs.colliders_have_jumped = false;
        simulation.solver.time += tick.seconds;
    }
    for ((mut body, mut rig, mut positions, mut velocities, mut report), membership, skeleton, lod) in &mut cloths {
        let Some(simulation) = simulations.get(membership.leader).ok().filter(|it| it.is_frozen()) else {
            rig.thaw();
            continue;
        };
        report.0 = StepReport { outcome: Outcome::Frozen, ..default() };
        (body.span, body.lead) = (0.0, 0.0);
        if rig.is_attached && positions.len() == body.rest().len() {
            // The pose would mend a tear, and open a seam.
            let is_as_modelled = Arc::ptr_eq(&body.model, &body.whole) && simulation.seams.is_empty();
            let blend_time = lod.and_then(|lod| lod.skin_blend_time).filter(|&time| is_as_modelled && time >= 0.0);
            let progress = blend_time.filter(|_| !rig.journey.is_catching_up()).map(|it| tick.seconds as f32 / it);
            body.previous.clone_from(&positions.0);
            body.span = tick.seconds;
            rig.carry_frozen(skeleton, &mut positions, progress.unwrap_or(0.0));
            if let Some(felt) = rig.journey.felt_velocity() {
                for ((velocity, &now), &before) in velocities.iter_mut().zip(&**positions).zip(&body.previous) {
                    *velocity = felt(now - before);
                }
            }
        }
        rig.begin_steps(tick.seconds);
    }
}
