//! What a cloth is drawn and baked in: the scene's `color` and `texture`, or else its mesh's own materials.

use std::path::Path;

use bevy::prelude::Srgba;

use super::library::Library;
use super::mesh::LoadedMesh;
use super::picture::Picture;

#[derive(Clone)]
pub struct Looks {
    /// The colour to draw it in, or to tint its picture with.
    pub dye: Option<Srgba>,
    pub picture: Option<Picture>,
}

impl Looks {
    /// With warnings. A picture changes no result, so a bad one is no error. A grid has no `mesh`.
    pub fn new(
        mesh: Option<&LoadedMesh>,
        colour: Option<Srgba>,
        texture: Option<&Path>,
        library: &mut Library,
    ) -> (Self, Vec<String>) {
        let (own, mut warnings) = (mesh.filter(|_| texture.is_none()).map(|loaded| &loaded.look), Vec::new());
        if colour.is_none() && own.is_some_and(|look| look.hides_others) {
            warnings.push("this mesh has several materials, and is drawn and baked in the commonest; `color` chooses another look".into());
        }
        let found = texture.map(|path| library.picture(path));
        let found = found.or_else(|| own?.picture.clone().map(Ok).or_else(|| own?.picture_fault.clone().map(Err)));
        let has_uvs = mesh.is_none_or(|loaded| loaded.mesh.shape.uv_faces.iter().any(Option::is_some));
        let picture = found.and_then(|found| {
            let fault = match found {
                Ok(picture) if has_uvs => return Some(picture),
                Ok(picture) => format!("{} needs UVs, and the mesh has none", picture.name),
                Err(fault) => fault,
            };
            warnings.push(format!("the picture is left off: {fault}"));
            None
        });
        (Self { dye: colour.or(own.and_then(|look| look.colour)), picture }, warnings)
    }
}

impl PartialEq for Looks {
    fn eq(&self, other: &Self) -> bool {
        let bytes = |looks: &Self| looks.picture.as_ref().map(|picture| picture.bytes.clone());
        self.dye == other.dye && bytes(self) == bytes(other)
    }
}
