//! Where the camera stands, when there is nobody to move it.

use bevy::prelude::*;

use crate::plugin::{to_vec3, vectors};
use crate::sandbox::camera::{self, FROM_IN_FRONT};
use crate::sandbox::panel::marks::name_anchor;
use crate::scene::{Headless, Scene, Viewpoint};

/// The view widens to this many times the cloth's size. Cloth that goes farther is followed, or it would be a speck.
const WIDEST: f32 = 3.0;
/// A cloth this many times its size at rest has exploded.
const EXPLODED: f32 = 3.0;
/// The run is tried beforehand for this many passes over one particle, which take a few seconds.
const SCOUTING_BUDGET: u64 = 40_000_000;
/// The picture is this much wider than what it must hold.
const MARGIN: f32 = 1.06;

/// The lowest and the highest corner.
type Bounds = (Vec3, Vec3);

pub struct Framing {
    /// What the view must hold; `None` until the first picture.
    held: Option<Bounds>,
}

pub fn bounds(points: &[Vec3]) -> Bounds {
    let (low, high) = crate::sim::shape::bounds(vectors(points));
    (to_vec3(low), to_vec3(high))
}

pub fn has_exploded(points: &[Vec3], rest_size: f32) -> bool {
    let (low, high) = bounds(points);
    low.distance(high) > EXPLODED * rest_size
}

/// Whether the scene says where the camera is, as it does in the sandbox.
fn has_own_view(scene: &Scene) -> bool {
    scene.spring.is_some() || scene.camera.is_some() && scene.variants.len() < 2
}

/// Around every copy as it starts.
fn start(scene: &Scene) -> Bounds {
    let (low, high) = scene.bounds();
    (low + scene.copy_offset(0), high - scene.copy_offset(0))
}

/// The most that the view holds along each axis.
fn widest(scene: &Scene) -> Vec3 {
    let (low, high) = scene.bounds();
    Vec3::splat(WIDEST * low.distance(high)) + 2.0 * scene.copy_offset(0).abs()
}

impl Framing {
    pub fn of_one_moment() -> Self {
        Self { held: None }
    }

    /// Tries the start of the run, so that the camera can stand still where it sees all of that.
    pub fn of_whole_run(scene: &Scene) -> Self {
        if has_own_view(scene) {
            return Self { held: None };
        }
        let (mut run, mut held, widest) = (Headless::new(scene), start(scene), widest(scene));
        let mut calm: Vec<usize> = (0..scene.copies().len()).collect();
        let mut work = 0;
        for _ in 0..scene.steps() {
            run.step();
            let mut reached = held;
            calm.retain(|&copy| {
                let Some(report) = run.sample(copy).map(|sample| sample.report) else { return true };
                let points: Vec<Vec3> = run.vertices(copy).map(|vertex| vertex + scene.copy_offset(copy)).collect();
                work += points.len() as u64 * (1 + u64::from(report.substeps) + u64::from(report.cg_iterations));
                let ((low, high), is_calm) = (bounds(&points), report.max_stretch < EXPLODED - 1.0);
                reached = if is_calm { (reached.0.min(low), reached.1.max(high)) } else { reached };
                is_calm
            });
            if (reached.1 - reached.0).cmpgt(widest).any() {
                // The cloth is flying out of view, so the camera will follow it from close by.
                return Self { held: Some(start(scene)) };
            }
            held = reached;
            if work > SCOUTING_BUDGET || calm.is_empty() {
                break;
            }
        }
        Self { held: Some(held) }
    }

    pub fn opening_view(&self, scene: &Scene, aspect: f32) -> Viewpoint {
        Self { held: self.held }.follow(scene, start(scene), aspect)
    }

    /// A view that holds `now`, and has moved as little as it can since the last.
    pub fn follow(&mut self, scene: &Scene, now: Bounds, aspect: f32) -> Viewpoint {
        if has_own_view(scene) {
            return camera::viewpoint(scene);
        }
        let (before, slack) = (self.held.unwrap_or(now), (widest(scene) / 2.0).max(now.1 - now.0));
        let slack = slack.max(before.1 - before.0);
        let (low, high) = (before.0.min(now.0).max(now.1 - slack), before.1.max(now.1).min(now.0 + slack));
        self.held = Some((low, high));

        let corner = |index: u8| Vec3::select(BVec3::new(index & 1 > 0, index & 2 > 0, index & 4 > 0), high, low);
        let mut points: Vec<Vec3> = (0..8).map(corner).collect();
        if scene.variants.len() < 2 {
            // What lies flat is seen from higher up.
            let flatness = (1.0 - 3.0 * (high - low).y / low.distance(high).max(1e-9)).max(0.0);
            return fit(&points, Vec3::new(0.9, 0.45 + 0.7 * flatness, 1.6).normalize(), aspect);
        }
        // The names stay where the copies started, with room for their letters.
        let ((start_low, start_high), size) = (start(scene), low.distance(high));
        if start_low.cmple(high).all() && start_high.cmpge(low).all() {
            points.extend((0..scene.variants.len()).map(|copy| name_anchor(scene, copy) + Vec3::Y * 0.04 * size));
        }
        fit(&points, FROM_IN_FRONT.normalize(), aspect)
    }
}

/// As near as the camera can come along `back`, which points at it, and see all of `points`.
fn fit(points: &[Vec3], back: Vec3, aspect: f32) -> Viewpoint {
    let right = Vec3::Y.cross(back).normalize();
    let (middle, slope) = (bounds(points), (camera::lens(1.0, aspect).fov / 2.0).tan() / MARGIN);
    let middle = middle.0.midpoint(middle.1);
    // Two planes with the field of view's slope touch the points on either side of `axis`. The eye is where they meet.
    let touch = |axis: Vec3, slope: f32| {
        let reach =
            |side: Vec3| points.iter().map(|&point| (point - middle).dot(side + back * slope)).fold(f32::MIN, f32::max);
        let (one, other) = (reach(axis), reach(-axis));
        (axis * (one - other) / 2.0, (one + other) / (2.0 * slope))
    };
    let ((across, wide), (up, tall)) = (touch(right, slope * aspect), touch(back.cross(right), slope));
    let target = middle + across + up;
    Viewpoint { position: target + back * wide.max(tall).max(1e-4), target }
}

#[cfg(test)]
mod tests {
    use bevy::camera::CameraProjection;

    use super::*;

    /// By Bevy's own projection: the farthest that any point is from the middle, where 1 is the picture's edge.
    fn reach(view: Viewpoint, aspect: f32, points: impl Iterator<Item = Vec3>) -> f32 {
        let lens = camera::lens(view.position.distance(view.target), aspect).get_clip_from_view();
        let clip_from_world = lens * Mat4::look_at_rh(view.position, view.target, Vec3::Y);
        points.map(|point| clip_from_world.project_point3(point).xy().abs().max_element()).fold(0.0, f32::max)
    }

    #[test]
    fn cloth_stays_in_view_and_is_no_speck_whether_it_swings_or_falls_away() {
        for (pins, stands_still) in [("[{vertices=[0,5]}]", true), ("[]", false)] {
            for aspect in [0.5, 16.0 / 9.0] {
                let overrides = ["cloth.0.grid.particles=[6,6]", "collider=[]", &format!("cloth.0.pins={pins}")];
                let overrides = overrides.map(|set| (set.to_owned(), set.to_owned()));
                let scene = Scene { camera: None, ..crate::scene::load("swing".as_ref(), &overrides).unwrap() };
                let (mut framing, mut run) = (Framing::of_whole_run(&scene), Headless::new(&scene));
                let opening = framing.opening_view(&scene, aspect);
                for _ in 0..scene.steps() {
                    run.step();
                    let view = framing.follow(&scene, bounds(&run.vertices(0).collect::<Vec<_>>()), aspect);
                    let reach = reach(view, aspect, run.vertices(0));
                    assert!((0.15..1.0).contains(&reach), "{pins}, {aspect}: {reach} at {} s", run.time());
                    assert!(!stands_still || view.position == opening.position);
                }
            }
        }
    }
}
