//! Ghost contacts: those that a path finds only because it goes on through a surface after its first hit.
//!
//! It then meets the next edges and vertices from the side, or from behind. Such a contact would push against the one
//! that turns the hit aside, and both would bear a great force for nothing.

use super::closest::SweepResult;
use crate::sim::contact::ColliderMesh;
use crate::sim::contact::broad_phase::pairs::Paths;
use crate::sim::contact::response::constraint::Contact;
use crate::sim::contact::tolerances::OPPOSED;
use crate::sim::linear::Vec3a;

/// A mesh rises ahead of a contact if the sine of its slope along the normal is over this.
const RISE: f32 = 0.3;

/// Whether the mesh rises along `normal` from a vertex or an edge, which is given by its `points`. Then another feature is nearer.
pub fn is_internal(mesh: &ColliderMesh, paths: Paths, mut points: impl Iterator<Item = u32>, normal: Vec3a) -> bool {
    let (Some(first), second, None) = (points.next(), points.next(), points.next()) else { return false };
    let (from, along) = (paths.of(first), second.map(|second| paths.of(second)));
    let rises_to = |&neighbour: &u32| {
        let to = paths.of(neighbour);
        [0, 1].into_iter().all(|end| {
            let (arm, edge) = (to[end] - from[end], along.map(|along| along[end] - from[end]));
            let arm = edge.map_or(arm, |edge| arm - edge * (arm.dot(edge) / edge.norm_squared()));
            normal.dot(arm) > RISE * arm.norm()
        })
    };
    let is_beside =
        |neighbour: &&u32| second.is_none_or(|second| mesh.neighbours(second).binary_search(neighbour).is_ok());
    mesh.neighbours(first).iter().filter(is_beside).any(rises_to)
}

/// Drops the contacts that start behind their own planes, and oppose a hit that does not. `pushes` is working memory for this many `rows`.
pub fn drop_far_sides(contacts: &mut Vec<Contact>, rows: usize, pushes: &mut Vec<Vec3a>) {
    pushes.clear();
    for hit in contacts.iter().filter(|contact| contact.sweep == SweepResult::Hit && contact.start_gap > 0.0) {
        pushes.resize(rows, Vec3a::ZERO);
        hit.terms().for_each(|(row, weight)| pushes[row] += hit.normal * weight);
    }
    let is_opposed = |contact: &Contact| {
        let push = contact.blend(|row| pushes[row]);
        contact.normal.dot(push) < -OPPOSED * push.norm()
    };
    if !pushes.is_empty() {
        contacts
            .retain(|contact| contact.sweep == SweepResult::Buried || contact.start_gap >= 0.0 || !is_opposed(contact));
    }
}
