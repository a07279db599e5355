//! Where a wearer and its joints are at the two ends of a tick.

use bevy::ecs::entity::EntityHashMap;
use bevy::math::Affine3A;
use bevy::prelude::*;

use super::capsules::Limb;
use crate::plugin::poses::{Poses, Tracker};

/// No limb's collider moves much faster than this against the trunk, m/s. A sprinter's foot does 12, and a loop that jumps far more.
const TOP_SPEED: f32 = 18.0;

/// The joints whose colliders are behind the animation, each in the frame of the trunk.
#[derive(Clone, Default)]
pub struct Lagging(EntityHashMap<Affine3A>);

#[derive(Clone, Copy, PartialEq)]
pub enum When {
    Before,
    Now,
}

pub struct Joints<'a, 'w, 's> {
    pub wearer: Entity,
    pub tracker: &'a Tracker<'w, 's>,
    poses: EntityHashMap<Poses>,
    /// Where the animation has the joints whose `poses` lag behind it.
    pub animated: EntityHashMap<Affine3A>,
}

impl<'a, 'w, 's> Joints<'a, 'w, 's> {
    /// `None` if the wearer is hidden by a scale of zero.
    pub fn track(
        wearer: Entity,
        joints: impl Iterator<Item = Entity>,
        tracker: &'a mut Tracker<'w, 's>,
    ) -> Option<Self> {
        tracker.poses(wearer)?;
        let poses = joints.chain([wearer]).filter_map(|joint| Some((joint, tracker.poses(joint)?))).collect();
        Some(Self { wearer, tracker, poses, animated: default() })
    }

    /// Spreads a jump of the animation over several ticks, or it would whip the cloth. The first of `limbs` is the trunk.
    pub fn limit_speed(&mut self, limbs: &[Limb], Lagging(lagging): &mut Lagging) {
        let (Some(&trunk), seconds) = (limbs.first().and_then(|it| self.poses(it.joint)), self.tracker.tick.seconds)
        else {
            return;
        };
        let carry = trunk.now * trunk.before.inverse();
        for (joint, poses) in self.poses.iter_mut().filter(|(joint, _)| **joint != self.wearer && seconds > 0.0) {
            if let Some(behind) = lagging.remove(joint) {
                poses.before = trunk.before * behind;
            }
            let ends = limbs.iter().filter(|limb| limb.joint == *joint).flat_map(|limb| limb.core);
            if let Some(behind) = limit_motion(carry * poses.before, poses.now, ends, TOP_SPEED * seconds as f32) {
                self.animated.insert(*joint, std::mem::replace(&mut poses.now, behind));
                lagging.insert(*joint, trunk.now.inverse() * behind);
            }
        }
    }

    /// `None` for a joint that is despawned, or scaled to zero.
    pub fn poses(&self, joint: Entity) -> Option<&Poses> {
        self.poses.get(&joint)
    }

    pub fn frame(&self, joint: Entity, when: When) -> Affine3A {
        let frame = self.poses(joint).map(|poses| if when == When::Now { poses.now } else { poses.before });
        frame.or_else(|| self.tracker.frame(joint)).unwrap_or(Affine3A::ZERO)
    }
}

/// The furthest frame on the way that keeps its origin and `ends` within about `reach`. `None` if that is `to`.
///
/// The origin goes first, and the turn takes what is left. So a shin stays on a knee that is within reach.
fn limit_motion(from: Affine3A, to: Affine3A, ends: impl Iterator<Item = Vec3>, reach: f32) -> Option<Affine3A> {
    let whole_shift = Vec3::from(to.translation - from.translation);
    let shift = whole_shift.clamp_length_max(reach);
    // The root of |shift + share × swing| = reach.
    let share_for = |swing: Vec3| {
        let (along, room) = (shift.dot(swing), (reach * reach - shift.length_squared()).max(0.0));
        ((along * along + room * swing.length_squared()).sqrt() - along) / swing.length_squared()
    };
    let swings = ends.map(|end| to.transform_vector3(end) - from.transform_vector3(end));
    let share = swings.filter(|swing| swing.length_squared().is_normal()).map(share_for).fold(1.0, f32::min);
    (share < 1.0 || shift != whole_shift).then(|| {
        let [from, to] = [from, to].map(|frame| Transform::from_matrix(frame.into()));
        Affine3A::from_scale_rotation_translation(
            to.scale,
            from.rotation.slerp(to.rotation, share),
            from.translation + shift,
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shin_that_jumps_keeps_its_knee_in_place_while_its_ankle_lags() {
        let (knee, ankle) = (Vec3::Z * 0.2, Vec3::NEG_Y * 0.4);
        let to = Affine3A::from_rotation_translation(Quat::from_rotation_x(-0.8), knee);
        let within = |reach: f32| limit_motion(Affine3A::IDENTITY, to, [Vec3::ZERO, ankle].into_iter(), reach);
        for (reach, knee_gets_to) in [(0.1, 0.5 * knee), (0.3, knee), (0.4, knee)] {
            let frame = within(reach).unwrap();
            assert!(frame.transform_point3(Vec3::ZERO).distance(knee_gets_to) < 1e-6);
            assert!((frame.transform_point3(ankle).distance(ankle) / reach - 1.0).abs() < 0.05, "{reach}");
        }
        assert!(within(0.6).is_none());
    }
}
