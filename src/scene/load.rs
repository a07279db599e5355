//! Turns the SCENE argument into a scene: a built-in name, a scene file, or a mesh to hang.

use std::path::Path;

use super::document::Node;
use super::files::{extension, folder_of, locate};
use super::library::Library;
use super::text::{excerpt, lines};
use super::{InputError, Scene, built_in, hang, mesh, read};

const SCENE_LIMIT_MB: u64 = 16;

/// Each override is `KEY=VALUE`, with the argument that gave it.
pub fn load(source: &Path, overrides: &[(String, String)]) -> Result<Scene, InputError> {
    let (name, mut library) = (source.to_string_lossy(), Library::default());
    let path = if source.exists() { source.into() } else { locate(Path::new(""), &name) };
    let document = match (built_in(&name), extension(&path).as_str()) {
        (Ok(scene), _) if !source.is_file() => Node::parse(&name, scene.text)?,
        (Err(hint), "") if !path.exists() => return Err(InputError::new(name, format!("no such file, and {hint}"))),
        _ if path.is_dir() => return Err(InputError::new(name, "this is a folder; give a scene file or a mesh")),
        (_, kind) if mesh::EXTENSIONS.contains(&kind) => hang::document(&path, overrides, &mut library)?,
        (_, "toml" | "txt" | "") => {
            let text = library.files.text(&path, SCENE_LIMIT_MB)?;
            Node::parse(&name, &lines(&text).collect::<Vec<_>>().join("\n"))?
        }
        (_, other) => {
            let advice = "give a .toml scene, or a mesh as .obj, .gltf or .glb";
            return Err(InputError::new(name, format!("cannot open a .{} file; {advice}", excerpt(other))));
        }
    };
    read::scene(&document.with(overrides)?, &name, folder_of(&path), &mut library)
}
