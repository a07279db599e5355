//! Level sheets of irregular triangles, as a garment program makes them: random points, evened out and triangulated.

use bevy_drape::sim::*;
use spade::{DelaunayTriangulation, Point2, Triangulation};

type Point = [f32; 2];

/// A rectangle centred in the XZ plane, with edges of about `cell`. It has no UVs.
pub fn rectangle(size: [f32; 2], cell: f32, seed: u64) -> Shape {
    rectangle_with(size, cell, seed, |_| false)
}

/// The same, but those vertices of a grid that are `kept` stay where they are.
pub fn rectangle_with(size: [f32; 2], cell: f32, seed: u64, kept: impl Fn(Vector3<f32>) -> bool) -> Shape {
    let margin = |[x, z]: Point| (size[0] / 2.0 - x.abs()).min(size[1] / 2.0 - z.abs());
    let grid = Shape::grid(size, size.map(|side| (side / cell).round() as u32 + 1)).unwrap();
    let fixed = grid.vertices().iter().filter(|at| margin([at.x, at.z]) < 1e-6 || kept(**at));
    fill(fixed.map(|at| [at.x, at.z]).collect(), size, cell, seed, |point| margin(point) > 0.6 * cell)
}

pub fn disc(radius: f32, cell: f32, seed: u64) -> Shape {
    let count = (std::f32::consts::TAU * radius / cell).round();
    let angles = (0..count as u32).map(|place| place as f32 * std::f32::consts::TAU / count);
    let rim = angles.map(|angle| [radius * angle.cos(), radius * angle.sin()]).collect();
    fill(rim, [2.0 * radius; 2], cell, seed, |[x, z]| x.hypot(z) < radius - 0.6 * cell)
}

/// Numbers from −0.5 to 0.5.
pub fn random(seed: u64) -> impl FnMut() -> f32 {
    let mut state = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 40) as f32 / (1 << 24) as f32 - 0.5
    }
}

fn mesh_of(points: &[Point]) -> DelaunayTriangulation<Point2<f64>> {
    let mut mesh = DelaunayTriangulation::new();
    points.iter().for_each(|&[x, z]| _ = mesh.insert(Point2::new(x.into(), z.into())).unwrap());
    mesh
}

/// Throws darts between the `fixed` points, then moves each three times to the middle of its triangles.
fn fill(fixed: Vec<Point>, size: [f32; 2], cell: f32, seed: u64, is_inside: impl Fn(Point) -> bool) -> Shape {
    let (mut mesh, mut points, mut random) = (mesh_of(&fixed), fixed.clone(), random(seed));
    for _ in 0..(25.0 * size[0] * size[1] / (cell * cell)) as u32 {
        let dart = size.map(|side| side * random());
        let at = Point2::new(dart[0].into(), dart[1].into());
        if is_inside(dart)
            && mesh.nearest_neighbor(at).unwrap().position().distance_2(at) > f64::from(0.77 * cell).powi(2)
        {
            mesh.insert(at).unwrap();
            points.push(dart);
        }
    }
    for _ in 0..3 {
        let mut sums = vec![Vector3::<f64>::zeros(); points.len()];
        for face in mesh.inner_faces() {
            let weighted = Vector3::new(face.center().x, face.center().y, 1.0) * face.area();
            face.vertices().into_iter().for_each(|corner| sums[corner.fix().index()] += weighted);
        }
        for (point, sum) in points.iter_mut().zip(sums).skip(fixed.len()) {
            *point = [sum.x, sum.y].map(|moment| (moment / sum.z) as f32);
        }
        mesh = mesh_of(&points);
    }
    let faces = mesh.inner_faces().map(|face| face.vertices().map(|corner| corner.fix().index() as u32));
    Shape::new(points.iter().map(|&[x, z]| Vector3::new(x, 0.0, z)).collect(), faces.map(|[a, b, c]| [a, c, b]))
}
