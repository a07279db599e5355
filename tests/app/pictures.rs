//! Pictures rendered without a window.
