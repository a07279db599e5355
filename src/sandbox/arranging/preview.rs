//! Shows a change while the mouse is down, and makes it the scene's when the mouse is let go.
//!
//! To build a cloth or dress a collider takes too long for every frame, so until then only what is drawn is moved.

use bevy::prelude::*;

use super::editing::{self, change_start, check};
use super::selection::{Arranger, Selected};
use crate::plugin::Positions;
use crate::sandbox::session::Session;
use crate::scene::Part;
use crate::scene::additions::Object;
use crate::scene::weight::Bodies;

/// Every cloth as the scene starts. If one is gone, the scene has been spawned again, and the change is dropped.
type Start = Vec<(Entity, Part, Vec<Vec3>)>;

pub fn show_or_keep(world: &mut World, mut start: Local<Start>) {
    let Some(mut selected) = world.resource_mut::<Arranger>().selected.take_if(|selected| selected.is_changed()) else {
        return start.clear();
    };
    let is_held = world.resource::<ButtonInput<MouseButton>>().pressed(MouseButton::Left);
    world.resource_scope(|world, mut session: Mut<Session>| {
        if selected.is_previewed && start.iter().any(|&(cloth, ..)| world.get_entity(cloth).is_err()) {
            return;
        }
        if !is_held {
            return editing::set_pose(world, &mut session, selected.object, &selected.pose);
        }
        if !selected.is_previewed {
            let Some(cloths) = rewind(world, &mut session, selected.object) else { return };
            (*start, selected.is_previewed) = (cloths, true);
        }
        session.is_paused = true;
        show(world, &session, &selected, &start);
        world.resource_mut::<Arranger>().selected = Some(selected);
    });
}

/// With no time to settle, which would take the cloth from the pose that is being changed.
fn rewind(world: &mut World, session: &mut Session, object: Object) -> Option<Start> {
    let settle = std::mem::take(&mut session.scene.settle);
    let outcome = change_start(world, session, |scene| check(scene, object).map(Some));
    session.scene.settle = settle;
    outcome.ok()?;
    let mut cloths = world.query::<(Entity, &Part, &Positions)>();
    Some(cloths.iter(world).map(|(cloth, &part, positions)| (cloth, part, positions.to_vec())).collect())
}

fn show(world: &mut World, session: &Session, Selected { object, figure, pose, .. }: &Selected, start: &Start) {
    let carry = figure.carry_to(pose);
    for (cloth, _, points) in start.iter().filter(|(_, part, _)| *object == Object::Cloth(part.cloth)) {
        if let Some(mut positions) = world.get_mut::<Positions>(*cloth) {
            positions.0 = points.iter().map(|&point| carry.transform_point3(point)).collect();
        }
    }
    if let (Object::Collider(_), Some(collider)) = (object, session.selected_collider) {
        let (whole, bodies) = (figure.stretched_to(pose), world.get::<Bodies>(collider).map(|bodies| bodies.to_vec()));
        let bodies = bodies.into_iter().flatten().map(|body| (body, whole.with_scale(Vec3::ONE)));
        _ = world.try_insert_batch(bodies.chain([(collider, whole)]));
    }
}
