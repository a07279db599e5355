//! What is done when forces are not enough: cloth that is inside, pinched, or about to pass through.

pub mod clearance;
pub mod graze;
pub mod impact_zones;
pub mod penetration;
pub mod pinch;
pub mod sides;
pub mod suspects;
pub mod tangle;
