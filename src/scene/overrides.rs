//! Applies `--set KEY=VALUE` to a document.

use toml::de::DeValue;

use super::InputError;
use super::document::{Node, Origin, Value};
use super::schema::{alternatives, list_limit, shorthand};

/// The most parts in a key.
const MAX_DEPTH: usize = 10;

impl Node {
    /// Each override is `KEY=VALUE`, with the argument that gave it.
    pub fn with(mut self, overrides: &[(String, String)]) -> Result<Self, InputError> {
        overrides.iter().try_for_each(|(assignment, argument)| self.set(assignment, argument)).map(|()| self)
    }

    /// Applies `KEY=VALUE`. The value is TOML, or else plain text. `argument` names it in messages.
    fn set(&mut self, assignment: &str, argument: &str) -> Result<(), InputError> {
        let origin = Origin::Argument(argument.into());
        let fail = |cause: String| InputError::new(argument, cause);
        let (path, text) =
            assignment.split_once('=').ok_or_else(|| fail("expected KEY=VALUE, such as solver.rate=120".into()))?;
        let empty_table = || Node { value: Value::Table(Vec::new()), origin: origin.clone() };
        let (mut node, mut parent) = (self, "");
        let path = path.trim().to_lowercase();
        if path.split('.').nth(MAX_DEPTH).is_some() {
            return Err(fail(format!("no key has more than {MAX_DEPTH} parts")));
        }
        let mut keys = path.split('.').peekable();
        while let Some(key) = keys.next() {
            let index = key.parse::<usize>().ok();
            if let Some(only_key) = shorthand(parent, &node.value) {
                node.value = Value::Table(vec![(only_key.into(), node.clone())]);
            }
            if let (Some(_), Value::Table(entries)) = (index, &node.value) {
                if entries.is_empty() {
                    node.value = Value::List(Vec::new());
                } else if list_limit(parent).is_some() {
                    // One table counts as a list of one.
                    node.value = Value::List(vec![node.clone()]);
                }
            }
            node = match &mut node.value {
                Value::List(items) => {
                    let count = items.len();
                    // A whole entry may be added at the end. One key of it may not, since that is likely a wrong index.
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
                    // A new source, shape or selector replaces the old one.
                    let alternatives = alternatives(parent);
                    if keys.peek().is_none() && alternatives.contains(&key) {
                        entries.retain(|(name, _)| !alternatives.contains(&name.as_str()));
                    }
                    let place = entries.iter().position(|(name, _)| name == key).unwrap_or(entries.len());
                    entries.resize_with(entries.len().max(place + 1), || (key.into(), empty_table()));
                    &mut entries[place].1
                }
                _ => return Err(fail(format!("`{parent}` is a single value, and has no `{key}`"))),
            };
            parent = key;
        }
        *node = match DeValue::parse(text.trim()) {
            Ok(value) => Node::from_toml(&value, &|_| origin.clone()),
            // A number such as .5 is not TOML, but is usual on a command line.
            Err(_) => match text.parse().ok().filter(|_| text.trim_start_matches('-').starts_with('.')) {
                Some(number) => Node { value: Value::Number(number), origin },
                None => Node { value: Value::Text(text.into()), origin },
            },
        };
        Ok(())
    }
}
