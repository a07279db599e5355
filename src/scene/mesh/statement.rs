//! One line of an OBJ or an MTL file.

/// The first word of `text`, and the rest.
pub fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim_start())
}

/// A `#` within a word starts a comment only after numbers: `Material#2` is a name, and `1.#QNAN` is no number.
pub fn without_comment(line: &str) -> &str {
    let is_numbers = line.trim_start().starts_with(['v', 'V', 'f', 'F']);
    let starts_comment = |&at: &usize| match line[..at].chars().next_back() {
        None => true,
        Some('.') if ["#IN", "#QNAN", "#SNAN"].iter().any(|mark| line[at..].starts_with(mark)) => false,
        // 3ds Max names materials `Material #25`.
        Some(before) => {
            is_numbers || before.is_whitespace() && !line[at + 1..].starts_with(|c: char| c.is_ascii_digit())
        }
    };
    if line.trim_start().starts_with('#') {
        return "";
    }
    &line[..line.match_indices('#').map(|(at, _)| at).find(starts_comment).unwrap_or(line.len())]
}
