//! Writes the scene, as the user has arranged it, to a scene file.

use std::path::Path;

use bevy::prelude::*;
use bevy_panorbit_camera::PanOrbitCamera;

use super::jobs::announce;
use super::opening::{Opener, Source};
use super::unsaved::{Original, Unsaved};
use crate::export::PendingFile;
use crate::sandbox::rebuilding::{PinEdits, keep_colliders};
use crate::sandbox::session::Session;
use crate::sandbox::{blow_up, camera};
use crate::scene::{self, Scene};

/// The session goes on from the new file, so that editing that reloads it.
pub fn save(world: &mut World, session: &mut Session, path: &Path) {
    let scene = as_arranged(world, session);
    let text = scene::to_toml(&scene, path.parent().unwrap_or(Path::new("")));
    let written = PendingFile::create(path)
        .and_then(|mut file| file.write(|out| out.write_all(text.as_bytes())).and_then(|()| file.commit()));
    if written.is_ok() {
        session.scene.camera = scene.camera;
        world.resource_mut::<Opener>().adopt(path, &mut session.scene);
        let reset = Scene { cloths: session.scene.cloths.clone(), ..scene.clone() };
        world.resource_mut::<Unsaved>().original = Original::saved(Source::new(path), &scene, &reset);
    }
    announce(&mut world.resource_mut(), path, written.map(|()| None));
}

/// With the colliders, the chosen copy's pins and the camera as they now are.
pub fn as_arranged(world: &mut World, session: &Session) -> Scene {
    let mut scene = session.scene.clone();
    keep_colliders(world, &mut scene);
    let states = blow_up::sound_states(world, session.selected);
    let pins = PinEdits::of_copy(world, session.selected, &scene.cloths);
    for ((entry, edits), [positions, _]) in scene.cloths.iter_mut().zip(pins).zip(states) {
        edits.write_into(entry, &positions);
    }
    if scene.spring.is_none() {
        scene.camera = world.query::<&PanOrbitCamera>().iter(world).next().map(camera::viewpoint_of);
    }
    scene
}
