//! The built-in figure runs in a game, dressed as the guide says.

use std::time::Duration;

use bevy::mesh::VertexAttributeValues::{Float32x4, Uint16x4};
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_drape::prelude::*;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::TriMesh;

use crate::folder::Folder;
use crate::round_trip::engine::load_into;

/// Returns the figure's root, and its nodes for the body and the dress.
fn runner(wearer: ClothWearer) -> (App, [Entity; 3]) {
    let (folder, mut app) = (Folder::new(), App::new());
    folder.write("figure.glb", include_bytes!("../../assets/figure.glb"));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60));
    app.add_plugins(ClothPlugin::new(PostUpdate));
    let (mut app, file) = load_into(app, &folder, "figure.glb").unwrap();
    let file = app.world().resource::<Assets<Gltf>>().get(&file).unwrap();
    let (scene, (graph, clip)) =
        (file.scenes[0].clone(), AnimationGraph::from_clip(file.named_animations["Run"].clone()));
    let graph = AnimationGraphHandle(app.world_mut().add_asset(graph));
    let root = app.world_mut().spawn((WorldAssetRoot(scene), wearer)).id();
    (0..3).for_each(|_| app.update());

    let world = app.world_mut();
    let [body, dress] = ["Body", "Dress"]
        .map(|name| world.query::<(Entity, &Name)>().iter(world).find(|(_, its)| its.as_str() == name).unwrap().0);
    world.entity_mut(dress).insert((Cloth::new(Fabric::COTTON), Pin::band(Dir3::Y, 0.3), ClothPull::new(2.0)));
    let (entity, mut player) = world.query::<(Entity, &mut AnimationPlayer)>().single_mut(world).unwrap();
    player.play(clip).repeat();
    world.entity_mut(entity).insert(graph);
    (app, [root, body, dress])
}

/// A node's mesh, where the renderer would put it.
fn drawn(world: &World, node: Entity) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let entity = world.get::<Children>(node).unwrap()[0];
    let mesh = world.resource::<Assets<Mesh>>().get(world.get::<Mesh3d>(entity).unwrap()).unwrap();
    let frame = |entity: Entity| world.get::<GlobalTransform>(entity).unwrap().to_matrix();
    let matrix = |vertex: usize| {
        let Some(skin) = world.get::<SkinnedMesh>(entity) else { return frame(entity) };
        let binds = world.resource::<Assets<SkinnedMeshInverseBindposes>>().get(&skin.inverse_bindposes).unwrap();
        let attributes = [Mesh::ATTRIBUTE_JOINT_INDEX, Mesh::ATTRIBUTE_JOINT_WEIGHT].map(|it| mesh.attribute(it));
        let [Some(Uint16x4(joints)), Some(Float32x4(weights))] = attributes else { panic!("no skin weights") };
        let terms = joints[vertex].map(usize::from).into_iter().zip(weights[vertex]);
        terms.map(|(joint, weight)| frame(skin.joints[joint]) * binds[joint] * weight).sum()
    };
    let points = mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap().iter().enumerate();
    let corners = Vec::from_iter(mesh.indices().unwrap().iter().map(|index| index as u32));
    let points = points.map(|(vertex, &point)| matrix(vertex).transform_point3(point.into()));
    (points.collect(), corners.as_chunks().0.to_vec())
}

#[test]
fn the_legs_of_a_runner_stay_under_a_dress_that_stays_down() {
    for wearer in [ClothWearer::capsules(), ClothWearer::mesh()] {
        let (mut app, [root, body, dress]) = runner(wearer);
        let (rest, faces) = drawn(app.world(), body);
        let is_leg = |corner: u32| rest[corner as usize].y < 0.85 && rest[corner as usize].x.abs() < 0.25;
        let legs = Vec::from_iter(faces.into_iter().filter(|face| face.iter().copied().all(is_leg)));
        let (rest, faces) = drawn(app.world(), dress);
        let hem = Vec::from_iter((0..rest.len()).filter(|&vertex| rest[vertex].y < 0.51));
        let (mut crossed, mut height, mut stretch) = (0, 0.0f32, 0.0f32);
        for frame in 0..180 {
            app.world_mut().get_mut::<Transform>(root).unwrap().translation.z += (frame as f32 / 30.0).min(1.0) / 15.0;
            app.update();
            if frame < 60 {
                continue;
            }
            let [(skin, _), (cloth, _)] = [body, dress].map(|node| drawn(app.world(), node));
            let skin = TriMesh::new(skin.iter().map(|point| point.to_array().into()).collect(), legs.clone()).unwrap();
            let edges = faces.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
            let mut edges = edges.map(|ends| ends.map(|end| cloth[end as usize]));
            let ray = |[from, to]: [Vec3; 2]| Ray::new(from.to_array().into(), (to - from).to_array().into());
            crossed += u32::from(edges.any(|ends| skin.intersects_local_ray(&ray(ends), 1.0)));
            height = height.max(hem.iter().map(|&vertex| cloth[vertex].y).sum::<f32>() / hem.len() as f32);
            stretch = stretch.max(app.world().get::<ClothReport>(dress).unwrap().max_stretch);
        }
        println!("{:?}: {crossed} of 120 frames crossed, hem up to {height} m, stretch {stretch}", wearer.fit);
        // The waist is 1.07 m up, and the hem 0.57 m below it.
        assert!(crossed <= 2 && height < 0.9 && stretch < 0.25);
    }
}
