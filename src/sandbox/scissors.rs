//! While the scissors are in hand, a drag cuts all the cloth under the pointer.

use std::time::Duration;

use bevy::prelude::*;

use super::pointer::{Hand, Hover};
use super::session::{Session, Tool};
use crate::plugin::ClothBlade;
use crate::scene::{self, SceneEntity};

/// The blade along the pointer's ray, for the copy that is drawn this far from where it is simulated.
#[derive(Component)]
#[require(SceneEntity)]
pub struct Scissors(Vec3);

pub fn cut(
    mut commands: Commands,
    (mut hand, hover, session): (ResMut<Hand>, Res<Hover>, Res<Session>),
    buttons: Res<ButtonInput<MouseButton>>,
    mut blades: Query<(Entity, &Scissors, &mut ClothBlade)>,
) {
    let (scene, (low, high)) = (&session.scene, session.scene.bounds());
    let along = |ray: Ray3d, offset: Vec3| {
        // Past any place that the cloth may have fallen to.
        let length = 10.0 * (ray.origin.distance(low) + low.distance(high));
        ClothBlade::new(ray.origin - offset, ray.get_point(length) - offset)
    };
    let starts =
        session.tool == Tool::Cut && hover.is_in_view && buttons.just_pressed(MouseButton::Left) && blades.is_empty();
    if !starts && blades.is_empty() {
        return hand.stroke.clear();
    }
    if let Some(ray) = hover.ray {
        blades.iter_mut().for_each(|(_, Scissors(offset), mut blade)| *blade = along(ray, *offset));
        for offset in (0..scene.copies().len()).filter(|_| starts).map(|copy| scene.copy_offset(copy)) {
            commands.spawn((Scissors(offset), along(ray, offset)));
        }
        hand.stroke.push(ray.get_point(ray.origin.distance(low.midpoint(high))));
    }
    // No tick need come between two frames, and both ends of a stroke must count.
    let goes_on = session.tool == Tool::Cut && buttons.pressed(MouseButton::Left);
    let ends = !(starts || goes_on);
    if starts || ends || session.is_paused {
        commands.queue(|world: &mut World| scene::tick(world, Duration::ZERO));
    }
    blades.iter().filter(|_| ends).for_each(|(entity, ..)| commands.entity(entity).try_despawn());
}
