//! A cloth's rest data: its cells in material space, and the springs and bends that follow from them.

mod bends;
mod cell;
mod damage;
mod distances;
mod flat;
mod lines;
mod weave;

use std::sync::OnceLock;

use nalgebra::Vector3;

use super::contact::ColliderMesh;
use super::error::ClothError;
use super::fabric::Fabric;
use super::shape::{Region, Repairs, Shape, Surface};
use super::union_find::UnionFind;
pub(crate) use bends::{Bend, Bends, seam_hinges};
pub(crate) use cell::Cell;
use cell::CuttingPlan;
use damage::Damage;
pub use damage::{Blade, ParticleOrigin};
pub(crate) use damage::{Edit, FragmentCorner};
pub(crate) use lines::Thread;
pub(crate) use weave::{Weave, WovenTriangle};

/// A cloth at rest. It never changes, so share one between solvers with an `Arc`. A tear or a cut makes a new one.
#[derive(Clone, Debug)]
pub struct Model {
    /// In the starting pose.
    pub(crate) surface: Surface,
    pub(crate) cells: Vec<Cell>,
    /// Of each triangle.
    cell_of: Vec<u32>,
    pub(crate) regions: Vec<Region>,
    /// The area lumped on each particle, m². A stray has none.
    pub(crate) areas: Vec<f32>,
    /// Whether it has no creases at rest, whatever its starting pose.
    is_flat: bool,
    damage: Damage,
    /// Made when they are first needed, which they seldom are for a model that is being ripped.
    weave: OnceLock<Weave>,
    bends: OnceLock<Bends>,
}

impl Model {
    /// Repairs `shape` where needed and derives the springs from its faces.
    pub fn new(shape: &Shape) -> Result<Self, ClothError> {
        Self::on(Surface::new(shape)?, shape)
    }

    /// Its memory, but for a few short lists.
    pub(crate) fn heap_bytes(&self) -> usize {
        fn of<T>(list: &Vec<T>) -> usize {
            list.capacity() * size_of::<T>()
        }
        let Surface { points, particle_of, triangles, sources, .. } = &self.surface;
        let weave = self.weave.get().map_or(0, |weave| of(&weave.edges) + of(&weave.triangles));
        let bends = self.bends.get().map_or(0, |bends| of(&bends.creases) + of(&bends.flats) + of(&bends.straights));
        let surface = of(points) + of(particle_of) + of(triangles) + of(sources);
        surface + of(&self.cells) + of(&self.cell_of) + of(&self.areas) + weave + bends
    }

    /// The same, for one who has made the shape's surface already.
    pub(crate) fn on(surface: Surface, shape: &Shape) -> Result<Self, ClothError> {
        let plan = CuttingPlan::of(shape, &surface);
        let mut model = Self::from_plan(surface, &plan, shape.checked_regions()?);
        if let Some(scale) = shape.uv_scale {
            flat::cut_from_uvs(&mut model.cells, shape, &model.surface, scale);
            (model.areas, model.is_flat) = (lump(&model.cells, model.areas.len(), |_| 1.0), true);
        }
        Ok(model)
    }

    /// A model of `coarse`, each of whose triangles is cut like the nearest one of a fine shape.
    ///
    /// That comes with its surface, and with a search tree that was built from it.
    pub(crate) fn standing_in_for(
        (fine, fine_surface, search): (&Shape, &Surface, &ColliderMesh),
        coarse: &Shape,
    ) -> Result<Self, ClothError> {
        let (original, surface) = (CuttingPlan::of(fine, fine_surface), Surface::new(coarse)?);
        let cut_alike = |triangle: &[u32; 3]| {
            let centre = triangle.iter().map(|&corner| surface.points[corner as usize]).sum::<Vector3<f32>>() / 3.0;
            search.nearest_face(centre).map(|nearest| (original.tailorings[nearest], original.warps[nearest]))
        };
        let (tailorings, warps) =
            surface.triangles.iter().map(cut_alike).collect::<Option<_>>().ok_or(ClothError::NoFaces)?;
        let plan = CuttingPlan::new(&surface, tailorings, warps);
        Ok(Self::from_plan(surface, &plan, fine.checked_regions()?))
    }

    fn from_plan(surface: Surface, plan: &CuttingPlan, regions: &[Region]) -> Self {
        let (cells, cell_of) = plan.cells(&surface);
        let (areas, (damage, weave, bends)) = (lump(&cells, surface.points.len(), |_| 1.0), Default::default());
        Self { surface, cells, cell_of, regions: regions.to_vec(), areas, is_flat: false, damage, weave, bends }
    }

    /// The same model on another surface and other cells.
    fn with_parts(&self, surface: Surface, cells: Vec<Cell>, cell_of: Vec<u32>) -> Self {
        let (regions, areas, damage) = (self.regions.clone(), self.areas.clone(), self.damage.clone());
        Self {
            surface,
            cells,
            cell_of,
            regions,
            areas,
            damage,
            weave: OnceLock::new(),
            bends: OnceLock::new(),
            ..*self
        }
    }

    pub(crate) fn weave(&self) -> &Weave {
        self.weave.get_or_init(|| Weave::new(&self.cells, self.areas.len()))
    }

    pub(crate) fn bends(&self) -> &Bends {
        self.bends.get_or_init(|| Bends::new((&self.surface, self.is_flat), &self.cells, &self.cell_of))
    }

    /// The particles that are not strays.
    pub(crate) fn used_particles(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        (0..self.surface.used).chain(self.whole_count()..self.areas.len())
    }

    /// Groups the particles that triangles join.
    pub(crate) fn connected_parts(&self) -> UnionFind {
        let mut parts = UnionFind::new(self.areas.len());
        self.triangles().iter().for_each(|&[a, b, c]| _ = (parts.join(a, b), parts.join(a, c)));
        parts
    }

    /// Loose particles of unit area, for what is not cloth.
    pub(crate) fn from_points(points: Vec<Vector3<f32>>) -> Self {
        let used = points.len();
        let surface = Surface { points, used, particle_of: (0..used as u32).collect(), ..Surface::default() };
        let plan = CuttingPlan::new(&surface, Vec::new(), Vec::new());
        Self { areas: vec![1.0; used], ..Self::from_plan(surface, &plan, &[]) }
    }

    /// A surface that is only drawn, and so needs no fabric or grain.
    pub(crate) fn to_draw(surface: Surface) -> Self {
        let count = surface.triangles.len();
        let plan = CuttingPlan::new(&surface, vec![Default::default(); count], vec![Default::default(); count]);
        Self::from_plan(surface, &plan, &[])
    }

    /// Each particle's position in the shape: the state to start from. It is at rest there unless a region shrinks, or
    /// the shape has a [`uv_scale`](Shape::with_uv_scale).
    pub fn rest_positions(&self) -> &[Vector3<f32>] {
        &self.surface.points
    }

    /// For each of the shape's vertices, the index of its particle. Twins along a seam share one.
    ///
    /// Each particle that a tear or a cut has added counts as one more vertex, after the shape's own.
    pub fn particle_of(&self) -> &[u32] {
        &self.surface.particle_of
    }

    /// The surface as triangles of particles, wound to agree with their neighbours.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.surface.triangles
    }

    /// The area of the shape, m².
    pub fn area(&self) -> f32 {
        self.areas.iter().copied().map(f64::from).sum::<f64>() as f32
    }

    /// What had to be changed in the shape.
    pub fn repairs(&self) -> Repairs {
        self.surface.repairs
    }

    pub(crate) fn shrinks(&self) -> bool {
        self.regions.iter().any(|region| region.shrink.is_some())
    }

    /// The fabric of a region, or else the cloth's `own`.
    pub(crate) fn fabric<'a>(&'a self, region: Option<u32>, own: &'a Fabric) -> &'a Fabric {
        region.and_then(|region| self.regions[region as usize].fabric.as_ref()).unwrap_or(own)
    }

    /// A property of the fabric at each particle: its mean over the cells there, by area.
    pub(crate) fn by_particle(&self, own: &Fabric, property: impl Fn(&Fabric) -> f32) -> Vec<f32> {
        if self.regions.is_empty() {
            return vec![property(own); self.areas.len()];
        }
        let sums = lump(&self.cells, self.areas.len(), |cell| property(self.fabric(cell.fabric, own)));
        sums.into_iter().zip(&self.areas).map(|(sum, area)| sum / area.max(f32::MIN_POSITIVE)).collect()
    }

    /// Of each particle, kg.
    pub(crate) fn masses(&self, own: &Fabric) -> Vec<f32> {
        let densities = self.by_particle(own, |fabric| fabric.density);
        densities.into_iter().zip(&self.areas).map(|(density, area)| density * area).collect()
    }

    /// Every pair of particles that a spring or a bend couples.
    pub(crate) fn coupled_pairs(&self) -> impl Iterator<Item = [u32; 2]> + Clone {
        self.cells.iter().flat_map(Cell::pairs).chain(self.bends().tips())
    }

    /// The sides of the cells. One that two cells share comes twice.
    pub(crate) fn sides(&self) -> impl Iterator<Item = [u32; 2]> + Clone {
        self.cells.iter().flat_map(Cell::sides)
    }
}

/// Shares each cell's `per_area` times its area equally among its corners.
fn lump(cells: &[Cell], particles: usize, per_area: impl Fn(&Cell) -> f32) -> Vec<f32> {
    let mut sums = vec![0.0; particles];
    for cell in cells {
        let share = per_area(cell) * cell.area / cell.corners().len() as f32;
        cell.corners().iter().for_each(|&corner| sums[corner as usize] += share);
    }
    sums
}
