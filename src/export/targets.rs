//! What is checked of the outputs together, before any work is done.

use std::path::{Path, PathBuf};

use super::WriteError;
use super::file::{check_replaceable, destination, parent_folder};
use super::format::{Detail, Format, refusal};
use super::sequence::Pattern;
use crate::scene::{InputError, Outline, Scene};
use crate::units::brief;

/// Refuses an output that would replace another output, or a file that the scene was read from.
pub fn check_targets(paths: &[PathBuf], scene: &Scene) -> Result<(), InputError> {
    let inputs: Vec<PathBuf> = scene.files.iter().filter_map(|file| file.canonicalize().ok()).collect();
    let targets: Vec<PathBuf> = paths.iter().map(|path| destination(path)).collect();
    for (index, (path, target)) in paths.iter().zip(&targets).enumerate() {
        let pattern = Pattern::of(target);
        let replaces = |file: &PathBuf| file == target || pattern.as_ref().is_some_and(|it| it.number(file).is_some());
        if targets.iter().enumerate().any(|(other, file)| other != index && replaces(file)) {
            return Err(refusal(path, "given twice"));
        }
        if let Some(input) = inputs.iter().find(|file| replaces(file)) {
            let name = input.file_name().unwrap_or_default().display();
            return Err(refusal(
                path,
                format!("the scene reads this file, and {name} would be lost; choose another name"),
            ));
        }
    }
    Ok(())
}

/// The format of each output of a whole run. Refuses those that are past a limit, or have no place or no room.
pub fn check_run<E: From<InputError> + From<WriteError>>(
    paths: &[PathBuf],
    outline: &Outline,
    detail: Detail,
) -> Result<Vec<Format>, E> {
    let sized = paths.iter().map(|path| Format::for_run(path, outline, detail));
    let (formats, rooms): (Vec<Format>, Vec<f64>) = sized.collect::<Result<_, _>>()?;
    // One that exists may be an input, which is the better thing to say of it.
    paths.iter().filter(|path| !path.exists()).try_for_each(|path| check_replaceable(path))?;
    check_room(&Vec::from_iter(paths.iter().map(PathBuf::as_path).zip(rooms)))?;
    Ok(formats)
}

/// Fails if the outputs on some disk need more bytes than it has free. Earlier files stay until the new are whole.
fn check_room(needs: &[(&Path, f64)]) -> Result<(), WriteError> {
    for &(path, _) in needs {
        // Some network and virtual disks report no size at all.
        let Some(disk) = fs4::statvfs(parent_folder(&destination(path))).ok().filter(|disk| disk.total_space() > 0)
        else {
            continue;
        };
        let beside = needs.iter().filter(|(other, _)| disk_of(other) == disk_of(path));
        let (needed, free) = (beside.map(|(_, bytes)| bytes).sum::<f64>(), disk.available_space() as f64);
        if needed > free {
            let [needed, free] = [needed, free].map(byte_count);
            return Err(WriteError::new(
                path,
                format!("the outputs need about {needed}, and the disk has {free} free"),
            ));
        }
    }
    Ok(())
}

#[cfg(unix)]
fn disk_of(path: &Path) -> Option<u64> {
    parent_folder(&destination(path)).metadata().ok().map(|folder| std::os::unix::fs::MetadataExt::dev(&folder))
}

#[cfg(not(unix))]
fn disk_of(path: &Path) -> Option<PathBuf> {
    destination(path).ancestors().last().map(Into::into)
}

fn byte_count(bytes: f64) -> String {
    if bytes >= 1e9 { format!("{} GB", brief(bytes / 1e9)) } else { format!("{} MB", brief(bytes / 1e6)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outputs_that_fit_one_by_one_but_not_together_are_refused() {
        let folder = tempfile::tempdir().unwrap();
        let (a, b) = (folder.path().join("a.pc2"), folder.path().join("b.glb"));
        let most = 0.7 * fs4::available_space(folder.path()).unwrap() as f64;
        assert!(check_room(&[(&a, most)]).is_ok());
        let error = check_room(&[(&a, most), (&b, most)]).unwrap_err().to_string();
        assert!(error.contains("a.pc2") && error.contains("free"), "{error}");
    }
}
