//! Reads Wavefront OBJ, keeping the file's vertex order and naming the line of each fault.

use super::text::excerpt;
use super::{InputError, SourceMesh};
use crate::sim::shape::Face;
use crate::sim::{ClothError, MAX_PARTICLES, Shape, Vector3};

#[derive(Default)]
struct Reader {
    vertices: Vec<Vector3<f32>>,
    uvs: Vec<[f32; 2]>,
    faces: Vec<Face>,
    uv_faces: Vec<Option<Face>>,
    /// The highest vertex index so far, and its line. A face may come before its vertices.
    highest: (u32, usize),
}

pub fn parse(name: &str, text: &str) -> Result<SourceMesh, InputError> {
    let at = |line: usize, cause: String| InputError::new(format!("{name}:{line}"), cause);
    let (mut reader, mut joined) = (Reader::default(), String::new());
    for (number, line) in (1..).zip(text.lines().chain([""])) {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        joined.push_str(line.strip_suffix('\\').unwrap_or(line));
        if line.ends_with('\\') {
            joined.push(' ');
        } else {
            reader.statement(&joined, number).map_err(|cause| at(number, cause))?;
            joined.clear();
        }
    }
    let Reader { vertices, uvs, faces, mut uv_faces, highest: (highest, line) } = reader;
    if faces.is_empty() {
        return Err(InputError::new(name, "the mesh has no faces (`f` lines)"));
    }
    if highest as usize >= vertices.len() {
        return Err(at(
            line,
            format!("a face uses vertex {}, but the file has {}", u64::from(highest) + 1, vertices.len()),
        ));
    }
    // Some exporters write texture indices and no `vt` lines; the shape is still whole.
    for face in &mut uv_faces {
        face.take_if(|face| face.corners().iter().any(|&uv| uv as usize >= uvs.len()));
    }
    Ok(SourceMesh { shape: Shape { vertices, faces }, uvs, uv_faces })
}

impl Reader {
    /// Normals, groups, materials, lines and curves do not make cloth, and are passed over.
    fn statement(&mut self, statement: &str, line: usize) -> Result<(), String> {
        let mut words = statement.split_whitespace();
        match words.next().unwrap_or_default() {
            "v" | "V" if self.vertices.len() >= MAX_PARTICLES => {
                return Err(ClothError::TooManyParticles(self.vertices.len() as u64 + 1).to_string());
            }
            "v" | "V" => {
                let mut coordinate = || number(words.next().ok_or("a vertex needs three numbers")?);
                self.vertices.push(Vector3::new(coordinate()?, coordinate()?, coordinate()?));
            }
            "vt" | "VT" => {
                let mut coordinate = || words.next().map_or(Ok(0.0), number);
                self.uvs.push([coordinate()?, coordinate()?]);
            }
            "f" | "F" => self.face(words, line)?,
            _ => {}
        }
        Ok(())
    }

    fn face<'a>(&mut self, words: impl Iterator<Item = &'a str>, line: usize) -> Result<(), String> {
        let (mut corners, mut uvs) = (Vec::new(), Vec::new());
        for word in words {
            let mut parts = word.split('/');
            let corner = index(parts.next().unwrap_or_default(), self.vertices.len())?;
            corners.push(corner);
            uvs.extend(parts.next().and_then(|uv| index(uv, self.uvs.len()).ok()));
            if corner > self.highest.0 || self.faces.is_empty() && corners.len() == 1 {
                self.highest = (corner, line);
            }
        }
        if corners.len() < 3 {
            return Err(format!("a face needs at least three corners, and this has {}", corners.len()));
        }
        self.faces.extend(Face::split(&corners));
        if uvs.len() == corners.len() {
            self.uv_faces.extend(Face::split(&uvs).map(Some));
        }
        self.uv_faces.resize(self.faces.len(), None);
        Ok(())
    }
}

fn number(word: &str) -> Result<f32, String> {
    match word.parse::<f32>() {
        Ok(number) if number.abs() <= 1e6 => Ok(number),
        Ok(_) => Err(format!("`{}` is not a finite number of at most 1000000", excerpt(word))),
        Err(_) if word.contains(',') => Err(format!("`{}` has a comma; write decimals with a point", excerpt(word))),
        Err(_) => Err(format!("`{}` is not a number", excerpt(word))),
    }
}

/// From 0. A negative index counts back from the latest of the `count` so far.
fn index(word: &str, count: usize) -> Result<u32, String> {
    let given: i64 = word.parse().map_err(|_| format!("`{}` in a face is not an index", excerpt(word)))?;
    let index = if given < 0 { given + count as i64 } else { given - 1 };
    u32::try_from(index).map_err(|_| format!("a face uses vertex {given}, but the {count} so far are numbered from 1"))
}
