//! Opens scenes and meshes, and opens them again when they are edited.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use bevy::prelude::*;

use super::file_name;
use super::watch::Watch;
use crate::sandbox::notices::{Notices, Tone, Topic};
use crate::sandbox::session::{Request, Session};
use crate::scene::{self, Attempt, InputError, MESH_EXTENSIONS, Scene};

/// The files are looked at this often, in real seconds.
const WATCH_INTERVAL: f64 = 0.2;

/// What a scene is read from.
#[derive(Clone, PartialEq)]
pub struct Source {
    /// Or a built-in name.
    pub path: PathBuf,
    /// As [`scene::load_if`] takes them.
    pub overrides: Vec<(String, String)>,
    /// Whether they have been changed in the window, so that no file or command line has them.
    pub has_choices: bool,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), overrides: Vec::new(), has_choices: false }
    }

    pub fn is_mesh(&self) -> bool {
        self.path
            .extension()
            .is_some_and(|own| MESH_EXTENSIONS.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
    }

    /// With `key` overridden, or with `None` left as the file has it. Messages call it `name`.
    pub fn with(&self, key: &str, name: &str, value: Option<toml::Value>) -> Self {
        let mut changed = Self { has_choices: true, ..self.clone() };
        changed.overrides.retain(|(assignment, _)| assignment.split('=').next().map(str::trim) != Some(key));
        changed.overrides.extend(value.map(|value| (format!("{key}={value}"), name.to_owned())));
        changed
    }
}

struct Loading {
    source: Source,
    is_reload: bool,
    thread: JoinHandle<Attempt<InputError>>,
}

#[derive(Resource)]
pub struct Opener {
    /// Of the running scene.
    pub source: Source,
    loading: Option<Loading>,
    watch: Watch,
    looked_at: f64,
}

impl Opener {
    pub fn new(source: Source, scene: &Scene) -> Self {
        Self { source, loading: None, watch: Watch::of(&scene.files), looked_at: 0.0 }
    }

    /// In place of anything that is still being read.
    pub fn open(&mut self, source: Source) {
        self.start(source, false);
    }

    pub fn reload(&mut self) {
        self.watch.catch_up();
        self.start(self.source.clone(), true);
    }

    /// The running scene has just been written to `path`, overrides and all.
    pub fn adopt(&mut self, path: &Path, scene: &mut Scene) {
        // An earlier scene file is no longer read, but a hung mesh is.
        let is_replaced = |file: &PathBuf| *file == self.source.path && !self.source.is_mesh();
        scene.files.retain(|file| !is_replaced(file) && file != path);
        scene.files.insert(0, path.into());
        scene.name = path.to_string_lossy().into();
        let opening = self.loading.take_if(|loading| !loading.is_reload);
        self.go_on_from(Source::new(path), scene);
        self.loading = opening;
    }

    /// `scene` runs without being read, in place of anything that still is. Only later edits of its files reload it.
    pub fn go_on_from(&mut self, source: Source, scene: &Scene) {
        (self.source, self.watch, self.loading) = (source, Watch::of(&scene.files), None);
    }

    pub fn file_being_read(&self) -> Option<&Path> {
        self.loading.as_ref().map(|loading| &*loading.source.path)
    }

    /// Of the scene's file; for a built-in scene, the working folder.
    pub fn folder(&self) -> PathBuf {
        let path = std::path::absolute(&self.source.path).unwrap_or_default();
        path.parent().map(Into::into).unwrap_or_default()
    }

    fn start(&mut self, source: Source, is_reload: bool) {
        let own = source.clone();
        let thread = std::thread::spawn(move || scene::load_if(&own.path, &own.overrides, &|_| Ok(())));
        self.loading = Some(Loading { source, is_reload, thread });
    }
}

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

pub fn reload_edited_files(real: Res<Time<Real>>, mut opener: ResMut<Opener>) {
    if opener.loading.is_none() && real.elapsed_secs_f64() - opener.looked_at >= WATCH_INTERVAL {
        opener.looked_at = real.elapsed_secs_f64();
        if opener.watch.has_settled_on_an_edit() {
            opener.reload();
        }
    }
}

pub fn show_what_has_loaded(mut opener: ResMut<Opener>, mut session: ResMut<Session>, mut notices: ResMut<Notices>) {
    // A request that is waiting is about the running scene, and needs its source.
    let is_ready = |loading: &mut Loading| loading.thread.is_finished() && session.requests.is_empty();
    let Some(Loading { source, is_reload, thread }) = opener.loading.take_if(is_ready) else { return };
    let name = file_name(&source.path);
    let lost = || Attempt { scene: Err(InputError::new(&name, "the reader stopped unexpectedly")), sought: Vec::new() };
    let Attempt { scene, sought } = thread.join().unwrap_or_else(|_| lost());
    match scene {
        Ok(scene) => {
            notices.withdraw(Topic::Opening);
            if is_reload {
                notices.post(Topic::Opening, Tone::News, format!("Reloaded {name}"), "");
            } else {
                opener.watch = Watch::default();
            }
            opener.source = source;
            opener.watch.only(&scene.files);
            session.requests.push(Request::Show { scene: Box::new(scene), is_reload });
        }
        Err(error) => {
            if is_reload {
                opener.watch.only(&[&session.scene.files[..], &sought].concat());
            }
            let title = if is_reload { format!("{name} was not reloaded") } else { format!("{name} was not opened") };
            notices.post(Topic::Opening, Tone::Error, title, error);
        }
    }
}
