//! Bending across the edge between two triangles, which keeps a curved rest shape.
//!
//! With the dihedral angle `θ` and its gradient `gᵢ`:
//!
//! - energy `½ k (θ − θ₀)²`
//! - force `−k (θ − θ₀) gᵢ`
//! - `−∂fᵢ/∂xⱼ ≈ k wᵢ wⱼ I`, where `gᵢ = wᵢ n` if the hinge is flat
//!
//! The Jacobian is exact across a flat hinge, and errs on the stiff side along it, where the
//! springs are far stiffer anyway. In return its blocks are symmetric and never indefinite.

use std::f32::consts::{PI, TAU};

use super::arctangent::arctangent;
use super::{Assembly, Element, Motion, Strain};
use crate::sim::linear::{Block, Vec3a};

/// The pairs of a hinge's nodes, in the order of its slots.
pub const PAIRS: [(usize, usize); 6] = [(1, 0), (2, 0), (2, 1), (3, 0), (3, 1), (3, 2)];

#[derive(Clone, Copy, Debug)]
pub struct Hinge {
    /// The edge's two ends, then the two tips.
    pub nodes: [u32; 4],
    pub slots: [u32; 6],
    /// `θ₀`, radians.
    pub rest: f32,
    /// `k`, N·m.
    pub stiffness: f32,
    /// The force stops growing once a triangle is squashed below this doubled area, squared.
    pub least_area_squared: f32,
}

impl Hinge {
    #[inline(always)]
    fn wings(&self, x: &[Vec3a]) -> Wings {
        let [a, b, c, d] = self.nodes;
        Wings::new([x[a as usize], x[b as usize], x[c as usize], x[d as usize]])
    }

    /// `θ − θ₀`, the short way round.
    #[inline(always)]
    fn excess(&self, wings: &Wings) -> f32 {
        let excess = wings.angle() - self.rest;
        if excess.abs() > PI { excess - TAU.copysign(excess) } else { excess }
    }
}

struct Wings {
    edge: Vec3a,
    length: f32,
    tips: [Vec3a; 2],
    /// Twice each triangle's area long, and parallel when the hinge is flat.
    normals: [Vec3a; 2],
}

impl Wings {
    #[inline(always)]
    fn new([start, end, first, second]: [Vec3a; 4]) -> Self {
        let (edge, tips) = (end - start, [first - start, second - start]);
        Self { edge, length: edge.norm(), tips, normals: [edge.cross(tips[0]), tips[1].cross(edge)] }
    }

    /// Positive when the tips are raised along the normals.
    #[inline(always)]
    fn angle(&self) -> f32 {
        arctangent(self.length * self.normals[0].dot(self.tips[1]), self.normals[0].dot(self.normals[1]))
    }
}

/// Zero when the two triangles lie flat.
pub fn dihedral_angle(corners: [Vec3a; 4]) -> f32 {
    Wings::new(corners).angle()
}

impl Element for Hinge {
    fn nodes(&self) -> &[u32] {
        &self.nodes
    }

    #[inline(always)]
    fn measure(hinges: &[Self], motion: Motion, _: &mut [f32]) -> Strain {
        let energy = |hinge: &Self| f64::from(0.5 * hinge.stiffness * hinge.excess(&hinge.wings(motion.x)).powi(2));
        Strain::of_energy(hinges.iter().map(energy).sum())
    }

    #[inline(always)]
    fn assemble(hinges: &[Self], motion: Motion, out: &mut Assembly) -> f64 {
        let mut energy = 0.0;
        for hinge in hinges {
            let wings = hinge.wings(motion.x);
            let excess = hinge.excess(&wings);
            energy += f64::from(0.5 * hinge.stiffness * excess * excess);

            // A tip turns the hinge by one over its height. The ends balance it, by where its foot falls.
            let mut weights = [0.0; 4];
            let per_length_squared = wings.edge.norm_squared().max(f32::MIN_POSITIVE).recip();
            for wing in 0..2 {
                let per_area = wings.normals[wing].norm_squared().max(hinge.least_area_squared).sqrt().recip();
                let per_height = wings.length * per_area;
                let foot = wings.tips[wing].dot(wings.edge) * per_length_squared;
                let force = wings.normals[wing] * (-hinge.stiffness * excess * per_height * per_area);
                *out.force(hinge.nodes[2 + wing]) += force;
                *out.force(hinge.nodes[0]) -= force * (1.0 - foot);
                *out.force(hinge.nodes[1]) -= force * foot;
                weights[2 + wing] = per_height;
                weights[0] -= per_height * (1.0 - foot);
                weights[1] -= per_height * foot;
            }
            if let Some(scale) = out.weights.map(|weights| weights.position * hinge.stiffness) {
                for (node, weight) in hinge.nodes.into_iter().zip(weights) {
                    *out.diagonal(node) += Block::identity(scale * weight * weight);
                }
                for (slot, (i, j)) in hinge.slots.into_iter().zip(PAIRS) {
                    *out.block(slot as usize) += Block::identity(scale * weights[i] * weights[j]);
                }
            }
        }
        energy
    }
}
