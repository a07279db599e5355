//! Finds the parts of a surface that can hold air.

use super::{edges_of, parity};

/// Each connected part in which every edge has two triangles, wound alike. `triangles` are on this many `points`.
pub fn closed_parts(triangles: &[[u32; 3]], points: usize) -> Vec<Vec<[u32; 3]>> {
    let (mut joins, mut leaks) = (Vec::new(), vec![false; triangles.len()]);
    edges_of(triangles, points, |edge| match edge.pair() {
        Some([a, b]) => joins.push(([a, b], edge.runs_up(triangles[a]) == edge.runs_up(triangles[b]))),
        None => edge.triangles().for_each(|triangle| leaks[triangle] = true),
    });
    let mut parts = Vec::new();
    parity::for_each_piece(triangles.len(), &joins, |part| {
        let wound = |&(triangle, is_against): &(usize, bool)| {
            let [a, b, c] = triangles[triangle];
            if is_against { [a, c, b] } else { [a, b, c] }
        };
        if !part.iter().any(|&(triangle, _)| leaks[triangle]) {
            parts.push(part.iter().map(wound).collect());
        }
    });
    parts
}
