//! Bakes, read back by other programs.
