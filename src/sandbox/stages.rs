//! The stages of a frame, which the parts of the viewer put their systems in.

use bevy::prelude::*;

/// In `Update`, in this order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    /// Finds what is under the pointer.
    Pointing,
    /// The handles of the selected cloth or collider have the first claim on a drag.
    Arranging,
    /// The other tools, and the keys.
    Handling,
    /// Makes the world match the session.
    Applying,
    /// Follows what the scene is doing.
    Watching,
    /// Gives the scene's entities their looks, and puts those in place.
    Dressing,
}
