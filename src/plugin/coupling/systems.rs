//! Finds whose each obstacle and pin is, and shares out the results of the steps.

use bevy::math::Affine3A;
use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;

use super::bodies::{SpatialVector, add};
use super::exchange::{Exertion, Owner};
use super::{ClothLoad, FreeBodies};
use crate::plugin::clock::Tick;
use crate::plugin::poses::{Tracks, present};
use crate::plugin::solids::Solids;
use crate::plugin::{Rig, Simulation};

fn lineage(parents: &Query<&ChildOf>, entity: Entity) -> impl Iterator<Item = Entity> {
    std::iter::once(entity).chain(parents.iter_ancestors(entity))
}

/// Once the goals have their pins and obstacles. With no coupled body and no [`ClothLoad`], nothing is measured.
pub fn find_owners(
    (mut bodies, solids): (ResMut<FreeBodies>, Res<Solids>),
    mut simulations: Query<(Entity, &mut Simulation)>,
    (rigs, parents, loads): (Query<&Rig>, Query<&ChildOf>, Query<(), With<ClothLoad>>),
) {
    let is_wanted = !(bodies.is_empty() && loads.is_empty());
    for (island, simulation) in &mut simulations {
        let Simulation { inputs, members, standstill, .. } = simulation.into_inner();
        let (goal, exchange) = (&mut inputs.goal, &mut inputs.exchange);
        exchange.obstacle_owners.clear();
        exchange.pin_owners.clear();
        goal.measures_reactions = is_wanted;
        if !is_wanted || standstill.is_some() {
            exchange.exertions.clear();
        }
        if !is_wanted {
            continue;
        }
        let owner =
            |carrier: Entity, pin: Option<Entity>| Owner { carrier, pin, body: bodies.body_of(&parents, carrier) };
        exchange
            .obstacle_owners
            .extend(goal.obstacles.iter().map(|it| owner(solids.entity_of(it.id).unwrap_or(island), None)));
        exchange.pin_owners.resize(goal.pins.len(), owner(island, None));
        for rig in rigs.iter_many(&*members) {
            let run = rig.first_pin..rig.first_pin + rig.held.len();
            for (held, slot) in rig.held.iter().zip(exchange.pin_owners.get_mut(run).unwrap_or_default()) {
                let heaviest = held.blend.terms().next().map_or(island, |(frame, _)| rig.frames[frame].joint.entity);
                *slot = owner(heaviest, held.pin);
            }
        }
        for body in exchange.bodies().filter(|_| standstill.is_none()) {
            let links = bodies.get_mut(&body).into_iter().flat_map(|coupled| &mut coupled.links);
            for link in links.filter(|link| link.island == island) {
                (link.is_kept, link.known) = (true, link.known.filter(|_| !inputs.colliders_have_jumped));
            }
        }
    }
}

/// After the steps: sums each body's load, and tells what rides on it where it has ended.
pub fn settle_bodies(
    (tick, mut bodies, mut tracks): (Res<Tick>, ResMut<FreeBodies>, ResMut<Tracks>),
    (simulations, mut rigs, parents): (Query<&Simulation>, Query<&mut Rig>, Query<&ChildOf>),
) {
    if bodies.is_empty() || tick.seconds == 0.0 {
        return;
    }
    for coupled in bodies.values_mut() {
        coupled.drop_stale_links(tick.seconds as f32);
        coupled.load = default();
    }
    for exertion in simulations.iter().flat_map(|simulation| &simulation.inputs.exchange.exertions) {
        if let Some(coupled) = exertion.owner.body.and_then(|body| bodies.get_mut(&body)) {
            coupled.load = add(coupled.load, exertion.about(coupled.after.translation.into()), 1.0);
        }
    }
    let correction = |entity: Entity| bodies[&bodies.body_of(&parents, entity)?].correction().map(Affine3A::from);
    tracks.correct(correction);
    for frame in rigs.iter_mut().flat_map(|rig| &mut rig.into_inner().frames) {
        if let Some(correction) = correction(frame.joint.entity).filter(|_| frame.stepped == frame.goal) {
            (frame.stepped, frame.goal) = (correction * frame.goal, correction * frame.goal);
        }
    }
}

/// Once the bodies' transforms have been corrected.
pub fn write_loads(
    mut loads: Query<(Entity, &mut ClothLoad)>,
    (simulations, parents, transforms): (Query<&Simulation>, Query<&ChildOf>, TransformHelper),
) {
    if loads.is_empty() {
        return;
    }
    loads.iter_mut().for_each(|(_, mut load)| *load = default());
    for simulation in &simulations {
        for run in simulation.inputs.exchange.exertions.chunk_by(|a, b| a.owner == b.owner) {
            let Owner { carrier, pin, .. } = run[0].owner;
            let pin = pin.filter(|&pin| lineage(&parents, carrier).all(|bearer| bearer != pin));
            for bearer in lineage(&parents, carrier).chain(pin) {
                let Ok((_, mut load)) = loads.get_mut(bearer) else { continue };
                let origin = present(&transforms, bearer).map_or(Vec3::ZERO, |frame| frame.translation.into());
                let sum = run.iter().fold([load.force, load.torque], |sum, it| add(sum, it.about(origin), 1.0));
                [load.force, load.torque] = sum;
            }
        }
    }
}

impl Exertion {
    fn about(&self, origin: Vec3) -> SpatialVector {
        let [force, torque] = self.load;
        [force, torque + (self.point - origin).cross(force)]
    }
}
