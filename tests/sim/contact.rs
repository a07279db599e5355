//! Colliders, friction and self-collision.

mod colliders;
mod itself;
mod moving;
mod random;
pub mod rig;
mod trial;
mod upkeep;
