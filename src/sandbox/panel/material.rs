//! What is simulated: the fabric, its resolution and its surroundings, or the spring's constants.

use bevy::prelude::{ColorToPacked, Srgba, Vec3, Vec3Swizzles};
use bevy_egui::egui::{Button, Color32, Stroke, Ui};

use super::widgets::{Dial, Marked, item, menu, rgb, row, section};
use crate::sandbox::arranging::names::cloth_names;
use crate::sandbox::looks::dyeing::DYES;
use crate::sandbox::session::{Request, Session};
use crate::scene::{ClothEntry, ClothSource, Scene};
use crate::sim::Fabric;

/// When tearing is turned on, threads break at this stretch, which a hard drag reaches.
const FIRST_TEARING_STRETCH: f32 = 0.1;
const ALL_CLOTHS: &str = "All cloths";
/// sRGB
const SWATCHES: [(&str, [u8; 3]); 7] = [
    ("Red", [190, 58, 52]),
    ("Gold", [222, 165, 52]),
    ("Green", [78, 138, 84]),
    ("Blue", [56, 98, 168]),
    ("Violet", [122, 88, 184]),
    ("Cream", [232, 222, 200]),
    ("Charcoal", [66, 68, 76]),
];

pub fn show_spring(ui: &mut Ui, session: &mut Session) {
    let Some(spring) = &mut session.scene.spring else { return };
    section(ui, "Spring", true, |ui| {
        let constants = &mut spring.oscillator;
        Dial::logarithmic("Mass", "kg", "m in m x'' = −k x − c x'").show(ui, &mut constants.mass, 0.05..=20.0);
        Dial::logarithmic("Stiffness", "N/m", "k. The frequency is ω = √(k/m).").show(
            ui,
            &mut constants.stiffness,
            1.0..=5000.0,
        );
        let tip = format!(
            "c. Critical damping here is 2√(km) = {:.2} N·s/m.",
            2.0 * (constants.stiffness * constants.mass).sqrt()
        );
        Dial::linear("Damping", "N·s/m", &tip).show(ui, &mut constants.damping, 0.0..=40.0);
        Dial::linear("Start x₀", "m", "Where the bob starts. Dragging the bob sets it too.").show(
            ui,
            &mut spring.x0,
            -1.0..=1.0,
        );
        Dial::linear("Start v₀", "m/s", "The bob's speed at the start").show(ui, &mut spring.v0, -5.0..=5.0);
    });
}

pub fn show_cloth(ui: &mut Ui, session: &mut Session) {
    section(ui, "Fabric", false, |ui| {
        choose_cloth(ui, session);
        preset(ui, edited(session));
        colour(ui, session);
        constants(ui, edited(session));
        resolution(ui, session);
    });
    pressure(ui, &mut session.scene);
    section(ui, "Gravity and wind", false, |ui| surroundings(ui, session));
}

/// The cloths that an edit goes to: the selected one, or else all.
fn edited(session: &mut Session) -> &mut [ClothEntry] {
    let cloths = &mut session.scene.cloths;
    let range = session.selected_cloth.filter(|&index| index < cloths.len()).map_or(0..cloths.len(), |at| at..at + 1);
    &mut cloths[range]
}

fn choose_cloth(ui: &mut Ui, session: &mut Session) {
    let names = cloth_names(&session.scene);
    if names.len() < 2 {
        return;
    }
    let chosen = session.selected_cloth.filter(|&index| index < names.len());
    let tip = "The cloth that these controls change. For all of them, they show the first one's values.";
    menu(ui, "Applies to", tip, chosen.map_or(ALL_CLOTHS, |index| &names[index]), |ui| {
        if item(ui, ALL_CLOTHS, "A change goes to every cloth", chosen.is_none()) {
            session.selected_cloth = None;
        }
        for (index, name) in names.iter().enumerate() {
            if item(ui, name, "A change goes to this cloth alone", chosen == Some(index)) {
                (session.selected_cloth, session.selected_collider) = (Some(index), None);
            }
        }
    });
}

fn colour(ui: &mut Ui, session: &mut Session) {
    let dye = DYES[session.selected_cloth.unwrap_or(0) % DYES.len()];
    let cloths = edited(session);
    let Some(material) = cloths.first().and_then(|first| first.looks.materials.first()) else { return };
    let (current, mut chosen) = (material.base_colour(dye).to_u8_array_no_alpha(), None);
    let tip = "It tints a picture. Side by side, each copy wears its method's colour.";
    row(ui, "Colour", tip, |ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for (name, swatch) in SWATCHES {
            let edge = Stroke::new(if current == swatch { 2.0 } else { 0.0 }, Color32::WHITE);
            let button = Button::new("").fill(rgb(swatch)).stroke(edge).corner_radius(9).small();
            if ui.add_sized([18.0, 18.0], button).explained(name, name).clicked() {
                chosen = Some(swatch);
            }
        }
        ui.add_space(3.0);
        let mut mixed = current;
        if ui.color_edit_button_srgb(&mut mixed).explained("Mix a colour", "Mix any colour").changed() {
            chosen = Some(mixed);
        }
    });
    if let Some(colour) = chosen.map(Srgba::from_u8_array_no_alpha) {
        for cloth in cloths {
            cloth.colour = Some(colour);
            cloth.looks.materials.iter_mut().for_each(|material| material.colour = Some(colour));
        }
    }
}

/// Each cloth keeps its own strength.
fn preset(ui: &mut Ui, cloths: &mut [ClothEntry]) {
    let Some(shown) = cloths.first().map(|entry| entry.cloth.fabric) else { return };
    let is_shown = |preset: Fabric| Fabric { strength: shown.strength, thickness: shown.thickness, ..preset } == shown;
    let name = Fabric::PRESETS.iter().find(|(_, preset)| is_shown(*preset)).map_or("custom", |(name, _)| name);
    menu(ui, "Preset", "A named fabric", name, |ui| {
        for (name, preset) in Fabric::PRESETS {
            if item(ui, name, &format!("{} kg/m², {} N/m", preset.density, preset.stretch), is_shown(preset)) {
                for entry in cloths.iter_mut() {
                    entry.cloth.fabric = Fabric { strength: entry.cloth.fabric.strength, ..preset };
                }
            }
        }
    });
}

/// Shows the first cloth's constants, and gives each one that is changed to all. Regions keep their own.
fn constants(ui: &mut Ui, cloths: &mut [ClothEntry]) {
    let Some(before) = cloths.first().map(|entry| entry.cloth.fabric) else { return };
    let (mut fabric, mut millimetres) = (before, before.thickness * 1e3);
    let tip = "The gap that it keeps from colliders and from other cloth";
    if Dial::logarithmic("Thickness", "mm", tip).show(ui, &mut millimetres, 0.2..=20.0).changed() {
        fabric.thickness = millimetres / 1e3;
    }
    Dial::logarithmic("Density", "kg/m²", "Mass for each square metre").show(ui, &mut fabric.density, 0.02..=2.0);
    let tip = "Tension for each unit of strain along the warp. Four times as stiff halves the stable explicit step.";
    Dial::logarithmic("Stretch", "N/m", tip).show(ui, &mut fabric.stretch, 5.0..=50_000.0);
    let tip = "Stiffness across the warp, as a share of Stretch. The Grain overlay shows the warp.";
    Dial::logarithmic("Weft", "× warp", tip).show(ui, &mut fabric.weft, 0.05..=5.0);
    Dial::logarithmic("Shear", "N/m", "Resistance to skewing the weave; lower drapes closer").show(
        ui,
        &mut fabric.shear,
        0.1..=5000.0,
    );
    Dial::logarithmic("Bending", "N·m", "Rigidity; higher makes wider folds").show(ui, &mut fabric.bending, 1e-7..=0.1);
    Dial::logarithmic("Damping", "s", "Each spring's dashpot, as a multiple of its stiffness").show(
        ui,
        &mut fabric.damping,
        0.0..=0.1,
    );
    strength(ui, &mut fabric);
    for own in cloths.iter_mut().map(|entry| &mut entry.cloth.fabric) {
        take_change(&mut own.thickness, before.thickness, fabric.thickness);
        take_change(&mut own.density, before.density, fabric.density);
        take_change(&mut own.stretch, before.stretch, fabric.stretch);
        take_change(&mut own.weft, before.weft, fabric.weft);
        take_change(&mut own.shear, before.shear, fabric.shear);
        take_change(&mut own.bending, before.bending, fabric.bending);
        take_change(&mut own.damping, before.damping, fabric.damping);
        take_change(&mut own.strength, before.strength, fabric.strength);
    }
}

fn take_change<T: PartialEq>(own: &mut T, before: T, after: T) {
    if after != before {
        *own = after;
    }
}

fn strength(ui: &mut Ui, fabric: &mut Fabric) {
    let (mut tears, tip) = (fabric.strength.is_some(), "Let the cloth rip where it is pulled too hard. R mends it.");
    if row(ui, "Tearing", tip, |ui| ui.checkbox(&mut tears, "Tears under load").explained("Tears", tip)).changed() {
        fabric.strength = tears.then_some(FIRST_TEARING_STRETCH * fabric.stretch);
    }
    if let Some(strength) = &mut fabric.strength {
        let tip = "The tension along the warp or the weft at which it tears";
        Dial::logarithmic("Strength", "N/m", tip).show(ui, strength, 1.0..=20_000.0);
    }
}

/// For the cloths that are closed. It shows the first one's, and an edit gives it to all.
fn pressure(ui: &mut Ui, scene: &mut Scene) {
    let Some(before) = scene.cloths.iter().find(|entry| entry.holds_air).map(|entry| entry.pressure) else { return };
    let mut pressure = before;
    section(ui, "Pressure", before.pascals > 0.0, |ui| {
        Dial::logarithmic(
            "Fill to",
            "Pa",
            "Above the air outside. Cloth that is torn or cut holds none until a reset.",
        )
        .show(ui, &mut pressure.pascals, 0.0..=2000.0);
        let tip = "Shut the air in once the cloth has filled, so that it resists being squashed";
        row(ui, "Air", tip, |ui| ui.checkbox(&mut pressure.is_trapped, "Trapped").explained("Trapped", tip));
    });
    if pressure != before {
        scene.cloths.iter_mut().filter(|entry| entry.holds_air).for_each(|entry| entry.pressure = pressure);
    }
}

fn resolution(ui: &mut Ui, session: &mut Session) {
    // Stitches name vertices by their numbers.
    if session.scene.cloths.iter().any(|entry| !entry.stitches.is_empty()) {
        return;
    }
    let longer_side = session.scene.cloths.iter().find_map(|entry| match entry.source {
        ClothSource::Grid { particles, .. } => Some(particles[0].max(particles[1])),
        ClothSource::Mesh(_) => None,
    });
    let Some(current) = longer_side else { return };
    let tip = "Particles along the longer side. Twice as many halve the stable explicit step.";
    if let Some(wanted) = Dial::logarithmic("Resolution", "a side", tip).show_until_let_go(ui, current, 4..=160) {
        session.requests.push(Request::Regrid(wanted));
    }
}

fn surroundings(ui: &mut Ui, session: &mut Session) {
    let (gravity, wind) = (&mut session.scene.gravity, &mut session.scene.wind);
    let mut strength = gravity.length();
    if Dial::linear("Gravity", "m/s²", "9.81 on Earth, 1.62 on the Moon").show(ui, &mut strength, 0.0..=30.0).changed()
    {
        *gravity = gravity.normalize_or(Vec3::NEG_Y) * strength;
    }
    let (mut speed, mut heading) = (wind.velocity.xz().length(), wind.velocity.xz().to_angle().to_degrees().round());
    let changed =
        Dial::linear("Wind", "m/s", "The mean speed across the ground").show(ui, &mut speed, 0.0..=25.0).changed()
            | Dial::linear("Heading", "°", "Where the wind blows to: 0 is +X and 90 is +Z")
                .show(ui, &mut heading, -180.0..=180.0)
                .changed();
    if changed {
        let (sin, cos) = heading.to_radians().sin_cos();
        wind.velocity = Vec3::new(speed * cos, wind.velocity.y, speed * sin);
    }
    Dial::linear("Gusts", "× wind", "Turbulence, as a share of the wind speed").show(ui, &mut wind.gusts, 0.0..=1.5);
    Dial::linear("Air", "kg/m³", "The air's density: 1.2 at sea level, and 0 in a vacuum").show(
        ui,
        &mut wind.air_density,
        0.0..=5.0,
    );
}
