//! Counts a large OBJ's lines as it streams by, so that one over a limit is refused before it is held in memory.

use std::io::{BufRead, BufReader};
use std::path::Path;

use super::{LIMIT_MB, check_size};

/// A smaller file is parsed about as quickly as it is counted.
const WORTH_COUNTING: u64 = 8_000_000;

/// Each face counts as one triangle. A file that cannot be read is let through, so that the reader says why.
pub fn check_obj(path: &Path) -> Result<(), String> {
    let is_large =
        |file: std::fs::Metadata| file.is_file() && (WORTH_COUNTING..=LIMIT_MB * 1_000_000).contains(&file.len());
    let Some(file) = path.metadata().is_ok_and(is_large).then(|| std::fs::File::open(path).ok()).flatten() else {
        return Ok(());
    };
    // `last` is a line end until the line's first letter, then that letter, and zero from there on.
    let (mut file, mut last, mut vertices, mut faces) = (BufReader::with_capacity(1 << 18, file), b'\n', 0, 0);
    while let Ok(bytes @ [_, ..]) = file.fill_buf() {
        for &byte in bytes {
            match (last, byte) {
                (_, b'\n' | b'\r') => last = b'\n',
                // A zero is the other half of a letter in UTF-16.
                (0, _) | (_, 0) | (b'\n', b' ' | b'\t') => {}
                (b'\n', _) => last = byte.to_ascii_lowercase(),
                (b'v', b' ' | b'\t') => (last, vertices) = (0, vertices + 1),
                (b'f', b' ' | b'\t') => (last, faces) = (0, faces + 1),
                _ => last = 0,
            }
        }
        let length = bytes.len();
        file.consume(length);
        check_size(vertices, faces)?;
    }
    Ok(())
}
