//! The lab's plots over time.

use bevy_egui::egui::{Color32, Ui};
use egui_plot::{Line, LineStyle, Plot, PlotPoints, Points};

use super::widgets::{colour_of, legend, plot, rgb};
use crate::methods::EXACT_COLOUR;
use crate::sandbox::history::{History, SPAN};
use crate::sandbox::session::Session;
use crate::scene::{EXPLODING, Sample, Spring};

/// The spring's plots reach this many times its exact amplitude, and a curve that flies off leaves them.
const SPRING_REACH: f64 = 2.0;

/// Each copy's samples in its method's colour.
struct Curves<'a> {
    session: &'a Session,
    history: &'a History,
    /// The time at the right-hand edge.
    end: f64,
}

impl Curves<'_> {
    fn of(&self, copy: usize, name: &str, point: impl Fn(&Sample) -> [f64; 2]) -> Line<'static> {
        let samples = self.history.copies.get(copy).into_iter().flat_map(|log| &log.samples);
        let points: PlotPoints = samples.filter(|sample| sample.report.max_stretch < EXPLODING).map(point).collect();
        Line::new(name, points).color(colour_of(self.session.solver(copy).settings.integrator)).width(1.8)
    }

    fn all(&self, point: impl Fn(&Sample) -> [f64; 2] + Copy) -> Vec<Line<'static>> {
        self.session
            .scene
            .copies()
            .iter()
            .enumerate()
            .map(|(copy, variant)| self.of(copy, variant.title(), point))
            .collect()
    }

    /// Against time, and from `range[0]` to `range[1]` if that is given.
    fn draw(&self, plot: Plot<'static>, range: Option<[f64; 2]>, lines: Vec<Line<'static>>, ui: &mut Ui) {
        plot.x_axis_formatter(|mark, _| format!("{} s", mark.value)).show(ui, |plot| {
            plot.set_plot_bounds_x(self.end - SPAN..=self.end);
            match range {
                Some([low, high]) => plot.set_plot_bounds_y(low..=high),
                None => plot.set_auto_bounds([false, true]),
            }
            lines.into_iter().for_each(|line| plot.line(line));
        });
    }
}

pub fn show(ui: &mut Ui, session: &Session, history: &History) {
    let end = history.copies.iter().filter_map(|log| log.samples.back()).map(|sample| sample.time).fold(SPAN, f64::max);
    let (curves, copies) = (Curves { session, history, end }, session.scene.copies());
    let methods = copies.iter().map(|variant| (variant.title(), colour_of(variant.solver.settings.integrator)));
    match session.scene.spring {
        Some(spring) => {
            legend(ui, methods.chain([("Exact", rgb(EXACT_COLOUR))]));
            show_spring(ui, &curves, spring);
        }
        None => {
            legend(ui, methods.chain(KINDS.map(|(name, colour, ..)| (name, colour))));
            show_cloth(ui, &curves);
        }
    }
}

type Kind = (&'static str, Color32, LineStyle, fn(&Sample) -> f64);
const KINDS: [Kind; 3] = [
    ("kinetic", Color32::from_gray(245), LineStyle::Solid, |sample| sample.report.kinetic),
    ("potential, from its lowest", Color32::from_rgb(190, 155, 115), LineStyle::Dashed { length: 5.0 }, |sample| {
        sample.report.potential
    }),
    ("elastic", Color32::from_gray(130), LineStyle::Solid, |sample| sample.report.elastic),
];

fn show_cloth(ui: &mut Ui, curves: &Curves) {
    ui.columns(3, |columns| {
        let [total, by_kind, stretch] = columns else { return };
        let energy = curves.all(|sample| [sample.time, sample.report.energy()]);
        curves.draw(
            plot(total, "Total energy (J)", "Level in a vacuum, if the method is exact and nothing is damped"),
            None,
            energy,
            total,
        );

        let selected = curves.session.selected;
        let samples = curves.history.copies.get(selected).into_iter().flat_map(|log| &log.samples);
        let lowest = samples
            .filter(|sample| sample.report.max_stretch < EXPLODING)
            .map(|sample| sample.report.potential)
            .fold(f64::INFINITY, f64::min);
        let kinds = KINDS.into_iter().zip([0.0, lowest, 0.0]).map(|((name, colour, style, energy), zero)| {
            curves
                .of(selected, name, |sample| [sample.time, energy(sample) - zero])
                .color(colour)
                .style(style)
                .width(1.4)
        });
        curves.draw(
            plot(by_kind, "Energy by kind (J)", "Of the copy chosen in the panel"),
            None,
            kinds.collect(),
            by_kind,
        );

        let mean = curves.all(|sample| [sample.time, f64::from(sample.report.mean_stretch) * 100.0]);
        curves.draw(
            plot(stretch, "Mean stretch (%)", "How much longer the threads are than at rest").include_y(0.0),
            None,
            mean,
            stretch,
        );
    });
}

fn show_spring(ui: &mut Ui, curves: &Curves, spring: Spring) {
    let state = |sample: &Sample| sample.spring.unwrap_or_default()[0];
    let (mass, stiffness) = (f64::from(spring.oscillator.mass), f64::from(spring.oscillator.stiffness));
    let energy_of = |(x, v): (f64, f64)| 0.5 * (stiffness * x * x + mass * v * v);
    let reach = SPRING_REACH * spring.amplitude().max(1e-6);
    let top_energy = (SPRING_REACH * energy_of((spring.x0, spring.v0))).max(1e-9);
    let top_speed = (2.0 * SPRING_REACH * top_energy / mass).sqrt();
    let with_exact = |point: &dyn Fn(f64, (f64, f64)) -> [f64; 2]| {
        let times = (0..=800).map(|index| curves.end - SPAN * (1.0 - f64::from(index) / 800.0));
        let exact: PlotPoints = times.map(|time| point(time, spring.exact(time))).collect();
        let mut lines = vec![Line::new("Exact", exact).color(rgb(EXACT_COLOUR)).width(1.4)];
        lines.extend(curves.all(|sample| point(sample.time, state(sample))));
        lines
    };

    let (whole, gap) = (ui.available_size(), ui.spacing().item_spacing.x);
    ui.horizontal_top(|ui| {
        let mut column = |share: f32, contents: &mut dyn FnMut(&mut Ui)| {
            ui.allocate_ui(bevy_egui::egui::vec2(whole.x * share - gap, whole.y), |ui| ui.vertical(contents));
        };
        column(0.36, &mut |ui| {
            let lines = with_exact(&|time, (x, _)| [time, x]);
            curves.draw(
                plot(ui, "Position x (m)", "Each method against the exact solution"),
                Some([-reach, reach]),
                lines,
                ui,
            );
        });
        column(0.23, &mut |ui| {
            let error = |sample: &Sample| sample.spring.map_or(0.0, |[(x, _), (exact, _)]| x - exact);
            let errors = curves.history.copies.iter().flat_map(|log| &log.samples).map(|sample| error(sample).abs());
            let top = (1.1 * errors.fold(1e-9, f64::max)).min(reach);
            let lines = curves.all(|sample| [sample.time, error(sample)]);
            curves.draw(
                plot(ui, "Error (m)", "The simulated position less the exact one"),
                Some([-top, top]),
                lines,
                ui,
            );
        });
        column(0.2, &mut |ui| {
            let lines = with_exact(&|time, state| [time, energy_of(state)]);
            curves.draw(
                plot(ui, "Energy (J)", "Kinetic and elastic together"),
                Some([-0.05 * top_energy, top_energy]),
                lines,
                ui,
            );
        });
        column(0.21, &mut |ui| {
            let tip = "Here, v in m/s is up and x in m is across";
            plot(ui, "Phase portrait: v against x", tip).show(ui, |plot| {
                plot.set_plot_bounds_x(-reach..=reach);
                plot.set_plot_bounds_y(-top_speed..=top_speed);
                with_exact(&|_, (x, v)| [x, v]).into_iter().for_each(|line| plot.line(line.width(1.1)));
                for (copy, log) in curves.history.copies.iter().enumerate() {
                    let now: Vec<[f64; 2]> =
                        log.samples.back().map(|sample| state(sample).into()).into_iter().collect();
                    plot.points(
                        Points::new("", now)
                            .radius(3.5)
                            .color(colour_of(curves.session.solver(copy).settings.integrator)),
                    );
                }
            });
        });
    });
}
