//! A triangle mesh made ready to collide with.

use std::fmt;
use std::sync::Arc;

use nalgebra::Vector3;
use parry3d::bounding_volume::Aabb;
use parry3d::math::Vector;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use super::features::Features;
use crate::sim::error::ClothError;
use crate::sim::shape::{Shape, Surface};

/// The triangles of a collider and their search tree. Clones share them, and only clones are equal.
#[derive(Clone)]
pub struct ColliderMesh(Arc<Data>);

struct Data {
    points: Vec<Vector3<f32>>,
    features: Features,
    tree: Bvh,
}

impl ColliderMesh {
    /// Welds the seams of `shape` and drops its collapsed faces. It may be open or closed, and wound either way.
    pub fn new(shape: &Shape) -> Result<Self, ClothError> {
        let Surface { mut points, used, triangles, .. } = Surface::new(shape)?;
        points.truncate(used);
        let corner = |index: u32| Vector::from_array(points[index as usize].into());
        let boxes: Vec<Aabb> = triangles.iter().map(|triangle| Aabb::from_points(triangle.map(corner))).collect();
        let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes);
        Ok(Self(Arc::new(Data { features: Features::new(triangles, used), points, tree })))
    }

    pub(crate) fn points(&self) -> &[Vector3<f32>] {
        &self.0.points
    }

    pub(crate) fn triangles(&self) -> &[[u32; 3]] {
        &self.0.features.triangles
    }
}

impl PartialEq for ColliderMesh {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for ColliderMesh {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("ColliderMesh").field("triangles", &self.triangles().len()).finish_non_exhaustive()
    }
}
