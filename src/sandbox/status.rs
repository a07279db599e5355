//! The sandbox's state as JSON, for the window and browser tests. They act by mouse, keys and touch alone.

use bevy::diagnostic::FrameCount;
use bevy::prelude::*;
use bevy_egui::EguiContexts;
use serde_json::{Map, Value, json};

use super::history::History;
use super::notices::Notices;
use super::panel::widgets::take_landmarks;
use super::pointer::{Hand, Hover, Thing};
use super::session::Session;
use super::spring_view::Bob;
use crate::plugin::{ClothReport, DrawnMesh, Positions, Simulation};
use crate::scene::weight::BodyOf;
use crate::scene::{Part, SceneClock, SceneCollider, to_toml};

type PartState<'a> = (&'a Part, &'a Positions, &'a ClothReport, Option<&'a DrawnMesh>, Option<&'a Simulation>);
type Places<'w, 's, T> = Query<'w, 's, &'static Transform, With<T>>;

pub fn describe(
    (frame, clock): (Res<FrameCount>, Res<SceneClock>),
    (session, history, hover, hand): (Res<Session>, Res<History>, Res<Hover>, Res<Hand>),
    (mut egui, camera): (EguiContexts, Single<(&Camera, &GlobalTransform), With<Camera3d>>),
    notices: Res<Notices>,
    parts: Query<PartState>,
    (colliders, bodies, bobs): (Places<SceneCollider>, Places<BodyOf>, Places<Bob>),
) -> Value {
    let place = |world: Vec3| json!({ "world": world.to_array(), "screen": camera.0.world_to_viewport(camera.1, world).ok().map(|at| at.to_array()) });
    let cloths = parts.iter().sort::<&Part>().map(|(part, positions, report, drawn, simulation)| {
        let (offset, shown) = drawn.map_or((Vec3::ZERO, &[][..]), |drawn| (drawn.offset, &drawn.shown));
        let pointed_at = hover.last_vertex.and_then(|(_, particle)| positions.get(particle));
        json!({
            "integrator": session.solver(part.copy).settings.integrator.to_string(),
            "blown_up": history.copies[part.copy].blow_up.is_some(),
            "particles": positions.len(),
            "pins": simulation.map(|simulation| simulation.inputs.goal.pins.len()),
            "max_stretch": report.max_stretch,
            "substeps": report.substeps,
            "contacts": report.contacts,
            "lowest": positions.iter().map(|position| position.y).reduce(f32::min),
            "drawn_finite": shown.iter().all(|position| position.is_finite()),
            "centre": place(positions.iter().sum::<Vec3>() / positions.len() as f32 + offset),
            "first_vertex": positions.first().map(|&position| place(position + offset)),
            "last_hovered": pointed_at.map(|&position| place(position + offset)),
        })
    });
    let landmarks = egui.ctx_mut().map(|egui| take_landmarks(egui)).unwrap_or_default();
    let widgets: Map<String, Value> = landmarks.into_iter().map(|(name, at)| (name, json!([at.x, at.y]))).collect();
    json!({
        "frame": frame.0,
        "scene": session.scene.name,
        "scene_text": to_toml(&session.scene, "".as_ref()),
        "time": clock.time,
        "paused": session.is_paused,
        "tool": format!("{:?}", session.tool),
        "eye": camera.1.translation().to_array(),
        "hovers_vertex": matches!(hover.thing, Some((Thing::Vertex { .. }, _))),
        "hand": hand.hold.as_ref().map(|hold| hold.target.to_array()),
        "cloths": cloths.collect::<Vec<_>>(),
        "colliders": colliders.iter().map(|collider| place(collider.translation)).collect::<Vec<_>>(),
        "bodies": bodies.iter().map(|body| place(body.translation)).collect::<Vec<_>>(),
        "bobs": bobs.iter().map(|bob| place(bob.translation)).collect::<Vec<_>>(),
        "widgets": widgets,
        "notices": notices.0.iter().map(|notice| format!("{}: {}", notice.title, notice.text)).collect::<Vec<_>>(),
    })
}
