//! Colliders, friction and self-collision.

mod colliders;
mod deforming;
pub mod field;
mod hard_steps;
mod itself;
mod moving;
mod random;
pub mod rig;
mod storm;
mod trial;
mod untangling;
mod upkeep;
