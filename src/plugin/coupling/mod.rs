//! What cloth does to the things that it touches or hangs from: the loads that a game reads, and the bodies that it moves.
//!
//! Nothing here knows of an engine. In each tick, one that is coupled does this:
//!
//! 1. It steps its bodies, with the steady part of the cloth's force on them ([`bodies::Link`] says why).
//! 2. It lists them in [`FreeBodies`], with where that step took them.
//! 3. Each island that has a collider or a pin on a body steps the body again, together with its cloth ([`exchange`]).
//! 4. The engine takes the corrected poses and velocities back.

pub mod bodies;
pub mod exchange;
pub mod loads;
pub mod systems;

pub use bodies::FreeBodies;
pub use exchange::Exchange;
pub use loads::ClothLoad;
