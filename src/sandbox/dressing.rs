//! Gives each new cloth a mesh and a material for each of its submeshes.

use bevy::camera::visibility::NoFrustumCulling;
use bevy::math::Affine2;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;

use super::notices::{Notices, Tone, Topic};
use super::session::Session;
use super::textures::{CHECK_REPEAT, Pictures, Textures};
use crate::plugin::{ClothSubmesh, DrawnMesh, to_vec3};
use crate::scene::mesh::{Material, Transparency};
use crate::scene::submeshes::{Submesh, submeshes};
use crate::scene::{ClothEntry, Part};

/// For cloths whose file gives no colour, in turn.
const DYES: [Srgba; 4] = [
    Srgba::rgb(0.78, 0.27, 0.24),
    Srgba::rgb(0.18, 0.56, 0.62),
    Srgba::rgb(0.88, 0.64, 0.17),
    Srgba::rgb(0.48, 0.36, 0.77),
];

/// The material that a submesh wears when no overlay is colouring it.
#[derive(Component)]
pub struct OwnMaterial(pub Handle<StandardMaterial>);

pub fn dress_cloths(
    mut commands: Commands,
    (session, textures): (Res<Session>, Res<Textures>),
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    (mut images, mut pictures, mut notices): (ResMut<Assets<Image>>, Local<Pictures>, ResMut<Notices>),
    mut parts: Query<(Entity, &Part, &mut DrawnMesh, Option<&Children>)>,
    worn: Query<&OwnMaterial>,
) {
    let scene = &session.scene;
    pictures.keep_those_of(scene);
    for (entity, part, mut drawn, children) in &mut parts {
        let Some(entry) = scene.cloth_of(*part) else { continue };
        // The method may change while it runs.
        let by_method = scene.copy_colour(&session.solver(part.copy)).map(Srgba::from_u8_array_no_alpha);
        let mut worn = worn.iter_many(children.into_iter().flatten()).peekable();
        if worn.peek().is_some() {
            if let Some(dye) = by_method {
                worn.for_each(|own| redye(&own.0, dye, &mut materials));
            }
            continue;
        }
        drawn.offset = scene.copy_offset(part.copy);
        commands.entity(entity).insert(Visibility::default());
        // Without UVs, the check is projected along the mesh's thinnest direction.
        let thinnest = (entry.bounds.1 - entry.bounds.0).min_position();
        let project = |point: Vec3| [point.zy(), point.xz(), point.xy()][thinnest];
        for submesh in submeshes(entry, |vertex| project(at_rest(entry, vertex))) {
            let mut own = entry.looks.materials[submesh.material].clone();
            let complain = |cause| notices.post(Topic::Picture, Tone::Warning, "Warning", cause);
            let image = image_of(&own, &mut pictures, &mut images).map_err(complain).ok().flatten();
            (own.colour, own.picture) = (by_method.or(own.colour), own.picture.filter(|_| image.is_some()));
            let check_scale = || uv_size(entry, &submesh) / CHECK_REPEAT;
            let material = materials.add(StandardMaterial {
                base_color: own.base_colour(DYES[part.cloth % DYES.len()]).into(),
                uv_transform: if image.is_some() { Affine2::IDENTITY } else { Affine2::from_scale(check_scale()) },
                base_color_texture: Some(image.unwrap_or_else(|| textures.check.clone())),
                alpha_mode: match own.transparency {
                    Transparency::Opaque => AlphaMode::Opaque,
                    Transparency::Mask { cutoff, .. } => AlphaMode::Mask(cutoff),
                    Transparency::Blend { .. } => AlphaMode::Blend,
                },
                ..matte()
            });
            commands.spawn((
                ClothSubmesh::new(submesh.sources.iter().copied()),
                Mesh3d(meshes.add(mesh_of(entry, submesh))),
                MeshMaterial3d(material.clone()),
                OwnMaterial(material),
                NoFrustumCulling,
                ChildOf(entity),
            ));
        }
    }
}

/// Keeps the opacity, and touches the asset only if its colour changes.
fn redye(material: &Handle<StandardMaterial>, dye: Srgba, materials: &mut Assets<StandardMaterial>) {
    let Some(old) = materials.get(material).map(|material| material.base_color) else { return };
    let new = Color::from(dye.with_alpha(old.alpha()));
    if new != old
        && let Some(mut material) = materials.get_mut(material)
    {
        material.base_color = new;
    }
}

fn image_of(
    material: &Material,
    pictures: &mut Pictures,
    images: &mut Assets<Image>,
) -> Result<Option<Handle<Image>>, String> {
    let Some(mut picture) = material.picture.clone() else { return Ok(None) };
    // Mip levels mix threads with holes, so from afar lace would darken, and then fill in or vanish.
    if material.transparency != Transparency::Opaque {
        picture.sampler.mipmap_filter = None;
    }
    pictures.get(&picture, images)
}

/// Seen and lit from both sides.
pub fn matte() -> StandardMaterial {
    StandardMaterial { perceptual_roughness: 0.85, reflectance: 0.25, double_sided: true, cull_mode: None, ..default() }
}

fn at_rest(entry: &ClothEntry, source_vertex: u32) -> Vec3 {
    to_vec3(entry.mesh.shape.vertices()[source_vertex as usize])
}

fn mesh_of(entry: &ClothEntry, Submesh { sources, uvs, triangles, .. }: Submesh) -> Mesh {
    let positions: Vec<Vec3> = sources.iter().map(|&source| at_rest(entry, source)).collect();
    Mesh::new(PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; sources.len()])
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
        .with_inserted_indices(Indices::U32(triangles.into_flattened()))
}

/// What a unit of U and of V spans as a share of the cloth's size, averaged over the triangles by their area in UV space.
fn uv_size(entry: &ClothEntry, submesh: &Submesh) -> Vec2 {
    let (mut metres, mut uv_area) = (Vec2::ZERO, 0.0);
    for triangle in &submesh.triangles {
        let [a, b, c] = triangle.map(|vertex| at_rest(entry, submesh.sources[vertex as usize]));
        let [a_uv, b_uv, c_uv] = triangle.map(|vertex| submesh.uvs[vertex as usize]);
        let (first, second, first_uv, second_uv) = (b - a, c - a, b_uv - a_uv, c_uv - a_uv);
        metres += Vec2::new(
            (first * second_uv.y - second * first_uv.y).length(),
            (second * first_uv.x - first * second_uv.x).length(),
        );
        uv_area += first_uv.perp_dot(second_uv).abs();
    }
    Some(metres / uv_area / entry.model.area().sqrt()).filter(|size| size.is_finite()).unwrap_or(Vec2::ONE)
}
