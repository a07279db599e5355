//! Keeps a picture of the cloth out of an obstacle that has moved on since the cloth's last step.

use nalgebra::Vector3;

use crate::sim::contact::Obstacle;
use crate::sim::contact::narrow_phase::closest::SweepResult;
use crate::sim::contact::shapes::body::Body;
use crate::sim::contact::shapes::solid;
use crate::sim::linear::Vec3a;

/// A point that has moved further than this past the obstacle has not met it on the way: one of them has jumped, m.
const LONGEST_SWEEP: f32 = 1.0;

impl Obstacle {
    /// Pushes each of `end` that would come within `gap` of this on its way from `start`. A mesh pushes nothing.
    ///
    /// Points that have been carried round with a wearer are followed in the obstacle's own turning frame.
    pub(crate) fn keep_out(&self, start: &[Vector3<f32>], end: &mut [Vector3<f32>], gap: f32, are_carried: bool) {
        let Body { solids: Some(solids), frames, unspun, .. } = Body::new(self, [0.0, 1.0]) else { return };
        let [first, last] = if are_carried { frames } else { unspun };
        for (&start, end) in start.iter().zip(end) {
            let path = [first.local(start.into()), last.local((*end).into())];
            if let Some((SweepResult::Near | SweepResult::Hit, normal)) = solid::sweep(&solids, path, gap, gap)
                && (path[1] - path[0]).norm() < LONGEST_SWEEP
            {
                let push = (gap - solids[1].lead(path[1], normal)).max(0.0);
                *end = (Vec3a::from(*end) + last.turn(normal) * push).into();
            }
        }
    }
}
