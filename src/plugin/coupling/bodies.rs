//! The rigid bodies that cloth may push in this tick.

use bevy::ecs::entity::EntityHashMap;
use bevy::math::Isometry3d;
use bevy::prelude::*;

use crate::plugin::{to_vec3, to_vector};
use crate::sim::{FreeBody, UnitQuaternion};

/// A linear part and an angular one, about the centre of mass.
pub type SpatialVector = [Vec3; 2];

/// By the body's entity.
#[derive(Resource, Clone, Default, Deref, DerefMut)]
pub struct FreeBodies(EntityHashMap<Coupled>);

#[derive(Clone)]
pub struct Coupled {
    /// Its mass, inertia, locked axes and spin. `None` unless it is free in this tick, as one that sleeps is not.
    pub free: Option<FreeBody>,
    /// Its centre of mass and its axes: before the engine's step, after it, and after the cloths that have stepped since.
    pub before: Isometry3d,
    pub uncorrected: Isometry3d,
    pub after: Isometry3d,
    /// What those cloths have added to its velocity.
    pub velocity_change: SpatialVector,
    pub links: Vec<Link>,
    /// The whole of the cloth's force and torque on it in this tick.
    pub load: SpatialVector,
    /// That load while it was last awake, smoothed.
    #[cfg(feature = "avian")]
    pub usual_load: SpatialVector,
}

/// What one island remembers of a body.
///
/// The engine is given the island's steady force ahead of its step, and the island takes that back as it solves for the
/// true one. So a load that lasts is borne by the engine's own contacts and joints, and a body at rest has no velocity.
#[derive(Clone, Copy)]
pub struct Link {
    /// The entity that holds the island's simulation.
    pub island: Entity,
    /// Where its latest step left the body, unless the body has been put elsewhere since.
    pub known: Option<Isometry3d>,
    /// N and N·m
    pub steady: SpatialVector,
    /// The impulse that the engine has been given since that step.
    pub advanced: SpatialVector,
    /// Whether the island has the body in this tick.
    pub is_kept: bool,
}

pub fn add([a, b]: SpatialVector, [c, d]: SpatialVector, factor: f32) -> SpatialVector {
    [a + c * factor, b + d * factor]
}

pub fn to_rotation(rotation: Quat) -> UnitQuaternion<f32> {
    UnitQuaternion::new_normalize(rotation.to_array().into())
}

pub fn to_quat(rotation: UnitQuaternion<f32>) -> Quat {
    Quat::from_array(rotation.coords.into())
}

pub fn placement_of(body: &FreeBody) -> Isometry3d {
    Isometry3d::new(to_vec3(body.position), to_quat(body.rotation))
}

/// About the world's axes.
pub fn inertia_of(body: &FreeBody, rotation: Quat) -> Mat3 {
    let axes = Mat3::from_quat(rotation);
    axes * Mat3::from_cols_array_2d(&body.inertia) * axes.transpose()
}

/// The change of velocity that an `impulse` gives a body with this `rotation`.
pub fn response(body: &FreeBody, rotation: Quat, impulse: SpatialVector) -> SpatialVector {
    let [slides, turns] =
        [0, 3].map(|first| Vec3::from_array([0, 1, 2].map(|axis| f32::from(!body.locked[first + axis]))));
    // As a share of the mean moment, since the determinant of a small body's tensor is below the range of f32.
    let (inertia, free) = (inertia_of(body, rotation), Mat3::from_diagonal(turns));
    let scale = inertia.diagonal().element_sum().recip();
    let inverse = (free * inertia * free * scale + Mat3::from_diagonal(1.0 - turns)).inverse() * scale;
    [impulse[0] * slides / body.mass, inverse * (impulse[1] * turns) * turns]
}

impl FreeBodies {
    /// The body that `entity` is, or is a descendant of.
    pub fn body_of(&self, parents: &Query<&ChildOf>, entity: Entity) -> Option<Entity> {
        std::iter::once(entity).chain(parents.iter_ancestors(entity)).find(|entity| self.contains_key(entity))
    }
}

impl Coupled {
    pub fn at(placement: Isometry3d) -> Self {
        Self {
            free: None,
            before: placement,
            uncorrected: placement,
            after: placement,
            velocity_change: default(),
            links: Vec::new(),
            load: default(),
            #[cfg(feature = "avian")]
            usual_load: default(),
        }
    }

    pub fn shift(&mut self, offset: Vec3A) {
        let known = self.links.iter_mut().filter_map(|link| link.known.as_mut());
        for placement in [&mut self.before, &mut self.uncorrected, &mut self.after].into_iter().chain(known) {
            placement.translation += offset;
        }
    }

    /// Takes what is on the body from where the engine left it to where the cloth has.
    pub fn correction(&self) -> Option<Isometry3d> {
        (self.free.is_some() && self.after != self.uncorrected).then(|| self.after * self.uncorrected.inverse())
    }

    /// The body at `start`, with the steady velocities that take it to where it is to be after `seconds`.
    pub fn at_start(&self, start: Isometry3d, seconds: f32) -> Option<FreeBody> {
        let mut body = self.free?;
        // The poses alone cannot tell a spin of over half a turn from a slower one.
        let spin = to_vec3(body.angular_velocity) + self.velocity_change[1];
        let rest = self.after.rotation * (Quat::from_scaled_axis(spin * seconds) * start.rotation).inverse();
        let rest = if rest.w < 0.0 { -rest } else { rest }.normalize();
        body.angular_velocity = to_vector(spin + rest.to_scaled_axis() / seconds);
        body.velocity = to_vector(Vec3::from(self.after.translation - start.translation) / seconds);
        (body.position, body.rotation) = (to_vector(start.translation.into()), to_rotation(start.rotation));
        Some(body)
    }

    /// After a tick of this length: takes back what was advanced for islands that no longer have the body.
    pub fn drop_stale_links(&mut self, seconds: f32) {
        for link in self.links.extract_if(.., |link| !link.is_kept) {
            if let Some(body) = &self.free {
                let [linear, angular] = response(body, self.after.rotation, link.advanced);
                self.velocity_change = add(self.velocity_change, [linear, angular], -1.0);
                self.after.translation -= Vec3A::from(linear * seconds);
                self.after.rotation = (Quat::from_scaled_axis(angular * -seconds) * self.after.rotation).normalize();
            }
        }
    }
}
