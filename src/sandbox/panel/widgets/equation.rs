//! A method's update equation, and what its symbols mean.

use std::sync::Arc;

use bevy_egui::egui::{Color32, Galley, Grid, Label, Painter, RichText, Sense, Ui};

use super::prose::{body_size, explain, typeset, underline};
use super::{FAINT, Marked, TEXT, colour_of};
use crate::methods::describe;
use crate::sim::Integrator;

const SIZE: f32 = 14.0;
/// Between two equations on one line.
const GAP: &str = ",      ";

/// On one line if that fits in `width`.
pub fn set(painter: &Painter, method: Integrator, width: f32) -> Arc<Galley> {
    let joined = |between: &str| painter.layout_job(typeset(&describe(method).update.join(between), SIZE, TEXT, true));
    Some(joined(GAP)).filter(|line| line.size().x <= width).unwrap_or_else(|| joined("\n"))
}

/// Shows what [`set`] gave. It explains itself when pointed at or tapped.
pub fn show(ui: &mut Ui, method: Integrator, galley: Arc<Galley>) {
    let equation = ui.add(Label::new(galley).sense(Sense::CLICK));
    underline(ui, equation.rect.expand2([0.0, 3.0].into()), FAINT);
    ui.add_space(3.0);
    explain(equation.marked("Equation"), |ui| describe_in_full(ui, method));
}

pub fn describe_in_full(ui: &mut Ui, method: Integrator) {
    let (about, size) = (describe(method), body_size(ui));
    let title = RichText::new(format!("{}: order {}", about.title, about.order)).color(colour_of(method));
    ui.label(title.strong()).marked("Symbols");
    for equation in about.update {
        ui.label(typeset(equation, SIZE, Color32::WHITE, true));
    }
    ui.separator();
    Grid::new("symbols").num_columns(2).min_col_width(20.0).spacing([10.0, 2.0]).show(ui, |ui| {
        for (symbol, meaning) in about.symbols {
            ui.label(typeset(symbol, size, TEXT, true));
            ui.add(Label::new(typeset(meaning, size, FAINT, false)).wrap());
            ui.end_row();
        }
    });
    ui.separator();
    ui.label(about.stability);
}
