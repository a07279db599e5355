//! Components and systems that put [`sim`](crate::sim) in a Bevy app. The [crate's guide](crate) shows them in use.

mod approach;
#[cfg(feature = "avian")]
mod avian;
mod clock;
mod cloth;
mod collider;
#[cfg(feature = "debug-plugin")]
mod debug;
mod diagnostics;
mod forces;
mod grab;
mod islands;
mod layers;
mod mesh;
mod neighbours;
mod paint;
mod pin;
mod poses;
mod region;
mod schedule;
mod selection;
mod solids;
mod step;
mod wearer;
mod world;

use bevy::prelude::*;

pub use cloth::{Cloth, ClothBody, ClothDiverged, ClothReport, Positions, Velocities};
pub use collider::{ClothCollider, ClothLimb};
#[cfg(feature = "debug-plugin")]
pub use debug::{ClothDebugPlugin, ClothGizmos};
pub use diagnostics::ClothDiagnosticsPlugin;
pub use forces::ClothForces;
pub use grab::{ClothHit, ClothRayCast, Grab};
pub use islands::ClothGroup;
pub use layers::ClothLayers;
pub use mesh::ClothProxy;
pub use paint::Paint;
pub use pin::Pin;
pub use region::ClothRegion;
pub use schedule::{ClothPlugin, ClothSystems};
pub use selection::ClothSelection;
pub use wearer::{Backstop, ClothMotion, MaxDistance, ResetCloth, TeleportCloth};
pub use world::{ClothGravity, ClothSolver, ClothWind, DefaultClothSolver, Wind};
pub(crate) use {
    cloth::{to_vec3, to_vector, vectors},
    islands::{Membership, Simulation},
    mesh::DrawnMesh,
    pin::Anchors,
    solids::to_pose,
    step::MAX_RATE,
};

/// An entity as an error message names it.
fn label(entity: Entity, name: Option<&Name>) -> String {
    name.map_or_else(|| format!("{entity}"), |name| format!("\"{name}\" ({entity})"))
}
