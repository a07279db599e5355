//! From an entity's meshes to a cloth, and from its particles back to the meshes.

pub mod building;
mod deformation;
pub mod drawing;
mod interpolation;
mod proxy;
mod source;

pub use drawing::DrawnMesh;
pub use proxy::ClothProxy;
pub use source::{Part, Source, read_triangles};
