//! The box around a cloth or a collider, by which it is moved, turned and resized.
//!
//! A file's origin may be far from its mesh, so everything goes by the middle of that box.

use bevy::math::Affine3A;
use bevy::prelude::*;

use super::Object;
use crate::plugin::to_vec3;
use crate::scene::cloth::Proxy;
use crate::scene::motion::rotation_of;
use crate::scene::{ClothRecipe, ClothSource, LoadedMesh, Motion, Scene};
use crate::sim::ColliderShape;

/// An endless plane is shown as a square with this side, m.
const PLANE_SIDE: f32 = 2.0;
/// A resized side stays within these lengths, m.
const SIDE_RANGE: [f32; 2] = [1e-3, 1e3];

/// How a shape can change size. A scene file has one scale for all axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sizing {
    Endless,
    /// By its scale.
    Uniform,
    /// Each side by itself.
    Free,
    /// As a capsule, which is as deep as it is wide.
    Round,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub centre: Vec3,
    /// Degrees, as a scene file gives them.
    pub angles: Vec3,
    /// Along its own axes, before the scale.
    pub sides: Vec3,
    pub scale: f32,
}

/// A shape as points in its own frame, with all that is within a radius of them.
#[derive(Clone)]
pub struct Figure {
    /// From the middle.
    points: Vec<Vec3>,
    is_rounded: bool,
    pub(super) middle: Vec3,
    pub(super) placement: Transform,
    /// As the scene starts.
    pub pose: Pose,
    pub sizing: Sizing,
}

impl Pose {
    pub fn rotation(&self) -> Quat {
        rotation_of(self.angles)
    }

    /// m
    pub fn size(&self) -> Vec3 {
        self.sides * self.scale
    }

    /// A place in the box, whose corners are at ±1.
    pub fn point(&self, within: Vec3) -> Vec3 {
        self.centre + self.rotation() * (within * self.size() / 2.0)
    }

    #[must_use]
    pub fn turned(self, turn: Quat) -> Self {
        Self { angles: plain_angles(turn * self.rotation()), ..self }
    }

    /// `factor` times as large along an `axis`, or along all of them.
    #[must_use]
    pub fn resized(self, sizing: Sizing, axis: Option<usize>, factor: f32) -> Self {
        let length = axis.map_or(self.size().max_element(), |axis| self.size()[axis]);
        let factor = (factor * length).clamp(SIDE_RANGE[0], SIDE_RANGE[1]) / length;
        let mut sides = self.sides;
        match (sizing, axis) {
            _ if !factor.is_finite() => {}
            (Sizing::Endless, _) => {}
            (Sizing::Uniform, _) => return Self { scale: self.scale * factor, ..self },
            (_, None) => sides *= factor,
            (Sizing::Free, Some(axis)) => sides[axis] *= factor,
            (Sizing::Round, Some(1)) => sides.y = (sides.y * factor).max(sides.x),
            (Sizing::Round, Some(_)) => sides = Vec3::splat(sides.x * factor).with_y(sides.y.max(sides.x * factor)),
        }
        Self { sides, ..self }
    }
}

/// Of the two sets of angles that give `rotation`, the smaller, to a hundredth of a degree.
pub(super) fn plain_angles(rotation: Quat) -> Vec3 {
    let (x, y, z) = rotation.as_dquat().normalize().to_euler(EulerRot::XYZEx);
    let first = Vec3::from([x, y, z].map(|angle| angle.to_degrees() as f32));
    // With Y at a right angle, X and Z turn about one axis, and rounding would share the turn out at random.
    let first =
        if first.y.abs() > 89.97 { first.with_x(first.x - first.z * first.y.signum()).with_z(0.0) } else { first };
    let tidy = |angle: f32| ((180.0 - (180.0 - angle).rem_euclid(360.0)) * 100.0).round() / 100.0 + 0.0;
    let [first, second] = [first, Vec3::new(first.x + 180.0, 180.0 - first.y, first.z + 180.0)].map(|it| it.map(tidy));
    if second.abs().element_sum() < first.abs().element_sum() { second } else { first }
}

fn span(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    points.fold((Vec3::MAX, Vec3::MIN), |(low, high), point| (low.min(point), high.max(point)))
}

fn corners(size: Vec3) -> Vec<Vec3> {
    let corner = |bits: u8| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 })) * size;
    (0..8).map(corner).collect()
}

/// Stray vertices are left out.
fn points_of(loaded: &LoadedMesh) -> Vec<Vec3> {
    let shape = &loaded.mesh.shape;
    let mut is_used = vec![false; shape.vertices().len()];
    shape.faces.iter().flat_map(|face| face.corners()).for_each(|&corner| is_used[corner as usize] = true);
    shape.vertices().iter().zip(is_used).filter(|&(_, is_used)| is_used).map(|(&point, _)| to_vec3(point)).collect()
}

/// The lowest and highest corner of the box around a mesh, in its file's units.
pub(super) fn bounds_in_file(loaded: &LoadedMesh) -> (Vec3, Vec3) {
    span(points_of(loaded).into_iter())
}

impl Figure {
    pub fn of_cloth(scene: &Scene, cloth: &ClothRecipe) -> Self {
        let (points, sizing) = match cloth.source {
            ClothSource::Grid { size: [x, z], .. } => {
                // These go by the scale, and would no longer fit a grid of other sides.
                let is_tied = cloth.cloth.uv_scale.is_some() || matches!(cloth.proxy, Some(Proxy::Mesh(..)));
                (corners(Vec3::new(x, 0.0, z)), if is_tied { Sizing::Uniform } else { Sizing::Free })
            }
            ClothSource::Mesh(ref loaded) => (points_of(loaded), Sizing::Uniform),
        };
        Self::new(scene, points, 0.0, cloth.placement, sizing)
    }

    pub fn of_collider(scene: &Scene, shape: &ColliderShape, motion: &Motion) -> Self {
        let (points, radius, sizing) = match *shape {
            ColliderShape::Sphere { radius } => (vec![Vec3::ZERO], radius, Sizing::Uniform),
            ColliderShape::Capsule { radius, length } => (corners(Vec3::Y * length), radius, Sizing::Round),
            ColliderShape::Box { size } => (corners(size.into()), 0.0, Sizing::Free),
            _ => match shape.mesh().and_then(|mesh| scene.source_of(mesh)) {
                Some(loaded) => (points_of(loaded), 0.0, Sizing::Uniform),
                None => (corners(Vec3::new(PLANE_SIDE, 0.0, PLANE_SIDE)), 0.0, Sizing::Endless),
            },
        };
        Self::new(scene, points, radius, motion.at(0.0), sizing)
    }

    fn new(scene: &Scene, mut points: Vec<Vec3>, radius: f32, placement: Transform, sizing: Sizing) -> Self {
        let (low, high) = span(points.iter().copied());
        let middle = low.midpoint(high);
        points.iter_mut().for_each(|point| *point -= middle);
        let written = scene.written_angles.iter().copied().find(|&angles| rotation_of(angles) == placement.rotation);
        let pose = Pose {
            centre: placement.transform_point(middle),
            angles: written.unwrap_or_else(|| plain_angles(placement.rotation)),
            sides: high - low + 2.0 * radius,
            scale: placement.scale.x,
        };
        Self { points, is_rounded: radius > 0.0, middle, placement, pose, sizing }
    }

    /// The lowest and highest corner of the upright box around it, in that `pose`.
    pub fn bounds(&self, pose: &Pose) -> (Vec3, Vec3) {
        let radius = |sides: Vec3| if self.is_rounded { sides.x / 2.0 } else { 0.0 };
        let core = |sides: Vec3| sides - 2.0 * radius(sides);
        let (stretch, rotation) = (ratio(core(pose.sides), core(self.pose.sides)) * pose.scale, pose.rotation());
        let (low, high) = span(self.points.iter().map(|&point| rotation * (point * stretch)));
        let margin = radius(pose.sides) * pose.scale;
        (pose.centre + low - margin, pose.centre + high + margin)
    }

    /// Gives its present shape that `pose`, if need be by a scale that differs from axis to axis.
    pub fn stretched_to(&self, pose: &Pose) -> Transform {
        let (scale, rotation) = (ratio(pose.sides, self.pose.sides) * pose.scale, pose.rotation());
        Transform { translation: pose.centre - rotation * (scale * self.middle), rotation, scale }
    }

    /// Takes its points in the world to where they are in that `pose`.
    pub fn carry_to(&self, pose: &Pose) -> Affine3A {
        let frame = |pose: &Pose| {
            let scale = ratio(pose.sides, self.pose.sides) * pose.scale;
            Affine3A::from_scale_rotation_translation(scale, pose.rotation(), pose.centre)
        };
        frame(pose) * frame(&self.pose).inverse()
    }
}

/// One where there is no length, as across a sheet.
fn ratio(new: Vec3, old: Vec3) -> Vec3 {
    Vec3::select(old.cmpgt(Vec3::ZERO), new / old, Vec3::ONE)
}

impl Scene {
    pub fn figure(&self, object: Object) -> Figure {
        match object {
            Object::Cloth(index) => Figure::of_cloth(self, &self.cloths[index]),
            Object::Collider(index) => {
                Figure::of_collider(self, &self.colliders[index].collider.shape, &self.colliders[index].motion)
            }
        }
    }

    /// The upright box around it as the scene starts. `None` for a plane.
    pub fn bounds_of(&self, object: Object) -> Option<(Vec3, Vec3)> {
        Some(self.figure(object)).filter(|it| it.sizing != Sizing::Endless).map(|it| it.bounds(&it.pose))
    }

    /// The same around all but the planes.
    pub fn whole_bounds(&self) -> (Vec3, Vec3) {
        span(self.objects().filter_map(|object| self.bounds_of(object)).flat_map(<[Vec3; 2]>::from))
    }
}
