//! Finds what is under the pointer.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, egui};

use super::colliders::Likeness;
use super::pointer::{Hand, HasDialog, Hover, Thing};
use super::session::{Session, Tool};
use super::spring_view::{BOB_RADIUS, Bob};
use crate::plugin::{Anchors, ClothBody, DrawnMesh, to_vector, vectors};
use crate::scene::Part;
use crate::sim::shape::cast_ray;

/// A pin, or a vertex on the cloth's outline, is caught from this many pixels away.
const REACH: f32 = 11.0;

pub fn find(
    (mut hover, hand, mut egui, has_dialog): (ResMut<Hover>, Res<Hand>, EguiContexts, Res<HasDialog>),
    (window, session): (Single<&Window>, Res<Session>),
    camera: Single<(&Camera, &GlobalTransform), With<Camera3d>>,
    cloths: Query<(&Part, &ClothBody, &DrawnMesh)>,
    pins: Query<(&Anchors, &ChildOf)>,
    colliders: Query<(&Likeness, &GlobalTransform)>,
    bobs: Query<&Transform, With<Bob>>,
) {
    let (camera, eye) = *camera;
    let cursor = window.cursor_position();
    hover.ray = cursor.and_then(|cursor| camera.viewport_to_world(eye, cursor).ok());
    hover.is_in_view = cursor.zip(egui.ctx_mut().ok()).is_some_and(|(cursor, egui)| {
        let layer = egui.layer_id_at(egui::pos2(cursor.x, cursor.y));
        let is_covered = has_dialog.0
            || egui::Popup::is_any_open(egui)
            || layer.is_some_and(|layer| layer.order != egui::Order::Background);
        !is_covered && camera.logical_viewport_rect().is_some_and(|view| view.contains(cursor))
    });
    let (Some(ray), Some(cursor), true) =
        (hover.ray, cursor, hover.is_in_view && hand.hold.is_none() && session.tool != Tool::Cut)
    else {
        hover.thing = None;
        return;
    };

    let pinned = || pins.iter().filter_map(|(anchors, child_of)| Some((cloths.get(child_of.parent()).ok()?, anchors)));
    let vertex = |part: &Part, drawn: &DrawnMesh, particle: usize| {
        let is_pinned =
            pinned().any(|((owner, ..), anchors)| owner == part && anchors.0.iter().any(|&(held, _)| held == particle));
        Some((Thing::Vertex { part: *part, particle, is_pinned }, drawn.place_of(particle)?))
    };
    let nearest_on_screen = |candidates: &mut dyn Iterator<Item = (&Part, &DrawnMesh, usize)>| {
        let gaps = candidates.filter_map(|candidate @ (_, drawn, particle)| {
            Some((camera.world_to_viewport(eye, drawn.place_of(particle)?).ok()?.distance(cursor), candidate))
        });
        let (_, (part, drawn, particle)) = gaps.filter(|(gap, _)| *gap < REACH).min_by(|a, b| a.0.total_cmp(&b.0))?;
        vertex(part, drawn, particle)
    };

    let on_cloths = cloths.iter().filter_map(|(part, body, drawn)| {
        let points = Some(vectors(&drawn.shown)).filter(|points| !points.is_empty())?;
        let (distance, particle) =
            cast_ray(body.model.triangles(), points, to_vector(ray.origin - drawn.offset), to_vector(*ray.direction))?;
        Some((distance, vertex(part, drawn, particle as usize)?))
    });
    let on_colliders = colliders.iter().filter_map(|(likeness, transform)| {
        let to_local = transform.affine().inverse();
        let [origin, direction] =
            [to_local.transform_point3(ray.origin), to_local.transform_vector3(*ray.direction)].map(to_vector);
        let (distance, _) = cast_ray(&likeness.triangles, &likeness.points, origin, direction)?;
        Some((distance, (Thing::Collider(likeness.collider), ray.get_point(distance))))
    });
    let on_bobs = bobs.iter().filter_map(|bob| {
        let distance = (bob.translation - ray.origin).dot(*ray.direction);
        (ray.get_point(distance).distance(bob.translation) < 1.6 * BOB_RADIUS)
            .then_some((distance, (Thing::Bob, bob.translation)))
    });
    let mut every_pin = pinned()
        .flat_map(|((part, _, drawn), anchors)| anchors.0.iter().map(move |&(particle, _)| (part, drawn, particle)));
    let mut every_vertex = cloths
        .iter()
        .flat_map(|(part, body, drawn)| body.model.used_particles().map(move |particle| (part, drawn, particle)));
    hover.thing = nearest_on_screen(&mut every_pin)
        .or_else(|| on_cloths.chain(on_colliders).chain(on_bobs).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, hit)| hit))
        .or_else(|| nearest_on_screen(&mut every_vertex));
    if let Some((Thing::Vertex { part, particle, .. }, _)) = hover.thing {
        hover.last_vertex = Some((part, particle));
    }
}
