//! A place in a document, for errors and warnings that name the file, the line and the key.

use std::fmt::Display;

use super::InputError;
use super::document::{Node, Origin, Value, starts_with_decimal_comma};
use super::text::excerpt;
use crate::sim::ClothError;

pub type Read<T> = Result<T, InputError>;

/// A value, and its path from the top, such as `cloth.0.fabric`.
#[derive(Clone)]
pub struct Field<'a> {
    node: &'a Node,
    path: String,
}

impl<'a> Field<'a> {
    pub fn root(node: &'a Node) -> Self {
        Self { node, path: String::new() }
    }

    pub fn value(&self) -> &'a Value {
        &self.node.value
    }

    /// The last part of its path.
    pub fn key(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    /// Whether it was given on the command line, where paths start from the current folder.
    pub fn is_argument(&self) -> bool {
        matches!(self.node.origin, Origin::Argument(_))
    }

    /// Whether drape wrote it, for a mesh that was given in place of a scene.
    pub fn is_implied(&self) -> bool {
        matches!(self.node.origin, Origin::Implied(_))
    }

    pub fn child(&self, key: impl Display, node: &'a Node) -> Self {
        Self { node, path: if self.path.is_empty() { key.to_string() } else { format!("{}.{key}", self.path) } }
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        let Value::Table(entries) = self.value() else { return None };
        entries.iter().find(|(name, _)| name == key).map(|(_, node)| self.child(key, node))
    }

    /// Where to report a fault in `key`: at its value, or at this table if it was left out.
    pub fn at(&self, key: &str) -> Self {
        self.get(key).unwrap_or_else(|| self.clone())
    }

    /// The one of `keys` that was given, or else this table. Two are an error.
    pub fn one_of(&self, keys: &[&str]) -> Read<Self> {
        match &Vec::from_iter(keys.iter().filter_map(|key| self.get(key)))[..] {
            [a, b, ..] => Err(b.error(format!("give `{}` or `{}`, not both", a.key(), b.key()))),
            given => Ok(given.first().unwrap_or(self).clone()),
        }
    }

    /// The items of a list. Anything else counts as a list of one.
    pub fn items(&self) -> impl Iterator<Item = Self> {
        let (items, lone) =
            if let Value::List(items) = self.value() { (&items[..], None) } else { (&[][..], Some(self)) };
        items.iter().enumerate().map(|(index, item)| self.child(index, item)).chain(lone.cloned())
    }

    /// Converts each of the `tables` that were read from `key`, given its place.
    pub fn each<K, T>(
        &self,
        key: &str,
        tables: Option<Vec<K>>,
        mut convert: impl FnMut(K, &Self) -> Read<T>,
    ) -> Read<Vec<T>> {
        tables.into_iter().flatten().zip(self.at(key).items()).map(|(keys, table)| convert(keys, &table)).collect()
    }

    pub fn error(&self, cause: impl Display) -> InputError {
        let key = if self.path.is_empty() || self.is_implied() { String::new() } else { format!("{}: ", self.path) };
        InputError::new(&self.node.origin, format!("{key}{cause}"))
    }

    /// Puts an error here, unless it has a place already.
    pub fn place(&self, error: InputError) -> InputError {
        if error.place.is_empty() { self.error(error.cause) } else { error }
    }

    /// An error from the simulation, put at the key that it names if this table has that key.
    pub fn refusal(&self, error: ClothError) -> InputError {
        if let ClothError::OutOfRange { name, value, allowed } = &error
            && let Some(field) = self.get(name)
        {
            return field.error(format!("{value} is out of range: it must be {allowed}"));
        }
        self.error(error)
    }

    /// The error for a value of the wrong kind.
    pub fn expected(&self, what: impl Display) -> InputError {
        let found = match self.value() {
            Value::Number(number) => format!("the number {number}"),
            Value::Text(text) if starts_with_decimal_comma(text) => {
                format!("the text \"{}\" (write decimals with a point, not a comma)", excerpt(text))
            }
            Value::Text(text) => format!("the text \"{}\"", excerpt(text)),
            Value::Flag(flag) => format!("`{flag}`"),
            Value::List(items) => format!("a list of {}", items.len()),
            Value::Table(_) => "a table".into(),
        };
        self.error(format!("expected {what}, found {found}"))
    }
}
