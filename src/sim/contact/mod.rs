//! Colliders, friction and self-collision.

mod features;
mod mesh;
mod obstacle;

pub use mesh::ColliderMesh;
pub use obstacle::{ColliderShape, Obstacle, Pose};
