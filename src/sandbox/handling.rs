//! Taking hold of things with the mouse. A drag stays with the thing that it started on.

use bevy::ecs::system::SystemParam;
use bevy::input::mouse::{AccumulatedMouseScroll, MouseScrollUnit};
use bevy::prelude::*;

use super::keyboard::has_modifier;
use super::pointer::{Hand, Hold, Hover, Thing};
use super::session::{Request, Session, Tool};
use super::spring_view::metres_per_unit;
use super::tools::options::{ToolOptions, size_of};
use super::tools::pins::{Pins, is_pinning};
use crate::plugin::{ClothBody, ClothReport, Grab, Handful, Pin, Positions, skip_sweeps};
use crate::scene::{self, Motion, Part, SceneClock, SceneEntity};

/// Dragged pins and colliders cover at most this many times the scene's size in a second.
const TOP_SPEED: f32 = 3.0;
/// They close on the pointer with this time constant, s, which smooths the jumps between frames.
const STEERING_LAG: f32 = 0.04;
/// A pin is not dragged further once a thread is this much longer than at rest.
const PIN_STRETCH_LIMIT: f32 = 1.0;
/// One notch of the wheel changes a depth or a size by this factor.
const WHEEL_FACTOR: f32 = 1.05;

/// Where an entity with a [`Motion`] is being dragged to, and from.
#[derive(Component)]
pub struct Steer {
    from: Vec3,
    to: Vec3,
}

#[derive(SystemParam)]
pub struct Things<'w, 's> {
    commands: Commands<'w, 's>,
    cloths: Query<'w, 's, (Entity, &'static Part, &'static ClothBody, &'static Positions)>,
    pins: Pins<'w, 's>,
    grabs: Query<'w, 's, &'static mut Grab>,
    motions: Query<'w, 's, &'static mut Motion>,
    weighted: Query<'w, 's, (), With<scene::weight::Weight>>,
}

impl Things<'_, '_> {
    /// Returns the followers. Free cloth is taken within `radius` of the vertex, m.
    fn pick_up(&mut self, thing: Thing, radius: f32) -> Vec<(Entity, Vec3)> {
        match thing {
            Thing::Bob | Thing::Fan { .. } => Vec::new(),
            // Its bodies are taken up by `bodies::drag`.
            Thing::Collider(entity) if self.weighted.contains(entity) => Vec::new(),
            Thing::Collider(entity) => {
                self.motions.get(entity).map(|motion| (entity, motion.start.translation)).into_iter().collect()
            }
            Thing::Vertex { part, particle, is_pinned: true } => {
                self.pins.single_out(part.cloth, particle).into_iter().map(|pin| (pin, Vec3::ZERO)).collect()
            }
            Thing::Vertex { part, particle, is_pinned: false } => {
                let twins = self.cloths.iter().filter(|(_, twin, ..)| twin.cloth == part.cloth);
                let grabs = twins.filter_map(|(cloth, _, body, positions)| {
                    let grab = Grab::new(cloth, body.vertex_of(particle)?, *positions.get(particle)?);
                    let handful = Handful::new(body, positions, particle, radius);
                    Some((self.commands.spawn((SceneEntity, grab, handful)).id(), grab.target))
                });
                grabs.collect()
            }
        }
    }

    fn carry(&mut self, hold: &Hold) {
        for &(entity, from) in &hold.followers {
            let to = from + hold.target - hold.origin;
            if let Ok(mut grab) = self.grabs.get_mut(entity) {
                grab.target = to;
            } else if self.motions.contains(entity) {
                self.commands.entity(entity).try_insert(Steer { from, to });
            }
        }
    }

    fn let_go(&mut self, hold: &Hold) {
        for &(entity, _) in hold.followers.iter().filter(|(entity, _)| self.grabs.contains(*entity)) {
            self.commands.entity(entity).try_despawn();
        }
    }
}

fn takes_hold(tool: Tool, thing: Thing) -> bool {
    matches!((tool, thing), (Tool::Drag, _) | (Tool::Fan | Tool::Arrange, Thing::Fan { .. }))
}

pub fn handle(
    (mut hand, mut session, hover, options): (ResMut<Hand>, ResMut<Session>, Res<Hover>, Res<ToolOptions>),
    (buttons, keys, scroll): (Res<ButtonInput<MouseButton>>, Res<ButtonInput<KeyCode>>, Res<AccumulatedMouseScroll>),
    eye: Single<&GlobalTransform, With<Camera3d>>,
    mut things: Things,
) {
    let notches = scroll.delta.y / if scroll.unit == MouseScrollUnit::Pixel { 40.0 } else { 1.0 };
    // The ray starts on the near plane, and depths at the eye.
    let from_eye = hover.ray.map(|ray| Ray3d::new(eye.translation(), ray.direction));
    let at_depth = |depth: f32| from_eye.map(|ray| ray.get_point(depth / ray.direction.dot(*eye.forward())));

    if hand.is_arranging {
        hand.frees_camera = false;
        return;
    }
    if buttons.get_just_pressed().next().is_some() && hand.hold.is_none() {
        let press = hand.press.filter(|_| buttons.just_pressed(MouseButton::Left));
        let is_pinning = press.is_some_and(|press| is_pinning(&press, session.tool));
        let taken = hover.thing.filter(|&(thing, _)| press.is_some() && !is_pinning && takes_hold(session.tool, thing));
        hand.is_orbiting = hover.is_in_view && taken.is_none() && !is_pinning && hand.stroke.is_empty();
        // Only Arrange selects. A collider that has just been added stays selected while it is dragged into place.
        if let Some(press) = press.filter(|_| session.tool != Tool::Arrange) {
            session.selected_collider.take_if(|&mut selected| press.thing != Some(Thing::Collider(selected)));
        }
        if let Some((thing, origin)) = taken {
            let depth = (origin - eye.translation()).dot(*eye.forward());
            let grip = origin - at_depth(depth).unwrap_or(origin);
            let followers = things.pick_up(thing, options.drag_radius * size_of(&session.scene));
            hand.hold = Some(Hold { thing, target: origin, origin, grip, depth, followers });
        }
    } else if let Some(hold) = hand.hold.take_if(|_| !buttons.pressed(MouseButton::Left)) {
        things.let_go(&hold);
    }

    if let Some(hold) = &mut hand.hold {
        hold.depth *= WHEEL_FACTOR.powf(notches);
        hold.target = at_depth(hold.depth).map_or(hold.target, |point| point + hold.grip);
        things.carry(hold);
        let scale = metres_per_unit(&session.scene);
        if let Some(spring) = &mut session.scene.spring {
            // Within the range that keeps the stage's scale, which must not change under the pointer.
            let reach = if scale == 1.0 { 0.02..=1.5 } else { 0.101..=0.999 };
            let x = hold.target.x.abs().clamp(*reach.start(), *reach.end()).copysign(hold.target.x);
            (spring.x0, spring.v0) = ((x * scale).into(), 0.0);
            session.requests.push(Request::Reset);
        }
    }
    let resized = hover.thing.and_then(|(thing, _)| match thing {
        Thing::Collider(entity) if has_modifier(&keys) && hand.hold.is_none() => things.motions.get_mut(entity).ok(),
        _ => None,
    });
    let is_pressed = buttons.get_pressed().next().is_some();
    hand.frees_camera =
        hand.hold.is_none() && if is_pressed { hand.is_orbiting } else { hover.is_in_view && resized.is_none() };
    if let Some(mut motion) = resized.filter(|_| notches != 0.0) {
        motion.start.scale =
            (motion.start.scale * WHEEL_FACTOR.powf(notches)).clamp(Vec3::splat(1e-3), Vec3::splat(1e3));
    }
}

/// Moves dragged pins and colliders at a bounded speed, since they are infinitely strong.
pub fn steer(
    (time, session): (Res<Time>, Res<Session>),
    mut steered: Query<(&Steer, &mut Motion, Option<&ChildOf>)>,
    reports: Query<&ClothReport>,
) {
    for (steer, mut motion, cloth) in
        steered.iter_mut().filter(|(steer, motion, _)| motion.start.translation != steer.to)
    {
        let (now, (low, high)) = (motion.start.translation, session.scene.bounds());
        let gap = now.distance(steer.to);
        let speed = (gap / STEERING_LAG).clamp(0.01 * low.distance(high), TOP_SPEED * low.distance(high));
        let next = now.move_towards(steer.to, speed * time.delta_secs());
        let is_taut = cloth
            .and_then(|cloth| reports.get(cloth.parent()).ok())
            .is_some_and(|report| report.max_stretch > PIN_STRETCH_LIMIT);
        if !is_taut || next.distance(steer.from) < now.distance(steer.from) {
            motion.start.translation = next;
        }
    }
}

/// While paused no tick moves the colliders, so they follow the hand directly.
pub fn steer_while_paused(
    (session, clock): (Res<Session>, Res<SceneClock>),
    mut movers: Query<(&mut Motion, &mut Transform, Option<&Steer>), Without<Pin>>,
    mut commands: Commands,
) {
    for (mut motion, mut transform, steer) in movers.iter_mut().filter(|_| session.is_paused) {
        motion.start.translation = steer.map_or(motion.start.translation, |steer| steer.to);
        if transform.set_if_neq(motion.at(clock.time)) {
            commands.queue(skip_sweeps);
        }
    }
}
