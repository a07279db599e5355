//! Pins, and the marks of what the pointer is over, holds or has cut.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_egui::EguiContexts;
use bevy_egui::egui::{self, Color32, CursorIcon, LayerId, Painter, Stroke};

use super::layout::Layout;
use super::marks::Canvas;
use crate::plugin::{Anchors, DrawnMesh, Grab, Handful, to_vector};
use crate::sandbox::pointer::{Hand, Hover, Thing};
use crate::sandbox::session::{Session, Tool};
use crate::sandbox::tools::options::{ToolOptions, size_of};
use crate::scene::fans::FanEntry;
use crate::scene::fans::aim_handle;
use crate::scene::{Hooked, Part, Scene};
use crate::sim::Fan;

const JET: Color32 = Color32::from_rgb(150, 220, 240);
/// A handful of more particles than this has only some of them marked.
const MOST_DOTS: usize = 600;

pub fn show(
    (mut egui, layout, session): (EguiContexts, Res<Layout>, Res<Session>),
    (hover, hand, options): (Res<Hover>, Res<Hand>, Res<ToolOptions>),
    camera: Single<(&Camera, &GlobalTransform), With<Camera3d>>,
    cloths: Query<(&Part, &DrawnMesh, Option<&Children>)>,
    pins: Query<(&Anchors, Has<Hooked>)>,
    handfuls: Query<(&Grab, &Handful)>,
) -> Result {
    let (context, Some(view)) = (egui.ctx_mut()?, layout.view) else { return Ok(()) };
    let canvas = Canvas { painter: Painter::new(context.clone(), LayerId::background(), view), camera: *camera };
    let (painter, on_screen) = (&canvas.painter, |world: Vec3| canvas.on_screen(world));

    // A cloth's pins are drawn together, so that many are small however they were made.
    for (_, drawn, children) in &cloths {
        let held = pins
            .iter_many(children.into_iter().flatten())
            .filter(|&(_, is_hooked)| !is_hooked || session.tool == Tool::Pin)
            .flat_map(|(anchors, _)| &anchors.0);
        canvas.pins(drawn, Vec::from_iter(held.map(|&(particle, _)| particle)).into_iter());
    }
    for (grab, Handful(strands)) in &handfuls {
        let Ok((_, drawn, _)) = cloths.get(grab.cloth) else { continue };
        for strand in strands.iter().step_by(1 + strands.len() / MOST_DOTS) {
            let colour = Color32::WHITE.gamma_multiply(0.2 + 0.7 * strand.firmness);
            painter.extend(
                drawn
                    .place_of(strand.particle)
                    .and_then(on_screen)
                    .map(|at| egui::Shape::circle_filled(at, 1.8, colour)),
            );
        }
    }
    if let Some(fan) = options.selected_fan.and_then(|number| session.scene.fans.get(number)) {
        (0..session.scene.variants.len().max(1)).for_each(|copy| jet(&canvas, fan, &session.scene, copy));
    }

    let pointed_at = hand.hold.as_ref().map(|hold| hold.thing).or(hover.thing.map(|(thing, _)| thing));
    if let (Some(Thing::Vertex { part: pointed, particle, is_pinned }), Tool::Drag | Tool::Pin) =
        (pointed_at, session.tool)
    {
        let radius = match session.tool {
            Tool::Pin => options.brush_radius,
            _ if is_pinned || hand.hold.is_some() => 0.0,
            _ => options.drag_radius,
        };
        for (part, drawn, _) in cloths.iter().filter(|(part, ..)| part.cloth == pointed.cloth) {
            let Some((place, at)) = drawn.place_of(particle).and_then(|it| Some((it, on_screen(it)?))) else {
                continue;
            };
            painter.circle(at, 7.0, Color32::from_white_alpha(50), Stroke::new(2.0, Color32::WHITE));
            let rim = on_screen(place + camera.1.up() * radius * size_of(&session.scene)).map(|rim| rim.distance(at));
            if let Some(rim) = rim.filter(|&rim| rim > 8.0) {
                painter.circle_stroke(at, rim, Stroke::new(1.0, Color32::from_white_alpha(130)));
            }
            if let Some(target) =
                hand.hold.as_ref().filter(|_| *part == pointed).and_then(|hold| on_screen(hold.target))
            {
                painter.line_segment([at, target], Stroke::new(1.5, Color32::WHITE));
            }
        }
    }
    match (session.tool, pointed_at) {
        _ if hand.hold.is_some() => context.set_cursor_icon(CursorIcon::Grabbing),
        (Tool::Drag, Some(_)) | (Tool::Fan | Tool::Arrange, Some(Thing::Fan { .. })) => {
            context.set_cursor_icon(CursorIcon::Grab)
        }
        (Tool::Pin, Some(Thing::Vertex { .. })) => context.set_cursor_icon(CursorIcon::Crosshair),
        (Tool::Cut | Tool::Throw | Tool::Fan, _) if hover.is_in_view => context.set_cursor_icon(CursorIcon::Crosshair),
        _ => {}
    }
    let stroke = Vec::from_iter(hand.stroke.iter().copied().filter_map(on_screen));
    painter.extend(egui::Shape::dashed_line(&stroke, Stroke::new(1.5, Color32::WHITE), 6.0, 4.0));

    Ok(())
}

/// The selected fan's rim, its axis, and the handle that aims it, with the jet's width there.
fn jet(canvas: &Canvas, fan: &FanEntry, scene: &Scene, copy: usize) {
    let on_screen = |world: Vec3| canvas.on_screen(world + scene.copy_offset(copy));
    let (handle, turn) = (aim_handle(fan, scene), fan.transform().rotation);
    let jet = Fan::new(to_vector(fan.position), to_vector(fan.direction), fan.speed, fan.radius);
    let rings = [(fan.position, 1.1 * fan.radius, 1.0), (handle, jet.width_at(fan.position.distance(handle)), 0.4)];
    for (centre, radius, opacity) in rings {
        let rim = (0..48).map(|step| centre + turn * Vec2::from_angle(TAU * step as f32 / 48.0).extend(0.0) * radius);
        let stroke = Stroke::new(1.5, JET.gamma_multiply(opacity));
        canvas
            .painter
            .extend(rim.map(on_screen).collect::<Option<_>>().map(|rim| egui::Shape::closed_line(rim, stroke)));
    }
    let is_near = |at: &egui::Pos2| canvas.painter.clip_rect().expand(2000.0).contains(*at);
    if let [Some(from), Some(to)] = [fan.position, handle].map(|end| on_screen(end).filter(is_near)) {
        canvas.painter.extend(egui::Shape::dashed_line(&[from, to], Stroke::new(1.5, JET), 5.0, 5.0));
        canvas.painter.circle(to, 9.0, Color32::from_black_alpha(90), Stroke::new(2.0, JET));
        canvas.painter.circle_filled(to, 3.0, JET);
    }
}
