//! Meshes and scene files as people really save them.
