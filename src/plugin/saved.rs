//! Where a new cloth's particles start: in its rest shape, or where they were saved.

use bevy::math::Affine3A;
use bevy::prelude::*;

use super::poses::{is_sound, moved};
use super::wearer::{Rig, Skeleton};
use super::{ClothBody, Positions, Velocities};

/// Where a cloth's entity, or its main joint, was when the particles were at their [`Positions`]. The plugin writes it.
///
/// Save it with them. A cloth that is spawned with both is then taken along to wherever its wearer is by that time.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component)]
pub struct ClothPlacement(pub Affine3A);

pub type Saved<'a> = (&'a Positions, &'a Velocities, Option<&'a ClothPlacement>);

/// `poses` are those of the main joint: when the rest shape was placed, and now.
pub fn starting_state(
    body: &mut ClothBody,
    (positions, velocities, placement): Saved,
    [at_rest, now]: [Affine3A; 2],
    label: &str,
) -> (Positions, Velocities, Rig) {
    let count = body.rest().len();
    let fits = |values: &[Vec3]| values.len() == count && values.iter().all(|value| value.is_finite());
    body.is_resumed = fits(positions) && (velocities.is_empty() || fits(velocities));
    if !body.is_resumed && !positions.is_empty() {
        warn!("cloth {label} starts afresh: its saved positions and velocities must each be {count} finite vectors");
    }
    let (mut x, mut v, then) = match body.is_resumed {
        true => (positions.to_vec(), velocities.to_vec(), placement.map(|it| it.0).filter(is_sound).unwrap_or(now)),
        false => (body.rest().to_vec(), Vec::new(), at_rest),
    };
    v.resize(count, Vec3::ZERO);
    let mut rig = Rig::default();
    if then != now {
        let carry = moved(&then, &now);
        x.iter_mut().for_each(|position| *position = carry.transform_point3(*position));
        v.iter_mut().for_each(|velocity| *velocity = carry.transform_vector3(*velocity));
        rig.journey.start_catching_up();
    }
    (Positions(x), Velocities(v), rig)
}

type Left<'a> = (&'a mut ClothBody, &'a Positions, &'a Rig, &'a Skeleton, &'a mut ClothPlacement);

/// Whenever the plugin has finished moving particles.
pub fn note_placements(mut cloths: Query<Left>) {
    for (mut body, positions, rig, skeleton, mut placement) in &mut cloths {
        body.landmark = positions.first().copied().unwrap_or_default();
        if let Some(frame) = rig.frames.get(skeleton.main_joint) {
            placement.set_if_neq(ClothPlacement(frame.stepped));
        }
    }
}
