//! Writes the scene, as the user has arranged it, to a scene file.

use std::path::{Path, PathBuf};

use bevy::prelude::*;

use super::jobs::announce;
use crate::export::PendingFile;
use crate::sandbox::opening::{self, Opener, Source};
use crate::sandbox::rebuilding::as_arranged;
use crate::sandbox::session::{Request, Session};
use crate::sandbox::unsaved::{Original, Unsaved};
use crate::scene::{self, Scene};

pub fn request(path: PathBuf) -> Request {
    Request::Run(Box::new(move |world, session| save(world, session, &path)))
}

fn save(world: &mut World, session: &mut Session, path: &Path) {
    let scene = as_arranged(world, session);
    let text = scene::to_toml(&scene, path.parent().unwrap_or(Path::new("")));
    let written = PendingFile::create(path)
        .and_then(|mut file| file.write(|out| out.write_all(text.as_bytes())).and_then(|()| file.commit()));
    if written.is_ok() {
        session.scene.camera = scene.camera;
        adopt(world, path, &mut session.scene);
        let reset = Scene { cloths: session.scene.cloths.clone(), ..scene.clone() };
        world.resource_mut::<Unsaved>().original = Original::saved(Source::new(path), &scene, &reset);
    }
    announce(&mut world.resource_mut(), path, written.map(|()| None));
}

/// Makes the file just written the running scene's own, so that an edit of it reloads the scene.
fn adopt(world: &mut World, path: &Path, scene: &mut Scene) {
    let earlier = &world.resource::<Opener>().source;
    // An earlier scene file is no longer read, but a hung mesh is.
    let is_replaced = |file: &PathBuf| *file == earlier.path && !earlier.is_mesh();
    scene.files.retain(|file| !is_replaced(file) && file != path);
    scene.files.insert(0, path.into());
    scene.name = path.to_string_lossy().into();
    opening::go_on_from(world, Source::new(path), scene);
}
