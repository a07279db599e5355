//! Finds the meshes that a cloth is sewn from, on its entity or below it.

use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;

use super::{ClothSubmesh, Source};
use crate::plugin::{Cloth, ClothCollider, Pin};
use crate::sim::ClothError;

type NoPart = Or<(With<Cloth>, With<Pin>, With<ClothCollider>, With<ClothSubmesh>)>;
pub type Found<'a> = (Entity, &'a Mesh3d, Option<&'a SkinnedMesh>);

#[derive(SystemParam)]
pub struct Hierarchy<'w, 's> {
    meshes: Query<'w, 's, Found<'static>>,
    children: Query<'w, 's, &'static Children>,
    transforms: Query<'w, 's, &'static Transform>,
    others: Query<'w, 's, (), NoPart>,
    parents: Query<'w, 's, &'static ChildOf>,
    names: Query<'w, 's, &'static Name>,
}

impl Hierarchy<'_, '_> {
    /// The nearest generation of `cloth` and its descendants that has any meshes, each with its frame in the cloth's.
    pub fn parts(&self, cloth: Entity) -> Vec<(Found<'_>, Affine3A)> {
        let mut generation = vec![(cloth, Affine3A::IDENTITY)];
        loop {
            let found = generation.iter().filter_map(|&(entity, frame)| Some((self.meshes.get(entity).ok()?, frame)));
            let found: Vec<_> = found.collect();
            if !found.is_empty() || generation.is_empty() {
                return found;
            }
            let children = generation.iter().flat_map(|&(parent, frame)| {
                let own =
                    self.children.get(parent).into_iter().flatten().filter(|&&child| !self.others.contains(child));
                own.filter_map(move |&child| Some((child, frame * self.transforms.get(child).ok()?.compute_affine())))
            });
            generation = children.collect();
        }
    }

    /// The name of `part`, and those of its ancestors as far as `cloth`.
    fn names(&self, part: Entity, cloth: Entity) -> (Option<String>, Vec<String>) {
        let name = |entity: Entity| self.names.get(entity).ok().map(Name::to_string);
        let parent = |&child: &Entity| self.parents.get(child).ok().filter(|_| child != cloth).map(ChildOf::parent);
        (name(part), std::iter::successors(parent(&part), parent).filter_map(name).collect())
    }

    pub fn read(&self, cloth: Entity, meshes: &Assets<Mesh>) -> Result<Source, ClothError> {
        let mut source = Source::default();
        for (found @ (entity, mesh, skin), frame) in self.parts(cloth) {
            // A skinned mesh is placed by its joints alone.
            let to_cloth = if skin.is_some() { Affine3A::IDENTITY } else { frame };
            let mesh = meshes.get(mesh).ok_or(ClothError::UnreadableMesh("is gone"))?;
            source.add(found, mesh, to_cloth, self.names(entity, cloth))?;
        }
        Ok(source)
    }
}
