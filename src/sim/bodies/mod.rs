//! Rigid bodies that the cloth pushes back, through contacts and through pins.
//!
//! Each adds six unknowns to a step: its velocity `V`, linear and then angular. A point at `r` from its centre of mass
//! moves at `J V = v + ω × r`, and a force `f` there acts on it as `Jᵀ f`.
//!
//! | File | Job |
//! |---|---|
//! | [`free_body`] | What the caller gives and gets |
//! | [`rigid`] | One body during a substep |
//! | [`motion`] | All the bodies, and the pins that ride on them |
//! | [`schur`] | Their unknowns in the linear solve |

pub mod free_body;
pub mod motion;
pub mod rigid;
pub mod schur;
