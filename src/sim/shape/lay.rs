//! Where each face was cut from its bolt of fabric, so that a weave can be drawn at its true size.

use std::f32::consts::FRAC_PI_4;

use nalgebra::{Matrix2x3, Rotation2, Vector2, Vector3};

use super::warp::sound_islands;
use super::{Shape, Surface, area_vector};

/// A triangle's UVs are not used if they stretch the weave by more than this factor, either way.
const MOST_DISTORTION: f32 = 2.0;
/// With no UVs, a face within this cosine's angle of level, 40°, is seen from above.
const LEVEL: f32 = 0.766;

/// How the corners of a triangle, and of the quad that it may be half of, are laid flat.
#[derive(Clone, Copy)]
pub enum Lay {
    /// The metres in a unit of U and of V.
    Uvs(Vector2<f32>),
    Projected(Matrix2x3<f32>),
}

impl Lay {
    /// For each of the surface's triangles. An island of sound UVs is scaled as a whole, so that the weave runs on across it.
    pub fn all_of(shape: &Shape, surface: &Surface) -> Vec<Self> {
        let islands = sound_islands(shape, surface);
        let (mut sizes, mut totals) = (Vec::new(), vec![(Vector2::<f32>::zeros(), 0f32); islands.len()]);
        for (triangle, island) in islands.iter().enumerate() {
            sizes.push(island.zip(surface.uvs_of(shape, triangle)).map(|(island, [uv_a, uv_b, uv_c])| {
                let [a, b, c] = surface.triangles[triangle].map(|corner| surface.points[corner as usize]);
                let (first, second) = (uv_b - uv_a, uv_c - uv_a);
                let along = |axis: usize| ((b - a) * second[axis] - (c - a) * first[axis]).norm();
                let (metres, uv_area) = (Vector2::new(along(1), along(0)), first.perp(&second).abs());
                totals[island as usize].0 += metres;
                totals[island as usize].1 += uv_area;
                (island, metres / uv_area)
            }));
        }
        let lay = |(size, &triangle): (Option<(u32, Vector2<f32>)>, &[u32; 3])| {
            let by_uvs = size.and_then(|(island, own)| {
                let mean = totals[island as usize].0 / totals[island as usize].1;
                (own.component_div(&mean).map(f32::ln).amax() < MOST_DISTORTION.ln()).then_some(Self::Uvs(mean))
            });
            by_uvs.unwrap_or_else(|| Self::facing(shape, area_vector(&surface.points, triangle).normalize()))
        };
        sizes.into_iter().zip(&surface.triangles).map(lay).collect()
    }

    /// Seen from above, or from the nearest of eight sides, with the warp upright.
    fn facing(shape: &Shape, normal: Vector3<f32>) -> Self {
        let [up, forward] = shape.axes;
        let right = up.cross(&forward);
        let (sin, cos) = ((normal.dot(&right).atan2(normal.dot(&forward)) / FRAC_PI_4).round() * FRAC_PI_4).sin_cos();
        let axes = if normal.dot(&up).abs() > LEVEL { [right, -forward] } else { [right * cos - forward * sin, up] };
        Self::Projected(Matrix2x3::from_rows(&axes.map(|axis| axis.transpose())))
    }

    /// A corner of one of the shape's faces, along the weft and the warp, m.
    pub fn place(self, shape: &Shape, face: u32, corner: usize) -> [f32; 2] {
        let flat = match self {
            Self::Projected(axes) => axes * shape.vertices[shape.faces[face as usize].corners()[corner] as usize],
            Self::Uvs(metres) => {
                let uv = shape.uv_faces[face as usize].map(|uvs| shape.uvs[uvs.corners()[corner] as usize]);
                metres.component_mul(&Vector2::from(uv.unwrap_or_default()))
            }
        };
        (Rotation2::new(-shape.tailoring_of(face).grain.unwrap_or(0.0).to_radians()) * flat).into()
    }
}
