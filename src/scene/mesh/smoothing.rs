//! Which edges of a collider's mesh are shaded smoothly.
//!
//! A file's normals are only compared with each other. Those that are drawn are computed from the faces, so they are
//! right however the mesh was skinned, morphed, mirrored or turned.

use std::collections::HashMap;

use bevy::math::Vec3;

use crate::plugin::to_vec3;
use crate::sim::shape::Surface;

/// The corners that meet at a point share one normal if they have the same group.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum SmoothingGroup {
    /// Shares with no other corner.
    #[default]
    Flat,
    /// An OBJ's `s` statement.
    Numbered(u16),
    /// The file's normal, rounded.
    Normal([i8; 3]),
}

/// For each face, the group of each corner. Faces past the end are flat.
#[derive(Default)]
pub struct Smoothing(pub(super) Vec<[SmoothingGroup; 4]>);

impl SmoothingGroup {
    pub fn of_normal(normal: Vec3) -> Self {
        let round = |part: f32| (part * f32::from(i8::MAX)).round() as i8;
        normal.try_normalize().map_or(Self::Flat, |unit| Self::Normal(unit.to_array().map(round)))
    }
}

impl Smoothing {
    /// A unit normal for each corner of each triangle of `surface`, which is the mesh's own.
    pub fn normals(&self, surface: &Surface) -> Vec<Vec3> {
        let corners = surface.triangles.iter().zip(&surface.sources).flat_map(|(&points, &(face, places))| {
            let [a, b, c] = points.map(|point| to_vec3(surface.points[point as usize]));
            let groups = self.0.get(face as usize).copied().unwrap_or_default();
            [0, 1, 2].map(|corner| ((points[corner], groups[usize::from(places[corner])]), (b - a).cross(c - a)))
        });
        let mut sums = HashMap::<_, Vec3>::new();
        for (key, area) in corners.clone().filter(|&((_, group), _)| group != SmoothingGroup::Flat) {
            *sums.entry(key).or_default() += area;
        }
        corners.map(|(key, own)| sums.get(&key).unwrap_or(&own).normalize_or(Vec3::Y)).collect()
    }
}
