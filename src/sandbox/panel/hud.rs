//! What is drawn over the view: names, pins, the pointer's mark, the hint, and the card after a blow-up.

use bevy::prelude::*;
use bevy::render::view::screenshot::Screenshot;
use bevy_egui::EguiContexts;
use bevy_egui::egui::{self, Align2, Color32, FontId, LayerId, Painter, Pos2, RichText, Stroke, vec2};

use super::Layout;
use super::marks::{BLEW_UP, Canvas, step_text};
use super::widgets::{ALARM, Marked, PANEL, TEXT, colour_of, rgb};
use crate::methods::describe;
use crate::plugin::{Anchors, DrawnMesh};
use crate::sandbox::blow_up::BURST_TIME;
use crate::sandbox::history::{History, Log};
use crate::sandbox::overlays::{Overlays, STRETCH_DECADES, colour_map};
use crate::sandbox::pace::Pace;
use crate::sandbox::pointer::{Hand, Hover, Thing};
use crate::sandbox::session::{Request, Session};
use crate::sandbox::spring_view::Bob;
use crate::scene::{Part, Variant};
use crate::sim::{Integrator, Substeps};
use crate::units::count;

const CLOTH_HINT: &str = "Drag the cloth  ·  Shift-click to pin  ·  C cuts  ·  B throws  ·  Drag the background to orbit, right-drag to pan  ·  Space pauses  ·  R resets";
const HOLDING_HINT: &str = "Turn the wheel to move it nearer or farther  ·  Let go while moving to throw";
const COLLIDER_HINT: &str = "Drag to move  ·  Shift and the wheel to resize  ·  Shift-click to delete";
const SCISSORS_HINT: &str = "Drag across the cloth to cut it  ·  C puts the scissors down  ·  R mends the cloth";
const DROP_HINT: &str = "Drop a scene (.toml), a pattern (.json) or a mesh (.obj, .gltf, .glb) to open it";
const SPRING_HINT: &str = "Drag a bob  ·  Blue is the exact solution  ·  Space pauses  ·  R resets";

pub fn show(
    (mut egui, layout, mut session): (EguiContexts, Res<Layout>, ResMut<Session>),
    (history, hover, hand, overlays): (Res<History>, Res<Hover>, Res<Hand>, Res<Overlays>),
    camera: Single<(&Camera, &GlobalTransform), With<Camera3d>>,
    cloths: Query<(&Part, &DrawnMesh)>,
    pins: Query<(&Anchors, &ChildOf)>,
    bobs: Query<(&Bob, &Transform)>,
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
    if session.has_scissors && hover.is_in_view {
        context.set_cursor_icon(egui::CursorIcon::Crosshair);
    }
    let stroke = Vec::from_iter(hand.stroke.iter().copied().filter_map(on_screen));
    painter.extend(egui::Shape::dashed_line(&stroke, Stroke::new(1.5, Color32::WHITE), 6.0, 4.0));

    let copies = session.scene.copies();
    let detail = |(variant, log): (&Variant, &Log)| {
        if log.blow_up.is_some() { BLEW_UP.into() } else { step_text(&variant.solver, &log.mode) }
    };
    let details: Vec<String> = copies.iter().zip(&history.copies).map(detail).collect();
    canvas.names_of_copies(&session.scene, &details, &bobs);
    if let ([only], [detail]) = (&copies[..], &details[..]) {
        let colour = colour_of(only.solver.settings.integrator);
        canvas.name(view.center_top() + vec2(0.0, 38.0), only.title(), detail, colour, 24.0);
    }
    if overlays.stretch && session.scene.spring.is_none() {
        stretch_legend(painter, view);
    }

    blow_up_card(context, view, &mut session, &history);
    Ok(())
}

/// What the mouse can do here. It is left out of pictures of the view.
pub fn hint(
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
        _ if session.has_scissors => SCISSORS_HINT,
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

fn stretch_legend(painter: &Painter, view: egui::Rect) {
    const BANDS: u8 = 40;
    let bar = egui::Rect::from_min_size(view.right_top() + vec2(-76.0, 44.0), vec2(14.0, 160.0));
    painter.rect_filled(
        egui::Rect::from_min_max(bar.min - vec2(10.0, 34.0), bar.max + vec2(52.0, 14.0)),
        8.0,
        PANEL.gamma_multiply(0.8),
    );
    painter.text(bar.min - vec2(0.0, 12.0), Align2::LEFT_BOTTOM, "Stretch", FontId::proportional(13.0), TEXT);
    let height_at = |share: f32| bar.bottom() - share * bar.height();
    for band in 0..BANDS {
        let [from, to] = [band, band + 1].map(|edge| f32::from(edge) / f32::from(BANDS));
        let colour = rgb(colour_map(from.midpoint(to)).to_u8_array_no_alpha());
        painter.rect_filled(egui::Rect::from_x_y_ranges(bar.x_range(), height_at(to)..=height_at(from)), 0.0, colour);
    }
    let [low, high] = STRETCH_DECADES;
    for decade in low as i32..=high as i32 {
        let at = Pos2::new(bar.right() + 6.0, height_at((decade as f32 - low) / (high - low)));
        painter.text(at, Align2::LEFT_CENTER, format!("{}%", 10f64.powi(decade + 2)), FontId::proportional(12.0), TEXT);
    }
}

/// Says why, and offers the two ways on. It waits until the explosion has been seen.
fn blow_up_card(context: &egui::Context, view: egui::Rect, session: &mut Session, history: &History) {
    let blown = history.copies.iter().enumerate().filter_map(|(copy, log)| Some((copy, log, log.blow_up.as_ref()?)));
    let Some((copy, log, blow_up)) =
        blown.filter(|(.., blow_up)| blow_up.age > BURST_TIME).min_by_key(|(copy, ..)| *copy != session.selected)
    else {
        return;
    };
    let card = egui::Area::new("blow-up".into())
        .pivot(Align2::CENTER_BOTTOM)
        .fixed_pos(view.center_bottom() - vec2(0.0, 46.0));
    card.show(context, |ui| {
        egui::Frame::popup(ui.style()).inner_margin(14).show(ui, |ui| {
            ui.set_width(500.0);
            let title = describe(blow_up.solver.settings.integrator).title;
            ui.label(RichText::new(format!("{title} blew up")).size(18.0).color(ALARM));
            ui.label(&blow_up.reason);
            ui.add_space(4.0);
            ui.horizontal(|ui| {
                let tip = "Go on from the last calm state";
                let implicit = Some(session.last_implicit)
                    .filter(|&method| method != blow_up.solver.settings.integrator)
                    .unwrap_or_default();
                let substeps = log.mode.substeps(Integrator::EulerCromer, blow_up.solver.rate.recip()).0;
                if ui
                    .button(format!("Back to implicit ({})", describe(implicit).title))
                    .explained("Back to implicit", tip)
                    .clicked()
                {
                    session.set_method(copy, implicit);
                    session.requests.push(Request::Recover(copy));
                }
                if ui
                    .button(format!("On to Euler-Cromer with {}", count(substeps, "substep")))
                    .explained("On to Euler-Cromer", tip)
                    .clicked()
                {
                    session.set_method(copy, Integrator::EulerCromer);
                    session.solver_mut(copy).settings.substeps = Substeps::Auto;
                    session.requests.push(Request::Recover(copy));
                }
            });
        });
    });
}
