//! The kinds of output: which a scene can have, how large each will be, and how it is opened.

use std::path::Path;

use bevy::prelude::UVec2;

use super::animation::{Resampled, frame_count};
use super::glb::{self, MorphAnimation};
use super::obj::{self, FinalObj};
use super::pictures::{GIF_BYTES_A_PIXEL, GIF_SIZE, PNG_BYTES_A_PIXEL, PNG_SIZE, gif_fps};
use super::plots::RunPlots;
use super::point_cache::PointCache;
use super::sequence::{NUMBER_MARK, ObjSequence, Pattern};
use super::subdivided::{Subdivided, growth};
use super::table::StepTable;
use super::thinned::MOST_POINTS;
use super::{Output, WriteError};
use crate::scene::{InputError, Outline, Scene};

/// A run that would write more than this to one output is refused, in bytes.
const MAX_OUTPUT_SIZE: f64 = 50e9;
/// The least that a file takes of most disks, in bytes.
const DISK_BLOCK: f64 = 4096.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Csv,
    Svg,
    Obj,
    Pc2,
    Glb,
    Png,
    Gif,
}

/// How finely a run is written. Each format has its own defaults.
#[derive(Clone, Copy, Default)]
pub struct Detail {
    pub fps: Option<f64>,
    /// Of a picture, in pixels.
    pub size: Option<UVec2>,
    /// Whether a `.glb` holds the meshes with no mass too. With those or any mass, frames must come through [`WithBodies`](super::WithBodies).
    pub has_bodies: bool,
}

impl Detail {
    pub fn at(fps: f64) -> Self {
        Self { fps: Some(fps), ..Self::default() }
    }
}

/// An output that is refused.
pub fn refusal(path: &Path, cause: impl ToString) -> InputError {
    InputError::new(format!("--out {}", path.display()), cause)
}

impl Format {
    const NAMED: [(&str, Self); 7] = [
        ("csv", Self::Csv),
        ("svg", Self::Svg),
        ("obj", Self::Obj),
        ("pc2", Self::Pc2),
        ("glb", Self::Glb),
        ("png", Self::Png),
        ("gif", Self::Gif),
    ];

    /// By the extension, which must be one of `allowed`.
    pub fn of(path: &Path, allowed: &[Self]) -> Result<Self, InputError> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let choices = Self::NAMED.into_iter().filter(|(_, format)| allowed.contains(format));
        let format =
            choices.clone().find(|(name, _)| *name == extension).map(|(_, format)| format).ok_or_else(|| {
                let names: Vec<String> = choices.map(|(name, _)| format!(".{name}")).collect();
                refusal(path, format!("the name must end in one of: {}", names.join(", ")))
            })?;
        // One `#` is as likely to be a part of the name, as in `take #2.glb`.
        let is_numbered = path.file_name().is_some_and(|name| name.to_string_lossy().contains("##"));
        if is_numbered && (format != Self::Obj || Pattern::of(path).is_none()) {
            return Err(refusal(
                path,
                format!("only an .obj can be a sequence, and its number is marked by {NUMBER_MARK}"),
            ));
        }
        Ok(format)
    }

    /// Whether `scene` has what this holds. The spring has no shape.
    pub fn suits(self, scene: &Scene) -> bool {
        scene.spring.is_none() || !self.is_bake()
    }

    /// Whether it holds the cloths' vertices.
    pub fn is_bake(self) -> bool {
        matches!(self, Self::Obj | Self::Pc2 | Self::Glb)
    }

    /// The format of an output of a whole run and the bytes of disk that it needs, if that is within the limits.
    pub fn for_run(path: &Path, outline: &Outline, detail: Detail) -> Result<(Self, f64), InputError> {
        let formats = Self::NAMED.into_iter().map(|(_, format)| format);
        let format = Self::of(path, &Vec::from_iter(formats.filter(|format| format.suits(outline.scene))))?;
        let room = format.room_needed(path, outline, detail).map_err(|cause| refusal(path, cause))?;
        if room > MAX_OUTPUT_SIZE {
            let (room, limit) = (room / 1e9, MAX_OUTPUT_SIZE / 1e9);
            let fewer = match format {
                Self::Gif => "seconds, frames a second or pixels",
                Self::Csv => "seconds",
                _ => "seconds or frames a second",
            };
            let cause = format!("this would take about {room:.0} GB, over the limit of {limit} GB; take fewer {fewer}");
            return Err(refusal(path, cause));
        }
        Ok((format, room))
    }

    /// Whether it is rendered, and so opened by the sandbox and not by [`Self::open`].
    pub fn is_picture(self) -> bool {
        matches!(self, Self::Png | Self::Gif)
    }

    /// Whether it holds vertices, or shows them.
    pub fn has_shape(self) -> bool {
        !matches!(self, Self::Csv | Self::Svg)
    }

    /// Whether an output at `path` holds only the last frame.
    pub fn is_still(self, path: &Path) -> bool {
        self == Self::Png || (self == Self::Obj && Pattern::of(path).is_none())
    }

    fn frames(self, scene: &Scene, fps: Option<f64>) -> u64 {
        let fps = match self {
            Self::Glb => fps.or(Some(glb::DEFAULT_FPS)),
            Self::Gif => Some(gif_fps(fps)),
            _ => fps,
        };
        frame_count(scene, fps)
    }

    /// Lowers the frames a second just enough that a frame falls on the scene's very end.
    pub fn ending_on_a_frame(self, scene: &Scene, detail: Detail) -> Detail {
        let (seconds, intervals) = (scene.steps() as f64 / scene.solver.rate, self.frames(scene, detail.fps) - 1);
        if intervals == 0 { detail } else { Detail { fps: Some(intervals as f64 / seconds), ..detail } }
    }

    /// About how many bytes of disk a whole run needs for this output, or why its format cannot hold the run.
    fn room_needed(self, path: &Path, outline: &Outline, detail: Detail) -> Result<f64, String> {
        let scene = outline.scene;
        let (copies, frames) = (scene.copies().len() as f64, self.frames(scene, detail.fps));
        let pixels = |default: UVec2| detail.size.unwrap_or(default).as_dvec2().element_product();
        Ok(match self {
            Self::Csv => 150.0 * copies * (scene.steps() + 1) as f64,
            Self::Svg => 50.0 * copies * scene.steps().min(MOST_POINTS as u64) as f64,
            Self::Obj if Pattern::of(path).is_some() => {
                (growth(outline)? * obj::size(outline)).max(DISK_BLOCK) * frames as f64
            }
            Self::Obj => growth(outline)? * obj::size(outline),
            Self::Pc2 => growth(outline)? * 12.0 * outline.vertex_count() as f64 * frames as f64,
            // The frames are on the disk twice while the file is put together.
            Self::Glb => 2.0 * glb::size(outline, frames, detail.has_bodies)?,
            Self::Png => PNG_BYTES_A_PIXEL * pixels(PNG_SIZE),
            Self::Gif => GIF_BYTES_A_PIXEL * pixels(GIF_SIZE) * frames as f64,
        })
    }

    /// What the user should know before a whole run is written.
    pub fn warning(self, path: &Path, scene: &Scene, fps: Option<f64>) -> Option<String> {
        let frames = self.frames(scene, fps);
        let warning = match self {
            Self::Glb => glb::warning(frames),
            Self::Obj => Pattern::of(path)?.warning(frames),
            _ => None,
        };
        Some(format!("{}: {}", path.display(), warning?))
    }

    /// Fails at once if the place cannot be written.
    pub fn open(self, path: &Path, scene: &Scene, detail: Detail) -> Result<Box<dyn Output>, WriteError> {
        let open = |scene: &Scene| self.create(path, scene, detail);
        if self.is_bake() { Subdivided::open(path, scene, self.is_still(path), open) } else { open(scene) }
    }

    fn create(self, path: &Path, scene: &Scene, detail: Detail) -> Result<Box<dyn Output>, WriteError> {
        let Detail { fps, has_bodies, .. } = detail;
        Ok(match self {
            Self::Csv => Box::new(StepTable::create(path, scene)?),
            Self::Svg => Box::new(RunPlots::create(path, scene)?),
            Self::Obj => match Pattern::of(path) {
                Some(pattern) => Box::new(Resampled::new(ObjSequence::create(pattern, scene)?, fps)),
                None => Box::new(FinalObj::create(path, scene)?),
            },
            Self::Pc2 => Box::new(Resampled::new(PointCache::create(path, scene)?, fps)),
            Self::Glb => {
                let fps = fps.unwrap_or(glb::DEFAULT_FPS);
                Box::new(Resampled::new(MorphAnimation::create(path, scene, fps, has_bodies)?, Some(fps)))
            }
            Self::Png | Self::Gif => return Err(WriteError::new(path, "a picture needs the renderer")),
        })
    }
}
