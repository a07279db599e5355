//! Parts of a cloth that differ from the rest.

use bevy::prelude::*;

use super::ClothSelection;
use super::mesh::Source;
use crate::sim::{Fabric, Region, Shape};

/// The faces of a [`Cloth`](super::Cloth) whose corners are all selected, and how they differ from the rest.
///
/// What is `None` stays as it was. Where two regions set the same thing, the later one wins.
///
/// ```
/// # use bevy_drape::prelude::*;
/// let shirt = Cloth::new(Fabric::SILK)
///     .with_region(ClothRegion::new(ClothSelection::material("Collar")).with_fabric(Fabric::CANVAS))
///     .with_region(ClothRegion::new(Paint::Green).with_shrink(0.3, 0.0));
/// ```
#[derive(Clone, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[non_exhaustive]
pub struct ClothRegion {
    /// Its vertices.
    pub selection: ClothSelection,
    /// In place of the cloth's own.
    pub fabric: Option<Fabric>,
    /// The share of its length that it loses along the weft and along the warp, from −1 to 0.9. It keeps its mass.
    pub shrink: Option<[f32; 2]>,
    /// In place of the cloth's own, in degrees.
    pub grain: Option<f32>,
}

impl ClothRegion {
    /// A region that changes nothing yet.
    pub fn new(selection: impl Into<ClothSelection>) -> Self {
        Self { selection: selection.into(), fabric: None, shrink: None, grain: None }
    }

    /// Sets [`Self::fabric`].
    #[must_use]
    pub fn with_fabric(self, fabric: Fabric) -> Self {
        Self { fabric: Some(fabric), ..self }
    }

    /// Sets [`Self::shrink`].
    #[must_use]
    pub fn with_shrink(self, weft: f32, warp: f32) -> Self {
        Self { shrink: Some([weft, warp]), ..self }
    }

    /// Sets [`Self::grain`].
    #[must_use]
    pub fn with_grain(self, degrees: f32) -> Self {
        Self { grain: Some(degrees), ..self }
    }

    /// To the shape that was made from `source`.
    pub(super) fn apply(&self, shape: &mut Shape, source: &mut Source) -> Result<(), String> {
        let region = Region { fabric: self.fabric, shrink: self.shrink, grain: self.grain };
        region.validate().map_err(|error| error.to_string())?;
        let faces = shape.faces_within(self.selection.vertices(source)?);
        if faces.is_empty() {
            return Err("no face has all of its corners selected".into());
        }
        shape.add_region(region, &faces);
        Ok(())
    }
}
