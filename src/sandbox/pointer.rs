//! What the pointer is over, and what it holds.

use bevy::prelude::*;

use crate::plugin::Pin;
use crate::scene::{Motion, Part};

/// Whether a dialog is open. While one is, it has the keyboard and the mouse, and time stands still.
#[derive(Resource, Default)]
pub struct HasDialog(pub bool);

#[derive(Clone, Copy, PartialEq)]
pub enum Thing {
    Vertex { part: Part, particle: usize, is_pinned: bool },
    Collider(Entity),
    Bob,
}

#[derive(Resource, Default)]
pub struct Hover {
    /// Through the pointer, wherever in the window it is.
    pub ray: Option<Ray3d>,
    /// Whether the pointer is over the scene, and not over the panel or one of its menus.
    pub is_in_view: bool,
    /// What is there, and the point on it as drawn.
    pub thing: Option<(Thing, Vec3)>,
    /// The vertex last pointed at, which the picture of the matrix goes on showing.
    pub last_vertex: Option<(Part, usize)>,
}

#[derive(Resource, Default)]
pub struct Hand {
    pub hold: Option<Hold>,
    pub frees_camera: bool,
    /// Whether the drag now under way moves, turns or resizes the selected cloth or collider.
    pub is_arranging: bool,
    /// Whether the buttons now down were pressed on empty space.
    pub is_orbiting: bool,
    /// The places that the scissors have passed in this drag.
    pub stroke: Vec<Vec3>,
}

pub struct Hold {
    pub thing: Thing,
    /// Where the thing is being taken, as drawn.
    pub target: Vec3,
    /// Where it was picked up.
    pub origin: Vec3,
    /// From the pointer's ray to the thing, so that it does not jump when picked up.
    pub grip: Vec3,
    /// Along the camera's axis.
    pub depth: f32,
    /// The grabs, pins or collider that follow the target, each with its place when picked up.
    pub followers: Vec<(Entity, Vec3)>,
}

/// Marks a pin that the user made or moved, which is no part of the scene.
#[derive(Component)]
pub struct HandPin;

pub fn hand_pin(cloth: Entity, vertex: usize) -> impl Bundle {
    (HandPin, Pin::vertices([vertex]), Motion::default(), ChildOf(cloth))
}

impl Hand {
    /// Call before the scene's entities are despawned. The spring restarts on every frame of a drag, so its bob stays held.
    pub fn let_go_of_scene(&mut self) {
        self.hold.take_if(|hold| hold.thing != Thing::Bob);
    }
}
