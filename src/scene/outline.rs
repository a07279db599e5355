//! How large a scene is, which is known before its cloths are built.

use super::{ClothSource, Scene};

pub struct Outline<'a> {
    /// It may have no `cloths` yet.
    pub scene: &'a Scene,
    /// What each cloth is made from.
    pub sources: Vec<&'a ClothSource>,
}

/// May refuse a scene before it is built.
pub type Admit<'a, E> = &'a dyn Fn(&Outline) -> Result<(), E>;

impl Outline<'_> {
    /// Of every cloth in every copy.
    pub fn vertex_count(&self) -> u64 {
        self.scene.copies().len() as u64 * self.sources.iter().map(|source| source.vertex_count()).sum::<u64>()
    }
}

impl Scene {
    pub fn outline(&self) -> Outline<'_> {
        Outline { scene: self, sources: self.cloths.iter().map(|cloth| &cloth.source).collect() }
    }
}
