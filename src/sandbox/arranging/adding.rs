//! Adds a sheet, or a collider of a plain shape.

use bevy::prelude::*;

use super::editing::{bring_into_view, change_start, report};
use crate::plugin::{ClothCollider, Positions};
use crate::sandbox::session::{Request, Session, Tool};
use crate::scene::{ClothEntry, ColliderEntry, Motion, SceneCollider};
use crate::sim::ColliderShape;

/// A new ball's radius as a share of the scene's size: to push hanging cloth with, and for loose cloth to fall on.
const PUSHING_SIZE: f32 = 0.09;
const STANDING_SIZE: f32 = 0.15;

#[derive(Clone, Copy)]
pub enum Primitive {
    Ball,
    Box,
    Capsule,
}

impl Primitive {
    /// About as large as a ball of this `radius`.
    fn shape(self, radius: f32) -> ColliderShape {
        match self {
            Self::Ball => ColliderShape::Sphere { radius },
            Self::Box => ColliderShape::Box { size: [1.7 * radius; 3] },
            Self::Capsule => ColliderShape::Capsule { radius: 0.45 * radius, length: 2.5 * radius },
        }
    }
}

pub fn sheet() -> Request {
    Request::Run(Box::new(|world, session| {
        let outcome = change_start(world, session, |scene| scene.add_sheet().map(Some));
        if report(world, "The sheet was not added", outcome) {
            bring_into_view(world, session);
        }
    }))
}

/// Under loose cloth, as the scene starts. If all the cloth hangs, in front of it, while the scene runs on.
pub fn primitive(primitive: Primitive) -> Request {
    Request::Run(Box::new(move |world, session| {
        let (low, high) = session.scene.bounds();
        if session.scene.cloths.iter().any(ClothEntry::is_loose) {
            let shape = primitive.shape(STANDING_SIZE * low.distance(high));
            let outcome = change_start(world, session, |scene| scene.add_collider(shape, default()).map(Some));
            if report(world, "The collider was not added", outcome) {
                bring_into_view(world, session);
            }
        } else if session.scene.spring.is_none() {
            let radius = PUSHING_SIZE * low.distance(high);
            let motion = Motion { start: Transform::from_translation(in_front(world, session, radius)), ..default() };
            let entry = ColliderEntry { collider: ClothCollider::new(primitive.shape(radius)), motion, weight: None };
            session.requests.push(Request::AddCollider(Box::new(entry)));
            (session.selected_cloth, session.tool) = (None, Tool::Arrange);
        }
    }))
}

/// Just clear of the cloth on the viewer's side, and beside any collider that is already there.
fn in_front(world: &mut World, session: &Session, radius: f32) -> Vec3 {
    let eye = world.query_filtered::<&GlobalTransform, With<Camera3d>>().iter(world).next().copied();
    let towards = eye.unwrap_or_default().back().with_y(0.0).normalize_or(Vec3::Z);
    let mut colliders = world.query_filtered::<&Motion, With<SceneCollider>>();
    let points = world.query::<&Positions>().iter(world).next().map_or(&[][..], |x| x);
    let centre = points.iter().sum::<Vec3>() / points.len().max(1) as f32;
    let front = points.iter().map(|&point| (point - centre).dot(towards)).fold(0.0, f32::max);
    let lowest = session.scene.bounds().0.y.min(0.0) + 1.8 * radius;
    let place = (centre + towards * (front + 1.8 * radius)).with_y(centre.y.max(lowest));
    let is_free = |place: &Vec3| colliders.iter(world).all(|it| it.start.translation.distance(*place) > 2.0 * radius);
    (0..50).map(|tries| place + Vec3::Y.cross(towards) * 2.4 * radius * tries as f32).find(is_free).unwrap_or(place)
}
