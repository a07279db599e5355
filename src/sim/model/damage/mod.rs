//! Tears and cuts. They add particles and divide triangles, and never move or remove any cloth.
//!
//! [`rip`] and [`cut`] choose the edges that part, [`editor`] parts them, and [`fragments`] tells a renderer or a
//! file what has become of each triangle.

mod cut;
mod editor;
mod fragments;
mod rip;

use std::ops::{Add, Mul, Sub};

use super::Model;
pub use cut::Blade;
pub(crate) use editor::Edit;
pub(crate) use fragments::FragmentCorner;

/// Where a particle that a tear or a cut has added came from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "plugin", derive(bevy::reflect::Reflect), type_path = "bevy_drape")]
#[non_exhaustive]
pub struct ParticleOrigin {
    /// Two earlier particles. They are one and the same if this is a copy, on the other lip of a slit.
    pub parents: [usize; 2],
    /// How far it is along the edge from the first to the second, from 0 to 1.
    pub share: f32,
}

impl ParticleOrigin {
    /// Its value of something that the earlier particles have, such as a position.
    pub fn value<T>(&self, values: &[T]) -> T
    where
        T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
    {
        let [from, to] = self.parents.map(|parent| values[parent]);
        from + (to - from) * self.share
    }

    pub(crate) fn is_copy(&self) -> bool {
        self.parents[0] == self.parents[1]
    }

    fn nearest_parent(&self) -> usize {
        self.parents[usize::from(self.share > 0.5)]
    }
}

/// What has been done to a model. All of it is empty for one that is whole.
#[derive(Clone, Debug, Default)]
pub struct Damage {
    /// Of the last particles.
    origins: Vec<ParticleOrigin>,
    /// For each triangle, the particles of the uncut one that it is a part of.
    wholes: Vec<[u32; 3]>,
    /// Particles that a blade has reached but not yet parted. Its next stroke goes on from them.
    nicks: Vec<u32>,
    /// Edges that a blade has gone along, but that both of their ends still hold shut.
    slits: Vec<[u32; 2]>,
}

impl Model {
    /// Of the particles that tears and cuts have added, which are the last ones.
    pub fn origins(&self) -> &[ParticleOrigin] {
        &self.damage.origins
    }

    /// How many particles it had when it was whole.
    pub(crate) fn whole_count(&self) -> usize {
        self.surface.points.len() - self.origins().len()
    }

    /// The origins of the particles after the first `count`.
    pub(crate) fn origins_after(&self, count: usize) -> &[ParticleOrigin] {
        count.checked_sub(self.whole_count()).and_then(|known| self.origins().get(known..)).unwrap_or_default()
    }

    /// Brings values by particle, from before some tear or cut, up to date.
    pub(crate) fn extend<T>(&self, values: &mut Vec<T>)
    where
        T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
    {
        self.origins_after(values.len()).iter().for_each(|origin| values.push(origin.value(values)));
    }

    /// The particle of the whole model that this one is, or is nearest to.
    pub(crate) fn ancestor(&self, particle: usize) -> usize {
        self.origins_after(particle).first().map_or(particle, |origin| self.ancestor(origin.nearest_parent()))
    }

    /// [`Self::extend`] for values that cannot be mixed.
    pub(crate) fn extend_by_nearest<T: Copy>(&self, values: &mut Vec<T>) {
        self.origins_after(values.len()).iter().for_each(|origin| values.push(values[origin.nearest_parent()]));
    }

    /// For each particle, the first of those that are at its place in the material.
    pub(crate) fn first_twins(&self) -> Vec<usize> {
        let mut twins = Vec::from_iter(0..self.whole_count());
        for origin in self.origins() {
            twins.push(if origin.is_copy() { twins[origin.parents[0]] } else { twins.len() });
        }
        twins
    }
}
