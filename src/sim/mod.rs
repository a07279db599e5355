//! The physics, with no Bevy, files or printing. Units are SI.
//!
//! A [`Shape`] becomes a [`Model`]; a [`Solver`] steps it, made of a [`Fabric`], in its
//! [`Surroundings`]. You own the positions and velocities.
//!
//! ```
//! use bevy_drape::sim::*;
//!
//! let model = Model::new(&Shape::grid([1.0, 1.0], [16, 16])?)?;
//! let mut positions = model.rest_positions().to_vec();
//! let mut velocities = vec![Vector3::zeros(); positions.len()];
//! let mut surroundings = Surroundings::default();
//! surroundings.pins = [0, 15].map(|corner| Target::new(corner, positions[corner])).to_vec();
//!
//! let mut solver = Solver::new(model, Fabric::COTTON)?;
//! let settings = SolverSettings::default();
//! for _ in 0..60 {
//!     let report = solver.step(&mut positions, &mut velocities, 1.0 / 60.0, &settings, &surroundings)?;
//!     assert!(report.mean_stretch < 0.005);
//! }
//! assert!(positions[255].y < -0.5);
//! # Ok::<(), ClothError>(())
//! ```

mod bodies;
mod contact;
mod elements;
mod error;
mod fabric;
mod fan;
mod forces;
mod inflation;
mod inspect;
mod integrators;
mod layout;
mod linear;
pub(crate) mod model;
mod oscillator;
mod pin_loads;
mod report;
pub(crate) mod rows;
mod seams;
mod settings;
pub(crate) mod shape;
mod sleep;
mod solver;
mod surroundings;
mod system;
#[cfg(test)]
mod testing;
pub(crate) mod threads;
pub(crate) mod union_find;

pub use bodies::free_body::{FreeBody, Reaction};
pub use contact::{ColliderMesh, ColliderShape, Obstacle, Pose};
pub use error::ClothError;
pub use fabric::Fabric;
pub use fan::Fan;
pub use inflation::Pressure;
pub use integrators::stability::FastestMode;
pub use model::{Blade, Model, ParticleOrigin};
pub use nalgebra::{UnitQuaternion, Vector3};
pub use oscillator::Oscillator;
pub use report::{Outcome, PhaseTimes, StepReport};
pub use settings::{Integrator, MAX_SUBSTEPS, Preconditioner, SolverSettings, Substeps};
pub use shape::{MAX_PARTICLES, Region, Repairs, Shape};
pub use solver::{Seam, SeamGap, Solver, Tear};
pub use surroundings::{Air, Surroundings, Target};
pub use threads::set_thread_pool;
pub(crate) use {
    contact::{Side, SphereLimit},
    error::check_range,
    integrators::{USUAL_STRETCH_GOAL, stability::growth},
    solver::progress::Progress,
};
