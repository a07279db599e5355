//! One cloth of a scene: its recipe, and the model and pins built from that.

use std::collections::HashSet;
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::sync::Arc;

use bevy::prelude::*;

use super::deformation::Deformation;
use super::look::Looks;
use super::mesh::{Labels, MeshFile};
use super::selector::bounds_of;
use super::{KeyedPath, LoadedMesh, Selector, SourceMesh};
use crate::plugin::{Backstop, Cloth, ClothShape, to_vec3, to_vector};
use crate::sim::shape::{Surface, mid_surface};
use crate::sim::{ClothError, Model, Pressure, Region, Shape};

#[derive(Clone)]
pub enum ClothSource {
    Grid { size: [f32; 2], particles: [u32; 2] },
    Mesh(Arc<LoadedMesh>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct RegionEntry {
    pub selector: Selector,
    pub region: Region,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PinEntry {
    pub selector: Selector,
    pub path: KeyedPath,
    /// The number of the collider that carries it.
    pub follow: Option<u32>,
}

impl PinEntry {
    pub fn new(selector: Selector) -> Self {
        Self { selector, path: KeyedPath::default(), follow: None }
    }
}

/// Two rows of source vertices that are sewn together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StitchEntry {
    pub vertices: Vec<u32>,
    pub to: Vec<u32>,
    /// The number of the cloth that `to` is in, if that is another.
    pub cloth: Option<u32>,
}

/// A number that may differ from vertex to vertex.
#[derive(Clone, Debug, PartialEq)]
pub struct Painted {
    pub value: f32,
    /// The channel of the vertex colours that multiplies it.
    pub paint: Option<String>,
}

/// The coarse cloth that is simulated in place of the source.
#[derive(Clone)]
pub enum Proxy {
    Particles(u32),
    /// The file, and its shape placed as the cloth is.
    Mesh(MeshFile, ClothShape),
}

/// What the file says about a cloth.
#[derive(Clone)]
pub struct ClothRecipe {
    pub source: ClothSource,
    pub placement: Transform,
    pub velocity: Vec3,
    pub cloth: Cloth,
    /// The file's `color`.
    pub colour: Option<Srgba>,
    /// The file's `texture`, even if it could not be read.
    pub texture: Option<PathBuf>,
    pub looks: Looks,
    pub regions: Vec<RegionEntry>,
    pub pins: Vec<PinEntry>,
    /// Whether the loose edges of its mesh are stitches.
    pub sews: bool,
    pub stitches: Vec<StitchEntry>,
    pub pressure: Pressure,
    pub proxy: Option<Proxy>,
    /// Of the cloth's entity, which its pins and limits go with.
    pub path: KeyedPath,
    /// How much of that motion the cloth feels, from 0 to 1.
    pub motion_share: f32,
    /// m
    pub max_distance: Option<Painted>,
    pub backstop: Option<Backstop>,
    /// Hz
    pub pull: Option<Painted>,
}

#[derive(Clone)]
pub struct ClothEntry {
    recipe: ClothRecipe,
    /// The source, placed in the world.
    pub mesh: Arc<SourceMesh>,
    /// Of the source, even if a proxy is simulated in its place.
    pub model: Arc<Model>,
    /// The lowest and highest corner of the box around it at rest, leaving out stray vertices.
    pub bounds: (Vec3, Vec3),
    /// How many faces each region selects.
    pub region_sizes: Vec<usize>,
    /// How many vertices each pin selects.
    pub pin_sizes: Vec<usize>,
    /// The source vertices that each pin holds. A vertex that several pins select is held by the last.
    pub pinned: Vec<Vec<u32>>,
    /// Whether some part of it is closed, once the scene's seams are.
    pub holds_air: bool,
}

impl ClothSource {
    pub fn vertex_count(&self) -> u64 {
        match self {
            Self::Grid { particles: [across, along], .. } => u64::from(*across) * u64::from(*along),
            Self::Mesh(loaded) => loaded.mesh.shape.vertices().len() as u64,
        }
    }

    pub fn uv_count(&self) -> u64 {
        match self {
            Self::Grid { .. } => self.vertex_count(),
            Self::Mesh(loaded) => loaded.mesh.shape.uvs.len() as u64,
        }
    }

    /// The number of corners, summed over its faces.
    pub fn corner_count(&self) -> u64 {
        match self {
            Self::Grid { particles, .. } => {
                4 * particles.iter().map(|n| u64::from(n.saturating_sub(1))).product::<u64>()
            }
            Self::Mesh(loaded) => loaded.mesh.shape.faces.iter().map(|face| face.corners().len() as u64).sum(),
        }
    }

    pub fn loaded(&self) -> Option<&LoadedMesh> {
        if let Self::Mesh(loaded) = self { Some(loaded) } else { None }
    }

    pub fn deformation(&self) -> Option<Deformation> {
        if let Self::Mesh(loaded) = self { Deformation::of_clip(loaded) } else { None }
    }

    /// A grid has none.
    pub fn labels(&self) -> Option<&Labels> {
        self.loaded().map(|loaded| &loaded.mesh.labels)
    }

    fn shape(&self) -> Result<Shape, ClothError> {
        match *self {
            Self::Mesh(ref loaded) => Ok(loaded.mesh.shape.clone().with_seams_closed()),
            Self::Grid { size, particles } => Shape::grid(size, particles),
        }
    }
}

impl ClothRecipe {
    pub fn build(self) -> Result<ClothEntry, ClothError> {
        let mut shape = self.source.shape()?.with_grain(self.cloth.grain).placed(
            |vertex| to_vector(self.placement.transform_point(to_vec3(vertex))),
            |axis| to_vector(self.placement.rotation * to_vec3(axis)),
        );
        shape.uv_scale = self.cloth.uv_scale.map(|metres| metres * self.placement.scale.x);
        let surface = Surface::new(&shape)?;
        let mut mesh = SourceMesh { shape, labels: self.source.labels().cloned().unwrap_or_default() };
        let mut region_sizes = Vec::new();
        for RegionEntry { selector, region } in &self.regions {
            let faces = selector.faces(&mesh, &surface);
            mesh.shape.add_region(*region, &faces);
            region_sizes.push(faces.len());
        }
        let (bounds, pins) = (bounds_of(&surface), self.pins.clone());
        let (model, mesh) = (Arc::new(Model::on(surface, &mesh.shape)?), Arc::new(mesh));
        let mut entry = ClothEntry {
            recipe: self,
            mesh,
            model,
            bounds,
            region_sizes,
            pin_sizes: Vec::new(),
            pinned: Vec::new(),
            holds_air: false,
        };
        entry.set_pins(pins);
        Ok(entry)
    }
}

impl ClothEntry {
    /// If it is solidified, the one sheet that is simulated.
    pub fn middle_sheet(&self) -> Option<Shape> {
        (self.pressure.pascals == 0.0).then(|| mid_surface(&self.mesh.shape, &self.model.surface))?
    }

    /// Whether a collider or a clip carries the pin, so that the scene itself shows what holds the cloth.
    pub fn is_hooked(&self, pin: &PinEntry) -> bool {
        pin.follow.is_some() || self.source.loaded().is_some_and(|loaded| loaded.clip.is_some())
    }

    /// How many particles its proxy is to have. `None` if the source itself is simulated.
    pub fn proxy_particles(&self) -> Option<usize> {
        match self.proxy.as_ref()? {
            Proxy::Particles(most) => Some(*most as usize).filter(|&most| most < self.model.surface.used),
            Proxy::Mesh(_, shape) => Some(shape.model.surface.used),
        }
    }

    /// Replaces the recipe's pins, and finds the vertices that they select.
    pub fn set_pins(&mut self, pins: Vec<PinEntry>) {
        let mut is_held = vec![false; self.mesh.shape.vertices().len()];
        let hold = |pin: &PinEntry| {
            let selected = pin.selector.vertices(&self.mesh, &self.model.surface);
            let own =
                selected.iter().copied().filter(|&vertex| !std::mem::replace(&mut is_held[vertex as usize], true));
            (selected.len(), own.collect())
        };
        (self.pin_sizes, self.pinned) = pins.iter().rev().map(hold).collect();
        self.pin_sizes.reverse();
        self.pinned.reverse();
        self.recipe.pins = pins;
    }

    /// How many of its connected pieces have no pin. Zero for a cloth with no pins at all, which is meant to fall.
    pub fn loose_pieces(&self) -> usize {
        let (model, mut pieces) = (&self.model, self.model.connected_parts());
        let pinned = self.pinned.iter().flatten().map(|&vertex| model.particle_of()[vertex as usize]);
        let held: HashSet<u32> = pinned.map(|particle| pieces.root(particle)).collect();
        let is_loose = |&particle: &u32| pieces.root(particle) == particle && !held.contains(&particle);
        if held.is_empty() { 0 } else { (0..model.surface.used as u32).filter(is_loose).count() }
    }

    /// The same cloth on a grid of `particles`; `None` for a mesh. Pins and regions that list vertices stay where they were.
    pub fn regridded(&self, particles: [u32; 2]) -> Option<Self> {
        let ClothSource::Grid { size, particles: old } = self.source else { return None };
        let on_grid = |vertex: u32, from: [u32; 2], to: [u32; 2], round: fn(f32) -> f32| {
            let rescale =
                |index: u32, axis: usize| round(index as f32 * (to[axis] - 1) as f32 / (from[axis] - 1) as f32) as u32;
            rescale(vertex % from[0], 0) + rescale(vertex / from[0], 1) * to[0]
        };
        let mut recipe = ClothRecipe { source: ClothSource::Grid { size, particles }, ..self.recipe.clone() };
        for pin in &mut recipe.pins {
            if let Selector::Vertices(vertices) = &mut pin.selector {
                vertices.iter_mut().for_each(|vertex| *vertex = on_grid(*vertex, old, particles, f32::round));
            }
        }
        for region in &mut recipe.regions {
            if let Selector::Vertices(vertices) = &mut region.selector {
                let listed: HashSet<u32> = vertices.drain(..).collect();
                vertices.extend((0..particles[0] * particles[1]).filter(|&vertex| {
                    [f32::floor, f32::ceil]
                        .into_iter()
                        .all(|round| listed.contains(&on_grid(vertex, particles, old, round)))
                }));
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

/// Only for changes that need no new model, such as the fabric and the looks.
impl DerefMut for ClothEntry {
    fn deref_mut(&mut self) -> &mut ClothRecipe {
        &mut self.recipe
    }
}
