//! Between Bevy's mathematics and the nalgebra types that `sim` takes.

use bevy::math::Affine3A;
use bevy::prelude::*;

use crate::sim::{Pose, UnitQuaternion, Vector3};

pub fn to_vector(vector: Vec3) -> Vector3<f32> {
    bytemuck::cast(vector)
}

pub fn to_vec3(vector: Vector3<f32>) -> Vec3 {
    bytemuck::cast(vector)
}

/// The same memory, as `sim` takes it.
pub fn vectors(slice: &[Vec3]) -> &[Vector3<f32>] {
    bytemuck::cast_slice(slice)
}

pub fn to_pose(frame: &Affine3A) -> Pose {
    let (scale, rotation, position) = frame.to_scale_rotation_translation();
    Pose::new(to_vector(position), UnitQuaternion::new_normalize(rotation.to_array().into()), to_vector(scale))
}
