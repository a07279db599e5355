//! Where the cloth passes through itself. Sweeps keep it from doing so, so this is asked only when there is cause.

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::Vector;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use crate::sim::contact::shapes::surface::CollisionSurface;
use crate::sim::linear::Vec3a;
use crate::sim::threads::{self, QUERY_COST};

/// An edge that goes through a triangle which has neither of its ends, nor a twin of one.
#[derive(Clone, Copy)]
pub struct Crossing {
    pub edge: u32,
    pub triangle: u32,
}

/// In the order of their edges.
pub fn crossings(surface: &CollisionSurface, x: &[Vec3a]) -> Vec<Crossing> {
    let features = &surface.features;
    let around = |nodes: &[u32]| Aabb::from_points(nodes.iter().map(|&node| Vector::from_slice(&x[node as usize].0)));
    let boxes: Vec<Aabb> = features.triangles.iter().map(|triangle| around(triangle)).collect();
    let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes);
    let side = |nodes: [u32; 4]| side_of(nodes.map(|node| x[node as usize]));
    let crossings_of = |edge: u32| {
        let ends @ &[p, q] = &features.edges[edge as usize];
        let reach = around(ends);
        let is_pierced = |&triangle: &u32| {
            let corners @ [a, b, c] = features.triangles[triangle as usize];
            !surface.in_material(*ends).iter().any(|end| surface.in_material(corners).contains(end))
                && side([a, b, c, p]) * side([a, b, c, q]) < 0
                && (side([p, q, a, b]) + side([p, q, b, c]) + side([p, q, c, a])).abs() == 3
        };
        let pierced = tree.leaves(|node| node.aabb().intersects(&reach)).filter(is_pierced);
        Vec::from_iter(pierced.map(|triangle| Crossing { edge, triangle }))
    };
    let mut found = vec![Vec::new(); features.edges.len()];
    threads::fill_weighted(&mut found, QUERY_COST, &|edges, found| {
        edges.zip(found).for_each(|(edge, found)| *found = crossings_of(edge as u32));
    });
    found.concat()
}

/// The sign of a tetrahedron's volume, or 0 if rounding could have set it, as in cloth that lies flat.
fn side_of([origin, a, b, c]: [Vec3a; 4]) -> i32 {
    let [a, b, c] = [a, b, c].map(|corner| corner - origin);
    let (normal, rounding) = (a.cross(b), 4.0 * f32::EPSILON * (origin.norm() + c.norm()));
    let height = normal.dot(c) / (a.norm() * b.norm());
    i32::from(height > rounding) - i32::from(height < -rounding)
}
