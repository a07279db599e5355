//! Changes made in the window are put aside when another scene replaces them, so that they can be had back.

use std::path::{Path, PathBuf};

use bevy::prelude::*;

use super::notices::{Notices, Tone, Topic};
use super::opening::{Source, file_name};
use super::rebuilding::as_arranged;
use super::session::Session;
use crate::scene::{self, Scene};

/// What a scene was read from or last saved to.
pub struct Original {
    pub source: Source,
    /// Without the meshes that have been added since.
    pub files: Vec<PathBuf>,
    contents: Vec<String>,
    /// The contents after a reset, if they differ. A reset removes pins that were made by hand, even saved ones.
    after_reset: Option<Vec<String>>,
}

#[derive(Resource)]
pub struct Unsaved {
    /// What the running scene is compared with, to find unsaved changes.
    pub original: Original,
    /// The scenes that were replaced with changes in them: the latest of each name, newest first.
    pub put_aside: Vec<(Scene, Original)>,
}

impl Original {
    pub fn read(source: Source, scene: &Scene) -> Self {
        Self { source, files: scene.files.clone(), contents: contents(scene), after_reset: None }
    }

    pub fn saved(source: Source, scene: &Scene, after_reset: &Scene) -> Self {
        Self { after_reset: Some(contents(after_reset)), ..Self::read(source, scene) }
    }

    pub fn note_reset(&mut self) {
        if let Some(contents) = self.after_reset.take() {
            self.contents = contents;
        }
    }
}

/// The scene's TOML tables, without the camera, since moving that is not an edit.
/// The colliders have no order, and are sorted.
pub fn contents(scene: &Scene) -> Vec<String> {
    let text = scene::to_toml(&Scene { camera: None, ..scene.clone() }, Path::new(""));
    let mut tables: Vec<String> = text.trim_end().split("\n\n").map(Into::into).collect();
    let first_collider = tables.len().saturating_sub(scene.colliders.len());
    tables[first_collider..].sort_unstable();
    tables
}

/// Whether the running scene differs from what was read or last saved.
pub fn is_changed(world: &mut World, session: &Session) -> bool {
    contents(&as_arranged(world, session)) != world.resource::<Unsaved>().original.contents
}

/// Whether closing would lose work.
pub fn has_changes(world: &mut World, session: &Session) -> bool {
    !world.resource::<Unsaved>().put_aside.is_empty() || is_changed(world, session)
}

/// Call before the running scene is replaced by the one that `next` describes.
pub fn make_way(world: &mut World, session: &Session, next: Original) {
    let scene = as_arranged(world, session);
    let mut unsaved = world.resource_mut::<Unsaved>();
    let original = std::mem::replace(&mut unsaved.original, next);
    let next = &unsaved.original.source;
    let loses_choices = original.source.has_choices && !(next.has_choices && next.path == original.source.path);
    // Choices are a click or two to make again, so they never take the place of a scene that was put aside.
    let has_room = unsaved.put_aside.iter().all(|(earlier, _)| earlier.name != scene.name);
    if contents(&scene) == original.contents && !(loses_choices && has_room) {
        return;
    }
    let replaced = if has_room { "" } else { " It replaces the one kept before." };
    let advice = format!("To get it back, choose “{}” in the Scene menu.{replaced}", way_back(&scene));
    unsaved.put_aside.retain(|(earlier, _)| earlier.name != scene.name);
    unsaved.put_aside.insert(0, (scene, original));
    world.resource_mut::<Notices>().post(Topic::Unsaved, Tone::News, "Your changed scene is kept", advice);
}

/// The name of the menu's item.
pub fn way_back(scene: &Scene) -> String {
    format!("Back to my {}", file_name(scene.name.as_ref()))
}
