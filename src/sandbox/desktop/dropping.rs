//! Opens a file that is dropped on the window.

use bevy::prelude::*;

use crate::sandbox::opening::{Opener, Source};

pub fn open_dropped_file(mut drops: MessageReader<FileDragAndDrop>, mut opener: ResMut<Opener>) {
    let paths = drops.read().filter_map(|drop| match drop {
        FileDragAndDrop::DroppedFile { path_buf, .. } => Some(Source::new(path_buf)),
        _ => None,
    });
    // A mesh is often dragged along with its material and its pictures, and a scene with its meshes.
    let rank = |source: &Source| {
        (source.path.extension().is_some_and(|own| own.eq_ignore_ascii_case("toml")), source.is_mesh())
    };
    if let Some(source) = paths.max_by_key(rank) {
        opener.open(source);
    }
}
