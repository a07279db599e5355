//! Opens a file that is dropped on the window.

use bevy::prelude::*;

use crate::sandbox::opening::{Opener, Source};

pub fn open_dropped_file(mut drops: MessageReader<FileDragAndDrop>, mut opener: ResMut<Opener>) {
    let paths = drops.read().filter_map(|drop| match drop {
        FileDragAndDrop::DroppedFile { path_buf, .. } => Some(path_buf.clone()),
        _ => None,
    });
    if let Some(source) = Source::chief_of(paths) {
        opener.open(source);
    }
}
