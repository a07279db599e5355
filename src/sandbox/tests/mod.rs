//! The whole sandbox, panel included, with no renderer and no display.

mod arranging;
mod bodies;
mod files;
mod looks;
mod moments;
mod pins;
mod rig;
mod soak;
mod tools;
mod tour;
mod viewer;
mod worn;
