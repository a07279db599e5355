//! Text with subscripts, whose terms explain themselves when pointed at or tapped.
//!
//! In the text, `x_{n+1}` has a subscript, and `*Reset*` stands out.

use bevy_egui::egui::text::LayoutJob;
use bevy_egui::egui::{
    Color32, CursorIcon, FontId, Galley, Label, Mesh, Popup, Rect, Response, RichText, Sense, TextFormat, TextStyle,
    Ui, vec2,
};

use super::glossary::mentions;
use super::{Marked, TEXT};

const SUBSCRIPT_SCALE: f32 = 0.74;
const DOT_SPACING: f32 = 4.0;
const EXPLANATION_WIDTH: f32 = 300.0;

pub struct Prose<'a> {
    text: &'a str,
    colour: Color32,
    tip: &'a str,
    is_truncated: bool,
}

impl<'a> Prose<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, colour: TEXT, tip: "", is_truncated: false }
    }

    pub fn heading(text: &'a str) -> Self {
        Self { colour: Color32::WHITE, is_truncated: true, ..Self::new(text) }
    }

    pub fn colour(self, colour: Color32) -> Self {
        Self { colour, ..self }
    }

    /// A tooltip for the whole text. It also follows the explanation of each term.
    pub fn tip(self, tip: &'a str) -> Self {
        Self { tip, ..self }
    }

    pub fn show(self, ui: &mut Ui) -> Response {
        let job = typeset(self.text, body_size(ui), self.colour, false);
        let terms = mentions(&job.text);
        let label = if self.is_truncated { Label::new(job).truncate() } else { Label::new(job) };
        let (origin, galley, response) = label.layout_in_ui(ui);
        ui.painter().galley(origin, galley.clone(), self.colour);
        let mut is_on_term = false;
        for (letters, term) in terms {
            for (line, rect) in rects_of(&galley, letters).into_iter().enumerate() {
                let rect = rect.translate(origin.to_vec2());
                underline(ui, rect, self.colour);
                // Wider than a single letter, for a finger.
                let target =
                    ui.interact(rect.expand2(vec2(4.0, 1.0)), response.id.with((term.title, line)), Sense::CLICK);
                is_on_term |= target.hovered();
                explain(target.marked(&format!("Term {}", term.title)), |ui| {
                    ui.label(RichText::new(term.title).strong()).marked(&format!("Meaning of {}", term.title));
                    ui.label(term.meaning);
                    if !self.tip.is_empty() {
                        ui.weak(self.tip);
                    }
                });
            }
        }
        if is_on_term || self.tip.is_empty() { response } else { response.on_hover_text(self.tip) }
    }
}

pub fn body_size(ui: &Ui) -> f32 {
    TextStyle::Body.resolve(ui.style()).size
}

/// In a formula, the letters lean.
pub fn typeset(text: &str, size: f32, colour: Color32, is_formula: bool) -> LayoutJob {
    let (mut job, mut letters) = (LayoutJob::default(), text.chars().peekable());
    let (mut is_lowered, mut stands_out) = (false, false);
    while let Some(letter) = letters.next() {
        match letter {
            '*' => stands_out = !stands_out,
            '_' if letters.next_if_eq(&'{').is_some() => is_lowered = true,
            '}' if is_lowered => is_lowered = false,
            _ => {
                let size = if is_lowered { SUBSCRIPT_SCALE * size } else { size };
                let format = TextFormat {
                    italics: is_formula && letter.is_ascii_alphabetic(),
                    // A line with no room under its baseline stands on the bottom of the row.
                    line_height: is_lowered.then_some(size),
                    ..TextFormat::simple(FontId::proportional(size), if stands_out { Color32::WHITE } else { colour })
                };
                job.append(letter.encode_utf8(&mut [0; 4]), 0.0, format);
            }
        }
    }
    if job.is_empty() { LayoutJob::simple_singleline(String::new(), FontId::proportional(size), colour) } else { job }
}

/// Where these characters are: a rectangle for each line that they are on.
fn rects_of(galley: &Galley, letters: std::ops::Range<usize>) -> Vec<Rect> {
    let (mut rects, mut first) = (Vec::new(), 0);
    for row in &galley.rows {
        let glyphs = (first..).zip(&row.glyphs).filter(|(place, _)| letters.contains(place));
        let whole = glyphs.map(|(_, glyph)| glyph.logical_rect()).reduce(Rect::union);
        rects.extend(whole.map(|rect| rect.translate(row.pos.to_vec2())));
        first += row.glyphs.len() + usize::from(row.ends_with_newline);
    }
    rects
}

/// The sign that something can be asked about.
pub fn underline(ui: &Ui, rect: Rect, colour: Color32) {
    // A mesh, since smoothing its edges would leave nothing of a shape this small.
    let mut dots = Mesh::default();
    for dot in 0..(rect.width() / DOT_SPACING).ceil() as u32 {
        let corner = rect.left_bottom().round() + vec2(DOT_SPACING * dot as f32, -1.0);
        dots.add_colored_rect(Rect::from_min_size(corner, vec2(DOT_SPACING / 2.0, 1.0)), colour.gamma_multiply(0.7));
    }
    ui.painter().add(dots);
}

/// Shows `explanation` while `target` is pointed at, or from a tap on it until the next one.
pub fn explain(target: Response, explanation: impl Fn(&mut Ui)) {
    let contents = |ui: &mut Ui| {
        ui.set_max_width(EXPLANATION_WIDTH);
        explanation(ui);
    };
    let target = target.on_hover_cursor(CursorIcon::Help);
    if Popup::from_toggle_button_response(&target).gap(4.0).width(EXPLANATION_WIDTH).show(contents).is_none() {
        target.on_hover_ui(contents);
    }
}
