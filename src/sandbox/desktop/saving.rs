//! Saves the scene to the disk.

use std::path::PathBuf;

use super::jobs::announce;
use crate::export::PendingFile;
use crate::sandbox::saving::save;
use crate::sandbox::session::Request;

pub fn request(path: PathBuf) -> Request {
    Request::Run(Box::new(move |world, session| {
        let written = save(world, session, &path, |text| {
            let mut file = PendingFile::create(&path)?;
            file.write(|out| out.write_all(text.as_bytes()))?;
            file.commit()
        });
        announce(&mut world.resource_mut(), &path, written.map(|()| None));
    }))
}
