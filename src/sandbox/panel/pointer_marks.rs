//! Pins, and the marks of what the pointer is over, holds or has cut.

use bevy::prelude::*;
use bevy_egui::EguiContexts;
use bevy_egui::egui::{self, Color32, LayerId, Painter, Stroke};

use super::layout::Layout;
use super::marks::Canvas;
use crate::plugin::{Anchors, DrawnMesh};
use crate::sandbox::pointer::{Hand, Hover, Thing};
use crate::sandbox::session::{Session, Tool};
use crate::scene::Part;

pub fn show(
    (mut egui, layout, session): (EguiContexts, Res<Layout>, Res<Session>),
    (hover, hand): (Res<Hover>, Res<Hand>),
    camera: Single<(&Camera, &GlobalTransform), With<Camera3d>>,
    cloths: Query<(&Part, &DrawnMesh)>,
    pins: Query<(&Anchors, &ChildOf)>,
) -> Result {
    let (context, Some(view)) = (egui.ctx_mut()?, layout.view) else { return Ok(()) };
    let canvas = Canvas { painter: Painter::new(context.clone(), LayerId::background(), view), camera: *camera };
    let (painter, on_screen) = (&canvas.painter, |world: Vec3| canvas.on_screen(world));

    for (anchors, cloth) in &pins {
        if let Ok((_, drawn)) = cloths.get(cloth.parent()) {
            canvas.pins(drawn, anchors.0.iter().map(|&(particle, _)| particle));
        }
    }
    let pointed_at = hand.hold.as_ref().map(|hold| hold.thing).or(hover.thing.map(|(thing, _)| thing));
    if let Some(Thing::Vertex { part: pointed, particle, .. }) = pointed_at {
        for (part, drawn) in cloths.iter().filter(|(part, _)| part.cloth == pointed.cloth) {
            let Some(at) = drawn.place_of(particle).and_then(on_screen) else { continue };
            painter.circle(at, 7.0, Color32::from_white_alpha(50), Stroke::new(2.0, Color32::WHITE));
            if let Some(target) =
                hand.hold.as_ref().filter(|_| *part == pointed).and_then(|hold| on_screen(hold.target))
            {
                painter.line_segment([at, target], Stroke::new(1.5, Color32::WHITE));
            }
        }
    }
    if pointed_at.is_some() {
        context.set_cursor_icon(if hand.hold.is_some() { egui::CursorIcon::Grabbing } else { egui::CursorIcon::Grab });
    }
    if session.tool == Tool::Cut && hover.is_in_view {
        context.set_cursor_icon(egui::CursorIcon::Crosshair);
    }
    let stroke = Vec::from_iter(hand.stroke.iter().copied().filter_map(on_screen));
    painter.extend(egui::Shape::dashed_line(&stroke, Stroke::new(1.5, Color32::WHITE), 6.0, 4.0));

    Ok(())
}
