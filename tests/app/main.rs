//! The built binary, from outside.
#![cfg(feature = "sandbox")]

mod bad_input;
mod commands;
mod folder;
mod outputs;
mod window;
mod window_driver;
