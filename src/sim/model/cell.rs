//! Material space: each quad and triangle as it was cut from its fabric, apart from any pose.

use nalgebra::{Matrix3, Vector3};

use crate::sim::shape::{
    Face, Quad, Shape, Surface, Tailoring, Warp, align_with_quads, area_vector, quads_of, warps_of,
};

/// A quad or a triangle at rest.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    /// Particles.
    pub face: Face,
    /// Each corner along the weft, along the warp, and above the cell's plane, m. Only a twisted quad's are above it.
    pub rest: [Vector3<f32>; 4],
    /// Before any shrinking, which keeps the mass, m².
    pub area: f32,
    /// The region whose fabric it has, if not the cloth's own.
    pub fabric: Option<u32>,
    /// Whether it is a quad with its threads along its sides.
    pub has_edge_springs: bool,
}

/// How each triangle of a surface is to be cut.
pub struct CuttingPlan {
    pub tailorings: Vec<Tailoring>,
    /// Before the grain turns them.
    pub warps: Vec<Warp>,
    quads: Vec<Quad>,
}

impl CuttingPlan {
    pub fn new(surface: &Surface, tailorings: Vec<Tailoring>, mut warps: Vec<Warp>) -> Self {
        let quads = quads_of(surface, |a, b| tailorings[a] == tailorings[b]);
        align_with_quads(surface, &quads, &mut warps);
        Self { tailorings, warps, quads }
    }

    /// For the `surface` of `shape`.
    pub fn of(shape: &Shape, surface: &Surface) -> Self {
        let tailorings = surface.sources.iter().map(|&(face, _)| shape.tailoring_of(face)).collect();
        let mut plan = Self::new(surface, tailorings, warps_of(shape, surface));
        // Two triangles that look like a quad may be from different panels.
        plan.quads.retain(|_| shape.uv_scale.is_none());
        plan
    }

    /// The cells, and the cell of each triangle.
    pub fn cells(&self, surface: &Surface) -> (Vec<Cell>, Vec<u32>) {
        let (mut cells, mut cell_of) = (Vec::new(), vec![None; self.warps.len()]);
        let normal = |triangle: usize| area_vector(&surface.points, surface.triangles[triangle]);
        let mut add = |face: Face, triangle: usize, normal: Vector3<f32>, area: f32| {
            cells.push(Cell::new(
                face,
                &surface.points,
                (normal, area),
                self.tailorings[triangle],
                self.warps[triangle],
            ));
            cells.len() as u32 - 1
        };
        for &Quad { corners, triangles } in &self.quads {
            // The two may be wound against each other, on a surface such as a Möbius strip.
            let [a, b] = triangles.map(normal);
            let cell = add(Face::Quad(corners), triangles[0], a + b * a.dot(&b).signum(), a.norm() + b.norm());
            triangles.into_iter().for_each(|triangle| cell_of[triangle] = Some(cell));
        }
        let cell_of = cell_of.into_iter().enumerate().map(|(triangle, quad)| {
            let (face, normal) = (Face::Triangle(surface.triangles[triangle]), normal(triangle));
            quad.unwrap_or_else(|| add(face, triangle, normal, normal.norm()))
        });
        let cell_of = cell_of.collect();
        (cells, cell_of)
    }
}

impl Cell {
    /// In f64, so that the starting pose has no strain from rounding, even in a sliver.
    fn new(
        face: Face,
        points: &[Vector3<f32>],
        (normal, area): (Vector3<f32>, f32),
        tailoring: Tailoring,
        warp: Warp,
    ) -> Self {
        let corner = |index: usize| points[face.corners()[index] as usize].cast::<f64>();
        let (normal, degrees) = (normal.cast::<f64>().normalize(), tailoring.grain.unwrap_or(0.0));
        // A proxy's face may stand square to the warp that it is given.
        let weft = warp.direction.cast::<f64>().cross(&normal).try_normalize(1e-6);
        let weft = weft.unwrap_or_else(|| (corner(1) - corner(0)).cross(&normal).normalize());
        let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
        let weft = weft * cos + normal.cross(&weft) * sin;
        let [across, along] = tailoring.shrink.map(|share| f64::from(1.0 - share));
        let to_material = Matrix3::from_columns(&[weft * across, normal.cross(&weft) * along, normal]).transpose();
        let rest =
            std::array::from_fn(|index| (to_material * (corner(index % face.corners().len()) - corner(0))).cast());
        let has_edge_springs = matches!(face, Face::Quad(_)) && degrees % 90.0 == 0.0;
        Self { face, rest, area, fabric: tailoring.fabric, has_edge_springs }
    }

    pub fn corners(&self) -> &[u32] {
        self.face.corners()
    }

    /// Where one of its particles is at rest.
    pub fn rest_of(&self, particle: u32) -> Vector3<f32> {
        self.rest[self.corners().iter().position(|&corner| corner == particle).unwrap_or(0)]
    }

    /// Its triangles, as places among its corners.
    pub fn triangles(&self) -> impl Iterator<Item = [usize; 3]> + Clone + use<> {
        (2..self.corners().len()).map(|last| [0, last - 1, last])
    }

    /// Its sides, as particles.
    pub fn sides(&self) -> impl Iterator<Item = [u32; 2]> + Clone {
        let corners = self.corners();
        (0..corners.len()).map(|side| [corners[side], corners[(side + 1) % corners.len()]])
    }

    /// Every pair of its particles.
    pub fn pairs(&self) -> impl Iterator<Item = [u32; 2]> + Clone {
        let corners = self.corners();
        (1..corners.len()).flat_map(move |high| corners[..high].iter().map(move |&low| [corners[high], low]))
    }

    /// After shrinking, m².
    pub fn rest_area(&self) -> f32 {
        self.triangles().map(|places| area_vector(&self.rest, places.map(|place| place as u32)).norm()).sum()
    }
}
