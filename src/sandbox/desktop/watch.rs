//! Reloads the scene when its files are edited. It polls, which works on any file system and with any editor's way of saving.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bevy::prelude::*;

use crate::sandbox::arranging::importing;
use crate::sandbox::opening::{Opener, SceneFiles};
use crate::sandbox::session::Session;

/// The files are looked at this often, in real seconds.
const INTERVAL: f64 = 0.2;

/// `None` for a file that is not there.
type Stamp = Option<(Option<SystemTime>, u64)>;

struct Watched {
    path: PathBuf,
    when_read: Stamp,
    latest: Stamp,
    /// Whether it was added in the window, so that the scene's own file knows nothing of it.
    is_added: bool,
}

#[derive(Resource, Default)]
pub struct Watch(Vec<Watched>);

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().map(|file| (file.modified().ok(), file.len()))
}

impl Watch {
    pub fn of(paths: &[PathBuf]) -> Self {
        let mut watch = Self::default();
        watch.only(paths);
        watch
    }

    /// Watches these files and no others. One that was watched before keeps its stamp, so that an edit made while
    /// it was being read is not missed.
    fn only(&mut self, paths: &[PathBuf]) {
        let watched = paths.iter().cloned().map(|path| {
            let when_read =
                self.0.iter().find(|old| old.path == path).map_or_else(|| stamp(&path), |old| old.when_read);
            Watched { path, when_read, latest: when_read, is_added: false }
        });
        self.0 = watched.collect();
    }

    /// Also watches those of `paths` that are new.
    fn add(&mut self, paths: &[PathBuf]) {
        for path in paths {
            if self.0.iter().all(|file| file.path != *path) {
                let when_read = stamp(path);
                self.0.push(Watched { path: path.clone(), when_read, latest: when_read, is_added: true });
            }
        }
    }

    pub fn reload(&mut self, opener: &mut Opener) {
        self.catch_up();
        opener.reload();
    }

    /// The files are about to be read as they now are.
    fn catch_up(&mut self) {
        for file in &mut self.0 {
            file.when_read = stamp(&file.path);
            file.latest = file.when_read;
        }
    }

    /// Whether a file has changed, and all have stood still since the last call: one may be half written.
    fn has_settled_on_an_edit(&mut self) -> bool {
        let mut is_still = true;
        for file in &mut self.0 {
            let now = stamp(&file.path);
            is_still &= std::mem::replace(&mut file.latest, now) == now;
        }
        is_still && self.0.iter().any(|file| file.latest != file.when_read)
    }
}

pub fn follow_scene(files: On<SceneFiles>, mut watch: ResMut<Watch>) {
    if !files.is_reload {
        watch.0.clear();
    }
    watch.only(&files.paths);
}

pub fn reload_edited_files(
    real: Res<Time<Real>>,
    mut watch: ResMut<Watch>,
    (mut opener, mut session): (ResMut<Opener>, ResMut<Session>),
    mut looked_at: Local<f64>,
) {
    if opener.file_being_read().is_none() && real.elapsed_secs_f64() - *looked_at >= INTERVAL {
        *looked_at = real.elapsed_secs_f64();
        watch.add(&session.scene.files);
        if !watch.has_settled_on_an_edit() {
            return;
        }
        // To read the scene's own file again would lose what has been added to it.
        if watch.0.iter().all(|file| file.is_added || file.latest == file.when_read) {
            watch.catch_up();
            let added = watch.0.iter().filter(|file| file.is_added).map(|file| file.path.clone());
            session.requests.push(importing::refresh(added.collect()));
        } else {
            watch.reload(&mut opener);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_counts_once_it_is_whole_and_is_not_lost_to_a_slow_read() {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut watch) = (folder.path().join("scene.toml"), Watch::default());
        let write = |text: &str| std::fs::write(&path, text).unwrap();
        write("a");
        watch.only(std::slice::from_ref(&path));
        assert!(!watch.has_settled_on_an_edit());
        for partial in ["", "ab", "abc"] {
            write(partial);
            assert!(!watch.has_settled_on_an_edit());
        }
        assert!(watch.has_settled_on_an_edit());

        watch.catch_up();
        assert!(!watch.has_settled_on_an_edit());
        write("abcd");
        watch.only(std::slice::from_ref(&path));
        assert_eq!([(); 2].map(|()| watch.has_settled_on_an_edit()), [false, true]);
    }
}
