//! The Arrange tool's mouse: a click selects, and a drag of a handle or of the thing itself poses it.

use bevy::prelude::*;

use super::handles::{Handle, View, handle_at};
use super::selection::Arranger;
use crate::sandbox::bodies::Thrown;
use crate::sandbox::pointer::{Hand, Hover, Thing};
use crate::sandbox::session::{Session, Tool};

/// A press that moves less than this many points is a click, and changes nothing.
const CLICK_SLACK: f32 = 5.0;

#[derive(Resource, Default)]
pub struct Grip {
    press: Option<Press>,
    /// The handle that is held, or else the one under the pointer.
    pub handle: Option<Handle>,
}

struct Press {
    /// `None` on the background.
    handle: Option<Handle>,
    ray: Ray3d,
    pointer: Vec2,
    /// Where the ray met the thing, as drawn.
    point: Vec3,
    has_moved: bool,
    /// Whether the scene has been taken back to its start for this drag.
    has_begun: bool,
}

pub type Eye<'w, 's> = Single<'w, 's, (&'static Camera, &'static GlobalTransform), With<Camera3d>>;

/// The handles are on the copy that the panel shows.
pub fn view_of<'a>(eye: &'a Eye, session: &Session) -> View<'a> {
    View { camera: eye.0, eye: eye.1, offset: session.scene.copy_offset(session.selected) }
}

pub fn press(
    (mut grip, arranger, mut session): (ResMut<Grip>, Res<Arranger>, ResMut<Session>),
    (hover, buttons, eye): (Res<Hover>, Res<ButtonInput<MouseButton>>, Eye),
    thrown: Query<(), With<Thrown>>,
) {
    if grip.press.is_some() {
        return;
    }
    grip.handle = None;
    let Some(ray) = hover.ray.filter(|_| hover.is_in_view && session.tool == Tool::Arrange) else { return };
    let view = view_of(&eye, &session);
    let marks = arranger.selected.as_ref().map(|it| view.marks(&it.pose, it.figure.sizing)).unwrap_or_default();
    let Some(pointer) = view.pointer(ray) else { return };
    grip.handle = handle_at(&marks, pointer);
    if !buttons.just_pressed(MouseButton::Left) {
        return;
    }
    let mut point = ray.origin;
    if let Some((thing, at)) = hover.thing.filter(|_| grip.handle.is_none()) {
        let selected = match thing {
            Thing::Vertex { part, .. } => Some((Some(part.cloth), None)),
            Thing::Collider(collider) if !thrown.contains(collider) => Some((None, Some(collider))),
            _ => None,
        };
        if let Some(selected) = selected {
            (session.selected_cloth, session.selected_collider) = selected;
            (grip.handle, point) = (Some(Handle::Body), at);
        }
    }
    grip.press = Some(Press { handle: grip.handle, ray, pointer, point, has_moved: false, has_begun: false });
}

pub fn drag(
    (mut grip, mut arranger, mut session): (ResMut<Grip>, ResMut<Arranger>, ResMut<Session>),
    (hover, buttons, eye): (Res<Hover>, Res<ButtonInput<MouseButton>>, Eye),
    mut hand: ResMut<Hand>,
) {
    hand.is_arranging = grip.press.as_ref().is_some_and(|press| press.handle.is_some());
    let (Some(press), view) = (&mut grip.press, view_of(&eye, &session)) else { return };
    if let Some(ray) = hover.ray {
        press.has_moved |= view.pointer(ray).is_some_and(|now| now.distance(press.pointer) > CLICK_SLACK);
        if let (Some(handle), Some(selected), true) = (press.handle, &mut arranger.selected, press.has_moved) {
            // A reset or a reload has dropped the change, and the drag ends with it.
            if !press.has_begun || selected.is_previewed {
                handle.drag(selected, view, press.point, [press.ray, ray]);
            }
            press.has_begun |= selected.is_changed();
        }
    }
    if !buttons.pressed(MouseButton::Left) {
        if press.handle.is_none() && !press.has_moved {
            (session.selected_cloth, session.selected_collider) = (None, None);
        }
        (grip.press, hand.is_arranging) = (None, false);
    }
}
