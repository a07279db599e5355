//! Cloth that something carries: its skin, its pins as one rig, and how much of their motion it feels.

pub mod limits;
pub mod motion;
pub mod rig;
mod skeleton;
mod stride;

pub use limits::{Backstop, MaxDistance};
pub use motion::{ClothMotion, ResetCloth, TeleportCloth};
pub use rig::Rig;
pub use skeleton::{Joint, Skeleton, Skinning};
pub use stride::Carry;
