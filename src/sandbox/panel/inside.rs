//! Inside an implicit step: its matrix, the descent of CG's residual, and where the time goes.

use std::collections::HashMap;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, ColorImage, Rect, RichText, Sense, Stroke, TextureHandle, Ui, vec2};
use egui_plot::{HLine, Line, LineStyle, PlotPoints, Points};

use super::solver::preconditioner_title;
use super::widgets::{FAINT, Prose, TEXT, colour_of, decade_label, decade_marks, plot, rgb};
use crate::plugin::{Membership, Simulation};
use crate::sandbox::history::{History, Log};
use crate::sandbox::overlays::colour_map;
use crate::sandbox::pointer::Hover;
use crate::sandbox::session::Session;
use crate::scene::Part;
use crate::sim::{PhaseTimes, Preconditioner};
use crate::units::{count, duration};

const PICTURE_SIZE: usize = 180;
/// The picture is made again this often, in real seconds.
const PICTURE_INTERVAL: f64 = 0.5;
/// Blocks are coloured over this many powers of ten below the largest.
const DECADES: f32 = 5.0;
const GROUND: Color32 = Color32::from_rgb(16, 17, 22);

#[derive(SystemParam)]
pub struct Inside<'w, 's> {
    parts: Query<'w, 's, (&'static Part, &'static Membership)>,
    simulations: Query<'w, 's, &'static mut Simulation>,
    hover: Res<'w, Hover>,
    real: Res<'w, Time<Real>>,
    picture: Local<'s, Option<MatrixPicture>>,
    residuals: Local<'s, Residuals>,
}

/// An island's latest residuals under each preconditioner that has been tried.
#[derive(Default)]
pub struct Residuals {
    /// The island is known by its scene and first part, since a reset gives it a new entity.
    island: Option<(String, Part)>,
    residuals: HashMap<Preconditioner, Vec<f32>>,
}

pub struct MatrixPicture {
    island: Entity,
    made_at: f64,
    size: usize,
    /// The lower triangle.
    blocks: Vec<([u32; 2], f32)>,
    largest: f32,
    texture: TextureHandle,
}

fn shade(norm: f32, largest: f32) -> Color32 {
    rgb(colour_map(1.0 + (norm / largest).log10().max(-DECADES) / DECADES).to_u8_array_no_alpha())
}

impl MatrixPicture {
    fn new(context: &egui::Context, island: Entity, made_at: f64, blocks: Vec<([u32; 2], f32)>) -> Self {
        let size = blocks.iter().map(|([row, column], _)| *row.max(column) as usize + 1).max().unwrap_or(1);
        let (pixels, largest) =
            (size.min(PICTURE_SIZE), blocks.iter().map(|(_, norm)| *norm).fold(f32::MIN_POSITIVE, f32::max));
        let mut norms = vec![None::<f32>; pixels * pixels];
        for &(pair, norm) in &blocks {
            let [a, b] = pair.map(|index| index as usize * pixels / size);
            for pixel in [a * pixels + b, b * pixels + a] {
                norms[pixel] = Some(norms[pixel].map_or(norm, |other| other.max(norm)));
            }
        }
        let image = ColorImage::new(
            [pixels; 2],
            norms.into_iter().map(|norm| norm.map_or(GROUND, |norm| shade(norm, largest))).collect(),
        );
        Self {
            island,
            made_at,
            size,
            blocks,
            largest,
            texture: context.load_texture("matrix", image, egui::TextureOptions::NEAREST),
        }
    }

    /// The whole matrix with `row` ruled, and beside it that row's blocks at full size.
    fn show(&self, ui: &mut Ui, row: Option<usize>) {
        let row =
            row.filter(|&row| row < self.size).unwrap_or(self.size / 2 + self.size.isqrt() / 2).min(self.size - 1);
        let tip = "M − h ∂f/∂v − h² ∂f/∂x, a pixel for each group of 3×3 blocks. Brighter is larger. Point at the cloth to pick a row.";
        Prose::heading(&format!("Matrix: {0} × {0} blocks, from the Jacobians", self.size)).tip(tip).show(ui);
        ui.horizontal_top(|ui| {
            let (square, response) = ui.allocate_exact_size(egui::Vec2::splat(PICTURE_SIZE as f32), Sense::hover());
            response.on_hover_text(tip);
            ui.painter().image(
                self.texture.id(),
                square,
                Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0)),
                Color32::WHITE,
            );
            let height = square.top() + (row as f32 + 0.5) / self.size as f32 * square.height();
            ui.painter().hline(square.x_range(), height, Stroke::new(1.0, Color32::WHITE));

            let in_row = self.blocks.iter().filter(|(pair, _)| pair.contains(&(row as u32)));
            let mut entries: Vec<(u32, f32)> = in_row.map(|&([a, b], norm)| (a + b - row as u32, norm)).collect();
            entries.sort_by_key(|&(column, _)| column);
            ui.vertical(|ui| {
                ui.label(format!("Row {row}"));
                ui.weak(format!("{}, by column:", count(entries.len(), "block")));
                for run in entries.chunk_by(|a, b| a.0 + 1 == b.0).take(6) {
                    ui.horizontal(|ui| {
                        ui.spacing_mut().item_spacing.x = 2.0;
                        for &(column, norm) in run.iter().take(6) {
                            let (cell, response) = ui.allocate_exact_size(egui::Vec2::splat(13.0), Sense::hover());
                            ui.painter().rect_filled(cell, 2.0, shade(norm, self.largest));
                            response.on_hover_text(format!("Column {column}: norm {norm:.2e} kg"));
                        }
                        ui.label(RichText::new(format!(" {}", run[0].0)).small().color(FAINT));
                    });
                }
            });
        });
    }
}

pub fn show(ui: &mut Ui, session: &Session, history: &History, inside: &mut Inside) {
    let (cloth, particle) = inside.hover.last_vertex.map_or((0, None), |(part, particle)| (part.cloth, Some(particle)));
    let of_cloth =
        |cloth: usize| inside.parts.iter().find(|(part, _)| **part == Part { copy: session.selected, cloth });
    let Some((_, &Membership { leader, first_particle })) = of_cloth(cloth).or_else(|| of_cloth(0)) else { return };
    let (Ok(mut simulation), Some(log)) = (inside.simulations.get_mut(leader), history.copies.get(session.selected))
    else {
        return;
    };
    let (solver, now) = (session.solver(session.selected), inside.real.elapsed_secs_f64());
    if inside
        .picture
        .as_ref()
        .is_none_or(|old| old.island != leader || now - old.made_at > PICTURE_INTERVAL && log.blow_up.is_none())
    {
        let blocks = simulation.solver.matrix_blocks(solver.substep(&log.mode) as f32);
        *inside.picture = Some(MatrixPicture::new(ui.ctx(), leader, now, blocks));
    }
    let Residuals { island, residuals } = &mut *inside.residuals;
    let shown = inside.parts.get(leader).ok().map(|(&part, _)| (session.scene.name.clone(), part));
    if std::mem::replace(island, shown) != *island {
        residuals.clear();
    }
    if let Some((preconditioner, latest)) = simulation.solver.latest_solve() {
        residuals.insert(preconditioner, latest.to_vec());
    }

    ui.columns(3, |columns| {
        let [matrix, descent, phases] = columns else { return };
        if let Some(picture) = &*inside.picture {
            picture.show(matrix, particle.map(|particle| first_particle + particle));
        }
        if solver.settings.integrator.is_implicit() {
            let tip = "The latest solve. Fainter lines are the last solves under other preconditioners; the dashed one is the tolerance.";
            let residual = plot(descent, "Residual at each CG iteration", tip).y_grid_spacer(decade_marks).y_axis_formatter(decade_label);
            residual.legend(egui_plot::Legend::default()).include_x(0.0).include_x(10.0).include_y(0.1).include_y(-2.5).show(descent, |plot| {
                plot.hline(HLine::new("", solver.settings.tolerance.log10()).color(FAINT).style(LineStyle::dashed_loose()));
                for ((_, kind), grey) in Preconditioner::NAMED.into_iter().zip([235, 170, 110]) {
                    let Some(values) = residuals.get(&kind) else { continue };
                    let points: Vec<[f64; 2]> = (0..).zip(values).map(|(step, value)| [f64::from(step), value.max(1e-9).log10().into()]).collect();
                    let colour = if kind == solver.settings.preconditioner { colour_of(solver.settings.integrator) } else { Color32::from_gray(grey) };
                    plot.points(Points::new("", points.clone()).radius(if points.len() < 40 { 2.5 } else { 0.0 }).color(colour));
                    plot.line(Line::new(preconditioner_title(kind).0, PlotPoints::new(points)).color(colour).width(1.8));
                }
            });
        } else {
            descent.label(RichText::new("No solve").strong());
            Prose::new("An explicit method never forms this matrix. It only adds up the forces, which is why a substep is cheap, and why it needs so many.").show(descent);
        }
        show_phases(phases, log, &simulation.solver.level_sizes(), colour_of(solver.settings.integrator));
    });
}

fn show_phases(ui: &mut Ui, log: &Log, levels: &[usize], colour: Color32) {
    type Phase = (&'static str, &'static str, fn(&PhaseTimes) -> std::time::Duration);
    let phases: [Phase; 6] = [
        ("Assembly", "Forces, and their Jacobians", |times| times.assembly),
        ("Preconditioner", "Inverting the diagonal, and building the coarse matrices", |times| times.preconditioner),
        ("CG", "The iterations", |times| times.solve),
        ("Energy", "The line search, the guard and the report", |times| times.energy),
        ("Contact", "Finding and resolving contacts", |times| times.contact),
        ("The rest", "Wind, copying and updates", |times| {
            times
                .total
                .saturating_sub(times.assembly + times.preconditioner + times.solve + times.energy + times.contact)
        }),
    ];
    let total = log.recent_mean(|sample| sample.report.times.total.as_secs_f64());
    ui.label(RichText::new(format!("Time in a step: {}", duration(total))).strong());
    egui::Grid::new("phases").show(ui, |ui| {
        for (name, tip, time) in phases {
            let seconds = log.recent_mean(|sample| time(&sample.report.times).as_secs_f64());
            Prose::new(name).colour(FAINT).tip(tip).show(ui);
            let (bar, _) = ui.allocate_exact_size(vec2(110.0, 10.0), Sense::hover());
            ui.painter().rect_filled(bar, 2.0, GROUND);
            ui.painter().rect_filled(
                bar.with_max_x(bar.left() + bar.width() * (seconds / total.max(1e-12)).min(1.0) as f32),
                2.0,
                colour,
            );
            ui.colored_label(TEXT, duration(seconds));
            ui.end_row();
        }
    });
    let levels: Vec<String> = levels.iter().map(usize::to_string).collect();
    let levels = format!("Multigrid levels: {}", levels.join(" → "));
    Prose::new(&levels).colour(FAINT).tip("The number of particles on each level").show(ui);
}
