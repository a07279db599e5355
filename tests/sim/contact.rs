//! Colliders, friction and self-collision.

mod colliders;
#[allow(dead_code)]
pub mod field;
mod itself;
mod moving;
mod random;
pub mod rig;
mod trial;
mod upkeep;
