//! The rigid motion of a cloth's wearer during a step, and the part of it that the cloth is spared.

use bevy::math::Vec3A;
use bevy::prelude::*;

use super::Rig;
use crate::plugin::poses::{moved, turn_between};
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

impl Rig {
    /// The mean motion of the frames to their goals, and how fast it drifts; `None` if they stand still.
    pub fn stride(&self, positions: &[Vec3]) -> Option<(Stride, Vec3)> {
        let frames = self.frames.iter().filter(|frame| frame.share > 0.0);
        if frames.clone().all(|frame| frame.stepped == frame.goal) {
            return None;
        }
        let pinned = self.held.iter().filter_map(|held| positions.get(held.particle));
        let pivot = Vec3A::from(match self.held.len() {
            0 => positions.iter().sum::<Vec3>() / positions.len() as f32,
            count => pinned.sum::<Vec3>() / count as f32,
        });
        let (mut shift, mut turn, mut drift) = (Vec3A::ZERO, Vec4::ZERO, Vec3A::ZERO);
        for frame in frames {
            let (arrival, own_turn) = (
                moved(&frame.stepped, &frame.goal).transform_point3a(pivot),
                turn_between(&frame.stepped, &frame.goal),
            );
            shift += (arrival - pivot) * frame.share;
            turn += Vec4::from(own_turn) * frame.share * Vec4::from(own_turn).dot(turn).signum();
            drift += frame.drift.at(arrival - frame.goal.translation) * frame.share;
        }
        let turn = Quat::from_vec4(turn.normalize_or(Vec4::W) * turn.w.signum());
        Some((Stride { pivot: pivot.into(), shift: shift.into(), turn }, drift.into())).filter(|_| shift.is_finite())
    }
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
