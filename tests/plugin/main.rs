//! The plugin on a headless `App`, used as a game would use it.
#![cfg(feature = "plugin")]

#[cfg(feature = "avian")]
mod avian;
mod basics;
mod characters;
#[cfg(feature = "avian")]
mod coupling;
#[cfg(feature = "debug-plugin")]
mod debug;
mod game;
mod guest;
mod lifetimes;
mod loads;
mod meshes;
mod neighbours;
mod pins;
mod proxy;
mod regions;
mod sewing;
mod shapes;
mod skins;
mod solidified;
mod tearing;
mod wearers;
