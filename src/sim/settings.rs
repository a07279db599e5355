//! How a step is taken. Any of it may change between two steps.

use std::fmt;

use super::error::{ClothError, check_range};

/// The most substeps in one step. `Auto` stops here and reports the step as limited.
pub const MAX_SUBSTEPS: u32 = 10_000;

/// A method of advancing positions and velocities through one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "plugin", derive(bevy::reflect::Reflect), type_path = "bevy_drape")]
#[non_exhaustive]
pub enum Integrator {
    /// First order. Gains energy at any step unless damping takes it away.
    ExplicitEuler,
    /// First order and symplectic: energy stays bounded while `hω < 2`.
    EulerCromer,
    /// Velocity Verlet. Second order; energy stays bounded while `hω < 2`.
    Verlet,
    /// Classical Runge-Kutta. Fourth order; stable while `hω < 2√2`.
    Rk4,
    /// Implicit Euler linearised once at the old state, with no safeguard.
    BaraffWitkin,
    /// Implicit Euler by safeguarded Newton. First order; stable at any step, and loses energy.
    #[default]
    ImplicitEuler,
    /// Two-step backward differences. Second order; stable at any step, and loses little energy.
    Bdf2,
}

impl Integrator {
    pub(crate) const ALL: [Self; 7] = [
        Self::ExplicitEuler,
        Self::EulerCromer,
        Self::Verlet,
        Self::Rk4,
        Self::BaraffWitkin,
        Self::ImplicitEuler,
        Self::Bdf2,
    ];

    /// Whether a step solves a linear system.
    pub fn is_implicit(self) -> bool {
        matches!(self, Self::BaraffWitkin | Self::ImplicitEuler | Self::Bdf2)
    }

    /// The name in scene files, then the other names that textbooks use.
    pub(crate) fn names(self) -> &'static [&'static str] {
        match self {
            Self::ExplicitEuler => &["explicit-euler", "forward-euler", "euler"],
            Self::EulerCromer => &["euler-cromer", "symplectic-euler", "semi-implicit-euler"],
            Self::Verlet => &["verlet", "velocity-verlet", "stormer-verlet", "leapfrog"],
            Self::Rk4 => &["rk4", "runge-kutta", "runge-kutta-4"],
            Self::BaraffWitkin => &["baraff-witkin", "linearised-implicit-euler", "linearized-implicit-euler"],
            Self::ImplicitEuler => &["implicit-euler", "backward-euler", "bdf1"],
            Self::Bdf2 => &["bdf2", "bdf-2", "gear2"],
        }
    }
}

impl fmt::Display for Integrator {
    /// The name in scene files, such as `implicit-euler`.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.names()[0])
    }
}

/// How CG guesses the answer from a residual. A better guess means fewer iterations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "plugin", derive(bevy::reflect::Reflect), type_path = "bevy_drape")]
#[non_exhaustive]
pub enum Preconditioner {
    /// Plain CG.
    None,
    /// Each particle's own 3×3 block.
    BlockJacobi,
    /// One V-cycle through ever coarser copies of the cloth.
    #[default]
    Multigrid,
}

impl Preconditioner {
    /// By the names that scene files use.
    pub(crate) const NAMED: [(&str, Self); 3] =
        [("multigrid", Self::Multigrid), ("block-jacobi", Self::BlockJacobi), ("none", Self::None)];
}

/// Into how many equal parts a step is cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "plugin", derive(bevy::reflect::Reflect), type_path = "bevy_drape")]
#[non_exhaustive]
pub enum Substeps {
    /// This many, stable or not.
    Exactly(u32),
    /// As many as an explicit method needs to stay stable; one for an implicit method.
    Auto,
}

/// The solver's settings.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "plugin", derive(bevy::reflect::Reflect), type_path = "bevy_drape")]
#[non_exhaustive]
pub struct SolverSettings {
    /// The method.
    pub integrator: Integrator,
    /// Each costs as much as a whole step.
    pub substeps: Substeps,
    /// Used by implicit methods only.
    pub preconditioner: Preconditioner,
    /// CG stops at this residual, relative to the right-hand side. From 10⁻⁹ to 1.
    ///
    /// Dividing it by ten costs about three more iterations. Contact makes it up to twenty times tighter, to keep it
    /// relative to the cloth's own forces.
    pub tolerance: f32,
    /// CG gives up after this many iterations, and the step reports that it did not converge.
    pub max_iterations: u32,
    /// Whether cloth that has come to rest stops being computed until something changes.
    pub sleep: bool,
    /// How many times over implicit Euler and BDF2 may halve a step that they cannot solve, from 0 to 10.
    ///
    /// With 0 they are the textbook methods. A step that is still not solved is [`Limited`](super::Outcome::Limited).
    #[cfg_attr(feature = "plugin", reflect(default = "usual_splits"))]
    pub max_splits: u32,
}

const fn usual_splits() -> u32 {
    3
}

impl Default for SolverSettings {
    fn default() -> Self {
        Self {
            integrator: Integrator::default(),
            substeps: Substeps::Exactly(1),
            preconditioner: Preconditioner::default(),
            tolerance: 0.02,
            max_iterations: 100,
            sleep: true,
            max_splits: usual_splits(),
        }
    }
}

impl SolverSettings {
    pub(crate) fn validate(&self) -> Result<(), ClothError> {
        if let Substeps::Exactly(count) = self.substeps {
            check_range("substeps", count as f32, 1.0, MAX_SUBSTEPS as f32)?;
        }
        check_range("max_splits", self.max_splits as f32, 0.0, 10.0)?;
        check_range("tolerance", self.tolerance, 1e-9, 1.0)?;
        check_range("max_iterations", self.max_iterations as f32, 1.0, 10_000.0)
    }
}
