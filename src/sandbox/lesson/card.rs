//! The tour's card, and the room that the scene makes for it.

use bevy::camera::SubCameraView;
use bevy::prelude::*;
use bevy_egui::EguiContexts;
use bevy_egui::egui::{self, Align, Button, Color32, Ui, vec2};

use super::steps::{EXPERIMENTS, STEPS};
use super::tour::{Progress, Tour};
use crate::sandbox::panel::layout::Layout;
use crate::sandbox::panel::marks::Uncovered;
use crate::sandbox::panel::widgets::{ALARM, FAINT, Marked, POINTER, Prose, Route, TEXT, colour_of, item, point_along};
use crate::sandbox::session::Session;

const WIDTH: f32 = 280.0;
const MARGIN: f32 = 8.0;
const PADDING: f32 = 12.0;
/// In a view narrower than this the card lies across the top, and has this share of the height at most.
const NARROW_VIEW: f32 = 760.0;
const SHARE_OF_NARROW_VIEW: f32 = 0.4;
/// Left free under the card for the line of hints.
const FOOT: f32 = 44.0;

pub fn show(
    (mut egui, layout, mut uncovered): (EguiContexts, Res<Layout>, ResMut<Uncovered>),
    (mut tour, mut session): (ResMut<Tour>, ResMut<Session>),
) -> Result {
    let context = egui.ctx_mut()?;
    let waiting = tour.step().task.as_ref().filter(|_| session.is_touring && tour.progress == Progress::Waiting);
    point_along(context, waiting.map_or(Route::default(), |task| task.route));
    let Some(view) = layout.view.filter(|_| session.is_touring) else {
        uncovered.0 = None;
        return Ok(());
    };
    let is_narrow = view.width() < NARROW_VIEW;
    let room = match is_narrow {
        true => view.with_max_y(view.top() + SHARE_OF_NARROW_VIEW * view.height()),
        false => view.with_min_x(view.right() - WIDTH - 2.0 * MARGIN).with_max_y(view.bottom() - FOOT),
    };
    uncovered.0 = Some(if is_narrow { view.with_min_y(room.bottom()) } else { view.with_max_x(room.left()) });
    let inside = room.shrink(MARGIN + PADDING);
    egui::Area::new("tour".into()).fixed_pos(room.min + vec2(MARGIN, MARGIN)).constrain(false).show(context, |ui| {
        egui::Frame::popup(ui.style()).inner_margin(PADDING - 1.0).show(ui, |ui| {
            ui.set_width(inside.width().max(0.0));
            ui.set_max_height(inside.height().max(0.0));
            // The buttons come first, so that they stay put as the text changes.
            choose_experiment(ui, &mut tour, &mut session);
            turn_pages(ui, &mut tour, &mut session);
            ui.separator();
            // A finger has no hover to bring out a floating bar.
            ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
            egui::ScrollArea::vertical().id_salt(tour.place).show(ui, |ui| {
                tell(ui, &mut tour);
                show_readings(ui, &tour, &session);
            });
        });
    });
    Ok(())
}

fn choose_experiment(ui: &mut Ui, tour: &mut Tour, session: &mut Session) {
    let (present, title) = (tour.step().experiment, |number: usize| format!("{}. {}", number + 1, EXPERIMENTS[number]));
    ui.horizontal(|ui| {
        let menu =
            egui::ComboBox::from_id_salt("experiment").selected_text(egui::RichText::new(title(present)).strong());
        let menu = menu.show_ui(ui, |ui| {
            for experiment in 0..EXPERIMENTS.len() {
                if item(ui, &title(experiment), "Go to the start of this experiment", experiment == present) {
                    tour.go_to(STEPS.partition_point(|step| step.experiment < experiment));
                }
            }
        });
        menu.response.explained("Experiment", "Jump to an experiment");
        ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
            let tip = "Leave the tour, and keep this scene. A scene that you had changed is in the Scene menu.";
            session.is_touring &= !ui.button("Close").explained("Close tour", tip).clicked();
        });
    });
}

fn turn_pages(ui: &mut Ui, tour: &mut Tour, session: &mut Session) {
    let size = vec2(64.0, 24.0);
    ui.horizontal(|ui| {
        let back = ui.add_enabled(tour.place > 0, Button::new("Back").min_size(size));
        if back.explained("Back", "Set up the step before").clicked() {
            tour.go_to(tour.place - 1);
        }
        let (label, tip) = match tour.step().task {
            Some(_) if tour.progress == Progress::Waiting => ("Next", "Do it for me"),
            _ if tour.place + 1 == STEPS.len() => ("Finish", "Close the tour"),
            _ => ("Next", "Set up the next step"),
        };
        if ui.add(Button::new(label).min_size(size).selected(true)).explained("Next", tip).clicked() {
            tour.next(session);
        }
        ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
            let count = format!("Step {} of {}", tour.place + 1, STEPS.len());
            ui.weak(&count).marked(&count);
        });
    });
}

fn tell(ui: &mut Ui, tour: &mut Tour) {
    let Some(text) = tour.text() else {
        Prose::new("You have changed the experiment. Explore as you like: the figures follow.").colour(ALARM).show(ui);
        if ui.button("Set it up again").explained("Set it up again", "Back to the start of this step").clicked() {
            tour.go_to(tour.place);
        }
        return;
    };
    let prompt = tour.step().task.as_ref().map(|task| task.prompt);
    if let (Some(prompt), Progress::Done) = (prompt, tour.progress) {
        ui.weak(format!("✔ {prompt}")).marked("Done");
    }
    for paragraph in text.split("\n\n") {
        Prose::new(paragraph).show(ui);
    }
    if let (Some(prompt), Progress::Waiting) = (prompt, tour.progress) {
        ui.add_space(2.0);
        ui.colored_label(POINTER, prompt);
    }
}

fn show_readings(ui: &mut Ui, tour: &Tour, session: &Session) {
    let (step, copies) = (tour.step(), session.scene.copies());
    ui.separator();
    (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (3.0, 16.0);
    let line = |ui: &mut Ui, name: &str, colour: Color32, value: &str| {
        ui.horizontal(|ui| {
            Prose::new(name).colour(colour).show(ui);
            ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| ui.colored_label(TEXT, value));
        });
    };
    for (index, (gauge, values)) in step.gauges.iter().zip(&tour.readings).enumerate() {
        let text = |value: Option<f64>| value.map_or("…".into(), gauge.text);
        if let [only] = values[..] {
            let earlier = tour.earlier_readings.get(index).and_then(|values| *values.first()?);
            let earlier = earlier.filter(|_| step.compares && tour.progress == Progress::Done);
            let earlier = earlier.map_or(String::new(), |value| format!("{} → ", (gauge.text)(value)));
            line(ui, gauge.name, FAINT, &(earlier + &text(only)));
        } else {
            line(ui, gauge.name, FAINT, "");
            for (copy, &value) in copies.iter().zip(values) {
                line(ui, copy.title(), colour_of(copy.solver.settings.integrator), &text(value));
            }
        }
    }
    if tour.is_repeating {
        ui.label(egui::RichText::new(format!("It starts again every {} s.", session.scene.seconds)).small().weak());
    }
}

/// Centres the camera's picture on the part of the view that the card leaves. It goes on under the card.
pub fn make_room(layout: Res<Layout>, uncovered: Res<Uncovered>, mut camera: Single<&mut Camera, With<Camera3d>>) {
    let size = |rect: egui::Rect| Vec2::new(rect.width(), rect.height()).as_uvec2().max(UVec2::ONE);
    camera.sub_camera_view = layout.view.zip(uncovered.0).map(|(view, clear)| SubCameraView {
        full_size: size(clear),
        offset: Vec2::new(view.left() - clear.left(), view.top() - clear.top()),
        size: size(view),
    });
}
