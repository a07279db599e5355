//! A character from a glTF file, with a capsule fitted to each of its larger bones.

use bevy::math::bounding::{Aabb3d, BoundingVolume};
use bevy::mesh::VertexAttributeValues;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;
use bevy::world_serialization::WorldInstanceReady;
use bevy_drape::prelude::*;

use crate::{Runner, cape, tailor};

/// Fingers and the like, which are thinner than this, get no capsule, m.
const LEAST_RADIUS: f32 = 0.035;

#[derive(Resource, Clone)]
pub struct Character {
    pub path: String,
    pub node: String,
    pub clip: String,
}

impl Plugin for Character {
    fn build(&self, app: &mut App) {
        app.insert_resource(self.clone()).add_systems(Update, spawn.run_if(not(any_with_component::<Runner>)));
        app.add_observer(dress).add_observer(pad_bones);
    }
}

fn give_up(commands: &mut Commands, cause: String) {
    error!("{cause}");
    commands.write_message(AppExit::error());
}

fn spawn(
    mut commands: Commands,
    (character, server, files): (Res<Character>, Res<AssetServer>, Res<Assets<Gltf>>),
    mut graphs: ResMut<Assets<AnimationGraph>>,
    mut handle: Local<Option<Handle<Gltf>>>,
) {
    let handle = handle.get_or_insert_with(|| server.load(std::path::absolute(&character.path).unwrap_or_default()));
    if server.load_state(&*handle).is_failed() {
        return give_up(&mut commands, format!("{} cannot be loaded", character.path));
    }
    let Some(file) = files.get(&*handle) else { return };
    let (Some(scene), Some(clip)) = (file.scenes.first(), file.named_animations.get(&*character.clip)) else {
        let clips: Vec<_> = file.named_animations.keys().collect();
        return give_up(&mut commands, format!("there is no clip {:?} among {clips:?}", character.clip));
    };
    let graph = AnimationGraphHandle(graphs.add(AnimationGraph::from_clip(clip.clone()).0));
    commands.spawn((Runner::default(), WorldAssetRoot(scene.clone()), graph));
}

fn dress(
    ready: On<WorldInstanceReady>,
    mut commands: Commands,
    (character, graph, transforms): (Res<Character>, Single<&AnimationGraphHandle, With<Runner>>, TransformHelper),
    mut players: Query<(Entity, &mut AnimationPlayer)>,
    nodes: Query<(Entity, &Name, Option<&Children>), Without<Mesh3d>>,
    (mut meshes, mut materials, drawn): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>, Query<&Mesh3d>),
) -> Result {
    for (entity, mut player) in &mut players {
        // The graph's root is node 0, and its one clip node 1.
        player.play(1.into()).repeat();
        commands.entity(entity).insert(graph.clone());
    }
    match nodes.iter().find(|(_, name, _)| name.as_str() == character.node) {
        Some((node, _, Some(children))) if children.iter().any(|child| drawn.contains(child)) => {
            commands.entity(node).insert(cape());
        }
        Some((joint, ..)) => {
            let [root, frame] = [ready.entity, joint].map(|entity| transforms.compute_global_transform(entity));
            commands.spawn((
                tailor::cut(&mut meshes, &mut materials),
                cape(),
                root?.reparented_to(&frame?),
                ChildOf(joint),
            ));
        }
        None => {
            let names: Vec<_> = nodes.iter().map(|(_, name, _)| name.as_str()).collect();
            give_up(&mut commands, format!("there is no node {:?} among {names:?}", character.node));
        }
    }
    Ok(())
}

/// Fits each capsule to the box round the vertices that follow its joint most.
fn pad_bones(
    _: On<WorldInstanceReady>,
    mut commands: Commands,
    skins: Query<(&Mesh3d, &SkinnedMesh, &ChildOf)>,
    (names, character): (Query<&Name>, Res<Character>),
    (meshes, bind_poses): (Res<Assets<Mesh>>, Res<Assets<SkinnedMeshInverseBindposes>>),
) {
    let mut flesh: HashMap<Entity, Vec<Vec3>> = HashMap::new();
    let is_cape = |node: &ChildOf| names.get(node.parent()).is_ok_and(|name| name.as_str() == character.node);
    for (mesh, skin, _) in skins.iter().filter(|(.., node)| !is_cape(node)) {
        if let (Some(mesh), Some(binds)) = (meshes.get(mesh), bind_poses.get(&skin.inverse_bindposes))
            && let Some(VertexAttributeValues::Float32x3(points)) = mesh.attribute(Mesh::ATTRIBUTE_POSITION)
            && let Some(VertexAttributeValues::Uint16x4(joints)) = mesh.attribute(Mesh::ATTRIBUTE_JOINT_INDEX)
            && let Some(VertexAttributeValues::Float32x4(weights)) = mesh.attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT)
        {
            for ((&point, joints), &weights) in points.iter().zip(joints).zip(weights) {
                let joint = usize::from(joints[Vec4::from(weights).max_position()]);
                flesh.entry(skin.joints[joint]).or_default().push(binds[joint].transform_point3(point.into()));
            }
        }
    }
    for (joint, points) in flesh {
        let bounds = Aabb3d::from_point_cloud(Isometry3d::IDENTITY, points.into_iter());
        let (centre, half) = (Vec3::from(bounds.center()), Vec3::from(bounds.half_size()));
        let radius = half.element_sum() - half.max_element() - half.min_element();
        let reach = Vec3::AXES[half.max_position()] * (half.max_element() - radius);
        if radius > LEAST_RADIUS {
            commands.spawn((ClothCollider::limb(centre - reach, centre + reach, radius), ChildOf(joint)));
        }
    }
}
