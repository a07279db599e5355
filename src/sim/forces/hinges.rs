//! Bending across the edge between two triangles, which keeps a curved rest shape.
//!
//! With the dihedral angle `θ` and its gradient `gᵢ`:
//!
//! - energy `½ k (θ − θ₀)²`
//! - force `−k (θ − θ₀ + d dθ/dt) gᵢ`, where `d` is its damping time
//! - `−∂fᵢ/∂xⱼ ≈ k wᵢ wⱼ I`, where `gᵢ = wᵢ n` if the hinge is flat
//!
//! The Jacobian is exact across a flat hinge, and errs on the stiff side along it, where the
//! springs are far stiffer anyway. In return its blocks are symmetric and never indefinite.

use std::f32::consts::{PI, TAU};

use super::arctangent::arctangent;
use super::{Assembly, Element, Lengthening, Motion, Strain};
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
    /// `d`, s.
    pub damping: f32,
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
        short_way(wings.angle() - self.rest)
    }

    /// `dθ/dt` of hinge number `index`.
    #[inline(always)]
    fn rate(index: usize, excess: f32, lengthening: Lengthening, from_velocity: impl FnOnce() -> f32) -> f32 {
        match lengthening {
            Lengthening::FromVelocity => from_velocity(),
            Lengthening::Since { lengths, time } => short_way(excess - lengths[index]) * time.recip(),
        }
    }
}

#[inline(always)]
fn short_way(angle: f32) -> f32 {
    if angle.abs() > PI { angle - TAU.copysign(angle) } else { angle }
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
    const LENGTHS: usize = 1;

    fn nodes(&self) -> &[u32] {
        &self.nodes
    }

    #[inline(always)]
    fn assemble(hinges: &[Self], motion: Motion, out: &mut Assembly) -> f64 {
        let (mut objective, time) = (0.0, motion.lengthening.time());
        for (index, hinge) in hinges.iter().enumerate() {
            let wings = hinge.wings(motion.x);
            let excess = hinge.excess(&wings);

            // A tip turns the hinge by one over its height. The ends balance it, by where its foot falls.
            let (mut weights, mut gradients) = ([0.0; 4], [Vec3a::ZERO; 4]);
            let per_length_squared = wings.edge.norm_squared().max(f32::MIN_POSITIVE).recip();
            for wing in 0..2 {
                let per_area = wings.normals[wing].norm_squared().max(hinge.least_area_squared).sqrt().recip();
                let per_height = wings.length * per_area;
                let foot = wings.tips[wing].dot(wings.edge) * per_length_squared;
                (weights[2 + wing], gradients[2 + wing]) = (per_height, wings.normals[wing] * (per_height * per_area));
                for (end, share) in [(0, 1.0 - foot), (1, foot)] {
                    weights[end] -= per_height * share;
                    gradients[end] -= gradients[2 + wing] * share;
                }
            }
            let rate = Self::rate(index, excess, motion.lengthening, || {
                (0..4).map(|node| gradients[node].dot(motion.v[hinge.nodes[node] as usize])).sum()
            });
            let moment = hinge.stiffness * (excess + hinge.damping * rate);
            for (node, gradient) in hinge.nodes.into_iter().zip(gradients) {
                *out.force(node) -= gradient * moment;
            }
            objective += f64::from(0.5 * hinge.stiffness * (excess * excess + hinge.damping * rate * rate * time));
            if let Some(scale) = out.weights.map(|it| (it.position + it.velocity * hinge.damping) * hinge.stiffness) {
                for (node, weight) in hinge.nodes.into_iter().zip(weights) {
                    *out.diagonal(node) += Block::identity(scale * weight * weight);
                }
                for (slot, (i, j)) in hinge.slots.into_iter().zip(PAIRS) {
                    *out.block(slot as usize) += Block::identity(scale * weights[i] * weights[j]);
                }
            }
        }
        objective
    }

    #[inline(always)]
    fn measure(hinges: &[Self], motion: Motion, excesses: &mut [f32]) -> Strain {
        let (mut strain, time) = (Strain::default(), motion.lengthening.time());
        for (index, (hinge, excess)) in hinges.iter().zip(excesses).enumerate() {
            *excess = hinge.excess(&hinge.wings(motion.x));
            let rate = Self::rate(index, *excess, motion.lengthening, || 0.0);
            strain.energy += f64::from(0.5 * hinge.stiffness * *excess * *excess);
            strain.dissipation += f64::from(0.5 * hinge.stiffness * hinge.damping * rate * rate * time);
        }
        strain
    }
}
