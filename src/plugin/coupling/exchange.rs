//! Hands an island's solver the bodies that it touches, and takes back their motion and the reactions.

use bevy::math::Isometry3d;
use bevy::prelude::*;

use super::bodies::{FreeBodies, Link, Screw, add, inertia_of, placement_of, to_quat, to_rotation};
use crate::plugin::wearer::Carry;
use crate::plugin::{to_vec3, to_vector};
use crate::sim::{FreeBody, Pose, Solver, Surroundings};

/// A force counts as steady once it has lasted about this long, s. A blow must not, or the body would get it twice.
const STEADYING_TIME: f32 = 0.075;
/// A collider that moves on its body by less than this in a tick is only seen through rounding, m or rad.
const RIGID_SLACK: f32 = 1e-4;

/// Whose an obstacle or a pin is.
#[derive(Clone, Copy, PartialEq)]
pub struct Owner {
    /// The collider, or the entity that the pin follows.
    pub carrier: Entity,
    pub pin: Option<Entity>,
    /// The coupled body that `carrier` is, or is a descendant of.
    pub body: Option<Entity>,
}

/// What the cloth exerts on an obstacle or a pin, as a mean over the latest steps.
#[derive(Clone, Copy)]
pub struct Exertion {
    pub owner: Owner,
    /// What `load` is about.
    pub point: Vec3,
    pub load: Screw,
}

#[derive(Default)]
pub struct Exchange {
    /// Of each of the goal's obstacles, and of its pins. Empty unless the goal measures reactions.
    pub obstacle_owners: Vec<Owner>,
    pub pin_owners: Vec<Owner>,
    /// Obstacles, then pins.
    pub exertions: Vec<Exertion>,
    /// The bodies of the steps in hand, each as it set out.
    boarded: Vec<(Entity, FreeBody)>,
    /// Each obstacle's pose on its body: in the steps in hand, and in those before.
    seats: [Vec<(u64, Pose)>; 2],
}

fn transformed(by: Isometry3d, pose: Pose) -> Pose {
    let position = to_vector(by.transform_point(to_vec3(pose.position)).into());
    Pose::new(position, to_rotation(by.rotation * to_quat(pose.rotation)), pose.scale)
}

fn is_alike(a: &Pose, b: &Pose) -> bool {
    let turn = (a.rotation.inverse() * b.rotation).imag().norm() * 2.0;
    (a.position - b.position).norm().max(turn).max((a.scale - b.scale).norm()) < RIGID_SLACK
}

impl Exchange {
    /// The coupled bodies that its obstacles and pins are on, with repeats.
    pub fn bodies(&self) -> impl Iterator<Item = Entity> {
        self.obstacle_owners.iter().chain(&self.pin_owners).filter_map(|owner| owner.body)
    }

    /// Before `island` takes steps of `span` seconds in all: lists the free bodies in `latest`, and restates the `goal`'s
    /// obstacles and pins in the frames of those that they are on.
    pub fn board(
        &mut self,
        (island, bodies): (Entity, &FreeBodies),
        [goal, latest]: [&mut Surroundings; 2],
        carry: Option<&Carry>,
        span: f32,
    ) {
        let Self { obstacle_owners, pin_owners, boarded, seats: [seats, earlier_seats], .. } = self;
        std::mem::swap(seats, earlier_seats);
        seats.clear();
        let mut place_of = |owner: &Owner| {
            let (entity, coupled) = bodies.get_key_value(&owner.body?)?;
            if let Some(place) = boarded.iter().position(|(known, _)| known == entity) {
                return Some((place, coupled.uncorrected.inverse()));
            }
            let link = coupled.links.iter().find(|link| link.island == island);
            let mut start = link.and_then(|link| link.known).unwrap_or(coupled.before);
            if let Some(carry) = carry {
                let centre = to_vec3(carry.point(to_vector(start.translation.into())));
                start = Isometry3d::new(centre, carry.stride.turn * start.rotation);
            }
            let mut body = coupled.setting_out(start, span)?;
            [body.force, body.torque] = link.map_or(default(), |link| link.advanced).map(|it| to_vector(it / -span));
            body.validate().ok()?;
            boarded.push((*entity, body));
            Some((boarded.len() - 1, coupled.uncorrected.inverse()))
        };
        for (obstacle, owner) in goal.obstacles.iter_mut().zip(&*obstacle_owners) {
            let Some((body, to_body)) = place_of(owner) else { continue };
            let now = transformed(to_body, obstacle.to);
            let earlier = earlier_seats.iter().find(|(id, _)| *id == obstacle.id).map_or(now, |&(_, pose)| pose);
            (obstacle.from, obstacle.to) = (earlier, if is_alike(&earlier, &now) { earlier } else { now });
            obstacle.body = Some(body);
            seats.push((obstacle.id, obstacle.to));
        }
        for (pin, owner) in goal.pins.iter_mut().zip(&*pin_owners) {
            let Some((body, to_body)) = place_of(owner) else { continue };
            (pin.position, pin.body) = (to_vector(to_body.transform_point(to_vec3(pin.position)).into()), Some(body));
        }
        latest.bodies.extend(boarded.iter().map(|&(_, body)| body));
    }

    /// Before the same steps, with or without bodies.
    pub fn clear_exertions(&mut self) {
        self.exertions.clear();
        let owners = self.obstacle_owners.iter().chain(&self.pin_owners);
        self.exertions.extend(owners.map(|&owner| Exertion { owner, point: Vec3::ZERO, load: default() }));
    }

    /// After one of `steps` steps in `latest`, whose bodies it moves on.
    pub fn take_step(&mut self, solver: &Solver, latest: &mut Surroundings, steps: u32) {
        latest.bodies.iter_mut().zip(solver.bodies()).for_each(|(body, moved)| *body = *moved);
        let in_world = |body: Option<usize>, point| match body {
            Some(body) => Vec3::from(placement_of(&latest.bodies[body]).transform_point(to_vec3(point))),
            None => to_vec3(point),
        };
        let on_obstacles = (latest.obstacles.iter().zip(solver.obstacle_reactions()))
            .map(|(obstacle, it)| (in_world(obstacle.body, obstacle.to.position), [it.force, it.torque].map(to_vec3)));
        let on_pins = (latest.pins.iter().zip(solver.pin_reactions()))
            .map(|(pin, &force)| (in_world(pin.body, pin.position), [to_vec3(force), Vec3::ZERO]));
        for (exertion, (point, load)) in self.exertions.iter_mut().zip(on_obstacles.chain(on_pins)) {
            (exertion.point, exertion.load) = (point, add(exertion.load, load, (steps as f32).recip()));
        }
    }

    /// After the steps, which `were_taken` unless they were refused: corrects the bodies, and puts the obstacles of
    /// `latest` back in the world.
    pub fn alight(
        &mut self,
        (island, bodies): (Entity, &mut FreeBodies),
        latest: &mut Surroundings,
        span: f32,
        were_taken: bool,
    ) {
        for obstacle in &mut latest.obstacles {
            if let Some(body) =
                obstacle.body.take().and_then(|body| Some((self.boarded.get(body)?.1, latest.bodies[body])))
            {
                obstacle.from = transformed(placement_of(&body.0), obstacle.from);
                obstacle.to = transformed(placement_of(&body.1), obstacle.to);
            }
        }
        for ((entity, first), last) in self.boarded.drain(..).zip(latest.bodies.drain(..)) {
            let Some(coupled) = bodies.get_mut(&entity) else { continue };
            let old = coupled.links.iter().position(|link| link.island == island);
            if !were_taken {
                old.into_iter().for_each(|old| coupled.links[old].is_kept = false);
                continue;
            }
            let kick = [last.velocity - first.velocity, last.angular_velocity - first.angular_velocity].map(to_vec3);
            let (start, end) = (placement_of(&first), placement_of(&last));
            if kick != Screw::default() || to_vec3(first.force) != Vec3::ZERO {
                let coasted = Quat::from_scaled_axis(to_vec3(first.angular_velocity) * span) * start.rotation;
                let rotation = (end.rotation * coasted.inverse() * coupled.after.rotation).normalize();
                (coupled.after, coupled.kick) = (Isometry3d { rotation, ..end }, add(coupled.kick, kick, 1.0));
            }
            let gained = [kick[0] * first.mass, inertia_of(&first, start.rotation) * kick[1]];
            let exerted = add([first.force, first.torque].map(|it| -to_vec3(it)), gained, span.recip());
            let steady = old.map_or(default(), |old| coupled.links.swap_remove(old).steady);
            let is_touched =
                self.exertions.iter().any(|it| it.owner.body == Some(entity) && it.load != Screw::default());
            let steady = if is_touched { steadied(steady, exerted, span) } else { default() };
            coupled.links.push(Link { island, known: Some(end), steady, advanced: default(), is_kept: true });
        }
    }
}

/// What is `steady` after a `load` has lasted these `seconds`.
pub fn steadied(steady: Screw, load: Screw, seconds: f32) -> Screw {
    add(load, add(steady, load, -1.0), (-seconds / STEADYING_TIME).exp())
}
