//! Hands an island's solver the bodies that it touches, and takes back their motion and the reactions.

use bevy::math::Isometry3d;
use bevy::prelude::*;

use super::bodies::{FreeBodies, Link, SpatialVector, add, inertia_of, placement_of, to_quat, to_rotation};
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
    pub load: SpatialVector,
}

#[derive(Clone, Default)]
pub struct Exchange {
    /// Of each of the goal's obstacles, and of its pins. Empty unless the goal measures reactions.
    pub obstacle_owners: Vec<Owner>,
    pub pin_owners: Vec<Owner>,
    /// Obstacles, then pins.
    pub exertions: Vec<Exertion>,
    /// The bodies of the steps in hand, each as it set out.
    in_solver: Vec<(Entity, FreeBody)>,
    /// Each obstacle's pose on its body: in the steps in hand, and in those before.
    local_poses: [Vec<(u64, Pose)>; 2],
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
    pub fn begin_steps(
        &mut self,
        (island, bodies): (Entity, &FreeBodies),
        [goal, latest]: [&mut Surroundings; 2],
        carry: Option<&Carry>,
        span: f32,
    ) {
        let Self { obstacle_owners, pin_owners, in_solver, local_poses: [local_poses, earlier_poses], .. } = self;
        std::mem::swap(local_poses, earlier_poses);
        local_poses.clear();
        let mut place_of = |owner: &Owner| {
            let (entity, coupled) = bodies.get_key_value(&owner.body?)?;
            if let Some(place) = in_solver.iter().position(|(known, _)| known == entity) {
                return Some((place, coupled.uncorrected.inverse()));
            }
            let link = coupled.links.iter().find(|link| link.island == island);
            let mut start = link.and_then(|link| link.known).unwrap_or(coupled.before);
            if let Some(carry) = carry {
                let centre = to_vec3(carry.point(to_vector(start.translation.into())));
                start = Isometry3d::new(centre, carry.stride.turn * start.rotation);
            }
            let mut body = coupled.at_start(start, span)?;
            [body.force, body.torque] = link.map_or(default(), |link| link.advanced).map(|it| to_vector(it / -span));
            body.validate().ok()?;
            in_solver.push((*entity, body));
            Some((in_solver.len() - 1, coupled.uncorrected.inverse()))
        };
        for (obstacle, owner) in goal.obstacles.iter_mut().zip(&*obstacle_owners) {
            let Some((body, to_body)) = place_of(owner) else { continue };
            let now = transformed(to_body, obstacle.to);
            let earlier = earlier_poses.iter().find(|(id, _)| *id == obstacle.id).map_or(now, |&(_, pose)| pose);
            (obstacle.from, obstacle.to) = (earlier, if is_alike(&earlier, &now) { earlier } else { now });
            obstacle.body = Some(body);
            local_poses.push((obstacle.id, obstacle.to));
        }
        for (pin, owner) in goal.pins.iter_mut().zip(&*pin_owners) {
            let Some((body, to_body)) = place_of(owner) else { continue };
            (pin.position, pin.body) = (to_vector(to_body.transform_point(to_vec3(pin.position)).into()), Some(body));
        }
        latest.bodies.extend(in_solver.iter().map(|&(_, body)| body));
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
    pub fn end_steps(
        &mut self,
        (island, bodies): (Entity, &mut FreeBodies),
        latest: &mut Surroundings,
        span: f32,
        were_taken: bool,
    ) {
        for obstacle in &mut latest.obstacles {
            if let Some(body) =
                obstacle.body.take().and_then(|body| Some((self.in_solver.get(body)?.1, latest.bodies[body])))
            {
                obstacle.from = transformed(placement_of(&body.0), obstacle.from);
                obstacle.to = transformed(placement_of(&body.1), obstacle.to);
            }
        }
        for ((entity, first), last) in self.in_solver.drain(..).zip(latest.bodies.drain(..)) {
            let Some(coupled) = bodies.get_mut(&entity) else { continue };
            let old = coupled.links.iter().position(|link| link.island == island);
            if !were_taken {
                old.into_iter().for_each(|old| coupled.links[old].is_kept = false);
                continue;
            }
            let velocity_change =
                [last.velocity - first.velocity, last.angular_velocity - first.angular_velocity].map(to_vec3);
            let (start, end) = (placement_of(&first), placement_of(&last));
            if velocity_change != SpatialVector::default() || to_vec3(first.force) != Vec3::ZERO {
                let coasted = Quat::from_scaled_axis(to_vec3(first.angular_velocity) * span) * start.rotation;
                let rotation = (end.rotation * coasted.inverse() * coupled.after.rotation).normalize();
                (coupled.after, coupled.velocity_change) =
                    (Isometry3d { rotation, ..end }, add(coupled.velocity_change, velocity_change, 1.0));
            }
            let gained = [velocity_change[0] * first.mass, inertia_of(&first, start.rotation) * velocity_change[1]];
            let exerted = add([first.force, first.torque].map(|it| -to_vec3(it)), gained, span.recip());
            let steady = old.map_or(default(), |old| coupled.links.swap_remove(old).steady);
            let is_touched =
                self.exertions.iter().any(|it| it.owner.body == Some(entity) && it.load != SpatialVector::default());
            let steady = if is_touched { steadied(steady, exerted, span) } else { default() };
            coupled.links.push(Link { island, known: Some(end), steady, advanced: default(), is_kept: true });
        }
    }
}

/// What is `steady` after a `load` has lasted these `seconds`.
pub fn steadied(steady: SpatialVector, load: SpatialVector, seconds: f32) -> SpatialVector {
    add(load, add(steady, load, -1.0), (-seconds / STEADYING_TIME).exp())
}
