//! The strip under the view: undo, redo and the timeline.

use bevy::prelude::*;
use bevy_egui::EguiContexts;
use bevy_egui::egui::{self, Align, Button, LayerId, RichText, Slider, Ui, UiBuilder};

use super::layout::Layout;
use super::widgets::{FAINT, Marked, PANEL};
use crate::sandbox::history::SPAN;
use crate::sandbox::rewind::timeline::{self, MOST_BYTES, Timeline};
use crate::sandbox::rewind::undo::{self, Edits, Way};
use crate::sandbox::session::Session;
use crate::scene::SceneClock;

const HEIGHT: f32 = 32.0;
/// For what stands right of the slider.
const END_WIDTH: f32 = 104.0;

pub fn show(
    (mut egui, mut layout, mut session): (EguiContexts, ResMut<Layout>, ResMut<Session>),
    (edits, timeline, clock): (Res<Edits>, Res<Timeline>, Res<SceneClock>),
) -> Result {
    let (context, Some(view)) = (egui.ctx_mut()?, &mut layout.view) else { return Ok(()) };
    let strip;
    (*view, strip) = view.split_top_bottom_at_y(view.bottom() - HEIGHT);
    context.layer_painter(LayerId::background()).rect_filled(strip, 0.0, PANEL);
    let row = UiBuilder::new().layer_id(LayerId::background()).layout(egui::Layout::left_to_right(Align::Center));
    let ui = &mut Ui::new(context.clone(), "timeline".into(), row.max_rect(strip.shrink2(egui::vec2(12.0, 0.0))));

    let buttons = [
        (Way::Back, "Undo", "Go back to the moment before the last edit (Ctrl+Z)"),
        (Way::Forward, "Redo", "Take back the last undo (Ctrl+Y)"),
    ];
    for (way, name, tip) in buttons {
        if ui.add_enabled(edits.can_go(way), Button::new(name)).explained(name, tip).clicked() {
            session.requests.push(undo::go(way));
        }
    }
    ui.add_space(6.0);
    scrubber(ui, &mut session, &timeline, clock.time);
    Ok(())
}

fn scrubber(ui: &mut Ui, session: &mut Session, timeline: &Timeline, now: f64) {
    let [first, last] = timeline.reach().unwrap_or([now; 2]);
    let tip = format!(
        "Drag back through the last {SPAN} s, or as much as fits in {} MB. It now holds {:.1} s in {:.0} MB.",
        MOST_BYTES / 1_000_000,
        last - first,
        timeline.bytes() as f64 / 1e6,
    );
    ui.spacing_mut().slider_width = (ui.available_width() - END_WIDTH).max(0.0);
    (ui.spacing_mut().slider_rail_height, ui.visuals_mut().slider_trailing_fill) = (4.0, false);
    let mut share = if now < last { (now - first) / (last - first) } else { 1.0 };
    let slider = Slider::new(&mut share, 0.0..=1.0).show_value(false).smart_aim(false);
    if ui.add_enabled(first < last, slider).explained("Timeline", &tip).changed() {
        session.requests.push(timeline::go_to(first + share * (last - first)));
    }
    if now < last && session.is_paused {
        let tip = "Run on from this moment, with the present settings. What came after it is dropped (Space)";
        session.is_paused = !ui.button("▶ Go on").explained("Go on", tip).clicked();
        ui.label(RichText::new(format!("−{:.1} s", last - now)).color(FAINT).small());
    } else {
        ui.label(RichText::new("Drag to rewind").color(FAINT));
    }
}
