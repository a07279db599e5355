//! Finds a place for what is added: a collider on the floor under the cloth, and a cloth above all that is there.

use bevy::prelude::*;

use super::reading::Body;
use super::{Figure, Import, Object, Sizing};
use crate::plugin::ClothCollider;
use crate::scene::mesh::MeshFile;
use crate::scene::weight::why_massless;
use crate::scene::{ClothEntry, ClothRecipe, ClothSource, ColliderEntry, InputError, Motion, Scene, Selector};
use crate::sim::{ColliderMesh, ColliderShape, MAX_PARTICLES};

/// Cloth starts this far above what it is to fall on, m.
const CLEARANCE: f32 = 0.15;
/// Particles along a new sheet's side, if the scene has no coarser grid.
const SHEET_PARTICLES: u32 = 40;
/// A new collider is tried in this many rings round the cloth's middle.
const RINGS: u8 = 8;

type Bounds = (Vec3, Vec3);

fn overlap((low, high): Bounds, other: Bounds) -> bool {
    low.cmplt(other.1).all() && other.0.cmplt(high).all()
}

/// The middle of its underside.
fn foot((low, high): Bounds) -> Vec3 {
    low.midpoint(high).with_y(low.y)
}

/// The height of the highest level plane.
fn floor_among<'a>(colliders: impl Iterator<Item = (&'a ClothCollider, &'a Motion)>) -> Option<f32> {
    let planes = colliders.filter(|(it, _)| it.shape == ColliderShape::Plane).map(|(_, motion)| motion.at(0.0));
    planes.filter(|plane| plane.up().y > 0.9999).map(|plane| plane.translation.y).reduce(f32::max)
}

impl ClothEntry {
    /// Whether nothing holds it, or ties it to its place.
    pub fn is_loose(&self) -> bool {
        self.pins.is_empty() && self.max_distance.is_none() && self.pull.is_none() && self.seams().next().is_none()
    }
}

impl Figure {
    /// The height of the floor that it could stand on, among these colliders.
    pub fn floor<'a>(&self, colliders: impl Iterator<Item = (&'a ClothCollider, &'a Motion)>) -> Option<f32> {
        floor_among(colliders).filter(|_| self.sizing != Sizing::Endless)
    }
}

impl Scene {
    /// Its height, if there is one.
    pub fn floor(&self) -> Option<f32> {
        floor_among(self.colliders.iter().map(|entry| (&entry.collider, &entry.motion)))
    }

    /// As large as the cloth that is there, and of the first one's fabric.
    pub fn add_sheet(&mut self) -> Result<Object, InputError> {
        let sides = self.cloths.iter().map(|cloth| (cloth.bounds.1 - cloth.bounds.0).max_element());
        let grids = self.cloths.iter().filter_map(|cloth| match cloth.source {
            ClothSource::Grid { particles: [across, along], .. } => Some(across.max(along)),
            ClothSource::Mesh(_) => None,
        });
        let (size, particles) = ([sides.fold(1e-3, f32::max); 2], [grids.fold(SHEET_PARTICLES, u32::min); 2]);
        let mut recipe = ClothRecipe { source: ClothSource::Grid { size, particles }, ..default() };
        recipe.cloth.fabric = self.cloths.first().map(|cloth| cloth.cloth.fabric).unwrap_or_default();
        self.add_cloth(recipe)
    }

    pub fn add(&mut self, import: Import) -> Result<Object, InputError> {
        let placement = Transform::from_scale(Vec3::splat(import.likely_scale()));
        self.note_files(&import);
        match import.body {
            Body::Cloth(recipe) => self.add_cloth(ClothRecipe { placement, ..*recipe }),
            Body::Collider(ref mesh) => {
                self.collider_meshes.push((mesh.clone(), import.loaded.clone()));
                let object = self.add_collider(ColliderShape::Mesh(mesh.clone()), placement)?;
                self.count_collider_vertices(&import).map(|()| object)
            }
        }
    }

    /// Cloths meet each other only with self-collision, so all are given it.
    fn add_cloth(&mut self, mut recipe: ClothRecipe) -> Result<Object, InputError> {
        let (figure, top) = (Figure::of_cloth(self, &recipe), self.whole_bounds().1.y);
        recipe.placement.translation = foot(self.bounds()).with_y(top + CLEARANCE) - foot(figure.bounds(&figure.pose));
        let cloth = self.build_cloth(self.cloths.len(), recipe)?;
        self.cloths.push(cloth);
        self.cloths.iter_mut().for_each(|cloth| cloth.cloth.self_collision = true);
        self.find_closed_cloths();
        Ok(Object::Cloth(self.cloths.len() - 1))
    }

    /// On the floor under the cloth, or as near to there as other colliders and hanging cloth allow.
    pub fn add_collider(&mut self, shape: ColliderShape, start: Transform) -> Result<Object, InputError> {
        self.check_count("collider", self.colliders.len() + 1)?;
        let motion = Motion { start, ..default() };
        let figure = Figure::of_collider(self, &shape, &motion);
        let own @ (low, high) = figure.bounds(&figure.pose);
        let floor = self.floor();
        let under = foot(self.bounds());
        let under = under.with_y(floor.unwrap_or(under.y - CLEARANCE - (high - low).y)) - foot(own);

        let stays = |&object: &Object| !matches!(object, Object::Cloth(index) if self.cloths[index].is_loose());
        let taken = Vec::from_iter(self.objects().filter(stays).filter_map(|object| self.bounds_of(object)));
        let ring = |ring: u8| [Vec3::Z, Vec3::X, Vec3::NEG_X, Vec3::NEG_Z].map(|way| way * 0.6 * f32::from(ring));
        let mut shifts = (0..=RINGS).flat_map(ring).map(|way| under + way * (high - low));
        let shift = shifts.find(|&by| !taken.iter().any(|&other| overlap((low + by, high + by), other)));

        let object = Object::Collider(self.colliders.len());
        self.colliders.push(ColliderEntry { collider: ClothCollider::new(shape), motion, weight: None });
        self.shift(object, shift.unwrap_or(under))?;
        self.lift_cloth_clear_of(object).map(|()| object)
    }

    /// If loose cloth starts in a collider's way, all of it goes up together, so that it keeps its order.
    pub fn lift_cloth_clear_of(&mut self, object: Object) -> Result<(), InputError> {
        let (Object::Collider(_), Some((low, high))) = (object, self.bounds_of(object)) else { return Ok(()) };
        let loose = Vec::from_iter((0..self.cloths.len()).filter(|&index| self.cloths[index].is_loose()));
        let (bounds, high) = (loose.iter().map(|&index| self.cloths[index].bounds), high + Vec3::Y * CLEARANCE);
        let rise = bounds.filter(|&own| overlap(own, (low, high))).map(|own| high.y - own.0.y).fold(0.0, f32::max);
        loose.into_iter().try_for_each(|index| self.shift(Object::Cloth(index), Vec3::Y * rise))
    }

    /// Whether another part of its file, or another way up, can take the place of its mesh.
    pub fn can_replace_mesh(&self, object: Object) -> bool {
        let is_plain = |file: &MeshFile| file.clip.is_none() && file.garments.is_empty() && !file.is_pattern();
        self.file_of(object).is_some_and(is_plain)
            && self.parts_of_its_file(object).is_empty()
            && match object {
                Object::Cloth(index) => {
                    let cloth = &self.cloths[index];
                    cloth.proxy.is_none() && cloth.max_distance.is_none() && cloth.pull.is_none() && !cloth.sews
                }
                Object::Collider(index) => self.colliders[index].motion.deformation.is_none(),
            }
    }

    /// The new mesh stands where the old one stood.
    pub fn replace_mesh(&mut self, object: Object, import: Import) -> Result<(), InputError> {
        let (stood, old) = (self.bounds_of(object), self.file_of(object).cloned());
        self.note_files(&import);
        match (object, &import.body) {
            (Object::Cloth(index), Body::Cloth(new)) => {
                let is_same_part = old.is_some_and(|old| old.node == import.file().node);
                self.replace_source(index, new, is_same_part)?;
            }
            (Object::Collider(index), Body::Collider(mesh)) => self.replace_shape(index, mesh, &import)?,
            _ => return Err(self.refusal("a cloth and a collider cannot change places")),
        }
        if let Some((stood, stands)) = stood.zip(self.bounds_of(object)) {
            self.shift(object, foot(stood) - foot(stands))?;
        }
        self.lift_cloth_clear_of(object)
    }

    /// Pins, regions and stitches are kept only if the vertices are the same ones.
    fn replace_source(&mut self, index: usize, new: &ClothRecipe, is_same_part: bool) -> Result<(), InputError> {
        let old = &self.cloths[index];
        let mut recipe = ClothRecipe { source: new.source.clone(), ..ClothRecipe::clone(old) };
        if recipe.texture.is_none() {
            recipe.looks = new.looks.clone();
            recipe.looks.materials.iter_mut().for_each(|it| it.colour = old.colour.or(it.colour));
        }
        if is_same_part && new.source.vertex_count() == old.source.vertex_count() {
            // A material or a group that the file no longer has would keep the saved scene from opening.
            let is_known = |selector: &Selector| match selector {
                Selector::Label(kind, name) => new.source.labels().is_some_and(|it| it.get(*kind, name).is_some()),
                _ => true,
            };
            recipe.pins.retain(|pin| is_known(&pin.selector));
            recipe.regions.retain(|region| is_known(&region.selector));
            self.remake_cloth(index, recipe, default())?;
        } else {
            self.cloths[index] =
                self.build_cloth(index, ClothRecipe { pins: Vec::new(), regions: Vec::new(), ..recipe })?;
            self.unstitch(index);
        }
        self.find_closed_cloths();
        Ok(())
    }

    fn replace_shape(&mut self, index: usize, mesh: &ColliderMesh, import: &Import) -> Result<(), InputError> {
        let entry = &mut self.colliders[index];
        let is_hollow = entry.collider.shape.mesh().is_some_and(ColliderMesh::is_hollow);
        entry.collider.shape = ColliderShape::Mesh(if is_hollow { mesh.clone().hollow() } else { mesh.clone() });
        entry.weight.take_if(|_| why_massless(&entry.collider.shape, &entry.motion).is_some());
        self.collider_meshes.push((mesh.clone(), import.loaded.clone()));
        self.count_collider_vertices(import)
    }

    /// Forgets the meshes that no collider has any longer, and keeps the rest within the limit.
    fn count_collider_vertices(&mut self, import: &Import) -> Result<(), InputError> {
        let used = Vec::from_iter(self.colliders.iter().filter_map(|entry| entry.collider.shape.mesh()));
        self.collider_meshes.retain(|(mesh, _)| used.iter().any(|other| other.has_triangles_of(mesh)));
        let vertices: usize = self.collider_meshes.iter().map(|(_, it)| it.mesh.shape.vertices().len()).sum();
        if vertices > MAX_PARTICLES {
            let cause = format!("the colliders' meshes are over the limit of {MAX_PARTICLES} vertices");
            return Err(InputError::new(import.file().path.display(), cause));
        }
        Ok(())
    }

    fn note_files(&mut self, import: &Import) {
        let new = Vec::from_iter(import.files.iter().filter(|file| !self.files.contains(file)).cloned());
        self.files.extend(new);
    }
}
