//! A cape's mesh, for characters that bring none.

use bevy::mesh::VertexAttributeValues;
use bevy::prelude::*;

/// For a wearer of 1.8 m who stands at the origin and faces +Z. It curves round the shoulders and flares to the knee.
pub fn cut(meshes: &mut Assets<Mesh>, materials: &mut Assets<StandardMaterial>) -> impl Bundle + use<> {
    let mut mesh = Plane3d::new(Vec3::NEG_Z, Vec2::splat(0.5)).mesh().subdivisions(20).build();
    if let Some(VertexAttributeValues::Float32x3(points)) = mesh.attribute_mut(Mesh::ATTRIBUTE_POSITION) {
        for point in points {
            let (round, down) = (2.2 * point[0], 0.5 - point[1]);
            let shoulder = 1.0 - (-12.0 * down).exp();
            let (width, depth) = (0.17 + 0.15 * shoulder + 0.25 * down, 0.15 + 0.09 * shoulder + 0.15 * down);
            *point = [width * round.sin(), 1.53 - 1.05 * down, -0.02 - depth * round.cos()];
        }
    }
    let red = StandardMaterial {
        double_sided: true,
        cull_mode: None,
        perceptual_roughness: 0.9,
        ..Color::srgb(0.7, 0.1, 0.12).into()
    };
    (Mesh3d(meshes.add(mesh.with_computed_area_weighted_normals())), MeshMaterial3d(materials.add(red)))
}
