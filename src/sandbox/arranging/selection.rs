//! The selected cloth or collider, and the pose that the user is giving it.

use bevy::prelude::*;

use crate::plugin::ClothCollider;
use crate::sandbox::rebuilding::saved_colliders;
use crate::sandbox::session::Session;
use crate::scene::additions::{Figure, Object, Pose};
use crate::scene::{self, Motion};

/// A thing stands on the floor if it is within this share of its size from it.
const STANDING_GAP: f32 = 0.005;

#[derive(Resource, Default)]
pub struct Arranger {
    pub selected: Option<Selected>,
    /// The scene's colliders, in the order in which they would be saved.
    pub colliders: Vec<Entity>,
    /// Whether a change has taken the scene back to its start, and it has not run since.
    pub is_waiting: bool,
}

pub struct Selected {
    pub object: Object,
    pub figure: Figure,
    /// It differs from the figure's own while a change is under way.
    pub pose: Pose,
    /// The floor's height.
    pub floor: Option<f32>,
    pub can_replace_mesh: bool,
    /// Whether a change is being shown, and is not yet the scene's.
    pub(super) is_previewed: bool,
}

impl Selected {
    pub fn is_changed(&self) -> bool {
        self.is_previewed || self.pose != self.figure.pose
    }

    pub fn move_to(&mut self, centre: Vec3) {
        self.pose.centre = centre;
    }

    /// The floor stops it, unless it began in the floor.
    pub fn slide_to(&mut self, centre: Vec3) {
        self.move_to(centre);
        if self.first_height().is_some_and(|height| height > -STANDING_GAP) && self.height(&self.pose) < Some(0.0) {
            self.put_on_floor();
        }
    }

    /// Turns or resizes it. What stood on the floor stays on it.
    pub fn reshape(&mut self, pose: Pose) {
        self.pose = pose;
        if self.first_height().is_some_and(|height| height.abs() < STANDING_GAP) {
            self.put_on_floor();
        } else {
            self.slide_to(self.figure.pose.centre);
        }
    }

    pub fn put_on_floor(&mut self) {
        // Rounding error is no reason to start again.
        let height = self.height(&self.pose).filter(|height| height.abs() > 1e-5 * self.pose.size().length());
        self.pose.centre.y -= height.unwrap_or(0.0);
    }

    /// Of its lowest point over the floor, m.
    fn height(&self, pose: &Pose) -> Option<f32> {
        self.floor.map(|floor| self.figure.bounds(pose).0.y - floor)
    }

    /// The same before the change, as a share of its size.
    fn first_height(&self) -> Option<f32> {
        self.height(&self.figure.pose).map(|height| height / self.figure.pose.size().length())
    }
}

/// A collider comes first, since the other tools select one and leave the cloth selected.
pub fn object_in(session: &Session, colliders: &[Entity]) -> Option<Object> {
    let collider = colliders.iter().position(|&collider| Some(collider) == session.selected_collider);
    let cloth = session.selected_cloth.filter(|&index| index < session.scene.cloths.len());
    collider.map(Object::Collider).or(cloth.map(Object::Cloth))
}

/// Makes the [`Arranger`] match the session and the world, unless a change is under way.
pub fn follow(world: &mut World) {
    let colliders = saved_colliders(world);
    world.resource_scope(|world, mut arranger: Mut<Arranger>| {
        let session = world.resource::<Session>();
        arranger.is_waiting &= session.is_paused;
        if !arranger.selected.as_ref().is_some_and(Selected::is_changed) {
            arranger.selected = find(world, session, &colliders);
        }
        arranger.colliders = colliders;
    });
}

fn find(world: &World, session: &Session, colliders: &[Entity]) -> Option<Selected> {
    let (scene, object) = (&session.scene, object_in(session, colliders)?);
    let parts = |&collider: &Entity| world.get::<ClothCollider>(collider).zip(world.get::<Motion>(collider));
    let (figure, listed) = match object {
        Object::Cloth(_) => (scene.figure(object), Some(object)),
        Object::Collider(index) => {
            let ((collider, motion), number) = (parts(&colliders[index])?, world.get(colliders[index]));
            // The session's list is as the scene was spawned, whatever has been removed since.
            let listed = number.map(|&scene::ColliderNumber(number)| Object::Collider(number as usize));
            (Figure::of_collider(scene, &collider.shape, motion), listed)
        }
    };
    Some(Selected {
        object,
        pose: figure.pose,
        floor: figure.floor(colliders.iter().filter_map(parts)),
        can_replace_mesh: listed.is_some_and(|listed| scene.can_replace_mesh(listed)),
        figure,
        is_previewed: false,
    })
}
