//! Saves the scene to the disk.

use std::path::PathBuf;

use super::jobs::announce;
use crate::export::PendingFile;
use crate::sandbox::notices::{Notices, Tone, Topic};
use crate::sandbox::opening::file_name;
use crate::sandbox::saving::{LEFT_OUT, save};
use crate::sandbox::session::Request;

pub fn request(path: PathBuf) -> Request {
    Request::Run(Box::new(move |world, session| {
        let written = save(world, session, &path, |text| {
            let mut file = PendingFile::create(&path)?;
            file.write(|out| out.write_all(text.as_bytes()))?;
            file.commit()
        });
        let mut notices = world.resource_mut::<Notices>();
        if written.is_err() {
            return announce(&mut notices, &path, written.map(|()| None));
        }
        let text = format!("In {}\n{LEFT_OUT} Export keeps those.", path.parent().unwrap_or(&path).display());
        notices.post(Topic::Writing, Tone::News, format!("Wrote {}", file_name(&path)), text);
    }))
}
