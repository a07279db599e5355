//! Decodes text files, matches the names that people type, and quotes them in messages.

use encoding_rs::mem::decode_latin1;
use encoding_rs::{UTF_16BE, UTF_16LE};
use unicode_normalization::UnicodeNormalization;

/// The most names in a list in a message.
const LISTED: usize = 40;

/// UTF-8 or UTF-16, with or without a byte-order mark. Any byte that is not valid UTF-8 is taken as Latin-1.
pub fn decode(bytes: Vec<u8>) -> Result<String, &'static str> {
    // With no byte-order mark, UTF-16 shows by the zero byte of its first character, which is ASCII.
    let mut text = match bytes[..] {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => return Err("this is UTF-32; save it as UTF-8"),
        [0xFF, 0xFE, ..] | [_, 0, ..] => UTF_16LE.decode(&bytes).0.into_owned(),
        [0xFE, 0xFF, ..] | [0, ..] => UTF_16BE.decode(&bytes).0.into_owned(),
        // Piece by piece, since exporters put Latin-1 comments in files whose names are UTF-8.
        _ => String::from_utf8(bytes).unwrap_or_else(|error| {
            let chunks = error.as_bytes().utf8_chunks();
            chunks.flat_map(|chunk| [chunk.valid().into(), decode_latin1(chunk.invalid())]).collect()
        }),
    };
    // Some programs end a file with a zero byte or DOS's end-of-file mark. In UTF-16, that odd byte decodes as U+FFFD.
    text.truncate(text.trim_end_matches(['\0', '\u{1A}', '\u{FFFD}']).len());
    text.drain(..text.len() - text.trim_start_matches('\u{FEFF}').len());
    if text.contains('\0') { Err("this is not a text file") } else { Ok(text) }
}

/// Split at Unix, Windows or old Mac line ends. Files that were joined have a byte-order mark part way through.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.split_terminator('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    lines.map(|line| line.trim_start_matches('\u{FEFF}'))
}

/// In lower case, with accents as marks after their letters, which is how a Mac stores the names of files.
pub fn folded(name: &str) -> String {
    name.trim().to_lowercase().nfd().collect()
}

/// The choice that `given` names. Ignores case and surrounding spaces, and takes a space or an underscore for a hyphen.
pub fn choose<T>(
    given: &str,
    choices: impl IntoIterator<Item = (&'static str, T), IntoIter: Clone>,
) -> Result<T, String> {
    let (plain, choices) = (given.trim().to_lowercase().replace([' ', '_'], "-"), choices.into_iter());
    let found = choices.clone().find(|(name, _)| *name == plain).map(|(_, choice)| choice);
    found.ok_or_else(|| {
        format!("unknown name \"{}\"; {}", excerpt(given), suggestion(&plain, choices.map(|(name, _)| name)))
    })
}

/// The one of `known` that `given` is likely a misspelling of, or a part of.
pub fn nearest<'a>(given: &str, mut known: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let plain = |name: &str| name.trim().chars().take(64).collect::<String>().to_lowercase();
    let given = plain(given);
    let distances = known.clone().take(10_000).map(|name| (strsim::osa_distance(&given, &plain(name)), name));
    let close = distances.min_by_key(|pair| pair.0).filter(|(distance, name)| *distance <= 1 + name.len().min(20) / 4);
    close.map(|(_, name)| name).or_else(|| known.find(|name| given.len() >= 3 && plain(name).contains(&given)))
}

/// ``did you mean `x`?`` if one of `known` is close to `given`, or else the whole list.
pub fn suggestion<'a>(given: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    match nearest(given, known.clone()) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("expected one of: {}", listed(known)),
    }
}

/// Joins names with commas. A long list is cut short.
pub fn listed<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let first = names.by_ref().take(LISTED).map(|name| cut(name, 80)).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => first,
        more => format!("{first}, and {more} more"),
    }
}

/// User's text for a message: short, and with no control characters.
pub fn excerpt(text: &str) -> String {
    cut(text, 40)
}

/// Like [`excerpt`], but long enough for a whole path or message.
pub fn printable(text: &str) -> String {
    cut(text, 4000)
}

fn cut(text: &str, length: usize) -> String {
    let short: String = text.chars().take(length).map(|c| if c.is_control() { '?' } else { c }).collect();
    if text.chars().nth(length).is_some() { short + "…" } else { short }
}
