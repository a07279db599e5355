//! Where a glTF's nodes stand in the world.

use bevy::math::{DMat4, DQuat, DVec3, Mat4, Quat, Vec3};
use gltf::json::Node;

/// A node's place in its parent.
#[derive(Clone, Copy)]
pub struct Placement {
    /// Takes the place of the three below. A clip may not move a node that has one.
    matrix: Option<DMat4>,
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

/// How nodes hang from each other.
#[derive(Clone)]
pub struct Joints {
    /// Every node, each before its children, with the default scene's first.
    pub order: Vec<usize>,
    pub parents: Vec<Option<usize>>,
    /// As the file stands with no animation.
    pub placements: Vec<Placement>,
}

impl Joints {
    pub fn new(nodes: &[Node], order: Vec<usize>, parents: Vec<Option<usize>>) -> Self {
        Self { order, parents, placements: nodes.iter().map(placement).collect() }
    }

    /// From each node's axes to the world's.
    pub fn frames(&self, placements: &[Placement]) -> Vec<DMat4> {
        let mut frames = vec![DMat4::IDENTITY; placements.len()];
        for &node in &self.order {
            let Placement { matrix, translation, rotation, scale } = placements[node];
            let local = matrix.unwrap_or_else(|| DMat4::from_scale_rotation_translation(scale, rotation, translation));
            frames[node] = self.parents[node].map_or(DMat4::IDENTITY, |parent| frames[parent]) * local;
        }
        frames
    }
}

fn placement(node: &Node) -> Placement {
    let vector = |parts: Option<[f32; 3]>, absent: DVec3| parts.map_or(absent, |parts| Vec3::from(parts).as_dvec3());
    let rotation = node.rotation.map(|rotation| Quat::from_array(rotation.0).as_dquat().normalize());
    Placement {
        matrix: node.matrix.map(|matrix| Mat4::from_cols_array(&matrix).as_dmat4()),
        translation: vector(node.translation, DVec3::ZERO),
        rotation: rotation.filter(|rotation| rotation.is_finite()).unwrap_or(DQuat::IDENTITY),
        scale: vector(node.scale, DVec3::ONE),
    }
}
