//! Fits tapered capsules round the vertices that follow each joint most.

use std::collections::BTreeMap;

use bevy::math::Affine3A;
use bevy::prelude::*;
use nalgebra::Matrix3;

use super::skin::Part;
use crate::plugin::poses::Tracker;
use crate::plugin::{ClothCollider, to_vec3, to_vector};
use crate::sim::ColliderShape;

/// Fingers and the like, which are thinner than this share of the thickest limb, get no capsule. They would hook the cloth.
const LEAST_THICKNESS: f32 = 0.2;
/// A limb gets two capsules side by side if they leave less than this share of the gap that one would.
const SECOND_CAPSULE_GAP: f32 = 0.7;

/// A tapered capsule on a joint.
#[derive(Clone)]
pub struct Limb {
    pub joint: Entity,
    /// The centres of its caps, in the joint's frame.
    pub core: [Vec3; 2],
    pub radii: [f32; 2],
}

impl Limb {
    /// Its shape, made thinner by `slimming`, and its place in the joint's frame.
    pub fn collider(&self, slimming: f32) -> (ColliderShape, Affine3A) {
        let ([from, to], radii) = (self.core, self.radii.map(|radius| (radius - slimming).max(0.0)));
        let place = ClothCollider::limb(from, to, 0.0).transform.compute_affine();
        (ColliderShape::TaperedCapsule { radii, length: from.distance(to) }, place)
    }
}

/// The centres and the radii of a capsule's two caps.
struct Capsule([Vec3; 2], [f32; 2]);

/// The thickest come first.
pub fn fit(parts: &[Part], tracker: &Tracker) -> Vec<Limb> {
    let mut clouds = BTreeMap::<Entity, Vec<Vec3>>::new();
    for Part { points, skinning, .. } in parts {
        for (&point, blend) in points.iter().zip(&skinning.blends).filter(|(point, _)| point.is_finite()) {
            let joint = blend.terms().next().map(|(heaviest, _)| skinning.joints[heaviest]);
            joint.into_iter().for_each(|it| clouds.entry(it.entity).or_default().push(it.bind.transform_point3(point)));
        }
    }
    let mut fitted = Vec::new();
    for (joint, cloud) in clouds {
        let scale = tracker.frame(joint).map_or(0.0, |frame| frame.matrix3.x_axis.length());
        fitted.extend(capsules_round(cloud).map(|capsule| (capsule.1[0].max(capsule.1[1]) * scale, joint, capsule)));
    }
    fitted.sort_by(|a, b| b.0.total_cmp(&a.0));
    let least = LEAST_THICKNESS * fitted.first().map_or(0.0, |(radius, ..)| *radius);
    let limb = |(_, joint, Capsule(core, radii))| Limb { joint, core, radii };
    fitted.into_iter().filter(|(radius, ..)| *radius >= least).map(limb).collect()
}

/// The tightest fit along any of the cloud's axes. A trunk is often wider than it is long.
fn capsules_round(cloud: Vec<Vec3>) -> impl Iterator<Item = Capsule> {
    let [a, b, c] = principal_axes(&cloud);
    let fits = [[a, b, c], [b, a, c], [c, a, b]].into_iter().flat_map(|axes| {
        let halves = halved(&cloud, axes[1]).into_iter().filter(|half| !half.is_empty());
        [vec![capsule_round(&cloud, axes)], halves.map(|half| capsule_round(&half, axes)).collect()]
    });
    let gap = |capsules: &Vec<Capsule>| {
        let depth = |&point: &Vec3| capsules.iter().map(|capsule| capsule.depth_of(point)).fold(0.0, f32::max);
        cloud.iter().map(depth).sum::<f32>() / SECOND_CAPSULE_GAP.powi(capsules.len() as i32)
    };
    fits.map(|fit| (gap(&fit), fit)).min_by(|a, b| a.0.total_cmp(&b.0)).into_iter().flat_map(|(_, fit)| fit)
}

impl Capsule {
    /// About how far inside `point` is.
    fn depth_of(&self, point: Vec3) -> f32 {
        let Self([from, to], [first, last]) = *self;
        let share = ((point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        first.lerp(last, share) - point.distance(from.lerp(to, share))
    }
}

/// It holds every point. Its core runs through the middles of the cloud's two halves along the first of `axes`.
fn capsule_round(cloud: &[Vec3], axes: [Vec3; 3]) -> Capsule {
    let middle = |points: &[Vec3]| -> Vec3 {
        axes.into_iter().map(|axis| axis * range(points, axis).into_iter().sum::<f32>() / 2.0).sum()
    };
    let halves = halved(cloud, axes[0]);
    let [first, last] = halves.each_ref().map(|half| middle(if half.is_empty() { cloud } else { half }));
    let along = (last - first).normalize_or(axes[0]);
    let measure = |point: &Vec3| ((point - first).dot(along), (point - first).reject_from_normalized(along).length());

    // The radius grows along the core as it does from one half to the other.
    let widest =
        |points: &[Vec3], slope: f32| points.iter().map(measure).map(|(at, out)| out - slope * at).fold(0.0, f32::max);
    let slope = (widest(&halves[1], 0.0) - widest(&halves[0], 0.0)) / first.distance(last).max(f32::MIN_POSITIVE);
    let slope = slope.clamp(-0.5, 0.5);
    let radius = widest(cloud, slope);

    // Each cap goes in as far as it can and still hold the points at its end.
    let caps =
        cloud.iter().map(measure).map(|(at, out)| (at, ((radius + slope * at).powi(2) - out * out).max(0.0).sqrt()));
    let [from, to] = caps.fold([f32::MAX, f32::MIN], |[from, to], (at, room)| [from.min(at + room), to.max(at - room)]);
    let radii = [from, to].map(|at| (radius + slope * at).max(0.0));
    if from < to {
        return Capsule([from, to].map(|at| first + along * at), radii);
    }
    let centre = middle(cloud);
    Capsule([centre; 2], [cloud.iter().map(|point| point.distance(centre)).fold(0.0, f32::max); 2])
}

/// From the direction in which the points spread most to that in which they spread least.
fn principal_axes(points: &[Vec3]) -> [Vec3; 3] {
    let mean = points.iter().sum::<Vec3>() / points.len() as f32;
    let spread: Matrix3<f32> =
        points.iter().map(|point| to_vector(point - mean)).map(|arm| arm * arm.transpose()).sum();
    let vectors = spread.try_symmetric_eigen(f32::EPSILON, 100).map_or(Matrix3::identity(), |it| it.eigenvectors);
    let mut axes = [0, 1, 2].map(|axis| to_vec3(vectors.column(axis).into()));
    axes.sort_by(|&a, &b| breadth(points, b).total_cmp(&breadth(points, a)));
    axes
}

fn range(points: &[Vec3], axis: Vec3) -> [f32; 2] {
    points.iter().map(|point| point.dot(axis)).fold([f32::MAX, f32::MIN], |[low, high], at| [low.min(at), high.max(at)])
}

fn breadth(points: &[Vec3], axis: Vec3) -> f32 {
    let [low, high] = range(points, axis);
    high - low
}

/// The points before the middle of their range along `axis`, and the others.
fn halved(points: &[Vec3], axis: Vec3) -> [Vec<Vec3>; 2] {
    let [low, high] = range(points, axis);
    points.iter().partition(|point| point.dot(axis) < low.midpoint(high)).into()
}
