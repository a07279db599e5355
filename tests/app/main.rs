//! The built binary, from outside.
#![cfg(feature = "sandbox")]

mod bad_input;
mod commands;
mod folder;
mod hard_steps;
mod inputs;
mod materials;
mod outputs;
mod pictures;
mod round_trip;
mod window;
mod window_driver;
mod worn;
