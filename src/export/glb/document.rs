//! The glTF document, built a frame at a time.

use std::io::{self, Write};
use std::ops::Range;

use bevy::prelude::*;
use serde_json::{Value, json};

use super::buffer::{Buffer, FLOAT, Poses, UNSIGNED_INT, VERTEX_DATA};
use super::material::Materials;
use super::mesh::{Pose, baked_submeshes, body_submesh};
use super::rigid::{BODY_COLOUR, RigidNodes};
use crate::export::bodies;
use crate::export::file::Spool;
use crate::scene::Scene;
use crate::scene::mesh::Material;
use crate::sim::shape::Surface;

/// One cloth or body of one copy.
struct Part {
    name: String,
    surface: Surface,
    /// Places in the document's `primitives`.
    primitives: Range<usize>,
}

/// The faces of a part that have one material.
struct Primitive {
    /// The source vertex of each of its own.
    sources: Vec<u32>,
    /// All that is known of it before the first frame.
    json: Value,
    base: Option<Pose>,
}

pub struct Document {
    buffer: Buffer,
    parts: Vec<Part>,
    primitives: Vec<Primitive>,
    rigid: RigidNodes,
    materials: Materials,
    poses: Poses,
    fps: f64,
    frames: u64,
}

impl Document {
    /// Writes all that does not move.
    pub fn start(scene: &Scene, fps: f64, has_bodies: bool, [bytes, accessors]: [Spool; 2]) -> io::Result<Self> {
        let mut buffer = Buffer { bytes, length: 0, views: Vec::new(), accessors, accessor_count: 0 };
        let (mut parts, mut primitives, mut materials) = (Vec::new(), Vec::new(), Materials::default());
        for (copy, variant) in scene.copies().into_iter().enumerate() {
            let by_method = scene.copy_colour(&variant.solver);
            for (_, cloth) in scene.all_cloths().filter(|(part, _)| part.copy == copy) {
                let label = by_method.map(|_| format!(" ({})", variant.title())).unwrap_or_default();
                let (name, first) = (format!("cloth_{}{label}", parts.len()), primitives.len());
                for submesh in baked_submeshes(cloth) {
                    let own = &cloth.looks.materials[submesh.material];
                    let keeps_name = cloth.looks.materials.len() > 1 && !own.name.is_empty();
                    let material = Material {
                        name: if keeps_name { format!("{}{label}", own.name) } else { name.clone() },
                        colour: by_method.map(Srgba::from_u8_array_no_alpha).or(own.colour),
                        ..own.clone()
                    };
                    let material = materials.add(&material, &mut buffer)?;
                    let json = buffer.primitive(&submesh, material)?;
                    primitives.push(Primitive { sources: submesh.sources, json, base: None });
                }
                parts.push(Part { name, surface: cloth.model.surface.clone(), primitives: first..primitives.len() });
            }
        }
        for (index, _, loaded) in scene.copies().iter().flat_map(|_| bodies(scene)).filter(|_| has_bodies) {
            let (name, first) = (format!("collider_{index}"), primitives.len());
            let surface = Surface::new(&loaded.mesh.shape).map_err(io::Error::other)?;
            let material =
                materials.add(&Material { name: name.clone(), colour: Some(BODY_COLOUR), ..default() }, &mut buffer)?;
            let submesh = body_submesh(&surface);
            let json = buffer.primitive(&submesh, material)?;
            primitives.push(Primitive { sources: submesh.sources, json, base: None });
            parts.push(Part { name, surface, primitives: first..primitives.len() });
        }
        let rigid = RigidNodes::start(scene, &mut buffer, &mut materials)?;
        let poses = Poses { view: buffer.views.len(), start: buffer.length, first_accessor: buffer.accessor_count };
        Ok(Self { buffer, parts, primitives, rigid, materials, poses, fps, frames: 0 })
    }

    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// In a frame.
    pub fn vertex_count(&self) -> usize {
        self.parts.iter().map(|part| part.surface.particle_of.len()).sum::<usize>() + self.rigid.packed_length
    }

    pub fn add_frame(&mut self, mut vertices: &[Vec3]) -> io::Result<()> {
        let mut targets = Vec::new();
        for Part { surface, primitives, .. } in &self.parts {
            let whole = Pose::of(surface, vertices.split_off(..surface.particle_of.len()).unwrap_or_default());
            for Primitive { sources, base, .. } in &mut self.primitives[primitives.clone()] {
                let pose = whole.select(sources);
                let base = base.get_or_insert_with(|| pose.as_base());
                if self.frames == 0 {
                    self.buffer.pose(base, &self.poses)?;
                }
                targets.push(pose.minus(base));
            }
        }
        targets.iter().try_for_each(|target| self.buffer.pose(target, &self.poses))?;
        self.rigid.add_frame(vertices);
        self.frames += 1;
        Ok(())
    }

    /// Adds the keys: at each frame's time, its target has the weight 1 and all others 0. Returns their sampler.
    fn add_keys(&mut self) -> io::Result<Value> {
        let (buffer, frames) = (&mut self.buffer, self.frames as u32);
        let time = |frame: u32| (f64::from(frame) / self.fps) as f32;
        let times = json!({
            "bufferView": buffer.view_of_words((0..frames).map(|frame| time(frame).to_bits()), None)?,
            "componentType": FLOAT, "type": "SCALAR", "count": frames, "min": [0], "max": [time(frames - 1)],
        });
        // Sparse, or they would grow with the square of the frames.
        let places = buffer.view_of_words((0..frames).map(|frame| frame * frames + frame), None)?;
        let ones = buffer.view_of_words((0..frames).map(|_| 1f32.to_bits()), None)?;
        let weights = json!({
            "componentType": FLOAT, "type": "SCALAR", "count": frames * frames,
            "sparse": {
                "count": frames,
                "indices": { "bufferView": places, "componentType": UNSIGNED_INT },
                "values": { "bufferView": ones },
            },
        });
        Ok(
            json!({ "input": buffer.accessor(&times)?, "output": buffer.accessor(&weights)?, "interpolation": "LINEAR" }),
        )
    }

    /// Completes the buffer; no frame may be added afterwards. What grows with the frames is written piece by piece.
    pub fn write_json(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.buffer.views.push(json!({
            "buffer": 0, "byteOffset": self.poses.start, "byteLength": self.buffer.length - self.poses.start,
            "byteStride": 12, "target": VERTEX_DATA,
        }));
        let (sampler, count) = (self.add_keys()?, self.parts.len());
        // Under one root, so that in Bevy one animation player moves every cloth.
        let cloths = self.parts.iter().enumerate().map(|(mesh, part)| json!({ "name": part.name, "mesh": mesh }));
        let channels = (0..count).map(|node| json!({ "sampler": 0, "target": { "node": node, "path": "weights" } }));
        let (mut nodes, mut samplers, mut channels) = (Vec::from_iter(cloths), vec![sampler], Vec::from_iter(channels));
        self.rigid.finish(&mut self.buffer, count, [&mut nodes, &mut samplers, &mut channels])?;
        nodes.push(json!({ "name": "drape", "children": Vec::from_iter(0..nodes.len()) }));
        let mut document = json!({
            "asset": { "version": "2.0", "generator": concat!("Drape ", env!("CARGO_PKG_VERSION")) },
            "scene": 0,
            "scenes": [{ "nodes": [nodes.len() - 1] }],
            "nodes": nodes,
            "animations": [{ "name": "drape", "samplers": samplers, "channels": channels }],
            "buffers": [{ "byteLength": self.buffer.length }],
            "bufferViews": self.buffer.views,
        });
        self.materials.put_in(&mut document);
        write!(out, r#"{},"accessors":["#, left_open(&document))?;
        self.buffer.accessors.copy_to(out)?;
        write!(out, r#"],"meshes":"#)?;
        write_list(out, (count + self.rigid.meshes.len()) as u64, |out, mesh| {
            match (mesh as usize).checked_sub(count) {
                Some(rigid) => write!(out, "{}", self.rigid.meshes[rigid]),
                None => self.write_mesh(out, mesh),
            }
        })?;
        write!(out, "}}")
    }

    fn write_mesh(&self, out: &mut dyn Write, part: u64) -> io::Result<()> {
        let Part { name, primitives, .. } = &self.parts[part as usize];
        write!(out, r#"{{"name":{},"primitives":"#, json!(name))?;
        write_list(out, primitives.len() as u64, |out, own| self.write_primitive(out, primitives.start as u64 + own))?;
        write!(out, r#","extras":{{"targetNames":"#)?;
        write_list(out, self.frames, |out, frame| write!(out, r#""frame_{frame:04}""#))?;
        write!(out, "}}}}")
    }

    fn write_primitive(&self, out: &mut dyn Write, primitive: u64) -> io::Result<()> {
        // Pose 0 is the base.
        let positions = |pose: u64| self.poses.first_accessor + 2 * (pose * self.primitives.len() as u64 + primitive);
        let mut json = self.primitives[primitive as usize].json.clone();
        json["attributes"]["POSITION"] = positions(0).into();
        json["attributes"]["NORMAL"] = (positions(0) + 1).into();
        write!(out, r#"{},"targets":"#, left_open(&json))?;
        write_list(out, self.frames, |out, frame| {
            write!(out, r#"{{"POSITION":{},"NORMAL":{}}}"#, positions(frame + 1), positions(frame + 1) + 1)
        })?;
        write!(out, "}}")
    }

    pub fn binary_length(&self) -> u64 {
        self.buffer.length
    }

    pub fn write_binary(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.buffer.bytes.copy_to(out)
    }
}

/// An object without its closing brace, so that more members can follow.
fn left_open(object: &Value) -> String {
    let mut text = object.to_string();
    text.pop();
    text
}

fn write_list(
    out: &mut dyn Write,
    count: u64,
    write_item: impl Fn(&mut dyn Write, u64) -> io::Result<()>,
) -> io::Result<()> {
    for index in 0..count {
        out.write_all(if index == 0 { b"[" } else { b"," })?;
        write_item(out, index)?;
    }
    out.write_all(b"]")
}
