//! Warnings about a scene that runs, but probably not as its author meant.

use std::fmt::Display;

use bevy::prelude::Quat;

use super::cloth::Proxy;
use super::deformation::Deformation;
use super::field::Field;
use super::selector::bounds_of;
use super::{ClothEntry, ColliderEntry, likely_unit};
use crate::plugin::{to_pose, to_vec3};
use crate::sim::shape::bounds;
use crate::sim::{ClothError, ColliderShape, Obstacle, Region};
use crate::units::{brief, count};

const MAX_SHOWN: usize = 20;
/// rad
const NOTICEABLE_TURN: f32 = 0.05;
/// Cloth that starts less deep than this in a plane, m, is pushed out within a few steps.
const NOTICEABLE_DEPTH: f32 = 0.01;
/// A pose is far from another if a vertex has moved by this share of the mesh's diagonal.
const NOTICEABLE_POSE: f32 = 0.02;
/// A cache that starts this far away, by the same measure, has likely been exported in another frame.
const MISPLACED_CACHE: f32 = 0.45;
/// A proxy is out of place if a corner of its box is this share of the cloth's diagonal from the cloth's.
const PROXY_MISFIT: f32 = 0.25;

#[derive(Default)]
pub struct Warnings {
    shown: Vec<String>,
    /// How many more there were.
    hidden: usize,
}

impl Warnings {
    pub fn add(&mut self, field: &Field, cause: impl Display) {
        if self.shown.len() < MAX_SHOWN { self.shown.push(field.error(cause).to_string()) } else { self.hidden += 1 }
    }

    pub fn into_list(mut self) -> Vec<String> {
        self.shown.extend((self.hidden > 0).then(|| format!("and {} more", self.hidden)));
        self.shown
    }

    /// Cloth is made to fit a body's rest pose.
    pub fn check_start(&mut self, body: &Deformation, settle: f64, field: &Field) {
        let (distance, (low, high)) = (body.distance_from_rest(), bounds(body.mesh.mesh.shape.vertices()));
        if body.cache.is_some() && distance > MISPLACED_CACHE * (high - low).norm() {
            self.add(field, "this starts far from its mesh; export both in world space, with the same axes");
        } else if settle == 0.0 && distance > NOTICEABLE_POSE * (high - low).norm() {
            self.add(field, "this starts far from the mesh's rest pose; put `settle = 1` at the top to ease into it");
        }
    }

    /// A run has no log, so the plugin's own message would not be seen.
    pub fn check_tearing(&mut self, cloth: &ClothEntry, table: &Field, has_blades: bool) {
        if (has_blades || cloth.model.tearing_stretch(&cloth.cloth.fabric).is_finite())
            && (cloth.proxy_particles().is_some() || cloth.middle_sheet().is_some())
        {
            self.add(table, ClothError::CannotTear);
        }
    }

    /// `cloth` was built from `table`.
    pub fn check_cloth(&mut self, cloth: &ClothEntry, table: &Field, colliders: &[ColliderEntry]) {
        for (&vertices, pin) in cloth.pin_sizes.iter().zip(table.at("pins").items()) {
            if vertices == 0 || vertices == cloth.mesh.shape.vertices().len() {
                self.add(&pin, format!("this pin selects {} vertex", if vertices == 0 { "no" } else { "every" }));
            }
        }
        for (pin, field) in cloth.pins.iter().zip(table.at("pins").items()) {
            if !pin.path.0.is_empty() && pin.follow.is_some_and(|index| colliders[index as usize].weight.is_some()) {
                self.add(&field.at("path"), "this does nothing to a pin that follows a collider with `mass`");
            }
        }
        for ((entry, &faces), region) in cloth.regions.iter().zip(&cloth.region_sizes).zip(table.at("regions").items())
        {
            if faces == 0 {
                self.add(&region, "this region has no face whose corners are all selected");
            } else if entry.region == Region::default() {
                self.add(&region, "this region changes nothing; give it a `fabric`, `shrink` or `grain`");
            }
        }
        if let Some(Proxy::Mesh(_, shape)) = &cloth.proxy
            && let ((low, high), (own_low, own_high)) = (cloth.bounds, bounds_of(&shape.model.surface))
            && low.distance(own_low).max(high.distance(own_high)) > PROXY_MISFIT * low.distance(high)
        {
            self.add(&table.at("proxy"), "this proxy does not cover the cloth; export both with one origin and unit");
        }
        let is_held = cloth.pinned.iter().any(|vertices| !vertices.is_empty())
            || cloth.max_distance.is_some()
            || cloth.pull.is_some();
        if !cloth.path.0.is_empty() && !is_held && cloth.backstop.is_none() {
            self.add(&table.at("path"), "nothing carries the cloth along this; give it `pins` or a `max_distance`");
        }
        if cloth.source.deformation().is_some() && !is_held && cloth.backstop.is_none() {
            self.add(&table.at("clip"), "nothing carries the cloth along this; give it `pins` or a `max_distance`");
        }
        if cloth.sews && cloth.source.loaded().is_none_or(|loaded| loaded.seams.is_empty()) {
            self.add(&table.at("sew"), "this cloth has no loose edges; in Blender's glTF exporter, tick Loose Edges");
        }
        if let Some(pattern) = cloth.source.loaded().filter(|loaded| loaded.file.is_pattern()) {
            if pattern.seams.is_empty() {
                self.add(table, "its pattern has no `stitches`, so nothing is sewn");
            }
            if let Some(field) = table.get("sew").filter(|_| !cloth.sews) {
                self.add(&field, "a pattern is always sewn");
            }
            if pattern.file.cell().is_some_and(|cell| cell > (cloth.bounds.1 - cloth.bounds.0).length() / 2.0) {
                self.add(&table.at("cell"), "this is about as large as the garment; it is in metres, so 2 cm is 0.02");
            }
        }
        if cloth.cloth.uv_scale.is_some() && cloth.mesh.shape.uv_faces.contains(&None) {
            self.add(&table.at("uv_scale"), "some faces have no UVs, and keep the shape that they have");
        }
        if cloth.cloth.uv_scale.is_some() && (cloth.proxy_particles().is_some() || cloth.middle_sheet().is_some()) {
            self.add(&table.at("uv_scale"), "this does nothing to a cloth that has a proxy or is solidified");
        }
        if cloth.cloth.layer != 0 && !cloth.cloth.self_collision {
            self.add(&table.at("layer"), "this does nothing without `self_collision = true`");
        }
        if cloth.motion_share < 1.0 && !is_held {
            self.add(&table.at("motion"), "this does nothing to a cloth with no `pins` and no `max_distance`");
        }
        if let (Some(mesh), None) = (table.get("mesh"), &cloth.max_distance)
            && cloth.seams().next().is_none()
            && let loose @ 1.. = cloth.loose_pieces()
        {
            self.add(&mesh, format!("no pin holds {} of this mesh, which will fall", count(loose, "separate piece")));
        }
        if let Some(rotation) = table.get("rotation").filter(Field::is_implied)
            && cloth.placement.rotation.angle_between(Quat::IDENTITY) > NOTICEABLE_TURN
        {
            let advice = r#"--set "cloth.0.rotation=[0,0,0]" hangs it as it stands"#;
            self.add(&rotation, format!("this mesh is flat, so it is laid level to swing; {advice}"));
        }
        let mut depths = colliders.iter().map(|collider| depth_in_plane(cloth, collider)).enumerate();
        if let Some((index, depth)) = depths.find(|&(_, depth)| depth > NOTICEABLE_DEPTH) {
            let (depth, advice) = (brief(depth.into()), "which is solid behind its face; move one of them");
            self.add(table, format!("this cloth starts {depth} m inside the plane collider.{index}, {advice}"));
        }
        if let Some(index) = colliders.iter().position(|collider| is_wholly_inside(cloth, collider)) {
            let advice = "which will push it out; move it, or make the room from a `mesh` with `hollow = true`";
            self.add(table, format!("this cloth starts wholly inside the solid collider.{index}, {advice}"));
        }
        // If the file gives a scale, the size is taken to be meant.
        if let (Some(mesh), None) = (table.get("mesh"), table.get("scale"))
            && let Some(advice) = likely_unit((cloth.bounds.1 - cloth.bounds.0).max_element(), 1.0)
        {
            self.add(&mesh, advice);
        }
    }
}

/// False for a plane, which has a warning of its own.
fn is_wholly_inside(cloth: &ClothEntry, ColliderEntry { collider, motion, .. }: &ColliderEntry) -> bool {
    let obstacle = Obstacle::new(0, collider.shape.clone(), to_pose(&motion.at(0.0).compute_affine()));
    collider.shape != ColliderShape::Plane
        && obstacle.holds_all(&cloth.model.rest_positions()[..cloth.model.surface.used])
}

/// How deep the cloth's deepest particle starts, m. Zero if the collider is not a plane.
fn depth_in_plane(cloth: &ClothEntry, ColliderEntry { collider, motion, .. }: &ColliderEntry) -> f32 {
    if collider.shape != ColliderShape::Plane {
        return 0.0;
    }
    let (plane, points) = (motion.at(0.0), &cloth.model.rest_positions()[..cloth.model.surface.used]);
    points.iter().map(|&point| (plane.translation - to_vec3(point)).dot(*plane.up())).fold(0.0, f32::max)
}
