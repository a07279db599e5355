//! The meshes, point caches and pictures of one scene, each read once however many bodies use it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::InputError;
use super::files::Files;
use super::mesh::{LoadedMesh, MeshFile, Role};
use super::picture::{Picture, PictureStore, Sampler};
use super::point_cache::PointCache;

/// The most that all of a scene's point caches may hold.
const CACHES_LIMIT_MB: u64 = 2000;

#[derive(Default)]
pub struct Library {
    pub files: Files,
    meshes: HashMap<(MeshFile, Role), Arc<LoadedMesh>>,
    pictures: PictureStore,
    /// By their paths and their counts of vertices.
    caches: HashMap<(PathBuf, usize), Arc<PointCache>>,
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

    /// For a mesh of this many `vertices`.
    pub fn cache(&mut self, path: PathBuf, vertices: usize) -> Result<Arc<PointCache>, InputError> {
        let key = (path, vertices);
        if let Some(cache) = self.caches.get(&key) {
            return Ok(cache.clone());
        }
        let cache = PointCache::read(&key.0, vertices, &self.files)?;
        if self.caches.values().map(|it| it.size()).sum::<u64>() + cache.size() > CACHES_LIMIT_MB * 1_000_000 {
            let cause = format!("the scene's point caches are over the limit of {CACHES_LIMIT_MB} MB");
            return Err(InputError::new(key.0.display(), cause));
        }
        Ok(self.caches.entry(key).or_insert(Arc::new(cache)).clone())
    }

    pub fn picture(&mut self, path: &Path) -> Result<Picture, String> {
        self.pictures.file(path, Sampler::default(), &self.files)
    }
}
