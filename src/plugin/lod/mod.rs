//! Level of detail: which cloths are simulated, and how often. Each tick goes through these stages:
//!
//! 1. [`assessment`] says what each island deserves, by its distance and by whether it is seen.
//! 2. [`budget`] lowers that for the farthest, until all fit.
//! 3. [`pacing`] gives each island its pace, and spreads the long steps over the ticks.

pub mod assessment;
pub mod budget;
pub mod pacing;
mod settings;
pub mod visibility;

pub use assessment::Assessment;
pub use budget::ClothBudget;
pub use settings::{ClothLod, ClothViewer};
