//! The components of a cloth entity.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use bevy::prelude::*;

use crate::sim::{Fabric, Model, StepReport, Vector3};

/// Makes an entity's `Mesh3d` cloth, at the size and place that its transform gives it.
///
/// The mesh may still be loading, and may be shared: the cloth draws its own copy. Removing this
/// component gives the entity its mesh back. [`Pin`](super::Pin)s are its children.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, Positions, Velocities, ClothReport)]
#[non_exhaustive]
pub struct Cloth {
    /// May be changed while the cloth runs.
    pub fabric: Fabric,
    /// Whether the cloth collides with itself, and by default with other cloths that turn this on.
    ///
    /// How such cloths are grouped may change. Now they are all solved together, under the solver
    /// settings of one of them, so give them the same.
    pub self_collision: bool,
}

impl Cloth {
    /// Cloth of this fabric that does not collide with itself.
    pub fn new(fabric: Fabric) -> Self {
        Self { fabric, self_collision: false }
    }

    /// Turns on [`Self::self_collision`].
    #[must_use]
    pub fn with_self_collision(self) -> Self {
        Self { self_collision: true, ..self }
    }
}

/// Each particle's position in world space, m. Empty until the cloth is built.
///
/// This is the state itself: what a system writes here is where the next step starts.
/// [`ClothBody::particle_of`] finds the particle of a mesh vertex.
#[derive(Component, Clone, Debug, Default)]
pub struct Positions(pub(crate) Vec<Vec3>);

/// Each particle's velocity in world space, m/s. See [`Positions`].
#[derive(Component, Clone, Debug, Default)]
pub struct Velocities(pub(crate) Vec<Vec3>);

/// Slices, so that the number of particles cannot be changed.
macro_rules! deref_to_slice {
    ($($component:ty),*) => {$(
        impl Deref for $component {
            type Target = [Vec3];
            fn deref(&self) -> &[Vec3] {
                &self.0
            }
        }

        impl DerefMut for $component {
            fn deref_mut(&mut self) -> &mut [Vec3] {
                &mut self.0
            }
        }
    )*};
}
deref_to_slice!(Positions, Velocities);

/// The report of the cloth's latest step. Cloths that are solved together share one.
///
/// After a step that diverged, the cloth stands still until its positions or solver settings change.
#[derive(Component, Clone, Copy, Debug, Default, Deref)]
pub struct ClothReport(pub(crate) StepReport);

/// Appears on a [`Cloth`] once it has been built from its mesh.
#[derive(Component)]
pub struct ClothBody {
    pub(crate) model: Arc<Model>,
    /// The positions before the latest steps, which took `span` seconds; drawing starts from these.
    pub(crate) previous: Vec<Vec3>,
    pub(crate) span: f64,
    /// How far the cloth's time is ahead of the fixed clock's, s. Only a cloth with its own rate leads.
    pub(crate) lead: f64,
}

impl ClothBody {
    pub(crate) fn new(model: Arc<Model>) -> Self {
        Self { model, previous: Vec::new(), span: 0.0, lead: 0.0 }
    }

    /// The index in [`Positions`] and [`Velocities`] of a vertex of the source mesh.
    pub fn particle_of(&self, vertex: usize) -> Option<usize> {
        self.model.particle_of().get(vertex).map(|&particle| particle as usize)
    }

    /// The rest shape, in world space as it was when the cloth was built.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The components of a cloth at rest in the model's shape, and moving at `velocity`.
    pub(crate) fn bundle(model: Arc<Model>, velocity: Vec3) -> (Self, Positions, Velocities) {
        let positions: Vec<Vec3> = bytemuck::cast_slice(model.rest_positions()).to_vec();
        let mut velocities = vec![Vec3::ZERO; positions.len()];
        velocities[..model.surface.used].fill(velocity);
        (Self::new(model), Positions(positions), Velocities(velocities))
    }
}

pub fn to_vector(vector: Vec3) -> Vector3<f32> {
    bytemuck::cast(vector)
}

pub fn to_vec3(vector: Vector3<f32>) -> Vec3 {
    bytemuck::cast(vector)
}

/// The same memory, as `sim` takes it.
pub fn vectors(slice: &[Vec3]) -> &[Vector3<f32>] {
    bytemuck::cast_slice(slice)
}
