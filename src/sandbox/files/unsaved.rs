//! Changes made in the window are put aside when another scene replaces them, so that they can be had back.

use std::path::Path;

use bevy::prelude::*;

use super::file_name;
use super::opening::Source;
use super::saving::as_arranged;
use crate::sandbox::notices::{Notices, Tone, Topic};
use crate::sandbox::session::Session;
use crate::scene::{self, Scene};

/// What a scene was read from or last saved to, and what it then held.
#[derive(Clone)]
pub struct Original {
    pub source: Source,
    contents: Vec<String>,
}

#[derive(Resource)]
pub struct Unsaved {
    /// Of the running scene.
    pub original: Original,
    /// The latest scene that was replaced with changes in it.
    pub put_aside: Option<(Scene, Original)>,
}

impl Original {
    pub fn new(source: Source, scene: &Scene) -> Self {
        Self { source, contents: contents(scene) }
    }
}

/// The lines of its file, in no order, since the colliders have none. To look around is no change.
fn contents(scene: &Scene) -> Vec<String> {
    let text = scene::to_toml(&Scene { camera: None, ..scene.clone() }, Path::new(""));
    let mut lines: Vec<String> = text.lines().map(Into::into).collect();
    lines.sort_unstable();
    lines
}

/// Call before the running scene is replaced by the one that `next` describes.
pub fn make_way(world: &mut World, session: &Session, next: Original) {
    let scene = as_arranged(world, session);
    let mut unsaved = world.resource_mut::<Unsaved>();
    let original = std::mem::replace(&mut unsaved.original, next);
    if contents(&scene) == original.contents {
        return;
    }
    let advice = format!("For it, choose “{}” in the Scene menu.", way_back(&scene));
    unsaved.put_aside = Some((scene, original));
    world.resource_mut::<Notices>().post(Topic::Unsaved, Tone::News, "Your changed scene is kept", advice);
}

/// The name of the menu's item.
pub fn way_back(scene: &Scene) -> String {
    format!("Back to my {}", file_name(scene.name.as_ref()))
}
