//! Gives deforming colliders their shapes, and the cloths that clips or colliders carry their poses.

use bevy::math::Affine3A;
use bevy::prelude::*;

use super::deformation::{Deformation, Moment};
use super::following::{Follower, rigid_fit};
use super::{ClothEntry, Motion, Scene, SceneClock};
use crate::plugin::{ClothCollider, ClothPose, to_vec3};
use crate::sim::ColliderMesh;

/// A collider that has a [`Deformation`].
#[derive(Component, Default)]
pub struct Deforming {
    moment: Option<Moment>,
    /// Its shape a tick ago, to be drawn in step with the cloth.
    pub earlier: Option<ColliderMesh>,
}

/// What moves a cloth's pose.
#[derive(Component)]
#[require(ClothPose)]
pub struct Carried {
    rest: Vec<Vec3>,
    /// With the placement of the cloth's mesh.
    pub clip: Option<(Deformation, Transform)>,
    /// Each with its collider.
    followers: Vec<(Entity, Follower)>,
    /// The vertices of the pins that follow no collider.
    unmoved: Vec<u32>,
}

impl Carried {
    /// `None` if nothing does. `colliders` are the entities of the scene's.
    pub fn of(cloth: &ClothEntry, scene: &Scene, colliders: &[Entity]) -> Option<Self> {
        let rest: Vec<Vec3> = cloth.mesh.shape.vertices().iter().copied().map(to_vec3).collect();
        let (mut followers, mut unmoved) = (Vec::new(), Vec::new());
        for (pin, vertices) in cloth.pins.iter().zip(&cloth.pinned) {
            // A pin on a collider with mass follows that by itself, and pulls it.
            let carries = |&index: &usize| scene.colliders.get(index).is_some_and(|entry| entry.weight.is_none());
            let Some(index) = pin.follow.map(|index| index as usize).filter(carries) else {
                unmoved.extend(vertices);
                continue;
            };
            let entry = &scene.colliders[index];
            let mesh = entry.motion.deformation.as_ref().and_then(|_| scene.mesh_at_rest(entry.collider.shape.mesh()?));
            let to_collider =
                entry.motion.at(0.0).compute_affine().inverse() * Affine3A::from_translation(cloth.path.at(0.0));
            let follower = |vertex: usize| Follower::new(vertex, to_collider.transform_point3(rest[vertex]), mesh);
            followers.extend(vertices.iter().map(|&vertex| (colliders[index], follower(vertex as usize))));
        }
        let clip = cloth.source.deformation().map(|clip| (clip, cloth.placement));
        (clip.is_some() || !followers.is_empty()).then_some(Self { rest, clip, followers, unmoved })
    }

    pub fn follows(&self, collider: Entity) -> bool {
        self.followers.iter().any(|&(leader, _)| leader == collider)
    }
}

pub fn deform_colliders(clock: Res<SceneClock>, mut colliders: Query<(&Motion, &mut ClothCollider, &mut Deforming)>) {
    for (motion, mut collider, mut state) in &mut colliders {
        let Some(deformation) = &motion.deformation else { continue };
        let moment = deformation.moment(&clock);
        state.earlier = collider.shape.mesh().filter(|_| state.moment.is_some()).cloned();
        if state.moment.replace(moment) != Some(moment)
            && let Err(error) = collider.deform(&deformation.vertices(moment))
        {
            warn_once!("{} keeps its shape at {} s: {error}", deformation.mesh.file.path.display(), clock.time);
        }
    }
}

/// With no clip of its own, a cloth's pose goes rigidly with the pins that follow colliders.
pub fn pose_cloths(
    clock: Res<SceneClock>,
    mut cloths: Query<(&Carried, &Transform, &mut ClothPose)>,
    colliders: Query<(&ClothCollider, &Transform)>,
) {
    for (Carried { rest, clip, followers, unmoved }, frame, mut pose) in &mut cloths {
        let to_cloth = frame.compute_affine().inverse();
        // One whose collider has been deleted stays where it was.
        let place = |(collider, follower): &(Entity, Follower)| match colliders.get(*collider) {
            Ok((collider, frame)) => to_cloth.transform_point3(frame.transform_point(follower.place(&collider.shape))),
            Err(_) => *pose.0.get(follower.vertex).unwrap_or(&rest[follower.vertex]),
        };
        let places: Vec<(usize, Vec3)> = followers.iter().map(|it| (it.1.vertex, place(it))).collect();
        if let Some((clip, placement)) = clip {
            pose.0 = clip.vertices(clip.moment(&clock)).into_iter().map(|at| placement.transform_point(at)).collect();
        } else {
            let carry = rigid_fit(places.iter().map(|&(vertex, place)| (rest[vertex], place)));
            pose.0 = rest.iter().map(|&at| carry.transform_point3(at)).collect();
            unmoved.iter().for_each(|&vertex| pose.0[vertex as usize] = rest[vertex as usize]);
        }
        places.into_iter().for_each(|(vertex, place)| pose.0[vertex] = place);
    }
}
