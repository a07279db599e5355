//! What the pointer is over, and what it holds.

use bevy::prelude::*;

use crate::plugin::Pin;
use crate::scene::{Motion, Part};

/// Whether a dialog is open. While one is, it has the keyboard and the mouse, and time stands still.
#[derive(Resource, Default)]
pub struct HasDialog(pub bool);

#[derive(Clone, Copy, PartialEq)]
pub enum Thing {
    Vertex {
        part: Part,
        particle: usize,
        is_pinned: bool,
    },
    Collider(Entity),
    Bob,
    /// The fan at this place in the scene's list, or the handle that aims it.
    Fan {
        number: usize,
        is_aim: bool,
    },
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
    pub press: Option<Press>,
    pub frees_camera: bool,
    /// Whether the drag now under way moves, turns or resizes the selected cloth or collider.
    pub is_arranging: bool,
    /// Whether the buttons now down were pressed on empty space.
    pub is_orbiting: bool,
    /// The places that the scissors have passed in this drag.
    pub stroke: Vec<Vec3>,
}

/// A press of the left button that began in the view. It lasts through the frame in which the button comes up.
#[derive(Clone, Copy)]
pub struct Press {
    /// What it began on.
    pub thing: Option<Thing>,
    pub has_modifier: bool,
    /// The pointer's way in this frame, in pixels. Until it has moved, that starts where it was pressed.
    pub sweep: [Vec2; 2],
    pub has_moved: bool,
    pub is_over: bool,
    /// Whether the brush has met a cloth that can take no more.
    pub is_out_of_pins: bool,
}

impl Press {
    /// True in the one frame that ends a click.
    pub fn is_click(&self) -> bool {
        self.is_over && !self.has_moved
    }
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
    hand_pins(cloth, vec![vertex])
}

pub fn hand_pins(cloth: Entity, vertices: Vec<usize>) -> impl Bundle {
    (HandPin, Pin::vertices(vertices), Motion::default(), ChildOf(cloth))
}

impl Hand {
    /// Call before the scene's entities are despawned. The spring restarts on every frame of a drag, so its bob stays held.
    pub fn let_go_of_scene(&mut self) {
        self.hold.take_if(|hold| hold.thing != Thing::Bob);
        self.press = None;
    }
}
