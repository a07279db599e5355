//! Which cloth is on the wrong side of a mesh that is not solid: a body with holes, a bowl, or a room.
//!
//! Cloth may lie on either side of such a mesh. Only where it goes through the surface is one side wrong, and that is
//! the side which has less far to move.

use crate::sim::contact::ColliderMesh;
use crate::sim::linear::Vec3a;
use crate::sim::union_find::UnionFind;

/// For each of `points`, in the mesh's space, whether it should cross over. `None` if no edge goes through the mesh.
pub fn misplaced(mesh: &ColliderMesh, points: &[Vec3a], edges: &[[u32; 2]]) -> Option<Vec<bool>> {
    let is_pierced = |ends: &&[u32; 2]| mesh.is_pierced_by(ends.map(|end| points[end as usize]));
    let piercing: Vec<&[u32; 2]> = edges.iter().filter(is_pierced).collect();
    piercing.first()?;
    let is_inside: Vec<bool> = points.iter().map(|&point| mesh.encloses(point)).collect();
    let mut patches = UnionFind::new(points.len());
    for &[a, b] in edges.iter().filter(|&&[a, b]| is_inside[a as usize] == is_inside[b as usize]) {
        patches.join(a, b);
    }
    let mut distances = vec![0.0; points.len()];
    (0..).zip(points).for_each(|(row, &point)| distances[patches.root(row) as usize] += mesh.distance(point));
    let mut is_wrong = vec![false; points.len()];
    for [a, b] in piercing.into_iter().map(|ends| ends.map(|end| patches.root(end) as usize)) {
        if is_inside[a] != is_inside[b] {
            is_wrong[if distances[a] < distances[b] { a } else { b }] = true;
        }
    }
    Some((0..points.len() as u32).map(|row| is_wrong[patches.root(row) as usize]).collect())
}
