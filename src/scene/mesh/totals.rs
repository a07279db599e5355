//! Counts by key, in a file's own order.

use std::collections::HashMap;
use std::hash::Hash;

/// The sum for each key, in order of first appearance.
pub fn totals<K: Copy + Eq + Hash>(counts: impl Iterator<Item = (K, usize)>) -> Vec<(K, usize)> {
    let (mut places, mut totals) = (HashMap::new(), Vec::<(K, usize)>::new());
    for (key, count) in counts {
        let place = *places.entry(key).or_insert_with(|| {
            totals.push((key, 0));
            totals.len() - 1
        });
        totals[place].1 = totals[place].1.saturating_add(count);
    }
    totals
}
