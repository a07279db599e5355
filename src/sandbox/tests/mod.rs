//! The whole sandbox, panel included, with no renderer and no display.

mod bodies;
mod files;
mod pins;
mod rig;
mod soak;
mod viewer;
mod worn;
