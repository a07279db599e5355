//! A Markdown table.

use std::fmt;

pub struct Table(Vec<Vec<String>>);

impl Table {
    pub fn new(header: &[&str]) -> Self {
        Self(vec![header.iter().map(ToString::to_string).collect(), vec!["---".into(); header.len()]])
    }

    pub fn add(&mut self, cells: impl IntoIterator<Item = String>) {
        self.0.push(cells.into_iter().collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|row| writeln!(f, "| {} |", row.join(" | ")))
    }
}

pub fn ms(seconds: f64) -> String {
    format!("{:.*} ms", if seconds < 0.01 { 2 } else { 1 }, seconds * 1e3)
}

/// `-` if there is none, as when a peer is missing.
pub fn or_dash(value: Option<impl fmt::Display>) -> String {
    value.map_or("-".into(), |value| value.to_string())
}

pub fn ratio(value: Option<f64>) -> String {
    or_dash(value.map(|value| format!("{value:.*}×", if value < 3.0 { 2 } else { 1 })))
}
