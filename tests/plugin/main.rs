//! The plugin on a headless `App`, used as a game would use it.
#![cfg(feature = "plugin")]

#[cfg(feature = "avian")]
mod avian;
mod background;
mod basics;
mod characters;
#[cfg(feature = "avian")]
mod coupling;
mod crowds;
#[cfg(feature = "debug-plugin")]
mod debug;
mod fans;
mod game;
mod guest;
mod lifetimes;
mod loads;
mod meshes;
mod neighbours;
mod pins;
mod proxy;
mod regions;
mod runner;
mod saving;
mod sewing;
mod shapes;
mod skins;
mod snapshots;
mod solidified;
mod tearing;
mod travel;
mod wearers;
