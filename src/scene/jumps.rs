//! Takes cloth along when a body's clip loops, and the body jumps back to where it started.

use bevy::math::Affine3A;
use bevy::prelude::*;

use super::posing::Carried;
use super::{Motion, SceneClock};
use crate::plugin::{ClothCollider, ClothPose, Positions, Rig, Velocities, restart_sweeps, to_vector};
use crate::sim::ColliderMesh;

/// Cloth that is this near a body is worn by it, m.
const WORN_WITHIN: f32 = 0.05;

/// A collider that is about to jump.
struct Jump {
    collider: Entity,
    /// Its shape before the jump, and the way from the world to the axes of that.
    mesh: ColliderMesh,
    to_mesh: Affine3A,
    /// In the world.
    motion: Affine3A,
}

impl Jump {
    fn wears(&self, cloth: &[Vec3]) -> bool {
        let reach = WORN_WITHIN * self.to_mesh.matrix3.x_axis.length();
        cloth.iter().any(|&point| self.mesh.distance(to_vector(self.to_mesh.transform_point3(point)).into()) < reach)
    }
}

/// A clip that travels jumps back as it loops. Before that tick, the body and its clothes are put where they must come from.
pub fn carry_over_jumps(world: &mut World) {
    if world.resource::<Time>().delta().is_zero() {
        return;
    }
    let now = *world.resource::<SceneClock>();
    let next = now.advanced(world.resource::<Time<Fixed>>().timestep().as_secs_f64());
    let mut jumps = Vec::new();
    for (entity, motion, frame, mut collider) in
        world.query::<(Entity, &Motion, &Transform, &mut ClothCollider)>().iter_mut(world)
    {
        if let Some((deformation, mesh)) = motion.deformation.as_ref().zip(collider.shape.mesh().cloned())
            && let Some(jump) = deformation.jump(&now, &next)
            && let vertices = deformation.vertices(deformation.moment(&now))
            && collider.deform(&Vec::from_iter(vertices.into_iter().map(|at| jump.transform_point3(at)))).is_ok()
        {
            let (frame, to_mesh) = (frame.compute_affine(), frame.compute_affine().inverse());
            jumps.push(Jump { collider: entity, mesh, to_mesh, motion: frame * jump * to_mesh });
        }
    }

    let mut has_jumped = !jumps.is_empty();
    let mut cloths =
        world.query::<(Option<(&Carried, &mut ClothPose)>, &Rig, &Transform, &mut Positions, &mut Velocities)>();
    for (carried, rig, frame, mut positions, mut velocities) in cloths.iter_mut(world) {
        let (frame, wearer) = (frame.compute_affine(), || jumps.iter().find(|jump| jump.wears(&positions)));
        let motion = match carried.as_ref().map(|(carried, _)| carried) {
            Some(Carried { clip: Some((clip, placement)), .. }) => clip.jump(&now, &next).map(|own| {
                let frame = frame * placement.compute_affine();
                wearer().map_or(frame * own * frame.inverse(), |jump| jump.motion)
            }),
            Some(carried) => jumps.iter().find(|jump| carried.follows(jump.collider)).map(|jump| jump.motion),
            None if rig.is_attached => None,
            None => wearer().map(|jump| jump.motion),
        };
        let Some(motion) = motion else { continue };
        positions.iter_mut().for_each(|position| *position = motion.transform_point3(*position));
        velocities.iter_mut().for_each(|velocity| *velocity = motion.transform_vector3(*velocity));
        if let Some((_, mut pose)) = carried {
            let motion = frame.inverse() * motion * frame;
            pose.0.iter_mut().for_each(|vertex| *vertex = motion.transform_point3(*vertex));
        }
        has_jumped = true;
    }
    if has_jumped {
        restart_sweeps(world);
    }
}
