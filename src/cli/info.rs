//! `drape info`

use std::collections::BTreeSet;

use bevy::prelude::Vec3;

use crate::plugin::to_vec3;
use crate::scene::mesh::{Material, Transparency, USUAL_CELL};
use crate::scene::{
    ClothEntry, ClothSource, ColliderEntry, Headless, LabelKind, LoadedMesh, Scene, likely_unit, printable,
};
use crate::sim::shape::bounds;
use crate::sim::{ColliderShape, FastestMode, Integrator, Model};
use crate::units::{brief, count, duration, figure};

/// The most nodes, and the most clips, that are listed for one mesh.
const LISTED: usize = 200;

pub fn describe(scene: &Scene) -> String {
    let mut lines = vec![scene.name.clone()];
    if let Some(spring) = scene.spring {
        lines.push("spring".into());
        lines.push(row("mass", format!("{} kg", spring.oscillator.mass)));
        lines.push(row("stiffness", format!("{} N/m", spring.oscillator.stiffness)));
    }
    for (index, entry) in scene.cloths.iter().enumerate() {
        lines.push(format!("cloth {index}"));
        lines.extend(cloth(entry, index));
    }
    for (index, entry) in scene.colliders.iter().enumerate() {
        lines.extend(collider(entry, index, scene));
    }
    for (index, entry) in scene.blades.iter().enumerate() {
        let [from, to] = entry.blade.ends;
        lines.push(format!("{:18}from {from} to {to}", format!("blade {index}")));
    }
    let mut start = Headless::new(&Scene { settle: 0.0, ..scene.clone() });
    if scene.cloths.iter().any(|entry| entry.cloth.self_collision) {
        let crossings = start.first_sample(0).report.crossings;
        lines.push(format!("{:18}{crossings} at the start, where an edge of cloth goes through a face", "crossings"));
    }
    lines.extend(stable_steps(scene, start.fastest_mode(0)));
    lines.join("\n") + "\n"
}

fn row(name: &str, value: String) -> String {
    format!("  {name:16}{value}")
}

fn extent(size: Vec3) -> String {
    format!("{:.3} × {:.3} × {:.3} m", size.x, size.y, size.z)
}

fn cloth(cloth: &ClothEntry, index: usize) -> Vec<String> {
    let (shape, size) = (&cloth.mesh.shape, cloth.bounds.1 - cloth.bounds.0);
    let sheet = cloth.middle_sheet().and_then(|sheet| Model::new(&sheet).ok());
    let model = sheet.as_ref().unwrap_or(&cloth.model);
    let springs = count(model.spring_count(), "spring");
    let bends = count(model.bends().particles().count(), "bend");
    let pinned: BTreeSet<_> = cloth.pinned.iter().flatten().collect();
    let simulated = match cloth.proxy_particles() {
        Some(particles) => format!("a proxy of about {}", count(particles, "particle")),
        None => format!("{}, {springs}, {bends}", count(model.surface.used, "particle")),
    };
    let mut lines = vec![
        row("source", format!("{} vertices, {}", shape.vertices().len(), count(shape.faces.len(), "face"))),
        row("simulated", simulated),
        row("pinned", format!("{} of the vertices", pinned.len())),
        row("size", format!("{}, {} m²", extent(size), figure(model.area().into()))),
        row("mass", format!("{} kg", figure(model.masses(&cloth.cloth.fabric).into_iter().map(f64::from).sum()))),
        row("repairs", cloth.model.repairs().to_string()),
    ];
    lines.extend(sheet.is_some().then(|| row("solidified", "one sheet is simulated, and carries both sides".into())));
    lines.extend(cloth.cloth.fabric.strength.map(|strength| row("strength", format!("{strength} N/m"))));
    lines.extend(sewing(cloth));
    let sizes = cloth.region_sizes.iter().enumerate();
    lines.extend(sizes.map(|(index, &faces)| row(&format!("region {index}"), count(faces, "face"))));
    for kind in LabelKind::ALL {
        let names = cloth.mesh.labels.summary(kind);
        lines.extend((!names.is_empty()).then(|| row(&format!("by {}", kind.key()), names)));
    }
    lines.extend(materials(&cloth.looks.materials));
    if let ClothSource::Mesh(loaded) = &cloth.source {
        lines
            .extend(loaded.materials.faults.iter().map(|fault| row("material", format!("none: {}", printable(fault)))));
        lines.extend(mesh_file(loaded, &format!("cloth.{index}"), size, cloth.placement.scale.x));
    }
    lines
}

fn sewing(cloth: &ClothEntry) -> Vec<String> {
    let (loaded, stitches) =
        (cloth.source.loaded(), Vec::from_iter(cloth.seams().map(|(seam, _)| seam.stitches.len())));
    let mut lines = Vec::new();
    if let Some(LoadedMesh { file, seams, .. }) = loaded.filter(|it| it.file.is_pattern()) {
        let seams = count(seams.len(), "seam");
        lines.push(row("pattern", format!("{seams}, meshed with a cell of {} m", file.cell().unwrap_or(USUAL_CELL))));
    }
    if !stitches.is_empty() {
        let total: usize = stitches.iter().sum();
        lines.push(row("sewn", format!("{} of vertices", count(total, "pair"))));
    } else if let Some(loose) = loaded.and_then(|loaded| loaded.seams.first()) {
        lines.push(row("loose edges", format!("{}; `sew = true` makes them stitches", loose.stitches.len())));
    }
    if cloth.pressure.pascals > 0.0 {
        let kind = if cloth.pressure.is_trapped { "trapped" } else { "constant" };
        lines.push(row("pressure", format!("{} Pa, {kind}", cloth.pressure.pascals)));
    }
    lines
}

/// A row for each property of a cloth's only material, or else a row for each material.
fn materials(materials: &[Material]) -> Vec<String> {
    if let [only] = materials {
        return properties(only).map(|(name, value)| row(name, value)).collect();
    }
    let describe = |material: &Material| {
        let name = if material.name.is_empty() { "unnamed".into() } else { printable(&material.name) };
        let values: Vec<String> = properties(material).map(|(_, value)| value).collect();
        row("material", format!("{name}: {}", values.join("; ")))
    };
    materials.iter().filter(|material| !material.is_blank()).map(describe).collect()
}

fn properties(material: &Material) -> impl Iterator<Item = (&'static str, String)> {
    let colour = material.colour.map(|colour| ("color", colour.to_hex().to_lowercase()));
    let picture = material.picture.as_ref().map(|picture| {
        let name = printable(&picture.name);
        ("picture", format!("{name}, {} × {} {}", picture.size.x, picture.size.y, picture.extension))
    });
    let alpha = match material.transparency {
        Transparency::Opaque => None,
        Transparency::Mask { cutoff, .. } => Some(("alpha", format!("cut out under {cutoff}"))),
        Transparency::Blend { opacity } => Some(("alpha", format!("blended, with opacity {opacity}"))),
    };
    [colour, picture, alpha].into_iter().flatten()
}

fn collider(entry: &ColliderEntry, index: usize, scene: &Scene) -> Vec<String> {
    let (at, scale, mut details) = (entry.motion.start.translation, entry.motion.start.scale.x, Vec::new());
    let shape = match &entry.collider.shape {
        ColliderShape::Plane => "plane".into(),
        ColliderShape::Sphere { radius } => format!("sphere of radius {} m", brief((radius * scale).into())),
        ColliderShape::Capsule { radius, length } => {
            format!("capsule, {}", extent((Vec3::Y * *length + 2.0 * radius) * scale))
        }
        ColliderShape::TaperedCapsule { .. } => "tapered capsule".into(),
        ColliderShape::Box { size } => format!("box, {}", extent(Vec3::from(*size) * scale)),
        ColliderShape::Mesh(mesh) => {
            let (low, high) = bounds(mesh.points());
            let size = to_vec3((high - low) * scale);
            let key = format!("collider.{index}");
            details.extend(scene.source_of(mesh).into_iter().flat_map(|loaded| mesh_file(loaded, &key, size, scale)));
            format!("mesh of {}, {}", count(mesh.triangles().len(), "triangle"), extent(size))
        }
    };
    details.extend(entry.weight.map(|weight| row("mass", format!("{} kg", weight.mass))));
    [vec![format!("{:18}{shape}, at {at}", format!("collider {index}"))], details].concat()
}

/// The nodes and clips to choose from, and advice on units. `key` names the cloth or collider in `--set`.
fn mesh_file(loaded: &LoadedMesh, key: &str, size: Vec3, scale: f32) -> Vec<String> {
    let advice = likely_unit(size.max_element(), scale);
    let mut lines = Vec::from_iter(advice.map(|advice| row("warning", format!("{advice} (--set {key}.scale=…)"))));
    lines.extend(loaded.file.node.iter().map(|node| row("node", printable(node))));
    if loaded.nodes.len() > 1 {
        let nodes = loaded.nodes.iter().map(|node| (node.name.as_str(), count(node.triangles, "triangle")));
        lines.extend(choices(key, "node", nodes));
    }
    lines.extend(loaded.file.clip.iter().map(|clip| row("clip", printable(clip))));
    if !loaded.clips.is_empty() {
        lines.extend(choices(
            key,
            "clip",
            loaded.clips.iter().map(|clip| (clip.name.as_str(), duration(clip.seconds))),
        ));
    }
    lines
}

/// The names that `key.kind` may take, each with a remark.
fn choices<'a>(key: &str, kind: &str, all: impl ExactSizeIterator<Item = (&'a str, String)> + Clone) -> Vec<String> {
    let (total, shown) = (all.len(), all.take(LISTED));
    let width = shown.clone().map(|(name, _)| name.chars().count()).max().unwrap_or(0).min(40);
    let heading = row(&format!("{kind}s"), format!("{total} in the file; choose one with --set {key}.{kind}=NAME"));
    let rows = shown.map(|(name, remark)| row("", format!("{:width$}  {remark}", printable(name))));
    let rest = (total > LISTED).then(|| row("", format!("and {} more", total - LISTED)));
    std::iter::once(heading).chain(rows).chain(rest).collect()
}

fn stable_steps(scene: &Scene, mode: FastestMode) -> Vec<String> {
    let mut lines = vec![format!("stable explicit step (fastest mode {} rad/s)", figure(mode.frequency))];
    for method in Integrator::ALL.into_iter().filter(|method| !method.is_implicit()) {
        let (step, substeps) = (mode.stable_step(method), mode.substeps(method, scene.solver.rate.recip()).0);
        let verdict = match step {
            0.0 => "none: without damping it gains energy at any step".into(),
            f64::INFINITY => "any".into(),
            _ => format!(
                "{}; \"auto\" takes {} at {} steps a second",
                duration(step),
                count(substeps, "substep"),
                scene.solver.rate
            ),
        };
        lines.push(row(&method.to_string(), verdict));
    }
    lines
}
