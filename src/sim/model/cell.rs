//! Material space: each quad and triangle as it was cut from its fabric, apart from any pose.

use nalgebra::{Matrix3, Vector3};

use crate::sim::shape::{Face, Surface, Tailoring, area_vector, quads_of};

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

/// How a triangle is cut, and which way its warp runs before the grain turns it.
pub type Grain = (Tailoring, Vector3<f32>);

/// The cells, and the cell of each triangle. The warp of each quad's triangles is moved to its nearest sides.
pub fn cells_of(surface: &Surface, grains: &mut [Grain]) -> (Vec<Cell>, Vec<u32>) {
    let (points, quads) = (&surface.points[..], quads_of(surface, |a, b| grains[a].0 == grains[b].0));
    let (mut cells, mut cell_of) = (Vec::new(), vec![None; grains.len()]);
    let normal = |triangle: usize| area_vector(points, surface.triangles[triangle]);
    for quad in quads {
        let [first, second] = quad.triangles;
        let warp = quad.side_nearest(points, grains[first].1);
        for triangle in quad.triangles {
            (cell_of[triangle], grains[triangle].1) = (Some(cells.len() as u32), warp);
        }
        // The two may be wound against each other, on a surface such as a Möbius strip.
        let [a, b] = [normal(first), normal(second)];
        let mean = a + b * a.dot(&b).signum();
        cells.push(Cell::new(Face::Quad(quad.corners), points, mean, a.norm() + b.norm(), grains[first]));
    }
    let cell_of = cell_of.into_iter().enumerate().map(|(triangle, quad)| {
        quad.unwrap_or_else(|| {
            let (face, normal) = (Face::Triangle(surface.triangles[triangle]), normal(triangle));
            cells.push(Cell::new(face, points, normal, normal.norm(), grains[triangle]));
            cells.len() as u32 - 1
        })
    });
    let cell_of = cell_of.collect();
    (cells, cell_of)
}

impl Cell {
    /// In f64, so that the starting pose has no strain from rounding, even in a sliver.
    fn new(face: Face, points: &[Vector3<f32>], normal: Vector3<f32>, area: f32, (tailoring, warp): Grain) -> Self {
        let corner = |index: usize| points[face.corners()[index] as usize].cast::<f64>();
        let (normal, degrees) = (normal.cast::<f64>().normalize(), tailoring.grain.unwrap_or(0.0));
        // A proxy's face may stand square to the warp that it is given.
        let weft = warp.cast::<f64>().cross(&normal).try_normalize(1e-6);
        let weft = weft.unwrap_or_else(|| (corner(1) - corner(0)).cross(&normal).normalize());
        let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
        let weft = weft * cos + normal.cross(&weft) * sin;
        let [across, along] = tailoring.shrink.map(|share| f64::from(1.0 - share));
        let to_material = Matrix3::from_columns(&[weft * across, normal.cross(&weft) * along, normal]).transpose();
        let mut rest = [Vector3::zeros(); 4];
        for index in 1..face.corners().len() {
            rest[index] = (to_material * (corner(index) - corner(0))).cast();
        }
        let has_edge_springs = matches!(face, Face::Quad(_)) && degrees % 90.0 == 0.0;
        Self { face, rest, area, fabric: tailoring.fabric, has_edge_springs }
    }

    pub fn corners(&self) -> &[u32] {
        self.face.corners()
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
