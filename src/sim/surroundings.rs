//! Everything outside a cloth that acts on it during a step.

use nalgebra::Vector3;

use super::bodies::free_body::FreeBody;
use super::contact::{Obstacle, SphereLimit};
use super::error::{ClothError, check_range};
use super::fan::Fan;

/// The air around a cloth.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Air {
    /// kg/m³; 0 is a vacuum.
    pub density: f32,
    /// The mean wind, m/s.
    pub wind: Vector3<f32>,
    /// Turbulence, as a share of the wind speed. The same in every run.
    pub gusts: f32,
}

impl Default for Air {
    /// Still air at sea level.
    fn default() -> Self {
        Self { density: 1.2, wind: Vector3::zeros(), gusts: 0.0 }
    }
}

impl Air {
    pub(crate) fn validate(&self) -> Result<(), ClothError> {
        check_range("density", self.density, 0.0, 2000.0)?;
        check_range("wind", self.wind.norm(), 0.0, 1000.0)?;
        check_range("gusts", self.gusts, 0.0, 10.0)
    }
}

/// Where a particle should be at the end of the step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Target {
    /// An index into the positions; see [`Model::particle_of`](super::Model::particle_of).
    pub particle: usize,
    /// In world space, or in the frame of its `body`, m.
    pub position: Vector3<f32>,
    /// For a pin: the one of [`Surroundings::bodies`] that it rides on and pulls. A grab takes no notice of it.
    pub body: Option<usize>,
    /// For a grab: its share of a grab's full strength.
    pub(crate) share: f32,
}

impl Target {
    /// A target for one particle.
    pub fn new(particle: usize, position: Vector3<f32>) -> Self {
        Self { particle, position, body: None, share: 1.0 }
    }

    /// Sets [`Self::body`].
    #[must_use]
    pub fn on_body(self, body: usize) -> Self {
        Self { body: Some(body), ..self }
    }
}

/// Gravity, air, fans, pins, grabs, colliders and bodies.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surroundings {
    /// m/s²
    pub gravity: Vector3<f32>,
    /// Drag, lift and wind.
    pub air: Air,
    /// Jets that add to the wind.
    pub fans: Vec<Fan>,
    /// Particles that reach their targets exactly, at a steady speed through the step.
    pub pins: Vec<Target>,
    /// Particles pulled towards their targets by a spring whose force is capped.
    pub grabs: Vec<Target>,
    /// What the cloth cannot enter.
    pub obstacles: Vec<Obstacle>,
    /// Whether the cloth is kept from passing through itself.
    pub self_collision: bool,
    /// Rigid bodies at the start of the step, for obstacles and pins to be on. The cloth stays awake while there are any.
    pub bodies: Vec<FreeBody>,
    /// Whether to find the forces on obstacles and pins. With any body, they are found regardless.
    pub measures_reactions: bool,
    /// By [`Side`](super::Side). A particle has at most one of each.
    pub(crate) sphere_limits: [Vec<SphereLimit>; 2],
    /// Particles, and a force on each, N.
    pub(crate) forces: Vec<(usize, Vector3<f32>)>,
    /// Particles on springs to their targets, each with its angular frequency, rad/s.
    pub(crate) pulls: Vec<(Target, f32)>,
}

impl Default for Surroundings {
    /// The Earth's gravity along −Y, and still air.
    fn default() -> Self {
        Self {
            gravity: Vector3::new(0.0, -9.81, 0.0),
            air: Air::default(),
            fans: Vec::new(),
            pins: Vec::new(),
            grabs: Vec::new(),
            obstacles: Vec::new(),
            self_collision: false,
            bodies: Vec::new(),
            measures_reactions: false,
            sphere_limits: Default::default(),
            forces: Vec::new(),
            pulls: Vec::new(),
        }
    }
}

impl Surroundings {
    pub(crate) fn validate(&self, particles: usize) -> Result<(), ClothError> {
        check_range("gravity", self.gravity.norm(), 0.0, 1e4)?;
        let targets = self.pins.iter().chain(&self.grabs).chain(self.pulls.iter().map(|(target, _)| target));
        targets.clone().try_for_each(|target| check_range("position", target.position.norm(), 0.0, 1e7))?;
        let limited = self.sphere_limits.iter().flatten().map(|sphere| sphere.particle);
        let mut used =
            targets.map(|target| target.particle).chain(limited).chain(self.forces.iter().map(|force| force.0));
        if let Some(index) = used.find(|&particle| particle >= particles) {
            return Err(ClothError::NoSuchVertex { index, count: particles });
        }
        let (count, on_pins) = (self.bodies.len(), self.pins.iter().map(|pin| pin.body));
        let mut named = self.obstacles.iter().map(|obstacle| obstacle.body).chain(on_pins).flatten();
        if let Some(index) = named.find(|&body| body >= count) {
            return Err(ClothError::NoSuchBody { index, count });
        }
        self.bodies.iter().try_for_each(FreeBody::validate)?;
        self.obstacles.iter().try_for_each(Obstacle::validate)?;
        self.fans.iter().try_for_each(Fan::validate)?;
        self.air.validate()
    }

    /// With no gravity, wind or friction, for cloth whose seams are closing.
    pub(crate) fn stilled(&self) -> Self {
        let mut stilled =
            Self { gravity: Vector3::zeros(), air: Air { density: 0.0, ..Air::default() }, ..self.clone() };
        stilled.obstacles.iter_mut().for_each(|obstacle| obstacle.friction = 0.0);
        stilled
    }

    /// Like `clone_from`, which would allocate if derived.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        let Self {
            gravity,
            air,
            fans,
            pins,
            grabs,
            obstacles,
            self_collision,
            bodies,
            measures_reactions,
            sphere_limits,
            forces,
            pulls,
        } = other;
        (self.gravity, self.air, self.self_collision) = (*gravity, *air, *self_collision);
        self.measures_reactions = *measures_reactions;
        self.fans.clone_from(fans);
        self.bodies.clone_from(bodies);
        self.pins.clone_from(pins);
        self.grabs.clone_from(grabs);
        self.obstacles.clone_from(obstacles);
        self.sphere_limits.clone_from(sphere_limits);
        self.forces.clone_from(forces);
        self.pulls.clone_from(pulls);
    }
}
