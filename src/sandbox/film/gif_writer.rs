//! A looping GIF, written a frame at a time.
//!
//! Each frame paints only what has changed, from a palette of its own. Where the picture is busy a pixel may be a few
//! levels off, if that repeats a sequence which the compressor has already seen. Where it is smooth a pixel
//! may be one level off, so nothing needs dithering and no bands show.

use bevy::math::{URect, UVec2};
use image::RgbImage;

use super::palette::{Colour, Palette};
use crate::export::{MAX_GIF_FPS, PendingFile, WriteError};

/// The most that a pixel may be off, in levels of 255.
const MOST_TOLERANCE: u8 = 10;
/// The compressor's dictionary starts afresh at this many strings.
const LZW_STRINGS: usize = 4096;

pub struct GifWriter {
    file: PendingFile,
    encoder: gif::Encoder<Vec<u8>>,
    size: UVec2,
    /// Each pixel as a viewer now shows it.
    shown: Vec<Colour>,
    /// Each pixel of the latest picture, with its tolerance.
    wanted: Vec<(Colour, u8)>,
    /// The latest frame, held back until the next one fixes its duration.
    held: Option<gif::Frame<'static>>,
    /// How long the frames before it last, in hundredths of a second.
    elapsed: u64,
}

fn difference(a: Colour, b: Colour) -> u8 {
    a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]))
}

impl GifWriter {
    pub fn new(file: PendingFile, size: UVec2) -> Result<Self, WriteError> {
        let encoder = gif::Encoder::new(Vec::new(), size.x as u16, size.y as u16, &[])
            .and_then(|mut encoder| encoder.set_repeat(gif::Repeat::Infinite).map(|()| encoder))
            .map_err(|error| file.error(error))?;
        let shown = vec![[0; 3]; size.element_product() as usize];
        Ok(Self { file, encoder, size, shown, wanted: Vec::new(), held: None, elapsed: 0 })
    }

    pub fn error(&self, cause: impl ToString) -> WriteError {
        self.file.error(cause)
    }

    /// `picture` has the GIF's size, and is shown from `time`, in seconds from the first.
    pub fn add(&mut self, picture: &RgbImage, time: f64) -> Result<(), WriteError> {
        self.release(time)?;
        let before = std::mem::replace(&mut self.wanted, with_tolerances(picture));
        let is_stale = |(pixel, &now): (usize, &(Colour, u8))| {
            before.get(pixel).is_none_or(|&then| then != now && difference(self.shown[pixel], now.0) > now.1)
        };
        let stale: Vec<bool> = self.wanted.iter().enumerate().map(is_stale).collect();
        self.held = Some(self.paint(&stale, before.is_empty()));
        Ok(())
    }

    /// The last picture is shown until `time`.
    pub fn finish(mut self, time: f64) -> Result<(), WriteError> {
        self.release(time)?;
        let rest = self.encoder.into_inner().map_err(|error| self.file.error(error))?;
        self.file.write(|out| out.write_all(&rest))?;
        self.file.commit()
    }

    /// Writes the held frame. Its end is rounded, not its length, so that the errors do not add up.
    fn release(&mut self, end: f64) -> Result<(), WriteError> {
        let Some(mut frame) = self.held.take() else { return Ok(()) };
        let delay = (100.0 * end).round() - self.elapsed as f64;
        frame.delay = delay.max(100.0 / MAX_GIF_FPS) as u16;
        self.elapsed += u64::from(frame.delay);
        self.encoder.write_frame(&frame).map_err(|error| self.file.error(error))?;
        let bytes = std::mem::take(self.encoder.get_mut());
        self.file.write(|out| out.write_all(&bytes))
    }

    /// A frame that brings the `stale` pixels up to date.
    fn paint(&mut self, stale: &[bool], is_first: bool) -> gif::Frame<'static> {
        let width = self.size.x;
        let stale_pixels = (0..).zip(stale).filter(|(_, is_stale)| **is_stale).map(|(pixel, _)| pixel);
        let places = stale_pixels.clone().map(|pixel: u32| UVec2::new(pixel % width, pixel / width));
        let area = places.map(|at| URect::from_corners(at, at + 1)).reduce(|a, b| a.union(b));
        let area = area.unwrap_or(URect::new(0, 0, 1, 1));
        let palette = Palette::new(stale_pixels.map(|pixel| self.wanted[pixel as usize]));
        // The index after the last colour lets the frame before show through.
        let clear = palette.colours.len() as u8;

        let (mut indices, mut dictionary) = (Vec::new(), Dictionary::new(clear));
        for pixel in
            (area.min.y..area.max.y).flat_map(|y| (area.min.x..area.max.x).map(move |x| (x + y * width) as usize))
        {
            let ((colour, tolerance), shown) = (self.wanted[pixel], self.shown[pixel]);
            let colour_of = |index: u8| palette.colours.get(usize::from(index)).copied().unwrap_or(shown);
            let plain = stale[pixel].then(|| palette.index_of(colour)).flatten().unwrap_or(clear);
            // What need not change is left alone, or it would shimmer.
            let others = dictionary.continuations().filter(|&index| stale[pixel] && index != clear);
            let errors = others.map(|index| (difference(colour_of(index), colour), index));
            let index = errors.filter(|&(error, _)| error < tolerance).min().map_or(plain, |(_, index)| index);
            dictionary.push(index);
            indices.push(index);
            self.shown[pixel] = colour_of(index);
        }
        gif::Frame {
            left: area.min.x as u16,
            top: area.min.y as u16,
            width: area.width() as u16,
            height: area.height() as u16,
            palette: Some([palette.colours.as_flattened(), &[0; 3]].concat()),
            transparent: (!is_first).then_some(clear),
            dispose: gif::DisposalMethod::Keep,
            buffer: indices.into(),
            ..Default::default()
        }
    }
}

/// Each pixel, and how far off it may be: more where it differs from its neighbours, which hides the error.
fn with_tolerances(picture: &RgbImage) -> Vec<(Colour, u8)> {
    let (pixels, width): (&[Colour], _) = (picture.as_raw().as_chunks().0, picture.width() as usize);
    let tolerant = |(pixel, &colour): (usize, &Colour)| {
        let neighbours = [pixel.wrapping_sub(1), pixel + 1, pixel.wrapping_sub(width), pixel + width];
        let contrast = neighbours.iter().filter_map(|&other| Some(difference(colour, *pixels.get(other)?))).max();
        // A grey is the backdrop, or the floor, on which the least smear would stay for the rest of the run.
        let saturation = difference(colour, [colour[1], colour[2], colour[0]]);
        (colour, (1 + contrast.unwrap_or(0) / 4 + saturation / 24).min(MOST_TOLERANCE))
    };
    pixels.iter().enumerate().map(tolerant).collect()
}

/// Keeps in step with the LZW compressor, to know which indices would cost nothing next.
struct Dictionary {
    /// For each string, the indices that make it into a longer one, and which.
    longer: Vec<Vec<(u8, usize)>>,
    /// The strings of one index, and the two control codes.
    first_strings: usize,
    current: Option<usize>,
}

impl Dictionary {
    fn new(highest_index: u8) -> Self {
        let first_strings = (usize::from(highest_index) + 1).max(4).next_power_of_two() + 2;
        Self { longer: vec![Vec::new(); first_strings], first_strings, current: None }
    }

    fn continuations(&self) -> impl Iterator<Item = u8> {
        self.current.into_iter().flat_map(|string| &self.longer[string]).map(|&(index, _)| index)
    }

    fn push(&mut self, index: u8) {
        let Some(string) = self.current.replace(index.into()) else { return };
        if let Some(&(_, longer)) = self.longer[string].iter().find(|(next, _)| *next == index) {
            self.current = Some(longer);
        } else if self.longer.len() < LZW_STRINGS {
            let new = self.longer.len();
            self.longer[string].push((index, new));
            self.longer.push(Vec::new());
        } else {
            self.longer = vec![Vec::new(); self.first_strings];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A patterned square crossing a dim gradient, as cloth crosses the floor.
    fn picture(frame: u32) -> RgbImage {
        RgbImage::from_fn(96, 64, |x, y| match x.checked_sub(2 * frame).filter(|x| *x < 24 && (20..44).contains(&y)) {
            Some(x) => [200 - (x * 7 % 60) as u8, 40 + (y * 5 % 30) as u8, 50].into(),
            None => [30, 34, 42].map(|level| level + (y / 2) as u8).into(),
        })
    }

    #[test]
    fn a_gif_plays_at_the_right_speed_with_no_bands_or_trails() {
        let folder = tempfile::tempdir().unwrap();
        for fps in [0.5, 7.0, 24.0, 30.0, 49.0, MAX_GIF_FPS] {
            let path = folder.path().join("run.gif");
            let mut writer = GifWriter::new(PendingFile::create(&path).unwrap(), UVec2::new(96, 64)).unwrap();
            (0..30).for_each(|frame| writer.add(&picture(frame), f64::from(frame) / fps).unwrap());
            writer.finish(30.0 / fps).unwrap();

            let mut options = gif::DecodeOptions::new();
            options.set_color_output(gif::ColorOutput::RGBA);
            let mut decoder = options.read_info(std::fs::File::open(&path).unwrap()).unwrap();
            let (mut screen, mut hundredths) = (RgbImage::new(96, 64), 0.0);
            for number in 0..30 {
                let frame = decoder.read_next_frame().unwrap().unwrap();
                let (left, top, width) = (u32::from(frame.left), u32::from(frame.top), u32::from(frame.width));
                for (pixel, &[r, g, b, _]) in (0..).zip(frame.buffer.as_chunks().0).filter(|(_, rgba)| rgba[3] > 0) {
                    screen.put_pixel(left + pixel % width, top + pixel / width, [r, g, b].into());
                }
                hundredths += f64::from(frame.delay);
                assert!(frame.delay >= 2 && (hundredths - 100.0 * f64::from(number + 1) / fps).abs() <= 0.5);
                assert!(number == 0 || frame.height <= 26, "only the rows that changed are painted");
                for ((x, y, shown), wanted) in screen.enumerate_pixels().zip(picture(number).pixels()) {
                    let is_near_square = (2 * number..2 * number + 26).contains(&(x + 1)) && (19..45).contains(&y);
                    let allowed = if is_near_square { MOST_TOLERANCE } else { 1 };
                    assert!(difference(shown.0, wanted.0) <= allowed, "frame {number} at {x}, {y}");
                }
            }
            assert!(decoder.read_next_frame().unwrap().is_none() && decoder.repeat() == gif::Repeat::Infinite);
        }
    }
}
