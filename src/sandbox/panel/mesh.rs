//! For a mesh opened by itself: which part of it is cloth, its clip, its units, and which way is up. For a pattern, its cell.

use bevy_egui::egui::{Button, Ui};

use super::widgets::{Dial, Marked, item, menu, row, section};
use crate::sandbox::opening::Source;
use crate::scene::additions::UNITS;
use crate::scene::mesh::USUAL_CELL;
use crate::scene::{LoadedMesh, Scene, Up};
use crate::units::{brief, count, duration};

const WHOLE_FILE: &str = "The whole file";
const NO_CLIP: &str = "None";

/// The source as the user has just changed it.
pub fn show(ui: &mut Ui, source: &Source, scene: &Scene) -> Option<Source> {
    let cloth = scene.cloths.first().filter(|_| source.is_mesh())?;
    // The cloth that the source gave may have been removed.
    let loaded = cloth.source.loaded().filter(|loaded| {
        loaded.file.path.file_name().zip(source.path.file_name()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
    })?;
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
    // These choices read the source again, which would lose what has been added. Objects has the same ones.
    if scene.cloths.len() > 1 || scene.collider_meshes.iter().any(|(_, other)| other.file.path != loaded.file.path) {
        return None;
    }
    section(ui, "Mesh", true, |ui| {
        if let Some(node) = choose_node(ui, "Node", "The part of the file that is cloth", loaded) {
            changed = Some(source.with("cloth.0.node", "Node", node.map(Into::into)));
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
        if let Some(up) = choose_up(ui, "", loaded.file.up) {
            changed = Some(source.with("cloth.0.up", "Up", Some(format!("{up:?}").to_lowercase().into())));
        }
        let size = cloth.bounds.1 - cloth.bounds.0;
        // A mesh that lies level has a height of rounding error.
        let sides = size.to_array().map(|side| brief(if side < 1e-5 * size.length() { 0.0 } else { side.into() }));
        row(ui, "Size", "Width, height and depth at the start", |ui| ui.label(format!("{} m", sides.join(" × "))));
    });
    changed
}

fn choose_scale(ui: &mut Ui, scale: f32) -> Option<f32> {
    let unit = choose_unit(ui, "", scale);
    Dial::logarithmic("Scale", "×", "Metres in one unit of the file")
        .show_until_let_go(ui, scale, 1e-4..=100.0)
        .or(unit)
}

/// The node that has just been chosen, which is `None` for the whole file.
pub fn choose_node<'a>(ui: &mut Ui, name: &str, tip: &str, loaded: &'a LoadedMesh) -> Option<Option<&'a str>> {
    let (chosen, mut changed) = (loaded.file.node.as_deref(), None);
    if loaded.nodes.len() > 1 {
        menu(ui, name, tip, chosen.unwrap_or(WHOLE_FILE), |ui| {
            if item(ui, WHOLE_FILE, "Every part together", chosen.is_none()) {
                changed = Some(None);
            }
            let mut nodes: Vec<_> = loaded.nodes.iter().collect();
            nodes.sort_by_key(|node| node.name.to_lowercase());
            for node in nodes {
                if item(ui, &node.name, &count(node.triangles, "triangle"), chosen == Some(&node.name)) {
                    changed = Some(Some(node.name.as_str()));
                }
            }
        });
    }
    changed
}

/// `owner` starts the buttons' names in the status file.
pub fn choose_unit(ui: &mut Ui, owner: &str, scale: f32) -> Option<f32> {
    row(ui, "Units", "What the file's numbers measure", |ui| {
        let is_clicked = |&(name, word, metres): &(&str, &str, f32)| {
            let button = ui.add(Button::new(name).selected(scale == metres));
            button.explained(&format!("{owner}{name}"), &format!("The file is in {word}")).clicked()
        };
        UNITS.into_iter().filter(is_clicked).fold(None, |_, (.., metres)| Some(metres))
    })
}

pub fn choose_up(ui: &mut Ui, owner: &str, up: Up) -> Option<Up> {
    row(ui, "Up", "The axis that points up in the file", |ui| {
        let is_clicked = |&(name, axis): &(&str, Up)| {
            let button = ui.add(Button::new(name).selected(axis == up));
            button.explained(&format!("{owner}{name}"), &format!("In the file, {name} points up")).clicked()
        };
        [("X", Up::X), ("Y", Up::Y), ("Z", Up::Z)].into_iter().filter(is_clicked).fold(None, |_, (_, axis)| Some(axis))
    })
}
