//! Solid things that cloth rests on.

use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;

use super::{Simulation, label, to_vector};
use crate::sim::{ColliderShape, Obstacle, Pose, UnitQuaternion};

/// Makes an entity solid to every cloth. It moves, turns and scales with the entity's transform.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
#[non_exhaustive]
pub struct ClothCollider {
    /// In the entity's own frame.
    pub shape: ColliderShape,
    /// Coulomb coefficient against cloth.
    pub friction: f32,
}

impl ClothCollider {
    /// This shape, with a friction of 0.5.
    pub fn new(shape: ColliderShape) -> Self {
        Self { shape, friction: Obstacle::USUAL_FRICTION }
    }

    /// Sets [`Self::friction`].
    #[must_use]
    pub fn with_friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }
}

/// Lists each collider where it is now. The step finds where it came from.
pub fn gather(
    mut simulations: Query<&mut Simulation>,
    colliders: Query<(Entity, Ref<ClothCollider>, Option<&Name>)>,
    transforms: TransformHelper,
    mut obstacles: Local<Vec<Obstacle>>,
) {
    obstacles.clear();
    for (entity, collider, name) in &colliders {
        let frame = transforms.compute_global_transform(entity).unwrap_or_default();
        // Scaling to nothing is a usual way to hide a thing.
        if !frame.affine().matrix3.determinant().is_normal() {
            continue;
        }
        let (scale, rotation, position) = frame.to_scale_rotation_translation();
        let pose =
            Pose::new(to_vector(position), UnitQuaternion::new_normalize(rotation.to_array().into()), to_vector(scale));
        let obstacle =
            Obstacle { friction: collider.friction, ..Obstacle::new(entity.to_bits(), collider.shape.clone(), pose) };
        match obstacle.validate() {
            Ok(()) => obstacles.push(obstacle),
            Err(error) if collider.is_changed() => error!("collider {} is left out: {error}", label(entity, name)),
            Err(_) => {}
        }
    }
    obstacles.sort_unstable_by_key(|obstacle| std::cmp::Reverse(obstacle.id));
    for mut simulation in &mut simulations {
        simulation.goal.obstacles.clone_from(&obstacles);
    }
}
