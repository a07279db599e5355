//! Shows the stitches that are still closing, and tells of those that cannot.

use bevy::prelude::*;

use super::notices::{Notices, Tone, Topic};
use crate::plugin::{ClothBody, ClothSeam, ClothSeamGap, DrawnMesh};
use crate::scene::open_seams;

const CLOSING: Color = Color::srgb(0.95, 0.95, 0.9);
const STUCK: Color = Color::srgb(1.0, 0.55, 0.3);

pub fn draw(
    mut gizmos: Gizmos,
    seams: Query<(&ClothSeam, &ChildOf, &ClothSeamGap)>,
    cloths: Query<(&ClothBody, &DrawnMesh)>,
) {
    for (seam, child_of, gap) in &seams {
        let Ok(sides) = cloths.get_many(seam.cloths(child_of)) else { continue };
        for stitch in &seam.stitches {
            let ends = [0, 1].map(|end| sides[end].1.place_of(sides[end].0.particle_of(stitch[end])?));
            if let [Some(from), Some(to)] = ends
                && from != to
            {
                gizmos.line(from, to, if gap.is_stuck { STUCK } else { CLOSING });
            }
        }
    }
}

/// Whenever the number of stuck seams changes.
pub fn announce(world: &mut World, mut known: Local<usize>) {
    let open = open_seams(world);
    if std::mem::replace(&mut *known, open.len()) != open.len() {
        let mut notices = world.resource_mut::<Notices>();
        let Some(widest) = open.first() else { return notices.withdraw(Topic::Seams) };
        let more = if open.len() > 1 { format!(", and {} more are open", open.len() - 1) } else { String::new() };
        notices.post(Topic::Seams, Tone::Warning, "Open seam", format!("{}{more}", widest.message));
    }
}
