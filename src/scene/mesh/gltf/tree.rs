//! A glTF's nodes: their names, where each stands in the world, and which of them `node` chooses.

use bevy::math::{DMat4, DQuat, DVec3, Mat4, Quat, Vec3};
use gltf::json::Node;

use super::buffers::Buffers;
use super::document::{Document, entry};
use crate::scene::mesh::{MeshNode, find_name, offer};
use crate::scene::text::excerpt;

pub struct Tree<'a> {
    document: &'a Document,
    /// Every node, each before its children, with the default scene's first.
    order: Vec<usize>,
    parents: Vec<Option<usize>>,
    frames: Vec<DMat4>,
    names: Vec<String>,
}

impl<'a> Tree<'a> {
    pub fn new(document: &'a Document) -> Result<Self, String> {
        let nodes = &document.nodes;
        let children = |node: usize| nodes[node].children.iter().flatten().map(|child| child.value());
        let mut parents = vec![None; nodes.len()];
        for (parent, child) in (0..nodes.len()).flat_map(|parent| children(parent).map(move |child| (parent, child))) {
            entry(nodes, child, "node")?;
            if let Some(other) = parents[child].replace(parent).filter(|&other| other != parent) {
                return Err(format!("node {child} is a child of both node {other} and node {parent}"));
            }
        }
        document.roots.iter().try_for_each(|&root| entry(nodes, root, "node").map(drop))?;

        // With a stack of its own, since a chain of nodes may be longer than the call stack is deep.
        let tops = document.roots.iter().copied().chain(0..nodes.len()).filter(|&node| parents[node].is_none());
        let (mut waiting, mut order): (Vec<usize>, _) = (tops.rev().collect(), Vec::new());
        let mut frames: Vec<Option<DMat4>> = vec![None; nodes.len()];
        while let Some(node) = waiting.pop() {
            if frames[node].is_none() {
                let above = parents[node].and_then(|parent| frames[parent]).unwrap_or(DMat4::IDENTITY);
                frames[node] = Some(above * local_frame(&nodes[node]));
                order.push(node);
                waiting.extend(children(node).rev());
            }
        }
        if let Some(node) = frames.iter().position(Option::is_none) {
            return Err(format!("its nodes form a cycle, at node {node} or above it"));
        }
        let name = |(index, node): (usize, &Node)| {
            let names = [node.name.as_deref(), mesh_name(document, node)];
            // Cut short, because each node that has the mesh takes a copy of its name.
            let short = |name: &str| name.chars().take(256).collect();
            names.into_iter().flatten().find(|name| !name.is_empty()).map_or_else(|| format!("node_{index}"), short)
        };
        let (frames, names) = (frames.into_iter().flatten().collect(), nodes.iter().enumerate().map(name).collect());
        Ok(Self { document, order, parents, frames, names })
    }

    /// The node's own name, or else its mesh's, or else one made from its number.
    pub fn name(&self, node: usize) -> &str {
        &self.names[node]
    }

    /// From the node's axes to the world's.
    pub fn frame(&self, node: usize) -> DMat4 {
        self.frames[node]
    }

    /// Each node that has a mesh, with that mesh.
    pub fn instances(&self) -> impl Iterator<Item = (usize, usize)> {
        self.order.iter().filter_map(|&node| Some((node, self.document.nodes[node].mesh?.value())))
    }

    /// The instances that `wanted` names, or else those of the default scene. `offered` is for messages.
    ///
    /// A hidden node is left out, unless it is asked for by a name that no visible one has.
    pub fn choose(&self, wanted: Option<&str>, offered: &[MeshNode]) -> Result<Vec<(usize, usize)>, String> {
        let (Document { nodes, roots, .. }, is_shown) = (self.document, self.shown_nodes());
        let Some(wanted) = wanted else {
            let mut is_root = vec![false; nodes.len()];
            roots.iter().for_each(|&root| is_root[root] = true);
            let in_scene = self.instances_under(is_root, |_| true);
            let mut chosen = if in_scene.is_empty() { self.instances().collect() } else { in_scene };
            chosen.retain(|&(node, _)| is_shown[node]);
            return match (chosen.is_empty(), self.instances().next()) {
                (false, _) => Ok(chosen),
                (true, None) => Err("the file has no mesh, and so no faces".into()),
                (true, Some(_)) => Err(format!("every mesh is hidden; choose one with `node`. {}", offer(offered))),
            };
        };
        let own_names = self.names.iter().map(String::as_str);
        let is_named: Vec<bool> = match find_name(wanted, own_names.clone(), offered) {
            Ok(name) => own_names.map(|own| own == name).collect(),
            Err(fault) => {
                let mesh_names = self.document.meshes.iter().filter_map(|mesh| mesh.name.as_deref());
                let name = find_name(wanted, mesh_names, &[]).map_err(|_| fault)?;
                nodes.iter().map(|node| mesh_name(self.document, node) == Some(name)).collect()
            }
        };
        // A node with a mesh is chosen without its children, such as a body without its cape. Any other stands for them.
        let mut own: Vec<_> = self.instances().filter(|&(node, _)| is_named[node]).collect();
        if own.iter().any(|&(node, _)| is_shown[node]) {
            own.retain(|&(node, _)| is_shown[node]);
        }
        let chosen = if own.is_empty() { self.instances_under(is_named, |node| !self.is_hidden(node)) } else { own };
        if chosen.is_empty() {
            return Err(format!("node `{}` holds no mesh. {}", excerpt(wanted), offer(offered)));
        }
        Ok(chosen)
    }

    /// For each node, whether neither it nor any node above it is hidden.
    fn shown_nodes(&self) -> Vec<bool> {
        let mut is_shown = vec![false; self.parents.len()];
        for &node in &self.order {
            is_shown[node] = !self.is_hidden(node) && self.parents[node].is_none_or(|parent| is_shown[parent]);
        }
        is_shown
    }

    fn is_hidden(&self, node: usize) -> bool {
        self.document.hidden_nodes.contains(&node)
    }

    /// The instances at the marked nodes and under them, in the branches that `may_enter`.
    fn instances_under(&self, mut is_marked: Vec<bool>, may_enter: impl Fn(usize) -> bool) -> Vec<(usize, usize)> {
        for &node in &self.order {
            is_marked[node] |= may_enter(node) && self.parents[node].is_some_and(|parent| is_marked[parent]);
        }
        self.instances().filter(|&(node, _)| is_marked[node]).collect()
    }

    /// For each joint of a skin, from the mesh's axes to the world's.
    pub fn joint_matrices(&self, skin: usize, buffers: &Buffers) -> Result<Vec<DMat4>, String> {
        let skin = entry(&self.document.skins, skin, "skin")?;
        let inverses = skin.inverse_bind_matrices.map(|accessor| buffers.read::<16>(accessor, skin.joints.len()));
        let inverses = inverses.transpose()?.unwrap_or_default();
        let matrices = skin.joints.iter().enumerate().map(|(place, joint)| {
            let inverse = inverses.get(place).map_or(DMat4::IDENTITY, DMat4::from_cols_array);
            Ok(*entry(&self.frames, joint.value(), "node")? * inverse)
        });
        matrices.collect()
    }
}

fn mesh_name<'a>(document: &'a Document, node: &Node) -> Option<&'a str> {
    document.meshes.get(node.mesh?.value())?.name.as_deref()
}

fn local_frame(node: &Node) -> DMat4 {
    if let Some(matrix) = &node.matrix {
        return Mat4::from_cols_array(matrix).as_dmat4();
    }
    let vector = |parts: Option<[f32; 3]>, absent: DVec3| parts.map_or(absent, |parts| Vec3::from(parts).as_dvec3());
    let rotation = node.rotation.map(|rotation| Quat::from_array(rotation.0).as_dquat().normalize());
    DMat4::from_scale_rotation_translation(
        vector(node.scale, DVec3::ONE),
        rotation.filter(|rotation| rotation.is_finite()).unwrap_or(DQuat::IDENTITY),
        vector(node.translation, DVec3::ZERO),
    )
}
