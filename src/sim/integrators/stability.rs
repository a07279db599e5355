//! How long a step each method can take.
//!
//! A mode of the cloth obeys `x″ = −ω² x − c x′`. The fastest one sets the limit.

use nalgebra::Complex;

use super::Stepper;
use crate::sim::forces::Weights;
use crate::sim::settings::{Integrator, MAX_SUBSTEPS};
use crate::sim::system::System;

/// `Auto` stays this far under the limit, because the pose changes during a step.
const SAFETY: f64 = 0.9;

/// Bounds on the fastest mode, in the pose in which they were found.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FastestMode {
    /// `ω`, rad/s.
    pub frequency: f64,
    /// `c`, per second.
    pub damping: f64,
    /// The least `c/ω²` of any spring, s. Explicit Euler is stable only in steps shorter than this.
    pub(crate) damping_time: f64,
}

impl FastestMode {
    /// The longest stable step in seconds: infinite for an implicit method, and zero if no step is stable.
    pub fn stable_step(&self, method: Integrator) -> f64 {
        let Self { frequency: omega, damping: c, .. } = *self;
        // The positive root of h²ω² + 2 n h c = 4.
        let root = |n: f64| 4.0 / (n * c + (n * c).hypot(2.0 * omega));
        let lambda = self.eigenvalue();
        let size = lambda.re.hypot(lambda.im);
        match method {
            _ if size == 0.0 => f64::INFINITY,
            Integrator::ExplicitEuler => self.damping_time.min(2.0 / size),
            Integrator::EulerCromer => root(1.0),
            Integrator::Verlet => root(2.0),
            Integrator::Rk4 => {
                // The region's edge lies between 2.6 and 3 from the origin, all over the left half plane.
                bisect(2.5, 3.0, |radius| growth(method, lambda * (radius / size)) <= 1.0) / size
            }
            Integrator::BaraffWitkin | Integrator::ImplicitEuler | Integrator::Bdf2 => f64::INFINITY,
        }
    }

    /// The faster root `λ` of `λ² + c λ + ω² = 0`; the mode goes as `e^(λt)`.
    pub(crate) fn eigenvalue(&self) -> Complex<f64> {
        let half = self.damping / 2.0;
        let excess = half * half - self.frequency * self.frequency;
        if excess < 0.0 { Complex::new(-half, (-excess).sqrt()) } else { Complex::new(-half - excess.sqrt(), 0.0) }
    }

    /// How many substeps `method` needs in a step of `dt`, and whether that many are stable.
    ///
    /// Where no step is stable it takes Euler-Cromer's count, so that the slow growth can be watched.
    pub(crate) fn substeps(&self, method: Integrator, dt: f64) -> (u32, bool) {
        let limit = self.stable_step(method);
        let step = if limit > 0.0 { limit } else { self.stable_step(Integrator::EulerCromer) };
        let count = (dt / (SAFETY * step)).ceil().max(1.0);
        (count.min(MAX_SUBSTEPS.into()) as u32, limit > 0.0 && count <= MAX_SUBSTEPS.into())
    }
}

/// The factor by which `method` multiplies the mode with `hλ = z` in each step, once it dominates.
///
/// Euler-Cromer and Verlet treat `x` and `v` differently, so for them `z` stands for the real
/// oscillator that has the roots `z` and its conjugate.
pub fn growth(method: Integrator, z: Complex<f64>) -> f64 {
    let (one, size) = (Complex::new(1.0, 0.0), |z: Complex<f64>| z.re.hypot(z.im));
    let (k, c) = (z.re * z.re + z.im * z.im, -2.0 * z.re);
    match method {
        Integrator::ExplicitEuler => size(one + z),
        Integrator::EulerCromer => larger_root(one * (k + c - 2.0), one * (1.0 - c)),
        Integrator::Verlet => {
            // r³ + p r² + q r + s = 0. Bisection finds one real root, which leaves a quadratic.
            let (p, q, s) = (k + 1.5 * c - 2.0, 1.0 - 2.0 * c, c / 2.0);
            let bound = 1.0 + p.abs().max(q.abs()).max(s.abs());
            let real = bisect(-bound, bound, |r| ((r + p) * r + q) * r + s < 0.0);
            larger_root(one * (p + real), one * (q + (p + real) * real)).max(real.abs())
        }
        Integrator::Rk4 => size(one + z * (one + z / 2.0 * (one + z / 3.0 * (one + z / 4.0)))),
        Integrator::BaraffWitkin | Integrator::ImplicitEuler => size(one - z).recip(),
        Integrator::Bdf2 => larger_root(one * -4.0 / (one * 3.0 - z * 2.0), one / (one * 3.0 - z * 2.0)),
    }
}

/// Where `holds`, true at `low` and false at `high`, changes.
fn bisect(mut low: f64, mut high: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..50 {
        let middle = f64::midpoint(low, high);
        *(if holds(middle) { &mut low } else { &mut high }) = middle;
    }
    low
}

/// The size of the larger root of `r² + p r + q`.
fn larger_root(p: Complex<f64>, q: Complex<f64>) -> f64 {
    let square = p * p - q * 4.0;
    let (size, angle) = (square.re.hypot(square.im).sqrt(), square.im.atan2(square.re) / 2.0);
    let root = Complex::new(size * angle.cos(), size * angle.sin());
    [p + root, p - root].iter().map(|sum| sum.re.hypot(sum.im) / 2.0).fold(0.0, f64::max)
}

impl Stepper {
    /// Overwrites the system's matrix and force.
    pub fn fastest_mode(&mut self) -> FastestMode {
        let Self { system, state, .. } = self;
        system.update_drag(state);
        let [stiffness, damping] = [Weights::STIFFNESS, Weights::DAMPING].map(|weights| {
            system.evaluate(state.motion(), Some(weights));
            largest_rate(system)
        });
        let of_gas: f64 = system.loads.chambers.iter().map(|it| it.frequency_squared(&system.mobility)).sum();
        FastestMode {
            frequency: (stiffness + of_gas).sqrt(),
            damping,
            damping_time: system.elements.totals.damping_time,
        }
    }
}

/// An upper bound on the eigenvalues of `M⁻¹ A`, for the matrix just assembled.
///
/// A coupling `Aᵢⱼ` is at its worst when `i` and `j` move against each other, so each row is at
/// most its diagonal block plus the sizes of its couplings. That is Gershgorin's bound by blocks,
/// and exact on an even grid.
fn largest_rate(system: &mut System) -> f64 {
    let is_free = |row: u32| system.mobility[row as usize] > 0.0;
    system.matrix.fold_couplings_into_diagonal(|i, j| is_free(i) && is_free(j));
    let rate = |row: usize| system.matrix.diagonal(row).eigenvalues()[0] * f64::from(system.mobility[row]);
    (0..system.matrix.size()).map(rate).fold(0.0, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The regions that the sandbox draws must agree with the limits, which `tests/sim` checks by running.
    #[test]
    fn growth_passes_one_at_the_stable_step() {
        for method in Integrator::ALL {
            for damping in [0.1, 2.0, 9.0] {
                let mode = FastestMode { frequency: 5.0, damping, damping_time: damping / 25.0 };
                let (limit, at) = (mode.stable_step(method), |h: f64| growth(method, mode.eigenvalue() * h));
                assert!(
                    at(0.99 * limit.min(1e3)) < 1.0 && (method.is_implicit() || at(1.01 * limit) > 1.0),
                    "{method}"
                );
                // A short step of any method follows the true decay.
                assert!((at(1e-4).ln() / (-damping / 2.0 * 1e-4) - 1.0).abs() < 0.05, "{method}");
            }
        }
    }
}
