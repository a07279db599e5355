//! The scenes, and how one is timed.

use std::fmt;
use std::sync::Arc;

use bevy_drape::sim::*;

use crate::table::ms;

/// Each scene is run this often, and the quickest run counts.
pub const REPEATS: usize = 3;

#[derive(Clone)]
pub struct Scene {
    pub model: Arc<Model>,
    pub settings: SolverSettings,
    pub surroundings: Surroundings,
    pub frames: usize,
}

#[derive(Clone, Copy)]
pub struct Timing {
    /// For a frame, on average.
    pub seconds: f64,
    pub stretch: f64,
}

pub struct Run {
    pub reports: Vec<StepReport>,
    /// The positions at every frame, if they were asked for.
    pub frames: Vec<Vector3<f32>>,
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, {:.3}%", ms(self.seconds), self.stretch * 100.0)
    }
}

pub fn fabric() -> Fabric {
    let mut fabric = Fabric::COTTON;
    (fabric.density, fabric.stretch, fabric.shear, fabric.bending, fabric.damping) = (0.2, 1000.0, 100.0, 1e-5, 0.0);
    fabric
}

pub fn square(side: u32) -> Shape {
    Shape::grid([1.0; 2], [side; 2]).expect("a valid grid")
}

impl Scene {
    /// Two seconds in still air.
    pub fn new(shape: &Shape) -> Self {
        let (model, mut settings) = (Arc::new(Model::new(shape).expect("a valid shape")), SolverSettings::default());
        settings.sleep = false;
        Self { model, settings, surroundings: Surroundings::default(), frames: 120 }
    }

    /// In a vacuum, held by the particles whose rest positions are `is_pinned`.
    pub fn hung(shape: &Shape, is_pinned: impl Fn(&Vector3<f32>) -> bool) -> Self {
        let mut scene = Self::new(shape);
        let pins = scene.model.rest_positions().iter().enumerate().filter(|(_, at)| is_pinned(at));
        scene.surroundings.pins = pins.map(|(particle, &at)| Target::new(particle, at)).collect();
        scene.surroundings.air.density = 0.0;
        scene
    }

    /// A level square metre, pinned at two neighbouring corners.
    pub fn swing(side: u32) -> Self {
        Self::hung(&square(side), |at| at.z == -0.5 && at.x.abs() == 0.5)
    }

    /// A level square metre dropped on `shape` from 20 cm above it, for six seconds.
    pub fn drop_on(side: u32, shape: ColliderShape, top: f32) -> Self {
        let mut scene = Self { frames: 360, ..Self::new(&square(side).map(|at| at + Vector3::y() * (top + 0.2))) };
        scene.surroundings.obstacles.push(Obstacle::new(0, shape, Pose::default()));
        scene
    }

    /// A square metre dropped edge first, which folds on the floor for six seconds.
    pub fn pile(side: u32) -> Self {
        let turn = UnitQuaternion::from_euler_angles(80f32.to_radians(), 0.0, 5f32.to_radians());
        let mut scene = Self { frames: 360, ..Self::new(&square(side).map(|at| turn * at + Vector3::y() * 0.6)) };
        let mut floor = Obstacle::new(0, ColliderShape::Plane, Pose::default());
        floor.friction = 0.8;
        (scene.surroundings.obstacles, scene.surroundings.self_collision) = (vec![floor], true);
        scene
    }

    pub fn run(&self, keeps_frames: bool) -> Run {
        let mut solver = Solver::new(self.model.clone(), fabric()).expect("a valid fabric");
        let mut x = self.model.rest_positions().to_vec();
        let (mut v, mut run) = (vec![Vector3::zeros(); x.len()], Run { reports: Vec::new(), frames: Vec::new() });
        for _ in 0..self.frames {
            let report =
                solver.step(&mut x, &mut v, 1.0 / 60.0, &self.settings, &self.surroundings).expect("a valid step");
            assert_ne!(report.outcome, Outcome::Diverged);
            run.reports.push(report);
            run.frames.extend(x.iter().filter(|_| keeps_frames));
        }
        run
    }

    pub fn best_run(&self) -> Run {
        let runs = (0..REPEATS).map(|_| self.run(false));
        runs.min_by(|a, b| a.timing().seconds.total_cmp(&b.timing().seconds)).expect("at least one run")
    }
}

impl Run {
    pub fn mean(&self, value: impl Fn(&StepReport) -> f64) -> f64 {
        self.reports.iter().map(value).sum::<f64>() / self.reports.len() as f64
    }

    pub fn timing(&self) -> Timing {
        Timing {
            seconds: self.mean(|report| report.times.total.as_secs_f64()),
            stretch: self.mean(|report| report.mean_stretch.into()),
        }
    }

    pub fn slowest(&self) -> f64 {
        self.reports.iter().map(|report| report.times.total.as_secs_f64()).fold(0.0, f64::max)
    }
}
