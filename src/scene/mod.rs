//! A scene: what its file says, checked and built, ready to be put in a world.
//!
//! `load` finds the file and `document` parses it. `schema` declares its keys, `read` makes a [`Scene`] of them, and
//! `write` goes the other way.

pub mod additions;
mod builtin;
mod cloth;
mod deformation;
mod document;
pub mod fans;
mod field;
pub mod files;
mod following;
mod hang;
mod headless;
mod jumps;
mod library;
mod load;
pub mod look;
mod looping;
pub mod mesh;
mod motion;
mod outline;
mod overrides;
pub mod picture;
mod point_cache;
mod posing;
mod read;
mod read_bodies;
mod sample;
mod schema;
mod seams;
mod selector;
mod solid_mesh;
mod spawn;
pub mod subdivision;
pub mod submeshes;
#[cfg(test)]
mod tests;
mod text;
mod torn;
mod warnings;
pub mod weight;
mod write;

use std::sync::Arc;

use bevy::prelude::*;

use crate::methods::describe;
use crate::plugin::{ClothBlade, ClothCollider, Wind};
use crate::sim::{ColliderMesh, FastestMode, Oscillator, Shape, SolverSettings, Substeps};
pub use builtin::{BUILT_IN, built_in};
pub use cloth::{ClothEntry, ClothRecipe, ClothSource, PinEntry};
pub use headless::Headless;
#[cfg(test)]
pub use load::load;
pub use load::{Attempt, load_if};
pub use mesh::{EXTENSIONS as MESH_EXTENSIONS, LabelKind, LoadedMesh, Up, likely_unit};
pub use motion::{EarlierPose, KeyedPath, Motion, SceneClock, ScenePlugin, go_to};
pub use outline::{Admit, Outline};
pub use picture::{LARGEST_SIDE, Picture};
pub use posing::Deforming;
pub use sample::{EXPLODING, Island, Sample, fastest};
pub use schema::{MAX_RATE, MAX_SECONDS, integrator_named};
pub use seams::{OpenSeam, open_seams};
pub use selector::Selector;
pub use spawn::{
    Arrival, ColliderNumber, Hooked, Part, SceneCollider, SceneEntity, colliders_in_order, spawn, spawn_collider,
    spawn_colliders, tick,
};
pub use text::printable;
pub use write::to_toml;

/// Bad input: where it is, and what is wrong with it.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct InputError {
    pub place: String,
    pub cause: String,
}

impl InputError {
    /// Both texts may quote the user's file, so control characters are kept from reaching the terminal.
    pub fn new(place: impl ToString, cause: impl ToString) -> Self {
        Self { place: printable(&place.to_string()), cause: printable(&cause.to_string()) }
    }
}

#[derive(Clone)]
pub struct Scene {
    /// As the user gave it: a built-in name or a path.
    pub name: String,
    pub seconds: f64,
    /// Seconds that are simulated before time 0.
    pub settle: f64,
    /// How many times a bake splits each face in four.
    pub subdivide: u32,
    /// Whether its clock starts again after `seconds`. No file says so.
    pub is_periodic: bool,
    pub gravity: Vec3,
    pub wind: Wind,
    pub solver: SolverChoice,
    pub variants: Vec<Variant>,
    pub camera: Option<Viewpoint>,
    /// Empty if there is a `spring`.
    pub cloths: Vec<ClothEntry>,
    pub spring: Option<Spring>,
    pub colliders: Vec<ColliderEntry>,
    pub blades: Vec<BladeEntry>,
    pub fans: Vec<fans::FanEntry>,
    /// Only in a scene that an output is written from: the cloths of every copy as they are torn or subdivided.
    pub remade: Vec<ClothEntry>,
    pub warnings: Vec<String>,
    /// Every file that was read or looked for: the scene file or the hung mesh, then meshes, buffers, materials and pictures.
    pub files: Vec<std::path::PathBuf>,
    /// Where each collider's mesh came from.
    pub collider_meshes: Vec<(ColliderMesh, Arc<LoadedMesh>)>,
    /// Each `rotation` and `spin` as the file gave it, in degrees. Saving reuses them, to avoid rounding.
    pub written_angles: Vec<Vec3>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SolverChoice {
    pub settings: SolverSettings,
    /// Steps a second.
    pub rate: f64,
}

/// A copy of the scene with its own solver.
#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    pub label: Option<String>,
    pub solver: SolverChoice,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    pub position: Vec3,
    pub target: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spring {
    pub oscillator: Oscillator,
    pub x0: f64,
    pub v0: f64,
}

/// A mesh as its author made it.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceMesh {
    pub shape: Shape,
    pub labels: mesh::Labels,
}

#[derive(Clone)]
pub struct ColliderEntry {
    pub collider: ClothCollider,
    pub motion: Motion,
    pub weight: Option<weight::Weight>,
}

#[derive(Clone)]
pub struct BladeEntry {
    pub blade: ClothBlade,
    pub path: KeyedPath,
}

impl SolverChoice {
    /// How many substeps a step takes.
    pub fn substeps(&self, mode: &FastestMode) -> u32 {
        match self.settings.substeps {
            Substeps::Exactly(count) => count,
            Substeps::Auto => mode.substeps(self.settings.integrator, self.rate.recip()).0,
        }
    }

    /// The length of one substep, s.
    pub fn substep(&self, mode: &FastestMode) -> f64 {
        (self.rate * f64::from(self.substeps(mode))).recip()
    }
}

impl Variant {
    /// The label, or else the method's title.
    pub fn title(&self) -> &str {
        self.label.as_deref().unwrap_or(describe(self.solver.settings.integrator).title)
    }
}

impl Spring {
    /// The amplitude with no damping, m. For a very weak spring, about how far the mass moves in a second.
    pub fn amplitude(&self) -> f64 {
        let omega = f64::from(self.oscillator.stiffness / self.oscillator.mass).sqrt();
        self.x0.hypot(self.v0 / omega.max(1.0))
    }

    /// The exact `(x, v)`.
    pub fn exact(&self, time: f64) -> (f64, f64) {
        self.oscillator.exact(self.x0, self.v0, time)
    }
}

impl Scene {
    /// The variants, or else the one plain copy. Those that would have the same title are numbered.
    pub fn copies(&self) -> Vec<Variant> {
        if self.variants.is_empty() {
            return vec![Variant { label: None, solver: self.solver }];
        }
        let distinct = |(number, variant): (usize, &Variant)| {
            let is_shared = self.variants.iter().filter(|other| other.title() == variant.title()).count() > 1;
            let label = if is_shared { Some(format!("{} #{number}", variant.title())) } else { variant.label.clone() };
            Variant { label, solver: variant.solver }
        };
        (1..).zip(&self.variants).map(distinct).collect()
    }

    /// One cloth of one copy.
    pub fn cloth_of(&self, Part { copy, cloth }: Part) -> Option<&ClothEntry> {
        self.remade.get(copy * self.cloths.len() + cloth).or(self.cloths.get(cloth))
    }

    /// The cloths of every copy, in the order of a frame's vertices.
    pub fn all_cloths(&self) -> impl Iterator<Item = (Part, &ClothEntry)> + Clone {
        let parts = (0..self.variants.len().max(1))
            .flat_map(|copy| (0..self.cloths.len()).map(move |cloth| Part { copy, cloth }));
        parts.filter_map(|part| Some((part, self.cloth_of(part)?)))
    }

    /// Side by side, a copy wears the colour of its method, in sRGB. A lone one keeps its own.
    pub fn copy_colour(&self, solver: &SolverChoice) -> Option<[u8; 3]> {
        (self.variants.len() > 1).then(|| describe(solver.settings.integrator).colour)
    }

    /// The box around the cloths as they start.
    pub fn bounds(&self) -> (Vec3, Vec3) {
        let boxes = self.cloths.iter().map(|cloth| cloth.bounds);
        boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
    }

    /// The colliders with mass, each with its number.
    pub fn weighted(&self) -> impl Iterator<Item = (usize, &ColliderEntry)> + Clone {
        self.colliders.iter().enumerate().filter(|(_, entry)| entry.weight.is_some())
    }

    /// The file that a collider's mesh was read from.
    pub fn source_of(&self, mesh: &ColliderMesh) -> Option<&LoadedMesh> {
        self.collider_meshes.iter().find(|(other, _)| other.has_triangles_of(mesh)).map(|(_, source)| &**source)
    }

    /// A collider's mesh as it was read, before any deformation.
    pub fn mesh_at_rest(&self, mesh: &ColliderMesh) -> Option<&ColliderMesh> {
        self.collider_meshes.iter().map(|(other, _)| other).find(|other| other.has_triangles_of(mesh))
    }

    /// How far from the simulation a copy is shown and exported, so that the copies stand in a row along X.
    pub fn copy_offset(&self, copy: usize) -> Vec3 {
        let (low, high) = self.bounds();
        let spacing = (high - low).x + 0.25 * (high - low).max_element();
        Vec3::X * spacing * (copy as f32 - (self.variants.len().max(1) - 1) as f32 / 2.0)
    }

    /// The number of fixed steps in a run.
    pub fn steps(&self) -> u64 {
        (self.seconds * self.solver.rate).round() as u64
    }
}
