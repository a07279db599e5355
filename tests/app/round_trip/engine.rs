//! A bake, loaded and played by Bevy with no renderer.

use bevy::camera::visibility::NoFrustumCulling;
use bevy::mesh::morph::{MeshMorphWeights, MorphWeights};
use bevy::prelude::*;

use super::{assert_same, two_cloths};
use crate::folder::Folder;
use crate::materials::with_lace;

/// `None` if Bevy refuses the file.
fn load(folder: &Folder, name: &'static str) -> Option<(App, Handle<Gltf>)> {
    load_into(App::new(), folder, name)
}

pub fn load_into(mut app: App, folder: &Folder, name: &'static str) -> Option<(App, Handle<Gltf>)> {
    let assets = AssetPlugin { file_path: folder.path("").to_str().unwrap().into(), ..default() };
    app.add_plugins((MinimalPlugins, assets, TransformPlugin, bevy::mesh::MeshPlugin, ImagePlugin::default()));
    app.add_plugins((bevy::world_serialization::WorldSerializationPlugin, AnimationPlugin));
    app.add_plugins((bevy::gltf::GltfPlugin::default(), bevy::camera::CameraPlugin));
    app.finish();
    let file: Handle<Gltf> = app.world().resource::<AssetServer>().load(name);
    loop {
        app.update();
        let state = app.world().resource::<AssetServer>().recursive_dependency_load_state(&file);
        if state.is_loaded() || state.is_failed() {
            return state.is_loaded().then_some((app, file));
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}

/// Spawns a bake, and holds its animation at `time`.
fn play(app: &mut App, file: &Handle<Gltf>, time: f32) {
    let file = app.world().resource::<Assets<Gltf>>().get(file).unwrap();
    let (scene, (graph, clip)) = (file.scenes[0].clone(), AnimationGraph::from_clip(file.animations[0].clone()));
    let graph = app.world_mut().add_asset(graph);
    app.world_mut().spawn(WorldAssetRoot(scene));
    (0..3).for_each(|_| app.update());

    let world = app.world_mut();
    let (entity, mut player) = world.query::<(Entity, &mut AnimationPlayer)>().single_mut(world).unwrap();
    player.play(clip).pause().seek_to(time);
    world.entity_mut(entity).insert(AnimationGraphHandle(graph));
    (0..3).for_each(|_| app.update());
}

#[test]
fn bevy_plays_every_cloth_from_one_animation_player() {
    let folder = two_cloths();
    folder.drape("run two.toml --fps 20 --out a.glb --out a.pc2", 0);
    let (mut app, file) = load(&folder, "a.glb").unwrap();
    play(&mut app, &file, 0.35);

    let (world, ours) = (app.world_mut(), &folder.point_cache("a.pc2")[7]);
    let mut cloths = world.query::<(&Name, &MorphWeights)>();
    for (name, ours) in [("cloth_0", &ours[..9]), ("cloth_1", &ours[9..])] {
        let (_, weights) = cloths.iter(world).find(|(its, _)| its.as_str() == name).unwrap();
        let mesh = world.resource::<Assets<Mesh>>().get(weights.first_mesh().unwrap()).unwrap();
        let base = mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
        let targets = mesh.morph_targets().unwrap().chunks(base.len()).zip(weights.weights());
        let shown = (0..ours.len()).map(|vertex| {
            let moved: Vec3 = targets.clone().map(|(target, weight)| target[vertex].position * weight).sum();
            (Vec3::from(base[vertex]) + moved).to_array()
        });
        assert_same(&shown.collect::<Vec<_>>(), ours, name);
    }
}

#[test]
fn the_line_in_the_docs_keeps_a_cloth_visible_far_from_where_it_started() {
    let folder = with_lace();
    let scene = "gravity = [0, 0, 0]\nair.density = 0\n[[cloth]]\nmesh = 'lace.glb'\nvelocity = [20, 0, 0]\n";
    folder.write("flight.toml", scene).drape("run flight.toml --seconds 1 --out a.glb", 0);
    for follows_docs in [false, true] {
        let (mut app, file) = load(&folder, "a.glb").unwrap();
        if follows_docs {
            app.register_required_components::<MeshMorphWeights, NoFrustumCulling>();
        }
        app.world_mut().spawn((Camera3d::default(), Transform::from_xyz(20.0, 0.0, 3.0)));
        play(&mut app, &file, 1.0);
        let mut meshes = app.world_mut().query_filtered::<&ViewVisibility, With<Mesh3d>>();
        assert_eq!(Vec::from_iter(meshes.iter(app.world()).map(|visibility| visibility.get())), [follows_docs; 2]);
    }
}

#[test]
fn the_warning_starts_where_bevy_stops_loading() {
    let folder = Folder::new();
    assert_eq!(folder.drape("run scene.toml --seconds 1 --fps 255 --out most.glb", 0).err, "");
    let said = folder.drape("run scene.toml --seconds 1 --fps 256 --out more.glb", 0);
    assert!(said.err.contains("257 frames are more than the 256 that Bevy can load"), "{}", said.err);
    assert!(load(&folder, "most.glb").is_some() && load(&folder, "more.glb").is_none());
}
