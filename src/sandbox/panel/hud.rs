//! What is drawn over the view: names, the equation, the legend, and the card after a blow-up.

use bevy::prelude::*;
use bevy_egui::EguiContexts;
use bevy_egui::egui::text::{LayoutJob, TextFormat};
use bevy_egui::egui::{self, Align2, FontId, LayerId, Painter, Pos2, RichText, vec2};

use super::layout::Layout;
use super::marks::{BLEW_UP, Canvas, Uncovered, step_text};
use super::widgets::{ALARM, FAINT, Marked, PANEL, Prose, TEXT, colour_of, equation, rgb};
use crate::methods::describe;
use crate::sandbox::blow_up::BURST_TIME;
use crate::sandbox::history::{History, Log};
use crate::sandbox::overlays::{Overlays, STRETCH_DECADES, colour_map};
use crate::sandbox::session::{Request, Session};
use crate::sandbox::spring_view::Bob;
use crate::scene::Variant;
use crate::sim::{Integrator, Substeps};
use crate::units::count;

/// With its margin. The heading leaves this much at each side of the view.
const LEGEND_WIDTH: f32 = 90.0;

pub fn show(
    (mut egui, layout, mut session): (EguiContexts, Res<Layout>, ResMut<Session>),
    (history, overlays, uncovered): (Res<History>, Res<Overlays>, Res<Uncovered>),
    camera: Single<(&Camera, &GlobalTransform), With<Camera3d>>,
    bobs: Query<(&Bob, &Transform)>,
) -> Result {
    let (context, Some(view)) = (egui.ctx_mut()?, uncovered.0.or(layout.view)) else { return Ok(()) };
    let canvas = Canvas { painter: Painter::new(context.clone(), LayerId::background(), view), camera: *camera };

    let copies = session.scene.copies();
    let detail = |(variant, log): (&Variant, &Log)| {
        if log.blow_up.is_some() { BLEW_UP.into() } else { step_text(&variant.solver, &log.mode) }
    };
    let details: Vec<String> = copies.iter().zip(&history.copies).map(detail).collect();
    canvas.names_of_copies(&session.scene, &details, &bobs);
    let Some((chosen, detail)) = copies.iter().zip(&details).nth(session.selected) else { return Ok(()) };
    let heading = heading(context, view, chosen, detail);
    if overlays.stretch && session.scene.spring.is_none() {
        let is_crowded = heading.right() > view.right() - LEGEND_WIDTH;
        stretch_legend(&canvas.painter, view.with_min_y(if is_crowded { heading.bottom() } else { view.top() }));
    }

    blow_up_card(context, view, &mut session, &history);
    Ok(())
}

/// The method's name and step, over its equation.
fn heading(context: &egui::Context, view: egui::Rect, variant: &Variant, detail: &str) -> egui::Rect {
    let method = variant.solver.settings.integrator;
    let painter = context.layer_painter(LayerId::background());
    let mut name = LayoutJob::default();
    name.append(variant.title(), 0.0, TextFormat::simple(FontId::proportional(22.0), colour_of(method)));
    // The taller line lifts it to the title's baseline.
    let small = TextFormat { line_height: Some(16.0), ..TextFormat::simple(FontId::proportional(12.0), FAINT) };
    name.append(detail, 10.0, small);
    let (name, equation) =
        (painter.layout_job(name), equation::set(&painter, method, view.width() - 2.0 * LEGEND_WIDTH));
    let width = name.size().x.max(equation.size().x);
    let area =
        egui::Area::new("heading".into()).pivot(Align2::CENTER_TOP).fixed_pos(view.center_top() + vec2(0.0, 6.0));
    let ground = egui::Frame::new().fill(PANEL.gamma_multiply(0.7)).corner_radius(8).inner_margin(vec2(12.0, 4.0));
    let shown = area.fade_in(false).show(context, |ui| {
        ground.show(ui, |ui| {
            ui.set_width(width);
            ui.spacing_mut().item_spacing.y = 1.0;
            ui.vertical_centered(|ui| {
                ui.label(name);
                equation::show(ui, method, equation);
            });
        });
    });
    shown.response.rect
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
            ui.set_width((view.width() - 48.0).clamp(100.0, 500.0));
            let title = describe(blow_up.solver.settings.integrator).title;
            ui.label(RichText::new(format!("{title} blew up")).size(18.0).color(ALARM));
            Prose::new(&blow_up.reason).show(ui);
            ui.add_space(4.0);
            ui.horizontal_wrapped(|ui| {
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
