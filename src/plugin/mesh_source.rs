//! Builds a cloth from its entity's mesh, and gives the mesh back when it stops being cloth.

use std::sync::Arc;

use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;

use super::islands::SoundFabric;
use super::pin::BuiltAt;
use super::{Cloth, ClothBody, ClothReport, DrawnMesh, Membership, Simulation, label, to_vector};
use crate::sim::{Model, Outcome, Shape, StepReport};

/// The mesh that the entity had before it drew its own copy.
#[derive(Component)]
pub struct Original(Handle<Mesh>);

/// This mesh cannot be cloth, and that has been reported.
#[derive(Component)]
pub struct Refused(AssetId<Mesh>);

type Unbuilt = (With<Cloth>, Without<ClothBody>);

pub fn build_bodies(
    mut commands: Commands,
    cloths: Query<(Entity, &Mesh3d, Option<&Refused>), Unbuilt>,
    names: Query<&Name>,
    meshes: Option<ResMut<Assets<Mesh>>>,
    transforms: TransformHelper,
) {
    let Some(mut meshes) = meshes else { return };
    for (entity, source, refused) in &cloths {
        let Some(mesh) = meshes.get(source).filter(|_| refused.is_none_or(|refused| refused.0 != source.id())) else {
            continue;
        };
        let placement = transforms.compute_global_transform(entity).unwrap_or_default();
        match build(mesh, &placement) {
            Ok((model, indices)) => {
                let mut copy = mesh.clone();
                copy.asset_usage = default();
                let copy = meshes.add(copy);
                let mut drawn = DrawnMesh::new(copy.id(), model.particle_of().to_vec());
                drawn.face_like(&model, indices.as_chunks().0, placement.affine().matrix3.determinant() < 0.0);
                let own = (Mesh3d(copy), Original(source.0.clone()), BuiltAt(placement), drawn);
                commands.entity(entity).try_insert((ClothBody::bundle(Arc::new(model), Vec3::ZERO), own));
            }
            Err(cause) => {
                error!("{} cannot be cloth: {cause}", label(entity, names.get(entity).ok()));
                commands.entity(entity).try_insert((
                    Refused(source.id()),
                    ClothReport(StepReport { outcome: Outcome::Refused, ..default() }),
                ));
            }
        }
    }
}

/// The model, and the mesh's own triangles.
fn build(mesh: &Mesh, placement: &GlobalTransform) -> Result<(Model, Vec<u32>), String> {
    if mesh.primitive_topology() != PrimitiveTopology::TriangleList {
        return Err(format!("its mesh is a {:?}, not a triangle list", mesh.primitive_topology()));
    }
    let no_data = |_| "its mesh has no data in the main world; include `RenderAssetUsages::MAIN_WORLD`";
    let local = mesh.try_attribute_option(Mesh::ATTRIBUTE_POSITION).map_err(no_data)?;
    let local = local.and_then(|values| values.as_float3()).ok_or("its mesh has no positions")?;
    let indices: Vec<u32> = match mesh.try_indices_option().map_err(no_data)? {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..local.len() as u32).collect(),
    };
    let vertices = local.iter().map(|&vertex| to_vector(placement.transform_point(vertex.into())));
    let model =
        Model::new(&Shape::new(vertices.collect(), indices.chunks_exact(3))).map_err(|error| error.to_string())?;
    Ok((model, indices))
}

/// Everything that building a cloth adds.
type Built = (Original, Refused, BuiltAt, DrawnMesh, ClothBody, SoundFabric, Simulation, Membership);

/// A cloth that is given another mesh is built again from that.
pub fn follow_replaced_meshes(mut commands: Commands, cloths: Query<(Entity, &Mesh3d, &DrawnMesh), With<Original>>) {
    for (entity, ..) in cloths.iter().filter(|(_, mesh, drawn)| mesh.id() != drawn.mesh) {
        commands.entity(entity).try_remove::<Built>();
    }
}

pub fn give_mesh_back(
    removed: On<Remove, Cloth>,
    mut commands: Commands,
    cloths: Query<(&Original, &Mesh3d, &DrawnMesh)>,
) {
    let mut entity = commands.entity(removed.entity);
    if let Some((original, ..)) = cloths.get(removed.entity).ok().filter(|(_, mesh, drawn)| mesh.id() == drawn.mesh) {
        entity.try_insert(Mesh3d(original.0.clone()));
    }
    entity.try_remove::<Built>();
}
