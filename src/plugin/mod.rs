//! Components and systems that put [`sim`](crate::sim) in a Bevy app. The [crate's guide](crate) shows them in use.

#[cfg(feature = "avian")]
mod avian;
mod blade;
mod body;
mod character;
mod clock;
mod cloth;
mod collider;
mod convert;
mod coupling;
#[cfg(feature = "debug-plugin")]
mod debug;
mod diagnostics;
mod fan;
mod forces;
mod grab;
mod island;
mod layers;
mod lod;
mod mesh;
mod moment;
mod origin;
mod oscillator;
mod paint;
mod particles;
mod pin;
mod poses;
mod pressure;
mod region;
mod saved;
mod schedule;
mod seam;
mod selection;
mod snapshot;
mod solids;
mod tearing;
mod wearer;
mod world;

use bevy::prelude::*;

#[cfg(feature = "avian")]
pub use avian::bodies::ClothCoupling;
pub use blade::{ClothBlade, ClothCut};
pub use body::{ClothBody, ClothReport, Positions, Velocities};
pub use character::{ClothFit, ClothWearer};
pub use cloth::{Cloth, ClothDiverged};
pub use collider::{ClothCollider, ClothLimb};
pub use coupling::ClothLoad;
#[cfg(feature = "debug-plugin")]
pub use debug::{ClothDebugPlugin, ClothGizmos};
pub use diagnostics::ClothDiagnosticsPlugin;
pub use fan::ClothFan;
pub use forces::ClothForces;
pub use grab::{ClothHit, ClothRayCast, Grab};
pub use island::{ClothDetail, ClothGroup};
pub use layers::ClothLayers;
pub use lod::{ClothBudget, ClothLod, ClothViewer};
pub use mesh::{ClothProxy, ClothShape, ClothSubmesh};
pub use origin::ClothOriginShift;
pub use paint::Paint;
pub use particles::ClothParticles;
pub use pin::Pin;
pub use pressure::ClothPressure;
pub use region::ClothRegion;
pub use saved::ClothPlacement;
pub use schedule::{ClothPlugin, ClothSystems};
pub use seam::{ClothSeam, ClothSeamGap};
pub use selection::ClothSelection;
pub use snapshot::{ClothSnapshot, ClothSnapshotError};
pub use tearing::ClothTorn;
pub use wearer::{Backstop, ClothMotion, ClothPose, ClothPull, MaxDistance, ResetCloth, TeleportCloth};
pub use world::{ClothGravity, ClothSolver, ClothWind, DefaultClothSolver, Wind};
pub(crate) use {
    convert::{to_pose, to_vec3, to_vector, vectors},
    grab::Handful,
    island::{Membership, Simulation, step::MAX_RATE},
    mesh::DrawnMesh,
    moment::ClothMoment,
    oscillator::spawn_oscillator,
    pin::Anchors,
    schedule::{restart_sweeps, skip_sweeps},
    wearer::{Rig, skinned},
};

/// An entity as an error message names it.
fn label(entity: Entity, name: Option<&Name>) -> String {
    name.map_or_else(|| format!("{entity}"), |name| format!("\"{name}\" ({entity})"))
}
