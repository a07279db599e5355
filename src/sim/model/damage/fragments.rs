//! What has become of each triangle of a damaged model, for those who hold a mesh of the whole one.

use std::collections::HashMap;

use nalgebra::Vector3;

use crate::sim::model::Model;
use crate::sim::shape::sorted;

/// A corner of a fragment.
#[derive(Clone, Copy)]
pub struct FragmentCorner {
    pub particle: u32,
    /// Its place in the whole triangle, as a weight for each corner of that.
    pub weights: Vector3<f32>,
}

pub struct Fragments<'a> {
    model: &'a Model,
    /// By particle of the whole model: whether a new particle comes from it.
    is_parent: Vec<bool>,
    /// The present triangles of each whole one that is on a parent, by its sorted particles.
    triangles: HashMap<[u32; 3], Vec<usize>>,
}

impl Model {
    pub(crate) fn fragments(&self) -> Fragments<'_> {
        let (mut is_parent, mut triangles) = (vec![false; self.rest_positions().len()], HashMap::<_, Vec<_>>::new());
        self.origins().iter().flat_map(|origin| origin.parents).for_each(|parent| is_parent[parent] = true);
        for (triangle, &whole) in self.damage.wholes.iter().enumerate() {
            if whole.iter().any(|&corner| is_parent[corner as usize]) {
                triangles.entry(sorted(whole)).or_default().push(triangle);
            }
        }
        Fragments { model: self, is_parent, triangles }
    }
}

impl Fragments<'_> {
    /// The triangles that cover the `whole` one now, wound as it is; `None` if it is far from all damage.
    ///
    /// There are none for a triangle that the repairs dropped, unless it has the corners of one that was kept.
    pub fn of(&self, whole: [u32; 3]) -> Option<Vec<[FragmentCorner; 3]>> {
        whole.iter().find(|&&corner| self.is_parent[corner as usize])?;
        let fragment = |&triangle: &usize| {
            let (own, [a, b, c]) = (self.model.damage.wholes[triangle], self.model.triangles()[triangle]);
            let is_wound_alike = (0..3).any(|first| [own[first], own[(first + 1) % 3]] == whole[..2]);
            let corners = if is_wound_alike { [a, b, c] } else { [a, c, b] };
            corners.map(|particle| FragmentCorner { particle, weights: self.weights(particle as usize, whole) })
        };
        Some(self.triangles.get(&sorted(whole)).into_iter().flatten().map(fragment).collect())
    }

    fn weights(&self, particle: usize, whole: [u32; 3]) -> Vector3<f32> {
        match self.model.origins_after(particle).first() {
            None => whole.map(|corner| f32::from(corner as usize == particle)).into(),
            Some(origin) if origin.is_copy() => self.weights(origin.parents[0], whole),
            Some(origin) => {
                let [from, to] = origin.parents.map(|parent| self.weights(parent, whole));
                from.lerp(&to, origin.share)
            }
        }
    }
}
