//! The foot of the panel: work in progress, and notices.

use std::path::{MAIN_SEPARATOR, Path};

use bevy_egui::egui::{self, Align, Button, Color32, Layout, RichText, Stroke, Ui};

use super::widgets::{Marked, TEXT};
use crate::sandbox::notices::{Notices, Tone};

/// Past this height they scroll.
const TALLEST: f32 = 250.0;

/// `busy` says what is being read or written. Paths in `folder` are shown without it.
pub fn show(ui: &mut Ui, notices: &mut Notices, busy: &[String], folder: &Path) {
    for work in busy {
        ui.horizontal(|ui| {
            ui.spinner();
            ui.add(egui::Label::new(work).truncate());
        });
    }
    let prefix = format!("{}{MAIN_SEPARATOR}", folder.display());
    egui::ScrollArea::vertical().id_salt("notices").max_height(TALLEST).min_scrolled_height(TALLEST).show(ui, |ui| {
        notices.0.retain(|notice| {
            let is_shortened = prefix.len() > 2 && notice.tone != Tone::News;
            let text = if is_shortened { notice.text.replace(&prefix, "") } else { notice.text.clone() };
            !card(ui, notice.tone, &notice.title, &text)
        });
    });
}

/// True when it is dismissed.
fn card(ui: &mut Ui, tone: Tone, title: &str, text: &str) -> bool {
    let colour = match tone {
        Tone::Error => Color32::from_rgb(255, 120, 110),
        Tone::Warning => Color32::from_rgb(245, 195, 90),
        Tone::News => Color32::from_rgb(120, 210, 150),
    };
    let frame =
        egui::Frame::new().fill(colour.gamma_multiply(0.1)).stroke(Stroke::new(1.0, colour.gamma_multiply(0.5)));
    let card = frame.corner_radius(5).inner_margin(8).show(ui, |ui| {
        let heading = ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let close = ui.add(Button::new("🗙").frame(false)).explained("Dismiss", "Dismiss");
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(egui::Label::new(RichText::new(title).color(colour)).truncate());
                });
                close.clicked()
            })
        });
        if !text.is_empty() {
            ui.label(RichText::new(text).size(12.0).color(TEXT));
        }
        heading.inner.inner
    });
    card.inner
}
