//! Opens the files that the user picks or drops, and saves by download.

use std::convert::Infallible;
use std::path::PathBuf;

use bevy::prelude::*;

use super::page::{Delivery, Host};
use crate::sandbox::notices::{Notices, Tone, Topic};
use crate::sandbox::opening::{Opener, Source, file_name};
use crate::sandbox::picking::{MeshPicked, MeshWanted};
use crate::sandbox::saving::{LEFT_OUT, save};
use crate::sandbox::session::Session;
use crate::scene::files::picked;
use crate::scene::printable;

pub fn pick_mesh(wanted: On<MeshWanted>, host: Res<Host>) {
    host.pick(Some(wanted.0));
}

pub fn receive(mut commands: Commands, host: Res<Host>, mut opener: ResMut<Opener>, mut notices: ResMut<Notices>) {
    let Some(Delivery { addition, files }) = host.take_delivery() else { return };
    let mut paths = Vec::new();
    for (name, bytes) in files {
        match bytes {
            Ok(bytes) => picked::keep(&name, bytes),
            Err(cause) => {
                return notices.post(
                    Topic::Opening,
                    Tone::Error,
                    format!("{} was not opened", printable(&name)),
                    cause,
                );
            }
        }
        paths.push(PathBuf::from(name));
    }
    if let Some(addition) = addition {
        // If none is a mesh, the reader says so.
        if let Some(path) = paths.into_iter().max_by_key(|path| Source::new(path).is_mesh()) {
            commands.trigger(MeshPicked { addition, path });
        }
    } else if let Some(source) = Source::chief_of(paths.into_iter()) {
        opener.open(source);
    }
}

/// Sends the messages that a desktop's window would, for the hint.
pub fn tell_of_drag(
    (host, window): (Res<Host>, Single<Entity, With<Window>>),
    mut drags: MessageWriter<FileDragAndDrop>,
    mut was_over: Local<bool>,
) {
    let (is_over, window) = (host.has_files_over(), *window);
    match (std::mem::replace(&mut *was_over, is_over), is_over) {
        (false, true) => _ = drags.write(FileDragAndDrop::HoveredFile { window, path_buf: PathBuf::new() }),
        (true, false) => _ = drags.write(FileDragAndDrop::HoveredFileCanceled { window }),
        _ => {}
    }
}

pub fn download_scene(world: &mut World, session: &mut Session) {
    let path = world.resource::<Opener>().source.path.with_extension("toml");
    let (name, mut text) = (file_name(&path), String::new());
    let Ok(()) = save::<Infallible>(world, session, &path, |saved| {
        text = saved.into();
        Ok(())
    });
    world.resource::<Host>().download(&name, &text);
    // The scene is now that file's, and may be read from it again.
    picked::keep(&name, text.into_bytes());
    let others = session.scene.files.iter().filter(|&file| *file != path && picked::find(file).is_some());
    let others: Vec<String> = others.map(|file| file_name(file)).collect();
    let advice = if others.is_empty() {
        LEFT_OUT.into()
    } else {
        format!("{LEFT_OUT} Open it together with {}.", others.join(", "))
    };
    world.resource_mut::<Notices>().post(Topic::Writing, Tone::News, format!("Downloaded {name}"), advice);
}
