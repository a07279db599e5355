//! The line at the foot of the view that says what the mouse can do.

use bevy::prelude::*;
use bevy_egui::EguiContexts;
use bevy_egui::egui::{self, Align2, FontId, LayerId, Painter, Stroke, vec2};

use super::layout::Layout;
use super::widgets::{PANEL, TEXT};
use crate::sandbox::pointer::{Hand, Hover, Thing};
use crate::sandbox::session::{Session, Tool};
use crate::sandbox::tools::captured::Captured;
use crate::sandbox::tools::options::ToolOptions;

/// Between the phrases of a hint. A narrow view leaves out the last ones.
const DOT: &str = "  ·  ";
const CLOTH_HINT: &str = "Drag the cloth  ·  Shift-click to pin  ·  Drag the background to orbit, right-drag to pan  ·  Space pauses  ·  R resets";
const HOLDING_HINT: &str = "Let go while moving to throw  ·  Turn the wheel to move it nearer or farther";
const COLLIDER_HINT: &str = "Drag to move  ·  Shift and the wheel to resize  ·  Arrange selects it, to turn or delete";
const PIN_HINT: &str = "Click to pin or unpin  ·  Drag over the cloth to brush pins on  ·  R restores the scene's pins";
const UNPIN_HINT: &str =
    "Click to pin or unpin  ·  Drag over the cloth to brush pins off  ·  R restores the scene's pins";
const OUT_OF_PINS_HINT: &str = "That would be too many pins on one cloth  ·  Make the brush smaller, or unpin some";
const SCISSORS_HINT: &str = "Drag across the cloth to cut it  ·  C puts the scissors down  ·  R mends the cloth";
const THROW_HINT: &str = "Click to throw a ball there  ·  Drag to orbit  ·  R removes the balls";
const FAN_HINT: &str = "Click to place a fan  ·  Click on the cloth to blow at that place  ·  Drag to orbit";
const SELECTED_FAN_HINT: &str =
    "Drag the fan to move it, or its target to aim it  ·  Delete removes it  ·  Click to place another";
const VACUUM_HINT: &str = "This scene has no air for a fan to blow  ·  Raise Air, under Gravity and wind";
const HELD_FAN_HINT: &str = "Turn the wheel to move it nearer or farther";
const ARRANGE_HINT: &str =
    "Click a cloth or a collider to select it  ·  Drag it, or its handles, to move, turn and resize it";
const DROP_HINT: &str = "Drop a scene (.toml), a pattern (.json) or a mesh (.obj, .gltf, .glb) to open it";
const SPRING_HINT: &str = "Drag a bob  ·  Blue is the exact solution  ·  Space pauses  ·  R resets";

/// What the mouse can do here. It is left out of pictures of the view.
pub fn show(
    (mut egui, layout, session): (EguiContexts, Res<Layout>, Res<Session>),
    (hover, hand, options): (Res<Hover>, Res<Hand>, Res<ToolOptions>),
    captured: Captured,
    (mut drags, mut is_file_over): (MessageReader<FileDragAndDrop>, Local<bool>),
) -> Result {
    *is_file_over =
        drags.read().last().map_or(*is_file_over, |drag| matches!(drag, FileDragAndDrop::HoveredFile { .. }));
    let (context, Some(view), false) = (egui.ctx_mut()?, layout.view, captured.get()) else { return Ok(()) };
    let mut hint = match (session.tool, hand.hold.as_ref().map(|hold| hold.thing)) {
        _ if *is_file_over => DROP_HINT,
        _ if session.scene.spring.is_some() => SPRING_HINT,
        _ if hand.press.is_some_and(|press| press.is_out_of_pins) => OUT_OF_PINS_HINT,
        (_, Some(Thing::Fan { .. })) => HELD_FAN_HINT,
        (_, Some(_)) => HOLDING_HINT,
        (Tool::Drag, _) if matches!(hover.thing, Some((Thing::Collider(_), _))) => COLLIDER_HINT,
        (Tool::Drag, _) => CLOTH_HINT,
        (Tool::Pin, _) if options.brush_unpins => UNPIN_HINT,
        (Tool::Pin, _) => PIN_HINT,
        (Tool::Cut, _) => SCISSORS_HINT,
        (Tool::Throw, _) => THROW_HINT,
        (Tool::Fan, _) if session.scene.wind.air_density == 0.0 => VACUUM_HINT,
        (Tool::Fan, _) if options.selected_fan.is_some() => SELECTED_FAN_HINT,
        (Tool::Fan, _) => FAN_HINT,
        (Tool::Arrange, _) => ARRANGE_HINT,
    };
    let painter = Painter::new(context.clone(), LayerId::background(), view);
    if *is_file_over {
        let outline = Stroke::new(3.0, context.global_style().visuals.selection.bg_fill);
        painter.rect_stroke(view.shrink(4.0), 8.0, outline, egui::StrokeKind::Inside);
    }
    let lay_out = |hint: &str| painter.layout(hint.into(), FontId::proportional(13.0), TEXT, view.width() - 40.0);
    while let Some((shorter, _)) = hint.rsplit_once(DOT).filter(|_| lay_out(hint).rows.len() > 1) {
        hint = shorter;
    }
    let text = lay_out(hint);
    let place = Align2::CENTER_BOTTOM.anchor_size(view.center_bottom() - vec2(0.0, 14.0), text.size());
    painter.rect_filled(place.expand2(vec2(12.0, 5.0)), 12.0, PANEL.gamma_multiply(0.8));
    painter.galley(place.min, text, TEXT);
    Ok(())
}
