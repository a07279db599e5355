//! The component that asks for cloth.

use bevy::prelude::*;

use super::{ClothForces, ClothRegion, ClothReport, Positions, Velocities};
use crate::sim::Fabric;

/// Makes an entity's mesh cloth, at the size and place that its transform or its skin gives it.
///
/// The mesh is the entity's `Mesh3d`. If it has none, the cloth is sewn from the meshes of its
/// nearest generation of descendants that has any, such as the primitives of a glTF node. Their
/// vertices, one mesh after another, are the cloth's *source vertices*.
///
/// A [`ClothShape`](super::ClothShape) on the entity takes the place of those meshes.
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
    /// Degrees by which the warp is turned, anticlockwise as seen from the front. It is scaled with the entity.
    /// A proxy, or a solidified mesh, ignores it. Changing it builds the cloth again.
    ///
    /// Unturned, the warp follows the sides of quads, or else the V of the mesh's UVs, or else the entity's Y.
    pub grain: f32,
    /// Parts that have another fabric or grain, or that shrink. Changing them builds the cloth again.
    pub regions: Vec<ClothRegion>,
    /// Where two cloths of a [`ClothGroup`](super::ClothGroup) cross, the higher is eased away from the colliders.
    ///
    /// It has nothing to do with [`ClothLayers`](super::ClothLayers), which choose the colliders that a cloth meets.
    #[reflect(default)]
    pub layer: i32,
    /// For a garment that was sewn and draped: its UVs are its flat panels, at this many metres to the unit.
    ///
    /// It then starts as its mesh is, but is at rest as its panels are. Changing it builds the cloth again.
    #[reflect(default)]
    pub uv_scale: Option<f32>,
    /// Whether it is built on Bevy's `AsyncComputeTaskPool`, so that no frame waits for it.
    ///
    /// Until then it reports `Waiting`, and its mesh is drawn as any other. It starts from that shape, with no
    /// [settling](Self::settling).
    #[reflect(default)]
    pub builds_in_background: bool,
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

    /// Sets [`Self::layer`].
    #[must_use]
    pub fn with_layer(self, layer: i32) -> Self {
        Self { layer, ..self }
    }

    /// Sets [`Self::uv_scale`].
    #[must_use]
    pub fn with_uv_scale(self, metres: f32) -> Self {
        Self { uv_scale: Some(metres), ..self }
    }

    /// Turns on [`Self::builds_in_background`].
    #[must_use]
    pub fn with_background_build(self) -> Self {
        Self { builds_in_background: true, ..self }
    }

    /// Adds to [`Self::regions`].
    #[must_use]
    pub fn with_region(mut self, region: ClothRegion) -> Self {
        self.regions.push(region);
        self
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
