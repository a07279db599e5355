//! Parts of a shape that are cut from another fabric, shrunk or turned.

use nalgebra::Vector3;

use super::Shape;
use crate::sim::error::{ClothError, check_range};
use crate::sim::fabric::Fabric;

/// Degrees, either way.
pub const MAX_GRAIN: f32 = 360.0;

/// How a part of a cloth differs from the rest. What is `None` stays as it was.
///
/// ```
/// use bevy_drape::sim::*;
///
/// let mut cuff = Region::default();
/// (cuff.fabric, cuff.shrink) = (Some(Fabric::RUBBER), Some([0.3, 0.0]));
/// let sleeve = Shape::grid([0.3, 0.6], [16, 31])?.with_region(cuff, |_, at| at.z > 0.25);
/// Model::new(&sleeve)?;
/// # Ok::<(), ClothError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Region {
    /// In place of the cloth's own. [`Solver::set_fabric`](crate::sim::Solver::set_fabric) does not change it.
    pub fabric: Option<Fabric>,
    /// The share of its length that it loses along the weft and along the warp, from −1 to 0.9. It keeps its mass.
    ///
    /// It shrinks over the first half second.
    pub shrink: Option<[f32; 2]>,
    /// In place of the [shape's grain](Shape::with_grain), in degrees.
    pub grain: Option<f32>,
}

/// What the regions have made of one face.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tailoring {
    /// The region whose fabric it has.
    pub fabric: Option<u32>,
    pub shrink: [f32; 2],
    pub grain: Option<f32>,
}

impl Region {
    pub(crate) fn validate(&self) -> Result<(), ClothError> {
        self.fabric.iter().try_for_each(Fabric::validate)?;
        self.shrink.into_iter().flatten().try_for_each(|share| check_range("shrink", share, -1.0, 0.9))?;
        self.grain.into_iter().try_for_each(check_grain)
    }
}

fn check_grain(degrees: f32) -> Result<(), ClothError> {
    check_range("grain", degrees, -MAX_GRAIN, MAX_GRAIN)
}

impl Shape {
    /// Applies `region` to the faces whose corners are all selected, by their index and position.
    ///
    /// Where two regions set the same thing, the later one wins.
    #[must_use]
    pub fn with_region(mut self, region: Region, mut is_selected: impl FnMut(usize, Vector3<f32>) -> bool) -> Self {
        let vertices = self.vertices.iter().enumerate().filter(|&(index, &vertex)| is_selected(index, vertex));
        let faces = self.faces_within(vertices.map(|(index, _)| index));
        self.add_region(region, &faces);
        self
    }

    /// The faces whose corners are all among `vertices`.
    pub(crate) fn faces_within(&self, vertices: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut is_selected = vec![false; self.vertices.len()];
        vertices.into_iter().for_each(|vertex| is_selected[vertex] = true);
        let is_corner_selected = |&corner: &u32| is_selected.get(corner as usize) == Some(&true);
        (0..self.faces.len()).filter(|&face| self.faces[face].corners().iter().all(is_corner_selected)).collect()
    }

    pub(crate) fn add_region(&mut self, region: Region, faces: &[usize]) {
        self.tailorings.resize(self.faces.len(), Tailoring::default());
        for &face in faces {
            let tailoring = &mut self.tailorings[face];
            tailoring.fabric = region.fabric.map(|_| self.regions.len() as u32).or(tailoring.fabric);
            tailoring.shrink = region.shrink.unwrap_or(tailoring.shrink);
            tailoring.grain = region.grain.or(tailoring.grain);
        }
        self.regions.push(region);
    }

    /// When its faces have been replaced by others, each of which is a part of one of these `sources`.
    pub(crate) fn keep_tailoring_of(&mut self, sources: &[usize]) {
        self.tailorings = sources.iter().filter_map(|&face| self.tailorings.get(face).copied()).collect();
    }

    /// The regions, if they, the grain and the scale of the UVs are within their ranges.
    pub(crate) fn checked_regions(&self) -> Result<&[Region], ClothError> {
        check_grain(self.grain)?;
        self.uv_scale.into_iter().try_for_each(|scale| check_range("uv_scale", scale, 1e-6, 1e6))?;
        self.regions.iter().try_for_each(Region::validate).map(|()| &self.regions[..])
    }

    /// With the shape's own grain, unless a region has set another.
    pub(crate) fn tailoring_of(&self, face: u32) -> Tailoring {
        let tailoring = self.tailorings.get(face as usize).copied().unwrap_or_default();
        Tailoring { grain: tailoring.grain.or(Some(self.grain)), ..tailoring }
    }
}
