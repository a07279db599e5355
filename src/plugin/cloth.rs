//! The components of a cloth entity.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use bevy::prelude::*;

use super::wearer::Rig;
use super::{ClothForces, ClothRegion};
use crate::sim::{ClothError, Fabric, Model, Outcome, StepReport, Vector3};

/// Makes an entity's mesh cloth, at the size and place that its transform or its skin gives it.
///
/// The mesh is the entity's `Mesh3d`. If it has none, the cloth is sewn from the meshes of its
/// nearest generation of descendants that has any, such as the primitives of a glTF node. Their
/// vertices, one mesh after another, are the cloth's *source vertices*.
///
/// A mesh may still be loading, and may be shared: the cloth draws its own copy. Removing this
/// component gives the meshes back. [`Pin`](super::Pin)s are its children.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// fn dress(mut commands: Commands, cape_node: Entity) {
///     let cape = Cloth::new(Fabric::WOOL).with_settling(1.0);
///     commands.entity(cape_node).insert(cape).with_child(Pin::band(Dir3::Y, 0.1));
/// }
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
#[require(Transform, Positions, Velocities, ClothReport, ClothForces)]
#[non_exhaustive]
pub struct Cloth {
    /// May be changed while the cloth runs.
    pub fabric: Fabric,
    /// Whether the cloth collides with itself, and with the others of its [`ClothGroup`](super::ClothGroup).
    pub self_collision: bool,
    /// Seconds that are simulated before the cloth is first drawn, and after a [reset](super::ResetCloth); at most 60.
    ///
    /// Their steps are all taken in one frame.
    pub settling: f32,
    /// Degrees by which the warp is turned, anticlockwise as seen from the front. Changing it builds the cloth again.
    ///
    /// Unturned, the warp follows the sides of quads, or else the V of the mesh's UVs, or else the entity's Y.
    pub grain: f32,
    /// Parts that have another fabric or grain, or that shrink. Changing them builds the cloth again.
    pub regions: Vec<ClothRegion>,
}

impl Cloth {
    /// Cloth of this fabric that does not collide with itself.
    pub fn new(fabric: Fabric) -> Self {
        Self { fabric, ..default() }
    }

    /// Turns on [`Self::self_collision`].
    #[must_use]
    pub fn with_self_collision(self) -> Self {
        Self { self_collision: true, ..self }
    }

    /// Sets [`Self::settling`].
    #[must_use]
    pub fn with_settling(self, seconds: f32) -> Self {
        Self { settling: seconds, ..self }
    }

    /// Sets [`Self::grain`].
    #[must_use]
    pub fn with_grain(self, degrees: f32) -> Self {
        Self { grain: degrees, ..self }
    }

    /// Adds to [`Self::regions`].
    #[must_use]
    pub fn with_region(mut self, region: ClothRegion) -> Self {
        self.regions.push(region);
        self
    }
}

/// Each particle's position in world space, m. Empty until the cloth is built.
///
/// This is the state itself: what a system writes here is where the next step starts.
/// [`ClothBody::particle_of`] finds the particle of a source vertex.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
pub struct Positions(pub(crate) Vec<Vec3>);

/// Each particle's velocity in world space, m/s. See [`Positions`].
#[derive(Component, Clone, Debug, Default, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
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
#[derive(Component, Clone, Copy, Debug, Deref, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
pub struct ClothReport(pub(crate) StepReport);

impl Default for ClothReport {
    fn default() -> Self {
        Self(StepReport { outcome: Outcome::Waiting, ..default() })
    }
}

/// A cloth's step has diverged. It stands still until it is reset, or its positions or solver settings change.
///
/// It is both triggered on the cloth and written as a message.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// App::new().add_observer(|diverged: On<ClothDiverged>, mut commands: Commands| {
///     commands.entity(diverged.entity).insert(ResetCloth);
/// });
/// ```
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[type_path = "bevy_drape"]
#[non_exhaustive]
pub struct ClothDiverged {
    /// The entity with the [`Cloth`].
    pub entity: Entity,
}

/// Appears on a [`Cloth`] once it has been built from its mesh.
#[derive(Component)]
#[require(Rig)]
pub struct ClothBody {
    pub(crate) model: Arc<Model>,
    /// The particle of each source vertex, and a source vertex for each particle.
    pub(crate) particles: Vec<u32>,
    pub(crate) vertices: Vec<u32>,
    /// The positions before the latest steps, which took `span` seconds; drawing starts from these.
    pub(crate) previous: Vec<Vec3>,
    pub(crate) span: f64,
    /// How far the cloth's time is ahead of the fixed clock's, s. Only a cloth with its own rate leads.
    pub(crate) lead: f64,
}

impl ClothBody {
    pub(crate) fn new(model: Arc<Model>) -> Self {
        let (particles, vertices) = (model.particle_of().to_vec(), model.surface.first_vertices());
        Self { model, particles, vertices, previous: Vec::new(), span: 0.0, lead: 0.0 }
    }

    /// The index in [`Positions`] and [`Velocities`] of a source vertex. With a proxy, it is the nearest particle.
    pub fn particle_of(&self, vertex: usize) -> Option<usize> {
        self.particles.get(vertex).map(|&particle| particle as usize)
    }

    /// A source vertex at a particle, or with a proxy the nearest.
    pub fn vertex_of(&self, particle: usize) -> Option<usize> {
        self.vertices.get(particle).map(|&vertex| vertex as usize)
    }

    /// The rest shape of what is simulated, in world space as it was when the cloth was built.
    pub fn model(&self) -> &Model {
        &self.model
    }

    pub(crate) fn find_particle(&self, vertex: usize) -> Result<usize, ClothError> {
        self.particle_of(vertex).ok_or(ClothError::NoSuchVertex { index: vertex, count: self.particles.len() })
    }

    pub(crate) fn rest(&self) -> &[Vec3] {
        bytemuck::cast_slice(self.model.rest_positions())
    }

    /// The components of a cloth at rest in the model's shape, and moving at `velocity`.
    pub(crate) fn with_state(self, velocity: Vec3) -> (Self, Positions, Velocities) {
        let (positions, mut velocities) = (self.rest().to_vec(), vec![Vec3::ZERO; self.rest().len()]);
        velocities[..self.model.surface.used].fill(velocity);
        (self, Positions(positions), Velocities(velocities))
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
