//! From an entity's meshes to a cloth, and from its particles back to the meshes.

pub mod building;
pub mod cloning;
mod deformation;
pub mod drawing;
mod embedding;
mod hierarchy;
mod order;
mod proxy;
mod shape;
mod source;
mod submesh;
mod torn;

pub use deformation::Deformation;
pub use drawing::DrawnMesh;
pub use embedding::Embedding;
pub use proxy::ClothProxy;
pub use shape::ClothShape;
pub use source::{Part, Source, read_triangles};
pub use submesh::ClothSubmesh;
