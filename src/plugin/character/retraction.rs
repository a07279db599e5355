//! Brings a limb that has gone through its wearer's cloth back to the right side.
//!
//! A cloth that starts on a posed body may have a leg threaded through it, and contact would keep it there.
//! Instead that limb's colliders shrink into the limb that it hangs from. They then grow back, and push the cloth ahead.

use bevy::math::Affine3A;
use bevy::math::bounding::{Aabb3d, IntersectsVolume};
use bevy::prelude::*;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::Triangle;

use super::capsules::Limb;
use super::joints::{Joints, When};
use crate::plugin::poses::Tracker;

/// How long a limb takes to grow back, s.
const GROWING_TIME: f32 = 0.25;

/// A line through the inside of a limb.
#[derive(Clone)]
struct LimbAxis {
    joint: Entity,
    /// Where it starts: the joint of the limb that it hangs from, and a point in the frame of that.
    root: (Entity, Vec3),
    /// The rest of it, in the frame of `joint`.
    core: [Vec3; 2],
    /// The share of its size that the limb has, with all that hangs from it.
    growth: f32,
}

#[derive(Clone, Default)]
pub struct LimbAxes(Vec<LimbAxis>);

impl LimbAxes {
    /// A limb that hangs from no other has no axis, and never shrinks.
    pub fn new(limbs: &[Limb], tracker: &Tracker) -> Self {
        let axis = |&Limb { joint, core: [first, last], .. }: &Limb| {
            let parent = tracker.lineage(joint).skip(1).find(|&above| limbs.iter().any(|limb| limb.joint == above))?;
            let to_parent = tracker.frame(parent)?.inverse() * tracker.frame(joint)?;
            let roots = limbs.iter().filter(|limb| limb.joint == parent).flat_map(|limb| limb.core);
            let gap = |&(root, [near, _]): &(Vec3, [Vec3; 2])| root.distance(to_parent.transform_point3(near));
            let links = roots.flat_map(|root| [(root, [first, last]), (root, [last, first])]);
            let (root, core) = links.min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
            Some(LimbAxis { joint, root: (parent, root), core, growth: 1.0 })
        };
        Self(limbs.iter().filter_map(axis).collect())
    }

    /// The frame of `joint`, shrunk along with any limb that it hangs from.
    pub fn frame(&self, joint: Entity, joints: &Joints, when: When) -> Affine3A {
        let frame = joints.frame(joint, when);
        if self.0.iter().all(|axis| axis.growth == 1.0) {
            return frame;
        }
        let shrunk = |joint: Entity| self.0.iter().find(|axis| axis.joint == joint && axis.growth < 1.0);
        joints.tracker.lineage(joint).filter_map(shrunk).fold(frame, |frame, axis| {
            let root = joints.frame(axis.root.0, when).transform_point3(axis.root.1);
            Affine3A::from_mat3_translation(Mat3::IDENTITY * axis.growth, root * (1.0 - axis.growth)) * frame
        })
    }

    /// Shrinks each limb whose axis goes through one of `triangles`, and returns whether there was any.
    pub fn retract_pierced(&mut self, triangles: impl Iterator<Item = [Vec3; 3]>, joints: &Joints, when: When) -> bool {
        self.0.retain(|axis| joints.tracker.has(axis.joint));
        let line = |&LimbAxis { joint, root, core: [near, far], .. }: &LimbAxis| {
            [root, (joint, near), (joint, far)].map(|(joint, at)| self.frame(joint, joints, when).transform_point3(at))
        };
        let boxed = |points @ [a, b, c]: [Vec3; 3]| (Aabb3d::from_min_max(a.min(b).min(c), a.max(b).max(c)), points);
        let (lines, mut has_shrunk) = (Vec::from_iter(self.0.iter().map(line).map(boxed)), false);
        for (reach, corners) in triangles.map(boxed) {
            for (axis, (bounds, line)) in self.0.iter_mut().zip(&lines) {
                if bounds.intersects(&reach) && is_pierced(corners, line) {
                    (axis.growth, has_shrunk) = (0.0, true);
                }
            }
        }
        has_shrunk
    }

    pub fn grow(&mut self, seconds: f32) {
        self.0.iter_mut().for_each(|axis| axis.growth = (axis.growth + seconds / GROWING_TIME).min(1.0));
    }
}

fn is_pierced(corners: [Vec3; 3], line: &[Vec3; 3]) -> bool {
    let ([a, b, c], line) = (corners.map(|corner| corner.to_array().into()), line.map(|point| point.to_array()));
    line.windows(2).any(|ends| {
        let [from, to]: [parry3d::math::Vector; 2] = [ends[0].into(), ends[1].into()];
        Triangle::new(a, b, c).intersects_local_ray(&Ray::new(from, to - from), 1.0)
    })
}
