//! A scene's colliders as avian's.

use avian3d::prelude::{Collider, ComputeMassProperties3d};
use bevy::prelude::*;

use crate::plugin::to_vec3;
use crate::scene::motion::Motion;
use crate::sim::ColliderShape;

/// A hull has no inside if its volume is under this share of the cube on its longest side.
const FLAT: f32 = 1e-5;

/// With its `scale` applied as it is for cloth. The mesh of a body becomes its convex hull, since triangles have no mass.
pub fn rigid_shape(shape: &ColliderShape, scale: Vec3, is_body: bool) -> Option<Collider> {
    let size = Vec3::from(shape.true_scale(scale.to_array())).abs();
    match shape {
        ColliderShape::Plane => Some(Collider::half_space(Vec3::Y * scale.y.signum())),
        ColliderShape::Sphere { radius } => Some(Collider::sphere(radius * size.x)),
        ColliderShape::Capsule { radius, length } => Some(Collider::capsule(radius * size.x, length * size.y)),
        ColliderShape::TaperedCapsule { .. } => None,
        ColliderShape::Box { size: [x, y, z] } => Some(Collider::cuboid(x * size.x, y * size.y, z * size.z)),
        ColliderShape::Mesh(mesh) => {
            let points: Vec<Vec3> = mesh.points().iter().map(|&point| to_vec3(point) * scale).collect();
            if !is_body {
                return Collider::try_trimesh(points, mesh.triangles().to_vec()).ok();
            }
            let (low, high) =
                points.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &at| (low.min(at), high.max(at)));
            Collider::convex_hull(points).filter(|hull| hull.mass(1.0) > FLAT * (high - low).max_element().powi(3))
        }
    }
}

/// If this collider cannot be a free body: the key that is in the way, and why.
pub fn why_massless(shape: &ColliderShape, motion: &Motion) -> Option<(&'static str, &'static str)> {
    let cause = match &motion.deformation {
        _ if *shape == ColliderShape::Plane => ("plane", "a plane has no end, so it cannot have `mass`; use a `box`"),
        _ if !motion.path.0.is_empty() => ("path", "a collider with `mass` moves freely; start it with `velocity`"),
        _ if !motion.turn.0.is_empty() => ("turn", "a collider with `mass` turns freely; start it with `spin`"),
        Some(deformation) => {
            (if deformation.cache.is_some() { "cache" } else { "clip" }, "a collider with `mass` is rigid")
        }
        None if shape.mesh().is_some_and(|mesh| mesh.is_hollow()) => ("hollow", "a collider with `mass` is solid"),
        None if rigid_shape(shape, motion.start.scale, true).is_none() => {
            ("mesh", "this mesh is flat, so it has no inside to hold `mass`")
        }
        None => return None,
    };
    Some(cause)
}
