//! Reads a mesh file, or one node of it, with its materials; or makes a mesh of a sewing pattern.

mod census;
mod gltf;
mod labels;
mod material;
mod mtl;
mod obj;
mod pattern;
mod polygon;
mod smoothing;
mod statement;
mod totals;

use std::path::PathBuf;

use super::files::{Files, extension};
use super::picture::PictureStore;
use super::text::{excerpt, folded, listed, nearest};
use super::{InputError, SourceMesh};
use crate::sim::{MAX_PARTICLES, Vector3};
use crate::units::brief;
pub use gltf::{Clip, ClipName};
pub use labels::{CHANNELS, LabelKind, Labels};
pub use material::{Material, Materials, Transparency, left_off};
pub use pattern::USUAL_CELL;
pub use smoothing::Smoothing;
use totals::totals;

pub const EXTENSIONS: [&str; 4] = ["obj", "gltf", "glb", "json"];
pub const LIMIT_MB: u64 = 500;
/// Enough for the most particles, with every face doubled.
const MAX_TRIANGLES: usize = 4 * MAX_PARTICLES;
/// No coordinate is larger, in the file's own units.
pub const FARTHEST: f32 = 1e6;
/// Few garments, flags or curtains are larger, m.
const LARGEST_GARMENT: f32 = 15.0;
const LARGEST_IN_CENTIMETRES: f32 = 100.0 * LARGEST_GARMENT;

/// The axis that points up in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Up {
    X,
    #[default]
    Y,
    Z,
}

/// What a scene file says about a mesh.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MeshFile {
    pub path: PathBuf,
    pub node: Option<String>,
    pub up: Up,
    pub clip: Option<String>,
    /// The nodes of a glTF that are left out of it, because they are cloth.
    pub garments: Vec<String>,
    /// The bits of a pattern's `cell`, which as a float could not be hashed.
    pub cell_bits: Option<u32>,
}

/// What a mesh is read for. Only a cloth needs materials, and only a collider needs smoothing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Cloth,
    Collider,
}

pub struct LoadedMesh {
    pub file: MeshFile,
    /// With +Y up.
    pub mesh: SourceMesh,
    pub materials: Materials,
    pub smoothing: Smoothing,
    /// Every part of the file that `node` may name, whichever was chosen.
    pub nodes: Vec<MeshNode>,
    /// Every clip of the file, and the one that was chosen.
    pub clips: Vec<ClipName>,
    pub clip: Option<Clip>,
    /// A pattern's seams, or a mesh's loose edges, which are not yet checked against its vertices.
    pub seams: Vec<NamedSeam>,
    pub warnings: Vec<String>,
}

#[derive(Clone)]
pub struct NamedSeam {
    /// For a message, after "the seam of".
    pub name: String,
    /// Pairs of source vertices.
    pub stitches: Vec<[u32; 2]>,
}

impl LoadedMesh {
    /// With nothing but its shape.
    fn bare(file: &MeshFile, mesh: SourceMesh) -> Self {
        let (materials, smoothing, nodes, clips, clip, seams, warnings) = Default::default();
        Self { file: file.clone(), mesh, materials, smoothing, nodes, clips, clip, seams, warnings }
    }
}

/// Blender marks seams as edges that have no face.
fn loose_edges(stitches: Vec<[u32; 2]>) -> Vec<NamedSeam> {
    Vec::from_iter((!stitches.is_empty()).then(|| NamedSeam { name: "its loose edges".into(), stitches }))
}

pub struct MeshNode {
    pub name: String,
    pub triangles: usize,
}

impl Up {
    pub const NAMED: [(&str, Self); 3] = [("y", Self::Y), ("z", Self::Z), ("x", Self::X)];

    /// Turns this axis to Y by swapping coordinates, which is exact.
    pub fn to_y(self, point: Vector3<f32>) -> Vector3<f32> {
        match self {
            Self::X => Vector3::new(0.0 - point.y, point.x, point.z),
            Self::Y => point,
            Self::Z => Vector3::new(point.x, point.z, 0.0 - point.y),
        }
    }
}

impl MeshFile {
    pub fn read(&self, role: Role, files: &Files, pictures: &mut PictureStore) -> Result<LoadedMesh, InputError> {
        let mut loaded = match extension(&self.path).as_str() {
            "obj" if self.clip.is_some() => {
                let cure = if role == Role::Cloth { "give its pins `follow`" } else { "animate it with a `cache`" };
                return Err(self.error(format!("an OBJ has no clips; {cure}")));
            }
            "obj" => {
                census::check_obj(&self.path).map_err(|cause| self.error(cause))?;
                obj::read(self, role, files, pictures)?
            }
            "gltf" | "glb" => gltf::read(self, role, files, pictures)?,
            "json" if role == Role::Cloth => pattern::read(self, files)?,
            _ if self.path.is_dir() => return Err(self.error("this is a folder, not a file")),
            _ => return Err(self.error("only .obj, .gltf and .glb meshes can be read; export this as one of them")),
        };
        loaded.mesh.shape = loaded.mesh.shape.map(|vertex| self.up.to_y(vertex));
        if self.is_pattern() {
            loaded.mesh.shape = loaded.mesh.shape.unwelded();
        }
        Ok(loaded)
    }

    pub fn is_pattern(&self) -> bool {
        extension(&self.path) == "json"
    }

    /// m
    pub fn cell(&self) -> Option<f32> {
        self.cell_bits.map(f32::from_bits)
    }

    fn error(&self, cause: impl ToString) -> InputError {
        InputError::new(self.path.display(), cause)
    }
}

/// Advice for a mesh that is `size` metres across at `scale`, if that is too large to be meant.
pub fn likely_unit(size: f32, scale: f32) -> Option<String> {
    let option = |unit: &str, factor: f32| {
        format!("{unit}, `scale = {}` makes it {} m", brief((scale * factor).into()), brief((size * factor).into()))
    };
    let options = match size {
        ..=LARGEST_GARMENT => return None,
        ..=250.0 => option("centimetres", 0.01),
        ..=LARGEST_IN_CENTIMETRES => format!("{}; if in {}", option("millimetres", 0.001), option("centimetres", 0.01)),
        _ => option("millimetres", 0.001),
    };
    Some(format!("this mesh is {} m across; if it is in {options}", brief(size.into())))
}

/// The one of `names` that `wanted` means: itself, or else one that differs only in case. The error lists `nodes`.
fn find_name<'a>(
    wanted: &str,
    names: impl Iterator<Item = &'a str> + Clone,
    nodes: &'a [MeshNode],
) -> Result<&'a str, String> {
    let plain = folded(wanted);
    let mut alike = names.clone().filter(|name| folded(name) == plain);
    let only_alike = alike.next().filter(|first| alike.all(|other| other == *first));
    names.clone().find(|name| *name == wanted).or(only_alike).ok_or_else(|| {
        let candidates = nodes.iter().map(|node| node.name.as_str());
        let guess = nearest(wanted, candidates.chain(names));
        let guess = guess.map_or(".".into(), |name| format!("; did you mean `{name}`?"));
        format!("there is no node named `{}`{guess} {}", excerpt(wanted), offer(nodes))
    })
}

/// The end of a message about `node`, which says what it may be.
fn offer(nodes: &[MeshNode]) -> String {
    match nodes {
        [] => "No part of this file has a name, so leave `node` out".into(),
        _ => format!("The file has: {}", listed(nodes.iter().map(|node| node.name.as_str()))),
    }
}

/// From names with their triangles; parts with the same name are one node.
fn nodes_of<'a>(parts: impl Iterator<Item = (&'a str, usize)>) -> Vec<MeshNode> {
    let named = totals(parts.filter(|&(name, triangles)| !name.is_empty() && triangles > 0));
    named.into_iter().map(|(name, triangles)| MeshNode { name: name.into(), triangles }).collect()
}

/// Refuses a mesh that is too large. Call it before allocating for that many.
fn check_size(vertices: usize, triangles: usize) -> Result<(), String> {
    let over = |limit: usize, things: &str| Err(format!("the mesh is over the limit of {limit} {things}; decimate it"));
    match () {
        () if vertices > MAX_PARTICLES => over(MAX_PARTICLES, "vertices"),
        () if triangles > MAX_TRIANGLES => over(MAX_TRIANGLES, "triangles"),
        () => Ok(()),
    }
}
