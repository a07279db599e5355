//! Gives a document's values to serde, and puts each error at the value that caused it.

use std::cell::RefCell;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, Expected, IntoDeserializer, Visitor};

use super::table::is_group;
use super::{homes_of, list_limit, shorthand};
use crate::scene::InputError;
use crate::scene::document::{Node, Value};
use crate::scene::field::{Field, Read};
use crate::scene::text::{excerpt, listed, suggestion};

pub fn deserialize<T: DeserializeOwned>(field: &Field) -> Read<T> {
    T::deserialize(Reader::new(field.clone()))
}

/// Such an error has no place yet. It is given one by the list or the table that holds the value.
impl de::Error for InputError {
    fn custom<T: std::fmt::Display>(cause: T) -> Self {
        Self::new("", cause)
    }
}

struct Reader<'a> {
    field: Field<'a>,
    /// When a group of keys is read: the keys of its table, to which it adds its own.
    table_keys: Option<&'a RefCell<Vec<&'static str>>>,
}

impl<'a> Reader<'a> {
    fn new(field: Field<'a>) -> Self {
        Self { field, table_keys: None }
    }

    fn visit_items<'de, V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let mut current = self.field.clone();
        let items = self.field.items().inspect(|item| current = item.clone()).map(Reader::new);
        visitor.visit_seq(SeqDeserializer::new(items)).map_err(|error| current.place(error))
    }
}

impl<'de> IntoDeserializer<'de, InputError> for Reader<'_> {
    type Deserializer = Self;
    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = InputError;

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u64 char str bytes byte_buf unit unit_struct tuple map enum identifier ignored_any
    }

    /// The schema uses none of the types that come here.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        Err(self.field.expected(&visitor as &dyn Expected))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_some(self)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let &Value::Flag(flag) = self.field.value() else { return Err(self.field.expected("true or false")) };
        visitor.visit_bool(flag)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let Value::Text(text) = self.field.value() else { return Err(self.field.expected("text in quotes")) };
        visitor.visit_str(text)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let &Value::Number(number) = self.field.value() else { return Err(self.field.expected("a number")) };
        visitor.visit_f64(number)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match *self.field.value() {
            Value::Number(number) if (number as f32).is_finite() => visitor.visit_f32(number as f32),
            _ => Err(self.field.expected("a finite number")),
        }
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match *self.field.value() {
            Value::Number(n) if n > f64::from(u32::MAX) => Err(self.field.error(format!("{n} is over the limit"))),
            Value::Number(n) if n >= 0.0 && n.fract() == 0.0 => visitor.visit_u32(n as u32),
            _ => Err(self.field.expected("a whole number, 0 or more")),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &str, visitor: V) -> Read<V::Value> {
        match (name, self.field.value()) {
            ("Word", Value::Number(number)) => visitor.visit_newtype_struct(number.to_string().into_deserializer()),
            ("Word", Value::Flag(_) | Value::List(_) | Value::Table(_)) => {
                Err(self.field.expected("a name or a number"))
            }
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match (self.field.value(), list_limit(self.field.key())) {
            (Value::List(items), Some(limit)) if items.len() > limit => {
                Err(self.field.error(format!("{} of these is over the limit of {limit}", items.len())))
            }
            (Value::List(_), _) | (Value::Table(_), Some(_)) => self.visit_items(visitor),
            _ => Err(self.field.expected("a list")),
        }
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, length: usize, visitor: V) -> Read<V::Value> {
        let hint = match self.field.value() {
            Value::List(items) if items.len() == length => return self.visit_items(visitor),
            Value::List(items) if has_decimal_commas(items, length) => {
                " (if these are decimals, write them with a point, not a comma)"
            }
            _ => "",
        };
        let error = self.field.expected(format!("a list of {length}, {}", &visitor as &dyn Expected));
        Err(InputError { cause: error.cause + hint, ..error })
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, keys: &'static [&str], visitor: V) -> Read<V::Value> {
        let only_key = shorthand(self.field.key(), self.field.value());
        let own_keys = RefCell::default();
        let known = self.table_keys.unwrap_or(&own_keys);
        known.borrow_mut().extend(keys.iter().copied().filter(|key| !is_group(key)));
        let entry = |&key: &&'static str| match key {
            _ if is_group(key) => Some((key, Reader { field: self.field.clone(), table_keys: Some(known) })),
            _ if only_key == Some(key) => Some((key, Reader::new(self.field.clone()))),
            _ => Some((key, Reader::new(self.field.get(key)?))),
        };
        let mut current = self.field.clone();
        let entries = keys.iter().filter_map(entry).inspect(|(_, reader)| current = reader.field.clone());
        let table = visitor.visit_map(MapDeserializer::new(entries)).map_err(|error| current.place(error))?;
        if self.table_keys.is_none() && only_key.is_none() {
            check_keys(&self.field, &known.borrow())?;
        }
        Ok(table)
    }
}

/// Whether decimal commas explain why a list is longer than `length`, as in `[0,5, 1, 0]`.
///
/// In a list with no spaces every comma looks decimal, so they are then blamed for only one item too many.
fn has_decimal_commas(items: &[Node], length: usize) -> bool {
    let commas = items.iter().filter(|item| item.origin.has_decimal_comma()).count();
    commas > 0 && (items.len() == length + commas || items.len() == length + 1)
}

/// Refuses anything but a table whose keys are all `known`, and given once.
fn check_keys(table: &Field, known: &[&str]) -> Read<()> {
    let Value::Table(entries) = table.value() else {
        let example = known.first().map(|key| format!("{key} = …")).unwrap_or_default();
        return Err(table.expected(format!("a table such as {{ {example} }}")));
    };
    for (index, (key, node)) in entries.iter().enumerate() {
        let names = known.iter().copied();
        let cause = match key.as_str() {
            key if entries[..index].iter().any(|other| other.0 == key) => "given twice; keys ignore case".into(),
            key if known.contains(&key) => continue,
            _ if known.is_empty() => "unknown key; this table takes none".into(),
            key => match &homes_of(key)[..] {
                [] => format!("unknown key; {}", suggestion(key, names)),
                homes => format!("unknown key; it belongs {}. This table takes: {}", homes.join(" or "), listed(names)),
            },
        };
        return Err(table.child(excerpt(key), node).error(cause));
    }
    Ok(())
}
