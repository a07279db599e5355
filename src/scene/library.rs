//! The meshes and pictures of one scene, each read once however many bodies use it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::InputError;
use super::files::Files;
use super::mesh::{LoadedMesh, MeshFile, Role};
use super::picture::{Picture, PictureStore, Sampler};

#[derive(Default)]
pub struct Library {
    pub files: Files,
    meshes: HashMap<(MeshFile, Role), Arc<LoadedMesh>>,
    pictures: PictureStore,
}

impl Library {
    pub fn mesh(&mut self, file: MeshFile, role: Role) -> Result<Arc<LoadedMesh>, InputError> {
        let key = (file, role);
        if let Some(mesh) = self.meshes.get(&key) {
            return Ok(mesh.clone());
        }
        let mesh = key.0.read(role, &self.files, &mut self.pictures)?;
        Ok(self.meshes.entry(key).or_insert(Arc::new(mesh)).clone())
    }

    pub fn picture(&mut self, path: &Path) -> Result<Picture, String> {
        self.pictures.file(path, Sampler::default(), &self.files)
    }
}
