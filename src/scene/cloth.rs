//! One cloth of a scene: its recipe, and the model and pins built from that.

use std::collections::{BTreeSet, HashSet};
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::sync::Arc;

use bevy::prelude::*;

use super::{KeyedPath, LoadedMesh, Picture};
use crate::plugin::{Cloth, to_vec3, to_vector};
use crate::sim::contact::groups::Groups;
use crate::sim::shape::{Face, bounds};
use crate::sim::{ClothError, Model, Shape, Vector3};

/// A mesh as its author made it.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceMesh {
    pub shape: Shape,
    pub uvs: Vec<[f32; 2]>,
    /// For each face of the shape, its corners' indices into `uvs`.
    pub uv_faces: Vec<Option<Face>>,
}

#[derive(Clone)]
pub enum ClothSource {
    Grid { size: [f32; 2], particles: [u32; 2] },
    Mesh(Arc<LoadedMesh>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Selector {
    Vertices(Vec<u32>),
    /// This share of the cloth's height.
    Top(f32),
    /// The lowest and the highest corner.
    Box(Vector3<f32>, Vector3<f32>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct PinEntry {
    pub selector: Selector,
    pub path: KeyedPath,
}

/// What the file says about a cloth.
#[derive(Clone)]
pub struct ClothRecipe {
    pub source: ClothSource,
    pub placement: Transform,
    pub velocity: Vec3,
    pub cloth: Cloth,
    /// The file's `color`. See [`Self::dye`] for the one to draw.
    pub colour: Option<Srgba>,
    /// The file's `texture`, even if it could not be read.
    pub texture: Option<PathBuf>,
    /// What to draw on it: `texture`, or else the picture that its mesh brings.
    pub picture: Option<Picture>,
    pub pins: Vec<PinEntry>,
}

#[derive(Clone)]
pub struct ClothEntry {
    recipe: ClothRecipe,
    /// The source, placed in the world.
    pub mesh: Arc<SourceMesh>,
    pub model: Arc<Model>,
    /// The lowest and highest corner of the box around it at rest, leaving out stray vertices.
    pub bounds: (Vec3, Vec3),
    /// The source vertices that each pin selects.
    pub pinned: Vec<Vec<u32>>,
}

impl SourceMesh {
    pub fn placed(self, placement: Transform) -> Self {
        Self { shape: self.shape.map(|vertex| to_vector(placement.transform_point(to_vec3(vertex)))), ..self }
    }
}

impl ClothSource {
    pub const DEFAULT_SIZE: [f32; 2] = [1.0; 2];
    pub const DEFAULT_PARTICLES: [u32; 2] = [32; 2];
    pub const DEFAULT_GRID: Self = Self::Grid { size: Self::DEFAULT_SIZE, particles: Self::DEFAULT_PARTICLES };

    pub fn vertex_count(&self) -> u64 {
        match self {
            Self::Grid { particles: [across, along], .. } => u64::from(*across) * u64::from(*along),
            Self::Mesh(loaded) => loaded.mesh.shape.vertices().len() as u64,
        }
    }

    pub fn uv_count(&self) -> u64 {
        match self {
            Self::Grid { .. } => self.vertex_count(),
            Self::Mesh(loaded) => loaded.mesh.uvs.len() as u64,
        }
    }

    /// Of all its faces.
    pub fn corner_count(&self) -> u64 {
        match self {
            Self::Grid { particles, .. } => {
                4 * particles.iter().map(|n| u64::from(n.saturating_sub(1))).product::<u64>()
            }
            Self::Mesh(loaded) => loaded.mesh.shape.faces.iter().map(|face| face.corners().len() as u64).sum(),
        }
    }

    fn mesh(&self) -> Result<SourceMesh, ClothError> {
        match *self {
            Self::Mesh(ref loaded) => {
                let mesh = loaded.mesh.clone();
                Ok(SourceMesh { shape: mesh.shape.with_seams_closed(), ..mesh })
            }
            Self::Grid { size, particles } => {
                let shape = Shape::grid(size, particles)?;
                let uvs = shape
                    .vertices()
                    .iter()
                    .map(|vertex| [0.5 + vertex.x / size[0], 0.5 - vertex.z / size[1]])
                    .collect();
                Ok(SourceMesh { uv_faces: shape.faces.iter().copied().map(Some).collect(), uvs, shape })
            }
        }
    }
}

impl Selector {
    fn select(&self, cloth: &ClothEntry) -> Vec<u32> {
        let (vertices, model) = (cloth.mesh.shape.vertices(), &cloth.model);
        let (low, high) = (to_vector(cloth.bounds.0), to_vector(cloth.bounds.1));
        // A vertex meant to lie on the selector's edge must not be lost to rounding.
        let slack = 1e-6 * (high - low).norm() + 2.0 * f32::EPSILON * high.abs().sup(&low.abs()).max();
        let matching = |test: &dyn Fn(&Vector3<f32>) -> bool| {
            let is_used = |vertex: u32| (model.particle_of()[vertex as usize] as usize) < model.surface.used;
            (0..).zip(vertices).filter(|&(vertex, at)| is_used(vertex) && test(at)).map(|(vertex, _)| vertex).collect()
        };
        match self {
            Self::Vertices(indices) => indices.iter().copied().collect::<BTreeSet<_>>().into_iter().collect(),
            Self::Top(share) => matching(&|vertex| vertex.y >= high.y - share * (high.y - low.y) - slack),
            Self::Box(from, to) => matching(&|vertex| (vertex - from).min() >= -slack && (to - vertex).min() >= -slack),
        }
    }
}

impl ClothRecipe {
    pub fn build(self) -> Result<ClothEntry, ClothError> {
        let mesh = self.source.mesh()?.placed(self.placement);
        let model = Model::new(&mesh.shape)?;
        let ((low, high), pins) = (bounds(&model.rest_positions()[..model.surface.used]), self.pins.clone());
        let (mesh, model, bounds) = (Arc::new(mesh), Arc::new(model), (to_vec3(low), to_vec3(high)));
        let mut entry = ClothEntry { recipe: self, mesh, model, bounds, pinned: Vec::new() };
        entry.set_pins(pins);
        Ok(entry)
    }

    /// The colour to draw it in, or to tint its picture with: `color`, or else that of its mesh's own material.
    pub fn dye(&self) -> Option<Srgba> {
        match &self.source {
            ClothSource::Mesh(loaded) if self.texture.is_none() => self.colour.or(loaded.look.colour),
            _ => self.colour,
        }
    }
}

impl ClothEntry {
    /// Replaces the recipe's pins, and finds the vertices that they select.
    pub fn set_pins(&mut self, pins: Vec<PinEntry>) {
        self.pinned = pins.iter().map(|pin| pin.selector.select(self)).collect();
        self.recipe.pins = pins;
    }

    /// How many of its connected pieces have no pin, if any has one.
    pub fn loose_pieces(&self) -> usize {
        let (model, mut pieces) = (&self.model, Groups::default());
        pieces.reset(model.rest_positions().len());
        for &[a, b, c] in model.triangles() {
            _ = (pieces.join(a, b), pieces.join(a, c));
        }
        let pinned = self.pinned.iter().flatten().map(|&vertex| model.particle_of()[vertex as usize]);
        let held: HashSet<u32> = pinned.map(|particle| pieces.root(particle)).collect();
        let is_loose = |&particle: &u32| pieces.root(particle) == particle && !held.contains(&particle);
        if held.is_empty() { 0 } else { (0..model.surface.used as u32).filter(is_loose).count() }
    }

    /// The same cloth on a grid of `particles`; `None` for a mesh. Pins by index go to the nearest vertex.
    pub fn regridded(&self, particles: [u32; 2]) -> Option<Self> {
        let ClothSource::Grid { size, particles: old } = self.source else { return None };
        let rescale = |index: u32, axis: usize| {
            (index as f32 * (particles[axis] - 1) as f32 / (old[axis] - 1) as f32).round() as u32
        };
        let mut recipe = ClothRecipe { source: ClothSource::Grid { size, particles }, ..self.recipe.clone() };
        for pin in &mut recipe.pins {
            if let Selector::Vertices(vertices) = &mut pin.selector {
                vertices.iter_mut().for_each(|vertex| {
                    *vertex = rescale(*vertex % old[0], 0) + rescale(*vertex / old[0], 1) * particles[0]
                });
            }
        }
        recipe.build().ok()
    }
}

impl Deref for ClothEntry {
    type Target = ClothRecipe;
    fn deref(&self) -> &ClothRecipe {
        &self.recipe
    }
}

/// For what needs no rebuilding: the fabric and the looks.
impl DerefMut for ClothEntry {
    fn deref_mut(&mut self) -> &mut ClothRecipe {
        &mut self.recipe
    }
}
