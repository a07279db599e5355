//! The scenes, and how one is timed.

use std::fmt;
use std::sync::Arc;

use bevy_drape::sim::*;

use crate::table::ms;

/// Each scene is run this often, and the quickest run counts.
pub const REPEATS: usize = 3;
/// Of the ball that sheets are dropped on, m.
pub const BALL_RADIUS: f32 = 0.25;

#[derive(Clone)]
pub struct Scene {
    pub model: Arc<Model>,
    pub fabric: Fabric,
    pub settings: SolverSettings,
    pub surroundings: Surroundings,
    /// If the first obstacle deforms, its shape at the start and after each frame.
    pub deformation: Vec<ColliderMesh>,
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
    /// The positions after the last frame.
    pub end: Vec<Vector3<f32>>,
    /// Each step's least seconds in any repeat. Every repeat does the same work, so the rest was the machine's delay.
    step_seconds: Vec<f64>,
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

pub fn core_count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub fn on_threads<R: Send>(count: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().expect("threads").install(work)
}

/// The quickest run of each scene. They take turns, so that a slow spell of the machine cannot fall on one alone.
pub fn in_turns<const N: usize>(scenes: [&Scene; N], rounds: usize) -> [Run; N] {
    let mut runs = scenes.map(|scene| scene.run(false));
    for _ in 1..rounds {
        runs.iter_mut().zip(scenes).for_each(|(run, scene)| run.keep_quicker(scene.run(false)));
    }
    runs
}

impl Scene {
    /// Two seconds in still air.
    pub fn new(shape: &Shape) -> Self {
        let (model, mut settings) = (Arc::new(Model::new(shape).expect("a valid shape")), SolverSettings::default());
        settings.sleep = false;
        let surroundings = Surroundings::default();
        Self { model, fabric: fabric(), settings, surroundings, deformation: Vec::new(), frames: 120 }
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

    pub fn on_sphere(side: u32) -> Self {
        Self::drop_on(side, ColliderShape::Sphere { radius: BALL_RADIUS }, BALL_RADIUS)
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
        let mut solver = Solver::new(self.model.clone(), self.fabric).expect("a valid fabric");
        let (mut x, mut surroundings) = (self.model.rest_positions().to_vec(), self.surroundings.clone());
        let (mut v, mut reports, mut frames) = (vec![Vector3::zeros(); x.len()], Vec::new(), Vec::new());
        for frame in 0..self.frames {
            if let Some([from, to]) = self.deformation.get(frame..frame + 2) {
                surroundings.obstacles[0].shape = ColliderShape::Mesh(to.coming_from(from));
            }
            let report = solver.step(&mut x, &mut v, 1.0 / 60.0, &self.settings, &surroundings).expect("a valid step");
            assert_ne!(report.outcome, Outcome::Diverged);
            reports.push(report);
            frames.extend(x.iter().filter(|_| keeps_frames));
        }
        let step_seconds = reports.iter().map(|report| report.times.total.as_secs_f64()).collect();
        Run { reports, frames, end: x, step_seconds }
    }

    pub fn best_run(&self) -> Run {
        let [run] = in_turns([self], REPEATS);
        run
    }
}

impl Run {
    fn keep_quicker(&mut self, mut other: Self) {
        if other.timing().seconds < self.timing().seconds {
            std::mem::swap(self, &mut other);
        }
        self.step_seconds.iter_mut().zip(other.step_seconds).for_each(|(own, other)| *own = own.min(other));
    }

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
        self.step_seconds.iter().copied().fold(0.0, f64::max)
    }

    pub fn median(&self) -> f64 {
        let mut seconds = self.step_seconds.clone();
        seconds.sort_by(f64::total_cmp);
        seconds[seconds.len() / 2]
    }
}
