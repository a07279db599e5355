//! One OBJ a frame, numbered from 0. Like any other output, a sequence replaces an earlier one as a whole.

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use bevy::prelude::Vec3;

use super::animation::{Animation, all_cloths};
use super::file::{PendingFolder, check_replaceable, parent_folder};
use super::{WriteError, obj};
use crate::scene::{ClothEntry, Scene};
use crate::units::count;

/// Stands for the frame number in the name of a sequence.
pub const NUMBER_MARK: &str = "####";
/// How every frame starts, and no other OBJ.
const HEADER: &str = "# A frame of a Drape sequence\n";

/// The name of a sequence. The number is at least as wide as the run of `#`.
pub struct Pattern {
    path: PathBuf,
    before: String,
    width: usize,
    after: String,
}

impl Pattern {
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy();
        let (before, rest) = name.split_at(name.find(NUMBER_MARK)?);
        let after = rest.trim_start_matches('#');
        Some(Self { path: path.into(), before: before.into(), width: rest.len() - after.len(), after: after.into() })
    }

    fn name(&self, frame: u64) -> String {
        format!("{}{frame:0width$}{}", self.before, self.after, width = self.width)
    }

    fn path(&self, frame: u64) -> PathBuf {
        self.path.with_file_name(self.name(frame))
    }

    /// Which frame `file` would be.
    pub fn number(&self, file: &Path) -> Option<u64> {
        let digits = file.file_name()?.to_str()?.strip_prefix(&self.before)?.strip_suffix(&self.after)?;
        digits.parse().ok().filter(|&frame| self.path(frame) == file)
    }

    /// The frames that are in the folder now.
    fn existing(&self) -> impl Iterator<Item = u64> {
        let entries = parent_folder(&self.path).read_dir().into_iter().flatten().flatten();
        entries.filter_map(|entry| self.number(&self.path.with_file_name(entry.file_name())))
    }

    /// The first frame that is in the folder now.
    pub fn first_existing(&self) -> Option<PathBuf> {
        self.existing().min().map(|frame| self.path(frame))
    }

    /// The frames by which an earlier run of ours was longer than this many.
    fn tail(&self, frames: u64) -> Range<u64> {
        frames..frames + (frames..).take_while(|&frame| self.is_ours(frame)).count() as u64
    }

    /// Whether a frame in the folder is one that we wrote and that nobody has protected.
    fn is_ours(&self, frame: u64) -> bool {
        let (path, mut start) = (self.path(frame), [0; HEADER.len()]);
        check_replaceable(&path).is_ok()
            && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == HEADER.as_bytes()
    }

    /// About files that would pass for more of a sequence of this many frames.
    pub fn warning(&self, frames: u64) -> Option<String> {
        let end = self.tail(frames).end;
        let others: Vec<u64> = self.existing().filter(|&frame| frame >= end).collect();
        let (files, first) = (count(others.len(), "file"), self.name(*others.iter().min()?));
        Some(format!("{files} numbered past the last frame, from {first} on, will stay and are no part of this run"))
    }
}

pub struct ObjSequence {
    pattern: Pattern,
    pending: PendingFolder,
    cloths: Vec<ClothEntry>,
    frames: u64,
}

impl ObjSequence {
    pub fn create(pattern: Pattern, scene: &Scene) -> Result<Self, WriteError> {
        pattern.existing().chain([0]).try_for_each(|frame| check_replaceable(&pattern.path(frame)))?;
        let pending = PendingFolder::create_in(parent_folder(&pattern.path))
            .map_err(|error| WriteError::new(&pattern.path, error))?;
        Ok(Self { pattern, pending, cloths: all_cloths(scene), frames: 0 })
    }
}

impl Animation for ObjSequence {
    fn add(&mut self, vertices: &[Vec3]) -> Result<(), WriteError> {
        let file = self.pending.with(|folder| File::create(folder.join(self.pattern.name(self.frames))));
        let written = file.map(BufWriter::new).and_then(|mut out| {
            obj::write(&mut out, HEADER, &self.cloths, vertices)?;
            out.flush()
        });
        written.map_err(|error| WriteError::new(&self.pattern.path(self.frames), error))?;
        self.frames += 1;
        Ok(())
    }

    fn close(self) -> Result<(), WriteError> {
        let Self { pattern, pending, frames, .. } = self;
        let failure = pending.with(|folder| {
            let rename = |frame: u64| std::fs::rename(folder.join(pattern.name(frame)), pattern.path(frame));
            (0..frames).find_map(|frame| Some((frame, rename(frame).err()?)))
        });
        if let Some((frame, error)) = failure {
            let cause = format!("{error}; this frame and the later ones are kept in {}", pending.keep().display());
            return Err(WriteError::new(&pattern.path(frame), cause));
        }
        // The tail of a longer run would play as the end of this one.
        let mut paths = pattern.tail(frames).map(|frame| pattern.path(frame));
        pending.with(|_| {
            paths.try_for_each(|path| std::fs::remove_file(&path).map_err(|error| WriteError::new(&path, error)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_that_cannot_take_their_names_are_kept() {
        let (folder, scene) = (tempfile::tempdir().unwrap(), crate::scene::load("flag".as_ref(), &[]).unwrap());
        let mut sequence = ObjSequence::create(Pattern::of(&folder.path().join("f####.obj")).unwrap(), &scene).unwrap();
        let vertices = vec![Vec3::ZERO; scene.outline().vertex_count() as usize];
        (0..3).for_each(|_| sequence.add(&vertices).unwrap());
        std::fs::create_dir(folder.path().join("f0001.obj")).unwrap();
        let error = sequence.close().unwrap_err().to_string();
        assert_eq!(Path::new(error.split_once("kept in ").unwrap().1).read_dir().unwrap().count(), 2);
        assert!(folder.path().join("f0000.obj").is_file());
    }
}
