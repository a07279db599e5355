//! Draws the selected thing's outline and handles over the view, and the button that lets the cloth fall.

use std::sync::Arc;

use bevy::prelude::*;
use bevy_egui::EguiContexts;
use bevy_egui::egui::{self, Align2, Color32, LayerId, Painter, Pos2, RichText, Stroke, Ui, UiBuilder, vec2};

use super::dragging::{Eye, Grip, view_of};
use super::handles::{AXES, Handle, Mark, View};
use super::selection::Arranger;
use crate::plugin::{ClothBody, DrawnMesh};
use crate::sandbox::panel::layout::Layout;
use crate::sandbox::panel::widgets::{Marked, PANEL};
use crate::sandbox::pointer::{Hand, Hover};
use crate::sandbox::session::{Session, Tool};
use crate::sandbox::tools::captured::Captured;
use crate::scene::Part;
use crate::scene::additions::{Object, Pose};
use crate::sim::Model;

const OUTLINE: Color32 = Color32::from_rgb(255, 224, 140);

/// A model, and the edges that only one of its triangles has.
type Hem = Option<(Arc<Model>, Vec<[u32; 2]>)>;

fn pos(point: Vec2) -> Pos2 {
    Pos2::new(point.x, point.y)
}

pub fn show(
    (mut egui, layout, session, capture): (EguiContexts, Res<Layout>, Res<Session>, Captured),
    (arranger, grip, hand, hover): (Res<Arranger>, Res<Grip>, Res<Hand>, Res<Hover>),
    eye: Eye,
    cloths: Query<(&Part, &ClothBody, &DrawnMesh)>,
    mut hem: Local<Hem>,
) -> Result {
    let is_shown = session.tool == Tool::Arrange && !capture.get();
    let (context, Some(area), Some(selected), true) = (egui.ctx_mut()?, layout.view, &arranger.selected, is_shown)
    else {
        *hem = None;
        return Ok(());
    };
    let mut ui =
        Ui::new(context.clone(), "handles".into(), UiBuilder::new().layer_id(LayerId::background()).max_rect(area));
    ui.set_clip_rect(area);
    let (painter, view) = (ui.painter(), view_of(&eye, &session));

    for (_, body, drawn) in cloths.iter().filter(|(part, ..)| selected.object == Object::Cloth(part.cloth)) {
        hem.take_if(|(model, _)| !Arc::ptr_eq(model, &body.model));
        let (_, edges) = hem.get_or_insert_with(|| (body.model.clone(), open_edges(body.model.triangles())));
        let at = |particle: u32| eye.0.world_to_viewport(eye.1, drawn.place_of(particle as usize)?).ok().map(pos);
        for (from, to) in edges.iter().filter_map(|&[from, to]| at(from).zip(at(to))) {
            painter.line_segment([from, to], Stroke::new(2.0, OUTLINE));
        }
    }
    for copy in 0..session.scene.copies().len() {
        draw_box(painter, View { offset: session.scene.copy_offset(copy), ..view }, &selected.pose);
    }
    let marks = view.marks(&selected.pose, selected.figure.sizing);
    for mark in marks.iter().filter(|mark| !hand.is_arranging || grip.handle == Some(mark.handle)) {
        draw_handle(painter, mark, grip.handle == Some(mark.handle));
        let ((name, tip), knob) =
            (mark.handle.describe(), egui::Rect::from_center_size(pos(mark.knob), vec2(16.0, 16.0)));
        if !hand.is_arranging {
            ui.interact(knob, ui.id().with(&name), egui::Sense::hover()).explained(&name, &tip);
        }
    }
    if hand.is_arranging {
        context.set_cursor_icon(egui::CursorIcon::Grabbing);
    } else if grip.handle.is_some() && hover.is_in_view {
        context.set_cursor_icon(egui::CursorIcon::Grab);
    }
    Ok(())
}

fn open_edges(triangles: &[[u32; 3]]) -> Vec<[u32; 2]> {
    let sides = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let mut edges = Vec::from_iter(sides.map(|[from, to]| [from.min(to), from.max(to)]));
    edges.sort_unstable();
    edges.chunk_by(|a, b| a == b).filter(|same| same.len() == 1).map(|same| same[0]).collect()
}

/// Where it starts, wherever it has gone since.
fn draw_box(painter: &Painter, view: View, pose: &Pose) {
    let corner =
        |bits: u8| view.on_screen(pose.point([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }).into()));
    let edges = (0..8).flat_map(|bits| [1, 2, 4].map(|bit| (bits, bits | bit))).filter(|(from, to)| from != to);
    for (from, to) in edges.filter_map(|(from, to)| corner(from).zip(corner(to))) {
        painter.line_segment([pos(from), pos(to)], Stroke::new(1.0, OUTLINE.gamma_multiply(0.7)));
    }
}

/// With a dark edge, so that it shows on cloth of any colour.
fn draw_handle(painter: &Painter, Mark { handle, line, knob }: &Mark, is_lit: bool) {
    let own = if let Handle::Move(axis) | Handle::Turn(axis) = *handle { AXES[axis].1 } else { OUTLINE };
    let (colour, edge) = (if is_lit { Color32::WHITE } else { own }, Stroke::new(1.0, PANEL));
    for stroke in [Stroke::new(5.0, PANEL.gamma_multiply(0.8)), Stroke::new(2.5, colour)] {
        painter.line(line.iter().copied().map(pos).collect(), stroke);
    }
    match handle {
        Handle::Move(_) => {
            let way = (*knob - line[0]).normalize_or_zero();
            let head = [way * 10.0, way.perp() * 7.0 - way * 6.0, -way.perp() * 7.0 - way * 6.0];
            painter.add(egui::Shape::convex_polygon(head.map(|it| pos(*knob + it)).into(), colour, edge));
        }
        Handle::Turn(_) => _ = painter.circle(pos(*knob), 5.5, colour, edge),
        Handle::Resize(_) | Handle::Body => {
            let square = egui::Rect::from_center_size(pos(*knob), vec2(10.0, 10.0));
            painter.rect(square, 1.5, colour, edge, egui::StrokeKind::Outside);
        }
    }
}

/// It puts the Arrange tool down, so that the handles are out of the way.
pub fn offer_fall(
    (mut egui, layout, capture): (EguiContexts, Res<Layout>, Captured),
    (arranger, mut session): (Res<Arranger>, ResMut<Session>),
) -> Result {
    let is_shown = arranger.is_waiting && session.is_paused && !capture.get();
    let (context, Some(view), true) = (egui.ctx_mut()?, layout.view, is_shown) else { return Ok(()) };
    let place = view.center_bottom() - vec2(0.0, 56.0);
    egui::Area::new("fall".into()).pivot(Align2::CENTER_BOTTOM).fixed_pos(place).show(context, |ui| {
        ui.spacing_mut().button_padding = vec2(18.0, 8.0);
        let button = egui::Button::new(RichText::new("▶ Let it fall").size(16.0)).selected(true).corner_radius(17);
        let tip = "The scene waits at its start while you arrange it. This runs it.";
        if ui.add(button.wrap_mode(egui::TextWrapMode::Extend)).explained("Let it fall", tip).clicked() {
            session.is_paused = false;
            if session.tool == Tool::Arrange {
                session.tool = Tool::Drag;
            }
        }
    });
    Ok(())
}
