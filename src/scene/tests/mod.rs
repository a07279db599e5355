//! The readers and the writer, in process.

mod encodings;
mod fuzz;
#[allow(dead_code, reason = "the tests of the binary use the rest")]
#[path = "../../../tests/app/inputs/gltf_file.rs"]
mod gltf_file;
mod keys;
mod looks;
mod messages;
mod mutation;
mod patterns;
mod regions;
mod saving;
mod version_1;
mod worn;

use std::path::PathBuf;

use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{InputError, Scene, load};

const VERSION_1: &str = include_str!("../../../tests/app/version-1.toml");
const SQUARE: &str = "mtllib square.mtl\no Sheet\nv 0 0 0\nv 0.5 0 0\nv 0.5 0 0.5\nv 0 0 0.5\nvt 0 0\nvt 1 1\n\
                      usemtl Weave\nf 1/1 2/1 3/2 4/2\n";

/// A scratch folder that holds what the version 1 fixture names.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        let desk = Self(tempfile::Builder::new().prefix("my scènes ").tempdir().unwrap());
        desk.write("square.obj", SQUARE).write("weave.png", gltf_file::png(2, 2));
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        // Some file systems go to the disk each time that a file is overwritten.
        _ = std::fs::remove_file(self.path(name));
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn open(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<Scene, InputError> {
        load(&self.write(name, contents).path(name), &[])
    }
}

pub fn seeded(seed: u64) -> TestRng {
    TestRng::from_seed(RngAlgorithm::ChaCha, [seed.to_le_bytes(); 4].as_flattened())
}
