//! Random damage to a file: to its bytes, its words and lines, or its JSON.

use proptest::prelude::Rng;
use proptest::test_runner::TestRng;
use serde_json::{Value, json};

const NUMBERS: [&str; 22] = [
    "0",
    "1",
    "2",
    "3",
    "-1",
    "-0",
    "7",
    "0.5",
    "1e-7",
    "1e-30",
    "1e-45",
    "99999",
    "1e6",
    "-1e6",
    "1e39",
    "4294967295",
    "4294967296",
    "9223372036854775807",
    "-9223372036854775808",
    "nan",
    "inf",
    "0,5",
];
const MARKS: [&str; 26] = [
    "\n", "\r", "\\", "\\\n", " ", "\t", "#", "/", "\"", "'", "[", "]", "{", "}", "[]", "{}", "=", ",", ".", "-", "%",
    "é", "布", "\u{FEFF}", "\0", "\u{A0}",
];

pub struct Mutator(pub TestRng);

impl Mutator {
    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count.max(1))
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }

    /// A few edits, most of which leave a text readable enough to get past its parser.
    pub fn text(&mut self, original: &[u8]) -> Vec<u8> {
        let mut bytes = original.to_vec();
        for _ in 0..=self.below(3) {
            let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
            let (at, from) = (self.below(bytes.len()), self.below(original.len()));
            let digit = bytes[at..].iter().position(u8::is_ascii_digit).map_or(at, |ahead| at + ahead);
            let (range, new): (_, &[u8]) = match self.below(16) {
                0..6 => (around(&bytes, digit, is_word), self.pick(&NUMBERS).as_bytes()),
                6..8 => (around(&bytes, at, is_word), &original[around(original, from, is_word)]),
                8..10 => (
                    around(&bytes, at, |byte| *byte != b'\n'),
                    &original[around(original, from, |byte| *byte != b'\n')],
                ),
                10 => (around(&bytes, at, |byte| *byte != b'\n'), &[]),
                11..13 => (at..at, self.pick(&MARKS).as_bytes()),
                13 => (at..(at + self.below(9)).min(bytes.len()), &[]),
                14 => (at..(at + 1).min(bytes.len()), &[self.0.random()]),
                _ => (at..bytes.len(), &[]),
            };
            bytes.splice(range, new.iter().copied());
        }
        match self.below(40) {
            0 => {
                String::from_utf8_lossy(&bytes).encode_utf16().flat_map(u16::to_le_bytes).skip(self.below(2)).collect()
            }
            _ => bytes,
        }
    }

    /// Overwrites a few bytes, and keeps the length.
    pub fn binary(&mut self, bytes: &mut [u8]) {
        for _ in 0..=self.below(3) {
            let words =
                [0, 1, 11, 255, u32::MAX, f32::NAN.to_bits(), f32::MAX.to_bits(), 9e5f32.to_bits(), self.0.random()];
            let (at, word) = (self.below(bytes.len()) & !3, self.pick(&words).to_le_bytes());
            bytes[at..].iter_mut().zip(word).for_each(|(byte, new)| *byte = new);
        }
    }

    /// Replaces, removes or repeats one value, most often a leaf.
    pub fn json(&mut self, value: &mut Value) {
        let descends = self.below(12) > 0;
        let place = self.below(value.as_array().map(Vec::len).or(value.as_object().map(|map| map.len())).unwrap_or(0));
        match value {
            Value::Array(items) if !items.is_empty() && descends => self.json(&mut items[place]),
            Value::Array(items) if !items.is_empty() && self.0.random() => items.push(items[place].clone()),
            Value::Array(items) if !items.is_empty() => _ = items.remove(place),
            Value::Object(map) if !map.is_empty() => {
                let key = map.keys().nth(place).unwrap().clone();
                if descends { self.json(&mut map[&key]) } else { _ = map.remove(&key) }
            }
            Value::Number(_) if descends => {
                let odd = [
                    json!(5120 + self.below(7)),
                    json!(u32::MAX),
                    json!(u64::MAX),
                    json!(1e38),
                    json!(-1),
                    json!(2000),
                ];
                *value = if self.0.random() { self.below(12).into() } else { self.pick(&odd).clone() };
            }
            _ => {
                let odd = [
                    json!(null),
                    json!(""),
                    json!("SCALAR"),
                    json!("VEC4"),
                    json!("MAT4"),
                    json!("data:é,%"),
                    json!([]),
                    json!({}),
                ];
                *value = self.pick(&odd).clone();
            }
        }
    }
}

/// The run of bytes about `at` that pass `test`.
fn around(bytes: &[u8], at: usize, test: impl Fn(&u8) -> bool) -> std::ops::Range<usize> {
    at - bytes[..at].iter().rev().take_while(|byte| test(byte)).count()
        ..at + bytes[at..].iter().take_while(|byte| test(byte)).count()
}
