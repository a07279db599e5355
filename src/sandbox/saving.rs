//! The part of saving that a desktop and a browser share.
