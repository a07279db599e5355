//! With no window.
