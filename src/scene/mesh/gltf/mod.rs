//! Reads glTF and GLB: the chosen nodes' primitives one after another, posed as the file stands, and one clip if asked.
//!
//! The `gltf` crate parses the container and the JSON. Its own readers trust the file's indices and offsets and
//! panic on a wrong one, so values are fetched here, each with its check.

mod accessor;
mod buffers;
mod channel;
mod clip;
mod deformer;
mod document;
mod extensions;
mod integers;
mod joints;
mod material;
mod paint;
mod primitive;
mod tree;

use std::collections::{HashMap, HashSet};

use super::{LIMIT_MB, LabelKind, Labels, LoadedMesh, MeshFile, Role, Smoothing, check_size, loose_edges, nodes_of};
use crate::scene::files::Files;
use crate::scene::picture::PictureStore;
use crate::scene::{InputError, SourceMesh};
use crate::sim::Shape;
use buffers::Buffers;
pub use clip::{Clip, ClipName};
use deformer::{Pose, Skin};
use document::{Document, entry};
use primitive::Primitive;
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
    let mut chosen = tree.choose(file.node.as_deref(), &nodes)?;
    for garment in &file.garments {
        let worn: HashSet<_> = tree.choose(Some(garment), &nodes)?.into_iter().collect();
        // With nothing else in the file, the scene warns of the overlap.
        if !chosen.iter().all(|instance| worn.contains(instance)) {
            chosen.retain(|instance| !worn.contains(instance));
        }
    }
    let in_node = |node: usize| {
        let name = tree.name(node);
        move |cause: String| format!("node `{}`: {cause}", crate::scene::text::excerpt(name))
    };

    let clips = clip::names(document);
    let mut clip = file.clip.as_ref().map(|name| Clip::read(name, &clips, &tree.joints, buffers)).transpose()?;

    // A small file can claim any size, so all of it is counted before any of it is read.
    let (mut parts, mut vertices, mut triangles, mut posing) = (Vec::new(), 0usize, 0usize, 0usize);
    for &(node, mesh) in &chosen {
        let mesh = entry(&document.meshes, mesh, "mesh").map_err(in_node(node))?;
        let weights = document.nodes[node].weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default();
        let is_morphed = clip.as_ref().is_some_and(|clip| clip.morphs(node));
        let is_used = move |target: usize| is_morphed || weights.get(target).is_some_and(|&weight| weight != 0.0);
        for json in &mesh.primitives {
            let primitive = Primitive::new(document, json).map_err(in_node(node))?;
            vertices = vertices.saturating_add(primitive.vertices.max(1));
            triangles = triangles.saturating_add(primitive.triangles);
            check_size(vertices, triangles)?;
            posing = posing.saturating_add(primitive.cost_of_posing(is_used));
            if posing > MAX_POSING {
                return Err(format!(
                    "its vertices times its morph targets and joint sets are over the limit of {MAX_POSING}"
                ));
            }
            parts.push((node, weights, is_used, primitive));
        }
    }
    if triangles == 0 {
        return Err("the mesh has no faces, only points or lines".into());
    }

    let shape = Shape::of_faces(Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut mesh, mut skins) = (SourceMesh { shape, labels: Labels::default() }, HashMap::new());
    let (mut material_runs, mut smoothing, mut lines) = (Vec::new(), Smoothing::default(), Vec::new());
    let (frames, mut matrices) = (tree.joints.frames(&tree.joints.placements), HashMap::new());
    for (node, weights, is_used, primitive) in &parts {
        let skin = document.nodes[*node].skin.map(|skin| skin.value());
        if let Some(skin) = skin.filter(|skin| !skins.contains_key(skin)) {
            let read = Skin::read(skin, buffers).map_err(in_node(*node))?;
            matrices.insert(skin, read.matrices(&frames));
            skins.insert(skin, read);
        }
        let joints = skin.map_or(&[][..], |skin| &matrices[&skin]);
        let pose = Pose { frame: frames[*node], joints, weights };
        let (first_vertex, first_face) = (mesh.shape.vertices.len() as u32, mesh.shape.faces.len());
        let deformer = primitive.deformer(joints.len(), is_used, buffers).map_err(in_node(*node))?;
        primitive.append(&mut mesh, &deformer, &pose, buffers).map_err(in_node(*node))?;
        if let Some(clip) = &mut clip {
            clip.parts.push(clip::Part { node: *node, skin, weights: weights.to_vec(), deformer });
        }
        if role == Role::Cloth {
            let faces = first_face..mesh.shape.faces.len();
            let material = primitive.material().map(|index| material::name(document, index)).unwrap_or_default();
            mesh.labels.add_faces(LabelKind::Material, &material, faces.clone());
            mesh.labels.add_faces(LabelKind::Group, tree.name(*node), faces);
            paint::label(primitive.json, (first_vertex, primitive.vertices), buffers, &mut mesh.labels);
            lines.extend(primitive.lines(first_vertex, buffers));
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
    if let Some(clip) = &mut clip {
        clip.skins = skins;
    }
    let materials = material::read(&material_runs, buffers, pictures);
    let is_instanced = document.extensions_used.iter().any(|name| name == "EXT_mesh_gpu_instancing");
    let instancing = is_instanced.then(|| "EXT_mesh_gpu_instancing is not read, so each such node is one copy".into());
    Ok(LoadedMesh {
        file: file.clone(),
        mesh,
        materials,
        smoothing,
        nodes,
        clips,
        clip,
        seams: loose_edges(lines),
        warnings: instancing.into_iter().collect(),
    })
}
