//! Moves, turns and resizes a cloth or a collider, with all that belongs to it.

use bevy::math::Affine3A;
use bevy::prelude::*;

use super::figure::plain_angles;
use super::{Object, Pose};
use crate::plugin::{ClothShape, to_vec3, to_vector};
use crate::scene::cloth::Proxy;
use crate::scene::motion::rotation_of;
use crate::scene::schema::LARGEST;
use crate::scene::{ClothEntry, ClothRecipe, ClothSource, InputError, KeyedPath, Scene, Selector};
use crate::sim::ColliderShape;

impl Scene {
    /// A garment and its wearer go together, and a collider takes along each cloth that is pinned to it alone.
    pub fn set_pose(&mut self, object: Object, pose: &Pose) -> Result<(), InputError> {
        let figure = self.figure(object);
        let old = figure.placement;
        let rotation = if pose.angles == figure.pose.angles { old.rotation } else { self.note_angles(pose.angles) };
        let translation = pose.centre - rotation * (pose.scale * figure.middle);
        let placement = Transform { translation, rotation, scale: Vec3::splat(pose.scale) };

        let (worn, carried) = (self.parts_of_its_file(object), self.cloths_carried_by(object));
        for other in carried.into_iter().filter(|other| !worn.contains(other)) {
            let own = self.figure(other);
            let rotation = self.note_angles(plain_angles(rotation * old.rotation.inverse() * own.placement.rotation));
            let (centre, scale) = (figure.carry_to(pose).transform_point3(own.pose.centre), pose.scale / old.scale.x);
            let scale = own.placement.scale * scale;
            let translation = centre - rotation * (scale * own.middle);
            self.place(other, Transform { translation, rotation, scale }, None)?;
        }
        worn.into_iter().try_for_each(|other| self.place(other, placement, None))?;
        self.place(object, placement, (pose.sides != figure.pose.sides).then_some(pose.sides))
    }

    pub(super) fn shift(&mut self, object: Object, by: Vec3) -> Result<(), InputError> {
        let pose = self.figure(object).pose;
        if by == Vec3::ZERO { Ok(()) } else { self.set_pose(object, &Pose { centre: pose.centre + by, ..pose }) }
    }

    /// The others that are read from the same file and placed with it.
    pub fn parts_of_its_file(&self, object: Object) -> Vec<Object> {
        let Some(own) = self.file_of(object) else { return Vec::new() };
        let start = |object: Object| match object {
            Object::Cloth(index) => self.cloths[index].placement.compute_affine(),
            Object::Collider(index) => self.colliders[index].motion.start.compute_affine(),
        };
        let is_sibling = |&other: &Object| {
            self.file_of(other).is_some_and(|file| file.path == own.path && file != own)
                && start(other).abs_diff_eq(start(object), 1e-4)
        };
        self.objects().filter(is_sibling).collect()
    }

    fn cloths_carried_by(&self, object: Object) -> Vec<Object> {
        let Object::Collider(number) = object else { return Vec::new() };
        let is_carried = |cloth: &ClothEntry| {
            !cloth.pins.is_empty() && cloth.pins.iter().all(|pin| pin.follow == Some(number as u32))
        };
        (0..self.cloths.len()).filter(|&index| is_carried(&self.cloths[index])).map(Object::Cloth).collect()
    }

    /// So that they are saved as they are.
    fn note_angles(&mut self, degrees: Vec3) -> Quat {
        if !self.written_angles.contains(&degrees) {
            self.written_angles.push(degrees);
        }
        rotation_of(degrees)
    }

    /// `sides` are new ones for a grid, a box or a capsule.
    fn place(&mut self, object: Object, placement: Transform, sides: Option<Vec3>) -> Result<(), InputError> {
        let fits = placement.translation.abs().cmple(Vec3::splat(LARGEST)).all()
            && (1e-6..=1e6).contains(&placement.scale.x)
            && sides.is_none_or(|sides| sides.to_array().iter().all(|&it| it == 0.0 || (2e-4..=1e4).contains(&it)));
        if !fits {
            return Err(self.refusal("this is too large, too small or too far from the origin for a scene file"));
        }
        match object {
            Object::Cloth(index) => {
                let mut recipe = ClothRecipe { placement, ..ClothRecipe::clone(&self.cloths[index]) };
                let mut stretch = Vec3::ONE;
                if let (ClothSource::Grid { size, .. }, Some(sides)) = (&mut recipe.source, sides) {
                    (stretch.x, stretch.z, *size) = (sides.x / size[0], sides.z / size[1], [sides.x, sides.z]);
                }
                let old = self.cloths[index].placement.compute_affine();
                let carry = placement.compute_affine() * Affine3A::from_scale(stretch) * old.inverse();
                self.remake_cloth(index, recipe, carry)
            }
            Object::Collider(index) => {
                let entry = &mut self.colliders[index];
                entry.motion.start = Transform {
                    translation: placement.translation - entry.motion.path.at(0.0),
                    rotation: rotation_of(entry.motion.turn.at(0.0)).inverse() * placement.rotation,
                    ..placement
                };
                match (&mut entry.collider.shape, sides) {
                    (ColliderShape::Box { size }, Some(sides)) => *size = sides.into(),
                    (ColliderShape::Capsule { radius, length }, Some(sides)) => {
                        (*radius, *length) = (sides.x / 2.0, (sides.y - sides.x).max(0.0));
                    }
                    _ => {}
                }
                Ok(())
            }
        }
    }

    /// From a `recipe` with the same vertices, which `carry` has moved. Pins and regions keep the ones that they had.
    pub(super) fn remake_cloth(
        &mut self,
        index: usize,
        mut recipe: ClothRecipe,
        carry: Affine3A,
    ) -> Result<(), InputError> {
        let point = |at| to_vector(carry.transform_point3(to_vec3(at)));
        if let Some(Proxy::Mesh(_, proxy)) = &mut recipe.proxy {
            *proxy = ClothShape::new((*proxy.shape).clone().map(point)).map_err(|error| self.refusal(error))?;
        }
        for pin in recipe.pins.iter_mut().filter(|_| !carry.matrix3.abs_diff_eq(Mat3A::IDENTITY, 1e-6)) {
            pin.path = KeyedPath(pin.path.0.iter().map(|&(time, by)| (time, carry.transform_vector3(by))).collect());
        }

        // `top` and `box` go by places in the world. Each is kept if it still selects the same, and is otherwise a list.
        let vertices = |selector: &Selector, cloth: &ClothEntry| selector.vertices(&cloth.mesh, &cloth.model.surface);
        let mut by_place = Vec::new();
        for selector in selectors(&mut recipe) {
            let moved = match *selector {
                Selector::Top(share) => Some(Selector::Top(share)),
                Selector::Box(a, b) => Some(Selector::Box(point(a).inf(&point(b)), point(a).sup(&point(b)))),
                _ => None,
            };
            if moved.is_some() {
                *selector = Selector::Vertices(vertices(selector, &self.cloths[index]));
            }
            by_place.push(moved);
        }
        let mut cloth = self.build_cloth(index, recipe)?;
        let by_place = Vec::from_iter(by_place.into_iter().map(|it| it.map(|it| (vertices(&it, &cloth), it))));
        for (selector, moved) in selectors(&mut cloth).zip(by_place) {
            if let Some((selected, moved)) = moved
                && *selector == Selector::Vertices(selected)
            {
                *selector = moved;
            }
        }
        cloth.holds_air = self.cloths[index].holds_air;
        self.cloths[index] = cloth;
        Ok(())
    }
}

fn selectors(recipe: &mut ClothRecipe) -> impl Iterator<Item = &mut Selector> {
    let ClothRecipe { pins, regions, .. } = recipe;
    pins.iter_mut().map(|pin| &mut pin.selector).chain(regions.iter_mut().map(|region| &mut region.selector))
}
