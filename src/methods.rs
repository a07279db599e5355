//! How each integrator is presented: one title, colour and description for panel, plots and tables.

use crate::scene::SolverChoice;
use crate::sim::{FastestMode, Integrator};
use crate::units::duration;

/// The colour of an exact solution or a reference run. No method has a blue.
pub const EXACT_COLOUR: [u8; 3] = [66, 135, 245];

/// As it is written in an equation, and what it means.
type Symbol = (&'static str, &'static str);

const STATE: Symbol = ("x, v", "Every position and velocity");
const NOW: Symbol = ("n", "Now; n+1 is one step later");
const STEP: Symbol = ("h", "The length of the step, or of a substep");
const ACCELERATION: Symbol = ("a", "Acceleration: force over mass");
const BOTH: Symbol = ("y", "Positions x and velocities v together");
const SLOPE: Symbol = ("F", "How fast y changes: velocity, acceleration");

pub struct Method {
    pub title: &'static str,
    /// sRGB, readable on white and on the dark panel.
    pub colour: [u8; 3],
    pub order: u32,
    /// The equations of one step. `x_{n}` has a subscript.
    pub update: &'static [&'static str],
    pub symbols: &'static [Symbol],
    pub stability: &'static str,
}

pub fn describe(integrator: Integrator) -> Method {
    let method =
        |title, colour, order, update, symbols, stability| Method { title, colour, order, update, symbols, stability };
    match integrator {
        Integrator::ExplicitEuler => method(
            "Explicit Euler",
            [235, 72, 62],
            1,
            &["x_{n+1} = x_{n} + h v_{n}", "v_{n+1} = v_{n} + h a(x_{n}, v_{n})"],
            &[STATE, NOW, STEP, ACCELERATION],
            "Gains energy at every step size, unless damping removes it faster.",
        ),
        Integrator::EulerCromer => method(
            "Euler-Cromer",
            [245, 142, 40],
            1,
            &["v_{n+1} = v_{n} + h a(x_{n}, v_{n})", "x_{n+1} = x_{n} + h v_{n+1}"],
            &[STATE, NOW, STEP, ACCELERATION],
            "Energy stays bounded while hω < 2; the phase drifts.",
        ),
        Integrator::Verlet => method(
            "Verlet",
            [205, 185, 35],
            2,
            &["x_{n+1} = x_{n} + h v_{n} + h² a_{n} / 2", "v_{n+1} = v_{n} + h (a_{n} + a_{n+1}) / 2"],
            &[STATE, NOW, STEP, ACCELERATION, ("a_{n+1}", "At x_{n+1} and the velocity v_{n} + h a_{n}")],
            "Energy stays bounded while hω < 2.",
        ),
        Integrator::Rk4 => method(
            "Runge-Kutta 4",
            [236, 110, 185],
            4,
            &["y_{n+1} = y_{n} + h (k_{1} + 2 k_{2} + 2 k_{3} + k_{4}) / 6"],
            &[
                BOTH,
                NOW,
                STEP,
                SLOPE,
                ("k_{1}", "F(y_{n}), at the start"),
                ("k_{2}", "F(y_{n} + h k_{1} / 2), in the middle"),
                ("k_{3}", "F(y_{n} + h k_{2} / 2), in the middle again"),
                ("k_{4}", "F(y_{n} + h k_{3}), at the end"),
            ],
            "Stable while hω < 2.83, at four force evaluations a step.",
        ),
        Integrator::BaraffWitkin => method(
            "Baraff-Witkin",
            [165, 125, 240],
            1,
            &["(M − h ∂f/∂v − h² ∂f/∂x) Δv = h (f + h ∂f/∂x v_{n})", "x_{n+1} = x_{n} + h (v_{n} + Δv)"],
            &[
                STATE,
                NOW,
                STEP,
                ("Δv", "v_{n+1} − v_{n}, which is solved for"),
                ("M, f", "The masses, and the forces now"),
                ("∂f/∂x", "A Jacobian: how force changes with x"),
                ("∂f/∂v", "How force changes with v"),
            ],
            "Stable at any step on a linear spring. On cloth it damps turning and can jitter.",
        ),
        Integrator::ImplicitEuler => method(
            "Implicit Euler",
            [76, 185, 90],
            1,
            &["v_{n+1} = v_{n} + h a(x_{n+1}, v_{n+1})", "x_{n+1} = x_{n} + h v_{n+1}"],
            &[STATE, NOW, STEP, ACCELERATION],
            "Stable at any step. Loses energy, and more at longer steps.",
        ),
        Integrator::Bdf2 => method(
            "BDF2",
            [30, 190, 195],
            2,
            &["y_{n+1} = (4 y_{n} − y_{n−1} + 2 h F(y_{n+1})) / 3"],
            &[BOTH, NOW, STEP, SLOPE, ("y_{n−1}", "One step ago. With none, the step is implicit Euler's.")],
            "Stable at any step. Damps what is too fast for the step and little else.",
        ),
    }
}

/// Why `solver` cannot hold a system with this fastest mode, or `None` if it can.
pub fn why_unstable(solver: &SolverChoice, mode: &FastestMode) -> Option<String> {
    let (method, dt) = (solver.settings.integrator, solver.rate.recip());
    let (title, stable, step) = (describe(method).title, mode.stable_step(method), solver.substep(mode));
    if stable == 0.0 {
        let other = duration(mode.stable_step(Integrator::EulerCromer));
        return Some(format!(
            "With no damping, {title} is stable at no step: it gains energy at every one. \
             The step in use is {}; Euler-Cromer would be stable under {other}.",
            duration(step)
        ));
    }
    let needed = (dt / stable).ceil();
    (step > stable).then(|| {
        format!(
            "The step in use is {}, but here {title} is stable only under {}: it needs at least {needed} substeps.",
            duration(step),
            duration(stable)
        )
    })
}
