//! How each integrator is presented: one title, colour and description for panel, plots and tables.

use crate::scene::SolverChoice;
use crate::sim::{FastestMode, Integrator};
use crate::units::duration;

/// The colour of an exact solution or a reference run. No method has a blue.
pub const EXACT_COLOUR: [u8; 3] = [66, 135, 245];

pub struct Method {
    pub title: &'static str,
    /// sRGB, readable on white and on the dark panel.
    pub colour: [u8; 3],
    pub order: u32,
    pub formula: &'static str,
    pub stability: &'static str,
}

pub fn describe(integrator: Integrator) -> Method {
    let method = |title, colour, order, formula, stability| Method { title, colour, order, formula, stability };
    match integrator {
        Integrator::ExplicitEuler => method(
            "Explicit Euler",
            [235, 72, 62],
            1,
            "x' = x + h v\nv' = v + h a(x, v)",
            "Gains energy at every step size, unless damping removes it faster.",
        ),
        Integrator::EulerCromer => method(
            "Euler-Cromer",
            [245, 142, 40],
            1,
            "v' = v + h a(x, v)\nx' = x + h v'",
            "Energy stays bounded while hω < 2; the phase drifts.",
        ),
        Integrator::Verlet => method(
            "Verlet",
            [205, 185, 35],
            2,
            "x' = x + h v + h² a/2\nv' = v + h (a + a')/2",
            "Energy stays bounded while hω < 2.",
        ),
        Integrator::Rk4 => method(
            "Runge-Kutta 4",
            [236, 110, 185],
            4,
            "y' = y + h (k1 + 2 k2 + 2 k3 + k4)/6",
            "Stable while hω < 2.83, at four force evaluations a step.",
        ),
        Integrator::BaraffWitkin => method(
            "Baraff-Witkin",
            [165, 125, 240],
            1,
            "(M - h df/dv - h² df/dx) Δv\n    = h (f + h df/dx v)",
            "Stable at any step on a linear spring. On cloth it damps turning and can jitter.",
        ),
        Integrator::ImplicitEuler => method(
            "Implicit Euler",
            [76, 185, 90],
            1,
            "v' = v + h a(x', v')\nx' = x + h v'",
            "Stable at any step. Loses energy, and more at longer steps.",
        ),
        Integrator::Bdf2 => method(
            "BDF2",
            [30, 190, 195],
            2,
            "y' = (4 y - y_before)/3 + 2h/3 dy'/dt",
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
