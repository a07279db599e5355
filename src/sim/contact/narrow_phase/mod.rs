//! Measures and sweeps pairs of features, and makes contacts of those that touch.

pub mod closest;
pub mod crossings;
pub mod detect;
pub mod findings;
pub mod ghosts;
pub mod sphere_limits;
