//! Gives each cloth its meshes, makes them again when it is torn or edited, and shapes them in every frame.

use std::sync::{Arc, Weak};

use bevy::camera::visibility::NoFrustumCulling;
use bevy::math::Affine3A;
use bevy::prelude::*;

use super::looks::dyeing::OwnMaterial;
use super::looks::material::ClothMaterial;
use super::looks::pieces::{Piece, pieces_of};
use super::session::Session;
use crate::plugin::{ClothBody, ClothCollider, DrawnMesh};
use crate::scene::look::Looks;
use crate::scene::subdivision::{MOST_LEVELS, Solid, Subdivision, smooth};
use crate::scene::weight::Bodies;
use crate::scene::{Part, Scene, SceneCollider};
use crate::sim::Model;

/// How finely cloth is subdivided to be drawn.
#[derive(Resource)]
pub struct Smoothing {
    /// In all the cloths together. A scene that has more to start with is drawn as it is.
    pub most_triangles: usize,
    /// While an overlay draws lines in the simulated faces.
    pub is_off: bool,
}

impl Default for Smoothing {
    fn default() -> Self {
        Self { most_triangles: 80_000, is_off: false }
    }
}

impl Smoothing {
    fn levels_for(&self, scene: &Scene) -> u32 {
        let triangles: usize = scene.all_cloths().map(|(_, cloth)| cloth.model.triangles().len()).sum();
        let fitting = (self.most_triangles / triangles.max(1)).checked_ilog(4).filter(|_| !self.is_off);
        fitting.unwrap_or(0).min(MOST_LEVELS)
    }
}

/// On a cloth that has its [`Piece`]s, with what they were made for.
#[derive(Component)]
pub struct Dressed {
    pub subdivision: Subdivision,
    model: Weak<Model>,
    looks: Looks,
    thickness: f32,
    /// The particles, and the map from the world to the meshes' axes, when those were last written.
    written: Option<(Vec<Vec3>, Affine3A)>,
}

type Wearer<'a> = (Entity, &'a Part, &'a ClothBody, &'a mut DrawnMesh, Option<&'a Dressed>, Option<&'a Children>);

pub fn dress_cloths(
    mut commands: Commands,
    (session, smoothing): (Res<Session>, Res<Smoothing>),
    (mut meshes, materials): (ResMut<Assets<Mesh>>, Res<Assets<ClothMaterial>>),
    mut cloths: Query<Wearer>,
    pieces: Query<(Entity, &Mesh3d), With<Piece>>,
) {
    let (scene, levels) = (&session.scene, smoothing.levels_for(&session.scene));
    for (entity, &part, body, mut drawn, dressed, children) in &mut cloths {
        let Some(entry) = scene.cloth_of(part) else { continue };
        let (model, fabric) = (Arc::downgrade(&body.model), &entry.cloth.fabric);
        if dressed.is_some_and(|it| {
            it.model.ptr_eq(&model)
                && (it.subdivision.levels(), it.thickness) == (levels, fabric.thickness)
                && it.looks.is_laid_out_like(&entry.looks)
        }) {
            continue;
        }
        drawn.offset = scene.copy_offset(part.copy);
        let torn = entry.torn_like(&body.model);
        let subdivision = Subdivision::new(&torn, &scene.stitched(part.cloth), levels);
        // Entities and meshes are used again, since a new one may be missing from its first frame.
        let mut old = pieces.iter_many(children.into_iter().flatten());
        for (piece, mesh) in pieces_of(&torn, &subdivision) {
            if let Some((child, handle)) = old.next() {
                _ = meshes.insert(handle, mesh);
                commands.entity(child).insert(piece);
            } else {
                let material = materials.reserve_handle();
                let materials = (MeshMaterial3d(material.clone()), OwnMaterial::new(material));
                commands.spawn((piece, Mesh3d(meshes.add(mesh)), materials, NoFrustumCulling, ChildOf(entity)));
            }
        }
        old.for_each(|(child, _)| commands.entity(child).despawn());
        let dressed =
            Dressed { subdivision, model, looks: torn.looks.clone(), thickness: fabric.thickness, written: None };
        commands.entity(entity).insert(dressed).insert_if_new(Visibility::default());
    }
}

type Worn<'a> = (&'a Part, &'a ClothBody, &'a DrawnMesh, &'a GlobalTransform, &'a mut Dressed, &'a Children);

pub fn shape_cloths(
    (session, mut meshes): (Res<Session>, ResMut<Assets<Mesh>>),
    mut cloths: Query<Worn>,
    pieces: Query<(&Piece, &Mesh3d)>,
    colliders: Query<(&ClothCollider, &Transform, Option<&Bodies>), With<SceneCollider>>,
    places: Query<&Transform>,
) {
    let to_local = |drawn: &DrawnMesh, frame: &GlobalTransform| {
        frame.affine().inverse() * Affine3A::from_translation(drawn.offset)
    };
    let mut all = Vec::from_iter(cloths.iter_mut().sort::<&Part>());
    for of_copy in all.chunk_by_mut(|a, b| a.0.copy == b.0.copy) {
        if of_copy.iter().all(|(_, _, drawn, frame, dressed, _)| {
            dressed.written.as_ref().is_some_and(|(shown, map)| *shown == drawn.shown && *map == to_local(drawn, frame))
        }) {
            continue;
        }
        let solid = |(collider, &place, bodies): (&ClothCollider, &Transform, Option<&Bodies>)| -> Solid {
            let body = bodies.and_then(|bodies| places.get(*bodies.get(of_copy[0].0.copy)?).ok());
            (collider.shape.clone(), body.map_or(place, |body| body.with_scale(place.scale)))
        };
        // One that was torn after it was dressed waits for the next frame.
        let sheets = of_copy.iter().enumerate().filter_map(|(index, (part, body, drawn, _, dressed, _))| {
            let vertices = (drawn.shown.len() == body.rest().len()).then(|| body.source_vertices(&drawn.shown))?;
            Some((index, dressed.subdivision.sheet(&session.scene.cloth_of(**part)?.cloth, &vertices)?))
        });
        let (indices, sheets): (Vec<usize>, Vec<_>) = sheets.unzip();
        for (index, points) in indices.into_iter().zip(smooth(&sheets, &Vec::from_iter(colliders.iter().map(solid)))) {
            let (_, _, drawn, frame, dressed, children) = &mut of_copy[index];
            let (normals, to_local) = (dressed.subdivision.normals(&points), to_local(drawn, frame));
            for (piece, mesh) in pieces.iter_many(children.iter()) {
                if let Some(mut mesh) = meshes.get_mut(mesh) {
                    piece.write(&mut mesh, &to_local, &points, &normals);
                }
            }
            dressed.written = Some((drawn.shown.clone(), to_local));
        }
    }
}
