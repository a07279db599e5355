//! A scene file as a tree whose values know where they came from, with `--set` applied.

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
    Table(Vec<(String, Node)>),
}

#[derive(Clone, Debug)]
pub enum Origin {
    /// A file's name and text, and a byte offset in it.
    File(Arc<(String, String)>, usize),
    /// An argument on the command line.
    Argument(Arc<str>),
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Argument(argument) => f.write_str(argument),
            Self::File(file, offset) => {
                let before = file.1.get(..*offset).unwrap_or(&file.1);
                let line = before.rsplit('\n').next().unwrap_or_default();
                write!(f, "{}:{}:{}", file.0, before.matches('\n').count() + 1, line.chars().count() + 1)
            }
        }
    }
}

impl Node {
    pub fn parse(name: &str, text: &str) -> Result<Self, InputError> {
        let file = Arc::new((name.to_owned(), text.to_owned()));
        let origin = |offset: usize| Origin::File(file.clone(), offset);
        let table = DeTable::parse(text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            InputError::new(origin(offset), format!("not valid TOML: {}{}", error.message(), syntax_hint(text, offset)))
        })?;
        Ok(convert(&Spanned::new(0..0, DeValue::Table(table.into_inner())), &origin))
    }

    /// Applies `KEY=VALUE`. The value is TOML, or else plain text. `argument` names it in messages.
    pub fn set(&mut self, assignment: &str, argument: &str) -> Result<(), InputError> {
        let origin = Origin::Argument(argument.into());
        let fail = |cause: String| InputError::new(argument, cause);
        let (path, text) =
            assignment.split_once('=').ok_or_else(|| fail("expected KEY=VALUE, such as solver.rate=120".into()))?;
        let empty_table = || Node { value: Value::Table(Vec::new()), origin: origin.clone() };
        let (mut node, mut parent) = (self, "");
        let mut keys = path.trim().split('.').peekable();
        while let Some(key) = keys.next() {
            let index = key.parse::<usize>().ok();
            if parent == "fabric" && matches!(node.value, Value::Text(_)) {
                node.value = Value::Table(vec![("preset".into(), node.clone())]);
            }
            if index.is_some() && matches!(&node.value, Value::Table(entries) if entries.is_empty()) {
                node.value = Value::List(Vec::new());
            }
            node = match &mut node.value {
                Value::List(items) => {
                    let count = items.len();
                    // A whole entry may be added at the end, but a slip of one in an index must not invent one.
                    let may_add = count == 0 || keys.peek().is_none();
                    let index = index.filter(|&index| index < count || index == count && may_add).ok_or_else(|| {
                        fail(format!(
                            "`{parent}` is a list of {count}: follow it with the number of one, as in `{parent}.0`"
                        ))
                    })?;
                    items.resize_with(count.max(index + 1), empty_table);
                    &mut items[index]
                }
                Value::Table(entries) => {
                    let place = entries.iter().position(|(name, _)| name == key).unwrap_or(entries.len());
                    entries.resize_with(entries.len().max(place + 1), || (key.into(), empty_table()));
                    &mut entries[place].1
                }
                _ => return Err(fail(format!("`{parent}` is a single value, and has no `{key}`"))),
            };
            parent = key;
        }
        *node = match DeValue::parse(text.trim()) {
            Ok(value) => convert(&value, &|_| origin.clone()),
            Err(_) => Node { value: Value::Text(text.into()), origin },
        };
        Ok(())
    }
}

fn convert(value: &Spanned<DeValue>, origin: &impl Fn(usize) -> Origin) -> Node {
    let converted = match value.get_ref() {
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Datetime(moment) => Value::Text(moment.to_string()),
        DeValue::Boolean(flag) => Value::Flag(*flag),
        DeValue::Float(number) => Value::Number(number.as_str().parse().unwrap_or(f64::NAN)),
        DeValue::Integer(number) => Value::Number(
            i128::from_str_radix(number.as_str(), number.radix()).map_or(f64::INFINITY, |whole| whole as f64),
        ),
        DeValue::Array(items) => Value::List(items.iter().map(|item| convert(item, origin)).collect()),
        DeValue::Table(entries) => {
            Value::Table(entries.iter().map(|(key, item)| (key.get_ref().to_string(), convert(item, origin))).collect())
        }
    };
    Node { value: converted, origin: origin(value.span().start) }
}

/// The likely slip behind a syntax error, from the line that it is on.
fn syntax_hint(text: &str, offset: usize) -> &'static str {
    let start = text.get(..offset).and_then(|before| before.rfind('\n')).map_or(0, |newline| newline + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    let has_decimal_comma = |w: &[u8]| w[0].is_ascii_digit() && w[1] == b',' && w[2].is_ascii_digit();
    if line.contains('\\') {
        " (put a Windows path in 'single quotes', or use forward slashes)"
    } else if line.contains(['“', '”', '‘', '’']) {
        " (use straight quotes, not curly ones)"
    } else if !line.contains('[') && line.as_bytes().windows(3).any(has_decimal_comma) {
        " (write decimals with a point, not a comma)"
    } else {
        ""
    }
}
