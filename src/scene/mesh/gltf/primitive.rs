//! One primitive of a glTF mesh: its vertices, UVs and triangles.

use bevy::math::{DVec2, DVec3};
use gltf::json::accessor::{ComponentType, GenericComponentType};
use gltf::json::mesh::{self, Mode, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};

use super::accessor::whole_below;
use super::buffers::Buffers;
use super::deformer::{Deformer, Pose};
use super::document::Document;
use super::extensions::unsupported;
use super::material::{self, UvMapping};
use crate::plugin::to_vector;
use crate::scene::SourceMesh;
use crate::scene::mesh::FARTHEST;
use crate::scene::mesh::smoothing::SmoothingGroup;
use crate::sim::MAX_PARTICLES;
use crate::sim::shape::Face;

/// A primitive and the sizes that it claims, which are not yet checked against its data.
pub struct Primitive<'a> {
    pub json: &'a mesh::Primitive,
    mode: Mode,
    pub vertices: usize,
    corners: usize,
    pub triangles: usize,
}

impl<'a> Primitive<'a> {
    pub fn new(document: &Document, json: &'a mesh::Primitive) -> Result<Self, String> {
        let Valid(mode) = json.mode else { return Err("a primitive's `mode` is not one of glTF's".into()) };
        let count = |index| document.accessor(index).map(|accessor| accessor.count.0.try_into().unwrap_or(usize::MAX));
        let mut primitive = Self { json, mode, vertices: 0, corners: 0, triangles: 0 };
        // The format says to pass over a primitive with no positions.
        let Some(positions) = primitive.attribute(Semantic::Positions) else { return Ok(primitive) };
        // A compressed file should also list the extension as required, but not all do.
        if matches!(document.accessor(positions)?, Accessor { buffer_view: None, sparse: None, .. })
            && let Some(name) = document.extensions_used.iter().take(100).find(|name| name.ends_with("_compression"))
        {
            return Err(unsupported(name));
        }
        primitive.vertices = count(positions)?;
        primitive.corners = json.indices.map_or(Ok(primitive.vertices), count)?;
        primitive.triangles = match mode {
            Mode::Triangles => primitive.corners / 3,
            Mode::TriangleStrip | Mode::TriangleFan => primitive.corners.saturating_sub(2),
            Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => 0,
        };
        Ok(primitive)
    }

    pub fn material(&self) -> Option<usize> {
        self.json.material.map(|material| material.value())
    }

    pub fn material_key(&self, document: &Document) -> material::Key {
        let uvs = self.attribute(Semantic::TexCoords(UvMapping::of(document, self.material()).set));
        let kind = uvs.and_then(|uvs| document.accessor(uvs).ok()).map(|accessor| accessor.component_type);
        let has_quantised_uvs = !matches!(kind, None | Some(Valid(GenericComponentType(ComponentType::F32))));
        material::Key { material: self.material(), has_quantised_uvs }
    }

    /// About how many values [`Self::deformer`] will fetch or pass over.
    pub fn cost_of_posing(&self, is_used: impl Fn(usize) -> bool) -> usize {
        let layers = self.morphs(is_used).count() + 2 * self.joint_sets().count();
        layers.saturating_mul(self.vertices.max(1)).saturating_add(self.json.targets.as_ref().map_or(0, Vec::len))
    }

    /// For a skin of this many `joints`, with the morph targets that `is_used`.
    pub fn deformer(
        &self,
        joints: usize,
        is_used: impl Fn(usize) -> bool,
        buffers: &Buffers,
    ) -> Result<Deformer, String> {
        let Some(positions) = self.attribute(Semantic::Positions) else { return Ok(Deformer::default()) };
        let vectors =
            |accessor| buffers.read(accessor, self.vertices).map(|all| all.into_iter().map(DVec3::from).collect());
        let morphs = self.morphs(is_used).map(|(target, accessor)| vectors(accessor).map(|shifts| (target, shifts)));
        let (points, morphs) = (vectors(positions)?, morphs.collect::<Result<_, _>>()?);
        Ok(Deformer { points, morphs, influences: self.influences(joints, buffers)? })
    }

    /// The vertices of points and lines are kept too, so that outputs hold every vertex of the source.
    pub fn append(
        &self,
        mesh: &mut SourceMesh,
        deformer: &Deformer,
        pose: &Pose,
        buffers: &Buffers,
    ) -> Result<(), String> {
        if deformer.points.is_empty() && self.corners == 0 {
            return Ok(());
        }
        let (first_vertex, first_uv) = (mesh.shape.vertices.len() as u32, mesh.shape.uvs.len() as u32);
        for (index, point) in deformer.pose(pose).into_iter().enumerate() {
            if !point.abs().cmple(DVec3::splat(FARTHEST.into())).all() {
                return Err(format!("vertex {index} is not a finite position within {FARTHEST} of the origin"));
            }
            mesh.shape.vertices.push(to_vector(point.as_vec3()));
        }

        let uvs = self.uvs(buffers)?;
        mesh.shape.uvs.extend(uvs.iter().flatten());
        let is_mirrored = deformer.frame(pose).determinant() < 0.0;
        for [a, b, c] in self.corners_of_triangles(buffers)? {
            let face =
                |first: u32| Face::Triangle(if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|at| first + at));
            mesh.shape.faces.push(face(first_vertex));
            mesh.shape.uv_faces.push(uvs.is_some().then(|| face(first_uv)));
        }
        Ok(())
    }

    /// Its segments, if it is lines, on vertices numbered from `first`. An index that cannot be read is out of range,
    /// which matters only if they are sewn.
    pub fn lines(&self, first: u32, buffers: &Buffers) -> Vec<[u32; 2]> {
        if !matches!(self.mode, Mode::Lines | Mode::LineStrip | Mode::LineLoop) {
            return Vec::new();
        }
        let ends = Some(self).filter(|it| it.corners <= 2 * MAX_PARTICLES).and_then(|it| it.indices(buffers).ok());
        let mut ends = ends.map_or(vec![u32::MAX; 2], |ends| ends.into_iter().map(|end| first + end).collect());
        ends.extend(ends.first().copied().filter(|_| self.mode == Mode::LineLoop));
        ends.array_windows().step_by(if self.mode == Mode::Lines { 2 } else { 1 }).copied().collect()
    }

    /// For each vertex. They are flat if the normals are missing or unreadable.
    pub fn smoothing_groups(&self, buffers: &Buffers) -> Vec<SmoothingGroup> {
        match self.attribute(Semantic::Normals).map(|normals| buffers.read::<3>(normals, self.vertices)) {
            Some(Ok(normals)) => {
                normals.into_iter().map(|it| SmoothingGroup::of_normal(DVec3::from(it).as_vec3())).collect()
            }
            _ => vec![SmoothingGroup::Flat; self.vertices],
        }
    }

    /// The set that its picture lies on, restored if it is quantised, and with V pointing up as in an OBJ.
    fn uvs(&self, buffers: &Buffers) -> Result<Option<Vec<[f32; 2]>>, String> {
        let mapping = UvMapping::of(buffers.document, self.material());
        let Some(accessor) = self.attribute(Semantic::TexCoords(mapping.set)) else { return Ok(None) };
        let is_quantised = self.material_key(buffers.document).has_quantised_uvs;
        let upright = |stored: [f64; 2]| {
            let stored = DVec2::from(stored);
            let uv = if is_quantised { stored * mapping.scale.as_dvec2() + mapping.offset.as_dvec2() } else { stored };
            [uv.x, 1.0 - uv.y].map(|x| if x.abs() <= FARTHEST.into() { x as f32 } else { 0.0 })
        };
        Ok(Some(buffers.read(accessor, self.vertices)?.into_iter().map(upright).collect()))
    }

    fn attribute(&self, semantic: Semantic) -> Option<Index<Accessor>> {
        self.json.attributes.get(&Valid(semantic)).copied()
    }

    /// The targets that move vertices and are in use, each with its place among the weights.
    fn morphs(&self, is_used: impl Fn(usize) -> bool) -> impl Iterator<Item = (usize, Index<Accessor>)> {
        let in_use = self.json.targets.iter().flatten().enumerate().filter(move |&(place, _)| is_used(place));
        in_use.filter_map(|(place, target)| Some((place, target.positions?)))
    }

    /// Pairs of accessors: four joints for each vertex, and their weights.
    fn joint_sets(&self) -> impl Iterator<Item = (Index<Accessor>, Index<Accessor>)> {
        (0..).map_while(|set| self.attribute(Semantic::Joints(set)).zip(self.attribute(Semantic::Weights(set))))
    }

    fn influences(&self, count: usize, buffers: &Buffers) -> Result<Vec<Vec<(usize, f32)>>, String> {
        let mut influences = Vec::new();
        for (joints, weights) in self.joint_sets().filter(|_| count > 0) {
            let (joints, weights) =
                (buffers.read::<4>(joints, self.vertices)?, buffers.read::<4>(weights, self.vertices)?);
            influences.resize(self.vertices, Vec::new());
            for (index, terms) in influences.iter_mut().enumerate() {
                for (joint, weight) in joints[index].into_iter().zip(weights[index]).filter(|pair| pair.1 != 0.0) {
                    let missing = || format!("vertex {index} uses joint {joint}, but its skin has {count}");
                    terms.push((whole_below(joint, count).ok_or_else(missing)?, weight as f32));
                }
            }
        }
        Ok(influences)
    }

    fn indices(&self, buffers: &Buffers) -> Result<Vec<u32>, String> {
        let checked = |[index]: [f64; 1]| match whole_below(index, self.vertices) {
            Some(index) => Ok(index as u32),
            None => {
                Err(format!("a face uses vertex {index}, but its primitive has {}, numbered from 0", self.vertices))
            }
        };
        match self.json.indices {
            Some(indices) => buffers.read(indices, self.corners)?.into_iter().map(checked).collect(),
            None => Ok((0..self.vertices as u32).collect()),
        }
    }

    fn corners_of_triangles(&self, buffers: &Buffers) -> Result<Vec<[u32; 3]>, String> {
        let corners = if self.triangles == 0 { Vec::new() } else { self.indices(buffers)? };
        let places = (0..self.triangles).map(|triangle| match self.mode {
            Mode::TriangleStrip => [triangle, triangle + 1 + triangle % 2, triangle + 2 - triangle % 2],
            Mode::TriangleFan => [0, triangle + 1, triangle + 2],
            _ => [3 * triangle, 3 * triangle + 1, 3 * triangle + 2],
        });
        Ok(places.map(|places| places.map(|place| corners[place])).collect())
    }
}
