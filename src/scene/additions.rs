//! Cloths and colliders that are added to a scene after it has been read.
