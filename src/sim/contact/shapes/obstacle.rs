//! Solid things that cloth cannot enter, as the caller describes them.

use nalgebra::{UnitQuaternion, Vector3};

use super::body::Body;
use crate::sim::contact::ColliderMesh;
use crate::sim::contact::recovery::penetration;
use crate::sim::error::{ClothError, check_range};

/// The form of a collider, centred on its local origin. Sizes are in metres.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "plugin", derive(bevy::reflect::Reflect), type_path = "bevy_drape")]
#[non_exhaustive]
pub enum ColliderShape {
    /// Solid everywhere below local Y = 0.
    Plane,
    /// Stays round: its radius takes the largest of the three scales.
    Sphere {
        /// m
        radius: f32,
    },
    /// Along local Y. Stays round: its radius takes the larger of the X and Z scales.
    Capsule {
        /// m
        radius: f32,
        /// Between the centres of the two caps, m.
        length: f32,
    },
    /// A capsule whose two caps differ, as a thigh or a forearm does. It is scaled as a capsule is.
    TaperedCapsule {
        /// Of the cap at −Y and of that at +Y, m. They must differ by less than `length`.
        radii: [f32; 2],
        /// Between the centres of the two caps, m.
        length: f32,
    },
    /// With sharp edges.
    Box {
        /// The whole length of each side, m.
        size: [f32; 3],
    },
    /// Triangles: a solid if they close and are not [hollow](ColliderMesh::hollow), and otherwise a sheet with two sides.
    Mesh(ColliderMesh),
}

impl ColliderShape {
    pub(crate) fn mesh(&self) -> Option<&ColliderMesh> {
        if let Self::Mesh(mesh) = self { Some(mesh) } else { None }
    }

    /// The radii and the length of a capsule of either kind.
    pub(crate) fn capsule(&self) -> Option<([f32; 2], f32)> {
        match *self {
            Self::Capsule { radius, length } => Some(([radius; 2], length)),
            Self::TaperedCapsule { radii, length } => Some((radii, length)),
            _ => None,
        }
    }

    /// What it makes of a `scale`: a round shape stays round.
    pub(crate) fn true_scale(&self, scale: [f32; 3]) -> [f32; 3] {
        let [x, y, z] = scale.map(f32::abs);
        match self {
            Self::Sphere { .. } => [x.max(y).max(z); 3],
            _ if self.capsule().is_some() => [x.max(z), scale[1], x.max(z)],
            _ => scale,
        }
    }

    /// Between two shares of the way through a step, in which only a mesh can change.
    pub(crate) fn during(&self, span: [f32; 2]) -> Self {
        self.mesh().map_or_else(|| self.clone(), |mesh| Self::Mesh(mesh.during(span)))
    }

    /// See [`ColliderMesh::coming_from`].
    pub(crate) fn coming_from(&self, earlier: &Self) -> Self {
        let meshes = self.mesh().zip(earlier.mesh());
        meshes.map_or_else(|| self.clone(), |(mesh, earlier)| Self::Mesh(mesh.coming_from(earlier)))
    }
}

/// Where a collider is: scaled along its own axes, then turned, then moved.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// Of the local origin in world space, m.
    pub position: Vector3<f32>,
    /// From local axes to the world's.
    pub rotation: UnitQuaternion<f32>,
    /// Along each local axis; a negative one mirrors. See [`ColliderShape`] for the round shapes.
    pub scale: Vector3<f32>,
}

impl Pose {
    /// A pose from its three parts.
    pub fn new(position: Vector3<f32>, rotation: UnitQuaternion<f32>, scale: Vector3<f32>) -> Self {
        Self { position, rotation, scale }
    }

    /// Moved, but neither turned nor scaled.
    pub fn at(position: Vector3<f32>) -> Self {
        Self::new(position, UnitQuaternion::identity(), Vector3::repeat(1.0))
    }

    /// The pose `share` of the way to `other`, turning the short way round.
    pub(crate) fn towards(&self, other: &Self, share: f32) -> Self {
        if share >= 1.0 || self == other {
            return *other;
        }
        let turn = (other.rotation * self.rotation.inverse()).scaled_axis();
        Self {
            position: self.position + (other.position - self.position) * share,
            rotation: UnitQuaternion::from_scaled_axis(turn * share) * self.rotation,
            scale: self.scale + (other.scale - self.scale) * share,
        }
    }

    fn validate(&self) -> Result<(), ClothError> {
        check_range("position", self.position.norm(), 0.0, 1e7)?;
        check_range("rotation's norm", self.rotation.coords.norm(), 0.99, 1.01)?;
        self.scale.iter().try_for_each(|&scale| check_range("scale", scale, -1e6, 1e6))
    }
}

impl Default for Pose {
    /// At the origin, neither turned nor scaled.
    fn default() -> Self {
        Self::at(Vector3::zeros())
    }
}

/// A collider during one step. It pushes and drags the cloth, and gives way to it only if it is on a body.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Obstacle {
    /// Keep it the same from step to step, and unlike any other's: the cloth's grip is remembered by it.
    pub id: u64,
    /// Its form.
    pub shape: ColliderShape,
    /// At the start of the step.
    pub from: Pose,
    /// At the end of the step. It moves there at a steady rate, turning the short way round.
    pub to: Pose,
    /// Coulomb coefficient against cloth.
    pub friction: f32,
    /// Cloth rests this far from it, or at its own thickness if that is more, m. A wide gap makes fast contact easier to solve.
    pub margin: f32,
    /// The one of [`Surroundings::bodies`](crate::sim::Surroundings::bodies) that it is a part of. `from` and `to` are
    /// then in that body's frame, and usually the same.
    pub body: Option<usize>,
}

impl Obstacle {
    pub(crate) const USUAL_FRICTION: f32 = 0.5;

    /// One that stands still, with a friction of 0.5 and no margin.
    pub fn new(id: u64, shape: ColliderShape, pose: Pose) -> Self {
        Self { id, shape, from: pose, to: pose, friction: Self::USUAL_FRICTION, margin: 0.0, body: None }
    }

    /// Sets [`Self::body`].
    #[must_use]
    pub fn on_body(self, body: usize) -> Self {
        Self { body: Some(body), ..self }
    }

    pub(crate) fn is_moving(&self) -> bool {
        self.body.is_some() || self.changes_by_itself()
    }

    /// Whether it moves or deforms, other than with its body.
    pub(crate) fn changes_by_itself(&self) -> bool {
        self.from != self.to || self.shape.mesh().is_some_and(ColliderMesh::deforms)
    }

    /// Between two shares of the way through its step.
    pub(crate) fn during(&self, span: [f32; 2]) -> Self {
        let [from, to] = span.map(|share| self.from.towards(&self.to, share));
        Self { shape: self.shape.during(span), from, to, ..*self }
    }

    pub(crate) fn seen_from(&self, origin: Vector3<f32>) -> Self {
        let origin = if self.body.is_some() { Vector3::zeros() } else { origin };
        let [from, to] = [self.from, self.to].map(|pose| Pose { position: pose.position - origin, ..pose });
        Self { from, to, ..self.clone() }
    }

    /// Swaps a mesh that is much finer than cloth with edges of this `length` for a coarser one, within `tolerance` of it.
    pub(crate) fn coarsen(&mut self, length: f32, tolerance: f32) {
        // One that grows would be simplified again and again.
        let (scale, mesh) = (
            self.to.scale.amax(),
            self.shape.mesh().filter(|_| (self.to.scale - self.from.scale).amax() <= 1e-4 * self.to.scale.amax()),
        );
        if let Some(coarse) = mesh.and_then(|mesh| mesh.coarsened(length / scale, tolerance / scale)) {
            self.shape = ColliderShape::Mesh(coarse);
        }
    }

    /// Whether it is solid, and ends its step with all of `points` inside.
    pub(crate) fn holds_all(&self, points: &[Vector3<f32>]) -> bool {
        let body = Body::new(self, [1.0; 2]);
        points.iter().all(|&point| penetration::contains(&body, point.into()))
    }

    /// Whether it may come within `reach` of `point` during the step.
    pub(crate) fn is_near(&self, point: Vector3<f32>, reach: f32) -> bool {
        let radius = match &self.shape {
            ColliderShape::Plane => return true,
            ColliderShape::Sphere { radius } => *radius,
            ColliderShape::Capsule { radius, length } => radius + length / 2.0,
            ColliderShape::TaperedCapsule { radii, length } => radii[0].max(radii[1]) + length / 2.0,
            ColliderShape::Box { size } => Vector3::from(*size).norm() / 2.0,
            ColliderShape::Mesh(mesh) => mesh.radius(),
        };
        let Self { from, to, .. } = self;
        let own = radius * from.scale.amax().max(to.scale.amax()) + (to.position - from.position).norm() + self.margin;
        (to.position - point).norm() <= own + reach
    }

    pub(crate) fn validate(&self) -> Result<(), ClothError> {
        let check_size = |name, size| check_range(name, size, 0.0, 1e6);
        match self.shape {
            ColliderShape::Plane | ColliderShape::Mesh(_) => {}
            ColliderShape::Sphere { radius } => check_size("radius", radius)?,
            ColliderShape::Capsule { radius, length } => {
                check_size("radius", radius).and(check_size("length", length))?
            }
            ColliderShape::TaperedCapsule { radii: [first, last], length } => {
                check_size("radii", first).and(check_size("radii", last))?;
                check_range("length", length, (first - last).abs(), 1e6)?
            }
            ColliderShape::Box { size } => size.iter().try_for_each(|&side| check_size("size", side))?,
        }
        self.from.validate()?;
        self.to.validate()?;
        check_range("margin", self.margin, 0.0, 1.0)?;
        check_range("friction", self.friction, 0.0, 10.0)
    }
}
