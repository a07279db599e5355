//! What a game asks of the level of detail.

use bevy::prelude::*;

use super::visibility::IsHidden;
use crate::plugin::ClothDetail;
use crate::sim::{ClothError, check_range};

/// Level of detail: lets a cloth be simulated less often when it is far away, and not at all when it is farther still
/// or hidden. A [`ClothBudget`](super::ClothBudget) may lower it further.
///
/// The cloth's [`ClothDetail`] says what has been chosen. A frozen cloth goes along with its wearer, and comes back from
/// the shape and the speed that it was last seen in. Cloths that are solved together get the most that any of them needs.
///
/// ```
/// # use bevy_drape::prelude::*;
/// let flag = (Cloth::default(), ClothLod::new(30.0, 100.0));
/// let skirt = (Cloth::default(), ClothLod::default().with_skin_blend(0.5));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
#[require(ClothDetail, IsHidden)]
#[non_exhaustive]
pub struct ClothLod {
    /// Beyond this from the nearest [`ClothViewer`], it is [reduced](ClothDetail::Reduced), m. The default is 10.
    pub reduce_distance: f32,
    /// Beyond this it is [frozen](ClothDetail::Frozen), m. The default is 25.
    pub freeze_distance: f32,
    /// How many steps a reduced cloth takes as one, from 1 to 8. The default is 2.
    pub reduced_interval: u32,
    /// Whether it is frozen while no camera sees it or its shadow. The default is true.
    pub freezes_when_hidden: bool,
    /// The seconds in which a frozen cloth takes the shape that it would have if it were not cloth.
    ///
    /// With `None`, the default, it keeps the shape that it was frozen in. So does one that is loose, torn or sewn.
    pub skin_blend_time: Option<f32>,
    /// The most that it may have, for a game that has rules of its own.
    pub limit: ClothDetail,
}

impl ClothLod {
    /// With these two distances, m. Either may be infinite.
    pub fn new(reduce_distance: f32, freeze_distance: f32) -> Self {
        Self {
            reduce_distance,
            freeze_distance,
            reduced_interval: 2,
            freezes_when_hidden: true,
            skin_blend_time: None,
            limit: ClothDetail::Full,
        }
    }

    /// Sets [`Self::skin_blend_time`].
    #[must_use]
    pub fn with_skin_blend(self, seconds: f32) -> Self {
        Self { skin_blend_time: Some(seconds), ..self }
    }

    pub(super) fn validate(&self) -> Result<(), ClothError> {
        check_range("reduce_distance", self.reduce_distance, 0.0, f32::INFINITY)?;
        check_range("freeze_distance", self.freeze_distance, 0.0, f32::INFINITY)?;
        check_range("reduced_interval", self.reduced_interval as f32, 1.0, 8.0)?;
        check_range("skin_blend_time", self.skin_blend_time.unwrap_or(0.0), 0.0, f32::INFINITY)
    }

    /// What its distance and visibility call for.
    pub(super) fn detail_at(&self, distance: f32, is_hidden: bool) -> ClothDetail {
        if distance > self.freeze_distance || (is_hidden && self.freezes_when_hidden) {
            ClothDetail::Frozen
        } else if distance > self.reduce_distance {
            ClothDetail::Reduced
        } else {
            ClothDetail::Full
        }
    }
}

impl Default for ClothLod {
    fn default() -> Self {
        Self::new(10.0, 25.0)
    }
}

/// A place that a [`ClothLod`] measures its distances from, such as a player on a server.
///
/// If no entity has this, the active 3D cameras are the viewers. With none of those either, all cloth is near.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
#[require(Transform)]
pub struct ClothViewer;
