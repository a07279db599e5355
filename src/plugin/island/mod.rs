//! An island is the cloths that one solver steps together: a single cloth, or several that may touch.

pub mod grouping;
mod inputs;
pub mod neighbours;
mod pace;
mod simulation;
pub mod step;

pub use grouping::{PreparedSolver, SoundFabric};
pub use neighbours::ClothGroup;
pub use pace::ClothDetail;
use pace::Pace;
pub use simulation::{Membership, Simulation};
