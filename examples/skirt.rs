//! A dress on an animated character. Space changes the clip, F the kind of body, and D shows what the solver sees.

use bevy::prelude::*;
use bevy::world_serialization::WorldInstanceReady;
use bevy_drape::prelude::*;

const FIGURE: &str = "figure.glb";

/// The character's animations, with the one that is playing first.
#[derive(Resource)]
struct Clips(AnimationGraphHandle, Vec<AnimationNodeIndex>);

fn main() -> AppExit {
    // After the animation, the cloth meets the limbs just where they are drawn.
    let cloth = (ClothPlugin::new(PostUpdate), ClothDebugPlugin);
    let mut app = App::new();
    app.add_plugins((DefaultPlugins, cloth)).add_systems(Startup, (spawn, set_stage));
    app.add_observer(dress).add_systems(Update, keys).run()
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>, mut graphs: ResMut<Assets<AnimationGraph>>) {
    commands.spawn((WorldAssetRoot(assets.load(GltfAssetLabel::Scene(0).from_asset(FIGURE))), ClothWearer::capsules()));
    let clips = [0, 1].map(|clip| assets.load(GltfAssetLabel::Animation(clip).from_asset(FIGURE)));
    let (graph, clips) = AnimationGraph::from_clips(clips);
    commands.insert_resource(Clips(AnimationGraphHandle(graphs.add(graph)), clips));
}

fn dress(
    _: On<WorldInstanceReady>,
    mut commands: Commands,
    (nodes, clips): (Query<(Entity, &Name)>, Res<Clips>),
    mut players: Query<(Entity, &mut AnimationPlayer)>,
) {
    for (node, _) in nodes.iter().filter(|(_, name)| name.as_str() == "Dress") {
        commands.entity(node).insert((Cloth::new(Fabric::COTTON), Pin::band(Dir3::Y, 0.3), ClothPull::new(2.0)));
    }
    for (entity, mut player) in &mut players {
        let mut transitions = AnimationTransitions::new();
        transitions.play(&mut player, clips.1[0], default()).repeat();
        commands.entity(entity).insert((clips.0.clone(), transitions));
    }
}

fn set_stage(
    mut commands: Commands,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    mut gizmos: ResMut<GizmoConfigStore>,
) {
    gizmos.config_mut::<ClothGizmos>().0.enabled = false;
    let floor = Mesh3d(meshes.add(Plane3d::default().mesh().size(20.0, 20.0)));
    commands.spawn((floor, MeshMaterial3d(materials.add(Color::srgb(0.3, 0.28, 0.27)))));
    let sun = DirectionalLight { shadow_maps_enabled: true, illuminance: 6000.0, ..default() };
    commands.spawn((sun, Transform::from_xyz(1.0, 2.5, 2.0).looking_at(Vec3::ZERO, Vec3::Y)));
    let view = Transform::from_xyz(1.5, 1.4, 2.2).looking_at(Vec3::Y * 0.85, Vec3::Y);
    commands.spawn((Camera3d::default(), AmbientLight { brightness: 600.0, ..default() }, view));
}

fn keys(
    (keys, mut clips, mut gizmos): (Res<ButtonInput<KeyCode>>, ResMut<Clips>, ResMut<GizmoConfigStore>),
    mut wearer: Single<&mut ClothWearer>,
    mut players: Query<(&mut AnimationPlayer, &mut AnimationTransitions)>,
) {
    if keys.just_pressed(KeyCode::Space) {
        clips.1.rotate_left(1);
        for (mut player, mut transitions) in &mut players {
            transitions.play(&mut player, clips.1[0], std::time::Duration::from_millis(400)).repeat();
        }
    }
    if keys.just_pressed(KeyCode::KeyF) {
        wearer.fit = if wearer.fit == ClothFit::Mesh { ClothFit::Capsules } else { ClothFit::Mesh };
    }
    if keys.just_pressed(KeyCode::KeyD) {
        gizmos.config_mut::<ClothGizmos>().0.enabled ^= true;
    }
}
