//! One cloth of a scene: its recipe, and the model and pins built from that.

use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::sync::Arc;

use bevy::prelude::*;

use super::Path;
use crate::plugin::{Cloth, to_vec3, to_vector};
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
    Mesh(Arc<SourceMesh>),
}

#[derive(Clone)]
pub enum Selector {
    Vertices(Vec<u32>),
    /// This share of the cloth's height.
    Top(f32),
    /// The lowest and the highest corner.
    Box(Vector3<f32>, Vector3<f32>),
}

#[derive(Clone)]
pub struct PinEntry {
    pub selector: Selector,
    pub path: Path,
}

/// What the file says about a cloth.
#[derive(Clone)]
pub struct ClothRecipe {
    pub source: ClothSource,
    pub placement: Transform,
    pub velocity: Vec3,
    pub cloth: Cloth,
    pub colour: Option<Srgba>,
    pub texture: Option<PathBuf>,
    pub pins: Vec<PinEntry>,
}

#[derive(Clone)]
pub struct ClothEntry {
    recipe: ClothRecipe,
    /// The source, placed in the world.
    pub mesh: Arc<SourceMesh>,
    pub model: Arc<Model>,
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
            Self::Mesh(mesh) => mesh.shape.vertices().len() as u64,
        }
    }

    fn mesh(&self) -> Result<SourceMesh, ClothError> {
        match *self {
            Self::Mesh(ref mesh) => Ok(SourceMesh::clone(mesh)),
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
    fn select(&self, vertices: &[Vector3<f32>], model: &Model) -> Vec<u32> {
        let (low, high) = bounds(&model.rest_positions()[..model.surface.used]);
        // A vertex meant to lie on the selector's edge must not be lost to rounding.
        let slack = 1e-6 * (high - low).norm() + 2.0 * f32::EPSILON * high.abs().sup(&low.abs()).max();
        let matching = |test: &dyn Fn(&Vector3<f32>) -> bool| {
            let is_used = |vertex: u32| (model.particle_of()[vertex as usize] as usize) < model.surface.used;
            (0..).zip(vertices).filter(|&(vertex, at)| is_used(vertex) && test(at)).map(|(vertex, _)| vertex).collect()
        };
        match self {
            Self::Vertices(indices) => {
                indices.iter().copied().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
            }
            Self::Top(share) => matching(&|vertex| vertex.y >= high.y - share * (high.y - low.y) - slack),
            Self::Box(from, to) => matching(&|vertex| (vertex - from).min() >= -slack && (to - vertex).min() >= -slack),
        }
    }
}

impl ClothRecipe {
    pub fn build(self) -> Result<ClothEntry, ClothError> {
        let mesh = self.source.mesh()?.placed(self.placement);
        let model = Model::new(&mesh.shape)?;
        let pinned = self.pins.iter().map(|pin| pin.selector.select(mesh.shape.vertices(), &model)).collect();
        Ok(ClothEntry { recipe: self, mesh: Arc::new(mesh), model: Arc::new(model), pinned })
    }
}

impl ClothEntry {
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
