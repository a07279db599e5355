//! What can touch: the cloth's surface, and the obstacles.

pub mod body;
pub mod features;
pub mod mesh;
pub mod obstacle;
pub mod solid;
pub mod surface;
