//! Meshes and scene files as people really save them.

mod gltf;
mod gltf_faults;
pub mod gltf_file;
mod info;
mod obj;
mod paths;

use crate::folder::Folder;

type Point = [f32; 3];

/// The vertices and faces of `file` as a cloth with `keys`, before any step. Faces count from 0.
fn read_back(folder: &Folder, file: &str, keys: &str) -> (Vec<Point>, Vec<Vec<usize>>) {
    folder.write("read.toml", format!("[[cloth]]\nmesh = '{file}'\n{keys}"));
    folder.drape("run read.toml --seconds 0 --out read-back.obj", 0);
    let point = |words: &Vec<String>| [0, 1, 2].map(|axis| words[axis].parse().unwrap());
    let corner = |word: &String| word.split('/').next().unwrap().parse::<usize>().unwrap() - 1;
    let faces = folder.statements("read-back.obj", "f");
    let faces = faces.iter().map(|words| words.iter().map(corner).collect());
    (folder.statements("read-back.obj", "v").iter().map(point).collect(), faces.collect())
}

#[track_caller]
fn assert_near(got: &[Point], wanted: &[Point]) {
    let is_near = got.as_flattened().iter().zip(wanted.as_flattened()).all(|(a, b)| (a - b).abs() < 1e-5);
    assert!(got.len() == wanted.len() && is_near, "got {got:?}, wanted {wanted:?}");
}

#[track_caller]
fn assert_says(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "wanted `{wanted}` in: {text}");
}
