//! One contact: its energy, force and Jacobian.
//!
//! With the step's displacements `Δx`, the two sides *shift* past each other by
//! `u = Σ wᵢ Δxᵢ − carry`, where `carry` is the move of an obstacle's surface. Then:
//!
//! - normal force `N = k (depth − n·u)`, from a spring that also pulls while the contact is active
//! - friction `s (grip − kₜ uₜ)`, where `uₜ` is `u` across `n`, `grip` is the last step's friction,
//!   and `s ≤ 1` brings the force back to Coulomb's cone
//!
//! `n`, `w` and `s` stay fixed through a solve, which makes the energy a quadratic in `u`. `s` is that of the last
//! solve's result. Taken where the cloth would coast to, it would count any acceleration as slip.

use crate::sim::contact::broad_phase::feature_pair::FeaturePair;
use crate::sim::contact::narrow_phase::closest::SweepResult;
use crate::sim::linear::{Block, Vec3a};

/// `kₜ/k`
const GRIP_SHARE: f32 = 0.1;

#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub features: FeaturePair,
    pub sweep: SweepResult,
    /// The first `count` are the rows that it acts on, and their weights `w`.
    pub nodes: [u32; 4],
    pub weights: [f32; 4],
    pub count: u8,
    pub is_active: bool,
    /// Whether another obstacle leaves it no room.
    pub is_pinched: bool,
    /// Whether it is on an edge or a vertex of a mesh that rises beyond it.
    pub is_internal: bool,
    /// The way it pushes a node of positive weight.
    pub normal: Vec3a,
    pub carry: Vec3a,
    /// The gap along `normal` at the start of the step, m.
    pub start_gap: f32,
    /// How much wider the gap should be by the end, m; negative if it may close.
    pub depth: f32,
    /// The gap at rest, m.
    pub thickness: f32,
    /// `1/Σ (wᵢ²/mᵢ)`, kg. That of an [underside](Self::is_underside) is less, which caps its force.
    pub mass: f32,
    /// `k`, N/m.
    pub stiffness: f32,
    /// On a round solid the nearest point rolls as the cloth tilts, which resists the tilt. This is
    /// that stiffness for each newton of `force`, 1/m. Left out of the Jacobian, it makes the cloth rock.
    pub rolling: f32,
    /// The same across the normal, for a particle inside a ball. Left out, it circles a small one for ever.
    pub curving: f32,
    /// Coulomb's `μ`.
    pub friction: f32,
    /// `N` after the latest solve, N.
    pub force: f32,
    /// The share of `force` that bears a load, and so makes friction.
    pub bearing: f32,
    /// N
    pub grip: Vec3a,
    /// `s`
    pub hold: f32,
}

impl Contact {
    /// Each row and its weight.
    #[inline(always)]
    pub fn terms(&self) -> impl Iterator<Item = (usize, f32)> + Clone + use<> {
        self.nodes.into_iter().map(|node| node as usize).zip(self.weights).take(self.count.into())
    }

    /// Whether it stands in for the contacts of a limb that grazes another.
    pub fn is_underside(&self) -> bool {
        matches!(self.features, FeaturePair::Underside(_))
    }

    /// The row that has the greatest weight.
    pub fn main_row(&self) -> u32 {
        self.terms().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(row, _)| row as u32)
    }

    /// Takes over what an `earlier` contact on the same place had learnt, unless it has a load of its own. Returns whether it did.
    pub fn inherit(&mut self, earlier: &Self) -> bool {
        let is_new = self.force == 0.0 && self.sweep == SweepResult::Near;
        if is_new {
            let Self { force, stiffness, bearing, hold, grip, .. } = *earlier;
            *self = Self { is_active: true, force, stiffness, bearing, hold, grip, ..*self };
        }
        is_new
    }

    /// `Σ wᵢ value(i)`
    #[inline(always)]
    pub fn blend(&self, value: impl Fn(usize) -> Vec3a) -> Vec3a {
        self.terms().fold(Vec3a::ZERO, |sum, (row, weight)| sum + value(row) * weight)
    }

    /// `u`
    #[inline(always)]
    pub fn shift(&self, start: &[Vec3a], x: &[Vec3a]) -> Vec3a {
        self.blend(|row| x[row] - start[row]) - self.carry
    }

    /// How far the gap falls short, m.
    #[inline(always)]
    pub fn overlap(&self, shift: Vec3a) -> f32 {
        self.depth - self.normal.dot(shift)
    }

    /// The part of `vector` across the normal.
    #[inline(always)]
    pub fn across(&self, vector: Vec3a) -> Vec3a {
        vector - self.normal * self.normal.dot(vector)
    }

    /// The friction that would let nothing slide.
    #[inline(always)]
    fn sticking_force(&self, shift: Vec3a) -> Vec3a {
        self.across(self.grip - shift * (GRIP_SHARE * self.stiffness))
    }

    /// Sets `s` from the latest normal force, and returns the friction.
    #[inline(always)]
    pub fn limit_friction(&mut self, shift: Vec3a) -> Vec3a {
        // What is being eased out slides freely.
        let friction = if self.sweep == SweepResult::Buried && !self.is_pinched { 0.0 } else { self.friction };
        let (sticking, most) = (self.sticking_force(shift), friction * self.bearing * self.force);
        self.hold = if most > 0.0 { (most / sticking.norm()).min(1.0) } else { 0.0 };
        sticking * self.hold
    }

    #[inline(always)]
    pub fn friction_force(&self, shift: Vec3a) -> Vec3a {
        self.sticking_force(shift) * self.hold
    }

    /// On a node of weight one.
    #[inline(always)]
    pub fn total_force(&self, shift: Vec3a) -> Vec3a {
        self.normal * (self.stiffness * self.overlap(shift)) + self.friction_force(shift)
    }

    #[inline(always)]
    pub fn energy(&self, shift: Vec3a) -> f64 {
        let friction = self.hold * self.sticking_force(shift).norm_squared() / (GRIP_SHARE * self.stiffness);
        0.5 * f64::from(self.stiffness * self.overlap(shift).powi(2) + friction)
    }

    /// `−∂f/∂u`
    #[inline(always)]
    pub fn block(&self) -> Block {
        Block::axial(self.normal, self.stiffness, self.hold * GRIP_SHARE * self.stiffness + self.curving * self.force)
    }
}
