//! The picture on a cloth, as the bytes of its file. Whatever draws or embeds it decodes it.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use bevy::math::{Affine2, UVec2};
use image::{ImageFormat, ImageReader};

use super::files::Files;

const LIMIT_MB: u64 = 200;
/// Every graphics adapter takes this many pixels a side.
pub const LARGEST_SIDE: u32 = 8192;

/// A PNG or a JPEG, whose header has been checked.
#[derive(Clone, PartialEq)]
pub struct Picture {
    /// For messages: its file, or its place in a glTF.
    pub name: String,
    pub bytes: Arc<[u8]>,
    /// `png` or `jpg`, by its contents.
    pub extension: &'static str,
    /// In pixels.
    pub size: UVec2,
    /// From the mesh's UVs to the picture's, both with V pointing down: a material's `uv_transform`.
    pub uv_transform: Affine2,
}

impl Picture {
    /// The error starts with `name`.
    pub fn new(name: String, bytes: &[u8]) -> Result<Self, String> {
        let (format, extension) = match image::guess_format(bytes) {
            Ok(format @ ImageFormat::Png) => (format, "png"),
            Ok(format @ ImageFormat::Jpeg) => (format, "jpg"),
            _ => return Err(format!("{name}: this is not a PNG or a JPEG")),
        };
        let size = ImageReader::with_format(Cursor::new(bytes), format).into_dimensions();
        let size = UVec2::from(
            size.map_err(|error| format!("{name}: this picture is damaged ({})", error.to_string().trim()))?,
        );
        if size.max_element() > LARGEST_SIDE {
            return Err(format!("{name}: {} × {} is over the limit of {LARGEST_SIDE} pixels a side", size.x, size.y));
        }
        Ok(Self { name, bytes: bytes.into(), extension, size, uv_transform: Affine2::IDENTITY })
    }

    pub fn read(path: &Path, files: &Files) -> Result<Self, String> {
        Self::new(path.display().to_string(), &files.bytes(path, LIMIT_MB).map_err(|error| error.to_string())?)
    }
}
