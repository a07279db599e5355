//! The bodies' unknowns in the linear solve. With the cloth's change of velocity `x` and the bodies' `y`:
//!
//! ```text
//! A x + B y = b
//! Bᵀx + D y = c
//! ```
//!
//! `D` has one 6×6 block for each body, so `y = D⁻¹ (c − Bᵀ x)` is cheap. CG solves the Schur complement,
//! `(A − B D⁻¹ Bᵀ) x = b − B D⁻¹ c`, and is preconditioned for `A`. The two differ by a rank of six for each body.

use fearless_simd::Level;
use nalgebra::Matrix3;

use super::motion::Bodies;
use super::rigid::{BodyPoint, Rigid, SpatialVector, widen};
use crate::sim::linear::{Block, BlockMatrix, Operator, Vec3a};

/// A term of `B`: `block J` between a row and a body.
#[derive(Clone)]
struct Tie {
    row: usize,
    point: BodyPoint,
    block: Block,
}

#[derive(Clone, Default)]
pub struct Ties(Vec<Tie>);

/// `A − B D⁻¹ Bᵀ`. It works in the bodies' `delta`.
pub struct SchurComplement<'a> {
    pub matrix: &'a BlockMatrix,
    pub ties: &'a Ties,
    pub bodies: &'a mut [Rigid],
}

impl Ties {
    /// Starts the system of a step of length `h` with the bodies' inertia and outer forces.
    pub fn reset(&mut self, bodies: &mut Bodies, h: f32) {
        self.0.clear();
        for body in &mut bodies.list {
            body.block = body.mass;
            body.rhs = body.outer_force() * f64::from(h) - body.mass * (body.velocity - body.start_velocity);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds `block` between a free row and a point of a body.
    pub fn add(&mut self, row: usize, point: BodyPoint, block: Block) {
        self.0.push(Tie { row, point, block });
    }

    /// Sets each body's `delta` to `Bᵀ x`.
    fn gather(&self, bodies: &mut [Rigid], x: &[Vec3a]) {
        bodies.iter_mut().for_each(|body| body.delta = SpatialVector::zeros());
        self.0.iter().for_each(|tie| bodies[tie.point.body].delta += tie.point.wrench(tie.block * x[tie.row]));
    }

    /// `out −= B delta`
    fn scatter(&self, bodies: &[Rigid], out: &mut [Vec3a]) {
        self.0.iter().for_each(|tie| out[tie.row] -= tie.block * tie.point.motion(&bodies[tie.point.body].delta));
    }

    /// Once all terms are in: `b −= B D⁻¹ c`.
    pub fn eliminate(&self, bodies: &mut [Rigid], b: &mut [Vec3a]) {
        for body in &mut *bodies {
            body.invert();
            body.delta = body.inverse * body.rhs;
        }
        self.scatter(bodies, b);
    }

    /// Sets each body's `delta` to `y`, given the cloth's solution `x`.
    pub fn substitute(&self, bodies: &mut [Rigid], x: &[Vec3a]) {
        self.gather(bodies, x);
        bodies.iter_mut().for_each(|body| body.delta = body.inverse * (body.rhs - body.delta));
    }
}

impl Bodies {
    /// Adds `block` to `D` in the rows of `first` and the columns of `second`.
    ///
    /// `D` has no room for a block between two bodies. Its size goes on the diagonal instead, which keeps the system
    /// positive definite, and slows Newton's method but does not change its solution.
    pub fn couple(&mut self, first: BodyPoint, second: BodyPoint, block: Block) {
        self.list[first.body].block += match first.body == second.body {
            true => first.block_with(&second, block),
            false => first.block_with(&first, block.abs()),
        };
    }

    /// Adds the `impulse` on a rider in a step of length `h`, and the way that it rights a body which hangs from it.
    pub fn pull(&mut self, point: BodyPoint, impulse: Vec3a, h: f32) {
        let (body, arm) = (&mut self.list[point.body], widen(point.arm));
        body.rhs += point.wrench(impulse);
        let outward = f64::from(h * impulse.dot(point.arm));
        if outward > 0.0 {
            let mut turning = body.block.fixed_view_mut::<3, 3>(3, 3);
            turning += (Matrix3::identity() - arm * arm.transpose() / arm.norm_squared()) * outward;
        }
    }
}

impl Operator for SchurComplement<'_> {
    fn level(&self) -> Level {
        self.matrix.level
    }

    fn apply(&mut self, x: &[Vec3a], y: &mut [Vec3a]) -> f64 {
        let mut curvature = self.matrix.multiply(x, y);
        self.ties.gather(self.bodies, x);
        for body in &mut *self.bodies {
            let response = body.inverse * body.delta;
            curvature -= response.dot(&std::mem::replace(&mut body.delta, response));
        }
        self.ties.scatter(self.bodies, y);
        curvature
    }
}
