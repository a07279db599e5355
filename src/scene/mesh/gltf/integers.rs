//! glTF lets an integer be written as `36.0` or `3.6e1`, and the JSON parser takes only `36`.

use std::fmt::Write;

/// `json` with each such number as plain digits, padded with spaces so that an error's line and column stay right.
pub fn with_plain_integers(json: &str) -> String {
    let (mut plain, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(start) = rest.find(|c: char| matches!(c, '"' | '-' | '0'..='9')) {
        let (before, from_token) = rest.split_at(start);
        let (token, after) = from_token.split_at(token_length(from_token));
        plain.push_str(before);
        match as_integer(token) {
            Some(integer) => _ = write!(plain, "{integer:<width$}", width = token.len()),
            None => plain.push_str(token),
        }
        rest = after;
    }
    plain + rest
}

/// Of the string or the number that `text` starts with, in bytes.
fn token_length(text: &str) -> usize {
    let Some(inside) = text.strip_prefix('"') else {
        return text.find(|c: char| !matches!(c, '0'..='9' | '.' | 'e' | 'E' | '+' | '-')).unwrap_or(text.len());
    };
    let mut is_escaped = false;
    let closing_quote = inside.bytes().position(|byte| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    });
    closing_quote.map_or(text.len(), |place| place + 2)
}

fn as_integer(token: &str) -> Option<u32> {
    // No exporter writes a longer one, and the width of padding has a limit.
    if token.len() > 64 || !token.contains(['.', 'e', 'E']) {
        return None;
    }
    let number: f64 = token.parse().ok()?;
    (number.is_sign_positive() && f64::from(number as u32) == number).then_some(number as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_numbers_outside_strings_change_and_the_rest_keeps_its_place() {
        let given = r#"{"é\" 1.0\\": [36.0, 3.6E+1, 0.5, -1.0, 1e-2, 7, true], "open 2.0"#;
        let plain = r#"{"é\" 1.0\\": [36  , 36    , 0.5, -1.0, 1e-2, 7, true], "open 2.0"#;
        assert_eq!(with_plain_integers(given), plain);
    }
}
