//! Lays out a scene file as a person would: a heading for each top-level table, and one line for each of its keys.

use serde::Serialize;
use toml::ser::ValueSerializer;

use super::table::is_group;
use super::{SceneKeys, shorthand};
use crate::scene::document::{Node, Value};

/// A list that would be wider than this is broken over lines.
const WIDTH: usize = 100;

/// `toml`'s own layout gives every nested table a heading and writes 60 as 60.0, so its output is laid out again.
pub fn to_text(keys: &SceneKeys) -> String {
    let mut compact = String::from("keys_of_scene = ");
    keys.serialize(ValueSerializer::new(&mut compact)).expect("every form in the schema is a TOML value");
    let top = Node::parse_implied("", &compact).expect("toml parses what it writes");
    let line = |entry: (&str, &Node)| assignment(entry) + "\n";
    let section = |heading: &str, table: &Node| format!("\n{heading}\n") + &String::from_iter(entries(table).map(line));
    let part = |(key, value): (&str, &Node)| match &value.value {
        Value::Table(_) => section(&format!("[{key}]"), value),
        Value::List(tables) if are_tables(tables) => {
            tables.iter().map(|table| section(&format!("[[{key}]]"), table)).collect()
        }
        _ => line((key, value)),
    };
    entries(&top).map(part).collect()
}

/// With each group replaced by its own entries.
fn entries(table: &Node) -> std::vec::IntoIter<(&str, &Node)> {
    let mut all = Vec::new();
    for (key, value) in if let Value::Table(own) = &table.value { &own[..] } else { &[] } {
        if is_group(key) { all.extend(entries(value)) } else { all.push((key.as_str(), value)) }
    }
    all.into_iter()
}

fn are_tables(items: &[Node]) -> bool {
    items.first().is_some_and(|item| matches!(item.value, Value::Table(_)))
}

/// `key = value`, in its short form if it has one.
fn assignment((key, value): (&str, &Node)) -> String {
    let shortest = match *entries(value).as_slice() {
        [(only_key, only)] if shorthand(key, &only.value) == Some(only_key) => only,
        _ => value,
    };
    format!("{key} = {}", inline(shortest))
}

fn inline(node: &Node) -> String {
    match &node.value {
        Value::Flag(flag) => flag.to_string(),
        Value::Text(text) => quoted(text),
        Value::Number(number) => match number.abs() {
            0.0 => "0".into(),
            1e-3..1e9 => number.to_string(),
            _ => format!("{number:e}"),
        },
        Value::Table(_) if entries(node).len() == 0 => "{}".into(),
        Value::Table(_) => format!("{{ {} }}", Vec::from_iter(entries(node).map(assignment)).join(", ")),
        Value::List(tables) if are_tables(tables) => match &Vec::from_iter(tables.iter().map(inline))[..] {
            [only] if only.len() < WIDTH => format!("[{only}]"),
            several => format!("[\n  {},\n]", several.join(",\n  ")),
        },
        Value::List(items) => wrapped(items.iter().map(inline)),
    }
}

fn wrapped(items: impl Iterator<Item = String>) -> String {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut().filter(|line| line.len() + item.len() < WIDTH) {
            Some(line) => line.extend([", ", &item]),
            None => lines.push(item),
        }
    }
    if lines.len() > 1 { format!("[\n    {},\n  ]", lines.join(",\n    ")) } else { format!("[{}]", lines.concat()) }
}

/// On one line, so that it survives any change of line ends. TOML has JSON's escapes, and also needs one for DEL.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7F}', "\\u007f")
}
