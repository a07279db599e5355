//! From an entity's meshes to a cloth, and from its particles back to the meshes.

pub mod building;
mod deformation;
pub mod drawing;
mod embedding;
mod hierarchy;
mod proxy;
mod shape;
mod sheet;
mod source;

pub use deformation::Deformation;
pub use drawing::DrawnMesh;
pub use embedding::Embedding;
pub use proxy::ClothProxy;
pub use shape::ClothShape;
pub use sheet::ClothSheet;
pub use source::{Part, Source, read_triangles};
