//! Reads a text file however it was saved.

use std::io::Read;
use std::path::Path;

use super::InputError;

/// Refuses a file over `limit_mb` megabytes without reading it all.
pub fn read(path: &Path, limit_mb: u64) -> Result<String, InputError> {
    let fail = |cause: String| InputError::new(path.display(), cause);
    let unreadable = |error: std::io::Error| fail(format!("cannot be read: {error}"));
    let (limit, metadata) = (limit_mb * 1_000_000, std::fs::metadata(path).map_err(unreadable)?);
    let mut bytes = Vec::new();
    if metadata.len() <= limit {
        std::fs::File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)).map_err(unreadable)?;
    }
    if metadata.len().max(bytes.len() as u64) > limit {
        return Err(fail(format!("the file is over the limit of {limit_mb} MB")));
    }
    let text = decode(bytes);
    if text.contains('\0') { Err(fail("this is not a text file".into())) } else { Ok(text) }
}

/// UTF-8 or UTF-16, with or without a byte-order mark, or else Latin-1. Line ends become `\n`.
fn decode(bytes: Vec<u8>) -> String {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect::<Vec<_>>())
    };
    let text = match bytes[..] {
        [0xFF, 0xFE, ..] | [1..=255, 0, ..] => utf16(u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=255, ..] => utf16(u16::from_be_bytes),
        _ => String::from_utf8(bytes).unwrap_or_else(|error| {
            let bytes = error.as_bytes();
            bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).iter().copied().map(char::from).collect()
        }),
    };
    text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n")
}

/// ` Did you mean "x"?` if one of `known` is close to `given`, or else the whole list.
pub fn suggestion<'a>(given: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    let given: String = given.chars().take(64).collect::<String>().to_lowercase();
    let nearest = known.clone().min_by_key(|name| strsim::damerau_levenshtein(&given, name));
    match nearest.filter(|name| strsim::damerau_levenshtein(&given, name) <= 1 + name.len() / 4) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("expected one of: {}", known.collect::<Vec<_>>().join(", ")),
    }
}

/// User's text for a message: short, and with no control characters.
pub fn excerpt(text: &str) -> String {
    let short: String = text.chars().take(40).map(|c| if c.is_control() { '?' } else { c }).collect();
    if text.chars().nth(40).is_some() { short + "…" } else { short }
}
