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

use fearless_simd::Simd;

use super::arctangent::arctangent;
use super::element::Strains;
use super::{Assembly, Element, Lengthening, Motion, Strain};
use crate::sim::linear::lanes::{LANES, Real, Reals, Total, Vector, Vectors, batches, each_lane};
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

/// A [`Hinge`] in each lane, as it lies.
struct Hinges<S: Simd> {
    wings: Wings<Vectors<S>>,
    /// `θ − θ₀`, the short way round.
    excess: Reals<S>,
    stiffness: Reals<S>,
    damping: Reals<S>,
    least_area_squared: Reals<S>,
}

/// From each hinge's first node to its other three.
#[inline(always)]
fn arms<S: Simd>(simd: S, hinges: &[Hinge; LANES], vectors: &[Vec3a]) -> [Vectors<S>; 3] {
    let starts = each_lane!(hinge in hinges => vectors[hinge.nodes[0] as usize]);
    let mut arms = [Vectors::gather(simd, [Vec3a::ZERO; LANES]); 3];
    for (node, arm) in (1..).zip(&mut arms) {
        *arm = Vectors::gather(simd, each_lane!(lane => vectors[hinges[lane].nodes[node] as usize] - starts[lane]));
    }
    arms
}

impl<S: Simd> Hinges<S> {
    #[inline(always)]
    fn new(simd: S, hinges: &[Hinge; LANES], x: &[Vec3a]) -> Self {
        let constants = each_lane!(it in hinges => [it.rest, it.stiffness, it.damping, it.least_area_squared]);
        let ([rest, stiffness, damping, least_area_squared], wings) =
            (Reals::gather(simd, constants), Wings::new(arms(simd, hinges, x)));
        Self { excess: short_way(wings.angle() - rest), wings, stiffness, damping, least_area_squared }
    }

    /// `dθ/dt` of the hinges numbered from `first`; `None` if it comes from the velocities.
    #[inline(always)]
    fn rate(&self, simd: S, first: usize, lengthening: Lengthening) -> Option<Reals<S>> {
        let (excesses, per_time) = lengthening.since(first)?;
        Some(short_way(self.excess - Reals::load(simd, excesses)) * per_time)
    }

    #[inline(always)]
    fn energy(&self) -> Reals<S> {
        self.stiffness * 0.5 * self.excess * self.excess
    }

    #[inline(always)]
    fn dissipation(&self, rate: Reals<S>, time: f32) -> Reals<S> {
        self.stiffness * self.damping * rate * rate * (0.5 * time)
    }

    /// A tip turns the hinge by one over its height. Gives that, its gradient, and where its foot falls on the edge.
    #[inline(always)]
    fn tip(&self, wing: usize) -> (Reals<S>, Vectors<S>, Reals<S>) {
        let Wings { edge, length, tips, normals } = &self.wings;
        let per_area = normals[wing].norm_squared().max(self.least_area_squared).sqrt().recip();
        let foot = tips[wing].dot(*edge) * edge.norm_squared().max(f32::MIN_POSITIVE).recip();
        (*length * per_area, normals[wing] * (*length * per_area * per_area), foot)
    }
}

#[inline(always)]
fn short_way<R: Real>(angle: R) -> R {
    (angle - angle.constant(TAU).copysign(angle)).select(angle.abs().is_over(PI), angle)
}

struct Wings<V: Vector> {
    edge: V,
    length: V::Real,
    tips: [V; 2],
    /// Twice each triangle's area long, and parallel when the hinge is flat.
    normals: [V; 2],
}

impl<V: Vector> Wings<V> {
    #[inline(always)]
    fn new([edge, first, second]: [V; 3]) -> Self {
        Self { edge, length: edge.norm(), tips: [first, second], normals: [edge.cross(first), second.cross(edge)] }
    }

    /// Positive when the tips are raised along the normals.
    #[inline(always)]
    fn angle(&self) -> V::Real {
        arctangent(self.length * self.normals[0].dot(self.tips[1]), self.normals[0].dot(self.normals[1]))
    }
}

/// Zero when the two triangles lie flat.
pub fn dihedral_angle([start, others @ ..]: [Vec3a; 4]) -> f32 {
    Wings::new(others.map(|corner| corner - start)).angle()
}

impl Element for Hinge {
    const LENGTHS: usize = 1;

    fn nodes(&self) -> &[u32] {
        &self.nodes
    }

    #[inline(always)]
    fn assemble<S: Simd>(simd: S, hinges: &[Self], motion: Motion, out: &mut Assembly) -> f64 {
        let (mut objective, time, mut out) = (Total::zero(simd), motion.lengthening.time(), out.reborrow());
        batches!(batch in hinges, from first, count => {
            let hinges = Hinges::new(simd, batch, motion.x);
            // The ends balance the tips, by where their feet fall.
            let [(left, on_left, left_foot), (right, on_right, right_foot)] = [hinges.tip(0), hinges.tip(1)];
            let (end, on_end) = (-(left * left_foot + right * right_foot), on_left * -left_foot - on_right * right_foot);
            let rate = match hinges.rate(simd, first, motion.lengthening) {
                Some(rate) => rate,
                None => {
                    let arms = arms(simd, batch, motion.v);
                    on_end.dot(arms[0]) + on_left.dot(arms[1]) + on_right.dot(arms[2])
                }
            };
            let moment = hinges.stiffness * (hinges.excess + hinges.damping * rate);
            let pulls = [(on_end * moment).scatter(), (on_left * moment).scatter(), (on_right * moment).scatter()];
            for (lane, hinge) in batch[..count].iter().enumerate() {
                *out.force(hinge.nodes[0]) += pulls[0][lane] + pulls[1][lane] + pulls[2][lane];
                for node in 1..4 {
                    *out.force(hinge.nodes[node]) -= pulls[node - 1][lane];
                }
            }
            let Some(wanted) = out.weights else { continue };
            let scales = (hinges.stiffness * (hinges.damping * wanted.velocity + wanted.position)).to_array();
            let weights = Reals::scatter([-(end + left + right), end, left, right]);
            for ((hinge, weights), scale) in batch[..count].iter().zip(&weights).zip(scales) {
                let blocks = weights.map(|weight| Block::identity(scale * weight));
                for node in 0..4 {
                    *out.diagonal(hinge.nodes[node]) += blocks[node] * weights[node];
                }
                for (slot, (i, j)) in hinge.slots.into_iter().zip(PAIRS) {
                    *out.block(slot as usize) += blocks[i] * weights[j];
                }
            }
            objective.add(hinges.energy() + hinges.dissipation(rate, time), count);
        });
        objective.sum()
    }

    #[inline(always)]
    fn measure<S: Simd>(simd: S, hinges: &[Self], motion: Motion, excesses: &mut [f32]) -> Strain {
        let mut strains = Strains::zero(simd);
        batches!(batch in hinges, from first, count => {
            let hinges = Hinges::new(simd, batch, motion.x);
            hinges.excess.store(&mut excesses[first..first + count]);
            strains.energy.add(hinges.energy(), count);
            if let Some(rate) = hinges.rate(simd, first, motion.lengthening) {
                strains.dissipation.add(hinges.dissipation(rate, motion.lengthening.time()), count);
            }
        });
        strains.finish()
    }
}
