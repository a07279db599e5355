//! Reads glTF and GLB: the chosen nodes' primitives one after another, posed as the file stands with no animation.
//!
//! The `gltf` crate parses the container and the JSON. Its own readers trust the file's indices and offsets and
//! panic on a wrong one, so values are fetched here, each with its check.

mod accessor;
mod buffers;
mod document;
mod extensions;
mod integers;
mod material;
mod paint;
mod primitive;
mod tree;

use std::collections::HashMap;

use super::{LIMIT_MB, LabelKind, Labels, LoadedMesh, MeshFile, Role, Smoothing, check_size, nodes_of};
use crate::scene::files::Files;
use crate::scene::picture::PictureStore;
use crate::scene::{InputError, SourceMesh};
use crate::sim::Shape;
use buffers::Buffers;
use document::{Document, entry};
use primitive::{Pose, Primitive};
use tree::Tree;

/// The most values fetched to pose a mesh: its vertices, times its morph targets in use and its sets of joints.
const MAX_POSING: usize = 50_000_000;

pub fn read(file: &MeshFile, role: Role, files: &Files, pictures: &mut PictureStore) -> Result<LoadedMesh, InputError> {
    let bytes = files.bytes(&file.path, LIMIT_MB)?;
    let (document, blob) = Document::parse(file, &bytes)?;
    let buffers = Buffers::new(&document, blob, &file.path, files);
    assemble(file, role, &buffers, pictures).map_err(|cause| file.error(cause))
}

fn assemble(file: &MeshFile, role: Role, buffers: &Buffers, pictures: &mut PictureStore) -> Result<LoadedMesh, String> {
    let document = buffers.document;
    let tree = Tree::new(document)?;
    let triangles_of = |mesh: &gltf::json::Mesh| {
        let primitives = mesh.primitives.iter().filter_map(|json| Primitive::new(document, json).ok());
        primitives.map(|primitive| primitive.triangles).fold(0, usize::saturating_add)
    };
    let sizes: Vec<usize> = document.meshes.iter().map(triangles_of).collect();
    let nodes = nodes_of(tree.instances().map(|(node, mesh)| (tree.name(node), sizes.get(mesh).map_or(0, |n| *n))));
    let chosen = tree.choose(file.node.as_deref(), &nodes)?;
    let in_node = |node: usize| {
        let name = tree.name(node);
        move |cause: String| format!("node `{}`: {cause}", crate::scene::text::excerpt(name))
    };

    // A small file can claim any size, so all of it is counted before any of it is read.
    let (mut parts, mut vertices, mut triangles, mut posing) = (Vec::new(), 0usize, 0usize, 0usize);
    for &(node, mesh) in &chosen {
        let mesh = entry(&document.meshes, mesh, "mesh").map_err(in_node(node))?;
        let weights = document.nodes[node].weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default();
        for json in &mesh.primitives {
            let primitive = Primitive::new(document, json).map_err(in_node(node))?;
            vertices = vertices.saturating_add(primitive.vertices.max(1));
            triangles = triangles.saturating_add(primitive.triangles);
            check_size(vertices, triangles)?;
            posing = posing.saturating_add(primitive.cost_of_posing(weights));
            if posing > MAX_POSING {
                return Err(format!(
                    "its vertices times its morph targets and joint sets are over the limit of {MAX_POSING}"
                ));
            }
            parts.push((node, weights, primitive));
        }
    }
    if triangles == 0 {
        return Err("the mesh has no faces, only points or lines".into());
    }

    let shape = Shape::of_faces(Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut mesh, mut skins) = (SourceMesh { shape, labels: Labels::default() }, HashMap::new());
    let (mut material_runs, mut smoothing) = (Vec::new(), Smoothing::default());
    for (node, weights, primitive) in &parts {
        let skin = document.nodes[*node].skin.map(|skin| skin.value());
        if let Some(skin) = skin.filter(|skin| !skins.contains_key(skin)) {
            skins.insert(skin, tree.joint_matrices(skin, buffers).map_err(in_node(*node))?);
        }
        let joints = skin.map_or(&[][..], |skin| &skins[&skin]);
        let pose = Pose { frame: tree.frame(*node), joints, weights };
        let (first_vertex, first_face) = (mesh.shape.vertices.len() as u32, mesh.shape.faces.len());
        primitive.append(&mut mesh, &pose, buffers).map_err(in_node(*node))?;
        if role == Role::Cloth {
            let faces = first_face..mesh.shape.faces.len();
            let material = primitive.material().map(|index| material::name(document, index)).unwrap_or_default();
            mesh.labels.add_faces(LabelKind::Material, &material, faces.clone());
            mesh.labels.add_faces(LabelKind::Group, tree.name(*node), faces);
            paint::label(primitive.json, (first_vertex, primitive.vertices), buffers, &mut mesh.labels);
            material_runs.push((primitive.material_key(document), primitive.triangles));
        } else {
            let groups = primitive.smoothing_groups(buffers);
            let group = |vertex: &u32| groups[(vertex - first_vertex) as usize];
            let faces = mesh.shape.faces[first_face..].iter();
            smoothing
                .0
                .extend(faces.map(|face| [0, 1, 2, 3].map(|at| face.corners().get(at).map(group).unwrap_or_default())));
        }
    }
    let materials = material::read(&material_runs, buffers, pictures);
    let is_instanced = document.extensions_used.iter().any(|name| name == "EXT_mesh_gpu_instancing");
    let instancing = is_instanced.then(|| "EXT_mesh_gpu_instancing is not read, so each such node is one copy".into());
    Ok(LoadedMesh { file: file.clone(), mesh, materials, smoothing, nodes, warnings: instancing.into_iter().collect() })
}
