//! The distances that contact works to, from near to far. Each is a share of the cloth's thickness, which is
//! the gap at which cloth rests.

/// Closer than this, there is no telling which side a feature is on.
pub const SIDELESS_GAP: f32 = 1e-4;
/// Features that come this close during a sweep have hit.
pub const HIT_GAP: f32 = 0.1;
/// A coarser mesh that stands in for a fine one passes this near to each of its points.
pub const COARSE_MESH_GAP: f32 = 0.125;
/// The closest that sound contact comes: in a pinch, after a hit is mended, and where cloth sags between its vertices.
pub const LEAST_GAP: f32 = 0.5;
/// A vertex keeps this far from a mesh's edges, so that it slides over flat seams without a bump.
pub const SEAM_GAP: f32 = 0.9;
/// A contact that was pushing is kept while its gap is under this.
pub const REACH: f32 = 1.25;

/// Under an explicit method cloth rests this much too close, where rounding cannot make its contacts flicker.
pub const RESTING_OVERLAP: f32 = 0.05;
/// A heavy load presses cloth in by this much.
pub const LOADED_OVERLAP: f32 = 0.3;
pub const MOST_OVERLAP: f32 = 1.0 - LEAST_GAP;
/// A turning obstacle may stray this far from the straight paths that are swept.
pub const ARC_GAP: f32 = 0.5 * MOST_OVERLAP;

/// Each step takes back this share of any overlap that the load does not explain. All at once would
/// throw the cloth off again, and it would shiver.
pub const RECOVERY: f32 = 0.3;
/// Cloth that starts too close, or inside, is moved out at this speed, m/s.
pub const EASING_SPEED: f32 = 0.1;

/// Normals are opposed if the cosine between them is under minus this.
pub const OPPOSED: f32 = 0.2;
