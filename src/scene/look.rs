//! What a cloth is drawn and baked in: its mesh's own materials, with the scene's `color` and `texture` laid over them.

use std::path::Path;
use std::sync::Arc;

use bevy::prelude::{Srgba, default};

use super::library::Library;
use super::mesh::{LoadedMesh, Material, left_off};
use super::picture::Picture;

#[derive(Clone, PartialEq)]
pub struct Looks {
    /// At least one.
    pub materials: Vec<Material>,
    /// For each face of the source, its place in `materials`. Empty if all have the first, as those of a grid do.
    of_face: Arc<[u8]>,
}

impl Default for Looks {
    fn default() -> Self {
        Self { materials: vec![Material::default()], of_face: default() }
    }
}

impl Looks {
    /// Also returns warnings: a picture does not change the simulation, so a bad one is not an error.
    ///
    /// `texture` replaces all of the mesh's materials by one. `colour` replaces the colour of each. A grid has no `mesh`.
    pub fn new(
        mesh: Option<&LoadedMesh>,
        colour: Option<Srgba>,
        texture: Option<&Path>,
        library: &mut Library,
    ) -> (Self, Vec<String>) {
        let own = mesh.map(|loaded| &loaded.materials).filter(|_| texture.is_none());
        let mut warnings = own.map(|own| own.warnings.clone()).unwrap_or_default();
        // Materials that are only names do not split the cloth, so that its bake keeps the source's vertex order.
        let mut looks = match own.filter(|own| !own.list.iter().all(Material::is_blank)) {
            Some(own) => Self { materials: own.list.clone(), of_face: own.of_face.clone() },
            None => {
                let read = |path| library.picture(path).map_err(|cause| warnings.push(left_off(&cause))).ok();
                Self { materials: vec![Material { picture: texture.and_then(read), ..default() }], of_face: default() }
            }
        };
        if let Some(loaded) = mesh {
            warnings.extend(looks.drop_pictures_without_uvs(loaded));
        }
        looks.materials.iter_mut().for_each(|material| material.colour = colour.or(material.colour));
        (looks, warnings)
    }

    /// The place in `materials` of the material of one of the source's faces.
    pub fn material_of(&self, face: usize) -> usize {
        self.of_face.get(face).map_or(0, |&place| place.into())
    }

    /// For other faces, each of which is a part of one of the source's.
    pub fn for_faces(&self, sources: &[usize]) -> Self {
        Self { of_face: sources.iter().map(|&face| self.material_of(face) as u8).collect(), ..self.clone() }
    }

    /// Whether each face has the same material in both, with the same UVs. Their colours may differ.
    pub fn is_laid_out_like(&self, other: &Self) -> bool {
        let layout = |material: &Material| material.picture.as_ref().map(|picture| picture.uv_transform);
        self.of_face == other.of_face && self.materials.iter().map(layout).eq(other.materials.iter().map(layout))
    }

    pub fn pictures(&self) -> impl Iterator<Item = &Picture> {
        self.materials.iter().filter_map(|material| material.picture.as_ref())
    }

    /// Returns a warning for each.
    fn drop_pictures_without_uvs(&mut self, loaded: &LoadedMesh) -> Vec<String> {
        let mut has_uvs = vec![false; self.materials.len()];
        for (face, uvs) in loaded.mesh.shape.uv_faces.iter().enumerate() {
            has_uvs[self.material_of(face)] |= uvs.is_some();
        }
        let lack = if has_uvs.contains(&true) { "the faces that wear it have none" } else { "the mesh has none" };
        let unmapped = self.materials.iter_mut().zip(has_uvs).filter(|(_, has_uvs)| !has_uvs);
        let dropped = unmapped.filter_map(|(material, _)| material.picture.take());
        dropped.map(|picture| left_off(&format!("{} needs UVs, and {lack}", picture.name))).collect()
    }
}
