//! Whether the cloth passes through itself. Sweeps keep it from doing so, so this is asked only when there is cause.

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::Vector;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use crate::sim::contact::shapes::features::Features;
use crate::sim::linear::Vec3a;

/// Whether any edge goes through a triangle that has neither of its ends.
pub fn is_crossed(features: &Features, x: &[Vec3a]) -> bool {
    let around = |nodes: &[u32]| Aabb::from_points(nodes.iter().map(|&node| Vector::from_slice(&x[node as usize].0)));
    let boxes: Vec<Aabb> = features.triangles.iter().map(|triangle| around(triangle)).collect();
    let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes);
    features.edges.iter().any(|ends| {
        let reach = around(ends);
        let near =
            tree.leaves(|node| node.aabb().intersects(&reach)).map(|triangle| features.triangles[triangle as usize]);
        near.filter(|corners| !ends.iter().any(|end| corners.contains(end))).any(|corners| {
            let ([p, q], [a, b, c]) = (*ends, corners);
            let side = |nodes: [u32; 4]| side_of(nodes.map(|node| x[node as usize]));
            side([a, b, c, p]) * side([a, b, c, q]) < 0
                && (side([p, q, a, b]) + side([p, q, b, c]) + side([p, q, c, a])).abs() == 3
        })
    })
}

/// The sign of a tetrahedron's volume, or 0 if rounding could have set it, as in cloth that lies flat.
fn side_of([origin, a, b, c]: [Vec3a; 4]) -> i32 {
    let [a, b, c] = [a, b, c].map(|corner| corner - origin);
    let (normal, rounding) = (a.cross(b), 4.0 * f32::EPSILON * (origin.norm() + c.norm()));
    let height = normal.dot(c) / (a.norm() * b.norm());
    i32::from(height > rounding) - i32::from(height < -rounding)
}
