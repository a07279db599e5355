//! The 1-D spring, whose exact motion is known.

use super::error::{ClothError, check_range};

/// A mass on a spring and a dashpot: `m x″ = −k x − c x′`.
///
/// [`Solver::for_oscillator`](super::Solver::for_oscillator) steps it with the cloth's own code.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Oscillator {
    /// `m`, kg.
    pub mass: f32,
    /// `k`, N/m.
    pub stiffness: f32,
    /// `c`, N·s/m.
    pub damping: f32,
}

impl Oscillator {
    /// From `m`, `k` and `c`.
    pub fn new(mass: f32, stiffness: f32, damping: f32) -> Self {
        Self { mass, stiffness, damping }
    }

    /// The exact `(x, v)` at time `t` after starting from `(x0, v0)`, under any damping.
    pub fn exact(&self, x0: f64, v0: f64, t: f64) -> (f64, f64) {
        let omega_squared = f64::from(self.stiffness) / f64::from(self.mass);
        let decay = f64::from(self.damping) / (2.0 * f64::from(self.mass));
        let excess = decay * decay - omega_squared;
        // x = x₀ C + (v₀ + γ x₀) S, where C and S are e^(−γt) times cos and sin/ω, or their limits.
        let (c, s) = if (excess * t * t).abs() < 1e-12 {
            ((-decay * t).exp(), t * (-decay * t).exp())
        } else if excess < 0.0 {
            let (omega, envelope) = ((-excess).sqrt(), (-decay * t).exp());
            (envelope * (omega * t).cos(), envelope * (omega * t).sin() / omega)
        } else {
            // As two decaying terms, because cosh alone overflows.
            let fast_rate = decay + excess.sqrt();
            let (slow, fast) = ((-omega_squared / fast_rate * t).exp(), (-fast_rate * t).exp());
            ((slow + fast) / 2.0, (slow - fast) / (2.0 * excess.sqrt()))
        };
        (x0 * c + (v0 + decay * x0) * s, v0 * c - (omega_squared * x0 + decay * v0) * s)
    }

    pub(crate) fn validate(&self) -> Result<(), ClothError> {
        check_range("mass", self.mass, 1e-6, 1e6)?;
        check_range("stiffness", self.stiffness, 0.0, 1e9)?;
        check_range("damping", self.damping, 0.0, 1e9)
    }
}
