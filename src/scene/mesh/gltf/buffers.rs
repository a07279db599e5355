//! A glTF's bytes: in its binary chunk, in a data URI, or in a file. Each buffer is read when it is first needed.

use std::cell::{Cell, OnceCell};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::document::{Blob, Document, entry};
use crate::scene::files::{Files, companion, exists};
use crate::scene::mesh::LIMIT_MB;

pub struct Buffers<'a> {
    pub document: &'a Document,
    pub path: &'a Path,
    pub files: &'a Files,
    blob: Blob<'a>,
    fetched: Vec<OnceCell<Vec<u8>>>,
    fetched_bytes: Cell<u64>,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document, blob: Blob<'a>, path: &'a Path, files: &'a Files) -> Self {
        let fetched = vec![OnceCell::new(); document.buffers.len()];
        Self { document, path, files, blob, fetched, fetched_bytes: Cell::new(0) }
    }

    /// A buffer view's bytes, and its stride if it gives one.
    pub fn view(&self, index: usize) -> Result<(&[u8], Option<usize>), String> {
        let view = entry(&self.document.views, index, "buffer view")?;
        let (buffer, start) = (self.buffer(view.buffer.value())?, view.byte_offset.map_or(0, |offset| offset.0));
        let end = start.saturating_add(view.byte_length.0);
        if end > buffer.len() as u64 {
            let (which, length) = (view.buffer.value(), buffer.len());
            return Err(format!(
                "buffer view {index} ends at byte {end}, but buffer {which} has {length}; is it cut short?"
            ));
        }
        Ok((
            &buffer[start as usize..end as usize],
            view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0),
        ))
    }

    fn buffer(&self, index: usize) -> Result<&[u8], String> {
        let Some(uri) = &entry(&self.document.buffers, index, "buffer")?.uri else {
            let blob = self.blob.as_deref().filter(|_| index == 0);
            return blob.ok_or_else(|| format!("buffer {index} has no `uri`, and is not a GLB's binary chunk"));
        };
        if let Some(bytes) = self.fetched[index].get() {
            return Ok(bytes);
        }
        let read = |path: PathBuf| self.files.bytes(&path, LIMIT_MB).map_err(|error| error.to_string());
        let bytes = if is_data_uri(uri) { decode_data_uri(uri) } else { self.file_at(uri).and_then(read) };
        let bytes = bytes.map_err(|cause| format!("buffer {index}: {cause}"))?;
        self.fetched_bytes.update(|total| total + bytes.len() as u64);
        if self.fetched_bytes.get() > LIMIT_MB * 1_000_000 {
            return Err(format!("its buffers together are over the limit of {LIMIT_MB} MB"));
        }
        Ok(self.fetched[index].get_or_init(|| bytes))
    }

    /// The file that `uri` names. Refuses an address on a network.
    pub fn file_at(&self, uri: &str) -> Result<PathBuf, String> {
        let local = after_scheme(uri, "file://").filter(|path| path.starts_with('/'));
        // `file:///C:/...` has a slash too many for Windows.
        let written = local.map_or(uri, |path| if path.get(2..3) == Some(":") { &path[1..] } else { path });
        let decoded = companion(self.path, &percent_decode_str(written).decode_utf8_lossy())?;
        // Some exporters do not encode, and a name such as `50%25.bin` may be meant as it stands.
        let literal = companion(self.path, written).ok().filter(|literal| !exists(&decoded) && exists(literal));
        Ok(literal.unwrap_or(decoded))
    }
}

fn after_scheme<'a>(uri: &'a str, scheme: &str) -> Option<&'a str> {
    uri.split_at_checked(scheme.len()).filter(|(start, _)| start.eq_ignore_ascii_case(scheme)).map(|(_, rest)| rest)
}

pub fn is_data_uri(uri: &str) -> bool {
    after_scheme(uri, "data:").is_some()
}

pub fn decode_data_uri(uri: &str) -> Result<Vec<u8>, String> {
    const LENIENT: GeneralPurposeConfig = GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true);
    let (kind, payload) = uri.split_once(',').ok_or("its data URI has no comma")?;
    let mut bytes: Vec<u8> = percent_decode_str(payload).collect();
    if !kind.to_ascii_lowercase().ends_with(";base64") {
        return Ok(bytes);
    }
    bytes.retain(|byte| !byte.is_ascii_whitespace());
    let decoded = GeneralPurpose::new(&base64::alphabet::STANDARD, LENIENT).decode(bytes);
    decoded.map_err(|error| format!("its data URI is not valid base64 ({error})"))
}
