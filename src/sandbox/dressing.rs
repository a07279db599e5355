//! Gives each new cloth its mesh and material.

use std::collections::HashMap;

use bevy::camera::visibility::NoFrustumCulling;
use bevy::math::Affine2;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;

use super::notices::{Notices, Tone, Topic};
use super::session::Session;
use super::textures::{CHECK_REPEAT, Pictures, Textures};
use crate::methods::describe;
use crate::plugin::{ClothSheet, DrawnMesh, to_vec3};
use crate::scene::{ClothEntry, Part};

/// For cloths whose file gives no colour, in turn.
const DYES: [Srgba; 4] = [
    Srgba::rgb(0.78, 0.27, 0.24),
    Srgba::rgb(0.18, 0.56, 0.62),
    Srgba::rgb(0.88, 0.64, 0.17),
    Srgba::rgb(0.48, 0.36, 0.77),
];

/// The material that a cloth wears when no overlay is colouring it.
#[derive(Component)]
pub struct OwnMaterial(pub Handle<StandardMaterial>);

pub fn dress_cloths(
    mut commands: Commands,
    (session, textures): (Res<Session>, Res<Textures>),
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    (mut images, mut pictures, mut notices): (ResMut<Assets<Image>>, Local<Pictures>, ResMut<Notices>),
    mut parts: Query<(Entity, &Part, &mut DrawnMesh, Option<&Children>)>,
    sheets: Query<&OwnMaterial>,
) {
    let scene = &session.scene;
    pictures.keep_those_of(scene);
    for (entity, part, mut drawn, children) in &mut parts {
        let worn = sheets.iter_many(children.into_iter().flatten()).next();
        let Some(entry) = scene.cloths.get(part.cloth) else { continue };
        // Side by side, a copy wears its method's colour, which may change while it runs.
        let by_method =
            (scene.variants.len() > 1).then(|| describe(session.solver(part.copy).settings.integrator).colour);
        let dye = by_method.map(Srgba::from_u8_array_no_alpha).or(entry.looks.dye);
        if let Some(OwnMaterial(worn)) = worn {
            if let Some(dye) = dye.filter(|&dye| materials.get(worn).is_some_and(|old| old.base_color != dye.into()))
                && let Some(mut material) = materials.get_mut(worn)
            {
                material.base_color = dye.into();
            }
            continue;
        }
        let picture = entry.looks.picture.as_ref().and_then(|picture| {
            let complain = |cause| notices.post(Topic::Picture, Tone::Warning, "Warning", cause);
            Some((pictures.get(picture, &mut images).map_err(complain).ok()??, picture.uv_transform))
        });
        let (mesh, particles, uv_size) = cloth_mesh(entry);
        let usual_dye = if picture.is_some() { Srgba::WHITE } else { DYES[part.cloth % DYES.len()] };
        let (texture, uv_transform) =
            picture.unwrap_or_else(|| (textures.check.clone(), Affine2::from_scale(uv_size / CHECK_REPEAT)));
        let material = materials.add(StandardMaterial {
            base_color: dye.unwrap_or(usual_dye).into(),
            base_color_texture: Some(texture),
            uv_transform,
            ..matte()
        });
        let mesh = meshes.add(mesh);
        let vertices = entry.model.surface.first_vertices();
        drawn.offset = scene.copy_offset(part.copy);
        commands.entity(entity).insert(Visibility::default()).with_child((
            Mesh3d(mesh),
            MeshMaterial3d(material.clone()),
            OwnMaterial(material),
            ClothSheet::new(particles.into_iter().map(|particle| vertices[particle as usize])),
            NoFrustumCulling,
        ));
    }
}

/// Seen and lit from both sides.
pub fn matte() -> StandardMaterial {
    StandardMaterial { perceptual_roughness: 0.85, reflectance: 0.25, double_sided: true, cull_mode: None, ..default() }
}

/// The mesh, the particle of each of its vertices, and what a unit of U and of V spans as a share of the cloth's size.
fn cloth_mesh(entry: &ClothEntry) -> (Mesh, Vec<u32>, Vec2) {
    let (source, model) = (&entry.mesh, &entry.model);
    let rest = |particle: u32| to_vec3(model.rest_positions()[particle as usize]);
    // Without UVs, the pattern is projected along the mesh's thinnest direction.
    let (low, high) = crate::sim::shape::bounds(model.rest_positions());
    let project = |point: Vec3| [point.zy(), point.xz(), point.xy()][(high - low).imin()];

    let (mut vertex_of, mut particles, mut uvs, mut indices) =
        (HashMap::new(), Vec::new(), Vec::<Vec2>::new(), Vec::new());
    for (&(face, corners), triangle) in model.surface.sources.iter().zip(model.triangles()) {
        for (corner, &particle) in corners.into_iter().zip(triangle) {
            let uv = source.shape.uv_faces[face as usize].map(|uvs| uvs.corners()[usize::from(corner)]);
            indices.push(*vertex_of.entry((particle, uv)).or_insert_with(|| {
                particles.push(particle);
                uvs.push(
                    uv.map(|uv| source.shape.uvs[uv as usize])
                        .map_or_else(|| project(rest(particle)), |[u, v]| Vec2::new(u, 1.0 - v)),
                );
                particles.len() as u32 - 1
            }));
        }
    }
    // Metres for a unit of U and of V, averaged over the triangles by their area in UV space.
    let (mut metres, mut uv_area) = (Vec2::ZERO, 0.0);
    for &[a, b, c] in indices.as_chunks().0 {
        let side =
            |to: u32| (rest(particles[to as usize]) - rest(particles[a as usize]), uvs[to as usize] - uvs[a as usize]);
        let ((first, first_uv), (second, second_uv)) = (side(b), side(c));
        metres += Vec2::new(
            (first * second_uv.y - second * first_uv.y).length(),
            (second * first_uv.x - first * second_uv.x).length(),
        );
        uv_area += first_uv.perp_dot(second_uv).abs();
    }
    let uv_size = Some(metres / uv_area / model.area().sqrt()).filter(|size| size.is_finite()).unwrap_or(Vec2::ONE);
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_POSITION,
            particles.iter().map(|&particle| rest(particle)).collect::<Vec<_>>(),
        )
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; particles.len()])
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
        .with_inserted_indices(Indices::U32(indices));
    (mesh, particles, uv_size)
}
