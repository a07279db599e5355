//! The forces of contacts.

pub mod bodies;
pub mod constraint;
pub mod fit;
pub mod impulses;
pub mod springs;
pub mod touch;
