//! The pictures of one scene: each is read once and held once, and together they stay within limits.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::{ContentId, Picture, Sampler};
use crate::scene::files::Files;

const FILE_LIMIT_MB: u64 = 200;
const TOTAL_LIMIT_MB: usize = 1000;
/// Eight of the largest pictures, which take 2.9 GB on a graphics card.
const TOTAL_LIMIT_MEGAPIXELS: u64 = 540;

#[derive(Default)]
pub struct PictureStore {
    by_name: HashMap<String, Result<Picture, String>>,
    contents: HashSet<Arc<[u8]>>,
    bytes_read: usize,
    /// The renderer needs a copy of a picture for each sampler, so each such pair counts towards `pixels`.
    counted: HashSet<(ContentId, Sampler)>,
    pixels: u64,
}

impl PictureStore {
    pub fn file(&mut self, path: &Path, sampler: Sampler, files: &Files) -> Result<Picture, String> {
        let read = || files.bytes(path, FILE_LIMIT_MB).map_err(|error| error.to_string());
        self.get(&path.display().to_string(), sampler, read)
    }

    /// `read` is called only the first time that `name` is asked for.
    pub fn get(
        &mut self,
        name: &str,
        sampler: Sampler,
        read: impl FnOnce() -> Result<Vec<u8>, String>,
    ) -> Result<Picture, String> {
        if !self.by_name.contains_key(name) {
            let picture = self.load(name, read);
            self.by_name.insert(name.into(), picture);
        }
        let picture = Picture { sampler, ..self.by_name[name].clone()? };
        if !self.counted.contains(&(picture.content_id(), sampler)) {
            let pixels = self.pixels + u64::from(picture.size.element_product());
            if pixels > TOTAL_LIMIT_MEGAPIXELS * 1_000_000 {
                return Err(over_limit(name, &format!("{TOTAL_LIMIT_MEGAPIXELS} million pixels")));
            }
            self.pixels = pixels;
            self.counted.insert((picture.content_id(), sampler));
        }
        Ok(picture)
    }

    fn load(&mut self, name: &str, read: impl FnOnce() -> Result<Vec<u8>, String>) -> Result<Picture, String> {
        let check_total = |total: usize| match total > TOTAL_LIMIT_MB * 1_000_000 {
            true => Err(over_limit(name, &format!("{TOTAL_LIMIT_MB} MB"))),
            false => Ok(()),
        };
        // Checked before reading too, so that nothing more is read once the limit is passed.
        check_total(self.bytes_read)?;
        let bytes = read()?;
        self.bytes_read += bytes.len();
        check_total(self.bytes_read)?;
        let bytes = self.contents.get(bytes.as_slice()).cloned().unwrap_or_else(|| bytes.into());
        let picture = Picture::new(name.into(), bytes)?;
        self.contents.insert(picture.bytes.clone());
        Ok(picture)
    }
}

fn over_limit(name: &str, limit: &str) -> String {
    format!("{name}: with it, the scene's pictures are over the limit of {limit}")
}
