//! The tour's script. `tests/tour.rs` checks what it says against the running scene.

use super::gauges::{self, Gauge};
use super::tasks::{Change, Task};
use crate::sandbox::panel::layout::Page;
use crate::sandbox::panel::widgets::Route;
use crate::sim::{Integrator, Preconditioner};

pub const EXPERIMENTS: [&str; 5] = ["Blow-up", "Phase drift", "Numerical damping", "Stiffness", "Preconditioning"];

/// A built-in scene, and how it is shown.
pub struct Bench {
    pub scene: &'static str,
    /// As `--set` takes them.
    pub settings: &'static [&'static str],
    pub page: Option<Page>,
    /// Whether it starts again after the scene's `seconds`, and when the task is done, so that what is described is
    /// still there to see.
    pub repeats: bool,
}

pub struct Step {
    /// Its place in [`EXPERIMENTS`].
    pub experiment: usize,
    pub bench: Bench,
    /// After the bench's own.
    pub settings: &'static [&'static str],
    pub text: &'static str,
    pub task: Option<Task>,
    pub gauges: &'static [Gauge],
    /// Whether the gauges keep what they read before the task, beside what they read now.
    pub compares: bool,
}

const CURTAIN: Bench = Bench { scene: "curtain", settings: &["solver.substeps=1"], page: None, repeats: false };
const SPRING: Bench = Bench { scene: "spring", settings: &[], page: Some(Page::Plots), repeats: true };
const TWO_SHEETS: Bench = Bench {
    scene: "side-by-side",
    settings: &["seconds=6", "camera.position=[0.6,0.45,3]", "camera.target=[0,-0.3,-0.4]", IMPLICIT_PAIR],
    page: Some(Page::Plots),
    repeats: true,
};
/// Coarse, so that an explicit method keeps up when it is made stiffer or finer.
/// It sways gently, since ω varies with the pose.
const COARSE_SHEET: Bench = Bench {
    scene: "swing",
    settings: &[
        "cloth.0.grid.particles=[13,13]",
        "cloth.0.pins=[{vertices=[0,12]}]",
        "cloth.0.position=[0,-0.5,-0.5]",
        "cloth.0.rotation=[90,0,0]",
        "cloth.0.velocity=[0,0,1]",
        "cloth.0.fabric.shear=10",
        "cloth.0.fabric.damping=1e-4",
        EULER_CROMER,
        STABLE_SUBSTEPS,
    ],
    page: Some(Page::Stability),
    repeats: false,
};
const FINE_SHEET: Bench = Bench { scene: "swing", settings: &["seconds=4"], page: Some(Page::Inside), repeats: true };

const EXPLICIT_EULER: &str = "solver.integrator=explicit-euler";
const EULER_CROMER: &str = "solver.integrator=euler-cromer";
const STABLE_SUBSTEPS: &str = "solver.substeps=auto";
const IMPLICIT_PAIR: &str = "variant=[{integrator='implicit-euler'},{integrator='bdf2'}]";

const fn click(controls: &'static [&'static str]) -> Route {
    Route { section: "", controls }
}

pub static STEPS: [Step; 14] = [
    Step {
        experiment: 0,
        bench: CURTAIN,
        settings: &["solver.integrator=bdf2"],
        text: "This curtain is particles joined by stiff springs, moved on in steps of h by an implicit method. \
               Its fastest mode vibrates several times within one step.\n\nPoint at or tap anything dotted for its meaning.",
        task: Some(Task {
            prompt: "Click Explicit.",
            route: click(&["Explicit"]),
            change: Change::Method(Integrator::ExplicitEuler),
            result: "An explicit method pushes each particle with the force that it feels now, for the whole step. \
                     The fastest mode turns round long before the step ends, so the push overshoots. The next \
                     overshoots further, and in a few steps the curtain is gone.",
        }),
        gauges: &[gauges::STEP, gauges::VIBRATIONS, gauges::GROWTH],
        compares: false,
    },
    Step {
        experiment: 0,
        bench: CURTAIN,
        settings: &[EXPLICIT_EULER],
        text: "One cure is a shorter step. An explicit method is stable only while h is under a limit that the \
               fastest mode sets, and this h is far over it.",
        task: Some(Task {
            prompt: "Click “On to Euler-Cromer”, on the card that follows the blow-up.",
            route: click(&["On to Euler-Cromer"]),
            change: Change::GoOn,
            result: "The curtain is back. Euler-Cromer is an explicit method too, but each step is now cut into \
                     enough substeps to bring h under its limit. Every one of them works out all the forces again.",
        }),
        gauges: &[gauges::SUBSTEPS, gauges::STEP, gauges::STABLE_STEP],
        compares: false,
    },
    Step {
        experiment: 0,
        bench: CURTAIN,
        settings: &[EULER_CROMER, STABLE_SUBSTEPS],
        text: "All these substeps are spent on a vibration that is too fast and too small to see. The other cure is \
               a different kind of method.",
        task: Some(Task {
            prompt: "Click Implicit.",
            route: click(&["Implicit"]),
            change: Change::Method(Integrator::Bdf2),
            result: "One substep does it. An implicit method uses the forces at the *end* of the step: in the \
                     equation, y_{n+1} is on both sides. It has to solve for that state, and in return the fastest \
                     mode dies away.",
        }),
        gauges: &[gauges::SUBSTEPS, gauges::STEP, gauges::STABLE_STEP],
        compares: true,
    },
    Step {
        experiment: 1,
        bench: SPRING,
        settings: &[EXPLICIT_EULER],
        text: "One mass on a spring, under its exact solution in blue. Explicit Euler multiplies the energy by \
               1 + h²ω² in every step, however short h is. So its phase portrait spirals out, and the bob flies off.",
        task: Some(Task {
            prompt: "Under Method, choose Euler-Cromer.",
            route: click(&["Method", "Euler-Cromer"]),
            change: Change::Method(Integrator::EulerCromer),
            result: "The one difference is that x now moves with the new velocity, v_{n+1}. The energy wobbles but \
                     does not grow, and the phase portrait is a closed loop.\n\nYet the error grows, because the bob \
                     creeps ahead of the blue one. That is phase drift.",
        }),
        gauges: &[gauges::EULER_FACTOR, gauges::ENERGY_FACTOR, gauges::LARGEST_ERROR],
        compares: false,
    },
    Step {
        experiment: 1,
        bench: SPRING,
        settings: &["variant=[{integrator='euler-cromer'},{integrator='verlet'},{integrator='rk4'}]"],
        text: "Three explicit methods at the same h, of order 1, 2 and 4. Each bob has the colour of its curve.\n\n\
               Verlet drifts as fast as Euler-Cromer, but starts in time with the blue bob. Runge-Kutta 4 is far \
               closer, for four times the force evaluations.",
        task: None,
        gauges: &[gauges::LARGEST_ERROR],
        compares: false,
    },
    Step {
        experiment: 2,
        bench: SPRING,
        settings: &[EULER_CROMER],
        text: "This spring's *Damping* is 0, so nothing should slow the bob. Under Euler-Cromer it keeps its swing.",
        task: Some(Task {
            prompt: "Click Implicit.",
            route: click(&["Implicit"]),
            change: Change::Method(Integrator::ImplicitEuler),
            result: "The bob fades within a few swings, and its phase portrait spirals in. Implicit Euler *divides* \
                     the energy by 1 + h²ω² in every step. That is numerical damping.",
        }),
        gauges: &[gauges::EULER_FACTOR, gauges::ENERGY_FACTOR, gauges::ENERGY_LEFT],
        compares: false,
    },
    Step {
        experiment: 2,
        bench: SPRING,
        settings: &["solver.integrator=implicit-euler"],
        text: "That loss is what keeps cloth stable: the larger hω, the faster a mode dies. But implicit Euler also \
               takes the slow motion that you want to see.",
        task: Some(Task {
            prompt: "Click Add a method, to put BDF2 beside it.",
            route: click(&["Add copy"]),
            change: Change::AddBdf2,
            result: "BDF2 is an implicit method of order 2. It too removes what is far too fast for the step, but it \
                     keeps much more of a swing as slow as this one.",
        }),
        gauges: &[gauges::ENERGY_LEFT],
        compares: false,
    },
    Step {
        experiment: 2,
        bench: TWO_SHEETS,
        settings: &[],
        text: "The same two methods on cloth, in a vacuum. Both are stable in one substep, but implicit Euler's \
               numerical damping takes the swing away sooner. The first plot shows each sheet's energy.",
        task: None,
        gauges: &[gauges::ENERGY_LOST],
        compares: false,
    },
    Step {
        experiment: 3,
        bench: COARSE_SHEET,
        settings: &[],
        text: "The mark on the first plot is hλ for this sheet's fastest mode. Euler-Cromer takes as many substeps \
               as keep it inside the shaded stable region.",
        task: Some(Task {
            prompt: "Drag Stretch to about 4000 N/m, four times as stiff.",
            route: Route { section: "Fabric", controls: &["Stretch"] },
            change: Change::Stiffen,
            result: "ω goes as the square root of the stiffness, so four times as stiff is about twice as fast. To \
                     keep the mark in the stable region, h must shrink to match, and a little more, since this \
                     fabric's damping grows with its stiffness.",
        }),
        gauges: &[gauges::OMEGA, gauges::SUBSTEPS],
        compares: true,
    },
    Step {
        experiment: 3,
        bench: COARSE_SHEET,
        settings: &[],
        text: "The fabric is as it was at first. The number of particles matters too: a finer sheet has lighter \
               particles, on springs of the same stiffness.",
        task: Some(Task {
            prompt: "Drag Resolution to about 25, twice as fine.",
            route: Route { section: "Fabric", controls: &["Resolution"] },
            change: Change::Refine,
            result: "Half the spacing is a quarter of the mass, and about twice the ω. So a sheet twice as fine \
                     needs over twice the substeps, each with nearly four times the particles.",
        }),
        gauges: &[gauges::OMEGA, gauges::SUBSTEPS],
        compares: true,
    },
    Step {
        experiment: 3,
        bench: COARSE_SHEET,
        settings: &[],
        text: "The substeps hold hω under 2, and the fastest mode does not grow. Now take them away.",
        task: Some(Task {
            prompt: "Untick As many as are stable.",
            route: Route { section: "Step and solver", controls: &["Auto"] },
            change: Change::OneSubstep,
            result: "hλ is now far outside the stable region: the mark has become a triangle, since it is off the \
                     plot. The fastest mode grows in every step, and the sheet blows up.",
        }),
        gauges: &[gauges::H_OMEGA, gauges::GROWTH],
        compares: true,
    },
    Step {
        experiment: 3,
        bench: COARSE_SHEET,
        settings: &["solver.integrator=implicit-euler", "solver.substeps=1"],
        text: "The same sheet in one substep, under implicit Euler. The mark is as far off the plot, but this stable \
               region covers the whole left half of the hλ plane, where every mode that decays lies. No stiffness \
               takes the fastest mode out of it.",
        task: None,
        gauges: &[gauges::H_OMEGA, gauges::GROWTH],
        compares: false,
    },
    Step {
        experiment: 4,
        bench: FINE_SHEET,
        settings: &[],
        text: "The price of an implicit method is a linear system in every step. Its matrix is below: point at the \
               cloth to see a particle's row. CG improves a guess until the residual is under the tolerance, helped \
               by the multigrid preconditioner.",
        task: Some(Task {
            prompt: "Under Precondition, choose Block Jacobi.",
            route: Route { section: "Step and solver", controls: &["Precondition", "Block Jacobi"] },
            change: Change::Precondition(Preconditioner::BlockJacobi),
            result: "With block Jacobi, a pin's pull spreads only to the next particles in each iteration of CG, so \
                     the residual falls far more slowly. Multigrid also solves coarser copies of the cloth, and the \
                     pull crosses it at once.",
        }),
        gauges: &[gauges::ITERATIONS, gauges::UNCONVERGED],
        compares: true,
    },
    Step {
        experiment: 4,
        bench: FINE_SHEET,
        settings: &["solver.preconditioner=block-jacobi"],
        text: "Block Jacobi is a weak preconditioner. CG often reaches its cap of iterations before the tolerance, \
               and the readout then says *not converged*. But it does allow for each particle's own mass and stiffness.",
        task: Some(Task {
            prompt: "Under Precondition, choose None.",
            route: Route { section: "Step and solver", controls: &["Precondition", "None"] },
            change: Change::Precondition(Preconditioner::None),
            result: "Plain CG needs more iterations still. So an implicit method is only as cheap as its \
                     preconditioner is good.\n\nThat is the tour. The *Scene* menu has more to try these methods on.",
        }),
        gauges: &[gauges::ITERATIONS, gauges::UNCONVERGED],
        compares: true,
    },
];
