//! Meshes as games really have them.

use bevy::mesh::{Indices, PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;
use bevy_drape::prelude::*;

use crate::game::*;

fn tangents(mesh: &Mesh) -> Vec<Vec4> {
    let Some(VertexAttributeValues::Float32x4(tangents)) = mesh.attribute(Mesh::ATTRIBUTE_TANGENT) else { panic!() };
    tangents.iter().map(|&tangent| tangent.into()).collect()
}

#[test]
fn split_vertices_stay_together_and_keep_their_uvs_colours_and_order() {
    let mut app = game();
    let mut soup = square().with_duplicated_vertices();
    let start = points(&soup);
    soup.insert_attribute(Mesh::ATTRIBUTE_COLOR, (0..start.len()).map(|index| [index as f32; 4]).collect::<Vec<_>>());
    let meshes = [soup.clone(), square()].map(|mesh| add(&mut app, mesh));
    let [split, whole] = meshes.map(|mesh| hang(&mut app, mesh));
    frame_of(&mut app, 0.0);
    assert_eq!(seen(&app, split), start);
    (0..20).for_each(|_| frame_of(&mut app, 1.0 / 64.0));

    let (now, welded) = (seen(&app, split), seen(&app, whole));
    let indices = square().indices().unwrap().iter().collect::<Vec<_>>();
    assert!(furthest(&now, &indices.iter().map(|&index| welded[index]).collect::<Vec<_>>()) < 5e-3);
    assert!(furthest(&now, &start) > 0.2 && positions(&app, split).len() == 81);
    assert!((0..now.len()).all(|a| (0..a).all(|b| indices[a] != indices[b] || now[a] == now[b])));
    for attribute in [Mesh::ATTRIBUTE_UV_0, Mesh::ATTRIBUTE_COLOR] {
        assert_eq!(mesh_of(&app, split).attribute(attribute), soup.attribute(attribute));
    }
}

#[test]
fn the_primitives_of_a_node_are_one_cloth_and_get_their_meshes_back() {
    #[derive(Component)]
    struct Material;
    let mut app = game();
    let half = add(&mut app, square());
    let node = app.world_mut().spawn((Cloth::default(), Transform::from_scale(Vec3::splat(0.5)))).id();
    let [near, far] = [0.0, 1.0]
        .map(|z| app.world_mut().spawn((half.clone(), Material, Transform::from_xyz(0.0, 0.0, z), ChildOf(node))).id());
    let brooch_node = app.world_mut().spawn((Transform::default(), ChildOf(node))).id();
    let brooch = app.world_mut().spawn((half.clone(), ChildOf(brooch_node))).id();
    app.world_mut().spawn((Pin::side(Dir3::NEG_Z), ChildOf(node)));
    run(&mut app, 400);

    assert_eq!(positions(&app, node).len(), 2 * 81 - 9);
    assert!(furthest(&seen(&app, near)[72..], &seen(&app, far)[..9]) < 1e-6);
    assert!(seen(&app, far)[76].distance(Vec3::new(0.0, -1.0, -0.25)) < 0.1);
    assert!(app.world().get::<Material>(far).is_some() && *app.world().get::<Mesh3d>(brooch).unwrap() == half);

    app.world_mut().despawn(far);
    run(&mut app, 3);
    assert_eq!(positions(&app, node).len(), 81);
    app.world_mut().entity_mut(node).remove::<Cloth>();
    run(&mut app, 3);
    assert_eq!(*app.world().get::<Mesh3d>(near).unwrap(), half);
    assert_eq!(app.world().resource::<Assets<Mesh>>().len(), 1);
}

#[test]
fn strays_stay_put_and_collapsed_faces_weigh_nothing() {
    let mut app = game();
    app.world_mut().resource_mut::<Wind>().air_density = 0.0;
    let stray = Vec3::new(7.0, 8.0, 9.0);
    let corners = vec![Vec3::ZERO, stray, Vec3::X, Vec3::X + Vec3::Z, Vec3::Z, (Vec3::X + Vec3::Z) / 2.0];
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners)
        .with_inserted_indices(Indices::U16(vec![0, 3, 2, 0, 5, 3, 0, 4, 3]));
    let mesh = add(&mut app, mesh);
    let cloth = app.world_mut().spawn((mesh, Cloth::new(Fabric::DENIM))).id();
    run(&mut app, 32);

    assert_eq!(seen(&app, cloth)[1], stray);
    assert_eq!(app.world().get::<ClothBody>(cloth).unwrap().model().repairs().collapsed_triangles, 1);
    let mass = 2.0 * report(&app, cloth).kinetic as f32 / (9.81f32 * 0.5).powi(2);
    assert!((mass - Fabric::DENIM.density).abs() < 1e-4, "{mass}");
    assert!(drawn(&app, cloth, Mesh::ATTRIBUTE_NORMAL)[0].distance(Vec3::Y) < 1e-4);
}

#[test]
fn a_strip_is_cloth_too() {
    let mut app = game();
    let ribbon: Vec<Vec3> = (0..12).map(|index| Vec3::new((index % 2) as f32, 0.0, (index / 2) as f32) * 0.1).collect();
    let mesh = add(
        &mut app,
        Mesh::new(PrimitiveTopology::TriangleStrip, default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, ribbon),
    );
    let cloth = hang(&mut app, mesh);
    run(&mut app, 600);
    assert_eq!(app.world().get::<ClothBody>(cloth).unwrap().model().repairs().flipped_triangles, 0);
    assert!((seen(&app, cloth)[11].y + 0.5).abs() < 0.02);
}

#[test]
fn normals_and_tangents_follow_under_scaled_turned_and_mirrored_parents() {
    for scale in [Vec3::ONE, Vec3::new(2.0, 0.5, 1.2), Vec3::new(-1.0, 1.0, 1.5)] {
        let mut app = game();
        let frame = Transform::from_xyz(0.0, 10.0, 0.0).with_scale(scale).with_rotation(Quat::from_rotation_y(0.7));
        let parent = app.world_mut().spawn(frame).id();
        let sheet = Plane3d::default().mesh().subdivisions(23).build();
        let mesh =
            add(&mut app, sheet.with_inserted_attribute(Mesh::ATTRIBUTE_TANGENT, vec![[0.0, 0.0, 1.0, -1.0]; 625]));
        let cloth = hang(&mut app, (mesh, ChildOf(parent)));
        run(&mut app, 40);

        let (x, normals, along) = (
            drawn(&app, cloth, Mesh::ATTRIBUTE_POSITION),
            drawn(&app, cloth, Mesh::ATTRIBUTE_NORMAL),
            tangents(mesh_of(&app, cloth)),
        );
        let by_bevy = mesh_of(&app, cloth).clone().with_computed_area_weighted_normals();
        let by_bevy = by_bevy.attribute(Mesh::ATTRIBUTE_NORMAL).unwrap().as_float3().unwrap();
        assert!(normals.iter().any(|normal| normal.y < 0.7));
        for vertex in (50..575).filter(|vertex| (1..24).contains(&(vertex % 25))) {
            assert!(normals[vertex].dot(by_bevy[vertex].into()) > 0.99, "{scale}, vertex {vertex}");
            assert!(
                along[vertex].xyz().dot((x[vertex + 25] - x[vertex - 25]).normalize()) > 0.99
                    && along[vertex].w == -1.0
            );
        }
    }
}

#[test]
fn hard_edges_and_both_faces_keep_their_normals() {
    let mut two_sided = square();
    two_sided.merge(&square().rotated_by(Quat::from_rotation_x(std::f32::consts::PI))).unwrap();
    for mesh in [Cuboid::new(1.0, 0.5, 0.02).mesh().build(), two_sided] {
        let mut app = in_space(game());
        let handle = add(&mut app, mesh.clone());
        let cloth = app.world_mut().spawn((handle, Cloth::default())).id();
        run(&mut app, 1);
        let turn = Quat::from_euler(EulerRot::XYZ, 0.4, 2.0, -1.0);
        app.world_mut().get_mut::<Positions>(cloth).unwrap().iter_mut().for_each(|point| *point = turn * *point);
        run(&mut app, 2);
        let turned = mesh.rotated_by(turn);
        let expected: Vec<Vec3> =
            bytemuck::cast_slice(turned.attribute(Mesh::ATTRIBUTE_NORMAL).unwrap().as_float3().unwrap()).to_vec();
        assert!(furthest(&drawn(&app, cloth, Mesh::ATTRIBUTE_NORMAL), &expected) < 1e-3);
    }
}

#[cfg(feature = "sandbox")]
#[test]
fn bounds_follow_a_sheet_that_falls_into_view() {
    use bevy::camera::{primitives::Aabb, visibility::VisibilityPlugin};
    let mut app = game_with((ClothPlugin::default(), VisibilityPlugin));
    app.world_mut().resource_mut::<Wind>().air_density = 0.0;
    let mesh = add(&mut app, square());
    let cloth = app.world_mut().spawn((mesh, Cloth::default(), Transform::from_xyz(0.0, 10.0, 0.0))).id();
    run(&mut app, 90);
    let (bounds, fallen) = (app.world().get::<Aabb>(cloth).unwrap(), seen(&app, cloth)[40].y);
    assert!(fallen < 1.0 && (10.0 + bounds.center.y - fallen).abs() < 1e-3 && bounds.half_extents.y < 1e-3);
}

#[test]
fn cloths_on_one_handle_are_independent_and_despawning_leaks_nothing() {
    let mut app = game();
    let shared = add(&mut app, square());
    let count = |app: &mut App| {
        (app.world_mut().query::<()>().iter(app.world()).count(), app.world().resource::<Assets<Mesh>>().len())
    };
    let before = count(&mut app);
    let [left, right] = [Dir3::NEG_X, Dir3::X]
        .map(|side| app.world_mut().spawn((shared.clone(), Cloth::default(), children![Pin::side(side)])).id());
    run(&mut app, 30);
    assert!(seen(&app, left)[0].y == 0.0 && seen(&app, right)[0].y < -0.2);
    assert_eq!(points(app.world().resource::<Assets<Mesh>>().get(&shared).unwrap()), points(&square()));
    [left, right].into_iter().for_each(|cloth| _ = app.world_mut().despawn(cloth));
    run(&mut app, 3);
    assert_eq!(count(&mut app), before);
}

#[test]
fn an_empty_mesh_becomes_cloth_once_it_is_filled() {
    let mut app = game();
    let mesh = add(&mut app, Mesh::new(PrimitiveTopology::TriangleList, default()));
    let cloth = hang(&mut app, mesh.clone());
    run(&mut app, 3);
    app.world_mut().resource_mut::<Assets<Mesh>>().insert(&mesh, square()).unwrap();
    run(&mut app, 3);
    assert_eq!(outcome(&app, cloth), Outcome::Converged);
}

#[test]
fn a_seam_whose_twins_differ_by_rounding_holds_far_from_the_origin() {
    let mut app = game();
    // At 100 m, f32 has steps of 2⁻¹⁷ m, and these twins lie on either side of half a step.
    let [left, right] = [-2e-7, 2e-7].map(|error| 0.5f32.powi(18) + error);
    let corners = [[-1.0, 0.0], [left, 0.0], [left, 1.0], [right, 1.0], [right, 0.0], [1.0, 0.0]];
    let mesh = Mesh::new(bevy::mesh::PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners.map(|[x, y]| [x, y, 0.0]).to_vec());
    let mesh = add(&mut app, mesh);
    let cloth = app.world_mut().spawn((mesh, Cloth::default(), Transform::from_xyz(100.0, 0.0, 0.0))).id();
    run(&mut app, 1);
    assert_eq!(positions(&app, cloth).len(), 4);
}
