//! avian's shapes as the cloth's.

use std::f32::consts::{FRAC_PI_2, PI};

use avian3d::parry::shape::{SharedShape, SupportMap, Triangle, TypedShape};
use avian3d::parry::transformation::try_convex_hull;
use avian3d::prelude::Collider;
use bevy::math::Affine3A;
use bevy::prelude::*;

use crate::plugin::{ClothCollider, ClothLimb, to_vector};
use crate::sim::{ColliderMesh, ColliderShape, MAX_PARTICLES, Shape};

/// The triangles that stand for a curved surface lie no deeper under it than this, m.
const SAGITTA: f32 = 2e-4;
/// The most segments in a quarter of a circle. So a curve whose radius is over 2.6 m has a greater sagitta.
const MOST_SEGMENTS: f32 = 64.0;

/// The shapes that make up a collider, each with its place in the collider's frame.
pub type Pieces = Vec<(ClothCollider, Affine3A)>;

/// The shapes that cloth knows stay exact. Any other becomes triangles.
pub fn convert(shape: &SharedShape, place: Affine3A, pieces: &mut Pieces) -> Result<(), String> {
    let (collider, transform) = match shape.as_typed_shape() {
        TypedShape::Ball(ball) => (ClothCollider::sphere(ball.radius), Transform::IDENTITY),
        TypedShape::Cuboid(cuboid) => {
            let Vec3 { x, y, z } = 2.0 * cuboid.half_extents;
            (ClothCollider::cuboid(x, y, z), Transform::IDENTITY)
        }
        TypedShape::Capsule(capsule) => {
            let ClothLimb { collider, transform } =
                ClothCollider::limb(capsule.segment.a, capsule.segment.b, capsule.radius);
            (collider, transform)
        }
        TypedShape::HalfSpace(half) => {
            let upright = Quat::from_rotation_arc(Vec3::Y, half.normal.normalize_or(Vec3::Y));
            (ClothCollider::plane(), Transform::from_rotation(upright))
        }
        TypedShape::Compound(compound) => {
            let within = |(pose, shape): &(avian3d::parry::math::Pose, SharedShape)| {
                convert(shape, place * Affine3A::from_rotation_translation(pose.rotation, pose.translation), pieces)
            };
            return compound.shapes().iter().map(within).fold(Ok(()), Result::and);
        }
        TypedShape::TriMesh(mesh) => return surfaces(mesh.triangles(), place, pieces),
        TypedShape::HeightField(field) => return surfaces(field.triangles(), place, pieces),
        TypedShape::Cylinder(it) => (hull(it, it.radius, 0.0)?, Transform::IDENTITY),
        TypedShape::Cone(it) => (hull(it, it.radius, 0.0)?, Transform::IDENTITY),
        TypedShape::RoundCylinder(it) => (hull(it, it.inner_shape.radius, it.border_radius)?, Transform::IDENTITY),
        TypedShape::RoundCone(it) => (hull(it, it.inner_shape.radius, it.border_radius)?, Transform::IDENTITY),
        TypedShape::RoundCuboid(it) => (hull(it, 0.0, it.border_radius)?, Transform::IDENTITY),
        TypedShape::RoundTriangle(it) => (hull(it, 0.0, it.border_radius)?, Transform::IDENTITY),
        TypedShape::RoundConvexPolyhedron(it) => (hull(it, 0.0, it.border_radius)?, Transform::IDENTITY),
        _ => {
            let mesh = Collider::from(shape.clone()).trimesh_builder().build().map_err(|error| error.to_string())?;
            (mesh_collider(mesh.vertices, mesh.indices)?, Transform::IDENTITY)
        }
    };
    pieces.push((collider, place * transform.compute_affine()));
    Ok(())
}

fn mesh_collider(points: Vec<Vec3>, triangles: impl IntoIterator<Item = [u32; 3]>) -> Result<ClothCollider, String> {
    let mesh = ColliderMesh::new(&Shape::new(points.into_iter().map(to_vector).collect(), triangles));
    mesh.map(|mesh| ClothCollider::new(ColliderShape::Mesh(mesh))).map_err(|error| error.to_string())
}

/// To avian, triangles have no inside, even if they close. So a mesh that is over the limit can be cut anywhere.
fn surfaces(triangles: impl Iterator<Item = Triangle>, place: Affine3A, pieces: &mut Pieces) -> Result<(), String> {
    let corners: Vec<[Vec3; 3]> = triangles.map(|Triangle { a, b, c }| [a, b, c]).collect();
    for part in corners.chunks(MAX_PARTICLES / 3) {
        let indices = (0..part.len() as u32).map(|triangle| [0, 1, 2].map(|corner| 3 * triangle + corner));
        pieces.push((mesh_collider(part.as_flattened().to_vec(), indices)?.hollow(), place));
    }
    Ok(())
}

/// The hull of a convex shape's farthest points in many directions.
///
/// It curves round its Y axis with `radius`, and its edges are rounded by `border`, which adds to that.
fn hull(shape: &impl SupportMap, radius: f32, border: f32) -> Result<ClothCollider, String> {
    let segments = |radius: f32| (FRAC_PI_2 * (radius / (8.0 * SAGITTA)).sqrt()).ceil().clamp(2.0, MOST_SEGMENTS);
    // Half a step off the axes, along which a flat side has no single farthest point.
    let angles = |radius: f32, quarters: u32| {
        let count = segments(radius);
        (0..quarters * count as u32).map(move |step| (step as f32 + 0.5) * FRAC_PI_2 / count)
    };
    let polar = angles(border, 2).chain([1e-3, PI - 1e-3]);
    let directions = polar.flat_map(|polar| {
        angles(radius + border, 4)
            .map(move |about| Vec3::new(about.cos(), 0.0, about.sin()) * polar.sin() + Vec3::Y * polar.cos())
    });
    let points: Vec<Vec3> = directions.map(|direction| shape.local_support_point(direction)).collect();
    let (points, triangles) = try_convex_hull(&points).map_err(|error| error.to_string())?;
    mesh_collider(points, triangles)
}
