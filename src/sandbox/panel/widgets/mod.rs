//! The panel's look, and the few kinds of row that it is made of.

pub mod equation;
pub mod glossary;
mod landmarks;
mod prose;

use std::ops::RangeInclusive;

use bevy_egui::egui::emath::Numeric;
use bevy_egui::egui::{self, Color32, Context, FontFamily, Id, Response, RichText, Slider, TextStyle, Ui, WidgetText};

use crate::methods::describe;
use crate::sim::Integrator;
use crate::units::brief;
pub use landmarks::{Marked, Route, point_along, take_landmarks};
pub use prose::Prose;

pub const PANEL: Color32 = Color32::from_rgb(24, 26, 32);
pub const TEXT: Color32 = Color32::from_rgb(222, 225, 232);
pub const FAINT: Color32 = Color32::from_rgb(150, 156, 168);
pub const ALARM: Color32 = Color32::from_rgb(255, 150, 90);
/// What the tour asks for, and the ring round it.
pub const POINTER: Color32 = Color32::from_rgb(255, 214, 90);
pub const RECORDING: Color32 = Color32::from_rgb(150, 45, 45);
const LABEL_WIDTH: f32 = 84.0;
const SLIDER_WIDTH: f32 = 88.0;
const FIELD_WIDTH: f32 = 190.0;

pub fn set_theme(context: &Context) {
    let mut fonts = egui::FontDefinitions::default();
    // The proportional font has no arrows or primes.
    fonts.families.entry(FontFamily::Proportional).or_default().push("Hack".into());
    context.set_fonts(fonts);
    context.set_theme(egui::Theme::Dark);
    context.options_mut(|options| {
        options.zoom_with_keyboard = false;
        // At a few frames a second, every click looks like a long press.
        options.input_options.max_click_duration = f64::INFINITY;
    });
    context.all_styles_mut(|style| {
        style.text_styles.entry(TextStyle::Small).and_modify(|font| font.size = 11.0);
        style.spacing.item_spacing = egui::vec2(6.0, 5.0);
        style.spacing.button_padding = egui::vec2(7.0, 3.0);
        (style.spacing.slider_width, style.spacing.combo_width, style.spacing.tooltip_width) =
            (SLIDER_WIDTH, FIELD_WIDTH, 340.0);
        style.interaction.selectable_labels = false;
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill) = (PANEL, Color32::from_rgb(32, 35, 43));
        (visuals.extreme_bg_color, visuals.selection.bg_fill) =
            (Color32::from_rgb(16, 17, 22), Color32::from_rgb(52, 98, 170));
        (visuals.selection.stroke.color, visuals.weak_text_color) = (Color32::WHITE, Some(FAINT));
        (visuals.slider_trailing_fill, visuals.indent_has_left_vline) = (true, false);
        let widgets = &mut visuals.widgets;
        (widgets.noninteractive.fg_stroke.color, widgets.inactive.fg_stroke.color) = (TEXT, TEXT);
        (widgets.inactive.weak_bg_fill, widgets.inactive.bg_fill) =
            (Color32::from_rgb(46, 50, 61), Color32::from_rgb(56, 61, 74));
    });
}

pub fn rgb([red, green, blue]: [u8; 3]) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub fn colour_of(method: Integrator) -> Color32 {
    rgb(describe(method).colour)
}

/// A name in the left column, and `contents` beside it.
pub fn row<R>(ui: &mut Ui, name: &str, tip: &str, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let line = ui.horizontal(|ui| {
        let start = ui.cursor().left();
        Prose::new(name).colour(FAINT).tip(tip).show(ui);
        ui.add_space((start + LABEL_WIDTH - ui.cursor().left()).max(0.0));
        contents(ui)
    });
    line.inner
}

/// How a number is set.
pub struct Dial<'a> {
    pub name: &'a str,
    pub unit: &'a str,
    pub tip: &'a str,
    pub is_logarithmic: bool,
}

impl<'a> Dial<'a> {
    pub fn linear(name: &'a str, unit: &'a str, tip: &'a str) -> Self {
        Self { name, unit, tip, is_logarithmic: false }
    }

    pub fn logarithmic(name: &'a str, unit: &'a str, tip: &'a str) -> Self {
        Self { name, unit, tip, is_logarithmic: true }
    }

    /// A value that a file has put outside `range` is left alone until it is edited.
    pub fn show<N: Numeric>(&self, ui: &mut Ui, value: &mut N, range: RangeInclusive<N>) -> Response {
        row(ui, self.name, self.tip, |ui| {
            let before = *value;
            let text = |value: f64, _| if N::INTEGRAL { value.to_string() } else { brief(value) };
            let slider = Slider::new(value, range).logarithmic(self.is_logarithmic).smallest_positive(1e-6);
            let slider =
                slider.clamping(egui::SliderClamping::Edits).update_while_editing(false).custom_formatter(text);
            let response =
                ui.add(slider.suffix(if self.unit.is_empty() { String::new() } else { format!(" {}", self.unit) }));
            if !value.to_f64().is_finite() {
                *value = before;
            }
            response.explained(self.name, self.tip)
        })
    }

    /// For a value that is costly to change. Returns the new one only when the slider is let go.
    pub fn show_until_let_go<N: Numeric + Default + Send + Sync>(
        &self,
        ui: &mut Ui,
        current: N,
        range: RangeInclusive<N>,
    ) -> Option<N> {
        let id = Id::new(self.name);
        let mut wanted = ui.data_mut(|data| data.remove_temp(id)).unwrap_or(current);
        if self.show(ui, &mut wanted, range).dragged() {
            ui.data_mut(|data| data.insert_temp(id, wanted));
            return None;
        }
        (wanted != current).then_some(wanted)
    }
}

/// A drop-down list.
pub fn menu(ui: &mut Ui, name: &str, tip: &str, chosen: impl Into<WidgetText>, items: impl FnOnce(&mut Ui)) {
    row(ui, name, tip, |ui| {
        let menu = egui::ComboBox::from_id_salt(name).selected_text(chosen).height(600.0).truncate();
        menu.show_ui(ui, items).response.explained(name, tip);
    });
}

/// One line of a [`menu`]; true when it is clicked.
pub fn item(ui: &mut Ui, name: &str, tip: &str, is_chosen: bool) -> bool {
    ui.selectable_label(is_chosen, name).explained(name, tip).clicked()
}

/// A group of controls that opens on request.
pub fn section(ui: &mut Ui, name: &str, is_open_at_first: bool, contents: impl FnOnce(&mut Ui)) {
    let header = egui::CollapsingHeader::new(RichText::new(name).strong()).default_open(is_open_at_first);
    let header = header.open((landmarks::route_to_reveal(ui.ctx()).section == name).then_some(true));
    header.show_unindented(ui, contents).header_response.marked(name);
}

/// A plot under its title that fills its column, and that the mouse only reads.
pub fn plot<'a>(ui: &mut Ui, title: &str, tip: &str) -> egui_plot::Plot<'a> {
    Prose::heading(title).tip(tip).show(ui);
    let fixed =
        egui_plot::Plot::new(title).allow_zoom(false).allow_scroll(false).allow_drag(false).allow_boxed_zoom(false);
    let ruled = fixed.x_grid_spacer(round_marks).y_grid_spacer(round_marks).grid_color(Color32::from_gray(52));
    ruled
        .x_axis_formatter(|mark, _| brief(mark.value))
        .y_axis_min_width(30.0)
        .y_axis_formatter(|mark, _| brief(mark.value))
}

/// Three to six marks at multiples of 1, 2 or 5.
fn round_marks(input: egui_plot::GridInput) -> Vec<egui_plot::GridMark> {
    let (low, high) = input.bounds;
    let decade = 10f64.powf(((high - low) / 6.0).log10().floor());
    let Some(step) =
        [1.0, 2.0, 5.0, 10.0].map(|factor| factor * decade).into_iter().find(|step| (high - low) / step <= 6.0)
    else {
        return Vec::new();
    };
    let values = (0..7).map(|index| ((low / step).ceil() + f64::from(index)) * step).filter(|&value| value <= high);
    // The plot fades out marks that it thinks are close together, so it is told that they are far apart.
    values.map(|value| egui_plot::GridMark { value, step_size: 4.0 * (high - low) }).collect()
}

/// For a plot of `log10` values: marks at whole decades, labelled with the value itself.
pub fn decade_marks(input: egui_plot::GridInput) -> Vec<egui_plot::GridMark> {
    let (low, high) = (input.bounds.0.ceil().max(-60.0) as i32, input.bounds.1.floor().min(60.0) as i32);
    let stride = 1 + (high - low) / 7;
    let marks = (low..=high).filter(|decade| decade % stride == 0);
    marks.map(|decade| egui_plot::GridMark { value: decade.into(), step_size: 100.0 }).collect()
}

pub fn decade_label(mark: egui_plot::GridMark, _: &RangeInclusive<f64>) -> String {
    if mark.value.abs() <= 3.0 { format!("{}", 10f32.powf(mark.value as f32)) } else { format!("1e{}", mark.value) }
}

/// Names in their colours, on one line or more.
pub fn legend<'a>(ui: &mut Ui, entries: impl Iterator<Item = (&'a str, Color32)>) {
    ui.horizontal_wrapped(|ui| {
        for (name, colour) in entries {
            ui.add(egui::Label::new(RichText::new(format!("■ {name}")).color(colour).small()).extend());
        }
    });
}
