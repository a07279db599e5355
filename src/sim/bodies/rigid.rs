//! One body during a substep, in `f64`.

use nalgebra::{Matrix3, Matrix3x6, Matrix6, UnitQuaternion, Vector3, Vector6};

use super::free_body::FreeBody;
use crate::sim::linear::{Block, Vec3a};

/// A linear part and an angular one: a velocity, a move, a force or an impulse.
pub type SpatialVector = Vector6<f64>;

/// Where a body's centre of mass is, and how it is turned.
#[derive(Clone, Copy)]
pub struct Placement {
    pub centre: Vector3<f64>,
    pub rotation: UnitQuaternion<f64>,
}

/// A point that moves with a body.
#[derive(Clone, Copy)]
pub struct BodyPoint {
    pub body: usize,
    /// `r`
    pub arm: Vec3a,
}

#[derive(Clone)]
pub struct Rigid {
    given: FreeBody,
    /// At the start of the substep, and at its end as far as that is known.
    pub start: Placement,
    pub end: Placement,
    pub velocity: SpatialVector,
    pub start_velocity: SpatialVector,
    /// From `start` to `end`.
    pub travel: SpatialVector,
    /// `M`, in the world's axes.
    pub mass: Matrix6<f64>,
    /// The body's own block of a linear system and its inverse, its right-hand side, and the solution.
    pub block: Matrix6<f64>,
    pub inverse: Matrix6<f64>,
    pub rhs: SpatialVector,
    pub delta: SpatialVector,
}

pub fn widen(vector: Vec3a) -> Vector3<f64> {
    Vector3::from(vector).cast()
}

pub fn narrow(vector: Vector3<f64>) -> Vec3a {
    vector.cast::<f32>().into()
}

pub fn screw(linear: Vector3<f64>, angular: Vector3<f64>) -> SpatialVector {
    SpatialVector::new(linear.x, linear.y, linear.z, angular.x, angular.y, angular.z)
}

pub fn parts(screw: &SpatialVector) -> [Vector3<f64>; 2] {
    [0, 3].map(|first| screw.fixed_rows::<3>(first).into())
}

impl Placement {
    pub fn place(&self, local: Vector3<f64>) -> Vector3<f64> {
        self.centre + self.rotation * local
    }

    pub fn moved(&self, travel: &SpatialVector) -> Self {
        let [shift, turn] = parts(travel);
        let rotation = UnitQuaternion::from_scaled_axis(turn) * self.rotation;
        Self { centre: self.centre + shift, rotation: UnitQuaternion::new_normalize(*rotation) }
    }
}

impl BodyPoint {
    /// `J motion`
    #[inline(always)]
    pub fn motion(&self, motion: &SpatialVector) -> Vec3a {
        let [linear, angular] = parts(motion);
        narrow(linear + angular.cross(&widen(self.arm)))
    }

    /// `Jᵀ force`
    #[inline(always)]
    pub fn wrench(&self, force: Vec3a) -> SpatialVector {
        screw(widen(force), widen(self.arm).cross(&widen(force)))
    }

    /// `Jᵀ block J`, where the second `J` is that of `other`.
    pub fn block_with(&self, other: &Self, block: Block) -> Matrix6<f64> {
        let [own, other] = [self, other].map(|point| {
            let mut jacobian = Matrix3x6::identity();
            jacobian.fixed_columns_mut::<3>(3).copy_from(&-widen(point.arm).cross_matrix());
            jacobian
        });
        own.transpose() * block.to_matrix().cast() * other
    }
}

impl Rigid {
    /// With positions measured from `origin`.
    pub fn new(given: &FreeBody, origin: Vec3a) -> Self {
        let rotation = UnitQuaternion::new_normalize(given.rotation.cast().into_inner());
        let start = Placement { centre: given.position.cast() - widen(origin), rotation };
        let velocity = screw(given.velocity.cast(), given.angular_velocity.cast());
        let ([travel, rhs, delta], [mass, block, inverse]) = ([SpatialVector::zeros(); 3], [Matrix6::zeros(); 3]);
        let (given, start_velocity) = (*given, velocity);
        Self { given, start, end: start, velocity, start_velocity, travel, mass, block, inverse, rhs, delta }
    }

    /// As it now stands, in the world.
    pub fn result(&self, origin: Vec3a) -> FreeBody {
        let [velocity, angular_velocity] = parts(&self.velocity).map(|part| part.cast());
        let (position, rotation) = ((self.end.centre + widen(origin)).cast(), self.end.rotation.cast());
        FreeBody { position, rotation, velocity, angular_velocity, ..self.given }
    }

    /// From everything but the cloth.
    pub fn outer_force(&self) -> SpatialVector {
        screw(self.given.force.cast(), self.given.torque.cast())
    }

    /// Starts a substep where the last one ended.
    pub fn begin(&mut self) {
        self.start = self.end;
        let (axes, inertia) = (self.start.rotation.to_rotation_matrix(), Matrix3::from(self.given.inertia).cast());
        self.mass = Matrix6::identity() * f64::from(self.given.mass);
        self.mass.fixed_view_mut::<3, 3>(3, 3).copy_from(&(axes * inertia.symmetric_part() * axes.transpose()));
    }

    pub fn set_travel(&mut self, travel: SpatialVector) {
        (self.travel, self.end) = (travel, self.start.moved(&travel));
    }

    /// Must follow any change of `block`. A locked axis gets a row and a column of zeros.
    pub fn invert(&mut self) {
        let is_free = |row: usize, column: usize| !(self.given.locked[row] || self.given.locked[column]);
        let free = Matrix6::from_fn(|i, j| if is_free(i, j) { self.block[(i, j)] } else { f64::from(i == j) });
        // Rounding in stiff blocks can outweigh a tiny inertia. The diagonal is always positive.
        let by_diagonal = || Matrix6::from_diagonal(&free.diagonal().map(f64::recip));
        let inverse = free.cholesky().map_or_else(by_diagonal, |factor| factor.inverse());
        self.inverse = Matrix6::from_fn(|i, j| if is_free(i, j) { inverse[(i, j)] } else { 0.0 });
    }

    /// At most this is the speed that a unit impulse at `arm` gives that point, 1/kg.
    pub fn mobility_at(&self, arm: Vec3a) -> f32 {
        let [linear, angular] = parts(&self.inverse.diagonal());
        (linear.max() + angular.sum() * f64::from(arm.norm_squared())) as f32
    }

    /// Its share of the objective of an implicit step of length `h`.
    pub fn objective(&self, h: f64) -> f64 {
        let change = self.velocity - self.start_velocity;
        change.dot(&(self.mass * change * 0.5 - self.outer_force() * h))
    }

    /// The kinetic energy that it has gained in the substep, less the work of the outer force, J.
    pub fn energy_gained(&self) -> f64 {
        let (change, mean) = (self.velocity - self.start_velocity, (self.velocity + self.start_velocity) * 0.5);
        change.dot(&(self.mass * mean)) - self.outer_force().dot(&self.travel)
    }
}
