//! The built-in figure in its dress, against each kind of body.

use std::path::Path;
use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_drape::prelude::*;

use crate::game::time_updates;
use crate::scenes::Timing;
use crate::table::Table;

/// The figure at `speed`, playing `clip`.
fn time_figure(wearer: Option<ClothWearer>, clip: &str, speed: f32) -> Timing {
    let mut app = App::new();
    let assets = AssetPlugin { file_path: concat!(env!("CARGO_MANIFEST_DIR"), "/assets").into(), ..default() };
    app.add_plugins((MinimalPlugins, assets, TransformPlugin, bevy::mesh::MeshPlugin, ImagePlugin::default()));
    app.add_plugins((bevy::world_serialization::WorldSerializationPlugin, AnimationPlugin));
    app.add_plugins((bevy::gltf::GltfPlugin::default(), bevy::camera::CameraPlugin, ClothPlugin::new(PostUpdate)));
    app.add_systems(Update, move |time: Res<Time>, mut root: Single<&mut Transform, With<WorldAssetRoot>>| {
        root.translation.z += speed * time.delta_secs();
    });
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60)).finish();
    let file: Handle<Gltf> = app.world().resource::<AssetServer>().load("figure.glb");
    while !app.world().resource::<AssetServer>().is_loaded_with_dependencies(&file) {
        app.update();
    }
    let file = app.world().resource::<Assets<Gltf>>().get(&file).expect("it has loaded");
    let (scene, (graph, clip)) =
        (file.scenes[0].clone(), AnimationGraph::from_clip(file.named_animations[clip].clone()));
    let graph = AnimationGraphHandle(app.world_mut().add_asset(graph));
    let mut root = app.world_mut().spawn(WorldAssetRoot(scene));
    if let Some(wearer) = wearer {
        root.insert(wearer);
    }
    (0..3).for_each(|_| app.update());

    let world = app.world_mut();
    let mut nodes = world.query::<(Entity, &Name)>();
    let (dress, _) = nodes.iter(world).find(|(_, name)| name.as_str() == "Dress").expect("the figure has a dress");
    world.entity_mut(dress).insert((Cloth::new(Fabric::COTTON), Pin::band(Dir3::Y, 0.3), ClothPull::new(2.0)));
    let mut players = world.query::<(Entity, &mut AnimationPlayer)>();
    let (entity, mut player) = players.single_mut(world).expect("the figure has one player");
    player.play(clip).repeat();
    world.entity_mut(entity).insert(graph);
    (0..60).for_each(|_| app.update());
    time_updates(&mut app).0
}

pub fn bodies(_: &Path) -> Table {
    let mut table = Table::new(&["Clip", "No body", "Capsules", "Of no body", "Mesh", "Of no body"]);
    for (clip, speed) in [("Dance", 0.0), ("Run", 4.0)] {
        let [bare, capsules, mesh] =
            [None, Some(ClothWearer::capsules()), Some(ClothWearer::mesh())].map(|it| time_figure(it, clip, speed));
        let ratio = |timing: Timing| format!("{:.1}×", timing.seconds / bare.seconds);
        table.add([
            clip.into(),
            bare.to_string(),
            capsules.to_string(),
            ratio(capsules),
            mesh.to_string(),
            ratio(mesh),
        ]);
    }
    table
}
