//! The line at the foot of the view that says what the mouse can do.

use bevy::prelude::*;
use bevy::render::view::screenshot::Screenshot;
use bevy_egui::EguiContexts;
use bevy_egui::egui::{self, Align2, FontId, LayerId, Painter, Stroke, vec2};

use super::layout::Layout;
use super::widgets::{PANEL, TEXT};
use crate::sandbox::pace::Pace;
use crate::sandbox::pointer::{Hand, Hover, Thing};
use crate::sandbox::session::{Session, Tool};

const CLOTH_HINT: &str = "Drag the cloth  ·  Shift-click to pin  ·  C cuts  ·  B throws  ·  Drag the background to orbit, right-drag to pan  ·  Space pauses  ·  R resets";
const HOLDING_HINT: &str = "Turn the wheel to move it nearer or farther  ·  Let go while moving to throw";
const COLLIDER_HINT: &str = "Drag to move  ·  Shift and the wheel to resize  ·  Shift-click to delete";
const SCISSORS_HINT: &str = "Drag across the cloth to cut it  ·  C puts the scissors down  ·  R mends the cloth";
const DROP_HINT: &str = "Drop a scene (.toml), a pattern (.json) or a mesh (.obj, .gltf, .glb) to open it";
const SPRING_HINT: &str = "Drag a bob  ·  Blue is the exact solution  ·  Space pauses  ·  R resets";

/// What the mouse can do here. It is left out of pictures of the view.
pub fn show(
    (mut egui, layout, session): (EguiContexts, Res<Layout>, Res<Session>),
    (hover, hand, pace): (Res<Hover>, Res<Hand>, Res<Pace>),
    screenshots: Query<(), With<Screenshot>>,
    (mut drags, mut is_file_over): (MessageReader<FileDragAndDrop>, Local<bool>),
) -> Result {
    *is_file_over =
        drags.read().last().map_or(*is_file_over, |drag| matches!(drag, FileDragAndDrop::HoveredFile { .. }));
    let is_captured = !screenshots.is_empty() || pace.picture_interval.is_some();
    let (context, Some(view), false) = (egui.ctx_mut()?, layout.view, is_captured) else { return Ok(()) };
    let hint = match (hover.thing, &hand.hold) {
        _ if *is_file_over => DROP_HINT,
        _ if session.scene.spring.is_some() => SPRING_HINT,
        _ if session.tool == Tool::Cut => SCISSORS_HINT,
        (_, Some(_)) => HOLDING_HINT,
        (Some((Thing::Collider(_), _)), _) => COLLIDER_HINT,
        _ => CLOTH_HINT,
    };
    let painter = Painter::new(context.clone(), LayerId::background(), view);
    if *is_file_over {
        let outline = Stroke::new(3.0, context.global_style().visuals.selection.bg_fill);
        painter.rect_stroke(view.shrink(4.0), 8.0, outline, egui::StrokeKind::Inside);
    }
    let text = painter.layout_no_wrap(hint.into(), FontId::proportional(13.0), TEXT);
    let place = Align2::CENTER_BOTTOM.anchor_size(view.center_bottom() - vec2(0.0, 14.0), text.size());
    painter.rect_filled(place.expand2(vec2(12.0, 5.0)), 12.0, PANEL.gamma_multiply(0.8));
    painter.galley(place.min, text, TEXT);
    Ok(())
}
