//! How large a scene is, which is known before its cloths are built.

use super::{ClothSource, Scene};

pub struct Outline<'a> {
    /// Its `cloths` may not be built yet, so use `sources`.
    pub scene: &'a Scene,
    /// What each cloth is made from.
    pub sources: Vec<&'a ClothSource>,
}

/// A check that may refuse a scene before it is built, such as one whose output would be too large.
pub type Admit<'a, E> = &'a dyn Fn(&Outline) -> Result<(), E>;

impl Outline<'_> {
    /// Summed over every cloth in every copy.
    pub fn vertex_count(&self) -> u64 {
        self.scene.copies().len() as u64 * self.sources.iter().map(|source| source.vertex_count()).sum::<u64>()
    }
}

impl Scene {
    pub fn outline(&self) -> Outline<'_> {
        Outline { scene: self, sources: self.cloths.iter().map(|cloth| &cloth.source).collect() }
    }
}
