//! A cloth's geometry: as given, and repaired for simulation.

mod cells;
mod query;
mod simplify;
mod surface;
mod weld;

use nalgebra::Vector3;

use super::error::{ClothError, check_range};
pub(crate) use cells::Cells;
pub(crate) use query::{cast_ray, vertex_normals};
pub(crate) use simplify::simplify;
pub use surface::Repairs;
pub(crate) use surface::{Edge, Surface, edges_of};

/// The most particles in one cloth.
pub const MAX_PARTICLES: usize = 1_100_000;

/// Vertices and faces as their author made them, at rest, in metres.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub(crate) vertices: Vec<Vector3<f32>>,
    pub(crate) faces: Vec<Face>,
}

/// A triangle or a quad, as indices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Face {
    Triangle([u32; 3]),
    Quad([u32; 4]),
}

impl Face {
    pub fn corners(&self) -> &[u32] {
        match self {
            Self::Triangle(corners) => corners,
            Self::Quad(corners) => corners,
        }
    }

    /// A polygon as one face, or as a fan if it has more than four corners.
    pub fn split(polygon: &[u32]) -> impl Iterator<Item = Self> {
        let quad = <[u32; 4]>::try_from(polygon).ok();
        let fan = (2..if quad.is_some() { 0 } else { polygon.len() })
            .map(|last| Self::Triangle([polygon[0], polygon[last - 1], polygon[last]]));
        quad.map(Self::Quad).into_iter().chain(fan)
    }
}

impl Shape {
    /// A shape from convex polygons of any size. Each is a list of indices into `vertices`.
    ///
    /// Nothing is checked until [`Model::new`](super::Model::new).
    pub fn new(vertices: Vec<Vector3<f32>>, polygons: impl IntoIterator<Item = impl AsRef<[u32]>>) -> Self {
        let mut faces = Vec::new();
        for polygon in polygons {
            faces.extend(Face::split(polygon.as_ref()));
        }
        Self { vertices, faces }
    }

    /// A rectangle of quads centred in the XZ plane and facing +Y.
    ///
    /// Vertex `i + j * particles[0]` is the `i`th along +X and the `j`th along +Z.
    pub fn grid(size: [f32; 2], particles: [u32; 2]) -> Result<Self, ClothError> {
        let [across, along] = particles;
        let count = u64::from(across) * u64::from(along);
        if count > MAX_PARTICLES as u64 {
            return Err(ClothError::TooManyParticles(count));
        }
        for axis in 0..2 {
            check_range("particles", particles[axis] as f32, 2.0, MAX_PARTICLES as f32 / 2.0)?;
            check_range("size", size[axis], 1e-4, 1e4)?;
        }
        let place = |index: u32, axis: usize| (index as f32 / (particles[axis] - 1) as f32 - 0.5) * size[axis];
        let vertices = (0..along).flat_map(|j| (0..across).map(move |i| Vector3::new(place(i, 0), 0.0, place(j, 1))));
        let origins = (0..along - 1).flat_map(|j| (0..across - 1).map(move |i| i + j * across));
        let quads = origins.map(|first| [first, first + across, first + across + 1, first + 1]);
        Ok(Self::new(vertices.collect(), quads))
    }

    /// The same faces with every vertex moved by `place`.
    #[must_use]
    pub fn map(mut self, mut place: impl FnMut(Vector3<f32>) -> Vector3<f32>) -> Self {
        self.vertices.iter_mut().for_each(|vertex| *vertex = place(*vertex));
        self
    }

    /// The vertices, in the source's order.
    pub fn vertices(&self) -> &[Vector3<f32>] {
        &self.vertices
    }
}

/// The lowest and highest corner of the box around `points`.
pub(crate) fn bounds(points: &[Vector3<f32>]) -> (Vector3<f32>, Vector3<f32>) {
    let first = points.first().copied().unwrap_or_default();
    points.iter().fold((first, first), |(low, high), point| (low.inf(point), high.sup(point)))
}

/// The triangle's normal times its area.
pub(crate) fn area_vector(points: &[Vector3<f32>], triangle: [u32; 3]) -> Vector3<f32> {
    let [a, b, c] = triangle.map(|corner| points[corner as usize]);
    (b - a).cross(&(c - a)) / 2.0
}
