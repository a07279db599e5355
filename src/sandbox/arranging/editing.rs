//! Changes how the scene starts, and takes it back there.

use bevy::prelude::*;
use bevy_panorbit_camera::PanOrbitCamera;

use super::selection::{self, Arranger};
use crate::sandbox::camera::viewpoint_of;
use crate::sandbox::notices::{Notices, Tone, Topic};
use crate::sandbox::rebuilding::{as_arranged, respawn, saved_colliders};
use crate::sandbox::requests::ClothsChanging;
use crate::sandbox::session::{Request, Session, Tool};
use crate::scene::additions::{Object, Pose};
use crate::scene::{InputError, Scene, Viewpoint};

/// To see a whole scene, the camera stands this many of its diagonals away.
const VIEWING_DISTANCE: f32 = 1.7;

/// `change` is given the scene as it would be saved, so pins that were made by hand become the scene's own.
/// It returns what to select. If it fails, nothing has changed.
pub fn change_start(
    world: &mut World,
    session: &mut Session,
    change: impl FnOnce(&mut Scene) -> Result<Option<Object>, InputError>,
) -> Result<(), InputError> {
    if session.scene.spring.is_some() {
        return Err(InputError::new(
            &session.scene.name,
            "the 1-D spring cannot share a scene with cloth or colliders",
        ));
    }
    let mut scene = Scene { camera: session.scene.camera, ..as_arranged(world, session) };
    let selected = change(&mut scene)?;
    world.trigger(ClothsChanging);
    session.scene = scene;
    respawn(world, session);
    session.selected_cloth = None;
    match selected {
        Some(Object::Cloth(index)) => session.selected_cloth = Some(index),
        Some(Object::Collider(index)) => session.selected_collider = saved_colliders(world).get(index).copied(),
        None => {}
    }
    (session.is_paused, session.tool) = (true, Tool::Arrange);
    let mut arranger = world.resource_mut::<Arranger>();
    (arranger.is_waiting, arranger.selected) = (true, None);
    Ok(())
}

/// Posts the error, if there is one. True if there is none.
pub fn report(world: &mut World, title: impl Into<String>, outcome: Result<(), InputError>) -> bool {
    let post = |error| world.resource_mut::<Notices>().post(Topic::Opening, Tone::Error, title, error);
    outcome.map_err(post).is_ok()
}

/// The scene may have been replaced since `object` was chosen.
pub fn check(scene: &Scene, object: Object) -> Result<Object, InputError> {
    scene.objects().find(|&other| other == object).ok_or_else(|| InputError::new(&scene.name, "that object is gone"))
}

pub fn set_pose(world: &mut World, session: &mut Session, object: Object, pose: &Pose) {
    let outcome =
        change_start(world, session, |scene| scene.set_pose(check(scene, object)?, pose).map(|()| Some(object)));
    report(world, "It was not moved", outcome);
}

/// Loose cloth makes way, unless the unit makes it far larger than the cloth: that unit is likely wrong.
pub fn set_unit(object: Object, pose: Pose) -> Request {
    Request::Run(Box::new(move |world, session| {
        let outcome = change_start(world, session, |scene| {
            scene.set_pose(check(scene, object)?, &pose)?;
            let (low, high) = scene.bounds();
            if pose.size().max_element() < 2.0 * low.distance(high) {
                scene.lift_cloth_clear_of(object)?;
            }
            Ok(Some(object))
        });
        report(world, "Its units were not changed", outcome);
    }))
}

/// A collider goes while the scene runs on. The last cloth stays.
pub fn remove_selected() -> Request {
    Request::Run(Box::new(|world, session| {
        let colliders = saved_colliders(world);
        match selection::object_in(session, &colliders) {
            Some(Object::Collider(index)) => {
                (session.selected_collider, session.selected_cloth) = (None, None);
                world.despawn(colliders[index]);
            }
            Some(Object::Cloth(index)) => {
                let outcome = change_start(world, session, |scene| scene.remove_cloth(index).map(|()| None));
                report(world, "The cloth was not removed", outcome);
            }
            None => {}
        }
    }))
}

/// If the cloth or the selected thing is partly out of view, the camera draws back to see them, from the same side.
pub fn bring_into_view(world: &mut World, session: &mut Session) {
    let (scene, colliders) = (&session.scene, saved_colliders(world));
    let selected = selection::object_in(session, &colliders).and_then(|object| scene.bounds_of(object));
    let (low, high) = selected.into_iter().fold(scene.bounds(), |all, own| (all.0.min(own.0), all.1.max(own.1)));
    let mut cameras = world.query::<(&Camera, &GlobalTransform, &PanOrbitCamera)>();
    let Some((camera, eye, orbit)) = cameras.iter(world).next() else { return };
    let is_seen = |corner: u8| {
        let point = Vec3::select(BVec3::from([1, 2, 4].map(|bit| corner & bit == 0)), low, high);
        let place = camera.world_to_ndc(eye, point + scene.copy_offset(session.selected));
        place.is_some_and(|place| place.abs().cmple(Vec3::ONE).all() && place.z > 0.0)
    };
    if !(0..8).all(is_seen) {
        let (now, target) = (viewpoint_of(orbit), low.midpoint(high));
        let back = (now.position - now.target).normalize_or(Vec3::Z) * VIEWING_DISTANCE * low.distance(high);
        (session.scene.camera, session.wants_framing) = (Some(Viewpoint { position: target + back, target }), true);
    }
}
