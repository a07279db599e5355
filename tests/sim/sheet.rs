//! A cloth with everything needed to step it.

use std::sync::Arc;

use bevy_drape::sim::*;
use proptest::test_runner::{Config, RngSeed};

pub const G: f32 = 9.81;
pub const METHODS: [Integrator; 7] = [
    Integrator::ExplicitEuler,
    Integrator::EulerCromer,
    Integrator::Verlet,
    Integrator::Rk4,
    Integrator::BaraffWitkin,
    Integrator::ImplicitEuler,
    Integrator::Bdf2,
];

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// 0.2 kg/m², with no damping.
pub fn fabric(stretch: f32, shear: f32, bending: f32) -> Fabric {
    let mut fabric = Fabric::COTTON;
    (fabric.density, fabric.stretch, fabric.shear, fabric.bending, fabric.damping) =
        (0.2, stretch, shear, bending, 0.0);
    fabric
}

pub struct Sheet {
    pub model: Arc<Model>,
    pub solver: Solver,
    pub x: Vec<Vector3<f32>>,
    pub v: Vec<Vector3<f32>>,
    pub settings: SolverSettings,
    pub surroundings: Surroundings,
    pub dt: f32,
}

impl Sheet {
    /// At rest in a vacuum, at 60 steps a second.
    pub fn new(shape: &Shape, fabric: Fabric) -> Self {
        let model = Arc::new(Model::new(shape).unwrap());
        let (x, mut surroundings) = (model.rest_positions().to_vec(), Surroundings::default());
        surroundings.air.density = 0.0;
        let (solver, v) = (Solver::new(model.clone(), fabric).unwrap(), vec![Vector3::zeros(); x.len()]);
        Self { model, solver, x, v, settings: SolverSettings::default(), surroundings, dt: 1.0 / 60.0 }
    }

    /// A level square metre, pinned at two neighbouring corners.
    pub fn swing(side: u32, fabric: Fabric) -> Self {
        Self::new(&Shape::grid([1.0; 2], [side; 2]).unwrap(), fabric).pin(|at| at.z == -0.5 && at.x.abs() == 0.5)
    }

    pub fn pin(mut self, is_pinned: impl Fn(Vector3<f32>) -> bool) -> Self {
        let pins = self.x.iter().enumerate().filter(|(_, at)| is_pinned(**at));
        self.surroundings.pins.extend(pins.map(|(particle, &at)| Target::new(particle, at)));
        self
    }

    pub fn step(&mut self) -> StepReport {
        self.solver.step(&mut self.x, &mut self.v, self.dt, &self.settings, &self.surroundings).unwrap()
    }

    /// Lets it tear, and pins the copies of pinned particles.
    pub fn tear(&mut self) -> Option<Tear> {
        let tear = self.solver.tear(&mut self.x, &mut self.v).unwrap();
        tear.inspect(|tear| self.follow(tear))
    }

    /// Sweeps an upright blade from one place in the XZ plane to another.
    pub fn cut(&mut self, from: [f32; 2], to: [f32; 2]) -> Option<Tear> {
        let [from, to] = [from, to].map(|[x, z]| [-9.0, 9.0].map(|y| Vector3::new(x, y, z)));
        let tear = self.solver.cut(&Blade::new(from, to), None, &mut self.x, &mut self.v).unwrap();
        tear.inspect(|tear| self.follow(tear))
    }

    fn follow(&mut self, tear: &Tear) {
        self.model = self.solver.model().clone();
        let pins = &mut self.surroundings.pins;
        for (particle, origin) in (tear.first_particle..).zip(&tear.origins) {
            if origin.parents.iter().all(|&parent| pins.iter().any(|pin| pin.particle == parent)) {
                pins.push(Target::new(particle, self.x[particle]));
            }
        }
    }

    /// The last report. No step may diverge.
    pub fn run(&mut self, seconds: f32) -> StepReport {
        let reports = (0..(seconds / self.dt).round() as u32).map(|_| self.step());
        reports.inspect(|report| assert_ne!(report.outcome, Outcome::Diverged)).last().unwrap()
    }

    /// The mean displacement of the particles whose rest positions are `among` those wanted.
    pub fn moved(&self, among: impl Fn(Vector3<f32>) -> bool) -> Vector3<f32> {
        let pairs = self.x.iter().zip(self.model.rest_positions()).filter(|(_, rest)| among(**rest));
        let moves: Vec<_> = pairs.map(|(now, rest)| now - rest).collect();
        moves.iter().sum::<Vector3<f32>>() / moves.len() as f32
    }

    pub fn top_speed(&self) -> f32 {
        self.v.iter().map(Vector3::norm).fold(0.0, f32::max)
    }
}

/// A flat sheet of near-equilateral triangles, centred in the XZ plane, in rows along X.
pub fn triangulated([width, length]: [f32; 2], [across, rows]: [u32; 2]) -> Shape {
    let vertex = |index: u32| {
        let (i, j) = (index % across, index / across);
        let shift = if i == 0 || i == across - 1 { 0.0 } else { 0.5 * (j % 2) as f32 - 0.25 };
        Vector3::new(
            ((i as f32 + shift) / (across - 1) as f32 - 0.5) * width,
            0.0,
            (j as f32 / (rows - 1) as f32 - 0.5) * length,
        )
    };
    let cells = (0..rows - 1).flat_map(|j| (0..across - 1).map(move |i| (j, i + j * across)));
    let triangles = cells.flat_map(|(j, a)| {
        let (b, c, d) = (a + across, a + across + 1, a + 1);
        if j % 2 == 0 { [[a, b, d], [b, c, d]] } else { [[a, b, c], [a, c, d]] }
    });
    Shape::new((0..across * rows).map(vertex).collect(), triangles)
}
