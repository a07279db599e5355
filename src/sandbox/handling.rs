//! What the mouse and keys do. A drag stays with the thing that it started on.

use bevy::ecs::system::SystemParam;
use bevy::input::mouse::{AccumulatedMouseScroll, MouseScrollUnit};
use bevy::prelude::*;
use bevy_egui::EguiContexts;

use super::pointer::{Hand, HandPin, HasDialog, Hold, Hover, Thing, hand_pin};
use super::session::{Request, Session, Tool};
use super::spring_view::metres_per_unit;
use crate::plugin::{Anchors, ClothBody, ClothReport, Grab, Pin, Positions, skip_sweeps};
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
    pins: Query<'w, 's, (&'static mut Anchors, &'static ChildOf)>,
    grabs: Query<'w, 's, &'static mut Grab>,
    motions: Query<'w, 's, &'static mut Motion>,
    weighted: Query<'w, 's, (), With<scene::weight::Weight>>,
}

impl Things<'_, '_> {
    /// That particle in every copy: its cloth, a source vertex of it, and where it is.
    fn twins(&self, of: Part, particle: usize) -> Vec<(Entity, usize, Vec3)> {
        let twins = self.cloths.iter().filter(|(_, part, ..)| part.cloth == of.cloth).filter_map(
            |(cloth, _, body, positions)| Some((cloth, body.vertex_of(particle)?, *positions.get(particle)?)),
        );
        twins.collect()
    }

    fn unpin(&mut self, cloth: Entity, particle: usize) {
        for (mut anchors, _) in self.pins.iter_mut().filter(|(_, child_of)| child_of.parent() == cloth) {
            anchors.0.retain(|&(held, _)| held != particle);
        }
    }

    fn pin(&mut self, cloth: Entity, vertex: usize) -> Entity {
        self.commands.spawn(hand_pin(cloth, vertex)).id()
    }

    fn toggle_pin(&mut self, part: Part, particle: usize, is_pinned: bool) {
        for (cloth, vertex, _) in self.twins(part, particle) {
            if is_pinned { self.unpin(cloth, particle) } else { _ = self.pin(cloth, vertex) }
        }
    }

    /// Returns the followers.
    fn pick_up(&mut self, thing: Thing) -> Vec<(Entity, Vec3)> {
        match thing {
            Thing::Bob => Vec::new(),
            // Its bodies are taken up by `bodies::drag`.
            Thing::Collider(entity) if self.weighted.contains(entity) => Vec::new(),
            Thing::Collider(entity) => {
                self.motions.get(entity).map(|motion| (entity, motion.start.translation)).into_iter().collect()
            }
            Thing::Vertex { part, particle, is_pinned } => {
                let twins = self.twins(part, particle).into_iter().map(|(cloth, vertex, position)| {
                    if is_pinned {
                        // It leaves whatever pin held it, so that it can move alone.
                        self.unpin(cloth, particle);
                        (self.pin(cloth, vertex), Vec3::ZERO)
                    } else {
                        (self.commands.spawn((SceneEntity, Grab::new(cloth, vertex, position))).id(), position)
                    }
                });
                twins.collect()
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

pub fn handle(
    (mut hand, mut session, hover): (ResMut<Hand>, ResMut<Session>, Res<Hover>),
    (buttons, keys, scroll): (Res<ButtonInput<MouseButton>>, Res<ButtonInput<KeyCode>>, Res<AccumulatedMouseScroll>),
    eye: Single<&GlobalTransform, With<Camera3d>>,
    mut things: Things,
) {
    let notches = scroll.delta.y / if scroll.unit == MouseScrollUnit::Pixel { 40.0 } else { 1.0 };
    let modifiers = [KeyCode::ShiftLeft, KeyCode::ShiftRight, KeyCode::ControlLeft, KeyCode::ControlRight];
    // On a slow frame the key can be down and up again before the click is seen.
    let has_modifier = keys.any_pressed(modifiers) || keys.any_just_released(modifiers);
    let at_depth = |depth: f32| hover.ray.map(|ray| ray.get_point(depth / ray.direction.dot(*eye.forward())));

    if hand.is_arranging {
        hand.frees_camera = false;
        return;
    }
    if buttons.get_just_pressed().next().is_some() && hand.hold.is_none() {
        let thing = hover.thing.filter(|_| buttons.just_pressed(MouseButton::Left) && session.tool != Tool::Arrange);
        hand.is_orbiting = hover.is_in_view && thing.is_none() && hand.stroke.is_empty();
        if hover.is_in_view && session.tool != Tool::Arrange {
            session.selected_collider =
                thing.and_then(|(thing, _)| if let Thing::Collider(entity) = thing { Some(entity) } else { None });
        }
        match thing {
            Some((Thing::Vertex { part, particle, is_pinned }, _)) if has_modifier => {
                things.toggle_pin(part, particle, is_pinned)
            }
            Some((Thing::Collider(entity), _)) if has_modifier => things.commands.entity(entity).try_despawn(),
            Some((thing, origin)) => {
                let depth = (origin - eye.translation()).dot(*eye.forward());
                let grip = origin - at_depth(depth).unwrap_or(origin);
                hand.hold = Some(Hold { thing, target: origin, origin, grip, depth, followers: things.pick_up(thing) });
            }
            None => {}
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
        Thing::Collider(entity) if has_modifier && hand.hold.is_none() => things.motions.get_mut(entity).ok(),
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

/// A tick attaches new pins. None may come for long, in a pause, in slow motion or after a blow-up, and until then a new
/// pin would be neither drawn nor saved.
pub fn catch_pins(world: &mut World, loose: &mut QueryState<(), (With<HandPin>, Without<Anchors>)>) {
    if loose.iter(world).next().is_some() {
        scene::tick(world, std::time::Duration::ZERO);
    }
}

pub fn keys(
    mut commands: Commands,
    keys: Res<ButtonInput<KeyCode>>,
    (mut egui, has_dialog): (EguiContexts, Res<HasDialog>),
    mut session: ResMut<Session>,
) {
    if has_dialog.0 || egui.ctx_mut().is_ok_and(|egui| egui.text_edit_focused()) {
        return;
    }
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::KeyR => session.requests.push(Request::Reset),
            KeyCode::Space => session.is_paused ^= true,
            KeyCode::Period => session.step_once(),
            KeyCode::KeyB => session.requests.push(super::bodies::throw(true)),
            KeyCode::KeyC => session.toggle_tool(Tool::Cut),
            KeyCode::Escape => session.tool = Tool::Drag,
            KeyCode::KeyF => session.wants_framing = true,
            KeyCode::Delete | KeyCode::Backspace => {
                _ = session.selected_collider.take().map(|entity| commands.entity(entity).try_despawn())
            }
            _ => {}
        }
    }
}
