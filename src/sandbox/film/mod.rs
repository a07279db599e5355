//! Pictures of a run, with no window: its last frame as a PNG, or all of it as a GIF.

mod framing;
mod gif_writer;
mod palette;
mod renderer;
mod studio;

use std::path::Path;

use bevy::prelude::*;
use image::{ImageEncoder, RgbImage};

use crate::export::{
    Animation, Detail, Frame, GIF_SIZE, Output, PNG_SIZE, PendingFile, Resampled, WriteError, gif_fps,
};
use crate::scene::{LARGEST_SIDE, Scene};
use framing::Framing;
pub use gif_writer::GifWriter;
pub use renderer::what_adapter_is_missing;
use studio::Studio;

/// A GIF if `path` ends in `.gif`, and otherwise a PNG. Fails at once if it could not be rendered or written.
pub fn film(path: &Path, scene: &Scene, Detail { fps, size, .. }: Detail) -> Result<Box<dyn Output>, WriteError> {
    let is_gif = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gif"));
    let size = size.unwrap_or(if is_gif { GIF_SIZE } else { PNG_SIZE });
    let file = PendingFile::create(path)?;
    if size.min_element() == 0 || size.max_element() > LARGEST_SIDE {
        return Err(file.error(format!("a picture has from 1 to {LARGEST_SIDE} pixels a side")));
    }
    what_adapter_is_missing().map_or(Ok(()), |lack| Err(file.error(lack)))?;
    let framing = if is_gif { Framing::of_whole_run(scene) } else { Framing::of_one_moment() };
    let studio = Studio::new(scene, size, framing).map_err(|cause| file.error(cause))?;
    if !is_gif {
        return Ok(Box::new(Still { studio, file }));
    }
    let fps = gif_fps(fps);
    let reel = Reel { studio, gif: GifWriter::new(file, size)?, fps, frames: 0 };
    Ok(Box::new(Movie(Resampled::new(reel, Some(fps)))))
}

pub fn write_png(mut file: PendingFile, picture: &RgbImage) -> Result<(), WriteError> {
    use image::codecs::png::{CompressionType, FilterType, PngEncoder};
    file.write(|out| {
        PngEncoder::new_with_quality(out, CompressionType::Default, FilterType::Adaptive)
            .write_image(picture, picture.width(), picture.height(), image::ExtendedColorType::Rgb8)
            .map_err(std::io::Error::other)
    })?;
    file.commit()
}

/// The last frame.
struct Still {
    studio: Studio,
    file: PendingFile,
}

impl Output for Still {
    fn wants_vertices(&self) -> bool {
        true
    }

    fn record(&mut self, frame: &Frame) -> Result<(), WriteError> {
        self.studio.note_blow_ups(frame);
        self.studio.pose(frame.time, frame.vertices);
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<(), WriteError> {
        let picture = self.studio.shoot().map_err(|cause| self.file.error(cause))?;
        write_png(self.file, &picture)
    }
}

/// The whole run.
struct Movie(Resampled<Reel>);

impl Output for Movie {
    fn wants_vertices(&self) -> bool {
        true
    }

    fn record(&mut self, frame: &Frame) -> Result<(), WriteError> {
        self.0.animation.studio.note_blow_ups(frame);
        self.0.record(frame)
    }

    fn finish(self: Box<Self>) -> Result<(), WriteError> {
        Box::new(self.0).finish()
    }
}

/// Renders and writes each frame as it comes.
struct Reel {
    studio: Studio,
    gif: GifWriter,
    fps: f64,
    frames: u64,
}

impl Reel {
    fn next_time(&self) -> f64 {
        self.frames as f64 / self.fps
    }
}

impl Animation for Reel {
    fn add(&mut self, vertices: &[Vec3]) -> Result<(), WriteError> {
        let time = self.next_time();
        self.studio.pose(time, vertices);
        let picture = self.studio.shoot().map_err(|cause| self.gif.error(cause))?;
        self.frames += 1;
        self.gif.add(&picture, time)
    }

    fn close(self) -> Result<(), WriteError> {
        let end = self.next_time();
        self.gif.finish(end)
    }
}
