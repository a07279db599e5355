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
    let beside = mesh.triangles_on(first).filter(|corners| second.is_none_or(|second| corners.contains(&second)));
    beside.flatten().filter(|&&corner| corner != first && Some(corner) != second).any(rises_to)
}

/// Where there is a true hit, drops the hits on [internal](is_internal) features, and the contacts that oppose it from
/// behind their own planes. `pushes` is working memory for this many `rows`.
pub fn drop_ghosts(contacts: &mut Vec<Contact>, rows: usize, pushes: &mut Vec<Vec3a>) {
    pushes.clear();
    let is_true_hit = |it: &&Contact| it.sweep == SweepResult::Hit && !it.is_internal && it.start_gap > 0.0;
    for hit in contacts.iter().filter(is_true_hit) {
        pushes.resize(rows, Vec3a::ZERO);
        hit.terms().for_each(|(row, weight)| pushes[row] += hit.normal * weight);
    }
    let is_ghost = |contact: &Contact| {
        let push = contact.blend(|row| pushes[row]);
        let is_behind = contact.start_gap < 0.0 && contact.normal.dot(push) < -OPPOSED * push.norm();
        contact.sweep != SweepResult::Buried && (is_behind || (contact.is_internal && push != Vec3a::ZERO))
    };
    if !pushes.is_empty() {
        contacts.retain(|contact| !is_ghost(contact));
    }
}
