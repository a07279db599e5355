//! Solid things that cloth rests on.

use bevy::prelude::*;

use super::mesh::read_triangles;
use super::{to_vector, vectors};
use crate::sim::{ClothError, ColliderMesh, ColliderShape, Obstacle, Shape};

/// So that cloth which is caught between two limbs slides out again.
pub(super) const LIMB_FRICTION: f32 = 0.1;

/// Makes an entity solid to cloth. It moves, turns and scales with the entity's transform.
///
/// To ride on a joint, spawn it as a child of the joint:
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_drape::prelude::*;
/// fn pad_thigh(mut commands: Commands, hip: Entity) {
///     commands.spawn((ClothCollider::limb(Vec3::ZERO, Vec3::Y * 0.4, 0.09), ChildOf(hip)));
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "bevy_drape"]
#[reflect(Component)]
#[require(Transform)]
#[non_exhaustive]
pub struct ClothCollider {
    /// In the entity's own frame.
    pub shape: ColliderShape,
    /// Coulomb coefficient against cloth.
    pub friction: f32,
}

impl ClothCollider {
    /// This shape, with a friction of 0.5.
    pub fn new(shape: ColliderShape) -> Self {
        Self { shape, friction: Obstacle::USUAL_FRICTION }
    }

    /// Solid everywhere below the entity's XZ plane.
    pub fn plane() -> Self {
        Self::new(ColliderShape::Plane)
    }

    /// A ball.
    pub fn sphere(radius: f32) -> Self {
        Self::new(ColliderShape::Sphere { radius })
    }

    /// Along Y, with `length` between the centres of its caps.
    pub fn capsule(radius: f32, length: f32) -> Self {
        Self::new(ColliderShape::Capsule { radius, length })
    }

    /// A box with sides of these whole lengths.
    pub fn cuboid(x_length: f32, y_length: f32, z_length: f32) -> Self {
        Self::new(ColliderShape::Box { size: [x_length, y_length, z_length] })
    }

    /// A capsule between two points of its parent's frame, and the transform that puts it there.
    ///
    /// Its friction is 0.1, so that cloth which is caught between two limbs slides out again.
    pub fn limb(from: Vec3, to: Vec3, radius: f32) -> ClothLimb {
        let along = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize_or(Vec3::Y));
        ClothLimb {
            collider: Self::capsule(radius, from.distance(to)).with_friction(LIMB_FRICTION),
            transform: Transform::from_translation(from.midpoint(to)).with_rotation(along),
        }
    }

    /// The triangles of `mesh`: a solid if they close, and otherwise a sheet with two sides.
    pub fn from_mesh(mesh: &Mesh) -> Result<Self, ClothError> {
        let (points, triangles) = read_triangles(mesh)?;
        let shape = Shape::new(points.iter().copied().map(to_vector).collect(), triangles);
        Ok(Self::new(ColliderShape::Mesh(ColliderMesh::new(&shape)?)))
    }

    /// Gives a mesh another shape, with a position for each vertex that it was made from, in the entity's axes.
    ///
    /// Call it in every tick to animate the mesh. It is swept from the last tick's shape, and drags cloth by friction.
    /// Other shapes have no vertices. For a skinned or morphed character, [`ClothWearer`](super::ClothWearer) does this.
    pub fn deform(&mut self, vertices: &[Vec3]) -> Result<(), ClothError> {
        let mesh = self.shape.mesh().ok_or(ClothError::WrongVertexCount { given: vertices.len(), count: 0 })?;
        self.shape = ColliderShape::Mesh(mesh.deformed(vectors(vertices))?);
        Ok(())
    }

    /// Makes a closed mesh a room, which cloth may be inside. Other shapes stay solid.
    #[must_use]
    pub fn hollow(mut self) -> Self {
        if let ColliderShape::Mesh(mesh) = self.shape {
            self.shape = ColliderShape::Mesh(mesh.hollow());
        }
        self
    }

    /// Sets [`Self::friction`].
    #[must_use]
    pub fn with_friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }
}

/// What [`ClothCollider::limb`] makes. It brings its own `Transform`, so give it an entity of its own.
#[derive(Bundle, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClothLimb {
    /// A capsule along Y.
    pub collider: ClothCollider,
    /// Puts it between the two points.
    pub transform: Transform,
}

impl ClothLimb {
    /// Sets [`ClothCollider::friction`].
    #[must_use]
    pub fn with_friction(self, friction: f32) -> Self {
        Self { collider: self.collider.with_friction(friction), ..self }
    }
}
