//! Where each particle would be if its mesh were not cloth. A mesh with no skin has one joint: its entity.

use std::collections::BTreeMap;

use bevy::math::{Affine3A, Vec3A};
use bevy::mesh::VertexAttributeValues;
use bevy::mesh::skinning::SkinnedMeshInverseBindposes;
use bevy::prelude::*;

use crate::plugin::mesh::Source;
use crate::plugin::{ClothBody, to_vector};
use crate::sim::Model;
use crate::sim::shape::vertex_normals;

/// Up to four frames, heaviest first, and weights that add up to one.
#[derive(Clone, Copy, PartialEq)]
pub struct Blend([(u32, f32); 4]);

impl Blend {
    pub fn one(frame: usize) -> Self {
        Self([(frame as u32, 1.0), (0, 0.0), (0, 0.0), (0, 0.0)])
    }

    /// The four heaviest of `terms`; `None` if none has any weight.
    pub fn heaviest(terms: impl Iterator<Item = (usize, f32)>) -> Option<Self> {
        let mut kept = [(0, 0.0f32); 4];
        for (frame, weight) in terms.filter(|(_, weight)| weight.is_finite()) {
            if let Some(place) = kept.iter().position(|&(_, other)| weight > other) {
                kept[place..].rotate_right(1);
                kept[place] = (frame as u32, weight);
            }
        }
        let total: f32 = kept.iter().map(|(_, weight)| weight).sum();
        total.is_normal().then(|| Self(kept.map(|(frame, weight)| (frame, weight / total))))
    }

    fn towards(&self, other: &Self, share: f32) -> Self {
        let mut weights = BTreeMap::<usize, f32>::new();
        for (blend, part) in [(self, 1.0 - share), (other, share)] {
            blend.terms().for_each(|(frame, weight)| *weights.entry(frame).or_default() += weight * part);
        }
        Self::heaviest(weights.into_iter()).filter(|_| self != other).unwrap_or(*self)
    }

    pub fn terms(&self) -> impl Iterator<Item = (usize, f32)> {
        self.0.iter().take_while(|(_, weight)| *weight > 0.0).map(|&(frame, weight)| (frame as usize, weight))
    }

    #[inline]
    pub fn place(&self, matrices: &[Affine3A], point: Vec3A) -> Vec3A {
        skinned(point, self.terms(), matrices)
    }

    /// The point that [`Self::place`] puts at `place`. It is not finite where the frames cancel each other.
    pub fn unplace(&self, matrices: &[Affine3A], place: Vec3A) -> Vec3A {
        let blended: Mat3A = self.terms().map(|(frame, weight)| matrices[frame].matrix3 * weight).sum();
        blended.inverse() * (place - self.place(matrices, Vec3A::ZERO))
    }

    pub fn turn(&self, matrices: &[Affine3A], direction: Vec3A) -> Vec3A {
        self.terms().map(|(frame, weight)| matrices[frame].matrix3 * direction * weight).sum()
    }
}

/// Linear blend skinning: the sum of where each joint's matrix puts `point`, times the joint's weight.
#[inline]
pub fn skinned(point: Vec3A, terms: impl Iterator<Item = (usize, f32)>, matrices: &[Affine3A]) -> Vec3A {
    terms.map(|(joint, weight)| matrices[joint].transform_point3a(point) * weight).sum()
}

#[derive(Clone, Copy, PartialEq)]
pub struct Joint {
    pub entity: Entity,
    /// Into the entity's frame: from the cloth's axes in a [`Skinning`], and otherwise from the rest shape.
    pub bind: Affine3A,
}

/// A source's skin, by source vertex, with only the joints that it uses.
pub struct Skinning {
    pub joints: Vec<Joint>,
    pub blends: Vec<Blend>,
    is_skinned: bool,
}

#[derive(Component, Clone)]
#[component(clone_behavior = Ignore)]
pub struct Skeleton {
    pub joints: Vec<Joint>,
    /// The one that bears most of the mesh.
    pub main_joint: usize,
    /// By particle.
    pub blends: Vec<Blend>,
    /// In the last tick and in this one. They are the rest shape, unless the cloth `is_posed`.
    pub shapes: [Unskinned; 2],
    /// From the cloth's axes to the rest shape.
    pub placement: Affine3A,
    pub is_skinned: bool,
    /// Whether it has had a [`ClothPose`](super::ClothPose), and whether the latest was refused.
    pub is_posed: bool,
    pub has_refused_pose: bool,
}

/// What the joints move: each particle, and its normal on the front of the mesh.
#[derive(Clone, Default)]
pub struct Unskinned {
    pub points: Vec<Vec3A>,
    pub outward: Vec<Vec3A>,
}

impl Unskinned {
    pub fn set(&mut self, points: impl Iterator<Item = Vec3A>, body: &ClothBody, placement: &Affine3A) {
        self.points.clear();
        self.points.extend(points);
        body.model.extend(&mut self.points);
        let (mut normals, front) = (Vec::new(), placement.matrix3.determinant().signum());
        let points = Vec::from_iter(self.points.iter().map(|&point| to_vector(point.into())));
        vertex_normals(body.model.triangles(), &points, &mut normals);
        self.outward = normals.into_iter().map(|normal| Vec3A::from_array(normal.into()) * front).collect();
    }
}

impl Skeleton {
    /// After a tear or a cut.
    pub fn follow(&mut self, model: &Model) {
        for origin in model.origins_after(self.blends.len()) {
            let [from, to] = origin.parents.map(|parent| self.blends[parent]);
            self.blends.push(from.towards(&to, origin.share));
        }
        for Unskinned { points, outward } in &mut self.shapes {
            model.extend(points);
            model.extend(outward);
        }
    }

    /// Each particle before skinning, at the end of this tick.
    pub fn points(&self) -> &[Vec3A] {
        &self.shapes[1].points
    }
}

impl Skinning {
    pub fn read(
        cloth: Entity,
        source: &Source,
        bind_poses: Option<&Assets<SkinnedMeshInverseBindposes>>,
    ) -> Result<Self, String> {
        let mut skinning = Self { joints: Vec::new(), blends: Vec::new(), is_skinned: false };
        for part in &source.parts {
            if let Some(skin) = &part.skin {
                let (
                    Some(VertexAttributeValues::Uint16x4(indices)),
                    Some(VertexAttributeValues::Float32x4(weights)),
                    Some(binds),
                ) = (
                    part.mesh.attribute(Mesh::ATTRIBUTE_JOINT_INDEX),
                    part.mesh.attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT),
                    bind_poses.and_then(|assets| assets.get(&skin.inverse_bindposes)),
                )
                else {
                    return Err("it has a `SkinnedMesh`, but no joint indices, weights or bind poses".into());
                };
                let joints = skin.joints.iter().zip(binds.iter());
                let joints: Vec<_> =
                    joints.map(|(&entity, &bind)| Joint { entity, bind: Affine3A::from_mat4(bind) }).collect();
                for (indices, weights) in indices.iter().zip(weights).take(part.vertices.len()) {
                    skinning.add_vertex(&joints, indices.iter().map(|&index| index.into()).zip(*weights))?;
                }
                skinning.is_skinned = true;
            }
            skinning.fix_to(cloth, part.vertices.end);
        }
        skinning.fix_to(cloth, source.points.len());
        Ok(skinning)
    }

    /// Vertices that have no skin go with the cloth's entity, up to this count.
    fn fix_to(&mut self, cloth: Entity, count: usize) {
        if self.blends.len() < count {
            let own = Blend::one(self.index_of(Joint { entity: cloth, bind: Affine3A::IDENTITY }));
            self.blends.resize(count, own);
        }
    }

    /// A vertex with no weight at all goes with its first joint.
    fn add_vertex(
        &mut self,
        joints: &[Joint],
        terms: impl Iterator<Item = (usize, f32)> + Clone,
    ) -> Result<(), String> {
        let first = terms.clone().next().map_or(0, |(joint, _)| joint);
        let mut blend = Blend::heaviest(terms).unwrap_or(Blend::one(first));
        for (index, _) in blend.0.iter_mut().filter(|(_, weight)| *weight > 0.0) {
            let missing = || format!("a vertex follows joint {index}, but its skin has {}", joints.len());
            *index = self.index_of(*joints.get(*index as usize).ok_or_else(missing)?) as u32;
        }
        self.blends.push(blend);
        Ok(())
    }

    fn index_of(&mut self, joint: Joint) -> usize {
        self.joints.iter().position(|known| *known == joint).unwrap_or_else(|| {
            self.joints.push(joint);
            self.joints.len() - 1
        })
    }

    /// The joint that bears most of the mesh. The rest shape is the bind pose, placed by this one alone.
    pub fn main_joint(&self) -> usize {
        let mut totals = vec![0.0; self.joints.len()];
        self.blends.iter().flat_map(Blend::terms).for_each(|(joint, weight)| totals[joint] += weight);
        (0..totals.len()).max_by(|&a, &b| f32::total_cmp(&totals[a], &totals[b])).unwrap_or(0)
    }

    /// For a `body` whose rest shape is the source moved by `placement`.
    pub fn skeleton(&self, body: &ClothBody, placement: &Affine3A) -> Skeleton {
        let mut rest = Unskinned::default();
        rest.set(body.rest().iter().map(|&point| point.into()), body, placement);
        Skeleton {
            joints: self
                .joints
                .iter()
                .map(|&joint| Joint { bind: joint.bind * placement.inverse(), ..joint })
                .collect(),
            main_joint: self.main_joint(),
            blends: body.vertices.iter().map(|&vertex| self.blends[vertex as usize]).collect(),
            shapes: [rest.clone(), rest],
            placement: *placement,
            is_skinned: self.is_skinned,
            is_posed: false,
            has_refused_pose: false,
        }
    }
}
