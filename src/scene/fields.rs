//! Typed access to a document, with errors that name the file, the place and the key.

use bevy::prelude::Vec3;

use super::InputError;
use super::document::{Node, Origin, Value, starts_with_decimal_comma};
use super::text::{excerpt, suggestion};
use crate::sim::ClothError;
use crate::units::figure;

/// No part of a vector is larger.
pub const LARGEST: f32 = 1e5;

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

    pub fn error(&self, cause: impl std::fmt::Display) -> InputError {
        let key = if self.path.is_empty() || self.is_implied() { String::new() } else { format!("{}: ", self.path) };
        InputError::new(&self.node.origin, format!("{key}{cause}"))
    }

    /// An error in the file that this names.
    pub fn file_error(&self, error: InputError) -> InputError {
        if self.is_implied() { error } else { self.error(error) }
    }

    /// An error of the simulation's, placed at the key that it names if this table has one.
    pub fn refusal(&self, error: ClothError) -> InputError {
        match &error {
            ClothError::OutOfRange { name, value, allowed } => match self.get(name) {
                Some(field) => field.error(format!("{value} is out of range: it must be {allowed}")),
                None => self.error(error),
            },
            _ => self.error(error),
        }
    }

    /// Whether it was given on the command line, where paths start from the current folder.
    pub fn is_argument(&self) -> bool {
        matches!(self.node.origin, Origin::Argument(_))
    }

    /// Whether it was written for a mesh that was given by itself.
    pub fn is_implied(&self) -> bool {
        matches!(self.node.origin, Origin::Implied(_))
    }

    fn expected(&self, what: &str) -> InputError {
        let found = match &self.node.value {
            Value::Number(number) => format!("the number {number}"),
            Value::Text(text) => format!("the text \"{}\"", excerpt(text)),
            Value::Flag(flag) => format!("`{flag}`"),
            Value::List(items) => format!("a list of {}", items.len()),
            Value::Table(_) => "a table".into(),
        };
        // `[0,5, 1, 0]` is a list of four numbers.
        let is_number = |item: &Node| matches!(item.value, Value::Number(_));
        let wanted = what.strip_prefix("a list of ").and_then(|count| count.parse::<usize>().ok());
        let hint = match (&self.node.value, wanted) {
            (Value::Text(text), None) if starts_with_decimal_comma(text) => {
                " (write decimals with a point, not a comma)"
            }
            (Value::List(items), Some(wanted)) if items.len() > wanted && items.iter().all(is_number) => {
                " (if these are decimals, write them with a point, not a comma)"
            }
            _ => "",
        };
        self.error(format!("expected {what}, found {found}{hint}"))
    }

    fn child(&self, key: impl std::fmt::Display, node: &'a Node) -> Self {
        Self { node, path: if self.path.is_empty() { key.to_string() } else { format!("{}.{key}", self.path) } }
    }

    /// Refuses anything but a table whose keys are all among `known`.
    pub fn allow(&self, known: &[&str]) -> Read<()> {
        let Value::Table(entries) = &self.node.value else {
            let example = known.first().map(|key| format!("{key} = …")).unwrap_or_default();
            return Err(self.expected(&format!("a table such as {{ {example} }}")));
        };
        match entries.iter().find(|(key, _)| !known.contains(&key.as_str())) {
            None => match (1..entries.len()).find(|&at| entries[..at].iter().any(|other| other.0 == entries[at].0)) {
                Some(at) => Err(self.child(&entries[at].0, &entries[at].1).error("given twice; keys ignore case")),
                None => Ok(()),
            },
            Some((key, node)) if known.is_empty() => {
                Err(self.child(excerpt(key), node).error("unknown key; this table takes none"))
            }
            Some((key, node)) => {
                let advice = home_of(key)
                    .map_or_else(|| suggestion(key, known.iter().copied()), |home| format!("it belongs {home}"));
                Err(self.child(excerpt(key), node).error(format!("unknown key; {advice}")))
            }
        }
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        let Value::Table(entries) = &self.node.value else { return None };
        entries.iter().find(|(name, _)| name == key).map(|(_, node)| self.child(key, node))
    }

    /// What `read` makes of `key`, if it is there.
    pub fn optional<T>(&self, key: &str, read: impl FnOnce(&Self) -> Read<T>) -> Read<Option<T>> {
        self.get(key).as_ref().map(read).transpose()
    }

    /// Overwrites `target` if `key` is there.
    pub fn update<T>(&self, key: &str, target: &mut T, read: impl FnOnce(&Self) -> Read<T>) -> Read<()> {
        if let Some(value) = self.optional(key, read)? {
            *target = value;
        }
        Ok(())
    }

    /// The one of `keys` that is there, if any.
    pub fn one_of(&self, keys: &[&'static str]) -> Read<Option<(&'static str, Self)>> {
        let mut present = keys.iter().filter_map(|&key| Some((key, self.get(key)?)));
        match (present.next(), present.next()) {
            (Some((first, _)), Some((second, field))) => {
                Err(field.error(format!("give `{first}` or `{second}`, not both")))
            }
            (only, _) => Ok(only),
        }
    }

    pub fn list(&self) -> Read<Vec<Self>> {
        let Value::List(items) = &self.node.value else { return Err(self.expected("a list")) };
        Ok(items.iter().enumerate().map(|(index, item)| self.child(index, item)).collect())
    }

    /// What `read` makes of each table under `key`. One table counts as a list of one.
    pub fn tables<T>(&self, key: &str, limit: usize, read: impl FnMut(&Self) -> Read<T>) -> Read<Vec<T>> {
        let Some(field) = self.get(key) else { return Ok(Vec::new()) };
        let items = if matches!(field.node.value, Value::Table(_)) { vec![field.clone()] } else { field.list()? };
        if items.len() > limit {
            return Err(field.error(format!("{} of these is over the limit of {limit}", items.len())));
        }
        items.iter().map(read).collect()
    }

    pub fn array<T, const N: usize>(&self, read: impl Fn(&Self) -> Read<T>) -> Read<[T; N]> {
        let wrong = || self.expected(&format!("a list of {N}"));
        let items = self.list().ok().filter(|items| items.len() == N).ok_or_else(wrong)?;
        items.iter().map(read).collect::<Read<Vec<T>>>()?.try_into().map_err(|_| wrong())
    }

    pub fn within(&self, low: f64, high: f64) -> Read<f64> {
        match self.node.value {
            Value::Number(number) if (low..=high).contains(&number) => Ok(number),
            Value::Number(number) => {
                let [low, high] = [low, high]
                    .map(|end| if end.fract() == 0.0 && end.abs() < 1e7 { end.to_string() } else { figure(end) });
                Err(self.error(format!("{number} is out of range: it must be from {low} to {high}")))
            }
            _ => Err(self.expected("a number")),
        }
    }

    /// Any finite number.
    pub fn number(&self) -> Read<f32> {
        match self.node.value {
            Value::Number(number) if (number as f32).is_finite() => Ok(number as f32),
            _ => Err(self.expected("a finite number")),
        }
    }

    pub fn whole(&self) -> Read<u32> {
        match self.node.value {
            Value::Number(number) if number > f64::from(u32::MAX) => {
                Err(self.error(format!("{number} is over the limit")))
            }
            Value::Number(number) if number >= 0.0 && number.fract() == 0.0 => Ok(number as u32),
            _ => Err(self.expected("a whole number, 0 or more")),
        }
    }

    pub fn coordinate(&self) -> Read<f64> {
        self.within((-LARGEST).into(), LARGEST.into())
    }

    pub fn vec3(&self) -> Read<Vec3> {
        self.array(|part| Ok(part.coordinate()? as f32)).map(Vec3::from_array)
    }

    pub fn flag(&self) -> Read<bool> {
        if let Value::Flag(flag) = self.node.value { Ok(flag) } else { Err(self.expected("true or false")) }
    }

    pub fn text(&self) -> Read<&'a str> {
        if let Value::Text(text) = &self.node.value { Ok(text) } else { Err(self.expected("text in quotes")) }
    }

    /// Text; or a whole number, which is what `--set` makes of a name such as 12.
    pub fn name(&self) -> Read<String> {
        self.text().map(Into::into).or_else(|error| self.whole().map(|number| number.to_string()).map_err(|_| error))
    }

    /// The choice that this text names.
    pub fn choice<T>(&self, choices: impl Iterator<Item = (&'static str, T)> + Clone) -> Read<T> {
        choose(self.text()?, choices).map_err(|cause| self.error(cause))
    }
}

/// Ignores case and surrounding spaces, and takes a space or an underscore for a hyphen.
pub fn choose<T>(given: &str, choices: impl Iterator<Item = (&'static str, T)> + Clone) -> Result<T, String> {
    let plain = given.trim().to_lowercase().replace([' ', '_'], "-");
    let found = choices.clone().find(|(name, _)| *name == plain).map(|(_, choice)| choice);
    found.ok_or_else(|| {
        format!("unknown name \"{}\"; {}", excerpt(given), suggestion(&plain, choices.map(|(name, _)| name)))
    })
}

/// Where a key goes that is often put in the wrong table.
fn home_of(key: &str) -> Option<&'static str> {
    Some(match key {
        "seconds" | "gravity" | "version" => "at the top, before any [table]",
        "integrator" | "rate" | "substeps" => "in [solver]",
        "wind" | "gusts" => "in [air]",
        "fabric" | "pins" | "regions" | "grain" | "grid" | "self_collision" => {
            "in a [[cloth]]; for --set, start the key with `cloth.0.`"
        }
        "stretch" | "weft" | "shear" | "bending" | "thickness" => "in a `fabric = { … }`",
        "shrink" => "in one of a cloth's `regions`",
        _ => return None,
    })
}
