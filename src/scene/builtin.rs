//! The scenes in `assets/scenes` and the files that they name, embedded so that the binary runs from any folder.

use std::path::Path;

use super::text::suggestion;

pub struct BuiltIn {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! embed {
    ($($name:literal),*) => {
        &[$(BuiltIn { name: $name, text: include_str!(concat!("../../assets/scenes/", $name, ".toml")) }),*]
    };
}

/// The first is the one that the sandbox opens on.
pub const BUILT_IN: &[BuiltIn] = embed![
    "curtain",
    "flag",
    "swing",
    "spring",
    "side-by-side",
    "ball",
    "table",
    "pile",
    "layers",
    "cape",
    "dancer",
    "tear",
    "hammock",
    "shirt",
    "pillow",
    "empty"
];

pub const DRESS_FORM: &str = "built-in:form.obj";

/// The bytes of a file in `assets`, by what a scene file calls it.
pub fn built_in_file(name: &Path) -> Option<&'static [u8]> {
    Some(match name.to_str()? {
        "built-in:figure.glb" => include_bytes!("../../assets/figure.glb"),
        DRESS_FORM => include_bytes!("../../assets/form.obj"),
        "built-in:ring.obj" => include_bytes!("../../assets/ring.obj"),
        "built-in:shirt.json" => include_bytes!("../../assets/shirt.json"),
        "built-in:pillow.json" => include_bytes!("../../assets/pillow.json"),
        _ => return None,
    })
}

impl BuiltIn {
    /// The comment on the file's first line.
    pub fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }
}

/// The error suggests a name.
pub fn built_in(name: &str) -> Result<&'static BuiltIn, String> {
    let found = BUILT_IN.iter().find(|scene| scene.name.eq_ignore_ascii_case(name.trim()));
    found
        .ok_or_else(|| format!("no such built-in scene; {}", suggestion(name, BUILT_IN.iter().map(|scene| scene.name))))
}
