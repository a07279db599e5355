//! Writes the viewer's status to a file, with what only a desktop has.

use std::path::PathBuf;

use bevy::prelude::*;
use serde_json::{Value, json};

use super::dialog::Dialog;
use super::recording::Recorder;
use crate::export::PendingFile;

#[derive(Resource)]
pub struct StatusFile(pub PathBuf);

pub fn write(In(mut status): In<Value>, file: Res<StatusFile>, recorder: Res<Recorder>, dialog: Res<Dialog>) {
    status["dialog"] = json!(dialog.is_open());
    status["recorded"] = json!(recorder.recording.as_ref().map(|recording| recording.seconds));
    let written = PendingFile::create(&file.0)
        .and_then(|mut out| out.write(|out| write!(out, "{status}")).and_then(|()| out.commit()));
    if let Err(error) = written {
        error_once!("{error}");
    }
}
