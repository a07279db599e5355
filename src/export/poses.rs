//! The poses of the colliders with mass, packed as points at the end of a frame's vertices.
//!
//! Whatever resamples or fades the vertices then does the same to the poses.

use bevy::prelude::*;

use crate::scene::Scene;

/// The translation, and the rotation in two parts.
const POINTS_A_POSE: usize = 3;

/// How many points the poses of a scene take.
pub fn packed_length(scene: &Scene) -> usize {
    POINTS_A_POSE * scene.copies().len() * scene.weighted().count()
}

/// Overwrites the `points` of the last frame, if there was one. Each rotation takes the sign that is nearer to its last.
pub fn pack(poses: &[Transform], points: &mut Vec<Vec3>) {
    points.resize(POINTS_A_POSE * poses.len(), Vec3::ZERO);
    for (pose, points) in poses.iter().zip(points.as_chunks_mut().0) {
        let rotation = Vec4::from(pose.rotation);
        let rotation = rotation * rotation.dot(rotation_in(points)).signum();
        *points = [pose.translation, rotation.xyz(), Vec3::X * rotation.w];
    }
}

pub fn unpack(points: &[Vec3]) -> impl Iterator<Item = Transform> {
    points.as_chunks().0.iter().map(|points: &[Vec3; POINTS_A_POSE]| {
        Transform::from_translation(points[0]).with_rotation(Quat::from_vec4(rotation_in(points).normalize_or(Vec4::W)))
    })
}

fn rotation_in([_, xyz, w]: &[Vec3; POINTS_A_POSE]) -> Vec4 {
    xyz.extend(w.x)
}
