//! The scene file's cloths and colliders.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy::prelude::*;

use super::ColliderEntry;
use super::cloth::{ClothEntry, ClothRecipe, ClothSource, PinEntry, Selector, SourceMesh};
use super::fields::{Field, Read};
use super::load::read_mesh;
use super::motion::{Motion, Path as KeyedPath};
use crate::plugin::{Cloth, ClothCollider, to_vector};
use crate::sim::{ClothError, ColliderMesh, ColliderShape, Fabric, MAX_PARTICLES, Obstacle};

const PLACEMENT_KEYS: [&str; 4] = ["position", "rotation", "scale", "up"];
const CLOTH_KEYS: [&str; 8] = ["grid", "mesh", "color", "texture", "velocity", "fabric", "self_collision", "pins"];
const SHAPE_KEYS: [&str; 5] = ["plane", "sphere", "capsule", "box", "mesh"];
const MAX_PINS: usize = 10_000;

/// Reads bodies one after another, and keeps what they have in common.
pub struct Bodies<'a> {
    folder: &'a Path,
    copies: u64,
    particles: u64,
    pub warnings: Vec<String>,
    pub files: Vec<PathBuf>,
}

impl<'a> Bodies<'a> {
    pub fn new(folder: &'a Path, copies: usize) -> Self {
        Self { folder, copies: copies as u64, particles: 0, warnings: Vec::new(), files: Vec::new() }
    }

    pub fn cloth(&mut self, table: &Field) -> Read<ClothEntry> {
        table.allow(&[&CLOTH_KEYS[..], &PLACEMENT_KEYS].concat())?;
        let (source, source_field) = match table.one_of(&["grid", "mesh"])? {
            Some(("mesh", field)) => (ClothSource::Mesh(self.mesh(&field, table)?), field),
            Some((_, field)) => (grid(&field)?, field),
            None => (ClothSource::DEFAULT_GRID, table.clone()),
        };
        self.particles = self.particles.saturating_add(source.vertex_count().saturating_mul(self.copies));
        if self.particles > MAX_PARTICLES as u64 {
            return Err(source_field.refusal(ClothError::TooManyParticles(self.particles)));
        }
        let recipe = ClothRecipe {
            placement: placement(table)?,
            velocity: table.optional("velocity", Field::vec3)?.unwrap_or_default(),
            cloth: Cloth {
                fabric: table.optional("fabric", fabric)?.unwrap_or_default(),
                self_collision: table.optional("self_collision", Field::flag)?.unwrap_or_default(),
            },
            colour: table.optional("color", colour)?,
            texture: table.optional("texture", |field| self.texture(field, &source))?.flatten(),
            pins: table.tables("pins", MAX_PINS, |pin_table| pin(pin_table, source.vertex_count()))?,
            source,
        };
        let entry = recipe.build().map_err(|error| source_field.refusal(error))?;
        let pin_tables = table.tables("pins", MAX_PINS, |pin_table| Ok(pin_table.clone()))?;
        for (pin_table, vertices) in pin_tables.iter().zip(&entry.pinned) {
            if vertices.is_empty() || vertices.len() == entry.mesh.shape.vertices().len() {
                let which = if vertices.is_empty() { "no" } else { "every" };
                self.warnings.push(pin_table.error(format!("this pin selects {which} vertex")).to_string());
            }
        }
        Ok(entry)
    }

    pub fn collider(&mut self, table: &Field) -> Read<ColliderEntry> {
        table.allow(&[&SHAPE_KEYS[..], &PLACEMENT_KEYS, &["spin", "friction", "path"]].concat())?;
        let Some((kind, field)) = table.one_of(&SHAPE_KEYS)? else {
            return Err(table.error(format!("a collider needs one of: {}", SHAPE_KEYS.join(", "))));
        };
        let length = |field: &Field| Ok(field.within(1e-4, 1e4)? as f32);
        let measure = |key: &str, default: f32| Ok(field.optional(key, length)?.unwrap_or(default));
        let shape = match kind {
            "plane" => field.allow(&[]).map(|()| ColliderShape::Plane)?,
            "sphere" => {
                field.allow(&["radius"]).and_then(|()| Ok(ColliderShape::Sphere { radius: measure("radius", 0.3)? }))?
            }
            "capsule" => {
                field.allow(&["radius", "length"])?;
                let length = field.optional("length", |field| field.within(0.0, 1e4))?.unwrap_or(0.5) as f32;
                ColliderShape::Capsule { radius: measure("radius", 0.1)?, length }
            }
            "box" => {
                field.allow(&["size"])?;
                ColliderShape::Box {
                    size: field.optional("size", |size| size.array(length))?.unwrap_or([0.5; 3]).into(),
                }
            }
            _ => {
                let source = self.mesh(&field, table)?;
                ColliderShape::Mesh(ColliderMesh::new(&source.shape).map_err(|error| field.refusal(error))?)
            }
        };
        let friction = table.optional("friction", |field| field.within(0.0, 10.0))?;
        let friction = friction.map_or(Obstacle::USUAL_FRICTION, |friction| friction as f32);
        let motion = Motion {
            start: placement(table)?,
            spin: table.optional("spin", Field::vec3)?.unwrap_or_default().map(f32::to_radians),
            path: table.optional("path", path)?.unwrap_or_default(),
        };
        Ok(ColliderEntry { collider: ClothCollider { shape, friction }, motion })
    }

    fn file(&self, field: &Field) -> Read<PathBuf> {
        let path = PathBuf::from(field.text()?.replace('\\', "/"));
        Ok(if field.is_argument() { path } else { self.folder.join(path) })
    }

    /// The mesh that `field` names, turned so that the `up` of `table` is +Y.
    fn mesh(&mut self, field: &Field, table: &Field) -> Read<Arc<SourceMesh>> {
        let axes = [
            ("y", Quat::IDENTITY),
            ("z", Quat::from_rotation_arc(Vec3::Z, Vec3::Y)),
            ("x", Quat::from_rotation_arc(Vec3::X, Vec3::Y)),
        ];
        let upright = table.optional("up", |field| field.choice(axes.into_iter()))?.unwrap_or_default();
        let path = self.file(field)?;
        let mesh = read_mesh(&path).map_err(|error| field.error(error))?;
        self.files.push(path);
        Ok(Arc::new(mesh.placed(Transform::from_rotation(upright))))
    }

    /// A picture changes no result, so a bad one is only a warning.
    fn texture(&mut self, field: &Field, source: &ClothSource) -> Read<Option<PathBuf>> {
        let (path, mut start) = (self.file(field)?, [0; 4]);
        let fault =
            match std::fs::File::open(&path).and_then(|mut file| std::io::Read::read_exact(&mut file, &mut start)) {
                Err(error) if error.kind() != std::io::ErrorKind::UnexpectedEof => format!("cannot be read: {error}"),
                _ if !matches!(start, [0x89, b'P', b'N', b'G'] | [0xFF, 0xD8, ..]) => "is not a PNG or a JPEG".into(),
                _ if matches!(source, ClothSource::Mesh(mesh) if mesh.uvs.is_empty()) => {
                    "needs UVs, and the mesh has none".into()
                }
                _ => return Ok(Some(path)),
            };
        self.warnings.push(field.error(format!("{} {fault}; it is left off", path.display())).to_string());
        Ok(None)
    }
}

fn placement(table: &Field) -> Read<Transform> {
    if let (Some(up), None) = (table.get("up"), table.get("mesh")) {
        return Err(up.error("this applies only to a `mesh`; use `rotation`"));
    }
    let angles = table.optional("rotation", Field::vec3)?.unwrap_or_default().map(f32::to_radians);
    Ok(Transform {
        translation: table.optional("position", Field::vec3)?.unwrap_or_default(),
        rotation: Quat::from_euler(EulerRot::XYZEx, angles.x, angles.y, angles.z),
        scale: Vec3::splat(table.optional("scale", |field| field.within(1e-6, 1e6))?.unwrap_or(1.0) as f32),
    })
}

fn grid(table: &Field) -> Read<ClothSource> {
    table.allow(&["size", "particles"])?;
    Ok(ClothSource::Grid {
        size: table.optional("size", |field| field.array(Field::number))?.unwrap_or(ClothSource::DEFAULT_SIZE),
        particles: table
            .optional("particles", |field| field.array(Field::whole))?
            .unwrap_or(ClothSource::DEFAULT_PARTICLES),
    })
}

fn fabric(field: &Field) -> Read<Fabric> {
    let preset = |field: &Field| field.choice(Fabric::PRESETS.into_iter());
    if field.text().is_ok() {
        return preset(field);
    }
    field.allow(&["preset", "density", "stretch", "shear", "bending", "damping", "thickness", "friction"])?;
    let mut fabric = field.optional("preset", preset)?.unwrap_or_default();
    field.update("density", &mut fabric.density, Field::number)?;
    field.update("stretch", &mut fabric.stretch, Field::number)?;
    field.update("shear", &mut fabric.shear, Field::number)?;
    field.update("bending", &mut fabric.bending, Field::number)?;
    field.update("damping", &mut fabric.damping, Field::number)?;
    field.update("thickness", &mut fabric.thickness, Field::number)?;
    field.update("friction", &mut fabric.friction, Field::number)?;
    fabric.validate().map(|()| fabric).map_err(|error| field.refusal(error))
}

fn colour(field: &Field) -> Read<Srgba> {
    let text = field.text()?.trim();
    let is_hex = text.trim_start_matches('#').bytes().all(|digit| digit.is_ascii_hexdigit());
    Srgba::hex(text).ok().filter(|_| is_hex).ok_or_else(|| field.error("expected a colour such as \"#b03030\""))
}

fn pin(table: &Field, vertex_count: u64) -> Read<PinEntry> {
    table.allow(&["vertices", "top", "box", "path"])?;
    let vertex = |field: &Field| match field.whole()? {
        index if u64::from(index) < vertex_count => Ok(index),
        index => Err(field.refusal(ClothError::NoSuchVertex { index: index as usize, count: vertex_count as usize })),
    };
    let selector = match table.one_of(&["vertices", "top", "box"])? {
        Some(("vertices", field)) => Selector::Vertices(field.list()?.iter().map(vertex).collect::<Read<_>>()?),
        Some(("top", field)) => Selector::Top(field.within(0.0, 1.0)? as f32),
        Some((_, field)) => {
            field.array(Field::vec3).map(|[a, b]| Selector::Box(to_vector(a.min(b)), to_vector(a.max(b))))?
        }
        None => return Err(table.error("a pin needs one of: vertices, top, box")),
    };
    Ok(PinEntry { selector, path: table.optional("path", path)?.unwrap_or_default() })
}

fn path(field: &Field) -> Read<KeyedPath> {
    let mut keys: Vec<(f64, Vec3)> = Vec::new();
    for key in field.list()? {
        let [time, x, y, z] = key.array(|part| part.within(-1e5, 1e5))?;
        if time < keys.last().map_or(0.0, |&(earlier, _)| earlier) {
            return Err(key.error("each entry is [time, dx, dy, dz], and the times must not go down or start below 0"));
        }
        keys.push((time, Vec3::new(x as f32, y as f32, z as f32)));
    }
    Ok(KeyedPath(keys.into()))
}
