//! A primitive's vertices with their morph targets and joint weights, ready to be posed.

use bevy::math::{Affine3A, DMat4, DVec3};

use super::buffers::Buffers;
use super::document::entry;
use crate::plugin::skinned;

/// How a node holds its mesh.
pub struct Pose<'a> {
    pub frame: DMat4,
    /// Empty if it has no skin. A skin takes the place of `frame`.
    pub joints: &'a [DMat4],
    /// Of the morph targets.
    pub weights: &'a [f32],
}

#[derive(Default)]
pub struct Deformer {
    pub points: Vec<DVec3>,
    /// Each target's place among the weights, and how far it moves each vertex.
    pub morphs: Vec<(usize, Vec<DVec3>)>,
    /// For each vertex, its joints and their weights. Empty if there is no skin.
    pub influences: Vec<Vec<(usize, f32)>>,
}

pub struct Skin {
    /// Each joint's node, and the matrix from the mesh's axes to the joint's.
    joints: Vec<(usize, DMat4)>,
}

impl Deformer {
    /// The frame of a vertex that no joint pulls.
    pub fn frame(&self, pose: &Pose) -> DMat4 {
        if self.influences.is_empty() { pose.frame } else { pose.joints[0] }
    }

    /// In the world's axes.
    pub fn pose(&self, pose: &Pose) -> Vec<DVec3> {
        let mut points = self.points.clone();
        for (target, shifts) in &self.morphs {
            let weight = pose.weights.get(*target).map_or(0.0, |&weight| f64::from(weight));
            points.iter_mut().zip(shifts).for_each(|(point, shift)| *point += weight * shift);
        }
        let joints: Vec<Affine3A> = pose.joints.iter().map(|joint| Affine3A::from_mat4(joint.as_mat4())).collect();
        let frame = self.frame(pose);
        for (vertex, point) in points.iter_mut().enumerate() {
            let terms = self.influences.get(vertex).into_iter().flatten().copied();
            *point = match terms.clone().map(|(_, weight)| weight).sum::<f32>() {
                0.0 => (frame * point.extend(1.0)).truncate(),
                total => (skinned(point.as_vec3().into(), terms, &joints) / total).as_dvec3(),
            };
        }
        points
    }
}

impl Skin {
    pub fn read(skin: usize, buffers: &Buffers) -> Result<Self, String> {
        let skin = entry(&buffers.document.skins, skin, "skin")?;
        let inverses = skin.inverse_bind_matrices.map(|accessor| buffers.read::<16>(accessor, skin.joints.len()));
        let inverses = inverses.transpose()?.unwrap_or_default();
        let joints = skin.joints.iter().enumerate().map(|(place, joint)| {
            entry(&buffers.document.nodes, joint.value(), "node")?;
            Ok((joint.value(), inverses.get(place).map_or(DMat4::IDENTITY, DMat4::from_cols_array)))
        });
        Ok(Self { joints: joints.collect::<Result<_, String>>()? })
    }

    /// For each joint, from the mesh's axes to the world's, given the frame of each node.
    pub fn matrices(&self, frames: &[DMat4]) -> Vec<DMat4> {
        self.joints.iter().map(|&(node, inverse)| frames[node] * inverse).collect()
    }
}
