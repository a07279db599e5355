//! For a mesh opened by itself: which part of it is cloth, its clip, its units, and which way is up. For a pattern, its cell.

use bevy_egui::egui::{Button, Ui};

use super::widgets::{Dial, Marked, item, menu, row, section};
use crate::sandbox::opening::Source;
use crate::scene::mesh::USUAL_CELL;
use crate::scene::{ClothSource, Scene, Up};
use crate::units::{brief, count, duration};

/// What a unit of a mesh may be, in metres.
const UNITS: [(&str, &str, f32); 4] =
    [("m", "metres", 1.0), ("cm", "centimetres", 0.01), ("mm", "millimetres", 0.001), ("in", "inches", 0.0254)];
const WHOLE_FILE: &str = "The whole file";
const NO_CLIP: &str = "None";

/// The source as the user has just changed it.
pub fn show(ui: &mut Ui, source: &Source, scene: &Scene) -> Option<Source> {
    let cloth = scene.cloths.first().filter(|_| source.is_mesh())?;
    let ClothSource::Mesh(loaded) = &cloth.source else { return None };
    let mut changed = None;
    if loaded.file.is_pattern() {
        section(ui, "Pattern", true, |ui| {
            let dial = Dial::logarithmic(
                "Cell",
                "m",
                "The size of the triangles. Smaller ones fold more finely, and take longer.",
            );
            let cell = dial.show_until_let_go(ui, loaded.file.cell().unwrap_or(USUAL_CELL), 0.008..=0.06);
            changed = cell
                .map(|cell| source.with("cloth.0.cell", "Cell", cell.to_string().parse::<f64>().ok().map(Into::into)));
        });
        return changed;
    }
    section(ui, "Mesh", true, |ui| {
        let chosen = loaded.file.node.as_deref();
        if loaded.nodes.len() > 1 {
            menu(ui, "Node", "The part of the file that is cloth", chosen.unwrap_or(WHOLE_FILE), |ui| {
                if item(ui, WHOLE_FILE, "Every part together", chosen.is_none()) {
                    changed = Some(source.with("cloth.0.node", "Node", None));
                }
                let mut nodes: Vec<_> = loaded.nodes.iter().collect();
                nodes.sort_by_key(|node| node.name.to_lowercase());
                for node in nodes {
                    if item(ui, &node.name, &count(node.triangles, "triangle"), chosen == Some(&node.name)) {
                        changed = Some(source.with("cloth.0.node", "Node", Some(node.name.as_str().into())));
                    }
                }
            });
        }
        let playing = loaded.file.clip.as_deref();
        if !loaded.clips.is_empty() {
            menu(
                ui,
                "Clip",
                "The animation to play. With a node as cloth, the rest of the file wears it",
                playing.unwrap_or(NO_CLIP),
                |ui| {
                    if item(ui, NO_CLIP, "As the file stands", playing.is_none()) {
                        changed = Some(source.with("cloth.0.clip", "Clip", None));
                    }
                    for clip in &loaded.clips {
                        if item(ui, &clip.name, &duration(clip.seconds), playing == Some(&clip.name)) {
                            changed = Some(source.with("cloth.0.clip", "Clip", Some(clip.name.as_str().into())));
                        }
                    }
                },
            );
        }
        if let Some(scale) = choose_scale(ui, cloth.placement.scale.x) {
            changed =
                Some(source.with("cloth.0.scale", "Scale", scale.to_string().parse::<f64>().ok().map(Into::into)));
        }
        row(ui, "Up", "The axis that points up in the file", |ui| {
            for (name, axis) in [("X", Up::X), ("Y", Up::Y), ("Z", Up::Z)] {
                let button = ui.add(Button::new(name).selected(axis == loaded.file.up));
                if button.explained(name, &format!("In the file, {name} points up")).clicked() {
                    changed = Some(source.with("cloth.0.up", "Up", Some(name.to_lowercase().into())));
                }
            }
        });
        let size = cloth.bounds.1 - cloth.bounds.0;
        // A mesh that lies level has a height of rounding error.
        let sides = size.to_array().map(|side| brief(if side < 1e-5 * size.length() { 0.0 } else { side.into() }));
        row(ui, "Size", "Width, height and depth at the start", |ui| ui.label(format!("{} m", sides.join(" × "))));
    });
    changed
}

fn choose_scale(ui: &mut Ui, scale: f32) -> Option<f32> {
    let unit = row(ui, "Units", "What the file's numbers measure", |ui| {
        let is_clicked = |&(name, word, metres): &(&str, &str, f32)| {
            let button = ui.add(Button::new(name).selected(scale == metres));
            button.explained(name, &format!("The file is in {word}")).clicked()
        };
        UNITS.into_iter().filter(is_clicked).fold(None, |_, (.., metres)| Some(metres))
    });
    Dial::logarithmic("Scale", "×", "Metres in one unit of the file")
        .show_until_let_go(ui, scale, 1e-4..=100.0)
        .or(unit)
}
