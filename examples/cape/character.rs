//! A character from a glTF file.

use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;
use bevy::world_serialization::WorldInstanceReady;
use bevy_drape::prelude::*;

use crate::{Runner, cape, tailor};

#[derive(Resource, Clone)]
pub struct Character {
    pub path: String,
    pub node: String,
    pub clip: String,
}

impl Plugin for Character {
    fn build(&self, app: &mut App) {
        app.insert_resource(self.clone()).add_systems(Update, spawn.run_if(not(any_with_component::<Runner>)));
        app.add_observer(dress);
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
    commands.spawn((Runner::default(), WorldAssetRoot(scene.clone()), ClothWearer::capsules(), graph));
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
