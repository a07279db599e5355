//! The rigid motion of a cloth's wearer during a step, and the part of it that the cloth is spared.

use bevy::prelude::*;

use crate::plugin::{to_vec3, to_vector};
use crate::sim::{Pose, UnitQuaternion, Vector3};

/// A turn about `pivot`, and then a shift.
#[derive(Clone, Copy)]
pub struct Stride {
    pub pivot: Vec3,
    pub shift: Vec3,
    pub turn: Quat,
}

/// A motion that is given to the cloth and all that it touches before a step, and so is not felt.
#[derive(Clone, Copy)]
pub struct Carry {
    pub stride: Stride,
    /// Velocities are turned about this one, which is the wearer's as the cloth feels it, m/s.
    pub felt_velocity: Vec3,
}

impl Carry {
    pub fn point(&self, point: Vector3<f32>) -> Vector3<f32> {
        let (Stride { pivot, shift, turn }, point) = (self.stride, to_vec3(point));
        // Added as a change, so that rounding does not grow with the distance from the origin.
        to_vector(point + (turn * (point - pivot) - (point - pivot) + shift))
    }

    pub fn velocity(&self, velocity: Vector3<f32>) -> Vector3<f32> {
        to_vector(self.felt_velocity + self.stride.turn * (to_vec3(velocity) - self.felt_velocity))
    }

    pub fn pose(&self, pose: Pose) -> Pose {
        let turn = UnitQuaternion::new_normalize(self.stride.turn.to_array().into());
        Pose::new(self.point(pose.position), turn * pose.rotation, pose.scale)
    }
}
