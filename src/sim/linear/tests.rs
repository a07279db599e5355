//! Checks against a direct solve.
