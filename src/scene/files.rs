//! Finds files by the names that people write, and reads them within a limit.

pub mod picked;

use std::cell::RefCell;
use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use super::InputError;
use super::builtin::built_in_file;
use super::text::{self, folded, nearest};

/// Reads files, and keeps the list of them and of those that could not be read.
#[derive(Default)]
pub struct Files(RefCell<Vec<PathBuf>>);

impl Files {
    /// Refuses a file over `limit_mb` megabytes without reading it.
    pub fn bytes(&self, path: &Path, limit_mb: u64) -> Result<Vec<u8>, InputError> {
        if let Some(bytes) = built_in_file(path) {
            return Ok(bytes.into());
        }
        self.0.borrow_mut().push(path.into());
        let fail = |cause: &str| InputError::new(path.display(), cause);
        let too_large = || fail(&format!("the file is over the limit of {limit_mb} MB"));
        let limit = limit_mb * 1_000_000;
        match picked::find(path) {
            Some(bytes) if bytes.len() as u64 > limit => return Err(too_large()),
            Some(bytes) => return Ok(bytes.to_vec()),
            None if picked::ARE_ALL => {
                return Err(fail("it was not picked; pick it together with the file that names it"));
            }
            None => {}
        }
        let unreadable = |error: io::Error| fail(&why_unreadable(path, &error));
        let metadata = std::fs::metadata(path).map_err(unreadable)?;
        // Before it is opened, since opening a pipe may wait for ever.
        if metadata.is_dir() {
            return Err(fail("this is a folder, not a file"));
        } else if !metadata.is_file() {
            return Err(fail("this is a device or a pipe, not a file"));
        } else if metadata.len() > limit {
            return Err(too_large());
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        std::fs::File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)).map_err(unreadable)?;
        if bytes.len() as u64 > limit {
            return Err(too_large());
        } else if bytes.starts_with(b"version https://git-lfs") {
            return Err(fail("this is a Git LFS pointer, not the file itself; run `git lfs pull`"));
        }
        Ok(bytes)
    }

    /// However it was encoded. Its line ends are as they were.
    pub fn text(&self, path: &Path, limit_mb: u64) -> Result<String, InputError> {
        text::decode(self.bytes(path, limit_mb)?).map_err(|cause| InputError::new(path.display(), cause))
    }

    /// Each once, in the order of reading.
    pub fn list(&self) -> Vec<PathBuf> {
        let (read, mut seen) = (self.0.borrow(), HashSet::new());
        read.iter().filter(|&path| seen.insert(path)).cloned().collect()
    }
}

fn why_unreadable(path: &Path, error: &io::Error) -> String {
    if error.kind() != io::ErrorKind::NotFound {
        return format!("cannot be read: {error}");
    }
    let wanted = path.file_name().unwrap_or_default().to_string_lossy();
    let names: Vec<String> = entries(folder_of(path))
        .filter(|other| extension(other) == extension(path))
        .map(|other| other.to_string_lossy().into_owned())
        .filter(|name| *name != wanted)
        .collect();
    let hint = nearest(&wanted, names.iter().map(String::as_str))
        .map(|name| format!("; did you mean `{name}`?"))
        .unwrap_or_default();
    format!("cannot be read: no such file{hint}")
}

/// On the disk, or among the files that were picked in a browser.
pub fn exists(path: &Path) -> bool {
    picked::find(path).is_some() || path.exists()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    Path::new(".").join(folder).read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name().into())
}

/// In lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Empty for the current folder.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// The file that `written` means, from `folder`: with either slash, and in whatever case the disk has it.
pub fn locate(folder: &Path, written: &str) -> PathBuf {
    if built_in_file(written.as_ref()).is_some() {
        return written.into();
    }
    let literal = folder.join(written);
    if exists(&literal) {
        return literal;
    }
    let plain = with_forward_slashes(written);
    let is_from_another_machine = matches!(plain.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', b'/', ..]);
    let found = on_disk(folder, &plain).or_else(|| nearby(folder, &plain).filter(|_| is_from_another_machine));
    found.unwrap_or_else(|| if is_from_another_machine { plain.into() } else { folder.join(plain) })
}

/// The file that a mesh names. Exporters write paths of the author's machine, so it is also looked for beside the mesh.
pub fn companion(mesh: &Path, written: &str) -> Result<PathBuf, String> {
    let plain = with_forward_slashes(written);
    // On Windows, merely asking whether such a path exists would connect to its host.
    let has_scheme = plain.split_once(':').is_some_and(|(scheme, rest)| scheme.len() > 1 && rest.starts_with("//"));
    if has_scheme || plain.starts_with("//") || plain.starts_with("/??/") {
        return Err(format!(
            "`{}` is a network address, which drape never opens; save the mesh with its files embedded or beside it",
            text::excerpt(written)
        ));
    }
    let folder = folder_of(mesh);
    Ok(on_disk(folder, &plain).or_else(|| nearby(folder, &plain)).unwrap_or_else(|| folder.join(plain)))
}

/// In double quotes, TOML reads the `\t` of `meshes\table.obj` as a tab; such escapes are undone too.
fn with_forward_slashes(written: &str) -> String {
    let escapes = [('\u{8}', "/b"), ('\u{1B}', "/e"), ('\u{C}', "/f"), ('\n', "/n"), ('\r', "/r"), ('\t', "/t")];
    let plain = written.trim_matches(' ').replace('\\', "/");
    escapes.into_iter().fold(plain, |path, (control, meant)| path.replace(control, meant))
}

/// Each part of `path` as it is, or else the one entry that differs from it only in case or in how accents are stored.
fn on_disk(folder: &Path, path: &str) -> Option<PathBuf> {
    let mut parts = Path::new(path).components().filter(|part| *part != Component::CurDir).peekable();
    parts.peek()?;
    parts.try_fold(folder.to_owned(), |here, part| {
        if exists(&here.join(part)) {
            return Some(here.join(part));
        }
        let wanted = folded(&part.as_os_str().to_string_lossy());
        let mut alike = entries(&here).filter(|name| folded(&name.to_string_lossy()) == wanted);
        alike.next().filter(|_| alike.next().is_none()).map(|name| here.join(name))
    })
}

/// The end of `path` in `folder`: `textures/weave.png`, or else `weave.png`.
fn nearby(folder: &Path, path: &str) -> Option<PathBuf> {
    let ends: Vec<&str> = path.rmatch_indices('/').take(3).map(|(slash, _)| &path[slash + 1..]).collect();
    ends.into_iter().rev().filter(|end| !end.starts_with('/')).find_map(|end| on_disk(folder, end))
}

/// How a scene file in `folder` names `file`: relative if the two are on one drive, and with forward slashes.
pub fn written_from(folder: &Path, file: &Path) -> String {
    if built_in_file(file).is_some() {
        return file.to_string_lossy().into_owned();
    }
    let (from, to) = (resolved(folder), resolved(folder_of(file)).join(file.file_name().unwrap_or_default()));
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return to.to_string_lossy().into_owned();
    }
    let (up, down) = (from.components().skip(shared).map(|_| Component::ParentDir), to.components().skip(shared));
    up.chain(down).map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// Absolute, and through no link, since `..` does not lead back out of one. The folder need not exist yet.
fn resolved(folder: &Path) -> PathBuf {
    let whole = std::path::absolute(Path::new(".").join(folder)).unwrap_or_else(|_| folder.into());
    let real = |start: &Path| Some(start.canonicalize().ok()?.join(whole.strip_prefix(start).ok()?));
    whole.ancestors().find_map(real).unwrap_or_else(|| whole.clone())
}
