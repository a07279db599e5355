//! A scene file as a tree whose values know where they came from.

use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::InputError;

#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub enum Value {
    Number(f64),
    Text(String),
    Flag(bool),
    List(Vec<Node>),
    /// The keys are in lower case, and in the file's order.
    Table(Vec<(String, Node)>),
}

#[derive(Clone, Debug)]
pub enum Origin {
    /// A file's name and text, and a byte offset in it.
    File(Arc<(String, String)>, usize),
    /// An argument on the command line.
    Argument(Arc<str>),
    /// The name of a mesh that was given in place of a scene file.
    Implied(Arc<str>),
}

impl Origin {
    /// Whether the file has a number such as `0,5` here.
    pub fn has_decimal_comma(&self) -> bool {
        matches!(self, Self::File(file, offset) if file.1.get(*offset..).is_some_and(starts_with_decimal_comma))
    }
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Argument(name) | Self::Implied(name) => f.write_str(name),
            Self::File(file, offset) => {
                let before = file.1.get(..*offset).unwrap_or(&file.1);
                let line = before.rsplit('\n').next().unwrap_or_default();
                write!(f, "{}:{}:{}", file.0, before.matches('\n').count() + 1, line.chars().count() + 1)
            }
        }
    }
}

impl Node {
    /// `text` has `\n` for line ends.
    pub fn parse(name: &str, text: &str) -> Result<Self, InputError> {
        let file = Arc::new((name.to_owned(), with_windows_paths_mended(text)));
        Self::parse_with(&file.1, |offset| Origin::File(file.clone(), offset))
    }

    /// For text that the user never wrote, whose lines and keys would mean nothing in a message.
    pub fn parse_implied(name: &str, text: &str) -> Result<Self, InputError> {
        Self::parse_with(text, |_| Origin::Implied(name.into()))
    }

    fn parse_with(text: &str, origin: impl Fn(usize) -> Origin) -> Result<Self, InputError> {
        let table = DeTable::parse(text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            InputError::new(origin(offset), format!("not valid TOML: {}{}", error.message(), syntax_hint(text, offset)))
        })?;
        Ok(Self::from_toml(&Spanned::new(0..0, DeValue::Table(table.into_inner())), &origin))
    }

    /// `origin` is given each value's byte offset.
    pub fn from_toml(value: &Spanned<DeValue>, origin: &impl Fn(usize) -> Origin) -> Self {
        let converted = match value.get_ref() {
            DeValue::String(text) => Value::Text(text.to_string()),
            DeValue::Datetime(moment) => Value::Text(moment.to_string()),
            DeValue::Boolean(flag) => Value::Flag(*flag),
            DeValue::Float(number) => Value::Number(number.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::Integer(number) => Value::Number(
                i128::from_str_radix(number.as_str(), number.radix()).map_or(f64::INFINITY, |whole| whole as f64),
            ),
            DeValue::Array(items) => Value::List(items.iter().map(|item| Self::from_toml(item, origin)).collect()),
            DeValue::Table(table) => {
                let mut entries = Vec::from_iter(table.iter());
                entries.sort_by_key(|(key, _)| key.span().start);
                Value::Table(
                    entries
                        .iter()
                        .map(|(key, item)| (key.get_ref().to_lowercase(), Self::from_toml(item, origin)))
                        .collect(),
                )
            }
        };
        Self { value: converted, origin: origin(value.span().start) }
    }
}

/// `mesh = "meshes\skirt.obj"` is not valid TOML, so its backslashes become slashes. Every byte keeps its offset.
fn with_windows_paths_mended(text: &str) -> String {
    let mend = |line: &str| {
        let mut pieces: Vec<String> = line.split('"').map(Into::into).collect();
        for quoted in (1..pieces.len()).step_by(2) {
            let key = pieces[quoted - 1].trim_end().strip_suffix('=').unwrap_or_default().trim().to_lowercase();
            let is_path = key
                .rsplit(['{', ','])
                .next()
                .is_some_and(|key| matches!(key.trim(), "mesh" | "pattern" | "texture" | "proxy" | "cache"));
            let path = &pieces[quoted];
            if is_path && !path.ends_with('\\') && DeValue::parse(&format!("\"{path}\"")).is_err() {
                pieces[quoted] = path.replace('\\', "/");
            }
        }
        pieces.join("\"")
    };
    if !text.contains('\\') || DeTable::parse(text).is_ok() {
        return text.into();
    }
    text.split_inclusive('\n').map(mend).collect()
}

/// Whether `text` starts with a number such as `-0,5`.
pub fn starts_with_decimal_comma(text: &str) -> bool {
    let digits = text.trim_start().trim_start_matches(['-', '+']);
    let after = digits.trim_start_matches(|c: char| c.is_ascii_digit());
    after.len() < digits.len() && matches!(after.as_bytes(), [b',', b'0'..=b'9', ..])
}

/// The likely mistake behind a syntax error, from the line that it is on.
fn syntax_hint(text: &str, offset: usize) -> &'static str {
    let start = text.get(..offset).and_then(|before| before.rfind('\n')).map_or(0, |newline| newline + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    let any_value = |test: fn(&str) -> bool| line.split('=').skip(1).any(|value| test(value.trim_start()));
    let has_bare_point = |three: &[u8]| matches!(three, [b' ' | b'=' | b'[' | b',' | b'-', b'.', b'0'..=b'9']);
    // In a list, `0,05` is two numbers, and TOML allows the second no leading zero.
    let has_split_decimal = |four: &[u8]| matches!(four, [b'0'..=b'9', b',', b'0', b'0'..=b'9']);
    if text.starts_with("{\\rtf") {
        " (this is rich text; save it as plain text)"
    } else if any_value(|value| value.starts_with('(')) {
        " (put a list in square brackets)"
    } else if any_value(starts_with_decimal_comma)
        || line.as_bytes().windows(4).any(has_split_decimal)
        || line.contains('[') && line.contains(';')
    {
        " (write decimals with a point, not a comma, and put commas between the items of a list)"
    } else if line.contains(['“', '”', '‘', '’']) {
        " (use straight quotes, not curly ones)"
    } else if line.contains('\\') {
        " (put a Windows path in 'single quotes', or use forward slashes)"
    } else if line.contains(['\u{A0}', '\u{202F}', '\u{200B}', '\u{3000}']) {
        " (this line has a no-break or other special space; type a plain one)"
    } else if line.contains(['−', '–']) {
        " (write a minus as a plain hyphen)"
    } else if line.as_bytes().windows(3).any(has_bare_point) {
        " (write a digit before the point: 0.5, not .5)"
    } else if any_value(|value| value.starts_with('#')) {
        " (put a colour in quotes, since # starts a comment)"
    } else if any_value(|value| value.starts_with("True") || value.starts_with("False")) {
        " (write true and false in lower case)"
    } else {
        ""
    }
}
