//! Checks against finite differences.
