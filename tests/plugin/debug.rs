//! The debug plugin's lines.

use bevy::gizmos::{GizmoAsset, GizmoPlugin};
use bevy::prelude::*;
use bevy_drape::prelude::*;

use crate::game::*;

/// The ends of every line, with only what `choose` turns on.
fn lines(app: &mut App, choose: fn(&mut ClothGizmos) -> &mut Option<Color>) -> Vec<Vec3> {
    let mut store = app.world_mut().resource_mut::<GizmoConfigStore>();
    let shown = store.config_mut::<ClothGizmos>().1;
    (shown.threads, shown.pins, shown.colliders, shown.contacts) = default();
    *choose(shown) = Some(Color::WHITE);
    app.update();
    let buffers = app.world().resource::<Assets<GizmoAsset>>().iter().map(|(_, gizmo)| gizmo.buffer());
    let ends = buffers.flat_map(|buffer| buffer.list_positions.iter().chain(&buffer.strip_positions));
    // One strip is parted from the next by a NaN.
    ends.copied().filter(|end| end.is_finite()).collect()
}

#[test]
fn threads_pins_colliders_and_contacts_are_drawn_where_they_are() {
    let mut app = game_with((ClothPlugin::default(), GizmoPlugin, ClothDebugPlugin));
    let cloth = hang(&mut app, Transform::from_xyz(3.0, 0.0, 0.0));
    let centre = Vec3::new(3.0, -0.3, 0.0);
    app.world_mut().spawn((ClothCollider::sphere(0.25), Transform::from_translation(centre)));
    run(&mut app, 60);
    let is_near = |points: &[Vec3], end: &Vec3, reach: f32| points.iter().any(|point| point.distance(*end) < reach);

    let (threads, vertices) = (lines(&mut app, |shown| &mut shown.threads), seen(&app, cloth));
    assert!(threads.len() == 2 * 2 * 9 * 8 && threads.iter().all(|end| is_near(&vertices, end, 1e-5)));
    let pins = lines(&mut app, |shown| &mut shown.pins);
    assert!(pins.len() == 9 * 6 && pins.iter().all(|end| is_near(&vertices[..9], end, 0.021)));
    let ball = lines(&mut app, |shown| &mut shown.colliders);
    assert!(!ball.is_empty() && ball.iter().all(|end| (end.distance(centre) - 0.25).abs() < 1e-5));
    let contacts = lines(&mut app, |shown| &mut shown.contacts);
    assert!(!contacts.is_empty());
    for &[foot, tip] in contacts.as_chunks().0 {
        assert!((foot.distance(centre) - 0.25).abs() < 0.005 && tip.distance(centre) > foot.distance(centre) + 0.035);
    }
}
