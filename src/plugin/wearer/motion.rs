//! Starts a cloth, takes it along in a teleport, and measures how its wearer moves in between.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::prelude::*;

use super::{ClothMotion, Rig, Skeleton};
use crate::plugin::clock::Tick;
use crate::plugin::{Cloth, ClothBody, Membership, Positions, Simulation, Velocities};

/// Insert this on a cloth when you move its wearer, and the cloth arrives too, in the same shape. It then removes itself.
///
/// A jump that is faster than [`ClothMotion::teleport_speed`] needs none. A cloth with no pins goes with its own transform.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
pub struct TeleportCloth;

/// Insert this on a cloth to start it again: whole, in its mesh's shape, at rest, and then [settled](Cloth::settling).
/// It then removes itself.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
pub struct ResetCloth;

type Worn<'a> = (Entity, &'a mut Rig, &'a mut ClothBody, &'a mut Positions, &'a mut Velocities, &'a Membership);

/// Poses the cloths that are new or have been reset.
pub fn start(
    mut commands: Commands,
    mut cloths: Query<(Worn, &Cloth, &Skeleton, Has<ResetCloth>)>,
    mut simulations: Query<&mut Simulation>,
) {
    for ((entity, mut rig, mut body, mut positions, mut velocities, membership), cloth, skeleton, is_reset) in
        &mut cloths
    {
        if !is_reset && !body.is_added() {
            continue;
        }
        if is_reset || (!body.is_resumed && (skeleton.is_skinned || skeleton.is_posed)) {
            (positions.0, velocities.0) = (body.rest().to_vec(), vec![Vec3::ZERO; body.rest().len()]);
            rig.pose(skeleton, &mut positions);
            rig.journey.restart();
            body.span = 0.0;
            commands.entity(entity).try_remove::<ResetCloth>();
        }
        if let Ok(mut simulation) = simulations.get_mut(membership.leader) {
            if is_reset || body.settles() {
                simulation.settling = simulation.settling.max(cloth.settling);
            }
            simulation.inputs.colliders_have_jumped = true;
            if let Some(piece) = simulation.members.iter().position(|&member| is_reset && member == entity) {
                simulation.solver.start_afresh(piece);
            }
        }
    }
}

pub fn notice_enabling(enabled: On<Remove, Disabled>, mut rigs: Query<&mut Rig, Allow<Disabled>>) {
    if let Ok(mut rig) = rigs.get_mut(enabled.entity) {
        rig.journey.has_been_away = true;
    }
}

type Asked<'a> = (Option<&'a ClothMotion>, Has<TeleportCloth>);

/// Measures each wearer's stride, and takes the cloth along at once if that is a jump.
pub fn follow(
    mut commands: Commands,
    tick: Res<Tick>,
    mut cloths: Query<(Worn, Asked)>,
    mut simulations: Query<&mut Simulation>,
) {
    if tick.seconds == 0.0 {
        return;
    }
    for ((entity, rig, mut body, mut positions, mut velocities, membership), (settings, is_teleported)) in &mut cloths {
        let rig = rig.into_inner();
        let (stride, drift) = rig.stride(&positions).unzip();
        rig.journey.settings = settings.copied().unwrap_or_default();
        let is_jump =
            rig.journey.extend(stride.filter(|_| rig.is_attached), drift.unwrap_or_default(), is_teleported, &tick);
        if is_teleported {
            commands.entity(entity).try_remove::<TeleportCloth>();
        }
        let Some(stride) = stride.filter(|_| is_jump) else { continue };
        rig.journey.restart();
        rig.jump(&mut positions);
        velocities.iter_mut().for_each(|velocity| *velocity = stride.turn * *velocity);
        body.span = 0.0;
        if let Ok(mut simulation) = simulations.get_mut(membership.leader) {
            simulation.sit_out();
        }
    }
}
