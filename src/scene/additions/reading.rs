//! Reads a mesh for a scene that is running, as a scene file's `mesh` is read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::figure::bounds_in_file;
use crate::scene::document::Node;
use crate::scene::field::Field;
use crate::scene::files::extension;
use crate::scene::library::Library;
use crate::scene::mesh::{MeshFile, Role};
use crate::scene::read_bodies::Bodies;
use crate::scene::schema::{deserialize, quoted};
use crate::scene::warnings::Warnings;
use crate::scene::{ClothRecipe, ClothSource, InputError, LoadedMesh, Scene, Up};
use crate::sim::ColliderMesh;

/// What a unit of a mesh may be: its sign, its name, and its length in metres. All but the last may be guessed.
pub const UNITS: [(&str, &str, f32); 4] =
    [("m", "metres", 1.0), ("cm", "centimetres", 0.01), ("mm", "millimetres", 0.001), ("in", "inches", 0.0254)];
/// The longest side of most furniture and garments is near this, m.
const USUAL_SIZE: f32 = 1.2;
/// A mesh that no unit brings within these sizes, m, is scaled to the usual one.
const LIKELY_SIZES: std::ops::RangeInclusive<f32> = 0.1..=5.0;
/// A length under this share of a mesh's size counts as none.
const NEGLIGIBLE: f32 = 0.02;

pub(super) enum Body {
    Cloth(Box<ClothRecipe>),
    Collider(ColliderMesh),
}

/// A mesh that has been read, and has no place yet.
pub struct Import {
    pub(super) body: Body,
    pub(super) loaded: Arc<LoadedMesh>,
    pub(super) files: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

impl Import {
    /// All of a file, with the axis up that most likely is.
    pub fn guess(path: &Path, role: Role) -> Result<Self, InputError> {
        let as_it_is = Self::read(path, None, Up::Y, role)?;
        match likely_up(&as_it_is.loaded, role) {
            Up::Y => Ok(as_it_is),
            up => Self::read(path, None, up, role),
        }
    }

    pub fn read(path: &Path, node: Option<&str>, up: Up, role: Role) -> Result<Self, InputError> {
        let name = path.to_string_lossy();
        let node = node.map(|node| format!("node = {}", quoted(node))).unwrap_or_default();
        let up = format!("{up:?}").to_lowercase();
        let document = Node::parse_implied(&name, &format!("mesh = {}\nup = '{up}'\n{node}", quoted(&name)))?;
        let (mut scene, mut library, mut warnings) = (Scene::default(), Library::default(), Warnings::default());
        let (table, mut bodies) =
            (Field::root(&document), Bodies::new(&mut scene, Path::new(""), &mut library, &mut warnings));
        let read = if role == Role::Cloth {
            let recipe = bodies.recipe(deserialize(&table)?, &table, 0)?;
            let loaded = if let ClothSource::Mesh(it) = &recipe.source { Some(it.clone()) } else { None };
            loaded.map(|loaded| (Body::Cloth(Box::new(recipe)), loaded))
        } else {
            bodies.collider(deserialize(&table)?, &table, &[])?;
            scene.collider_meshes.pop().map(|(mesh, loaded)| (Body::Collider(mesh), loaded))
        };
        let (body, loaded) = read.ok_or_else(|| table.error("this is not a mesh"))?;
        Ok(Self { body, loaded, files: library.files.list(), warnings: warnings.into_list() })
    }

    pub fn file(&self) -> &MeshFile {
        &self.loaded.file
    }

    /// Metres in one of the file's units.
    pub fn likely_scale(&self) -> f32 {
        let (low, high) = bounds_in_file(&self.loaded);
        let size = (high - low).max_element();
        let misfit = |scale: &f32| (size * scale / USUAL_SIZE).ln().abs();
        let unit = UNITS[..3].iter().map(|&(.., metres)| metres).min_by(|a, b| misfit(a).total_cmp(&misfit(b)));
        unit.filter(|unit| LIKELY_SIZES.contains(&(size * unit))).unwrap_or((USUAL_SIZE / size).clamp(1e-6, 1e6))
    }
}

/// Flat cloth is laid level. Otherwise glTF has Y up, and an OBJ has Z up if it stands on Z = 0 and not on Y = 0.
fn likely_up(loaded: &LoadedMesh, role: Role) -> Up {
    let (low, high) = bounds_in_file(loaded);
    let (size, slack) = (high - low, NEGLIGIBLE * (high - low).max_element());
    if role == Role::Cloth && size.min_element() < slack && !loaded.file.is_pattern() {
        [Up::X, Up::Y, Up::Z][size.min_position()]
    } else if extension(&loaded.file.path) == "obj" && low.z.abs() < slack && low.y.abs() > slack {
        Up::Z
    } else {
        Up::Y
    }
}
