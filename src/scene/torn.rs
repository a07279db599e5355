//! A cloth that was torn in a run, as if its source had been made that way. Outputs are written from this.

use std::collections::HashMap;
use std::sync::Arc;

use super::{ClothEntry, Scene, SourceMesh};
use crate::sim::Model;
use crate::sim::model::FragmentCorner;
use crate::sim::shape::{Face, Shape, Surface};

impl Scene {
    /// With the cloths of every copy torn like `models`.
    pub fn torn_like(&self, models: &[Arc<Model>]) -> Self {
        Self {
            remade: self.cloths.iter().cycle().zip(models).map(|(cloth, model)| cloth.torn_like(model)).collect(),
            ..self.clone()
        }
    }

    /// Whether a run may tear or cut any cloth.
    pub fn may_tear(&self) -> bool {
        !self.blades.is_empty() || self.cloths.iter().any(|it| it.model.tearing_stretch(&it.cloth.fabric).is_finite())
    }
}

/// The faces of a torn cloth, as they are put together.
struct Faces {
    shape: Shape,
    /// The face of the source that each is a part of.
    sources: Vec<usize>,
    /// The number of each new UV, by its bits.
    uvs: HashMap<[u32; 2], u32>,
}

impl ClothEntry {
    /// The source's vertices come first, and then one for each particle that `model` has gained.
    pub fn torn_like(&self, model: &Model) -> Self {
        if model.origins().is_empty() {
            return self.clone();
        }
        let (whole, fragments) = (&self.mesh.shape, model.fragments());
        let mut faces = Faces { shape: whole.clone(), sources: Vec::new(), uvs: HashMap::new() };
        (faces.shape.faces, faces.shape.uv_faces) = (Vec::new(), Vec::new());
        faces.shape.vertices.extend(&model.rest_positions()[model.whole_count()..]);
        let mut sources = Vec::new();
        for triangles in self.model.surface.sources.chunk_by(|a, b| a.0 == b.0) {
            let face = triangles[0].0 as usize;
            // Each part's places in the source's face, and its vertices and UVs.
            let mut parts = Vec::new();
            for &(_, places) in triangles {
                let pick = |face: Face| places.map(|place| face.corners()[usize::from(place)]);
                let (vertices, uvs) = (pick(whole.faces[face]), whole.uv_faces[face].map(pick));
                let particles = vertices.map(|vertex| model.particle_of()[vertex as usize]);
                let vertex = |corner: FragmentCorner| match particles.iter().position(|&it| it == corner.particle) {
                    Some(place) => vertices[place],
                    None => (whole.vertices.len() + corner.particle as usize - model.whole_count()) as u32,
                };
                match fragments.of(particles) {
                    None => parts.push((places, vertices, uvs)),
                    Some(own) => parts.extend(own.into_iter().map(|corners| {
                        (places, corners.map(vertex), uvs.map(|uvs| corners.map(|corner| faces.uv_at(uvs, corner))))
                    })),
                }
            }
            match as_one_face(whole.faces[face], &parts).filter(|_| parts.len() == triangles.len()) {
                Some(own) => {
                    sources.extend(triangles.iter().map(|&(_, places)| (faces.sources.len() as u32, places)));
                    faces.add(face, own, whole.uv_faces[face]);
                }
                None => {
                    for (_, vertices, uvs) in parts {
                        sources.push((faces.sources.len() as u32, [0, 1, 2]));
                        faces.add(face, Face::Triangle(vertices), uvs.map(Face::Triangle));
                    }
                }
            }
        }
        let particle = |face: u32, place: u8| {
            model.particle_of()[faces.shape.faces[face as usize].corners()[usize::from(place)] as usize]
        };
        let triangles = sources.iter().map(|&(face, places)| places.map(|place| particle(face, place))).collect();
        let surface = Surface { triangles, sources, ..model.surface.clone() };
        let mut torn = self.clone();
        torn.looks = self.looks.for_faces(&faces.sources);
        torn.model = Arc::new(Model::to_draw(surface));
        faces.shape.keep_tailoring_of(&faces.sources);
        torn.mesh = Arc::new(SourceMesh { shape: faces.shape, labels: self.mesh.labels.for_faces(&faces.sources) });
        torn
    }
}

/// A triangle of a face: its places among the face's corners, its vertices, and its UVs.
type FacePart = ([u8; 3], [u32; 3], Option<[u32; 3]>);

/// `face` with the vertices that its undivided `parts` now have, unless they have come apart. So a quad stays a quad.
fn as_one_face(face: Face, parts: &[FacePart]) -> Option<Face> {
    let mut corners = [None; 4];
    for (&place, &vertex) in parts.iter().flat_map(|(places, vertices, _)| places.iter().zip(vertices)) {
        (*corners[usize::from(place)].get_or_insert(vertex) == vertex).then_some(())?;
    }
    let corners = face.corners().iter().zip(corners).map(|(&old, new)| new.unwrap_or(old));
    Face::split(&Vec::from_iter(corners)).next()
}

impl Faces {
    fn add(&mut self, source: usize, face: Face, uvs: Option<Face>) {
        self.sources.push(source);
        self.shape.faces.push(face);
        self.shape.uv_faces.push(uvs);
    }

    /// The UV of a fragment's corner, in a triangle that has these `uvs`.
    fn uv_at(&mut self, uvs: [u32; 3], FragmentCorner { weights, .. }: FragmentCorner) -> u32 {
        if weights.max() == 1.0 {
            return uvs[weights.imax()];
        }
        let all = &mut self.shape.uvs;
        let uv = [0, 1].map(|axis| (0..3).map(|at| all[uvs[at] as usize][axis] * weights[at]).sum::<f32>());
        *self.uvs.entry(uv.map(f32::to_bits)).or_insert_with(|| {
            all.push(uv);
            all.len() as u32 - 1
        })
    }
}
