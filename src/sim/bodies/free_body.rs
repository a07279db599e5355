//! A rigid body as the caller describes it, and the forces that cloth exerts.

use nalgebra::{Matrix3, UnitQuaternion, Vector3};

use crate::sim::error::{ClothError, check_range};

/// A rigid body that cloth pushes back. It is solved together with the cloth, so it may be far heavier or lighter.
///
/// List it in [`Surroundings::bodies`](crate::sim::Surroundings::bodies), and put obstacles and pins on it with
/// [`Obstacle::on_body`](crate::sim::Obstacle::on_body) and [`Target::on_body`](crate::sim::Target::on_body).
/// A step moves it by its velocity, by `force` and `torque`, and by the cloth. All else is left to a rigid-body engine:
/// it touches no other obstacle, and has no gyroscopic torque.
///
/// ```
/// use bevy_drape::sim::*;
///
/// let model = Model::new(&Shape::grid([1.0, 1.0], [21, 21])?)?;
/// let mut positions = model.rest_positions().to_vec();
/// let mut velocities = vec![Vector3::zeros(); positions.len()];
/// let mut surroundings = Surroundings::default();
/// surroundings.pins = [0, 20, 420, 440].map(|corner| Target::new(corner, positions[corner])).to_vec();
///
/// let (mass, radius) = (2.0, 0.1);
/// let mut ball = FreeBody::new(mass, Vector3::repeat(0.4 * mass * radius * radius), Vector3::y() * 0.3);
/// ball.force = surroundings.gravity * mass;
/// surroundings.bodies.push(ball);
/// surroundings.obstacles.push(Obstacle::new(0, ColliderShape::Sphere { radius }, Pose::default()).on_body(0));
///
/// let mut solver = Solver::new(model, Fabric::DENIM)?;
/// for _ in 0..180 {
///     solver.step(&mut positions, &mut velocities, 1.0 / 60.0, &SolverSettings::default(), &surroundings)?;
///     surroundings.bodies.copy_from_slice(solver.bodies());
/// }
/// assert!(surroundings.bodies[0].position.y > -0.5 && solver.obstacle_reactions()[0].force.y > 0.0);
/// # Ok::<(), ClothError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FreeBody {
    /// kg
    pub mass: f32,
    /// The tensor about the centre of mass, in the body's own axes, kg·m².
    pub inertia: [[f32; 3]; 3],
    /// Of the centre of mass, which is the origin of the body's frame, m.
    pub position: Vector3<f32>,
    /// From the body's axes to the world's.
    pub rotation: UnitQuaternion<f32>,
    /// Of the centre of mass, m/s.
    pub velocity: Vector3<f32>,
    /// About the world's axes, rad/s.
    pub angular_velocity: Vector3<f32>,
    /// From everything but the cloth, N. Gravity acts on the body only if it is included here.
    pub force: Vector3<f32>,
    /// The same about the centre of mass, N·m.
    pub torque: Vector3<f32>,
    /// Along the world's X, Y and Z, then about them: where no force changes its velocity.
    pub locked: [bool; 6],
}

impl FreeBody {
    /// One at rest with no force on it, and with these `moments` of inertia about its own axes.
    pub fn new(mass: f32, moments: Vector3<f32>, position: Vector3<f32>) -> Self {
        let (inertia, rotation) = (Matrix3::from_diagonal(&moments).into(), UnitQuaternion::identity());
        let [velocity, angular_velocity, force, torque] = [Vector3::zeros(); 4];
        Self { mass, inertia, position, rotation, velocity, angular_velocity, force, torque, locked: [false; 6] }
    }

    pub(crate) fn validate(&self) -> Result<(), ClothError> {
        check_range("mass", self.mass, 1e-6, 1e9)?;
        let inertia = Matrix3::from(self.inertia).cast::<f64>();
        let is_symmetric = (inertia - inertia.transpose()).norm() <= 1e-3 * inertia.norm();
        if !(inertia.norm().is_finite() && is_symmetric && inertia.cholesky().is_some()) {
            let (value, allowed) = (format!("{:?}", self.inertia), "symmetric and positive definite".into());
            return Err(ClothError::OutOfRange { name: "inertia", value, allowed });
        }
        check_range("position", self.position.norm(), 0.0, 1e7)?;
        check_range("rotation's norm", self.rotation.coords.norm(), 0.99, 1.01)?;
        check_range("velocity", self.velocity.norm(), 0.0, 1e6)?;
        check_range("angular_velocity", self.angular_velocity.norm(), 0.0, 1e6)?;
        check_range("force", self.force.norm(), 0.0, 1e15)?;
        check_range("torque", self.torque.norm(), 0.0, 1e15)
    }
}

/// What the cloth exerted on an obstacle, as a mean over a step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reaction {
    /// N
    pub force: Vector3<f32>,
    /// About the obstacle's own origin, N·m.
    pub torque: Vector3<f32>,
}
