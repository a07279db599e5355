//! In the real window.
