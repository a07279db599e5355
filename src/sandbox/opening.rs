//! Reads scenes and meshes while the running scene goes on.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;

use bevy::prelude::*;

use super::notices::{Notices, Tone, Topic};
use super::session::{Request, Session};
use crate::scene::{self, Attempt, InputError, MESH_EXTENSIONS};

/// What a scene is read from.
#[derive(Clone, PartialEq)]
pub struct Source {
    /// A file, or the name of a built-in scene.
    pub path: PathBuf,
    /// As [`scene::load_if`] takes them.
    pub overrides: Vec<(String, String)>,
    /// Whether the overrides were changed in the window, and so would be lost with this source.
    pub has_choices: bool,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), overrides: Vec::new(), has_choices: false }
    }

    /// The one to open of files that came together: a mesh often comes with its material and its pictures, and a scene with its meshes.
    pub fn chief_of(paths: impl Iterator<Item = PathBuf>) -> Option<Self> {
        let is_scene = |path: &Path| path.extension().is_some_and(|own| own.eq_ignore_ascii_case("toml"));
        paths.map(Self::new).max_by_key(|source| (is_scene(&source.path), source.is_mesh()))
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

    fn read(&self) -> Attempt<InputError> {
        scene::load_if(&self.path, &self.overrides, &|_| Ok(()))
    }
}

/// Triggered with the files that the running scene is now read from.
#[derive(Event)]
pub struct SceneFiles {
    pub paths: Vec<PathBuf>,
    pub is_reload: bool,
}

/// Work on another thread. Where none can be started, as in a browser, it is done within the frame that wants its result.
enum Background<T> {
    Running(JoinHandle<T>),
    Waiting(Arc<dyn Fn() -> T + Send + Sync>),
}

impl<T: Send + 'static> Background<T> {
    fn start(work: impl Fn() -> T + Send + Sync + 'static) -> Self {
        let work = Arc::new(work);
        let shared = work.clone();
        std::thread::Builder::new().spawn(move || shared()).map_or(Self::Waiting(work), Self::Running)
    }

    fn is_ready(&self) -> bool {
        if let Self::Running(thread) = self { thread.is_finished() } else { true }
    }

    fn finish(self, name: &str) -> Result<T, InputError> {
        match self {
            Self::Running(thread) => {
                thread.join().map_err(|_| InputError::new(name, "the reader stopped unexpectedly"))
            }
            Self::Waiting(work) => Ok(work()),
        }
    }
}

struct Loading {
    source: Source,
    is_reload: bool,
    work: Background<Attempt<InputError>>,
}

#[derive(Resource)]
pub struct Opener {
    /// Where the running scene came from.
    pub source: Source,
    loading: Option<Loading>,
    /// Files that are being read for the running scene, each with the request that will put it there.
    additions: VecDeque<(PathBuf, Background<Request>)>,
}

impl Opener {
    pub fn new(source: Source) -> Self {
        Self { source, loading: None, additions: VecDeque::new() }
    }

    /// Abandons anything that is still being read.
    pub fn open(&mut self, source: Source) {
        self.cancel();
        self.start(source, false);
    }

    /// Reads `path` for the running scene. The request that `read` makes is carried out after those of earlier calls.
    pub fn read_addition(&mut self, path: PathBuf, read: impl Fn() -> Request + Send + Sync + 'static) {
        self.additions.push_back((path, Background::start(read)));
    }

    pub fn reload(&mut self) {
        self.start(self.source.clone(), true);
    }

    pub fn cancel(&mut self) {
        self.loading = None;
        self.additions.clear();
    }

    pub fn file_being_read(&self) -> Option<&Path> {
        let addition = self.additions.front().map(|(path, _)| &**path);
        self.loading.as_ref().map(|loading| &*loading.source.path).or(addition)
    }

    /// The folder of the scene's file; for a built-in scene, the working folder.
    pub fn folder(&self) -> PathBuf {
        let path = std::path::absolute(&self.source.path).unwrap_or_default();
        path.parent().map(Into::into).unwrap_or_default()
    }

    fn start(&mut self, source: Source, is_reload: bool) {
        let own = source.clone();
        self.loading = Some(Loading { source, is_reload, work: Background::start(move || own.read()) });
    }
}

/// Makes `source`, which reads these `files`, that of the running scene without reading it. A reload of the earlier source is abandoned.
pub fn go_on_from(world: &mut World, source: Source, files: &[PathBuf]) {
    let mut opener = world.resource_mut::<Opener>();
    opener.source = source;
    opener.loading.take_if(|loading| loading.is_reload);
    world.trigger(SceneFiles { paths: files.to_vec(), is_reload: false });
}

pub fn show_what_has_loaded(
    mut commands: Commands,
    mut opener: ResMut<Opener>,
    mut session: ResMut<Session>,
    mut notices: ResMut<Notices>,
) {
    if let Some((path, work)) = opener.additions.pop_front_if(|(_, work)| work.is_ready()) {
        let name = file_name(&path);
        match work.finish(&name) {
            Ok(request) => session.requests.push(request),
            Err(error) => notices.post(Topic::Opening, Tone::Error, format!("{name} was not read"), error),
        }
    }
    // A request that is waiting is about the running scene, and needs its source.
    let is_ready = |loading: &mut Loading| loading.work.is_ready() && session.requests.is_empty();
    let Some(Loading { source, is_reload, work }) = opener.loading.take_if(is_ready) else { return };
    let name = file_name(&source.path);
    let Attempt { scene, sought } =
        work.finish(&name).unwrap_or_else(|error| Attempt { scene: Err(error), sought: Vec::new() });
    match scene {
        Ok(scene) => {
            notices.withdraw(Topic::Opening);
            if is_reload {
                notices.post(Topic::Opening, Tone::News, format!("Reloaded {name}"), "");
            }
            opener.source = source;
            commands.trigger(SceneFiles { paths: scene.files.clone(), is_reload });
            session.requests.push(Request::Show { scene: Box::new(scene), is_reload });
        }
        Err(error) => {
            if is_reload {
                commands.trigger(SceneFiles { paths: [&session.scene.files[..], &sought].concat(), is_reload });
            }
            let title = if is_reload { format!("{name} was not reloaded") } else { format!("{name} was not opened") };
            notices.post(Topic::Opening, Tone::Error, title, error);
        }
    }
}

/// The last part of a path, for a title.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}
