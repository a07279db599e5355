//! The built binary, from outside.
#![cfg(feature = "sandbox")]

mod bad_input;
mod clips;
mod commands;
mod dressed_game;
mod folder;
mod hard_steps;
mod inputs;
mod layers;
mod loops;
mod materials;
mod outputs;
mod pictures;
mod round_trip;
mod sewing;
mod subdivision;
mod tearing;
mod weight;
mod window;
mod window_driver;
mod worn;
