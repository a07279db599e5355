//! A glTF's nodes: their names, their order, and which of them `node` chooses.

use gltf::json::Node;

use super::document::{Document, entry};
use super::joints::Joints;
use crate::scene::mesh::{MeshNode, find_name, offer};
use crate::scene::text::excerpt;

pub struct Tree<'a> {
    document: &'a Document,
    pub joints: Joints,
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
        let mut is_reached = vec![false; nodes.len()];
        while let Some(node) = waiting.pop() {
            if !std::mem::replace(&mut is_reached[node], true) {
                order.push(node);
                waiting.extend(children(node).rev());
            }
        }
        if let Some(node) = is_reached.iter().position(|is_reached| !is_reached) {
            return Err(format!("its nodes form a cycle, at node {node} or above it"));
        }
        let name = |(index, node): (usize, &Node)| {
            let names = [node.name.as_deref(), mesh_name(document, node)];
            // Cut short, because each node that has the mesh takes a copy of its name.
            let short = |name: &str| name.chars().take(256).collect();
            names.into_iter().flatten().find(|name| !name.is_empty()).map_or_else(|| format!("node_{index}"), short)
        };
        let joints = Joints::new(nodes, order, parents);
        Ok(Self { document, joints, names: nodes.iter().enumerate().map(name).collect() })
    }

    /// The node's own name, or else its mesh's, or else one made from its number.
    pub fn name(&self, node: usize) -> &str {
        &self.names[node]
    }

    /// Each node that has a mesh, with that mesh.
    pub fn instances(&self) -> impl Iterator<Item = (usize, usize)> {
        self.joints.order.iter().filter_map(|&node| Some((node, self.document.nodes[node].mesh?.value())))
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
        let mut is_shown = vec![false; self.joints.parents.len()];
        for &node in &self.joints.order {
            is_shown[node] = !self.is_hidden(node) && self.joints.parents[node].is_none_or(|parent| is_shown[parent]);
        }
        is_shown
    }

    fn is_hidden(&self, node: usize) -> bool {
        self.document.hidden_nodes.contains(&node)
    }

    /// The instances at the marked nodes and under them, in the branches that `may_enter`.
    fn instances_under(&self, mut is_marked: Vec<bool>, may_enter: impl Fn(usize) -> bool) -> Vec<(usize, usize)> {
        for &node in &self.joints.order {
            is_marked[node] |= may_enter(node) && self.joints.parents[node].is_some_and(|parent| is_marked[parent]);
        }
        self.instances().filter(|&(node, _)| is_marked[node]).collect()
    }
}

fn mesh_name<'a>(document: &'a Document, node: &Node) -> Option<&'a str> {
    document.meshes.get(node.mesh?.value())?.name.as_deref()
}
