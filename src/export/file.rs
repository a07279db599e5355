//! Writing that loses nothing: to a temporary file beside the target, then a rename.

use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::{NamedTempFile, PersistError, TempDir};

const PREFIX: &str = ".drape-";
/// A file of this many bytes is worth the wait for the disk to confirm it. A network disk may only then say it is full.
const WORTH_CONFIRMING: u64 = 1 << 20;

/// Every temporary file and folder that has a name.
static TEMPORARY: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn temporaries() -> MutexGuard<'static, Vec<PathBuf>> {
    TEMPORARY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends the process from any thread, and removes what is unfinished.
pub fn exit_without_leftovers(status: i32) -> ! {
    // Held to the end, so that no other thread makes another.
    let paths = temporaries();
    paths.iter().for_each(|path| _ = std::fs::remove_file(path).or_else(|_| std::fs::remove_dir_all(path)));
    std::process::exit(status)
}

/// A place in [`TEMPORARY`].
struct Listing(PathBuf);

impl Listing {
    fn of<T: AsRef<Path>>(make: impl FnOnce() -> io::Result<T>) -> io::Result<(T, Self)> {
        let mut paths = temporaries();
        let made = make()?;
        let listing = Self(made.as_ref().into());
        paths.push(listing.0.clone());
        Ok((made, listing))
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        temporaries().retain(|path| *path != self.0);
    }
}

#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct WriteError {
    path: PathBuf,
    cause: String,
    /// Whether the file only has no room for more, and is fit to be finished.
    pub is_at_limit: bool,
}

impl WriteError {
    pub fn new(path: &Path, cause: impl ToString) -> Self {
        // The temporary file's name means nothing to the user.
        let cause = cause.to_string();
        Self {
            path: path.into(),
            cause: cause.split(" at path ").next().unwrap_or_default().into(),
            is_at_limit: false,
        }
    }

    pub fn at_limit(self) -> Self {
        Self { is_at_limit: true, ..self }
    }
}

/// `.` for the current folder, so that it can be opened.
pub fn parent_folder(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The one name of the file that writing to `path` makes or replaces, through any links.
pub fn destination(path: &Path) -> PathBuf {
    let in_real_folder = || Some(parent_folder(path).canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.into())
}

/// Fails unless `path` is free, or holds a file that may be replaced.
pub fn check_replaceable(path: &Path) -> Result<(), WriteError> {
    match path.metadata() {
        Ok(existing) if !existing.is_file() => Err(WriteError::new(path, "it is not an ordinary file")),
        Ok(existing) if existing.permissions().readonly() => Err(WriteError::new(path, "it is read-only")),
        // Another program may have locked it, as spreadsheets do on Windows.
        Ok(_) => File::options().write(true).open(path).map(drop).map_err(|error| WriteError::new(path, error)),
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(WriteError::new(path, error)),
        _ if !parent_folder(path).exists() => Err(WriteError::new(path, "its folder does not exist")),
        _ => Ok(()),
    }
}

/// Takes its name on [`Self::commit`], and vanishes if dropped before.
pub struct PendingFile {
    writer: BufWriter<NamedTempFile>,
    /// As the user wrote it.
    path: PathBuf,
    destination: PathBuf,
    _listing: Listing,
}

impl PendingFile {
    pub fn create(path: &Path) -> Result<Self, WriteError> {
        check_replaceable(path)?;
        let mut builder = tempfile::Builder::new();
        builder.prefix(PREFIX);
        // A temporary file is private; the result should be readable like any other.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let destination = destination(path);
        let (file, _listing) = Listing::of(|| builder.tempfile_in(parent_folder(&destination)))
            .map_err(|error| WriteError::new(path, error))?;
        if let Ok(earlier) = destination.metadata() {
            // Some disks have no permissions to set.
            _ = file.as_file().set_permissions(earlier.permissions());
        }
        Ok(Self { writer: BufWriter::new(file), path: path.into(), destination, _listing })
    }

    /// Names this file in any error of `write`.
    pub fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), WriteError> {
        write(&mut self.writer).map_err(|error| self.error(error))
    }

    /// How many bytes have been appended.
    pub fn length(&mut self) -> Result<u64, WriteError> {
        self.writer.stream_position().map_err(|error| self.error(error))
    }

    /// Replaces bytes already written; nothing more may be appended afterwards.
    pub fn patch(&mut self, offset: u64, bytes: &[u8]) -> Result<(), WriteError> {
        self.writer.seek(SeekFrom::Start(offset)).map_err(|error| self.error(error))?;
        self.write(|out| out.write_all(bytes))
    }

    pub fn error(&self, cause: impl ToString) -> WriteError {
        WriteError::new(&self.path, cause)
    }

    pub fn commit(self) -> Result<(), WriteError> {
        let Self { writer, path, destination, _listing } = self;
        let file = writer.into_inner().map_err(|error| WriteError::new(&path, error.error()))?;
        if file.as_file().metadata().is_ok_and(|written| written.len() >= WORTH_CONFIRMING) {
            match file.as_file().sync_data() {
                Err(error) if !matches!(error.kind(), io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput) => {
                    return Err(WriteError::new(&path, error));
                }
                _ => {}
            }
        }
        file.persist(destination).map(drop).map_err(|PersistError { error, file }| match file.keep() {
            Ok((_, kept)) => WriteError::new(&path, format!("{error}; the result is kept as {}", kept.display())),
            Err(_) => WriteError::new(&path, error),
        })
    }
}

/// A nameless file for a part of an output that is known before what must precede it.
pub struct Spool(BufWriter<File>);

impl Spool {
    /// On the disk of the output at `path`: the system's temporary folder may be memory.
    pub fn beside(path: &Path) -> Result<Self, WriteError> {
        let file = tempfile::tempfile_in(parent_folder(&destination(path))).map_err(|it| WriteError::new(path, it))?;
        Ok(Self(BufWriter::new(file)))
    }

    pub fn writer(&mut self) -> &mut dyn Write {
        &mut self.0
    }

    pub fn copy_to(&mut self, out: &mut dyn Write) -> io::Result<()> {
        io::copy(&mut self.reader()?, out).map(drop)
    }

    /// From the start.
    pub fn reader(&mut self) -> io::Result<io::BufReader<File>> {
        self.rewind()?;
        Ok(io::BufReader::with_capacity(1 << 16, self.0.get_ref().try_clone()?))
    }

    /// What is written next replaces the start.
    pub fn rewind(&mut self) -> io::Result<()> {
        self.0.rewind()
    }
}

/// Holds files until they can all take their places, and vanishes with whatever is still in it.
pub struct PendingFolder {
    folder: TempDir,
    _listing: Listing,
}

impl PendingFolder {
    pub fn create_in(parent: &Path) -> io::Result<Self> {
        let (folder, _listing) = Listing::of(|| tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent))?;
        Ok(Self { folder, _listing })
    }

    /// Calls `work` with the folder's path. [`exit_without_leftovers`] waits for it, so it is never half done.
    pub fn with<T>(&self, work: impl FnOnce(&Path) -> T) -> T {
        let _paths = temporaries();
        work(self.folder.path())
    }

    /// Leaves it on the disk.
    pub fn keep(self) -> PathBuf {
        self.folder.keep()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finished_work_is_kept_if_it_cannot_take_its_name() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.csv");
        let mut file = PendingFile::create(&path).unwrap();
        file.write(|out| out.write_all(b"an hour's work")).unwrap();
        std::fs::create_dir(&path).unwrap();
        let error = file.commit().unwrap_err().to_string();
        assert_eq!(std::fs::read_to_string(error.split_once("kept as ").unwrap().1).unwrap(), "an hour's work");
    }
}
