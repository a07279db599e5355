//! Collision layers.

use bevy::prelude::*;

/// Which colliders a cloth meets, as bit masks. Put it on either; each must be in a layer that the other lets through.
///
/// ```
/// # use bevy_drape::prelude::*;
/// const LIMBS: u32 = 1 << 1;
/// let arm = (ClothCollider::capsule(0.05, 0.3), ClothLayers::new(LIMBS, ClothLayers::ALL_LAYERS));
/// let cape_that_meets_only_limbs = (Cloth::default(), ClothLayers::new(ClothLayers::DEFAULT_LAYER, LIMBS));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component, Default)]
pub struct ClothLayers {
    /// The layers that it is in. The default is the first.
    pub memberships: u32,
    /// The layers that it meets. The default is all of them.
    pub filters: u32,
}

impl ClothLayers {
    /// The mask of the first layer.
    pub const DEFAULT_LAYER: u32 = 1;
    /// The mask of every layer.
    pub const ALL_LAYERS: u32 = u32::MAX;
    /// In the first layer and meeting all, as everything is without this component.
    pub const DEFAULT: Self = Self::new(Self::DEFAULT_LAYER, Self::ALL_LAYERS);
    /// In every layer and meeting all.
    pub const ALL: Self = Self::new(Self::ALL_LAYERS, Self::ALL_LAYERS);
    /// In no layer and meeting none.
    pub const NONE: Self = Self::new(0, 0);

    /// In the layers `memberships`, and meeting the layers `filters`.
    pub const fn new(memberships: u32, filters: u32) -> Self {
        Self { memberships, filters }
    }

    pub(super) fn meets(self, other: Self) -> bool {
        self.memberships & other.filters != 0 && other.memberships & self.filters != 0
    }
}

impl Default for ClothLayers {
    fn default() -> Self {
        Self::DEFAULT
    }
}
