//! Saves the scene, as the user has arranged it, as a scene file.

use std::path::{Path, PathBuf};

use bevy::prelude::*;

use super::opening::{self, Opener, Source};
use super::rebuilding::as_arranged;
use super::session::Session;
use super::unsaved::{Original, Unsaved};
use crate::scene::{self, Scene};

/// For the notice after saving.
pub const LEFT_OUT: &str = "It says how the scene starts, without the cloth's present shape or its cuts.";

/// `write` puts the text at `path`. If it succeeds, the scene has no unsaved changes.
pub fn save<E>(
    world: &mut World,
    session: &mut Session,
    path: &Path,
    write: impl FnOnce(&str) -> Result<(), E>,
) -> Result<(), E> {
    let scene = as_arranged(world, session);
    write(&scene::to_toml(&scene, path.parent().unwrap_or(Path::new(""))))?;
    session.scene.camera = scene.camera;
    adopt(world, path, &mut session.scene);
    let scene = Scene { files: session.scene.files.clone(), ..scene };
    let reset = Scene { cloths: session.scene.cloths.clone(), ..scene.clone() };
    world.resource_mut::<Unsaved>().original = Original::saved(Source::new(path), &scene, &reset);
    Ok(())
}

/// Makes the file just written the running scene's own, so that an edit of it reloads the scene.
fn adopt(world: &mut World, path: &Path, scene: &mut Scene) {
    let earlier = &world.resource::<Opener>().source;
    // An earlier scene file is no longer read, but a hung mesh is.
    let is_replaced = |file: &PathBuf| *file == earlier.path && !earlier.is_mesh();
    scene.files.retain(|file| !is_replaced(file) && file != path);
    scene.files.insert(0, path.into());
    scene.name = path.to_string_lossy().into();
    opening::go_on_from(world, Source::new(path), &scene.files);
}
