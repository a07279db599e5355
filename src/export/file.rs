//! Writing that loses nothing: to a temporary file beside the target, then a rename.

use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct WriteError {
    path: PathBuf,
    cause: String,
}

impl WriteError {
    pub fn new(path: &Path, cause: impl ToString) -> Self {
        // The temporary file's name means nothing to the user.
        let cause = cause.to_string();
        Self { path: path.into(), cause: cause.split(" at path ").next().unwrap_or_default().into() }
    }
}

/// Takes its name on [`Self::commit`], and vanishes if dropped before.
pub struct PendingFile {
    writer: BufWriter<NamedTempFile>,
    path: PathBuf,
}

impl PendingFile {
    pub fn create(path: &Path) -> Result<Self, WriteError> {
        match path.metadata() {
            Ok(existing) if !existing.is_file() => return Err(WriteError::new(path, "it is not an ordinary file")),
            Ok(existing) if existing.permissions().readonly() => return Err(WriteError::new(path, "it is read-only")),
            _ => {}
        }
        let mut builder = tempfile::Builder::new();
        builder.prefix(".drape-");
        // A temporary file is private; the result should be readable like any other.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let file = builder.tempfile_in(folder).map_err(|error| WriteError::new(path, error))?;
        Ok(Self { writer: BufWriter::new(file), path: path.into() })
    }

    /// Names this file in any error of `write`.
    pub fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), WriteError> {
        write(&mut self.writer).map_err(|error| self.error(error))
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
        let Self { writer, path } = self;
        let file = writer.into_inner().map_err(|error| WriteError::new(&path, error.error()))?;
        file.persist(&path).map(drop).map_err(|error| WriteError::new(&path, error.error))
    }
}
