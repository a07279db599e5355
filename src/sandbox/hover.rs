//! Finds what is under the pointer.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::{EguiContexts, egui};

use super::colliders::Likeness;
use super::keyboard::has_modifier;
use super::pointer::{Hand, HasDialog, Hover, Press, Thing};
use super::session::{Session, Tool};
use super::spring_view::{BOB_RADIUS, Bob};
use super::tools::options::ToolOptions;
use crate::plugin::{Anchors, ClothBody, DrawnMesh, to_vector};
use crate::scene::Part;
use crate::scene::fans::aim_handle;
use crate::sim::shape::cast_ray;

/// A pin, a handle, or a vertex on the cloth's outline, is caught from this many pixels away.
const REACH: f32 = 11.0;
/// A press that moves no more pixels than this is a click.
const CLICK_SLOP: f32 = 5.0;

/// The scene as it was last drawn, seen through the camera.
#[derive(SystemParam)]
pub struct Picker<'w, 's> {
    camera: Single<'w, 's, (&'static Camera, &'static GlobalTransform), With<Camera3d>>,
    cloths: Query<'w, 's, (&'static Part, &'static ClothBody, &'static DrawnMesh)>,
    colliders: Query<'w, 's, (&'static Likeness, &'static GlobalTransform)>,
}

/// A thing and the point on it. A vertex is not yet marked as pinned.
type Found = (Thing, Vec3);

fn vertex(part: &Part, drawn: &DrawnMesh, particle: usize) -> Option<Found> {
    Some((Thing::Vertex { part: *part, particle, is_pinned: false }, drawn.place_of(particle)?))
}

/// The one with the least distance.
fn nearest(hits: impl Iterator<Item = (f32, Found)>) -> Option<Found> {
    hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, found)| found)
}

impl Picker<'_, '_> {
    fn ray(&self, cursor: Vec2) -> Option<Ray3d> {
        self.camera.0.viewport_to_world(self.camera.1, cursor).ok()
    }

    /// Each cloth and collider that the ray meets, and how far along.
    fn hits(&self, ray: Ray3d) -> impl Iterator<Item = (f32, Found)> {
        let on_cloths = self.cloths.iter().filter_map(move |(part, body, drawn)| {
            let (distance, particle) = drawn.cast(body, ray)?;
            Some((distance, vertex(part, drawn, particle)?))
        });
        let on_colliders = self.colliders.iter().filter_map(move |(likeness, transform)| {
            let to_local = transform.affine().inverse();
            let [origin, direction] =
                [to_local.transform_point3(ray.origin), to_local.transform_vector3(*ray.direction)].map(to_vector);
            let (distance, _) = cast_ray(&likeness.triangles, &likeness.points, origin, direction)?;
            Some((distance, (Thing::Collider(likeness.collider), ray.get_point(distance))))
        });
        on_cloths.chain(on_colliders)
    }

    fn within_reach(&self, cursor: Vec2, candidates: impl Iterator<Item = Found>) -> Option<Found> {
        let (camera, eye) = *self.camera;
        let gaps = candidates.filter_map(|it| Some((camera.world_to_viewport(eye, it.1).ok()?.distance(cursor), it)));
        nearest(gaps.filter(|(gap, _)| *gap < REACH))
    }

    fn beside_outline(&self, cursor: Vec2) -> Option<Found> {
        let vertices = self.cloths.iter().flat_map(|(part, body, drawn)| {
            body.model.used_particles().filter_map(move |particle| vertex(part, drawn, particle))
        });
        self.within_reach(cursor, vertices)
    }

    /// The particle at this place in the window, unless a collider hides it.
    pub fn vertex_at(&self, cursor: Vec2) -> Option<(Part, usize)> {
        match nearest(self.hits(self.ray(cursor)?)).or_else(|| self.beside_outline(cursor))? {
            (Thing::Vertex { part, particle, .. }, _) => Some((part, particle)),
            _ => None,
        }
    }
}

pub fn find(
    (mut hover, hand, mut egui, has_dialog): (ResMut<Hover>, Res<Hand>, EguiContexts, Res<HasDialog>),
    (window, session, options): (Single<&Window>, Res<Session>, Res<ToolOptions>),
    picker: Picker,
    pins: Query<(&Anchors, &ChildOf)>,
    bobs: Query<&Transform, With<Bob>>,
) {
    let cursor = window.cursor_position();
    hover.ray = cursor.and_then(|cursor| picker.ray(cursor));
    hover.is_in_view = cursor.zip(egui.ctx_mut().ok()).is_some_and(|(cursor, egui)| {
        let layer = egui.layer_id_at(egui::pos2(cursor.x, cursor.y));
        let is_covered = has_dialog.0
            || egui::Popup::is_any_open(egui)
            || layer.is_some_and(|layer| layer.order != egui::Order::Background);
        !is_covered && picker.camera.0.logical_viewport_rect().is_some_and(|view| view.contains(cursor))
    });
    let (Some(ray), Some(cursor), true) =
        (hover.ray, cursor, hover.is_in_view && hand.hold.is_none() && session.tool != Tool::Cut)
    else {
        hover.thing = None;
        return;
    };

    let pinned = pins.iter().filter_map(|(anchors, cloth)| Some((picker.cloths.get(cloth.parent()).ok()?, anchors)));
    let pinned = pinned.flat_map(|((part, _, drawn), anchors)| {
        anchors.0.iter().filter_map(move |&(particle, _)| vertex(part, drawn, particle))
    });
    let on_ball = |found @ (_, centre): Found, radius: f32| {
        let distance = (centre - ray.origin).dot(*ray.direction);
        (distance > 0.0 && ray.get_point(distance).distance(centre) < radius).then_some((distance, found))
    };
    let on_bobs = bobs.iter().filter_map(|bob| on_ball((Thing::Bob, bob.translation), 1.6 * BOB_RADIUS));
    let scene = &session.scene;
    let fans = scene.fans.iter().enumerate().filter(|_| session.tool != Tool::Pin).flat_map(|(number, fan)| {
        (0..scene.variants.len().max(1)).map(move |copy| (number, fan, scene.copy_offset(copy)))
    });
    let handles = (fans.clone().filter(|&(number, ..)| options.selected_fan == Some(number)))
        .map(|(number, fan, offset)| (Thing::Fan { number, is_aim: true }, aim_handle(fan, scene) + offset));
    let on_fans = fans.filter_map(|(number, fan, offset)| {
        on_ball((Thing::Fan { number, is_aim: false }, fan.position + offset), fan.radius)
    });

    hover.thing = (picker.within_reach(cursor, handles))
        .or_else(|| picker.within_reach(cursor, pinned.clone()))
        .or_else(|| nearest(picker.hits(ray).chain(on_bobs).chain(on_fans)))
        .or_else(|| picker.beside_outline(cursor));
    let Hover { thing, last_vertex, .. } = &mut *hover;
    if let Some((thing, _)) = thing
        && let Thing::Vertex { part, particle, .. } = *thing
    {
        *thing = Thing::Vertex { part, particle, is_pinned: pinned.clone().any(|(held, _)| held == *thing) };
        *last_vertex = Some((part, particle));
    }
}

/// Tells a click from a drag.
pub fn follow_press(
    (mut hand, hover, window): (ResMut<Hand>, Res<Hover>, Single<&Window>),
    (buttons, keys): (Res<ButtonInput<MouseButton>>, Res<ButtonInput<KeyCode>>),
) {
    let cursor = window.cursor_position();
    hand.press.take_if(|press| press.is_over);
    if buttons.just_pressed(MouseButton::Left) {
        hand.press = cursor.filter(|_| hover.is_in_view).map(|cursor| Press {
            thing: hover.thing.map(|(thing, _)| thing),
            has_modifier: has_modifier(&keys),
            sweep: [cursor; 2],
            has_moved: false,
            is_over: false,
            is_out_of_pins: false,
        });
    }
    if let Some(press) = &mut hand.press {
        let (from, to) = (press.sweep[usize::from(press.has_moved)], cursor.unwrap_or(press.sweep[1]));
        press.has_moved |= from.distance(to) > CLICK_SLOP;
        (press.sweep, press.is_over) = ([from, to], !buttons.pressed(MouseButton::Left));
    }
}
