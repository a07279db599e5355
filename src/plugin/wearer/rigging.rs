//! Makes each cloth's rig from its skin and its pins, and hands the pins to the solver.

use bevy::ecs::entity::EntityHashMap;
use bevy::math::Vec3A;
use bevy::prelude::*;

use super::limits::Attachment;
use super::rig::{Frame, Held, Rig};
use super::skeleton::{Blend, Skeleton};
use crate::plugin::pin::{Anchors, Hold, Pin};
use crate::plugin::poses::Tracker;
use crate::plugin::{ClothBody, Membership, Simulation, to_vector};
use crate::sim::Target;

type Rigged<'a> = (Entity, &'a mut Rig, Ref<'a, ClothBody>, Option<&'a Children>, &'a Skeleton, Ref<'a, Attachment>);

/// Makes a cloth's rig again when what holds it has changed.
pub fn assemble(mut cloths: Query<Rigged>, pins: Query<(Ref<Anchors>, &Hold), With<Pin>>, mut tracker: Tracker) {
    for (cloth, mut rig, body, children, skeleton, attachment) in &mut cloths {
        let candidates = std::iter::once(cloth).chain(children.into_iter().flatten().copied());
        let own =
            candidates.filter_map(|pin| Some((pin, pins.get(pin).ok().filter(|(_, hold)| hold.is_on(cloth, &body))?)));
        let has_same_pins = own.clone().map(|(pin, (anchors, _))| (pin, anchors.0.len())).eq(rig.pins.iter().copied())
            && own.clone().all(|(_, (anchors, _))| !anchors.is_changed());
        if has_same_pins && !body.is_added() && !attachment.is_changed() {
            rig.find_followers(body.rest(), !body.is_late);
            continue;
        }
        let (rest, old) = (body.rest(), std::mem::take(&mut *rig));
        let mut joints = skeleton.joints.clone();
        let on_skin = |particle: usize| Held {
            particle,
            blend: skeleton.blends[particle],
            point: rest[particle].into(),
            offset: Some(Vec3A::ZERO),
            pin: None,
        };
        rig.held.extend(attachment.pinned.iter().copied().map(on_skin));
        for (pin, (anchors, hold)) in own {
            rig.pins.push((pin, anchors.0.len()));
            let Some(joint) = hold.joint else {
                rig.held.extend(anchors.0.iter().map(|&(particle, _)| Held { pin: Some(pin), ..on_skin(particle) }));
                continue;
            };
            let (blend, unbind) = (Blend::one(joints.len()), joint.bind.inverse());
            let held = |&(particle, at): &(usize, Vec3)| {
                let point = unbind.transform_point3a(at.into());
                Held {
                    particle,
                    blend,
                    point,
                    offset: hold.follows_pose().then(|| point - Vec3A::from(rest[particle])),
                    pin: Some(pin),
                }
            };
            rig.held.extend(anchors.0.iter().map(held));
            joints.push(joint);
        }
        // A particle that two pins hold follows the later one.
        rig.held.reverse();
        let mut is_held = vec![false; rest.len()];
        rig.held.retain(|held| !std::mem::replace(&mut is_held[held.particle], true));
        rig.held.reverse();
        let known: EntityHashMap<&Frame> = old.frames.iter().map(|frame| (frame.joint.entity, frame)).collect();
        for joint in joints {
            let [earlier, stepped] = known
                .get(&joint.entity)
                .map(|frame| [frame.earlier, frame.stepped])
                .unwrap_or_else(|| [tracker.poses(joint.entity).unwrap_or_default().of_particles(body.is_added()); 2]);
            rig.frames.push(Frame { joint, share: 0.0, earlier, stepped, goal: stepped, drift: default() });
        }
        rig.weigh(skeleton, rest.len());
        rig.find_followers(rest, !body.is_late);
        rig.is_attached = !rig.held.is_empty() || attachment.is_tied;
        rig.journey = old.journey;
    }
}

/// A frame whose entity is gone, or hidden by a scale of zero, stays where it was.
pub fn aim(mut rigs: Query<(&mut Rig, Option<&Skeleton>)>, mut tracker: Tracker) {
    for (mut rig, skeleton) in &mut rigs {
        if let Some(skeleton) = skeleton.filter(|skeleton| skeleton.is_posed) {
            for held in &mut rig.held {
                held.point = held.offset.map_or(held.point, |offset| skeleton.points()[held.particle] + offset);
            }
        }
        for frame in &mut rig.frames {
            let poses = tracker.poses(frame.joint.entity);
            (frame.goal, frame.drift) = poses.map_or((frame.goal, default()), |poses| (poses.now, poses.drift));
        }
    }
}

pub fn gather(mut simulations: Query<&mut Simulation>, mut cloths: Query<(&Membership, &mut Rig)>) {
    simulations.iter_mut().for_each(|mut simulation| simulation.inputs.goal.pins.clear());
    for (membership, mut rig) in &mut cloths {
        let Ok(mut simulation) = simulations.get_mut(membership.leader) else { continue };
        let target = |(particle, place)| Target::new(membership.first_particle + particle, to_vector(place));
        rig.first_pin = simulation.inputs.goal.pins.len();
        simulation.inputs.goal.pins.extend(rig.targets().map(target));
    }
}
