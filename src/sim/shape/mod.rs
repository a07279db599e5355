//! A cloth's geometry: as given, and repaired for simulation.

mod closed;
mod lay;
mod parity;
mod quads;
mod query;
mod region;
mod simplify;
mod solidified;
mod surface;
mod warp;
mod weld;

use nalgebra::Vector3;

use super::error::{ClothError, check_range};
pub(crate) use closed::closed_parts;
pub(crate) use lay::Lay;
pub(crate) use quads::{Quad, quads_of};
pub(crate) use query::{cast_ray, vertex_normals};
pub use region::Region;
pub(crate) use region::{MAX_GRAIN, Tailoring};
pub(crate) use simplify::{Collapse, simplify, simplify_while};
pub(crate) use solidified::mid_surface;
pub use surface::Repairs;
pub(crate) use surface::{Surface, edges_of, sorted};
pub(crate) use warp::{Warp, align_with_quads, warps_of};

/// The most particles in one cloth.
pub const MAX_PARTICLES: usize = 1_100_000;

/// Vertices and faces as their author made them, in metres, and how each face is cut from its fabric.
///
/// The warp threads of a quad run along two of its sides, and those of a [grid](Self::grid) along Z. In other faces
/// they follow the V of the [UVs](Self::with_uvs). Where there are no UVs, or they only pick colours from a palette,
/// the warp is the Y axis laid on the face, or the Z axis if the face is level.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub(crate) vertices: Vec<Vector3<f32>>,
    pub(crate) faces: Vec<Face>,
    pub(crate) uvs: Vec<[f32; 2]>,
    /// For each face, its corners' indices into `uvs`.
    pub(crate) uv_faces: Vec<Option<Face>>,
    /// The mesh's own Y and Z, which differ from the world's once it is placed.
    axes: [Vector3<f32>; 2],
    /// Degrees.
    pub(crate) grain: f32,
    /// If its UVs are its rest shape, how many metres one unit of them is.
    pub(crate) uv_scale: Option<f32>,
    pub(crate) regions: Vec<Region>,
    /// For each face, once there is a region.
    tailorings: Vec<Tailoring>,
    /// For each vertex, the first that is at the same place, once that has been found.
    twins: Option<Vec<u32>>,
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

    pub fn map(self, rename: impl FnMut(u32) -> u32) -> Self {
        match self {
            Self::Triangle(corners) => Self::Triangle(corners.map(rename)),
            Self::Quad(corners) => Self::Quad(corners.map(rename)),
        }
    }

    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        let corners = self.corners();
        corners[1..].windows(2).map(|side| [corners[0], side[0], side[1]])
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
        let uv_faces = vec![None; faces.len()];
        Self::of_faces(vertices, faces, Vec::new(), uv_faces)
    }

    pub(crate) fn of_faces(
        vertices: Vec<Vector3<f32>>,
        faces: Vec<Face>,
        uvs: Vec<[f32; 2]>,
        uv_faces: Vec<Option<Face>>,
    ) -> Self {
        let axes = [Vector3::y(), Vector3::z()];
        Self {
            vertices,
            faces,
            uvs,
            uv_faces,
            axes,
            grain: 0.0,
            uv_scale: None,
            regions: Vec::new(),
            tailorings: Vec::new(),
            twins: None,
        }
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
        let grid = Self::new(vertices.collect(), quads);
        Ok(grid.with_uvs(|_, at| [0.5 + at.x / size[0], 0.5 - at.z / size[1]]))
    }

    /// Gives each vertex the texture coordinates that `uv` finds from its index and its position.
    ///
    /// They set the direction of the threads, which then stays on the faces through [`Self::map`]. Their scale does
    /// not matter.
    #[must_use]
    pub fn with_uvs(mut self, mut uv: impl FnMut(usize, Vector3<f32>) -> [f32; 2]) -> Self {
        self.uvs = self.vertices.iter().enumerate().map(|(index, &vertex)| uv(index, vertex)).collect();
        self.uv_faces = self.faces.iter().copied().map(Some).collect();
        self
    }

    /// Turns the warp in the cloth's plane, anticlockwise as seen from the front. 45° cuts it on the bias.
    #[must_use]
    pub fn with_grain(self, degrees: f32) -> Self {
        Self { grain: degrees, ..self }
    }

    /// For a garment that was cut flat, sewn and draped: its UVs are its panels, at `metres` to the unit.
    ///
    /// It then starts as its vertices have it, but is at rest as its panels are, with no folds.
    #[must_use]
    pub fn with_uv_scale(self, metres: f32) -> Self {
        Self { uv_scale: Some(metres), ..self }
    }

    /// The same faces with every vertex moved by `place`.
    #[must_use]
    pub fn map(mut self, mut place: impl FnMut(Vector3<f32>) -> Vector3<f32>) -> Self {
        self.vertices.iter_mut().for_each(|vertex| *vertex = place(*vertex));
        Self { twins: None, ..self }
    }

    /// [`Self::map`] for a mesh that is put in the world. `turn` is what `place` does to a direction.
    pub(crate) fn placed(
        mut self,
        place: impl FnMut(Vector3<f32>) -> Vector3<f32>,
        turn: impl Fn(Vector3<f32>) -> Vector3<f32>,
    ) -> Self {
        Self { axes: self.axes.map(|axis| turn(axis).normalize()), twins: self.twins.take(), ..self.map(place) }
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
