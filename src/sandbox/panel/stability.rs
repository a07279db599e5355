//! Where each method is stable, and where this scene's fastest mode falls.

use std::collections::HashMap;

use bevy_egui::egui::{self, Color32, ColorImage, TextureHandle, Ui};
use egui_plot::{HLine, Line, MarkerShape, PlotImage, PlotPoint, PlotPoints, Points, VLine};
use nalgebra::Complex;

use super::widgets::{ALARM, FAINT, Prose, TEXT, colour_of, decade_label, decade_marks, legend, plot};
use crate::methods::describe;
use crate::sandbox::history::History;
use crate::sandbox::session::Session;
use crate::sim::{Integrator, growth};
use crate::units::{duration, figure};

/// The regions are drawn out to this far from the origin, in pixels a side.
const EXTENT: f64 = 8.0;
const PIXELS: usize = 560;
/// A mode farther out than this is marked at this distance, by an arrowhead.
const FARTHEST_MARK: f64 = 3.3;

/// A picture of each method's region, filled or in outline, kept while it is shown.
#[derive(Default)]
pub struct Regions(HashMap<(Integrator, bool), TextureHandle>);

fn picture(method: Integrator, is_filled: bool) -> ColorImage {
    let place = |index: usize| ((index as f64 + 0.5) / PIXELS as f64 * 2.0 - 1.0) * EXTENT;
    let stable: Vec<bool> = (0..PIXELS * PIXELS)
        .map(|pixel| growth(method, Complex::new(place(pixel % PIXELS), place(pixel / PIXELS))) <= 1.0)
        .collect();
    let shade = |pixel: usize| {
        let is_edge = [1, 2, PIXELS, 2 * PIXELS]
            .iter()
            .any(|step| stable.get(pixel + step).is_some_and(|&other| other != stable[pixel]));
        colour_of(method).gamma_multiply(if is_edge && pixel % PIXELS < PIXELS - 2 {
            1.0
        } else if stable[pixel] && is_filled {
            0.2
        } else {
            0.0
        })
    };
    ColorImage::new([PIXELS; 2], (0..stable.len()).map(shade).collect())
}

pub fn show(ui: &mut Ui, session: &Session, history: &History, regions: &mut Regions) {
    let marks: Vec<(Integrator, f64, Complex<f64>)> = (history.copies.iter().enumerate())
        .map(|(copy, log)| {
            let solver = session.solver(copy);
            (solver.settings.integrator, solver.substep(&log.mode), log.mode.eigenvalue() * solver.substep(&log.mode))
        })
        .collect();
    let size = |z: Complex<f64>| z.re.hypot(z.im);
    legend(ui, Integrator::ALL.into_iter().map(|method| (describe(method).title, colour_of(method))));
    ui.columns(3, |columns| {
        let [plane, curves, words] = columns else { return };
        let texture = |(copy, &(method, ..)): (usize, &(Integrator, _, _))| {
            let is_filled = copy == session.selected;
            let load = || plane.ctx().load_texture("region", picture(method, is_filled), egui::TextureOptions::LINEAR);
            regions.0.entry((method, is_filled)).or_insert_with(load).id()
        };
        let textures: Vec<_> = marks.iter().enumerate().map(texture).collect();
        regions.0.retain(|_, texture| textures.contains(&texture.id()));
        let tip = "The region is shaded. The mark is this scene's fastest mode; a triangle means that it lies beyond the plot.";
        let region = plot(plane, "Stable region in the hλ plane", tip);
        region.show(plane, |plot| {
            plot.set_plot_bounds_y(-3.7..=3.7);
            let half_width = 3.7 * f64::from(plot.response().rect.aspect_ratio());
            plot.set_plot_bounds_x(-half_width..=half_width);
            for (texture, &(method, _, z)) in textures.into_iter().zip(&marks) {
                plot.image(
                    PlotImage::new("", texture, PlotPoint::new(0.0, 0.0), [2.0 * EXTENT as f32; 2]).allow_hover(false),
                );
                let (shown, is_far) = (z * (FARTHEST_MARK / size(z)).min(1.0), size(z) > FARTHEST_MARK);
                let shape = match (is_far, z.im >= -z.re) {
                    (false, _) => MarkerShape::Circle,
                    (true, true) => MarkerShape::Up,
                    (true, false) => MarkerShape::Left,
                };
                for (radius, colour) in [(7.5, Color32::WHITE), (5.0, colour_of(method))] {
                    plot.points(
                        Points::new("fastest mode", vec![[shown.re, shown.im]])
                            .shape(shape)
                            .radius(radius)
                            .color(colour),
                    );
                }
            }
        });

        let tip = "The factor by which one step multiplies an undamped mode. The true factor is 1.";
        let factors = plot(curves, "Growth with no damping, against hω", tip)
            .x_grid_spacer(decade_marks)
            .x_axis_formatter(decade_label);
        factors.show(curves, |plot| {
            plot.set_plot_bounds_x(-1.5..=2.6);
            plot.set_plot_bounds_y(0.0..=2.0);
            plot.hline(HLine::new("", 1.0).color(FAINT).width(1.0));
            for method in Integrator::ALL {
                let decades = (0..=300).map(|index| -1.5 + 4.1 * f64::from(index) / 300.0);
                let points: PlotPoints = decades
                    .map(|decade| [decade, growth(method, Complex::new(0.0, 10f64.powf(decade))).min(5.0)])
                    .collect();
                let is_used = marks.iter().any(|&(used, ..)| used == method);
                let colour = colour_of(method).gamma_multiply(if is_used { 1.0 } else { 0.55 });
                plot.line(Line::new(describe(method).title, points).color(colour).width(if is_used {
                    2.6
                } else {
                    1.0
                }));
            }
            for (&(method, h, _), log) in marks.iter().zip(&history.copies) {
                let line =
                    VLine::new("fastest mode", (h * log.mode.frequency).max(1e-9).log10()).color(colour_of(method));
                plot.vline(line.style(egui_plot::LineStyle::dashed_dense()));
            }
        });

        let mode = history.copies.get(session.selected).map(|log| log.mode).unwrap_or_default();
        Prose::heading(&format!("Fastest mode, with its damping: ω = {} rad/s", figure(mode.frequency))).show(words);
        egui::ScrollArea::vertical().show(words, |ui| {
            for (&(method, h, z), log) in marks.iter().zip(&history.copies) {
                let is_stable = h <= log.mode.stable_step(method);
                let verdict = if is_stable { "stable" } else { "unstable" };
                Prose::new(&format!("{}, h = {}", describe(method).title, duration(h))).colour(colour_of(method)).show(ui);
                let facts = format!(
                    "hω = {}: × {} a step, {verdict}",
                    figure(h * log.mode.frequency),
                    figure(growth(method, z))
                );
                Prose::new(&facts).colour(if is_stable { TEXT } else { ALARM }).show(ui);
            }
        });
    });
}
