//! Reads Wavefront OBJ, keeping the file's vertex order and naming the line of each fault.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use bevy::math::Vec3;

use super::polygon::Splitter;
use super::smoothing::{Smoothing, SmoothingGroup};
use super::statement::{first_word, without_comment};
use super::{
    CHANNELS, FARTHEST, LIMIT_MB, LabelKind, Labels, LoadedMesh, Materials, MeshFile, Role, check_size, find_name,
    loose_edges, mtl, nodes_of,
};
use crate::scene::files::Files;
use crate::scene::picture::PictureStore;
use crate::scene::text::{self, excerpt};
use crate::scene::{InputError, SourceMesh};
use crate::sim::shape::Face;
use crate::sim::{Shape, Vector3};

/// Splitting a face takes time in proportion to the square of its corners, at worst.
const MAX_CORNERS: usize = 10_000;
/// The most names that are taken from one `g` line.
const MAX_GROUPS: usize = 32;
/// Stands for the texture index of a corner that has none.
const NO_UV: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Corner {
    vertex: u32,
    uv: u32,
    smoothing: SmoothingGroup,
}

/// The names that apply to a face; each is empty if there is none.
#[derive(Clone, Default)]
struct Names {
    object: Rc<str>,
    group: Rc<str>,
    material: Rc<str>,
}

/// Faces that follow one another under the same names.
struct Run {
    names: Names,
    faces: Range<usize>,
    triangles: usize,
}

#[derive(Default)]
struct Reader {
    vertices: Vec<Vector3<f32>>,
    /// Each vertex's colour, up to the last vertex that has one.
    colours: Vec<[f32; 4]>,
    /// 4 if any colour has alpha, or else 3; 0 if there are no colours.
    channels: usize,
    uvs: Vec<[f32; 2]>,
    normals: Vec<SmoothingGroup>,
    /// From the latest `s` statement, for corners that have no normal.
    smoothing: SmoothingGroup,
    /// Face after face.
    corners: Vec<Corner>,
    /// Places in `corners`.
    faces: Vec<Range<usize>>,
    triangles: usize,
    runs: Vec<Run>,
    /// The segments of its `l` lines. An index that cannot be read is out of range, which matters only if they are sewn.
    lines: Vec<[u32; 2]>,
    names: Names,
    /// Whether `names` has been set since the last face.
    is_renamed: bool,
    libraries: Vec<String>,
    has_curves: bool,
    /// The highest vertex index so far, and its line. A face may come before its vertices.
    highest: Option<(u32, usize)>,
}

pub fn read(file: &MeshFile, role: Role, files: &Files, pictures: &mut PictureStore) -> Result<LoadedMesh, InputError> {
    let at = |(line, cause): (usize, String)| InputError::new(format!("{}:{line}", file.path.display()), cause);
    let reader = Reader::parse(&files.text(&file.path, LIMIT_MB)?).map_err(at)?;
    if reader.faces.is_empty() {
        let hint = if reader.has_curves { "; convert its curves and NURBS surfaces to polygons" } else { "" };
        return Err(file.error(format!("the mesh has no faces (`f` lines){hint}")));
    }
    let nodes = nodes_of(reader.runs.iter().flat_map(|Run { names, triangles, .. }| {
        [(&*names.object, *triangles), (&*names.group, if names.group == names.object { 0 } else { *triangles })]
    }));
    let wanted = file.node.as_ref().map(|node| find_name(node, reader.runs.iter().flat_map(Run::node_names), &nodes));
    let wanted = wanted.transpose().map_err(|cause| file.error(cause))?;
    let is_chosen = |run: &&Run| wanted.is_none_or(|wanted| run.node_names().any(|name| name == wanted));
    let runs: Vec<&Run> = reader.runs.iter().filter(is_chosen).collect();

    let (mut mesh, smoothing, material_runs) = reader.mesh(&runs);
    let mut kept: Vec<u32> = (0..reader.vertices.len() as u32).collect();
    if wanted.is_some() {
        kept = keep_used(&mut mesh.shape.vertices, mesh.shape.faces.iter_mut().collect());
        keep_used(&mut mesh.shape.uvs, mesh.shape.uv_faces.iter_mut().flatten().collect());
    }
    reader.label_paint(&kept, &mut mesh.labels);
    let (materials, smoothing) = match role {
        Role::Cloth => {
            (mtl::read(&file.path, &reader.libraries, &material_runs, files, pictures), Smoothing::default())
        }
        Role::Collider => (Materials::default(), smoothing),
    };
    let renumbered =
        |&[a, b]: &[u32; 2]| Some([kept.binary_search(&a).ok()? as u32, kept.binary_search(&b).ok()? as u32]);
    let lines =
        if wanted.is_some() { reader.lines.iter().filter_map(renumbered).collect() } else { reader.lines.clone() };
    Ok(LoadedMesh { materials, smoothing, nodes, seams: loose_edges(lines), ..LoadedMesh::bare(file, mesh) })
}

impl Run {
    /// `g left sleeve` answers to both `left sleeve`, as its author meant it, and each word, as the format has it.
    fn node_names(&self) -> impl Iterator<Item = &str> + Clone {
        let Names { object, group, .. } = &self.names;
        [&**object, &**group]
            .into_iter()
            .chain(group.split_whitespace().take(MAX_GROUPS))
            .filter(|name| !name.is_empty())
    }
}

impl Reader {
    /// An error is a line number and a cause.
    fn parse(text: &str) -> Result<Self, (usize, String)> {
        let (mut reader, mut joined) = (Self::default(), String::new());
        for (number, line) in (1..).zip(text::lines(text).chain([""])) {
            let line = without_comment(line).trim();
            joined.push_str(line.strip_suffix('\\').unwrap_or(line));
            if line.ends_with('\\') {
                joined.push(' ');
            } else {
                reader.statement(joined.trim(), number).map_err(|cause| (number, cause))?;
                joined.clear();
            }
        }
        match (reader.highest, reader.vertices.len()) {
            (Some((highest, line)), count) if highest as usize >= count => {
                Err((line, format!("a face uses vertex {}, but the file has {count}", u64::from(highest) + 1)))
            }
            _ => Ok(reader),
        }
    }

    /// Points and curves do not make cloth, and are passed over.
    fn statement(&mut self, statement: &str, line: usize) -> Result<(), String> {
        let (keyword, rest) = first_word(statement);
        let (is, mut words) = (|name: &str| keyword.eq_ignore_ascii_case(name), rest.split_whitespace());
        let name = || Rc::from(rest);
        if is("v") {
            check_size(self.vertices.len() + 1, 0)?;
            let mut coordinate = || number(words.next().ok_or("a vertex needs three numbers")?);
            self.vertices.push(Vector3::new(coordinate()?, coordinate()?, coordinate()?));
            self.colour(words);
        } else if is("vt") {
            let mut coordinate = || words.next().map_or(Ok(0.0), texture_coordinate);
            self.uvs.push([coordinate()?, coordinate()?]);
        } else if is("vn") {
            let normal = [(); 3].map(|()| words.next().and_then(|word| word.parse().ok()).unwrap_or(0.0));
            self.normals.push(SmoothingGroup::of_normal(Vec3::from_array(normal)));
        } else if is("s") {
            // Only different numbers need to stay apart, so a large one may wrap round.
            let group = if rest.eq_ignore_ascii_case("on") { 1 } else { rest.parse::<u32>().unwrap_or(0) };
            self.smoothing = if group == 0 { SmoothingGroup::Flat } else { SmoothingGroup::Numbered(group as u16) };
        } else if is("f") || is("fo") {
            self.face(words, line)?;
        } else if is("l") {
            let vertex = |word: &str| index(word.split('/').next().unwrap_or_default(), self.vertices.len());
            let ends = Vec::from_iter(words.take(MAX_CORNERS).map(|word| vertex(word).unwrap_or(u32::MAX)));
            self.lines.extend(ends.array_windows::<2>());
        } else if is("o") {
            (self.names.object, self.names.group, self.is_renamed) = (name(), Rc::default(), true);
        } else if is("g") {
            (self.names.group, self.is_renamed) = (name(), true);
        } else if is("usemtl") {
            (self.names.material, self.is_renamed) = (name(), true);
        } else if is("mtllib") && self.libraries.len() < mtl::MAX_LIBRARIES {
            self.libraries.extend(Some(rest.to_owned()).filter(|name| !self.libraries.contains(name)));
        } else if is("cstype") {
            self.has_curves = true;
        } else if let [b'v' | b'V' | b'f' | b'F', b'0'..=b'9' | b'-' | b'.' | b',' | b';', ..] = keyword.as_bytes() {
            // To pass over a vertex would shift every index after it.
            return Err(format!("`{}` needs a space after its first letter", excerpt(keyword)));
        }
        Ok(())
    }

    /// Reads the numbers after the latest vertex's position. One alone is a weight for curves, not a colour.
    fn colour<'a>(&mut self, words: impl Iterator<Item = &'a str>) {
        let (mut colour, mut count) = ([0.0; 4], 0);
        for (channel, value) in colour.iter_mut().zip(words.map_while(|word| word.parse().ok())) {
            (*channel, count) = (value, count + 1);
        }
        if count >= 3 {
            self.colours.resize(self.vertices.len() - 1, [0.0; 4]);
            self.colours.push(colour);
            self.channels = self.channels.max(count);
        }
    }

    /// `vertices` are the file's vertices that the mesh keeps. Scanners write colours from 0 to 255.
    fn label_paint(&self, vertices: &[u32], labels: &mut Labels) {
        let full = if self.colours.as_flattened().iter().any(|&value| value >= 2.0) { 255.0 } else { 1.0 };
        for (channel, name) in CHANNELS.into_iter().enumerate().take(self.channels) {
            let value = |&vertex: &u32| self.colours.get(vertex as usize).map_or(0.0, |colour| colour[channel] / full);
            labels.add_paint(LabelKind::Paint, name, 0, vertices.iter().map(value).map(f64::from));
        }
    }

    fn face<'a>(&mut self, words: impl Iterator<Item = &'a str>, line: usize) -> Result<(), String> {
        let start = self.corners.len();
        for word in words.take(MAX_CORNERS + 1) {
            let mut parts = word.split('/');
            let vertex = index(parts.next().unwrap_or_default(), self.vertices.len())?;
            let uv = parts.next().filter(|uv| !uv.is_empty()).and_then(|uv| index(uv, self.uvs.len()).ok());
            let normal = parts.next().filter(|normal| !normal.is_empty());
            let normal = normal.and_then(|normal| self.normals.get(index(normal, self.normals.len()).ok()? as usize));
            let smoothing = normal.copied().unwrap_or(self.smoothing);
            self.corners.push(Corner { vertex, uv: uv.unwrap_or(NO_UV), smoothing });
            if self.highest.is_none_or(|(highest, _)| vertex > highest) {
                self.highest = Some((vertex, line));
            }
        }
        let triangles = match self.corners.len() - start {
            count @ ..3 => return Err(format!("a face needs at least three corners, and this has {count}")),
            count @ ..=MAX_CORNERS => count - 2,
            _ => return Err(format!("this face is over the limit of {MAX_CORNERS} corners")),
        };
        self.triangles += triangles;
        check_size(0, self.triangles)?;
        self.faces.push(start..self.corners.len());
        let (end, is_renamed) = (self.faces.len(), std::mem::take(&mut self.is_renamed));
        match self.runs.last_mut() {
            Some(run) if !is_renamed => (run.faces.end, run.triangles) = (end, run.triangles + triangles),
            _ => self.runs.push(Run { names: self.names.clone(), faces: end - 1..end, triangles }),
        }
        Ok(())
    }

    /// The faces of `runs`, with every vertex of the file; their smoothing; and each run's material and face count.
    fn mesh<'a>(&self, runs: &[&'a Run]) -> (SourceMesh, Smoothing, Vec<(&'a str, usize)>) {
        let shape = Shape::of_faces(self.vertices.clone(), Vec::new(), self.uvs.clone(), Vec::new());
        let (mut mesh, mut splitter) = (SourceMesh { shape, labels: Labels::default() }, Splitter::default());
        let (mut smoothing, mut materials) = (Smoothing::default(), Vec::new());
        for &run in runs {
            let first = mesh.shape.faces.len();
            for corners in self.faces[run.faces.clone()].iter().map(|face| &self.corners[face.clone()]) {
                if corners.len() <= 4 {
                    add_face(&mut mesh.shape, &mut smoothing, corners);
                    continue;
                }
                for triangle in splitter.split(corners.iter().map(|corner| self.vertices[corner.vertex as usize])) {
                    add_face(&mut mesh.shape, &mut smoothing, &triangle.map(|place| corners[place as usize]));
                }
            }
            let faces = first..mesh.shape.faces.len();
            materials.push((&*run.names.material, faces.len()));
            mesh.labels.add_faces(LabelKind::Material, &run.names.material, faces.clone());
            for name in BTreeSet::from_iter(run.node_names()) {
                mesh.labels.add_faces(LabelKind::Group, name, faces.clone());
            }
        }
        (mesh, smoothing, materials)
    }
}

/// From three or four corners.
fn add_face(shape: &mut Shape, smoothing: &mut Smoothing, corners: &[Corner]) {
    let face = |index_of: fn(Corner) -> u32| match *corners {
        [a, b, c, d] => Face::Quad([a, b, c, d].map(index_of)),
        _ => Face::Triangle([0, 1, 2].map(|place| index_of(corners[place]))),
    };
    shape.faces.push(face(|corner| corner.vertex));
    // Some exporters write texture indices and no `vt` lines; the shape is still whole.
    let has_uvs = corners.iter().all(|corner| (corner.uv as usize) < shape.uvs.len());
    shape.uv_faces.push(has_uvs.then(|| face(|corner| corner.uv)));
    smoothing.0.push([0, 1, 2, 3].map(|place| corners.get(place).map_or(SmoothingGroup::Flat, |it| it.smoothing)));
}

/// Drops the values that no face uses. The rest keep their order; returns their old indices.
fn keep_used<T>(values: &mut Vec<T>, faces: Vec<&mut Face>) -> Vec<u32> {
    let mut used: Vec<u32> = faces.iter().flat_map(|face| face.corners()).copied().collect();
    used.sort_unstable();
    used.dedup();
    let renumber = |old: u32| used.partition_point(|&other| other < old) as u32;
    for face in faces {
        *face = match *face {
            Face::Triangle(corners) => Face::Triangle(corners.map(renumber)),
            Face::Quad(corners) => Face::Quad(corners.map(renumber)),
        };
    }
    let mut indices = 0..;
    values.retain(|_| indices.next().is_some_and(|index| used.binary_search(&index).is_ok()));
    used
}

fn number(word: &str) -> Result<f32, String> {
    match word.parse::<f32>() {
        Ok(number) if number.abs() <= FARTHEST => Ok(number),
        Ok(_) => Err(format!("`{}` is not a finite number of at most {FARTHEST}", excerpt(word))),
        Err(_) if word.contains(',') => Err(format!(
            "`{}` has a comma; write decimals with a point, and put only spaces between numbers",
            excerpt(word)
        )),
        Err(_) => Err(format!("`{}` is not a number", excerpt(word))),
    }
}

/// A failed UV unwrap leaves NaN, in any C library's spelling. That is read as 0, since the shape is still sound.
fn texture_coordinate(word: &str) -> Result<f32, String> {
    number(word).or_else(|cause| {
        let is_undefined = word.parse::<f32>().is_ok() || word.contains(".#") || word.to_lowercase().contains("nan");
        if is_undefined { Ok(0.0) } else { Err(cause) }
    })
}

/// The result counts from 0. A negative index counts back from the latest of the `count` so far.
fn index(word: &str, count: usize) -> Result<u32, String> {
    let given: i64 = word.parse().map_err(|_| format!("`{}` in a face is not an index", excerpt(word)))?;
    let index = if given < 0 { given + count as i64 } else { given - 1 };
    u32::try_from(index).map_err(|_| format!("a face uses vertex {given}, but the {count} so far are numbered from 1"))
}
