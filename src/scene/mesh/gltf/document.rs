//! The parts of a glTF's JSON that are used. The rest is not parsed, so a fault in it does no harm.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use gltf::json::{self, Index, buffer};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::extensions::{is_readable, unsupported};
use super::integers::with_plain_integers;
use crate::scene::InputError;
use crate::scene::mesh::MeshFile;
use crate::scene::text::{self, excerpt};

/// Parsed JSON takes many times the memory of its text. A character with dozens of clips is far below this.
const MAX_VALUES: usize = 5_000_000;
const GLB_HEADER: usize = 12;

/// A GLB's binary chunk.
pub type Blob<'a> = Option<Cow<'a, [u8]>>;

pub struct Document {
    pub accessors: Vec<json::Accessor>,
    pub buffers: Vec<json::Buffer>,
    pub views: Vec<buffer::View>,
    pub meshes: Vec<json::Mesh>,
    pub nodes: Vec<json::Node>,
    /// The nodes that `KHR_node_visibility` hides, along with all that is under them.
    pub hidden_nodes: HashSet<usize>,
    pub skins: Vec<json::Skin>,
    /// The nodes at the top of the default scene; empty if there is none.
    pub roots: Vec<usize>,
    pub extensions_used: Vec<String>,
    /// These five are untyped, so that a fault in one loses only a material, a picture or a clip.
    pub animations: Value,
    pub materials: Value,
    pub textures: Value,
    pub samplers: Value,
    pub images: Value,
}

/// The part of a node that the `gltf` crate passes over.
#[derive(Deserialize)]
struct ExtendedNode {
    #[serde(default)]
    extensions: Value,
}

/// Entry `index` of one of the file's lists.
pub fn entry<'a, T>(list: &'a [T], index: usize, noun: &str) -> Result<&'a T, String> {
    list.get(index).ok_or_else(|| format!("{noun} {index} is used, but the file has {}", list.len()))
}

/// The JSON's top level, not yet parsed further.
struct Sections<'a> {
    file: &'a MeshFile,
    text: &'a str,
    raw: HashMap<String, &'a RawValue>,
}

impl Document {
    /// The contents tell GLB from glTF, whatever the extension.
    pub fn parse<'a>(file: &MeshFile, bytes: &'a [u8]) -> Result<(Self, Blob<'a>), InputError> {
        let (json, blob) = match bytes.starts_with(b"glTF") {
            true => chunks(bytes).map_err(|cause| file.error(cause))?,
            false => (bytes.into(), None),
        };
        let text = text::decode(json.into_owned()).ok().filter(|text| text.trim_start().starts_with('{'));
        let text =
            text.ok_or_else(|| file.error(if bytes.is_empty() { "the file is empty" } else { "this is not glTF" }))?;
        if text.bytes().filter(|byte| matches!(byte, b',' | b'{' | b'[')).nth(MAX_VALUES).is_some() {
            return Err(file.error(format!("its JSON is over the limit of {MAX_VALUES} values")));
        }
        let text = with_plain_integers(&text);
        let mut sections = Sections { file, text: &text, raw: HashMap::new() };
        sections.raw = serde_json::from_str(&text).map_err(|error| sections.error("not valid JSON", &text, &error))?;
        Ok((sections.document()?, blob))
    }

    pub fn accessor(&self, index: Index<json::Accessor>) -> Result<&json::Accessor, String> {
        entry(&self.accessors, index.value(), "accessor")
    }
}

impl<'a> Sections<'a> {
    fn document(&self) -> Result<Document, InputError> {
        let untyped = |key: &str| self.get::<Value>(key, serde_json::from_str);
        match untyped("asset")?["version"].as_str() {
            Some(version) if version.starts_with('2') => {}
            Some(version) => return Err(self.file.error(other_version(&excerpt(version)))),
            None => return Err(self.file.error("this is not glTF 2: it has no `asset.version`")),
        }
        let required: Vec<String> = self.get("extensionsRequired", serde_json::from_str)?;
        if let Some(name) = required.iter().find(|name| !is_readable(name)) {
            return Err(self.file.error(unsupported(name)));
        }
        let (scenes, scene) = (untyped("scenes")?, untyped("scene")?.as_u64().unwrap_or(0) as usize);
        let roots = scenes[scene]["nodes"].as_array().into_iter().flatten().filter_map(Value::as_u64);
        let extended: Vec<ExtendedNode> = self.get("nodes", serde_json::from_str).unwrap_or_default();
        let is_hidden = |&node: &usize| extended[node].extensions["KHR_node_visibility"]["visible"] == false;
        Ok(Document {
            accessors: self.get("accessors", serde_json::from_str)?,
            buffers: self.get("buffers", serde_json::from_str)?,
            views: self.get("bufferViews", serde_json::from_str)?,
            meshes: self.get("meshes", serde_json::from_str)?,
            nodes: self.get("nodes", serde_json::from_str)?,
            hidden_nodes: (0..extended.len()).filter(is_hidden).collect(),
            skins: self.get("skins", serde_json::from_str)?,
            roots: roots.map(|node| node as usize).collect(),
            extensions_used: self.get("extensionsUsed", serde_json::from_str).unwrap_or_default(),
            animations: untyped("animations").unwrap_or_default(),
            materials: untyped("materials").unwrap_or_default(),
            textures: untyped("textures").unwrap_or_default(),
            samplers: untyped("samplers").unwrap_or_default(),
            images: untyped("images").unwrap_or_default(),
        }
        .with_a_node_for_each_mesh_if_it_has_none())
    }

    fn get<T: Default>(&self, key: &str, parse: fn(&'a str) -> serde_json::Result<T>) -> Result<T, InputError> {
        match self.raw.get(key).map(|raw| raw.get()) {
            None | Some("null") => Ok(T::default()),
            Some(part) => parse(part).map_err(|error| self.error(key, part, &error)),
        }
    }

    /// `error` counts its place from the start of `part`, which is a slice of the text.
    fn error(&self, subject: &str, part: &str, error: &serde_json::Error) -> InputError {
        let before = &self.text[..part.as_ptr().addr() - self.text.as_ptr().addr()];
        let indent = if error.line() <= 1 { before.rsplit('\n').next().unwrap_or_default().len() } else { 0 };
        let (line, column) = (before.matches('\n').count() + error.line().max(1), indent + error.column());
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
        let cause = if error.is_eof() { "the file is cut short" } else { message };
        InputError::new(format!("{}:{line}:{column}", self.file.path.display()), format!("{subject}: {cause}"))
    }
}

impl Document {
    /// A file may hold meshes and no nodes to place them.
    fn with_a_node_for_each_mesh_if_it_has_none(mut self) -> Self {
        if self.nodes.is_empty() {
            let node = |mesh: u32| json::Node { mesh: Some(Index::new(mesh)), ..Default::default() };
            self.nodes.extend((0..self.meshes.len() as u32).map(node));
        }
        self
    }
}

fn chunks(bytes: &[u8]) -> Result<(Cow<'_, [u8]>, Blob<'_>), String> {
    let word = |index: usize| bytes.as_chunks().0.get(index).map(|&word| u32::from_le_bytes(word) as usize);
    let whole = match (word(1), word(2)) {
        (Some(2), Some(..GLB_HEADER)) => return Err("the GLB's header is damaged".into()),
        (Some(2), Some(length)) if length <= bytes.len() => &bytes[..length],
        (Some(2), Some(length)) => {
            return Err(format!("the file is cut short: it has {} of its {length} bytes", bytes.len()));
        }
        (Some(version), Some(_)) => return Err(other_version(&version.to_string())),
        _ => return Err("the file is cut short".into()),
    };
    let glb = gltf::Glb::from_slice(whole).map_err(|error| format!("the GLB is damaged: {error}"))?;
    Ok((glb.json, glb.bin))
}

fn other_version(version: &str) -> String {
    format!("this is glTF version {version}, and drape reads version 2; export it again")
}
