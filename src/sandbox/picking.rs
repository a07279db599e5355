//! Asks the user for a file. A desktop answers with a dialog, and a browser with its own picker.

use std::path::PathBuf;

use bevy::prelude::*;

/// What a mesh file is to become in the running scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Addition {
    Cloth,
    Collider,
}

/// Trigger this to ask for a mesh file. A [`MeshPicked`] follows, unless the user cancels.
#[derive(Event)]
pub struct MeshWanted(pub Addition);

#[derive(Event)]
pub struct MeshPicked {
    pub addition: Addition,
    pub path: PathBuf,
}
