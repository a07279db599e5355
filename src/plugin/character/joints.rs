//! Where a wearer and its joints are at the two ends of a tick.

use bevy::ecs::entity::EntityHashMap;
use bevy::math::Affine3A;
use bevy::prelude::*;

use super::capsules::Limb;
use crate::plugin::poses::{Poses, Tracker};

/// No limb's collider moves faster than this against the trunk, m/s. A sprinter's foot does 12, and a loop that jumps far more.
const TOP_SPEED: f32 = 15.0;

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
        Some(Self { wearer, tracker, poses })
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
            let (from, to) = (carry * poses.before, poses.now);
            let ends = limbs.iter().filter(|limb| limb.joint == *joint).flat_map(|limb| limb.core).chain([Vec3::ZERO]);
            let farthest =
                ends.map(|end| from.transform_point3(end).distance(to.transform_point3(end))).fold(0.0, f32::max);
            let share = TOP_SPEED * seconds as f32 / farthest;
            if share < 1.0 {
                let [from, to] = [from, to].map(|frame| Transform::from_matrix(frame.into()));
                let (rotation, place) =
                    (from.rotation.slerp(to.rotation, share), from.translation.lerp(to.translation, share));
                poses.now = Affine3A::from_scale_rotation_translation(to.scale, rotation, place);
                lagging.insert(*joint, trunk.now.inverse() * poses.now);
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
