//! Draws the colliders: once for each copy of the scene, and in step with the interpolated cloth.

use bevy::light::NotShadowCaster;
use bevy::math::Affine2;
use bevy::prelude::*;

use super::looks::dyeing::two_sided;
use super::looks::material::{Matte, MatteMaterial};
use super::session::Session;
use super::textures::Textures;
use crate::plugin::ClothCollider;
use crate::scene::weight::Bodies;
use crate::scene::{Deforming, EarlierPose, SceneCollider, SceneEntity};
use crate::sim::shape::Surface;
use crate::sim::{ColliderShape, Vector3};

/// A plane is drawn this many times the scene's size across.
const FLOOR_SPAN: f32 = 100.0;
const FLOOR_FINISH: Matte = Matte { finish: Vec4::new(0.22, 0.24, 0.28, 0.0) };
const SOLID_FINISH: Matte = Matte { finish: Vec4::new(0.1, 0.1, 0.1, 0.03) };
const PLAIN: Color = Color::srgb(0.66, 0.64, 0.6);
const SELECTED: Color = Color::srgb(0.9, 0.78, 0.5);

/// One drawing of a collider.
#[derive(Component)]
#[require(SceneEntity)]
pub struct Likeness {
    pub collider: Entity,
    /// `None` for a plane, which all copies share.
    pub copy: Option<usize>,
    /// Its surface in its own frame, for the pointer; empty for a plane, which cannot be picked.
    pub points: Vec<Vector3<f32>>,
    pub triangles: Vec<[u32; 3]>,
}

pub fn dress(
    mut commands: Commands,
    (session, textures): (Res<Session>, Res<Textures>),
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<MatteMaterial>>),
    colliders: Query<(Entity, &ClothCollider), Added<SceneCollider>>,
) {
    for (entity, collider) in &colliders {
        let likeness =
            |copy: Option<usize>| Likeness { collider: entity, copy, points: Vec::new(), triangles: Vec::new() };
        let Some(mesh) = session.scene.solid_mesh(&collider.shape) else {
            let (low, high) = session.scene.bounds();
            let (mesh, base) = floor(low.distance(high), &textures);
            let material = MatteMaterial { base, extension: FLOOR_FINISH };
            commands.spawn((
                likeness(None),
                Mesh3d(meshes.add(mesh)),
                MeshMaterial3d(materials.add(material)),
                NotShadowCaster,
            ));
            continue;
        };
        let points = mesh.attribute(Mesh::ATTRIBUTE_POSITION).and_then(|points| points.as_float3()).unwrap_or_default();
        let points: Vec<Vector3<f32>> = points.iter().map(|&point| point.into()).collect();
        let indices: Vec<u32> = mesh
            .indices()
            .map_or_else(|| (0..points.len() as u32).collect(), |list| list.iter().map(|index| index as u32).collect());
        // The lines on a ball show it spin.
        let lines = matches!(collider.shape, ColliderShape::Sphere { .. }).then(|| textures.grid.clone());
        let uv_transform = Affine2::from_scale(Vec2::new(12.0, 6.0));
        let base = StandardMaterial { base_color: PLAIN, base_color_texture: lines, uv_transform, ..two_sided() };
        let material = materials.add(MatteMaterial { base, extension: SOLID_FINISH });
        let mesh = meshes.add(mesh);
        for copy in 0..session.scene.copies().len() {
            let surface =
                Likeness { points: points.clone(), triangles: indices.as_chunks().0.to_vec(), ..likeness(Some(copy)) };
            commands.spawn((surface, Mesh3d(mesh.clone()), MeshMaterial3d(material.clone())));
        }
    }
}

/// Ruled in squares of a power of ten of metres, or half of one.
pub fn floor(scene_size: f32, textures: &Textures) -> (Mesh, StandardMaterial) {
    let square = 0.5 * 10f32.powf(scene_size.log10().round());
    let span = (FLOOR_SPAN * scene_size / square / 2.0).round() * 2.0 * square;
    let material = StandardMaterial {
        base_color: Color::srgb(0.29, 0.305, 0.345),
        base_color_texture: Some(textures.grid.clone()),
        uv_transform: Affine2::from_scale(Vec2::splat(span / square)),
        perceptual_roughness: 1.0,
        reflectance: 0.0,
        ..default()
    };
    (Plane3d::default().mesh().size(span, span).subdivisions(16).build(), material)
}

/// The surface of a collider that deforms, as last drawn.
#[derive(Component)]
pub struct DrawnSurface(Surface);

/// Draws each collider that deforms between its last two shapes, as the cloth is.
pub fn reshape(
    mut commands: Commands,
    (session, clock, mut meshes): (Res<Session>, Res<Time<Fixed>>, ResMut<Assets<Mesh>>),
    mut colliders: Query<(Entity, &ClothCollider, &Deforming, Option<&mut DrawnSurface>)>,
    mut likenesses: Query<(&mut Likeness, &Mesh3d)>,
) {
    for (entity, collider, deforming, drawn) in &mut colliders {
        let Some(now) = collider.shape.mesh() else { continue };
        let Some(loaded) = session.scene.source_of(now) else { continue };
        let (earlier, back) = (deforming.earlier.as_ref().unwrap_or(now), 1.0 - clock.overstep_fraction().min(1.0));
        let points = Vec::from_iter(now.points().iter().zip(earlier.points()).map(|(now, then)| now.lerp(then, back)));
        let mut surface = match drawn {
            Some(drawn) if drawn.0.points == points => continue,
            Some(mut drawn) => std::mem::take(&mut drawn.0),
            None => Surface::new(&loaded.mesh.shape).unwrap_or_default(),
        };
        surface.points = points;
        let mut mesh = Some(loaded.shaded(&surface));
        for (mut likeness, handle) in likenesses.iter_mut().filter(|(likeness, _)| likeness.collider == entity) {
            likeness.points = surface.triangles.as_flattened().iter().map(|&at| surface.points[at as usize]).collect();
            // The copies share one mesh.
            _ = mesh.take().map(|mesh| meshes.insert(handle, mesh));
        }
        commands.entity(entity).try_insert(DrawnSurface(surface));
    }
}

pub fn place(
    mut commands: Commands,
    (session, clock): (Res<Session>, Res<Time<Fixed>>),
    colliders: Query<(&Transform, &EarlierPose), Without<Likeness>>,
    bodies: Query<&Bodies>,
    mut likenesses: Query<(Entity, &Likeness, &mut Transform, &MeshMaterial3d<MatteMaterial>)>,
    mut materials: ResMut<Assets<MatteMaterial>>,
) {
    for (entity, likeness, mut transform, material) in &mut likenesses {
        let Ok((&now, earlier)) = colliders.get(likeness.collider) else {
            commands.entity(entity).despawn();
            continue;
        };
        *transform = earlier.drawn(now, &clock);
        let body = bodies.get(likeness.collider).ok().zip(likeness.copy).and_then(|(bodies, copy)| bodies.get(copy));
        if let Some((&now, earlier)) = body.and_then(|&body| colliders.get(body).ok()) {
            *transform = earlier.drawn(now, &clock).with_scale(transform.scale);
        }
        transform.translation += likeness.copy.map_or(Vec3::ZERO, |copy| session.scene.copy_offset(copy));
        let colour = if session.selected_collider == Some(likeness.collider) { SELECTED } else { PLAIN };
        if !likeness.points.is_empty()
            && materials.get(material).is_some_and(|material| material.base.base_color != colour)
            && let Some(mut material) = materials.get_mut(material)
        {
            material.base.base_color = colour;
        }
    }
}
