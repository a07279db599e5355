//! One shape as Wavefront OBJ.

use std::io::{self, Write};
use std::path::Path;

use bevy::prelude::Vec3;

use super::animation::{all_cloths, check_vertex_count};
use super::{Frame, Output, PendingFile, WriteError};
use crate::scene::{ClothEntry, ClothSource, LabelKind, Outline, Scene};

/// About how many bytes one shape takes.
pub fn size(Outline { scene, sources }: &Outline) -> f64 {
    let of_cloth = |source: &&ClothSource| {
        let (vertices, uvs, corners) = (source.vertex_count(), source.uv_count(), source.corner_count());
        let index_width = u64::from(vertices.max(1).ilog10()) + 2;
        36 * vertices + 24 * uvs + corners * index_width * if uvs == 0 { 1 } else { 2 }
    };
    (scene.copies().len() as u64 * sources.iter().map(of_cloth).sum::<u64>()) as f64
}

/// All the cloths are groups of one object, because a point cache moves one object with all of their vertices.
/// A pattern's panels are groups too.
pub fn write(out: &mut dyn Write, header: &str, cloths: &[ClothEntry], vertices: &[Vec3]) -> io::Result<()> {
    check_vertex_count(vertices, cloths.iter().map(|cloth| cloth.mesh.shape.vertices().len()).sum())?;
    writeln!(out, "{header}o cloth")?;
    let (mut first_vertex, mut first_uv) = (1, 1);
    for (index, cloth @ ClothEntry { mesh, .. }) in cloths.iter().enumerate() {
        let count = mesh.shape.vertices().len();
        for Vec3 { x, y, z } in &vertices[first_vertex - 1..][..count] {
            writeln!(out, "v {x} {y} {z}")?;
        }
        for [u, v] in &mesh.shape.uvs {
            writeln!(out, "vt {u} {v}")?;
        }
        writeln!(out, "g cloth_{index}\ns 1")?;
        let is_pattern = cloth.source.loaded().is_some_and(|loaded| loaded.file.is_pattern());
        let mut panels = mesh.labels.runs(LabelKind::Group).into_iter().filter(|_| is_pattern).peekable();
        for (face, corners) in kept_faces(cloth) {
            while let Some((_, name)) = panels.next_if(|&(first, _)| first <= face) {
                // A name in an OBJ is one word.
                writeln!(out, "g cloth_{index} {}", name.replace(|it: char| !it.is_alphanumeric() && it != '-', "_"))?;
            }
            write!(out, "f")?;
            for (place, corner) in corners {
                write!(out, " {}", first_vertex + corner as usize)?;
                if let Some(uvs) = &mesh.shape.uv_faces[face] {
                    write!(out, "/{}", first_uv + uvs.corners()[place] as usize)?;
                }
            }
            writeln!(out)?;
        }
        for [from, to] in loose_edges(cloth) {
            writeln!(out, "l {} {}", first_vertex + from, first_vertex + to)?;
        }
        (first_vertex, first_uv) = (first_vertex + count, first_uv + mesh.shape.uvs.len());
    }
    Ok(())
}

/// Each face, with the place and the vertex of each corner, wound as the repairs left it. A face or half a quad that
/// was dropped from the simulation is left out, since a stray corner stays behind.
fn kept_faces(cloth: &ClothEntry) -> impl Iterator<Item = (usize, impl Iterator<Item = (usize, u32)>)> {
    cloth.model.surface.sources.chunk_by(|a, b| a.0 == b.0).map(|triangles| {
        let (face, [_, second, third]) = triangles[0];
        // The first corner stays first, so that a quad keeps its diagonal.
        let order = if second < third { [0, 1, 2, 3] } else { [0, 3, 2, 1] };
        let is_kept = move |place: &u8| triangles.iter().any(|(_, places)| places.contains(place));
        let corners = cloth.mesh.shape.faces[face as usize].corners();
        (face as usize, order.into_iter().filter(is_kept).map(usize::from).map(move |place| (place, corners[place])))
    })
}

/// An edge for each vertex that is in no face. Blender would drop it otherwise, and the point cache would not fit.
/// The edge goes to a vertex in the same place if there is one, so that it is not seen, and else to another stray.
fn loose_edges(cloth: &ClothEntry) -> Vec<[usize; 2]> {
    let particle_of = cloth.model.particle_of();
    let (mut is_in_face, mut anchors) =
        (vec![false; particle_of.len()], vec![None; cloth.model.rest_positions().len()]);
    for (_, corner) in kept_faces(cloth).flat_map(|(_, corners)| corners) {
        is_in_face[corner as usize] = true;
        anchors[particle_of[corner as usize] as usize] = Some(corner as usize);
    }
    let (mut edges, mut strays) = (Vec::new(), Vec::new());
    for vertex in (0..particle_of.len()).filter(|&vertex| !is_in_face[vertex]) {
        match anchors[particle_of[vertex] as usize] {
            Some(twin) => edges.push([vertex, twin]),
            None => strays.push(vertex),
        }
    }
    if strays.len() == 1 {
        strays.extend(is_in_face.iter().position(|&is_in| is_in));
    }
    edges.extend(strays.windows(2).map(|pair| [pair[0], pair[1]]));
    edges
}

/// The shape at the last step.
pub struct FinalObj {
    file: PendingFile,
    cloths: Vec<ClothEntry>,
    latest: Vec<Vec3>,
}

impl FinalObj {
    pub fn create(path: &Path, scene: &Scene) -> Result<Self, WriteError> {
        Ok(Self { file: PendingFile::create(path)?, cloths: all_cloths(scene), latest: Vec::new() })
    }
}

impl Output for FinalObj {
    fn wants_vertices(&self) -> bool {
        true
    }

    fn record(&mut self, frame: &Frame) -> Result<(), WriteError> {
        frame.vertices.clone_into(&mut self.latest);
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<(), WriteError> {
        self.file.write(|out| write(out, "# Drape\n", &self.cloths, &self.latest))?;
        self.file.commit()
    }
}
