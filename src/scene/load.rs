//! Turns the SCENE argument into a scene: a built-in name, a scene file, or a mesh to hang.

use std::path::{Path, PathBuf};

use super::document::Node;
use super::files::{exists, extension, folder_of, locate};
use super::library::Library;
use super::text::{excerpt, lines};
use super::{Admit, InputError, Scene, built_in, hang, mesh, read};

const SCENE_LIMIT_MB: u64 = 16;

pub struct Attempt<E> {
    pub scene: Result<Scene, E>,
    /// Every file that was read or looked for, so that the sandbox can watch them even if loading failed.
    pub sought: Vec<PathBuf>,
}

/// Loads `source`, unless `admit` refuses it. Each override is `KEY=VALUE`, with the argument that gave it.
pub fn load_if<E: From<InputError>>(source: &Path, overrides: &[(String, String)], admit: Admit<E>) -> Attempt<E> {
    let mut library = Library::default();
    let scene = find(source, overrides, &mut library, admit).and_then(|(document, path)| {
        read::scene(&document, &source.to_string_lossy(), folder_of(&path), &mut library, admit)
    });
    Attempt { scene, sought: library.files.list() }
}

#[cfg(test)]
pub fn load(source: &Path, overrides: &[(String, String)]) -> Result<Scene, InputError> {
    load_if(source, overrides, &|_| Ok(())).scene
}

/// The document with its overrides, and the path of its file.
fn find<E: From<InputError>>(
    source: &Path,
    overrides: &[(String, String)],
    library: &mut Library,
    admit: Admit<E>,
) -> Result<(Node, PathBuf), E> {
    let name = source.to_string_lossy();
    let path = if exists(source) { source.into() } else { locate(Path::new(""), &name) };
    let document = match (built_in(&name), extension(&path).as_str()) {
        (Ok(scene), _) if !source.is_file() => Node::parse(&name, scene.text)?,
        (Err(hint), "") if !exists(&path) => {
            let mut fuller = ["toml"].iter().chain(&mesh::EXTENSIONS).map(|kind| path.with_extension(kind));
            let cause = match fuller.find(|file| file.is_file()) {
                Some(file) => format!("no such file; did you mean `{}`?", file.display()),
                None => format!("no such file, and {hint}"),
            };
            return Err(InputError::new(name, cause).into());
        }
        _ if path.is_dir() => return Err(InputError::new(name, "this is a folder; give a scene file or a mesh").into()),
        (_, kind) if mesh::EXTENSIONS.contains(&kind) => hang::document(&path, overrides, library, admit)?,
        (_, "toml" | "txt" | "") => {
            let text = library.files.text(&path, SCENE_LIMIT_MB)?;
            Node::parse(&name, &lines(&text).collect::<Vec<_>>().join("\n"))?
        }
        (_, other) => {
            let advice = "give a .toml scene, a .json pattern, or a mesh as .obj, .gltf or .glb";
            return Err(InputError::new(name, format!("cannot open a .{} file; {advice}", excerpt(other))).into());
        }
    };
    Ok((document.with(overrides)?, path))
}
