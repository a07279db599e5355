//! A subdivided cloth as meshes: one for each material and fabric, each with a rounded hem round its borders.

use std::collections::BTreeMap;
use std::ops::{Add, Mul};

use bevy::math::Affine3A;
use bevy::mesh::{Indices, MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues};
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;

use crate::scene::ClothEntry;
use crate::scene::subdivision::{Subdivision, border_sides, repaired_faces, sides, split_evenly};
use crate::scene::submeshes::picture_uv;
use crate::sim::Fabric;
use crate::sim::shape::{Face, Lay};

/// A hem tapers into the sheet over this many times its thickness, or over one face if that is less.
const HEM_WIDTH: f32 = 4.0;
/// Vertices across a hem: where it leaves the front, its front edge, its tip, its back edge, and where it meets the back.
const HEM_VERTICES: usize = 5;

#[derive(Component)]
pub struct Piece {
    /// Its place among the materials of the cloth's `looks`.
    pub material: usize,
    /// That of a region, if it has not the cloth's own.
    pub fabric: Option<Fabric>,
    /// The point of the subdivision for each vertex of the sheet. Those of the hems follow.
    points: Vec<u32>,
    hems: Vec<Hem>,
    /// m
    thickness: f32,
}

/// A cross-section of a hem, at one point of a border.
struct Hem {
    point: u32,
    /// The points before and after it along the border.
    beside: [u32; 2],
    /// The hem ends this share of the way to this point of the sheet.
    inner: (u32, f32),
}

/// The faces of a piece before they are split.
#[derive(Default)]
struct Patch {
    faces: Vec<Face>,
    /// The place of each among the cloth's repaired faces.
    numbers: Vec<usize>,
    /// For each vertex, its place in the picture, and then in the weave.
    places: Vec<Vec4>,
    vertices: HashMap<(u32, [u32; 4]), u32>,
}

/// The meshes have no shape until [`Piece::write`] gives them one.
pub fn pieces_of(cloth: &ClothEntry, subdivision: &Subdivision) -> Vec<(Piece, Mesh)> {
    let (shape, surface) = (&cloth.mesh.shape, &cloth.model.surface);
    let (lays, mut patches) = (Lay::all_of(shape, surface), BTreeMap::<_, Patch>::new());
    for (number, face) in repaired_faces(surface).into_iter().enumerate() {
        let key = (cloth.looks.material_of(face.source as usize), shape.tailoring_of(face.source).fabric);
        let Patch { faces, numbers, places, vertices } = patches.entry(key).or_default();
        numbers.push(number);
        faces.push(face.places.map(|corner| {
            let vertex = shape.faces[face.source as usize].corners()[corner as usize];
            let [weft, warp] = lays[face.triangle].place(shape, face.source, corner as usize);
            let place = picture_uv(cloth, (face.source, corner as u8)).extend(weft).extend(warp);
            *vertices.entry((surface.particle_of[vertex as usize], place.to_array().map(f32::to_bits))).or_insert_with(
                || {
                    places.push(place);
                    places.len() as u32 - 1
                },
            )
        }));
    }
    let rest = subdivision.rest();
    let border = Border::new(subdivision.faces(), rest.len());
    let piece = |((material, region), Patch { faces, numbers, mut places, .. }): ((usize, Option<u32>), Patch)| {
        let mut faces = split_evenly(faces, &mut places, subdivision.levels());
        let (parts, mut points) = (faces.len() / numbers.len(), vec![0; places.len()]);
        let on_points = numbers.iter().flat_map(|number| &subdivision.faces()[number * parts..][..parts]);
        for (face, on_points) in faces.iter().zip(on_points) {
            face.corners().iter().zip(on_points.corners()).for_each(|(&vertex, &at)| points[vertex as usize] = at);
        }
        let fabric = region.and_then(|region| shape.regions[region as usize].fabric);
        let thickness = fabric.as_ref().unwrap_or(&cloth.cloth.fabric).thickness;
        let mut piece = Piece { material, fabric, points, hems: Vec::new(), thickness };
        piece.add_hems(&border, &rest, &mut faces, &mut places);
        (piece, mesh_of(&faces, &places))
    };
    patches.into_iter().map(piece).collect()
}

/// The free edges of a cloth, torn ones too.
struct Border {
    sides: HashSet<[u32; 2]>,
    /// For each point on it, those before and after.
    beside: Vec<Option<[u32; 2]>>,
}

impl Border {
    fn new(faces: &[Face], count: usize) -> Self {
        let (sides, mut beside) = (border_sides(faces, count), vec![None; count]);
        for &[from, to] in &sides {
            beside[to as usize].get_or_insert([to; 2])[0] = from;
            beside[from as usize].get_or_insert([from; 2])[1] = to;
        }
        Self { sides: sides.into_iter().collect(), beside }
    }
}

fn mesh_of(faces: &[Face], places: &[Vec4]) -> Mesh {
    Mesh::new(PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![Vec3::ZERO; places.len()])
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; places.len()])
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, Vec::from_iter(places.iter().map(|place| place.xy())))
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_1, Vec::from_iter(places.iter().map(|place| place.zw())))
        .with_inserted_indices(Indices::U32(faces.iter().flat_map(Face::triangles).flatten().collect()))
}

impl Piece {
    fn add_hems(&mut self, border: &Border, rest: &[Vec3], faces: &mut Vec<Face>, places: &mut Vec<Vec4>) {
        let point = |vertex: u32| self.points[vertex as usize];
        let beside = |vertex: u32| border.beside[point(vertex) as usize];
        let gap = |a: u32, b: u32| rest[point(a) as usize].distance(rest[point(b) as usize]);
        // The corners of its faces on the border, for each vertex there.
        let (mut own_sides, mut around) = (Vec::new(), BTreeMap::<u32, Vec<u32>>::new());
        for face in &*faces {
            for side in sides(face).filter(|&side| beside(side[0]).is_some() && border.sides.contains(&side.map(point)))
            {
                own_sides.push(side);
                for end in side {
                    around
                        .entry(end)
                        .or_default()
                        .extend(face.corners().iter().filter(|corner| !side.contains(corner)));
                }
            }
        }
        let mut firsts = HashMap::new();
        for (vertex, others) in around {
            let rank = |&other: &u32| (beside(other).is_some(), gap(vertex, other).to_bits());
            let (Some(inner), Some(beside)) = (others.into_iter().min_by_key(rank), beside(vertex)) else { continue };
            let share = (HEM_WIDTH * self.thickness / gap(vertex, inner)).min(1.0);
            self.hems.push(Hem { point: point(vertex), beside, inner: (point(inner), share) });
            firsts.insert(vertex, places.len() as u32);
            let edge = places[vertex as usize];
            let inside = edge.lerp(places[inner as usize], share);
            places.extend([inside, edge, edge, edge, inside]);
        }
        for [from, to] in own_sides.into_iter().map(|side| side.map(|end| firsts[&end])) {
            faces.extend(
                (1..HEM_VERTICES as u32).map(|at| Face::Quad([from + at - 1, from + at, to + at, to + at - 1])),
            );
        }
    }

    /// For each vertex, one of the `values` at the points.
    pub fn at_vertices<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(&self, values: &[T]) -> Vec<T> {
        let hems = self.hems.iter().flat_map(|&Hem { point, inner: (inner, share), .. }| {
            let edge = values[point as usize];
            let inside = edge * (1.0 - share) + values[inner as usize] * share;
            [inside, edge, edge, edge, inside]
        });
        self.points.iter().map(|&point| values[point as usize]).chain(hems).collect()
    }

    /// `points` and `normals` are in the world.
    pub fn write(&self, mesh: &mut Mesh, to_local: &Affine3A, points: &[Vec3], normals: &[Vec3]) {
        let (mut places, mut facings) = (self.at_vertices(points), self.at_vertices(normals));
        let [hem_places, hem_facings] =
            [&mut places, &mut facings].map(|all| all[self.points.len()..].as_chunks_mut::<HEM_VERTICES>().0);
        for ((hem, places), facings) in self.hems.iter().zip(hem_places).zip(hem_facings) {
            let ([inside, up, ..], [before, after]) = (*facings, hem.beside.map(|point| points[point as usize]));
            let out = (after - before).cross(up).normalize_or_zero();
            places[1..].iter_mut().zip([up, out, -up]).for_each(|(place, way)| *place += way * self.thickness / 2.0);
            *facings = [inside, up, out, -up, -inside];
        }
        let normal_to_local = to_local.matrix3.inverse().transpose();
        fill(mesh, Mesh::ATTRIBUTE_POSITION, places.into_iter().map(|place| to_local.transform_point3(place)));
        let facings = facings.into_iter().map(|facing| (normal_to_local * facing).normalize_or(Vec3::Y));
        fill(mesh, Mesh::ATTRIBUTE_NORMAL, facings);
    }
}

fn fill(mesh: &mut Mesh, attribute: MeshVertexAttribute, values: impl Iterator<Item = Vec3>) {
    if let Ok(VertexAttributeValues::Float32x3(own)) = mesh.try_attribute_mut(attribute) {
        own.iter_mut().zip(values).for_each(|(own, value)| *own = value.into());
    }
}
