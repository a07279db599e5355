//! The animation as binary glTF: a mesh for each cloth or body, a primitive for each material, and a morph target for each frame.
//!
//! The file's JSON comes before its data and depends on every frame, so both wait on the disk until the end.

mod buffer;
mod document;
mod material;
mod mesh;
mod rigid;

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;

use bevy::prelude::Vec3;

use super::animation::{Animation, check_vertex_count};
use super::file::Spool;
use super::subdivided::growth;
use super::{PendingFile, WriteError, bodies};
use crate::scene::{Outline, Scene};
use document::Document;
use mesh::baked_submeshes;

pub const DEFAULT_FPS: f64 = 30.0;
const BEVY_FRAMES: u64 = bevy::mesh::morph::MAX_MORPH_WEIGHTS as u64;
/// There is a weight for every frame in every frame, and their indices have 32 bits.
const MAX_FRAMES: u64 = u16::MAX as u64;
/// The file's length has 32 bits, which is a little more than this many bytes.
const MAX_SIZE: f64 = 4e9;
const WAYS_OUT: &str = "take fewer frames a second or fewer seconds, or write a .pc2";

/// The bytes that do not depend on the number of frames, and those that each frame adds. Both err on the high side.
/// The cloths will have `growth` times the vertices that they have.
fn size_parts(scene: &Scene, has_bodies: bool, growth: usize) -> (f64, f64) {
    let (once, a_frame) = rigid::size_parts(scene);
    let [mut once, mut a_frame] = [once, a_frame].map(|bytes| bytes * scene.copies().len());
    for submesh in scene.all_cloths().flat_map(|(_, cloth)| baked_submeshes(cloth)) {
        once += growth * (32 * submesh.sources.len() + 12 * submesh.triangles.len()) + 2000;
        a_frame += growth * 24 * submesh.sources.len() + 400;
    }
    for (.., loaded) in scene.copies().iter().flat_map(|_| bodies(scene)).filter(|_| has_bodies) {
        once += 24 * loaded.mesh.shape.vertices().len() + 24 * loaded.mesh.shape.faces.len() + 2000;
        a_frame += 24 * loaded.mesh.shape.vertices().len() + 400;
    }
    let pictures = scene.cloths.iter().flat_map(|cloth| cloth.looks.pictures());
    let distinct: HashMap<_, _> = pictures.map(|picture| (picture.content_id(), picture.bytes.len())).collect();
    let pictures: usize = distinct.values().sum();
    ((once + pictures) as f64, a_frame as f64)
}

/// About how many bytes a file takes, if the format can hold it. Seams and pictures count once the cloths are built.
pub fn size(outline: &Outline, frames: u64, has_bodies: bool) -> Result<f64, String> {
    let growth = growth(outline)?;
    let (once, a_frame) = size_parts(outline.scene, has_bodies, growth as usize);
    let size = once + a_frame.max(growth * 24.0 * outline.vertex_count() as f64) * frames as f64;
    check(frames, size).map(|()| size)
}

fn check(frames: u64, size: f64) -> Result<(), String> {
    if frames > MAX_FRAMES {
        Err(format!("{frames} frames are over the limit of {MAX_FRAMES} for a .glb; {WAYS_OUT}"))
    } else if size > MAX_SIZE {
        let (size, limit) = (size / 1e9, MAX_SIZE / 1e9);
        Err(format!("this would take about {size:.1} GB, over the limit of {limit} GB for a .glb; {WAYS_OUT}"))
    } else {
        Ok(())
    }
}

pub fn warning(frames: u64) -> Option<String> {
    (frames > BEVY_FRAMES).then(|| {
        format!(
            "{frames} frames are more than the {BEVY_FRAMES} that Bevy can load, and Blender imports thousands slowly; \
             if that matters, {WAYS_OUT}"
        )
    })
}

pub struct MorphAnimation {
    file: PendingFile,
    document: Document,
    size_parts: (f64, f64),
}

impl MorphAnimation {
    pub fn create(path: &Path, scene: &Scene, fps: f64, has_bodies: bool) -> Result<Self, WriteError> {
        let file = PendingFile::create(path)?;
        let document = Document::start(scene, fps, has_bodies, [Spool::beside(path)?, Spool::beside(path)?])
            .map_err(|error| file.error(error))?;
        Ok(Self { file, document, size_parts: size_parts(scene, has_bodies, 1) })
    }
}

impl Animation for MorphAnimation {
    fn add(&mut self, vertices: &[Vec3]) -> Result<(), WriteError> {
        // A recording's length is not known in advance. Refusing the frame leaves those before it fit to close.
        let (frames, (once, a_frame)) = (self.document.frames() + 1, self.size_parts);
        check(frames, once + a_frame * frames as f64).map_err(|cause| self.file.error(cause).at_limit())?;
        let added =
            check_vertex_count(vertices, self.document.vertex_count()).and_then(|()| self.document.add_frame(vertices));
        added.map_err(|error| self.file.error(error))
    }

    fn close(self) -> Result<(), WriteError> {
        let Self { mut file, mut document, .. } = self;
        if document.frames() == 0 {
            return Err(file.error("no frame was recorded"));
        }
        // The file's header and the JSON chunk's, both without their lengths.
        file.write(|out| {
            out.write_all(b"glTF\x02\0\0\0\0\0\0\0\0\0\0\0JSON")?;
            document.write_json(out)
        })?;
        let unpadded = file.length()?;
        let json_end = unpadded.next_multiple_of(4);
        file.write(|out| {
            out.write_all(&b"   "[..(json_end - unpadded) as usize])?;
            write_binary_chunk(out, &mut document)
        })?;
        let length =
            u32::try_from(file.length()?).map_err(|_| file.error("it is over the 4 GB that a .glb can hold"))?;
        file.patch(8, [length, json_end as u32 - 20].map(u32::to_le_bytes).as_flattened())?;
        file.commit()
    }
}

fn write_binary_chunk(out: &mut dyn Write, document: &mut Document) -> io::Result<()> {
    out.write_all([(document.binary_length() as u32).to_le_bytes(), *b"BIN\0"].as_flattened())?;
    document.write_binary(out)
}
