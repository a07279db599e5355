//! Changes to a scene after it has been read: cloths and colliders are added, posed and removed.
//!
//! Each leaves a scene that can be saved and opened again. After an error the scene may be half changed, so change a copy.

mod figure;
mod placing;
mod posing;
mod reading;

use super::mesh::MeshFile;
use super::schema::list_limit;
use super::{ClothEntry, ClothRecipe, InputError, Scene, seams};
use crate::sim::{ClothError, MAX_PARTICLES, Pressure};
pub use figure::{Figure, Pose, Sizing};
pub use reading::{Import, UNITS};

/// A cloth or a collider, by its place in the scene's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    Cloth(usize),
    Collider(usize),
}

impl Scene {
    pub fn objects(&self) -> impl Iterator<Item = Object> + use<> {
        (0..self.cloths.len()).map(Object::Cloth).chain((0..self.colliders.len()).map(Object::Collider))
    }

    /// `None` for a grid or a plain shape.
    pub fn file_of(&self, object: Object) -> Option<&MeshFile> {
        let loaded = match object {
            Object::Cloth(index) => self.cloths.get(index)?.source.loaded(),
            Object::Collider(index) => self.source_of(self.colliders.get(index)?.collider.shape.mesh()?),
        };
        loaded.map(|loaded| &loaded.file)
    }

    /// Its stitches go with it.
    pub fn remove_cloth(&mut self, index: usize) -> Result<(), InputError> {
        if self.cloths.len() < 2 || index >= self.cloths.len() {
            return Err(self.refusal("a scene needs a cloth"));
        }
        self.unstitch(index);
        self.cloths.remove(index);
        let stitches = self.cloths.iter_mut().flat_map(|cloth| &mut cloth.stitches);
        for other in stitches.filter_map(|entry| entry.cloth.as_mut()).filter(|other| **other as usize > index) {
            *other -= 1;
        }
        self.find_closed_cloths();
        Ok(())
    }

    fn unstitch(&mut self, index: usize) {
        self.cloths[index].stitches.clear();
        self.cloths.iter_mut().for_each(|cloth| cloth.stitches.retain(|entry| entry.cloth != Some(index as u32)));
    }

    /// A file may give no pressure to cloth that is open.
    fn find_closed_cloths(&mut self) {
        let closed = seams::hold_air(&self.cloths);
        for (cloth, holds_air) in self.cloths.iter_mut().zip(closed) {
            cloth.holds_air = holds_air;
            if !holds_air {
                cloth.pressure = Pressure::default();
            }
        }
    }

    /// Builds a cloth to stand at `index`, which may be the end of the list, if the scene has room for it.
    fn build_cloth(&self, index: usize, recipe: ClothRecipe) -> Result<ClothEntry, InputError> {
        let place = recipe.source.loaded().map_or(self.name.clone(), |loaded| loaded.file.path.display().to_string());
        let others = self.cloths.iter().enumerate().filter(|&(other, _)| other != index);
        let vertices = recipe.source.vertex_count() + others.map(|(_, it)| it.source.vertex_count()).sum::<u64>();
        let particles = vertices * self.copies().len() as u64;
        if particles > MAX_PARTICLES as u64 {
            return Err(InputError::new(place, ClothError::TooManyParticles(particles)));
        }
        self.check_count("cloth", index + 1)?;
        recipe.build().map_err(|error| InputError::new(place, error))
    }

    fn check_count(&self, key: &str, count: usize) -> Result<(), InputError> {
        let limit = list_limit(key).filter(|&limit| count > limit);
        limit.map_or(Ok(()), |limit| Err(self.refusal(format!("a scene has at most {limit} {key}s"))))
    }

    fn refusal(&self, cause: impl ToString) -> InputError {
        InputError::new(&self.name, cause)
    }
}
