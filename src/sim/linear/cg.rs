//! Preconditioned conjugate gradient (Hestenes and Stiefel, 1952).

use fearless_simd::{Level, dispatch};
use nalgebra::{Matrix3, Vector3};

use super::{BlockMatrix, Vec3a};
use crate::sim::threads;

/// A symmetric, positive definite `A`.
pub trait Operator {
    /// The instruction set to work in.
    fn level(&self) -> Level;

    /// `y = A x`; returns `xᵀ A x`.
    fn apply(&mut self, x: &[Vec3a], y: &mut [Vec3a]) -> f64;
}

impl Operator for &BlockMatrix {
    fn level(&self) -> Level {
        self.level
    }

    fn apply(&mut self, x: &[Vec3a], y: &mut [Vec3a]) -> f64 {
        self.multiply(x, y)
    }
}

/// When to stop iterating.
#[derive(Clone, Copy)]
pub struct Stop {
    /// Of the residual, relative to the right-hand side.
    pub tolerance: f32,
    pub max_iterations: u32,
    /// Stands in for `|b|²` if it is larger.
    pub least_scale: f64,
}

/// How a solve ended.
#[derive(Clone, Copy, Debug)]
pub struct Solved {
    pub iterations: u32,
    pub residual: f32,
    pub converged: bool,
    /// The square of what `residual` is relative to.
    pub scale: f64,
}

/// The method's work vectors, kept between solves.
#[derive(Clone)]
pub struct ConjugateGradient {
    residual: Vec<Vec3a>,
    preconditioned: Vec<Vec3a>,
    direction: Vec<Vec3a>,
    product: Vec<Vec3a>,
    /// The relative residual of the latest solve: at its start, then after each iteration.
    pub history: Vec<f32>,
}

impl ConjugateGradient {
    pub fn new(size: usize) -> Self {
        let [residual, preconditioned, direction, product] = std::array::from_fn(|_| vec![Vec3a::ZERO; size]);
        Self { residual, preconditioned, direction, product, history: Vec::new() }
    }

    pub fn resize(&mut self, size: usize) {
        *self = Self { history: std::mem::take(&mut self.history), ..Self::new(size) };
    }

    /// Solves `A x = b`, starting from the best multiple of the `x` given.
    ///
    /// `precondition(r, z)` must set `z` to an estimate of `A⁻¹ r` that is symmetric in `r`.
    pub fn solve(
        &mut self,
        a: &mut impl Operator,
        b: &[Vec3a],
        x: &mut [Vec3a],
        stop: Stop,
        mut precondition: impl FnMut(&[Vec3a], &mut [Vec3a]),
    ) -> Solved {
        let Self { residual: r, preconditioned: z, direction: p, product: ap, history } = self;
        let level = a.level();
        history.clear();
        history.reserve(stop.max_iterations as usize + 1);
        let b_squared = dot(level, b, b);
        let scale = b_squared.max(stop.least_scale);
        if b_squared == 0.0 {
            x.fill(Vec3a::ZERO);
            r.fill(Vec3a::ZERO);
            history.push(0.0);
            return Solved { iterations: 0, residual: 0.0, converged: true, scale };
        }
        let relative = |r_squared: f64| (r_squared / scale).sqrt() as f32;

        // The guess is taken as a search direction, so a stale one cannot be worse than zero.
        threads::copy(p, x);
        threads::fill(x, &|_, x| x.fill(Vec3a::ZERO));
        threads::copy(r, b);
        let curvature = if p.iter().all(|&p| p == Vec3a::ZERO) { 0.0 } else { a.apply(p, ap) };
        let mut residual = relative(if curvature > 0.0 {
            advance(level, dot(level, b, p) / curvature, p, ap, x, r)
        } else {
            b_squared
        });
        history.push(residual);

        let (mut iterations, mut previous_rz) = (0, f64::INFINITY);
        while (residual > stop.tolerance || iterations == 0) && iterations < stop.max_iterations {
            precondition(r, z);
            let rz = dot(level, r, z);
            let beta = (rz / previous_rz) as f32;
            threads::fill(p, &|rows, p| {
                dispatch!(level, _ => p.iter_mut().zip(&z[rows]).for_each(|(p, &z)| *p = z + *p * beta));
            });
            let curvature = a.apply(p, ap);
            if !(curvature > 0.0 && rz > 0.0) {
                break; // Solved exactly, or rounding has made the matrix indefinite; `residual` says which.
            }
            residual = relative(advance(level, rz / curvature, p, ap, x, r));
            history.push(residual);
            (iterations, previous_rz) = (iterations + 1, rz);
        }
        Solved { iterations, residual, converged: residual <= stop.tolerance, scale }
    }

    /// After a solve: adds to the rows of `x` that are free the one vector that makes their residuals sum to zero.
    ///
    /// It is the best such shift, so the error can only fall.
    pub fn balance(&mut self, a: &mut impl Operator, x: &mut [Vec3a], is_free: impl Fn(usize) -> bool) {
        let Self { residual, direction: p, product: ap, .. } = self;
        let free = || (0..residual.len()).filter(|&row| is_free(row));
        let sum = |vectors: &[Vec3a]| free().map(|row| Vector3::from(vectors[row]).cast::<f64>()).sum::<Vector3<f64>>();
        p.fill(Vec3a::ZERO);
        let columns = [0, 1, 2].map(|axis| {
            free().for_each(|row| p[row] = Vector3::ith(axis, 1.0).into());
            a.apply(p, ap);
            sum(ap)
        });
        if let Some(factor) = Matrix3::from_columns(&columns).cholesky() {
            let shift = Vec3a::from(factor.solve(&sum(residual)).cast::<f32>());
            free().for_each(|row| x[row] += shift);
        }
    }
}

/// `x += α p` and `r −= α A p`; returns `|r|²`.
fn advance(level: Level, alpha: f64, p: &[Vec3a], ap: &[Vec3a], x: &mut [Vec3a], r: &mut [Vec3a]) -> f64 {
    let alpha = alpha as f32;
    threads::fill_and_sum([x, r], &|rows, [x, r]| {
        dispatch!(level, _ => {
            x.iter_mut().zip(&p[rows.clone()]).for_each(|(x, &p)| *x += p * alpha);
            r.iter_mut().zip(&ap[rows]).for_each(|(r, &ap)| *r -= ap * alpha);
            chunk_dot(r, r)
        })
    })
}

fn dot(level: Level, a: &[Vec3a], b: &[Vec3a]) -> f64 {
    threads::sum(0..a.len(), &|rows| dispatch!(level, _ => chunk_dot(&a[rows.clone()], &b[rows])))
}

/// In f64: the square of a small impulse on a light particle is below the range of f32.
#[inline(always)]
fn chunk_dot(a: &[Vec3a], b: &[Vec3a]) -> f64 {
    // Four rows at a time, so that no addition waits for the one before.
    let mut sums = [0.0; 16];
    let mut add = |a: &[Vec3a], b: &[Vec3a]| {
        for (sums, (a, b)) in sums.as_chunks_mut::<4>().0.iter_mut().zip(a.iter().zip(b)) {
            *sums = std::array::from_fn(|lane| sums[lane] + f64::from(a.0[lane]) * f64::from(b.0[lane]));
        }
    };
    let ((a, rest_of_a), (b, rest_of_b)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    a.iter().zip(b).for_each(|(a, b)| add(a, b));
    add(rest_of_a, rest_of_b);
    sums.iter().sum()
}
