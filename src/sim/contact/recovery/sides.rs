//! Which cloth is on the wrong side of a mesh that is not solid: a body with holes, a bowl, or a room.
//!
//! Cloth may lie on either side of such a mesh. Only where it goes through the surface is one side wrong, and that is
//! the side which has less far to move.

use super::suspects::Suspects;
use crate::sim::contact::ColliderMesh;
use crate::sim::linear::Vec3a;
use crate::sim::union_find::UnionFind;

/// For each of `points`, in the mesh's space, whether it should cross over. `None` if no suspect edge goes through the mesh.
pub fn misplaced(mesh: &ColliderMesh, points: &[Vec3a], edges: &[[u32; 2]], suspects: &Suspects) -> Option<Vec<bool>> {
    let is_pierced =
        |ends: &&[u32; 2]| suspects.includes(*ends) && mesh.is_pierced_by(ends.map(|end| points[end as usize]));
    let piercing: Vec<&[u32; 2]> = edges.iter().filter(is_pierced).collect();
    piercing.first()?;
    // Winding numbers and distances are slow to find, so each is asked for only where it can change the answer.
    let mut is_inside = vec![None; points.len()];
    let mut ask = |row: u32| *is_inside[row as usize].get_or_insert_with(|| mesh.encloses(points[row as usize]));
    let mut is_reached = vec![false; points.len()];
    piercing.iter().flat_map(|ends| **ends).for_each(|end| is_reached[end as usize] = ask(end));
    let mut has_spread = true;
    while std::mem::take(&mut has_spread) {
        for &[a, b] in edges {
            if is_reached[a as usize] != is_reached[b as usize] && ask(a) && ask(b) {
                (is_reached[a as usize], is_reached[b as usize], has_spread) = (true, true, true);
            }
        }
    }
    let (is_inside, mut patches) = (is_reached, UnionFind::new(points.len()));
    for &[a, b] in edges.iter().filter(|&&[a, b]| is_inside[a as usize] == is_inside[b as usize]) {
        patches.join(a, b);
    }
    let roots = Vec::from_iter((0..points.len() as u32).map(|row| patches.root(row) as usize));
    let mut distances = vec![0.0f32; points.len()];
    // An outside patch is the right side once its sum is over that of the deepest patch inside, so the sum stops there.
    let mut add = |row: usize, enough: f32| {
        let sum = &mut distances[roots[row]];
        *sum += if *sum > enough { 0.0 } else { mesh.distance(points[row]) };
        *sum
    };
    let deepest = (0..points.len()).filter(|&row| is_inside[row]).map(|row| add(row, f32::MAX)).fold(0.0, f32::max);
    (0..points.len()).filter(|&row| !is_inside[row]).for_each(|row| _ = add(row, deepest));
    let mut is_wrong = vec![false; points.len()];
    for [a, b] in piercing.into_iter().map(|ends| ends.map(|end| roots[end as usize])) {
        if is_inside[a] != is_inside[b] {
            is_wrong[if distances[a] < distances[b] { a } else { b }] = true;
        }
    }
    Some(roots.into_iter().map(|root| is_wrong[root]).collect())
}
