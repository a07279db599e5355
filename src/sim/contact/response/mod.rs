//! The forces of contacts.

pub mod constraint;
pub mod fit;
pub mod impulses;
pub mod springs;
