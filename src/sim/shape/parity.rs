//! Spreads a choice between two ways, such as a face's winding, from each face to its neighbours.

use crate::sim::rows::Rows;

/// Calls `visit` with each connected piece of `count` items, and whether each item goes against the piece's first.
///
/// A join is two items, and whether they go against each other. Where joins conflict, the first one reached wins.
pub fn for_each_piece(count: usize, joins: &[([usize; 2], bool)], mut visit: impl FnMut(&[(usize, bool)])) {
    let both_ways =
        joins.iter().flat_map(|&([a, b], clash)| [(a as u32, (b as u32, clash)), (b as u32, (a as u32, clash))]);
    let (joins, mut is_seen, mut piece) = (Rows::collect(count, both_ways), vec![false; count], Vec::new());
    for seed in 0..count {
        if std::mem::replace(&mut is_seen[seed], true) {
            continue;
        }
        piece.clear();
        piece.push((seed, false));
        let mut next = 0;
        while let Some(&(item, against)) = piece.get(next) {
            for &(other, clash) in joins.row(item) {
                if !std::mem::replace(&mut is_seen[other as usize], true) {
                    piece.push((other as usize, against != clash));
                }
            }
            next += 1;
        }
        visit(&piece);
    }
}
