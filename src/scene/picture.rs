//! The picture on a cloth, as the bytes of its file. Whatever draws it decodes it.

mod sampler;
mod store;

use std::io::Cursor;
use std::sync::Arc;

use bevy::math::{Affine2, UVec2};
use image::{ImageFormat, ImageReader};

pub use sampler::{Filter, Sampler, Wrap};
pub use store::PictureStore;

/// Every graphics adapter takes this many pixels a side.
pub const LARGEST_SIDE: u32 = 8192;

/// A PNG or a JPEG whose header has been checked, and how a material lays it on the cloth.
#[derive(Clone)]
pub struct Picture {
    /// For messages: its file, or its place in a glTF.
    pub name: String,
    pub bytes: Arc<[u8]>,
    /// `png` or `jpg`, by its contents.
    pub extension: &'static str,
    /// In pixels.
    pub size: UVec2,
    /// From the mesh's UVs to the picture's, both with V pointing down.
    pub uv_transform: Affine2,
    pub sampler: Sampler,
}

/// The same for two pictures of one scene if their files have the same contents.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ContentId(usize);

impl Picture {
    /// The error starts with `name`.
    fn new(name: String, bytes: Arc<[u8]>) -> Result<Self, String> {
        let (format, extension) = match image::guess_format(&bytes) {
            Ok(format @ ImageFormat::Png) => (format, "png"),
            Ok(format @ ImageFormat::Jpeg) => (format, "jpg"),
            _ => return Err(format!("{name}: this is not a PNG or a JPEG")),
        };
        let size = ImageReader::with_format(Cursor::new(&*bytes), format).into_dimensions();
        let size = UVec2::from(
            size.map_err(|error| format!("{name}: this picture is damaged ({})", error.to_string().trim()))?,
        );
        if size.max_element() > LARGEST_SIDE {
            return Err(format!("{name}: {} × {} is over the limit of {LARGEST_SIDE} pixels a side", size.x, size.y));
        }
        Ok(Self { name, bytes, extension, size, uv_transform: Affine2::IDENTITY, sampler: Sampler::default() })
    }

    /// Valid for as long as the picture is kept. A [`PictureStore`] holds equal contents at one address.
    pub fn content_id(&self) -> ContentId {
        ContentId(self.bytes.as_ptr().addr())
    }
}

/// The name is left out, since one file can be reached by several paths.
impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        (self.uv_transform, self.sampler) == (other.uv_transform, other.sampler)
            && (self.content_id() == other.content_id() || self.bytes == other.bytes)
    }
}
