//! Cloth that something carries: its skin, its pins as one rig, and how much of their motion it feels.

pub mod frozen;
mod journey;
pub mod limits;
pub mod motion;
pub mod pose;
mod rig;
pub mod rigging;
mod skeleton;
mod stride;

pub use journey::ClothMotion;
pub use limits::{Backstop, ClothPull, MaxDistance};
pub use motion::{ResetCloth, TeleportCloth};
pub use pose::ClothPose;
pub use rig::Rig;
pub use skeleton::{Joint, Skeleton, Skinning, skinned};
pub use stride::Carry;
