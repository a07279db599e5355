//! Finds the pairs of features that are near enough to touch, by their boxes.

pub mod bounds;
pub mod boxes;
pub mod candidates;
pub mod feature_pair;
pub mod pairs;
mod search;
pub mod sieve;
pub mod tree;
