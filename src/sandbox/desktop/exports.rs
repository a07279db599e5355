//! The kinds of file that the window writes, and those of them that hold one moment.

use std::path::{Path, PathBuf};

use bevy::prelude::*;

use super::capture;
use super::jobs::{Job, Jobs, announce};
use super::recording::{self, Recorder};
use super::shapes::{self, Shapes, Vertices};
use crate::export::{Detail, Format, NUMBER_MARK, Pattern, PendingFile, WriteError, check_run, check_targets};
use crate::sandbox::film::write_png;
use crate::sandbox::history::History;
use crate::sandbox::session::{Request, Session};
use crate::scene::{InputError, Sample, Scene};

#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Shape,
    Screenshot,
    /// What the plots show.
    History(Format),
    Motion(Format),
    Sequence,
    Gif,
}

#[derive(PartialEq)]
pub struct Export {
    pub name: &'static str,
    pub extension: &'static str,
    pub content: Content,
    pub tip: &'static str,
}

const fn export(name: &'static str, extension: &'static str, content: Content, tip: &'static str) -> Export {
    Export { name, extension, content, tip }
}

pub static SNAPSHOTS: [Export; 4] = [
    export("Shape", "obj", Content::Shape, "The cloth as it now is, with its faces and UVs"),
    export("Screenshot", "png", Content::Screenshot, "The view, without the panel"),
    export("Table", "csv", Content::History(Format::Csv), "The figures of the last ten seconds"),
    export("Plots of the table", "svg", Content::History(Format::Svg), "The figures of the last ten seconds, plotted"),
];

pub static RECORDINGS: [Export; 5] = [
    export("Animation", "glb", Content::Motion(Format::Glb), "Morph targets, which Blender and game engines play"),
    export(
        "Point cache",
        "pc2",
        Content::Motion(Format::Pc2),
        "For Blender's Mesh Cache modifier, on an exported shape",
    ),
    export("Sequence", "obj", Content::Sequence, "One numbered file for each frame"),
    export("Film", "gif", Content::Gif, "The view as you see it, with your drags and camera moves"),
    export("Every step", "csv", Content::Motion(Format::Csv), "A row of figures for each step"),
];

/// `typed`, with `extension` added unless it has it.
pub fn with_extension(typed: &Path, extension: &str) -> PathBuf {
    let has_it = typed.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
    if has_it { typed.into() } else { typed.with_added_extension(extension) }
}

/// The file at `path`; or if that names a sequence, any file of it.
pub fn would_replace(path: &Path) -> Option<PathBuf> {
    match Pattern::of(path) {
        Some(pattern) => pattern.first_existing(),
        None => path.exists().then(|| path.into()),
    }
}

/// A cause, without the command line's name for the file.
struct Refusal(String);

impl From<InputError> for Refusal {
    fn from(error: InputError) -> Self {
        Self(error.cause)
    }
}

impl From<WriteError> for Refusal {
    fn from(error: WriteError) -> Self {
        Self(error.to_string())
    }
}

impl Export {
    pub fn suits(&self, scene: &Scene) -> bool {
        let format = match self.content {
            Content::Shape | Content::Sequence => Format::Obj,
            Content::History(format) | Content::Motion(format) => format,
            Content::Screenshot => Format::Png,
            Content::Gif => Format::Gif,
        };
        format.suits(scene)
    }

    /// The name that the file gets when the user has typed this one.
    pub fn path_for(&self, typed: &Path) -> PathBuf {
        let path = with_extension(typed, self.extension);
        if self.content != Content::Sequence || Pattern::of(&path).is_some() {
            return path;
        }
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        path.with_file_name(format!("{stem}_{NUMBER_MARK}.{}", self.extension))
    }

    /// Refuses an export that cannot work. The scene may have been reloaded as another while the dialog was open.
    fn check(&self, path: &Path, scene: &Scene, recorder: &Recorder) -> Result<(), Refusal> {
        let paths = [path.to_owned()];
        if !self.suits(scene) {
            return Err(Refusal("the spring has no shape".into()));
        }
        check_targets(&paths, scene)?;
        if recorder.takes_whole_run && matches!(self.content, Content::Motion(_) | Content::Sequence | Content::Gif) {
            check_run::<Refusal>(&paths, &scene.outline(), Detail::at(recorder.fps.into()))?;
        }
        Ok(())
    }

    pub fn request(&'static self, path: PathBuf) -> Request {
        Request::Run(Box::new(move |world, session| self.start(world, session, path)))
    }

    fn start(&self, world: &mut World, session: &mut Session, path: PathBuf) {
        if let Err(Refusal(refusal)) = self.check(&path, &session.scene, world.resource()) {
            return announce(&mut world.resource_mut(), &path, Err(refusal));
        }
        let scene = session.scene.clone();
        let job = match self.content {
            Content::Shape => {
                let vertices = Shapes::vertices_in(world, &scene);
                Job::start(&path, move |path| {
                    let mut output = shapes::open(path, Format::Obj, &scene, Detail::default())?;
                    output.record(&vertices.frame(0.0, &[], &[]))?;
                    output.finish().map(|()| None)
                })
            }
            Content::History(format) => {
                let rows = rows_in_order(world.resource());
                Job::start(&path, move |path| {
                    let mut output = format.open(path, &scene, Detail::default())?;
                    for (time, samples) in &rows {
                        output.record(&Vertices::default().frame(*time, samples, &[]))?;
                    }
                    output.finish().map(|()| None)
                })
            }
            Content::Screenshot => {
                return capture::take(world, move |world, capture| {
                    world.resource_mut::<Jobs>().0.push(Job::start(&path, |path| {
                        let file = PendingFile::create(path)?;
                        let picture = capture.picture().map_err(|cause| file.error(cause))?;
                        write_png(file, &picture).map(|()| None)
                    }));
                });
            }
            Content::Motion(format) => return recording::start(world, session, &path, Some(format)),
            Content::Sequence => return recording::start(world, session, &path, Some(Format::Obj)),
            Content::Gif => return recording::start(world, session, &path, None),
        };
        world.resource_mut::<Jobs>().0.push(job);
    }
}

/// Every sample as a frame of its own, since copies need not step together.
fn rows_in_order(history: &History) -> Vec<(f64, Vec<Option<Sample>>)> {
    let copies = 0..history.copies.len();
    let alone = |copy: usize, sample: &Sample| copies.clone().map(|other| (other == copy).then_some(*sample)).collect();
    let mut rows: Vec<_> = (history.copies.iter().enumerate())
        .flat_map(|(copy, log)| log.samples.iter().map(move |sample| (sample.time, alone(copy, sample))))
        .collect();
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    rows
}
