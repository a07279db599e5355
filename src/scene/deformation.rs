//! Meshes that change shape by the scene's clock, from a glTF's clip or from a point cache.

use std::sync::Arc;

use bevy::math::Affine3A;
use bevy::prelude::*;

use super::following::rigid_fit;
use super::point_cache::PointCache;
use super::{LoadedMesh, SceneClock};
use crate::plugin::{to_vec3, to_vector, vectors};
use crate::sim::shape::bounds;

pub const USUAL_CACHE_FPS: f64 = 24.0;
/// A loop that moves a mesh by less than this share of its size does not jump.
const LEAST_JUMP: f32 = 1e-3;
/// A clip starts again this early, s, so that rounding does not decide which pose a step at its very end has.
const LOOP_SLACK: f64 = 1e-4;

#[derive(Clone)]
pub struct Deformation {
    /// With its clip, unless there is a `cache`.
    pub mesh: Arc<LoadedMesh>,
    /// With its frames a second.
    pub cache: Option<(Arc<PointCache>, f64)>,
}

/// Where a deformation has got to. It has the same shape at the same moment.
#[derive(Clone, Copy, PartialEq)]
pub struct Moment {
    /// Within the clip or the cache, s.
    time: f64,
    /// Of the way from the rest pose.
    share: f64,
}

impl Deformation {
    /// `None` if the mesh has no clip.
    pub fn of_clip(mesh: &Arc<LoadedMesh>) -> Option<Self> {
        mesh.clip.is_some().then(|| Self { mesh: mesh.clone(), cache: None })
    }

    /// A clip loops, and a cache holds its last frame.
    pub fn moment(&self, clock: &SceneClock) -> Moment {
        let time = clock.time.max(0.0);
        let time = match (&self.cache, &self.mesh.clip) {
            (Some((cache, fps)), _) => time.min(cache.last_frame() / fps),
            (None, Some(clip)) if clip.seconds > 0.0 => ((time + LOOP_SLACK) % clip.seconds - LOOP_SLACK).max(0.0),
            _ => 0.0,
        };
        Moment { time, share: clock.easing() }
    }

    /// Every vertex of the mesh, with +Y up.
    pub fn vertices(&self, Moment { time, share }: Moment) -> Vec<Vec3> {
        let upright = |point: Vec3| to_vec3(self.mesh.file.up.to_y(to_vector(point)));
        let rest = self.mesh.mesh.shape.vertices().iter().copied().map(to_vec3);
        match (&self.cache, &self.mesh.clip) {
            (Some((cache, fps)), _) => {
                rest.zip(cache.at(time * fps)).map(|(rest, now)| rest.lerp(upright(now), share as f32)).collect()
            }
            (None, Some(clip)) => clip.vertices(time, share).into_iter().map(upright).collect(),
            (None, None) => rest.collect(),
        }
    }

    /// If it starts again between two times, and not where it ended: the rigid motion that takes its end to its start.
    ///
    /// `None` too if that motion leaves most of the difference, as when only a limb jumps.
    pub fn jump(&self, now: &SceneClock, next: &SceneClock) -> Option<Affine3A> {
        let is_cut_short = next.time < now.time;
        let [now, next] = [now, next].map(|clock| self.moment(clock));
        if next.time >= now.time {
            return None;
        }
        let end = self.mesh.clip.as_ref().filter(|_| !is_cut_short).map_or(now.time, |clip| clip.seconds);
        let [last, first] = [end, 0.0].map(|time| self.vertices(Moment { time, share: 1.0 }));
        let jump = rigid_fit(last.iter().copied().zip(first.iter().copied()));
        let (low, high) = bounds(vectors(&last));
        let mean_gap = |motion: Affine3A| {
            let gaps = last.iter().zip(&first).map(|(&last, &first)| motion.transform_point3(last).distance(first));
            gaps.sum::<f32>() / last.len() as f32
        };
        (mean_gap(Affine3A::IDENTITY) > 2.0 * mean_gap(jump) + LEAST_JUMP * (high - low).norm()).then_some(jump)
    }

    /// How far its first frame has the farthest vertex from its place at rest.
    pub fn distance_from_rest(&self) -> f32 {
        let first = self.vertices(Moment { time: 0.0, share: 1.0 });
        let pairs = first.into_iter().zip(self.mesh.mesh.shape.vertices());
        pairs.map(|(first, &rest)| first.distance(to_vec3(rest))).fold(0.0, f32::max)
    }
}
