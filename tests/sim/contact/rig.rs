//! Scenes for the contact tests, and measures that share no code with the solver.

use bevy_drape::sim::*;

pub type V = Vector3<f32>;
pub const STEP: f32 = 1.0 / 60.0;
pub const NEWTON: [Integrator; 2] = [Integrator::ImplicitEuler, Integrator::Bdf2];
pub const ALL: [Integrator; 7] = {
    use Integrator::*;
    [ExplicitEuler, EulerCromer, Verlet, Rk4, BaraffWitkin, ImplicitEuler, Bdf2]
};

pub fn v(x: f32, y: f32, z: f32) -> V {
    V::new(x, y, z)
}

/// Degrees about X, then Y, then Z.
pub fn turn([x, y, z]: [f32; 3]) -> UnitQuaternion<f32> {
    UnitQuaternion::from_euler_angles(x.to_radians(), y.to_radians(), z.to_radians())
}

/// A square of `n` by `n` particles.
pub fn sheet(n: u32, size: f32, position: V, degrees: [f32; 3]) -> Shape {
    Shape::grid([size; 2], [n; 2]).unwrap().map(|point| turn(degrees) * point + position)
}

/// The triangles of all `shapes` as one, which a solver takes for loose pieces of one cloth.
pub fn together(shapes: &[Shape]) -> Shape {
    let (mut points, mut triangles) = (Vec::new(), Vec::new());
    for model in shapes.iter().map(|shape| Model::new(shape).unwrap()) {
        triangles.extend(model.triangles().iter().map(|triangle| triangle.map(|corner| corner + points.len() as u32)));
        points.extend(model.rest_positions());
    }
    Shape::new(points, triangles)
}

pub fn still(shape: ColliderShape, position: V) -> Obstacle {
    Obstacle::new(0, shape, Pose::at(position))
}

pub fn floor(friction: f32) -> Obstacle {
    let mut floor = still(ColliderShape::Plane, V::zeros());
    floor.friction = friction;
    floor
}

pub fn ball(radius: f32) -> ColliderShape {
    ColliderShape::Sphere { radius }
}

pub fn mesh(shape: &Shape) -> ColliderShape {
    ColliderShape::Mesh(ColliderMesh::new(shape).unwrap())
}

/// A box, and the same as a closed mesh.
pub fn boxes(size: V) -> [ColliderShape; 2] {
    let side = |bit: u32| if bit == 0 { -0.5 } else { 0.5 };
    let corners = (0..8).map(|bits| v(side(bits & 4), side(bits & 2), side(bits & 1)).component_mul(&size));
    let faces = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
    [ColliderShape::Box { size: size.into() }, mesh(&Shape::new(corners.collect(), faces))]
}

/// A sphere of quads, with `rings` from pole to pole.
pub fn globe(radius: f32, rings: u32) -> Shape {
    Shape::grid([1.0; 2], [2 * rings + 1, rings + 1]).unwrap().map(|point| {
        let (east, north) = (point.x * std::f32::consts::TAU, point.z * std::f32::consts::PI);
        v(north.cos() * east.cos(), north.sin(), north.cos() * east.sin()) * radius
    })
}

/// Undamped, and stiff in shear, so that it gives contact no help.
pub fn canvas() -> Fabric {
    let mut fabric = Fabric::COTTON;
    (fabric.density, fabric.stretch, fabric.shear, fabric.bending) = (0.2, 1000.0, 100.0, 1e-5);
    (fabric.damping, fabric.thickness, fabric.friction) = (0.0, 0.002, 0.4);
    fabric
}

/// Damped enough for explicit Euler to be stable.
pub fn damped() -> Fabric {
    let mut fabric = canvas();
    fabric.damping = 5e-4;
    fabric
}

pub struct Rig {
    pub solver: Solver,
    pub x: Vec<V>,
    pub v: Vec<V>,
    pub triangles: Vec<[u32; 3]>,
    pub settings: SolverSettings,
    pub world: Surroundings,
    /// Over all steps so far.
    pub most_stretch: f32,
    pub top_speed: f32,
    pub reports: Vec<StepReport>,
}

impl Rig {
    pub fn new(
        shape: &Shape,
        fabric: Fabric,
        method: Integrator,
        obstacles: impl IntoIterator<Item = Obstacle>,
    ) -> Self {
        let model = Model::new(shape).unwrap();
        let (x, triangles) = (model.rest_positions().to_vec(), model.triangles().to_vec());
        let (mut settings, mut world) = (SolverSettings::default(), Surroundings::default());
        (settings.integrator, settings.substeps) = (method, Substeps::Auto);
        world.obstacles.extend(obstacles);
        world.obstacles.iter_mut().zip(0..).for_each(|(obstacle, id)| obstacle.id = id);
        let (solver, v) = (Solver::new(model, fabric).unwrap(), vec![V::zeros(); x.len()]);
        Self {
            solver,
            x,
            v,
            triangles,
            settings,
            world,
            most_stretch: 0.0,
            top_speed: 0.0,
            reports: Vec::with_capacity(4000),
        }
    }

    /// Obstacles go to their `to` and stay there.
    pub fn step(&mut self) -> StepReport {
        let report = self.solver.step(&mut self.x, &mut self.v, STEP, &self.settings, &self.world).unwrap();
        assert_ne!(report.outcome, Outcome::Diverged);
        self.world.obstacles.iter_mut().for_each(|obstacle| obstacle.from = obstacle.to);
        self.most_stretch = self.most_stretch.max(report.max_stretch);
        self.top_speed = self.top_speed.max(self.speed());
        self.reports.push(report);
        report
    }

    /// Calls `after` after each step.
    pub fn run(&mut self, seconds: f32, mut after: impl FnMut(&mut Self)) {
        for _ in 0..(seconds / STEP).round() as u32 {
            self.step();
            after(self);
        }
    }

    /// Of the fastest particle.
    pub fn speed(&self) -> f32 {
        self.v.iter().map(V::norm).fold(0.0, f32::max)
    }

    pub fn centre(&self) -> V {
        self.x.iter().sum::<V>() / self.x.len() as f32
    }

    /// The lowest and the highest particle's height.
    pub fn heights(&self) -> [f32; 2] {
        self.x.iter().fold([f32::MAX, f32::MIN], |[low, high], point| [low.min(point.y), high.max(point.y)])
    }

    /// The least of `distance` over points spread across every triangle.
    pub fn clearance(&self, distance: impl Fn(V) -> f32) -> f32 {
        const PARTS: u32 = 8;
        let shares = || (0..=PARTS).flat_map(|i| (0..=PARTS - i).map(move |j| [i, j].map(|k| k as f32 / PARTS as f32)));
        let corners = self.triangles.iter().map(|triangle| triangle.map(|corner| self.x[corner as usize]));
        let points = corners.flat_map(|[a, b, c]| shares().map(move |[s, t]| a + (b - a) * s + (c - a) * t));
        points.map(distance).fold(f32::MAX, f32::min)
    }

    /// How many times a side of one triangle goes through another that has neither of its ends, in f64.
    pub fn crossings(&self) -> usize {
        let at = |vertex: u32| self.x[vertex as usize].cast::<f64>();
        let mut boxed: Vec<_> = (self.triangles.iter())
            .map(|&triangle| {
                let [a, b, c] = triangle.map(at);
                (a.inf(&b).inf(&c), a.sup(&b).sup(&c), triangle)
            })
            .collect();
        boxed.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
        let side = |[o, a, b, c]: [u32; 4]| {
            let volume = (at(a) - at(o)).cross(&(at(b) - at(o))).dot(&(at(c) - at(o)));
            i32::from(volume > 1e-13) - i32::from(volume < -1e-13)
        };
        let through = |[i, j, k]: [u32; 3], face @ [a, b, c]: [u32; 3]| {
            let apart = [[i, j], [j, k], [k, i]].into_iter().filter(|edge| !edge.iter().any(|end| face.contains(end)));
            let straddling = apart.filter(|&[p, q]| side([a, b, c, p]) * side([a, b, c, q]) < 0);
            straddling
                .filter(|&[p, q]| (side([p, q, a, b]) + side([p, q, b, c]) + side([p, q, c, a])).abs() == 3)
                .count()
        };
        let mut count = 0;
        for (index, (low, high, first)) in boxed.iter().enumerate() {
            for (other_low, other_high, second) in boxed[index + 1..].iter().take_while(|other| other.0.x <= high.x) {
                if other_low <= high && low <= other_high {
                    count += through(*first, *second) + through(*second, *first);
                }
            }
        }
        count
    }
}

/// The signed distance to a cube at the origin, exact inside and over its faces.
pub fn from_cube(half: f32) -> impl Fn(V) -> f32 + Copy {
    move |point| point.abs().max() - half
}
