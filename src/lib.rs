//! Mass-spring cloth for Bevy.
#![forbid(unsafe_code)]
#![deny(missing_docs)]
// Some of `sim` and `plugin` is there for the sandbox alone.
#![cfg_attr(not(feature = "sandbox"), allow(dead_code, unused_imports))]

pub mod sim;
