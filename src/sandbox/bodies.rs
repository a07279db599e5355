//! Colliders with mass in the window: throwing a ball, dragging a body, and keeping bodies through a rebuild or a blow-up.

use avian3d::prelude::LinearVelocity;
use bevy::prelude::*;

use super::pointer::{Hand, Thing};
use super::session::{Request, Session, Tool};
use super::tools::aim::Aim;
use super::tools::options::size_of;
use super::tools::pins::is_pinning;
use crate::plugin::{ClothCollider, skip_sweeps};
use crate::scene::weight::{Bodies, BodyOf, BodyState, MASS_RANGE, Weight};
use crate::scene::{self, ColliderEntry, Motion, Scene};

/// A thrown ball's radius as a share of the scene's size, and its mass as a multiple of the cloth's.
const BALL_SIZE: f32 = 0.05;
const BALL_MASS: f32 = 2.0;
/// It starts this many times the scene's size short of what it is aimed at.
const THROWING_DISTANCE: f32 = 1.0;
/// It takes this long to arrive in a scene of one metre, s. Falling takes the square root of a size.
const FLIGHT_TIME: f32 = 0.2;
/// A new ball takes the place of the oldest beyond this many.
const MOST_BALLS: usize = 12;
/// A dragged body closes on the pointer with this time constant, s, and is accelerated by at most this, m/s².
const DRAGGING_LAG: f32 = 0.08;
const DRAGGING_ACCELERATION: f32 = 50.0;

/// Marks a ball that is no part of the scene: it is not saved, and a reset removes it. The number says which came later.
#[derive(Component, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Thrown(u64);

/// How a body was moving when its copy was last calm.
#[derive(Component)]
pub struct CalmState(BodyState);

/// A ball's mass that suits the scene, kg.
pub fn usual_mass(scene: &Scene) -> f32 {
    let cloth: f32 = scene.cloths.iter().map(|entry| entry.model.area() * entry.cloth.fabric.density).sum();
    (BALL_MASS * cloth).clamp(MASS_RANGE[0] as f32, MASS_RANGE[1] as f32)
}

/// Throws a ball from the eye's side: at what the pointer is over if it `is_aimed`, and otherwise at the cloth's middle.
pub fn throw(is_aimed: bool) -> Request {
    Request::Run(Box::new(move |world, session| {
        let Some(aim) = Aim::take(world, session, is_aimed) else { return };
        let (scene, size, target) = (&session.scene, size_of(&session.scene), aim.target());
        let (start, seconds) = (aim.short_by(THROWING_DISTANCE * size), FLIGHT_TIME * size.sqrt());
        let weight =
            Weight { mass: usual_mass(scene), velocity: (target - start) / seconds - scene.gravity * seconds / 2.0 };
        let motion = Motion { start: Transform::from_translation(start), ..default() };
        let entry = ColliderEntry { collider: ClothCollider::sphere(BALL_SIZE * size), motion, weight: Some(weight) };

        let mut earlier = Vec::from_iter(world.query::<(&Thrown, Entity)>().iter(world).map(|(it, ball)| (it.0, ball)));
        earlier.sort_unstable();
        let (number, ball) = (earlier.last().map_or(0, |(number, _)| number + 1), scene::spawn_collider(world, &entry));
        world.entity_mut(ball).insert(Thrown(number));
        earlier.iter().rev().skip(MOST_BALLS - 1).for_each(|&(_, old)| _ = world.try_despawn(old));
    }))
}

pub fn throw_on_click(hand: Res<Hand>, mut session: ResMut<Session>) {
    if session.tool == Tool::Throw && hand.press.is_some_and(|it| it.is_click() && !is_pinning(&it, Tool::Throw)) {
        session.requests.push(throw(true));
    }
}

/// The held collider's bodies, each with where the hand is taking it.
fn dragged(hand: &mut Hand, colliders: &Query<&Bodies>, place: impl Fn(Entity) -> Option<Vec3>) -> Vec<(Entity, Vec3)> {
    let Some(hold) = &mut hand.hold else { return Vec::new() };
    let Thing::Collider(collider) = hold.thing else { return Vec::new() };
    let Ok(bodies) = colliders.get(collider) else { return Vec::new() };
    if hold.followers.is_empty() {
        hold.followers.extend(bodies.iter().filter_map(|body| Some((body, place(body)?))));
    }
    hold.followers.iter().map(|&(body, from)| (body, from + hold.target - hold.origin)).collect()
}

/// The hand is only so strong, so cloth can stop a body that is dragged. One that is let go keeps its speed.
pub fn drag(
    (time, mut hand): (Res<Time>, ResMut<Hand>),
    colliders: Query<&Bodies>,
    mut bodies: Query<(&Transform, &mut LinearVelocity)>,
) {
    for (body, goal) in dragged(&mut hand, &colliders, |body| Some(bodies.get(body).ok()?.0.translation)) {
        let Ok((pose, mut velocity)) = bodies.get_mut(body) else { continue };
        // No faster than it can stop from.
        let gap = goal - pose.translation;
        let wanted =
            (gap / DRAGGING_LAG.max(time.delta_secs())).clamp_length_max((DRAGGING_ACCELERATION * gap.length()).sqrt());
        velocity.0 = velocity.0.move_towards(wanted, DRAGGING_ACCELERATION * time.delta_secs());
    }
}

/// While paused, a body goes where it is dragged, and the scene will start it there.
pub fn place_while_paused(
    (session, mut hand): (Res<Session>, ResMut<Hand>),
    (colliders, bodies): (Query<&Bodies>, Query<(&Transform, &BodyOf)>),
    mut motions: Query<&mut Motion>,
    mut commands: Commands,
) {
    if !session.is_paused {
        return;
    }
    let goals = dragged(&mut hand, &colliders, |body| Some(bodies.get(body).ok()?.0.translation));
    // A click only selects.
    let has_moved = hand.hold.as_ref().is_some_and(|hold| hold.target.distance(hold.origin) > 1e-4);
    for (copy, (body, goal)) in goals.into_iter().enumerate().filter(|_| has_moved) {
        let Ok((&pose, collider)) = bodies.get(body) else { continue };
        let state = BodyState { pose: pose.with_translation(goal), velocity: Vec3::ZERO, spin: Vec3::ZERO };
        commands.queue(move |world: &mut World| state.give_to(world, body));
        commands.queue(skip_sweeps);
        if let Some(mut motion) = motions.get_mut(collider.0).ok().filter(|_| copy == session.selected) {
            motion.start = state.pose.with_scale(motion.start.scale);
        }
    }
}

/// Takes a collider's mass away, and leaves it where its body in a `copy` is.
pub fn freeze(world: &mut World, collider: Entity, copy: usize) {
    let state = states(world, &[collider], copy).pop().flatten();
    if let Some((state, mut motion)) = state.zip(world.get_mut::<Motion>(collider)) {
        motion.start = state.pose.with_scale(motion.start.scale);
        let start = motion.start;
        world.entity_mut(collider).insert((start, scene::EarlierPose::default()));
    }
    scene::weight::set_weight(world, collider, None);
    skip_sweeps(world);
}

/// How the bodies of these `colliders` in one copy are moving; `None` for a collider with no mass.
pub fn states(world: &World, colliders: &[Entity], copy: usize) -> Vec<Option<BodyState>> {
    let state = |&collider: &Entity| BodyState::of(world, *world.get::<Bodies>(collider)?.get(copy)?);
    colliders.iter().map(state).collect()
}

/// Gives those states to the bodies in every copy.
pub fn resume(world: &mut World, colliders: &[Entity], states: Vec<Option<BodyState>>) {
    for (&collider, state) in colliders.iter().zip(states) {
        let bodies = world.get::<Bodies>(collider).map(|bodies| bodies.to_vec()).unwrap_or_default();
        bodies.into_iter().zip(state.into_iter().cycle()).for_each(|(body, state)| state.give_to(world, body));
    }
}

fn bodies_of_copy(world: &mut World, copy: usize) -> Vec<Entity> {
    world.query::<&Bodies>().iter(world).filter_map(|bodies| bodies.get(copy).copied()).collect()
}

pub fn remember_calm(world: &mut World, copy: usize) {
    for body in bodies_of_copy(world, copy) {
        if let Some(state) = BodyState::of(world, body) {
            world.entity_mut(body).insert(CalmState(state));
        }
    }
}

pub fn recover(world: &mut World, copy: usize) {
    for body in bodies_of_copy(world, copy) {
        if let Some(&CalmState(state)) = world.get(body) {
            state.give_to(world, body);
        }
    }
}
