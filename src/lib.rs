//! Mass-spring cloth for Bevy, integrated implicitly so that stiff cloth needs one step a frame.
//!
//! | Feature | Brings |
//! |---|---|
//! | none | [`sim`]: the physics, with no Bevy |
//! | `plugin` | `plugin`: components and systems, with no renderer, window or panel |
//! | `debug-plugin` | gizmos that show what the solver sees |
//! | `avian` (default) | avian's colliders push cloth, and cloth can push its bodies back |
//! | `sandbox` (default) | the `drape` binary |
//!
//! A game turns the defaults off and takes `plugin`. A flag is then:
//!
//! ```
//! # #[cfg(feature = "plugin")] {
//! use bevy::prelude::*;
//! use bevy_drape::prelude::*;
//!
//! fn hoist(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>) {
//!     commands.insert_resource(Wind::new(Vec3::X * 6.0).with_gusts(0.3));
//!     commands.spawn((
//!         Mesh3d(meshes.add(Plane3d::new(Vec3::Z, Vec2::new(0.75, 0.5)).mesh().subdivisions(40))),
//!         Cloth::new(Fabric::COTTON),
//!         children![Pin::side(Dir3::NEG_X)],
//!     ));
//! }
//!
//! App::new().add_plugins(ClothPlugin::default()).add_systems(Startup, hoist);
//! # }
//! ```
//!
//! | To | See, in `plugin` |
//! |---|---|
//! | Make cloth of a mesh or a glTF node | `Cloth`, `ClothProxy` |
//! | Make cloth of polygons, with no mesh asset | `ClothShape`, `ClothSubmesh` |
//! | Give a part another fabric, or make it gather | `ClothRegion`, `ClothSelection` |
//! | Hold it | `Pin`, `Paint`, `Grab`, `ClothRayCast` |
//! | Dress a character | `ClothWearer`, `ClothPull`, `ClothPose`, `MaxDistance`, `Backstop`, `ClothMotion`, `TeleportCloth`, `ResetCloth` |
//! | Make it touch things | `ClothCollider`, `ClothLayers`, `ClothGroup` |
//! | Make it push back, or read its forces | `ClothCoupling`, `ClothLoad`, `ClothParticles` |
//! | Blow or push it | `Wind`, `ClothWind`, `ClothFan`, `ClothForces`, `Positions`, `Velocities` |
//! | Sew or inflate it | `ClothSeam`, `ClothSeamGap`, `ClothPressure` |
//! | Tear or cut it | `Fabric::strength`, `ClothBlade`, `ClothCut`, `ClothTorn` |
//! | Choose how and when it is solved | `ClothSolver`, `ClothPlugin`, `ClothSystems` |
//! | Afford a crowd | `ClothLod`, `ClothBudget`, `ClothViewer`, `Cloth::builds_in_background` |
//! | Save, rewind or travel far | `ClothPlacement`, `ClothSnapshot`, `ClothOriginShift` |
//! | See how it is doing | `ClothReport`, `ClothDiverged`, `ClothDebugPlugin`, `ClothDiagnosticsPlugin` |
//!
//! The guide in `docs/plugin.md` goes through these, and answers questions by symptom.
#![forbid(unsafe_code)]
#![deny(missing_docs)]
// The lower layers hold some items that only the `drape` binary uses.
#![cfg_attr(not(feature = "sandbox"), allow(dead_code, unused_imports))]

#[cfg(feature = "plugin")]
pub mod plugin;
pub mod sim;

#[cfg(feature = "sandbox")]
mod cli;
#[cfg(feature = "sandbox")]
mod export;
#[cfg(feature = "viewer")]
mod methods;
#[cfg(feature = "viewer")]
mod sandbox;
#[cfg(feature = "viewer")]
mod scene;
#[cfg(feature = "viewer")]
mod units;

/// The entry point of the `drape` binary, and no part of the library's interface.
#[cfg(feature = "sandbox")]
#[doc(hidden)]
pub use cli::main as drape_main;

/// The entry point of the web page, and no part of the library's interface.
#[cfg(feature = "web")]
#[doc(hidden)]
pub use sandbox::web::browser::main as drape_web_main;

/// What a game needs. [`sim::Substeps`] is left out, because avian's prelude has that name.
pub mod prelude {
    #[cfg(feature = "plugin")]
    pub use crate::plugin::*;
    pub use crate::sim::{ColliderShape, Fabric, Integrator, Outcome, Preconditioner, SolverSettings};
}
