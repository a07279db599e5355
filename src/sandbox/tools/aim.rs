//! Where a thrown ball or a new fan is aimed.

use bevy::prelude::*;

use crate::plugin::Positions;
use crate::sandbox::pointer::Hover;
use crate::sandbox::session::Session;
use crate::scene::Part;

/// In the space that is simulated.
pub struct Aim {
    /// From the eye.
    pub ray: Ray3d,
    /// How far along it the target is.
    pub distance: f32,
    /// Of the cloth.
    pub middle: Vec3,
}

impl Aim {
    /// At what the pointer is over if it `follows_pointer`, and otherwise at the cloth's middle. `None` with no cloth.
    pub fn take(world: &mut World, session: &Session, follows_pointer: bool) -> Option<Self> {
        let scene = Some(&session.scene).filter(|scene| !scene.cloths.is_empty())?;
        let eye = world.query_filtered::<&GlobalTransform, With<Camera3d>>().single(world).ok()?.translation();
        let mut cloths = world.query::<(&Part, &Positions)>();
        let (_, points) = cloths.iter(world).find(|(part, _)| part.copy == session.selected)?;
        let middle = points.iter().sum::<Vec3>() / points.len() as f32;
        let hover = world.resource::<Hover>();
        let (shown, direction) = match hover.ray.filter(|_| follows_pointer && hover.is_in_view) {
            Some(ray) => {
                let level_with_cloth = ray.get_point((middle - ray.origin).dot(*ray.direction).max(0.0));
                (hover.thing.map_or(level_with_cloth, |(_, point)| point), ray.direction)
            }
            None => {
                let shown = middle + scene.copy_offset(session.selected);
                (shown, Dir3::new(shown - eye).ok()?)
            }
        };
        // Every copy gets what was aimed at the nearest.
        let offsets = (0..scene.copies().len()).map(|copy| scene.copy_offset(copy));
        let offset = offsets.min_by(|a, b| shown.distance(middle + a).total_cmp(&shown.distance(middle + b)))?;
        let distance = (shown - eye).dot(*direction);
        let ray = Ray3d::new(shown - offset - direction * distance, direction);
        distance.is_finite().then_some(Self { ray, distance, middle })
    }

    pub fn target(&self) -> Vec3 {
        self.ray.get_point(self.distance)
    }

    /// This far short of the target, but no more than halfway to the eye.
    pub fn short_by(&self, distance: f32) -> Vec3 {
        self.ray.get_point((self.distance - distance).max(self.distance / 2.0))
    }
}
