//! Fills a panel with triangles, by Delaunay refinement.

use std::collections::HashSet;

use bevy::math::DVec2;
use spade::handles::FixedVertexHandle;
use spade::{AngleLimit, ConstrainedDelaunayTriangulation, Point2, RefinementParameters, Triangulation};

/// The area of an equilateral triangle with sides of 1.
const EQUILATERAL: f64 = 0.433;
/// Refinement leaves the mean triangle at about two thirds of the largest that it allows.
const LARGEST_SHARE: f64 = 1.5;
/// Degrees.
const LEAST_ANGLE: f64 = 28.0;

/// About how many points lie inside a panel of this `area`.
pub fn count(area: f64, cell: f64) -> f64 {
    area / (2.0 * EQUILATERAL * cell * cell)
}

/// The points, which start with those of `rim`, and the triangles, wound as the rim is. `edges` name the rim's points.
pub fn fill(rim: &[DVec2], edges: &[Vec<u32>], cell: f64) -> Result<(Vec<DVec2>, Vec<[u32; 3]>), String> {
    let mut mesh = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
    let crossing = |point: usize| {
        let ends = [point as u32, ((point + 1) % rim.len()) as u32];
        let edge = edges.iter().position(|edge| ends.iter().all(|end| edge.contains(end))).unwrap_or(0);
        format!("its outline crosses or touches itself at edge {edge}")
    };
    for (index, point) in rim.iter().enumerate() {
        let handle = mesh.insert(spade::mitigate_underflow(Point2::new(point.x, point.y)));
        handle.ok().filter(|handle| handle.index() == index).ok_or_else(|| crossing(index))?;
    }
    let doubled_area: f64 = (0..rim.len()).map(|index| rim[index].perp_dot(rim[(index + 1) % rim.len()])).sum();
    if mesh.all_vertices_on_line() {
        return Err(format!("it has no area with a `cell` of {} m", cell as f32));
    }
    for index in 0..rim.len() {
        let [from, to] = [index, (index + 1) % rim.len()].map(FixedVertexHandle::from_index);
        // A segment that passes through another point becomes two.
        if mesh.try_add_constraint(from, to).len() != 1 {
            return Err(crossing(index));
        }
    }
    // Beside a very short edge, good angles would take any number of points.
    let most = 2.0 * count(doubled_area.abs() / 2.0, cell) + 4.0 * rim.len() as f64;
    let parameters = RefinementParameters::new()
        .exclude_outer_faces(true)
        .keep_constraint_edges()
        .with_angle_limit(AngleLimit::from_deg(LEAST_ANGLE))
        .with_min_required_area(0.1 * EQUILATERAL * cell * cell)
        .with_max_allowed_area(LARGEST_SHARE * EQUILATERAL * cell * cell)
        .with_max_additional_vertices(most as usize);
    let outside: HashSet<_> = mesh.refine(parameters).excluded_faces.into_iter().collect();
    let triangles = mesh.inner_faces().filter(|face| !outside.contains(&face.fix())).map(|face| {
        let [a, b, c] = face.vertices().map(|corner| corner.fix().index() as u32);
        if doubled_area > 0.0 { [a, b, c] } else { [a, c, b] }
    });
    Ok((
        mesh.vertices().map(|vertex| DVec2::new(vertex.position().x, vertex.position().y)).collect(),
        triangles.collect(),
    ))
}
