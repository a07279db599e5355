//! Text however it was saved, and the user's words in messages.

/// The most names in a list in a message.
const LISTED: usize = 40;

/// UTF-8 or UTF-16, with or without a byte-order mark. Any byte that is not valid UTF-8 is taken as Latin-1.
pub fn decode(bytes: Vec<u8>) -> Result<String, &'static str> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect::<Vec<_>>())
    };
    let mut text = match bytes[..] {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => return Err("this is UTF-32; save it as UTF-8"),
        [0xFF, 0xFE, ..] | [1..=255, 0, ..] => utf16(u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=255, ..] => utf16(u16::from_be_bytes),
        _ => String::from_utf8(bytes).unwrap_or_else(|error| {
            let mut text = String::with_capacity(error.as_bytes().len());
            for chunk in error.as_bytes().utf8_chunks() {
                text.push_str(chunk.valid());
                text.extend(chunk.invalid().iter().copied().map(char::from));
            }
            text
        }),
    };
    // Some programs end a file with a C string's zero, or with DOS's end-of-file mark.
    text.truncate(text.trim_end_matches(['\0', '\u{1A}']).len());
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
    const ACCENTS: [(char, &str, &str); 8] = [
        ('\u{300}', "àèìòù", "aeiou"),
        ('\u{301}', "áéíóúýćńśź", "aeiouycnsz"),
        ('\u{302}', "âêîôû", "aeiou"),
        ('\u{303}', "ãñõ", "ano"),
        ('\u{308}', "äëïöüÿ", "aeiouy"),
        ('\u{30A}', "åů", "au"),
        ('\u{30C}', "čďěňřšťž", "cdenrstz"),
        ('\u{327}', "çş", "cs"),
    ];
    let parts = |letter: char| {
        let split = ACCENTS.iter().filter(|_| !letter.is_ascii()).find_map(|(mark, accented, plain)| {
            accented.chars().zip(plain.chars()).find(|pair| pair.0 == letter).map(|(_, plain)| (plain, Some(*mark)))
        });
        let (plain, mark) = split.unwrap_or((letter, None));
        std::iter::once(plain).chain(mark)
    };
    name.trim().to_lowercase().chars().flat_map(parts).collect()
}

/// The one of `known` that `given` is likely to be a slip for, or a part of.
pub fn nearest<'a>(given: &str, mut known: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let plain = |name: &str| name.trim().chars().take(64).collect::<String>().to_lowercase();
    let given = plain(given);
    let distances = known.clone().take(10_000).map(|name| (strsim::osa_distance(&given, &plain(name)), name));
    let close = distances.min_by_key(|pair| pair.0).filter(|(distance, name)| *distance <= 1 + name.len().min(20) / 4);
    close.map(|(_, name)| name).or_else(|| known.find(|name| given.len() >= 4 && plain(name).contains(&given)))
}

/// ``did you mean `x`?`` if one of `known` is close to `given`, or else the whole list.
pub fn suggestion<'a>(given: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    match nearest(given, known.clone()) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("expected one of: {}", listed(known)),
    }
}

/// With commas between them; of a long list, the start.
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

/// The same for a name, a path or a whole message, which must not be cut to be of use.
pub fn printable(text: &str) -> String {
    cut(text, 4000)
}

fn cut(text: &str, length: usize) -> String {
    let short: String = text.chars().take(length).map(|c| if c.is_control() { '?' } else { c }).collect();
    if text.chars().nth(length).is_some() { short + "…" } else { short }
}
