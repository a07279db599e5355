//! The kinds of file that the window writes, and those of them that hold one moment.

use std::path::{Path, PathBuf};

use bevy::ecs::system::{SystemParam, SystemState};
use bevy::prelude::*;

use super::jobs::{Job, Jobs, announce};
use super::{capture, file_name, recording};
use crate::export::{Format, Frame, PendingFile, check_targets};
use crate::plugin::{ClothBody, Positions};
use crate::sandbox::blow_up::{Burst, Calm};
use crate::sandbox::film::write_png;
use crate::sandbox::history::History;
use crate::sandbox::session::Session;
use crate::scene::{Part, Sample, Scene};

const NUMBER_MARK: &str = "####";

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
    let name = file_name(path);
    let Some((before, rest)) = name.split_once(NUMBER_MARK) else { return path.exists().then(|| path.into()) };
    let is_member = |other: &PathBuf| {
        let other = file_name(other);
        let number = other.strip_prefix(before).and_then(|other| other.strip_suffix(rest.trim_start_matches('#')));
        number.is_some_and(|number| {
            number.len() >= NUMBER_MARK.len() && number.bytes().all(|digit| digit.is_ascii_digit())
        })
    };
    path.parent()?.read_dir().ok()?.flatten().map(|entry| entry.path()).filter(is_member).min()
}

impl Export {
    pub fn suits(&self, scene: &Scene) -> bool {
        scene.spring.is_none() || !matches!(self.extension, "obj" | "glb" | "pc2")
    }

    /// The name that the file gets when the user has typed this one.
    pub fn path_for(&self, typed: &Path) -> PathBuf {
        let path = with_extension(typed, self.extension);
        if self.content != Content::Sequence || file_name(&path).contains(NUMBER_MARK) {
            return path;
        }
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        path.with_file_name(format!("{stem}_{NUMBER_MARK}.{}", self.extension))
    }

    pub fn start(&self, world: &mut World, session: &mut Session, path: PathBuf) {
        // The scene may have been reloaded as another while the dialog was open.
        let allowed = if self.suits(&session.scene) { Ok(()) } else { Err("the spring has no shape".to_owned()) };
        let targets = || check_targets(std::slice::from_ref(&path), &session.scene).map_err(|error| error.cause);
        if let Err(refusal) = allowed.and_then(|()| targets()) {
            return announce(&mut world.resource_mut(), &path, Err(refusal));
        }
        let scene = session.scene.clone();
        let job = match self.content {
            Content::Shape => {
                let vertices = Shapes::vertices_in(world, &scene);
                Job::start(&path, move |path| {
                    let mut output = Format::Obj.open(path, &scene, None)?;
                    output.record(&Frame { time: 0.0, samples: &[], vertices: &vertices })?;
                    output.finish().map(|()| None)
                })
            }
            Content::History(format) => {
                let rows = rows_in_order(world.resource());
                Job::start(&path, move |path| {
                    let mut output = format.open(path, &scene, None)?;
                    for (time, samples) in &rows {
                        output.record(&Frame { time: *time, samples, vertices: &[] })?;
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

type Shape<'a> = (&'a Part, &'a ClothBody, &'a Positions, Option<&'a Calm>, Has<Burst>);

#[derive(SystemParam)]
pub struct Shapes<'w, 's>(Query<'w, 's, Shape<'static>>);

impl Shapes<'_, '_> {
    pub fn vertices_in(world: &mut World, scene: &Scene) -> Vec<Vec3> {
        SystemState::<Shapes>::new(world).get(world).map(|shapes| shapes.vertices(scene)).unwrap_or_default()
    }

    /// For a [`Frame`]. A copy that has blown up gives its last calm shape, since its burst is only for show.
    pub fn vertices(&self, scene: &Scene) -> Vec<Vec3> {
        let mut vertices = Vec::new();
        for (part, body, positions, calm, has_burst) in self.0.iter().sort::<&Part>() {
            let now: Vec<Vec3> = match calm.filter(|_| has_burst) {
                Some(calm) => calm.positions().into(),
                None => body.before_tick_end(positions, 0.0).collect(),
            };
            let offset = scene.copy_offset(part.copy);
            vertices.extend(body.model.particle_of().iter().map(|&particle| now[particle as usize] + offset));
        }
        vertices
    }
}
