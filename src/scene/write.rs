//! A scene as a file that opens to the same scene. Most keys at their defaults are left out.

use std::fmt::{Display, LowerExp};
use std::path::Path;

use bevy::prelude::*;

use super::cloth::{ClothEntry, ClothSource, PinEntry, RegionEntry};
use super::fields::LARGEST;
use super::files::written_from;
use super::mesh::{MeshFile, Up};
use super::motion::KeyedPath;
use super::read::VERSION;
use super::read_bodies::rotation_of;
use super::{ColliderEntry, Scene, Selector, SolverChoice};
use crate::plugin::{ClothGravity, Wind, to_vec3};
use crate::sim::{ColliderShape, Fabric, Obstacle, Preconditioner, Substeps};

/// A list that would be wider than this is broken over lines.
const WIDTH: usize = 100;

/// The text of a scene file that is to stand in `folder`. A cloth's pins are those of its recipe.
pub fn to_toml(scene: &Scene, folder: &Path) -> String {
    let mut top = Table::default().with("version", VERSION).with("seconds", number(scene.seconds));
    if scene.spring.is_none() {
        top = top.unless_usual("gravity", vector(scene.gravity), vector(ClothGravity::default().0));
    }
    let mut sections = vec![("", top), ("[solver]\n", solver(Table::default(), scene.solver, None))];
    for variant in &scene.variants {
        let table = Table::default().optional("label", variant.label.as_deref().map(quoted));
        sections.push(("[[variant]]\n", solver(table, variant.solver, Some(scene.solver))));
    }
    sections.extend(scene.camera.map(|camera| {
        ("[camera]\n", Table::default().with("position", vector(camera.position)).with("target", vector(camera.target)))
    }));
    sections.extend((scene.wind != Wind::default()).then(|| ("[air]\n", air(scene.wind))));
    sections.extend(scene.spring.map(|spring| {
        let table = Table::default()
            .with("mass", number(spring.oscillator.mass))
            .with("stiffness", number(spring.oscillator.stiffness))
            .with("damping", number(spring.oscillator.damping));
        ("[spring]\n", table.with("x0", number(spring.x0)).with("v0", number(spring.v0)))
    }));
    let writer = BodyWriter { scene, folder };
    sections.extend(scene.cloths.iter().map(|cloth| ("[[cloth]]\n", writer.cloth(cloth))));
    sections.extend(scene.colliders.iter().filter_map(|entry| Some(("[[collider]]\n", writer.collider(entry)?))));
    let section =
        |(heading, table): (&str, Table)| table.0.iter().fold(heading.to_owned(), |text, key| text + key + "\n");
    sections.into_iter().map(section).collect::<Vec<_>>().join("\n")
}

/// Each entry is `key = value`.
#[derive(Default)]
struct Table(Vec<String>);

impl Table {
    fn with(mut self, key: &str, value: impl Display) -> Self {
        self.0.push(format!("{key} = {value}"));
        self
    }

    fn optional(self, key: &str, value: Option<impl Display>) -> Self {
        value.into_iter().fold(self, |table, value| table.with(key, value))
    }

    fn unless_usual(self, key: &str, value: String, usual: impl Display) -> Self {
        self.optional(key, Some(value).filter(|value| *value != usual.to_string()))
    }

    fn inline(self) -> String {
        if self.0.is_empty() { "{}".into() } else { format!("{{ {} }}", self.0.join(", ")) }
    }
}

/// A variant has only what differs from its `base`.
fn solver(table: Table, choice: SolverChoice, base: Option<SolverChoice>) -> Table {
    let values = |SolverChoice { settings, rate }: SolverChoice| {
        let substeps = match settings.substeps {
            Substeps::Exactly(count) => count.to_string(),
            Substeps::Auto => quoted("auto"),
        };
        [
            ("integrator", quoted(&settings.integrator.to_string())),
            ("rate", number(rate)),
            ("substeps", substeps),
            ("max_splits", settings.max_splits.to_string()),
            ("preconditioner", name_of(settings.preconditioner, &Preconditioner::NAMED)),
            ("tolerance", number(settings.tolerance)),
            ("max_iterations", settings.max_iterations.to_string()),
            ("sleep", settings.sleep.to_string()),
        ]
    };
    let inherited = base.map(values).unwrap_or_default();
    let keys = values(choice).into_iter().zip(inherited);
    keys.fold(table, |table, ((key, value), (_, usual))| table.unless_usual(key, value, usual))
}

fn air(wind: Wind) -> Table {
    Table::default()
        .unless_usual("density", number(wind.air_density), number(Wind::default().air_density))
        .unless_usual("wind", vector(wind.velocity), vector(Vec3::ZERO))
        .unless_usual("gusts", number(wind.gusts), 0)
}

struct BodyWriter<'a> {
    scene: &'a Scene,
    folder: &'a Path,
}

impl BodyWriter<'_> {
    fn cloth(&self, cloth: &ClothEntry) -> Table {
        let table = match &cloth.source {
            ClothSource::Mesh(loaded) => self.mesh(&loaded.file),
            ClothSource::Grid { size, particles } => {
                let grid = Table::default().with("size", list(size.map(number))).with("particles", list(particles));
                Table::default().with("grid", grid.inline())
            }
        };
        self.placement(table, cloth.placement)
            .unless_usual("velocity", vector(cloth.velocity), vector(Vec3::ZERO))
            .optional("color", cloth.colour.map(|colour| quoted(&colour.to_hex().to_lowercase())))
            .optional("texture", cloth.texture.as_ref().map(|path| quoted(&written_from(self.folder, path))))
            .with("fabric", fabric(cloth.cloth.fabric))
            .unless_usual("grain", number(cloth.cloth.grain), 0)
            .optional("regions", tables(cloth.regions.iter().map(region)))
            .unless_usual("self_collision", cloth.cloth.self_collision.to_string(), false)
            .optional("pins", tables(cloth.pins.iter().map(pin)))
    }

    /// `None` for a mesh that came from no file.
    fn collider(&self, ColliderEntry { collider, motion }: &ColliderEntry) -> Option<Table> {
        let shape = |key: &str, sizes: Table| Table::default().with(key, sizes.inline());
        let table = match &collider.shape {
            ColliderShape::Plane => shape("plane", Table::default()),
            ColliderShape::Sphere { radius } => shape("sphere", Table::default().with("radius", number(*radius))),
            ColliderShape::Capsule { radius, length } => {
                shape("capsule", Table::default().with("radius", number(*radius)).with("length", number(*length)))
            }
            ColliderShape::Box { size } => shape("box", Table::default().with("size", vector((*size).into()))),
            ColliderShape::Mesh(mesh) => {
                self.mesh(&self.scene.source_of(mesh)?.file).optional("hollow", mesh.is_hollow().then_some(true))
            }
        };
        let spin =
            self.degrees(|degrees| degrees.map(f32::to_radians) == motion.spin, motion.spin.map(f32::to_degrees));
        let table = self.placement(table, motion.start).unless_usual("spin", vector(spin), vector(Vec3::ZERO));
        let table = table.unless_usual("friction", number(collider.friction), number(Obstacle::USUAL_FRICTION));
        Some(table.optional("path", path(&motion.path)))
    }

    fn mesh(&self, file: &MeshFile) -> Table {
        Table::default()
            .with("mesh", quoted(&written_from(self.folder, &file.path)))
            .optional("node", file.node.as_deref().map(quoted))
            .unless_usual("up", name_of(file.up, &Up::NAMED), name_of(Up::default(), &Up::NAMED))
    }

    fn placement(&self, table: Table, placement: Transform) -> Table {
        let angles = <[f64; 3]>::from(placement.rotation.as_dquat().normalize().to_euler(EulerRot::XYZEx));
        let computed = Vec3::from(angles.map(|angle| ((angle.to_degrees() * 1e4).round() / 1e4) as f32));
        let rotation = self.degrees(|degrees| rotation_of(degrees) == placement.rotation, computed);
        table
            .unless_usual("position", vector(placement.translation), vector(Vec3::ZERO))
            .unless_usual("rotation", vector(rotation), vector(Vec3::ZERO))
            .unless_usual("scale", number(placement.scale.x), 1)
    }

    /// The angles as the file had them if they still hold, since the way back from radians changes the last bits.
    fn degrees(&self, still_hold: impl Fn(Vec3) -> bool, computed: Vec3) -> Vec3 {
        self.scene.written_angles.iter().copied().find(|&degrees| still_hold(degrees)).unwrap_or(computed)
    }
}

/// The nearest preset, and what differs from it.
fn fabric(fabric: Fabric) -> String {
    let values = |fabric: Fabric| {
        let Fabric { density, stretch, weft, shear, bending, damping, bending_damping, thickness, friction } = fabric;
        let keys =
            ["density", "stretch", "weft", "shear", "bending", "damping", "bending_damping", "thickness", "friction"];
        keys.into_iter().zip([density, stretch, weft, shear, bending, damping, bending_damping, thickness, friction])
    };
    let changes = |preset: Fabric| values(fabric).zip(values(preset)).filter(|(own, usual)| own != usual);
    let nearest = Fabric::PRESETS.into_iter().min_by_key(|(_, preset)| changes(*preset).count());
    let (name, preset) = nearest.unwrap_or(Fabric::PRESETS[0]);
    if fabric == preset {
        return quoted(name);
    }
    let table = Table::default().with("preset", quoted(name));
    changes(preset).fold(table, |table, ((key, value), _)| table.with(key, number(value))).inline()
}

/// `None` if there are none.
fn tables(tables: impl Iterator<Item = Table>) -> Option<String> {
    match &Vec::from_iter(tables.map(Table::inline))[..] {
        [] => None,
        [only] if only.len() < WIDTH => Some(list([only])),
        several => Some(format!("[\n  {},\n]", several.join(",\n  "))),
    }
}

fn pin(pin: &PinEntry) -> Table {
    selector(&pin.selector).optional("path", path(&pin.path))
}

fn region(RegionEntry { selector: chosen, region }: &RegionEntry) -> Table {
    selector(chosen)
        .optional("fabric", region.fabric.map(fabric))
        .optional("shrink", region.shrink.map(|shares| list(shares.map(number))))
        .optional("grain", region.grain.map(number))
}

fn selector(selector: &Selector) -> Table {
    match selector {
        Selector::Vertices(vertices) => Table::default().with("vertices", list(vertices)),
        Selector::Top(share) => Table::default().with("top", number(*share)),
        Selector::Box(low, high) => Table::default().with("box", list([low, high].map(|at| vector(to_vec3(*at))))),
        Selector::Label(kind, name) => Table::default().with(kind.key(), quoted(name)),
    }
}

fn path(path: &KeyedPath) -> Option<String> {
    let key =
        |&(time, offset): &(f64, Vec3)| list([number(time), number(offset.x), number(offset.y), number(offset.z)]);
    (!path.0.is_empty()).then(|| list(path.0.iter().map(key)))
}

fn name_of<T: PartialEq>(value: T, named: &[(&str, T)]) -> String {
    quoted(named.iter().find(|(_, other)| *other == value).map_or("", |(name, _)| name))
}

/// On one line, so that it survives any change of line ends. JSON's escapes are TOML's, which also wants one for DEL.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7F}', "\\u007f")
}

/// The shortest that reads back the same.
fn number<T: Copy + Display + LowerExp + Into<f64>>(value: T) -> String {
    match value.into().abs() {
        0.0 => "0".into(),
        9e-4..1e9 => value.to_string(),
        _ => format!("{value:e}"),
    }
}

/// Within what the reader takes, wherever the camera or a collider has been dragged.
fn vector(vector: Vec3) -> String {
    list(vector.to_array().map(|part| number(part.clamp(-LARGEST, LARGEST))))
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut lines: Vec<String> = Vec::new();
    for item in items.into_iter().map(|item| item.to_string()) {
        match lines.last_mut().filter(|line| line.len() + item.len() < WIDTH) {
            Some(line) => line.extend([", ", &item]),
            None => lines.push(item),
        }
    }
    if lines.len() > 1 { format!("[\n    {},\n  ]", lines.join(",\n    ")) } else { format!("[{}]", lines.concat()) }
}
