//! A scratch folder to run `drape` in, and readers for what it writes.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;

pub const SQUARE: &str = "v 0 0 0\nv 0.5 0 0\nv 0.5 0 0.5\nv 0 0 0.5\nf 1 2 3 4\n";
pub const SCENE: &str =
    "seconds = 0.2\n[[cloth]]\nmesh = \"square.obj\"\nfabric = \"cotton\"\npins = [{ vertices = [0, 1] }]\n";

pub struct Folder(tempfile::TempDir);

pub struct Said {
    pub out: String,
    pub err: String,
}

impl Folder {
    /// Holds `scene.toml` and `square.obj`.
    pub fn new() -> Self {
        let folder = Self(tempfile::Builder::new().prefix("my scènes ").tempdir().unwrap());
        folder.write("scene.toml", SCENE).write("square.obj", SQUARE);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<String> =
            self.0.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// With no display. The arguments are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_drape"));
        command.args(arguments.split_whitespace()).current_dir(&self.0).env_remove("DISPLAY");
        command.env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    pub fn try_drape(&self, arguments: &str) -> (i32, Said) {
        let done = self.command(arguments).output().unwrap();
        let [out, err] = [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!err.contains("panicked"), "{err}");
        (done.status.code().unwrap(), Said { out, err })
    }

    pub fn drape(&self, arguments: &str, status: i32) -> Said {
        let (got, said) = self.try_drape(arguments);
        assert_eq!(got, status, "drape {arguments}: {}", said.err);
        said
    }

    pub fn table(&self, name: &str) -> Vec<HashMap<String, String>> {
        let mut reader = csv::Reader::from_path(self.path(name)).unwrap();
        let header = reader.headers().unwrap().clone();
        reader
            .records()
            .map(|row| header.iter().map(Into::into).zip(row.unwrap().iter().map(Into::into)).collect())
            .collect()
    }

    pub fn column(&self, name: &str, column: &str) -> Vec<f64> {
        self.table(name).iter().map(|row| row[column].parse().unwrap()).collect()
    }

    /// Frames of points.
    pub fn point_cache(&self, name: &str) -> Vec<Vec<[f32; 3]>> {
        let bytes = std::fs::read(self.path(name)).unwrap();
        let words: &[[u8; 4]] = bytes.as_chunks().0;
        let [version, points, frames] = [3, 4, 7].map(|word| u32::from_le_bytes(words[word]) as usize);
        assert!(bytes.starts_with(b"POINTCACHE2\0") && version == 1 && bytes.len() == 32 + 12 * points * frames);
        let all: Vec<[f32; 3]> = words[8..].as_chunks().0.iter().map(|point| point.map(f32::from_le_bytes)).collect();
        all.chunks(points).map(Vec::from).collect()
    }

    /// The words after `kind` on each line that starts with it.
    pub fn statements(&self, name: &str, kind: &str) -> Vec<Vec<String>> {
        let text = self.text(name);
        text.lines()
            .filter_map(|line| Some(line.strip_prefix(kind)?.strip_prefix(' ')?.split(' ').map(Into::into).collect()))
            .collect()
    }

    /// All the text in an SVG, which must be well-formed XML.
    pub fn words_in_svg(&self, name: &str) -> String {
        let text = self.text(name);
        roxmltree::Document::parse(&text)
            .unwrap()
            .descendants()
            .filter(|node| node.is_text())
            .filter_map(|node| node.text())
            .collect()
    }
}
