//! Placing, moving, aiming and removing fans. They live in the session's scene, and the world follows that.

use bevy::prelude::*;

use super::aim::Aim;
use super::options::{ToolOptions, size_of};
use super::pins::is_pinning;
use crate::sandbox::pointer::{Hand, Thing};
use crate::sandbox::session::{Request, Session, Tool};
use crate::scene::Scene;
use crate::scene::fans::{self, FanEntry, RADIUS_RANGE, aim_handle};

/// A new fan stands this many times the scene's size nearer than the cloth.
const STAND_OFF: f32 = 0.35;
/// One that is aimed at the place clicked stands this far to the side of the line of sight, so as not to hide it, rad.
const SIDESTEP: f32 = -0.8;
/// Its centre stays this many of its radii above the floor.
const CLEARANCE: f32 = 1.4;

/// The same fan at `position`, or over it if that is in the floor, and aimed at `target`.
fn stood(fan: FanEntry, position: Vec3, target: Vec3, scene: &Scene) -> FanEntry {
    let lowest = scene.floor().map_or(f32::MIN, |floor| floor + CLEARANCE * fan.radius);
    let position = position.with_y(position.y.max(lowest));
    FanEntry { position, direction: (target - position).normalize_or(fan.direction), ..fan }
}

/// A click on cloth aims a fan at that place. Any other puts one under the pointer, aimed at the cloth's middle.
pub fn place_on_click(hand: Res<Hand>, mut session: ResMut<Session>) {
    let click =
        hand.press.filter(|press| press.is_click() && session.tool == Tool::Fan && !is_pinning(press, Tool::Fan));
    let is_on_cloth = match click.map(|click| click.thing) {
        None | Some(Some(Thing::Fan { .. })) => return,
        Some(thing) => matches!(thing, Some(Thing::Vertex { .. })),
    };
    session.requests.push(Request::Run(Box::new(move |world, session| {
        let Some(aim) = Aim::take(world, session, true) else { return };
        let (size, mut options) = (size_of(&session.scene), world.resource_mut::<ToolOptions>());
        let (position, target) = match is_on_cloth {
            true => {
                (aim.target() - Quat::from_rotation_y(SIDESTEP) * aim.ray.direction * STAND_OFF * size, aim.target())
            }
            false => (aim.short_by(STAND_OFF * size), aim.middle),
        };
        let radius = (options.fan_radius * size).clamp(RADIUS_RANGE[0], RADIUS_RANGE[1]);
        let fan = stood(FanEntry { speed: options.fan_speed, radius, ..default() }, position, target, &session.scene);
        options.selected_fan = Some(session.scene.fans.len());
        session.scene.fans.push(fan);
    })));
}

/// A fan that is moved stays aimed at the same place.
pub fn follow_hand(
    (hand, mut session, mut options): (Res<Hand>, ResMut<Session>, ResMut<ToolOptions>),
    mut picked_up: Local<Option<FanEntry>>,
) {
    let held = hand.hold.as_ref().and_then(|hold| match hold.thing {
        Thing::Fan { number, is_aim } => Some((hold, number, is_aim, *session.scene.fans.get(number)?)),
        _ => None,
    });
    let selected = held.map(|(_, number, ..)| number).or(options.selected_fan);
    options.selected_fan = selected.filter(|&number| session.tool == Tool::Fan && number < session.scene.fans.len());
    let Some((hold, number, is_aim, fan)) = held else { return *picked_up = None };
    let (start, travel) = (*picked_up.get_or_insert(fan), hold.target - hold.origin);
    // A click only selects.
    if fan == start && travel.length() < 0.01 * fan.radius {
        return;
    }
    let target = aim_handle(&start, &session.scene);
    session.scene.fans[number] = match is_aim {
        true => FanEntry { direction: (target + travel - fan.position).normalize_or(fan.direction), ..fan },
        false => stood(fan, start.position + travel, target, &session.scene),
    };
}

pub fn remove_selected(session: &mut Session, options: &mut ToolOptions) {
    if let Some(number) = options.selected_fan.take().filter(|&number| number < session.scene.fans.len()) {
        session.scene.fans.remove(number);
    }
}

/// Makes the world's fans those of the session.
pub fn apply(world: &mut World, mut applied: Local<Vec<FanEntry>>) {
    if world.resource::<Session>().scene.fans != *applied {
        world.resource_scope(|world, session: Mut<Session>| {
            fans::spawn(world, &session.scene);
            applied.clone_from(&session.scene.fans);
        });
    }
}
