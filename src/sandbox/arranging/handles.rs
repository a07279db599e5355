//! The handles of the selected thing: where each is on the screen, and what a drag of it does.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_egui::egui::Color32;

use super::selection::Selected;
use crate::scene::additions::{Pose, Sizing};

pub const AXES: [(&str, Color32); 3] = [
    ("X", Color32::from_rgb(255, 105, 97)),
    ("Y", Color32::from_rgb(130, 220, 110)),
    ("Z", Color32::from_rgb(100, 165, 255)),
];
/// Lengths on the screen, in points.
const ARROW_LENGTH: f32 = 96.0;
const ARC_RADIUS: f32 = 62.0;
const REACH: f32 = 11.0;
/// A handle is left out if it is seen this nearly end-on or edge-on, as a sine, since a drag of it would be wild.
const LEAST_SLANT: f32 = 0.15;
/// A drag turns by whole multiples of this, degrees.
const TURN_STEP: f32 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Handle {
    /// The thing itself, which slides level.
    Body,
    /// Along an axis of the world, and about one.
    Move(usize),
    Turn(usize),
    /// At a corner or the middle of an edge of the box's top, whose corners are at ±1 in X and Z.
    Resize(IVec2),
}

/// A camera, and how far the copy that has the handles is drawn from where it is simulated.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub camera: &'a Camera,
    pub eye: &'a GlobalTransform,
    pub offset: Vec3,
}

/// A handle as it is drawn: a line, which for a square is one point, and the place of its knob.
pub struct Mark {
    pub handle: Handle,
    pub line: Vec<Vec2>,
    pub knob: Vec2,
}

impl View<'_> {
    pub fn on_screen(&self, point: Vec3) -> Option<Vec2> {
        self.camera.world_to_viewport(self.eye, point + self.offset).ok()
    }

    /// Where a ray from the eye is on the screen.
    pub fn pointer(&self, ray: Ray3d) -> Option<Vec2> {
        self.on_screen(ray.get_point(ray.origin.distance(self.eye.translation()) * 100.0) - self.offset)
    }

    pub fn marks(&self, pose: &Pose, sizing: Sizing) -> Vec<Mark> {
        let (centre, depth) = (pose.centre, self.eye.translation().distance(pose.centre + self.offset));
        let Some((middle, beside)) = self.on_screen(centre).zip(self.on_screen(centre + self.eye.right() * depth))
        else {
            return Vec::new();
        };
        let (metres, to_eye) =
            (depth / middle.distance(beside), (self.eye.translation() - self.offset - centre) / depth);
        // Each arrow is on the viewer's side, but for the one that points up.
        let way = |axis: usize| Vec3::AXES[axis] * if axis == 1 { 1.0 } else { to_eye[axis].signum() };
        let mark = |handle: Handle, points: &[Vec3], knob: usize| {
            let line = points.iter().map(|&point| self.on_screen(point)).collect::<Option<Vec<Vec2>>>()?;
            Some(Mark { handle, knob: line[knob], line })
        };
        let arcs = (0..3).filter(|&axis| to_eye[axis].abs() > LEAST_SLANT).filter_map(|axis| {
            let points: [Vec3; 11] = std::array::from_fn(|step| {
                let (sin, cos) = (FRAC_PI_2 * (step as f32 + 2.0) / 14.0).sin_cos();
                centre + (way((axis + 1) % 3) * cos + way((axis + 2) % 3) * sin) * ARC_RADIUS * metres
            });
            mark(Handle::Turn(axis), &points, 5)
        });
        let arrows = (0..3).filter(|&axis| to_eye.cross(way(axis)).length() > LEAST_SLANT).filter_map(|axis| {
            mark(Handle::Move(axis), &[0.15, 1.0].map(|share| centre + way(axis) * share * ARROW_LENGTH * metres), 1)
        });
        let places = (0..9).map(|index| IVec2::new(index % 3 - 1, index / 3 - 1)).filter(|place| {
            match place.abs().element_sum() {
                2 => sizing != Sizing::Endless,
                1 => sizing == Sizing::Free,
                _ => false,
            }
        });
        let squares = places.filter_map(|place| mark(Handle::Resize(place), &[pose.point(on_top(place))], 0));
        arcs.chain(arrows).chain(squares).collect()
    }
}

fn on_top(place: IVec2) -> Vec3 {
    Vec3::new(place.x as f32, 1.0, place.y as f32)
}

/// A knob comes before a line.
pub fn handle_at(marks: &[Mark], pointer: Vec2) -> Option<Handle> {
    let nearest = |gap: &dyn Fn(&Mark) -> f32| {
        let gaps = marks.iter().map(|mark| (gap(mark), mark.handle)).filter(|&(gap, _)| gap < REACH);
        gaps.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, handle)| handle)
    };
    let to_segment = |ends: &[Vec2]| Segment2d::new(ends[0], ends[1]).closest_point(pointer).distance(pointer);
    nearest(&|mark| mark.knob.distance(pointer))
        .or_else(|| nearest(&|mark| mark.line.windows(2).map(to_segment).fold(f32::MAX, f32::min)))
}

impl Handle {
    /// Its name in the status file, and its tooltip.
    pub fn describe(self) -> (String, String) {
        let same = |text: String| (text.clone(), text);
        match self {
            Self::Body => same("Slide".into()),
            Self::Move(axis) => same(format!("Move along {}", AXES[axis].0)),
            Self::Turn(axis) => same(format!("Turn about {}", AXES[axis].0)),
            Self::Resize(at) => {
                let tip =
                    if at.x * at.y == 0 { "Make it longer or shorter this way" } else { "Make it larger or smaller" };
                (format!("Resize {} {}", at.x, at.y), tip.into())
            }
        }
    }

    /// Poses `selected` for a drag between two rays, which began at `point` on its body. `None` if that has no meaning.
    pub fn drag(self, selected: &mut Selected, view: View, point: Vec3, rays: [Ray3d; 2]) -> Option<()> {
        let from = selected.figure.pose;
        let both = |find: &dyn Fn(Ray3d) -> Option<Vec3>| find(rays[0]).zip(find(rays[1]));
        let on_plane = |through: Vec3, normal: Vec3| {
            let plane = InfinitePlane3d { normal: Dir3::new(normal).ok()? };
            both(&|ray| ray.intersect_plane(through, plane).map(|distance| ray.get_point(distance) - through))
        };
        // On the plane through that line which best faces the eye.
        let along = |through: Vec3, way: Vec3| {
            on_plane(through, rays[0].direction.reject_from(way)).map(|(first, now)| (now - first).project_onto(way))
        };
        match self {
            Self::Body if rays[0].direction.y.abs() < LEAST_SLANT => {
                selected.move_to(from.centre + along(point, view.eye.right().with_y(0.0))?);
            }
            // Towards the horizon, a little more of a drag would send it far out of sight.
            Self::Body if rays[1].direction.y * rays[0].direction.y.signum() < LEAST_SLANT / 2.0 => {}
            Self::Body => {
                let (first, now) = on_plane(point, Vec3::Y)?;
                selected.move_to(from.centre + (now - first).with_y(0.0));
            }
            Self::Move(axis) => selected.slide_to(from.centre + along(from.centre + view.offset, Vec3::AXES[axis])?),
            Self::Turn(axis) => {
                let (first, now) = on_plane(from.centre + view.offset, Vec3::AXES[axis])?;
                let degrees = first.cross(now)[axis].atan2(first.dot(now)).to_degrees();
                let turn =
                    Quat::from_axis_angle(Vec3::AXES[axis], ((degrees / TURN_STEP).round() * TURN_STEP).to_radians());
                selected.reshape(from.turned(turn));
            }
            Self::Resize(place) => {
                let axis = (place.x * place.y == 0).then_some(if place.x == 0 { 2 } else { 0 });
                // A square slides away from the point that it grows from.
                let root = view.on_screen(from.point(if axis.is_some() { Vec3::Y } else { Vec3::ZERO }))?;
                let arm = view.on_screen(from.point(on_top(place)))? - root;
                let pull = (view.pointer(rays[1])? - view.pointer(rays[0])?).dot(arm.normalize_or_zero());
                let factor = (1.0 + pull / arm.length().max(ARC_RADIUS / 2.0)).max(0.05);
                selected.reshape(from.resized(selected.figure.sizing, axis, factor));
            }
        }
        Some(())
    }
}
