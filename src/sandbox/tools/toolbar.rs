//! The column of tools at the left of the view, with the options of the one in hand under it.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use bevy_egui::EguiContexts;
use bevy_egui::egui::{self, Align2, Color32, DragValue, FontId, RichText, Sense, TextStyle, Ui, vec2};

use super::captured::Captured;
use super::keys::TOOL_KEYS;
use super::options::{ToolOptions, size_of};
use super::{fans, icons};
use crate::sandbox::panel::layout::Layout;
use crate::sandbox::panel::widgets::{FAINT, Marked, PANEL, TEXT};
use crate::sandbox::session::{Session, Tool};
use crate::scene::fans::RADIUS_RANGE;

const WIDTH: f32 = 48.0;
const MARGIN: f32 = 8.0;
/// In a lower view than this, the buttons go without their names.
const HEIGHT_WITH_NAMES: f32 = 430.0;

fn describe(tool: Tool) -> (&'static str, &'static str) {
    match tool {
        Tool::Drag => ("Drag", "Pull the cloth, or move a pin, a collider or a fan"),
        Tool::Pin => ("Pin", "Click to pin or unpin a vertex, or drag to brush pins on or off"),
        Tool::Cut => ("Cut", "Drag across the cloth to cut it"),
        Tool::Throw => ("Throw", "Click to throw a ball at that place"),
        Tool::Fan => ("Fan", "Click to place a fan that blows at the cloth"),
        Tool::Arrange => ("Arrange", "Select a cloth or a collider, to move, turn, resize or delete it"),
    }
}

pub fn show(
    (mut egui, layout, captured): (EguiContexts, Res<Layout>, Captured),
    (mut session, mut options): (ResMut<Session>, ResMut<ToolOptions>),
) -> Result {
    let is_hidden = captured.get() || session.scene.spring.is_some();
    let (context, Some(view), false) = (egui.ctx_mut()?, layout.view, is_hidden) else { return Ok(()) };
    let area = egui::Area::new("toolbar".into()).fixed_pos(view.left_top() + vec2(MARGIN, MARGIN));
    area.constrain(false).fade_in(false).show(context, |ui| {
        egui::Frame::new().fill(PANEL).corner_radius(8).inner_margin(4).show(ui, |ui| {
            ui.set_width(WIDTH);
            let style = ui.style_mut();
            (style.spacing.item_spacing.y, style.spacing.button_padding.x) = (2.0, 0.0);
            (style.drag_value_text_style, style.wrap_mode) = (TextStyle::Small, Some(egui::TextWrapMode::Extend));
            for (tool, _, key) in TOOL_KEYS {
                if button(ui, tool, key, session.tool == tool, view.height() >= HEIGHT_WITH_NAMES) {
                    session.tool = tool;
                }
            }
            // With an id for each tool, or a number being typed would pass to the next tool's field.
            ui.push_id(session.tool as u8, |ui| {
                ui.vertical_centered(|ui| show_options(ui, &mut session, &mut options))
            });
        });
    });
    Ok(())
}

/// True when it is clicked.
fn button(ui: &mut Ui, tool: Tool, key: char, is_in_hand: bool, is_named: bool) -> bool {
    let (name, tip) = describe(tool);
    let (place, response) = ui.allocate_exact_size(vec2(WIDTH, if is_named { 43.0 } else { 28.0 }), Sense::click());
    let (ground, [icon, caption]) = match (is_in_hand, response.hovered() || response.has_focus()) {
        (true, _) => (ui.visuals().selection.bg_fill, [Color32::WHITE; 2]),
        (_, true) => (ui.visuals().widgets.inactive.bg_fill, [Color32::WHITE, TEXT]),
        _ => (Color32::TRANSPARENT, [TEXT, FAINT]),
    };
    let painter = ui.painter();
    painter.rect_filled(place, 5.0, ground);
    icons::paint(painter, tool, place.center_top() + vec2(0.0, if is_named { 15.0 } else { 14.0 }), icon);
    if is_named {
        let foot = place.center_bottom() - vec2(0.0, 3.0);
        painter.text(foot, Align2::CENTER_BOTTOM, name, FontId::proportional(11.0), caption);
    }
    // Beside it, since one below would cover the next button.
    let mut tooltip = egui::Tooltip::for_enabled(&response);
    tooltip.popup = tooltip.popup.align(egui::RectAlign::RIGHT).gap(10.0);
    tooltip.show(|ui| ui.add(egui::Label::new(format!("{tip} ({key})")).extend()));
    response.marked(name).clicked()
}

fn show_options(ui: &mut Ui, session: &mut Session, options: &mut ToolOptions) {
    let size = size_of(&session.scene);
    match session.tool {
        Tool::Drag => {
            ui.separator();
            let tip = "How much cloth follows, measured along the cloth. At 0 it is one vertex";
            length(ui, ["Radius", "Drag radius", tip], &mut options.drag_radius, size, 0.0..=0.5);
        }
        Tool::Pin => {
            ui.separator();
            let tip = "Of the brush, measured along the cloth. At 0 it takes only the vertices under the pointer";
            length(ui, ["Radius", "Brush radius", tip], &mut options.brush_radius, size, 0.0..=0.2);
            let modes = [
                (false, ["Pin", "Brush pins", "A drag adds pins"]),
                (true, ["Unpin", "Brush unpins", "A drag removes pins"]),
            ];
            for (unpins, [label, name, tip]) in modes {
                if ui.add(small_button(label).selected(options.brush_unpins == unpins)).explained(name, tip).clicked() {
                    options.brush_unpins = unpins;
                }
            }
        }
        Tool::Fan => {
            ui.separator();
            show_fan(ui, session, options, size);
        }
        Tool::Cut | Tool::Throw | Tool::Arrange => {}
    }
}

/// Shows the selected fan, if there is one. An edit applies to that, and to the next.
fn show_fan(ui: &mut Ui, session: &mut Session, options: &mut ToolOptions, size: f32) {
    let mut fan = options.selected_fan.and_then(|number| session.scene.fans.get_mut(number));
    let (mut speed, mut radius) =
        fan.as_ref().map_or((options.fan_speed, options.fan_radius), |fan| (fan.speed, fan.radius / size));
    if number(ui, ["Speed", "Fan speed", "Of the air as it leaves the fan"], &mut speed, " m/s", 0.0..=40.0) {
        options.fan_speed = speed;
        fan.iter_mut().for_each(|fan| fan.speed = speed);
    }
    if length(ui, ["Size", "Fan size", "The fan's radius"], &mut radius, size, 0.01..=0.4) {
        options.fan_radius = radius;
        fan.iter_mut().for_each(|fan| fan.radius = (radius * size).clamp(RADIUS_RANGE[0], RADIUS_RANGE[1]));
    }
    ui.add_space(2.0);
    let remove = ui.add_enabled(fan.is_some(), small_button("Remove"));
    if remove.explained("Remove fan", "Remove the selected fan (Delete). Click a fan to select it").clicked() {
        fans::remove_selected(session, options);
    }
}

fn small_button(label: &str) -> egui::Button<'static> {
    egui::Button::new((egui::Atom::grow(), RichText::new(label).small(), egui::Atom::grow()))
        .gap(0.0)
        .min_size(vec2(WIDTH, 20.0))
}

/// A `share` of the scene's `size`, shown in a unit that suits that. True when it changes.
fn length(ui: &mut Ui, words: [&str; 3], share: &mut f32, size: f32, range: RangeInclusive<f32>) -> bool {
    let (unit, scale) = match size {
        ..0.5 => (" mm", 1000.0 * size),
        ..20.0 => (" cm", 100.0 * size),
        _ => (" m", size),
    };
    let mut shown = *share * scale;
    let is_changed = number(ui, words, &mut shown, unit, range.start() * scale..=range.end() * scale);
    *share = if is_changed { shown / scale } else { *share };
    is_changed
}

/// A value that a file has put outside `range` is left alone until it is edited. True when it changes.
fn number(ui: &mut Ui, [label, name, tip]: [&str; 3], value: &mut f32, unit: &str, range: RangeInclusive<f32>) -> bool {
    ui.label(RichText::new(label).small().color(FAINT)).on_hover_text(tip);
    let (before, decimals) = (*value, usize::from(*value < 9.95));
    let field = DragValue::new(value).speed(range.end() / 200.0).range(range).clamp_existing_to_range(false);
    let field = field.update_while_editing(false).custom_formatter(move |value, _| format!("{value:.decimals$}"));
    ui.add_sized([WIDTH, 20.0], field.suffix(unit))
        .explained(name, &format!("{tip}. Drag the number sideways, or click to type"));
    *value = if value.is_finite() { *value } else { before };
    *value != before
}
