//! Cloth that is made from polygons, and not from a `Mesh`.

use std::sync::Arc;

use bevy::prelude::*;

use crate::sim::{ClothError, Model, Shape};

/// Gives a [`Cloth`](crate::plugin::Cloth) a [`Shape`] to be made from, in place of its entity's meshes.
///
/// A shape keeps its quads, needs no assets, and is checked at once. Its vertices are the cloth's source vertices, and
/// are in the entity's axes. Draw it with [`ClothSubmesh`](super::ClothSubmesh)s, or not at all, as on a server.
/// Changing this builds the cloth again.
///
/// The shape's own grain holds while that of the `Cloth` is 0. It has no skin, names or vertex colours; give paint
/// as [`Paint::Values`](crate::plugin::Paint::Values).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// use bevy_drape::sim::Shape;
///
/// let shape = ClothShape::new(Shape::grid([2.0, 1.0], [40, 20])?)?;
/// let banner = (Cloth::default(), shape, Pin::side(Dir3::NEG_Z));
/// # Ok::<(), bevy_drape::sim::ClothError>(())
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(opaque, Component, Clone)]
pub struct ClothShape {
    pub(crate) shape: Arc<Shape>,
    /// Built once, and shared by the cloths that neither move the shape nor alter it.
    pub(crate) model: Arc<Model>,
}

impl ClothShape {
    /// The error says why `shape` cannot be cloth. Clones share their data.
    pub fn new(shape: Shape) -> Result<Self, ClothError> {
        let shape = shape.with_seams_closed();
        Model::new(&shape).map(|model| Self::with_model(shape, Arc::new(model)))
    }

    /// Saves building `model` again. It must have been built from `shape`.
    pub(crate) fn with_model(shape: Shape, model: Arc<Model>) -> Self {
        Self { shape: Arc::new(shape), model }
    }
}

/// Only clones are equal.
impl PartialEq for ClothShape {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.model, &other.model)
    }
}
