//! The meshes and pictures of one scene, each read once however many bodies use it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::Files;
use super::mesh::{LoadedMesh, MeshFile, Role};
use super::{InputError, Picture};

#[derive(Default)]
pub struct Library {
    pub files: Files,
    meshes: HashMap<(MeshFile, Role), Arc<LoadedMesh>>,
    pictures: HashMap<PathBuf, Result<Picture, String>>,
}

impl Library {
    pub fn mesh(&mut self, file: MeshFile, role: Role) -> Result<Arc<LoadedMesh>, InputError> {
        let key = (file, role);
        if let Some(mesh) = self.meshes.get(&key) {
            return Ok(mesh.clone());
        }
        let mut mesh = key.0.read(role, &self.files)?;
        // The nodes of one file mostly share one picture.
        if let Some(picture) = &mut mesh.look.picture {
            let mut others = self.meshes.values().filter_map(|other| other.look.picture.as_ref());
            if let Some(same) = others.find(|other| other.name == picture.name) {
                picture.bytes = same.bytes.clone();
            }
        }
        Ok(self.meshes.entry(key).or_insert(Arc::new(mesh)).clone())
    }

    pub fn picture(&mut self, path: &Path) -> Result<Picture, String> {
        self.pictures.entry(path.into()).or_insert_with(|| Picture::read(path, &self.files)).clone()
    }
}
