//! Bodies that deform, poses, pulls and layers.

use std::f32::consts::TAU;

use bevy::mesh::VertexAttributeValues;
use bevy::mesh::morph::{MeshMorphWeights, MorphAttributes};
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use bevy_drape::prelude::*;

use crate::game::*;

const RADIUS: f32 = 0.07;

/// A leg of 0.8 m that hangs from the origin, with a joint at the hip and one at the knee.
fn leg(app: &mut App, wearer: ClothWearer) -> [Entity; 3] {
    let mesh = Capsule3d::new(RADIUS, 0.8).mesh().rings(7).build().translated_by(Vec3::NEG_Y * 0.4);
    let shares = points(&mesh).into_iter().map(|point| if point.y < -0.41 { 1.0 } else { 0.0 });
    let weights = Vec::from_iter(shares.map(|share| [1.0 - share, share, 0.0, 0.0]));
    let joints = VertexAttributeValues::Uint16x4(vec![[0, 1, 0, 0]; weights.len()]);
    let mesh = mesh.with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, joints);
    let (mesh, world) =
        (add(app, mesh.with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, weights)), app.world_mut());
    let root = world.spawn(wearer).id();
    let hip = world.spawn((Transform::default(), ChildOf(root))).id();
    let knee = world.spawn((Transform::from_xyz(0.0, -0.4, 0.0), ChildOf(hip))).id();
    let binds = vec![Mat4::IDENTITY, Mat4::from_translation(Vec3::Y * 0.4)];
    let inverse_bindposes = world.resource_mut::<Assets<SkinnedMeshInverseBindposes>>().add(binds);
    world.spawn((mesh, SkinnedMesh { inverse_bindposes, joints: vec![hip, knee] }, ChildOf(root)));
    [root, hip, knee]
}

/// An apron in front of the leg.
fn apron(app: &mut App, parent: Entity) -> Entity {
    let mesh = add(app, cape(21).translated_by(Vec3::new(0.0, 0.1, 0.13)));
    app.world_mut().spawn((mesh, Cloth::default(), Pin::side(Dir3::Y), ChildOf(parent))).id()
}

#[test]
fn a_kicking_leg_lifts_an_apron_and_never_shows_through_it() {
    for wearer in [ClothWearer::mesh(), ClothWearer::capsules()] {
        let mut app = game_with(ClothPlugin::new(PostUpdate));
        let [root, hip, knee] = leg(&mut app, wearer);
        let (cloth, mut reach) = (apron(&mut app, root), 0.0f32);
        for tick in 0..128 {
            let lift = 0.5 - 0.5 * (TAU * tick as f32 / 64.0).cos();
            for (joint, angle) in [(hip, -0.9 * lift), (knee, 0.5 * lift)] {
                app.world_mut().get_mut::<Transform>(joint).unwrap().rotation = Quat::from_rotation_x(angle);
            }
            app.update();
            for joint in [hip, knee] {
                let to_bone = app.world().get::<GlobalTransform>(joint).unwrap().affine().inverse();
                for point in seen(&app, cloth).into_iter().map(|point| to_bone.transform_point3(point)) {
                    let gap = point.distance(Vec3::Y * point.y.clamp(-0.35, -0.1)) - RADIUS;
                    assert!(gap > -0.003, "{:?}, tick {tick}: {gap}", wearer.fit);
                }
            }
            reach = seen(&app, cloth).iter().map(|point| point.z).fold(reach, f32::max);
            assert!(report(&app, cloth).max_stretch < 0.2);
        }
        assert!(reach > 0.45, "{:?}: {reach}", wearer.fit);
    }
}

#[test]
fn a_shin_that_starts_or_snaps_through_an_apron_comes_free_of_it() {
    for (wearer, snaps) in
        [ClothWearer::mesh(), ClothWearer::capsules()].into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let mut app = game_with(ClothPlugin::new(PostUpdate));
        let [root, _, knee] = leg(&mut app, wearer);
        let cloth = apron(&mut app, root);
        run(&mut app, if snaps { 10 } else { 0 });
        app.world_mut().get_mut::<Transform>(knee).unwrap().rotation = Quat::from_rotation_x(-1.3);
        frame_of(&mut app, 1.0 / 128.0);
        (0..120).for_each(|_| frame_of(&mut app, 1.0 / 60.0));
        // The shin is thicker than the apron's cells, so it cannot be through it and leave them clear and unstretched.
        let to_shin = app.world().get::<GlobalTransform>(knee).unwrap().affine().inverse();
        for point in seen(&app, cloth).into_iter().map(|point| to_shin.transform_point3(point)) {
            assert!(point.distance(Vec3::Y * point.y.clamp(-0.4, 0.0)) > RADIUS, "{:?}, {snaps}: {point}", wearer.fit);
        }
        assert!(outcome(&app, cloth) <= Outcome::Converged && report(&app, cloth).max_stretch < 0.05);
    }
}

#[test]
fn a_leg_that_jumps_does_not_pull_the_drawn_cloth_apart() {
    let mut app = game_with(ClothPlugin::new(PostUpdate));
    let [root, hip, _] = leg(&mut app, ClothWearer::capsules());
    let trunk = add(&mut app, Sphere::new(0.1).into());
    app.world_mut().spawn((trunk, Transform::from_xyz(0.0, 0.3, 0.0), ChildOf(root)));
    let cloth = apron(&mut app, root);
    run(&mut app, 10);
    app.world_mut().get_mut::<Transform>(hip).unwrap().rotation = Quat::from_rotation_x(-1.2);
    app.update();
    let (simulated, drawn) = (positions(&app, cloth), seen(&app, cloth));
    assert!(simulated.iter().any(|point| point.z > 0.2));
    assert!(simulated.iter().zip(drawn).all(|(simulated, drawn)| simulated.distance(drawn) < 0.005));
}

#[test]
fn a_wearer_in_no_layer_touches_nothing() {
    let mut app = game();
    let [root, hip, _] = leg(&mut app, ClothWearer::mesh());
    let cloth = apron(&mut app, root);
    app.world_mut().entity_mut(root).insert(ClothLayers::NONE);
    app.world_mut().get_mut::<Transform>(hip).unwrap().rotation = Quat::from_rotation_x(-0.5);
    run(&mut app, 20);
    assert!(positions(&app, cloth).iter().all(|point| (point.z - 0.13).abs() < 0.01));
}

#[test]
fn a_morph_target_and_a_deformed_collider_both_lift_what_lies_on_them() {
    let table = || Plane3d::default().mesh().size(3.0, 3.0).build().translated_by(Vec3::NEG_Y * 0.002);
    for is_morphed in [true, false] {
        let mut app = game();
        let rising = MorphAttributes::new(Vec3::Y, Vec3::ZERO, Vec3::ZERO);
        let (sheet, morphed) = (add(&mut app, square()), add(&mut app, table().with_morph_targets(vec![rising; 4])));
        let cloth = app.world_mut().spawn((sheet, Cloth::default())).id();
        let body = match is_morphed {
            true => app.world_mut().spawn((morphed, ClothWearer::mesh().with_margin(0.0))).id(),
            false => app.world_mut().spawn(ClothCollider::from_mesh(&table()).unwrap()).id(),
        };
        for height in (0..100).map(|tick| 0.01 * tick.min(50) as f32) {
            let mut body = app.world_mut().entity_mut(body);
            if let Some(mut collider) = body.get_mut::<ClothCollider>() {
                collider.deform(&points(&table().translated_by(Vec3::Y * height))).unwrap();
            }
            body.insert(MeshMorphWeights::Value { weights: vec![height] });
            app.update();
        }
        assert!(positions(&app, cloth).iter().all(|point| (point.y - 0.5).abs() < 0.002), "{is_morphed}");
    }
}

#[test]
fn a_pull_lets_any_fabric_sag_as_a_mass_on_a_spring_does() {
    for (fabric, frequency) in [(Fabric::SILK, 1.0), (Fabric::DENIM, 2.0), (Fabric::COTTON, 5.0)] {
        let mut app = game();
        let mesh = add(&mut app, square());
        let cloth = app.world_mut().spawn((mesh, Cloth::new(fabric), ClothPull::new(frequency))).id();
        run(&mut app, 640);
        let sag = 9.81 / (TAU * frequency).powi(2);
        assert!(positions(&app, cloth).iter().all(|point| (point.y / sag + 1.0).abs() < 0.03), "{frequency} Hz");
    }
}

#[test]
fn paint_scales_the_pull_and_limits_still_hold() {
    let mut app = game();
    let (rest, mesh) = (points(&square()), add(&mut app, square()));
    let pull = ClothPull::new(10.0).scaled_by(Paint::Values(rest.iter().map(|at| f32::from(at.z < 0.0)).collect()));
    let cloth = app.world_mut().spawn((mesh, Cloth::new(Fabric::SILK), pull, MaxDistance::new(0.1))).id();
    run(&mut app, 200);
    for (now, rest) in seen(&app, cloth).into_iter().zip(rest) {
        let strayed = now.distance(rest);
        assert!(strayed < 0.101 && (rest.z > -0.2 || strayed < 0.01) && (rest.z < 0.4 || strayed > 0.09), "{rest}");
    }
}

#[test]
fn pins_follow_a_pose_and_one_that_does_not_fit_is_named_once() {
    let (mut app, _) = (game(), errors_naming(""));
    let rest = points(&square());
    let cloth = hang(&mut app, (ClothPose(rest.clone()), Name::new("posed flag")));
    let is_pinned = |vertex: &usize| rest[*vertex].z < -0.49;
    for lift in (0..30).map(|tick| 0.01 * tick as f32) {
        let pose = Vec::from_iter(rest.iter().map(|at| at + Vec3::Y * lift * at.x));
        app.world_mut().entity_mut(cloth).insert(ClothPose(pose.clone()));
        app.update();
        assert!((0..81).filter(is_pinned).all(|vertex| positions(&app, cloth)[vertex].distance(pose[vertex]) < 1e-5));
    }
    app.world_mut().entity_mut(cloth).insert(ClothPose(vec![Vec3::ZERO]));
    run(&mut app, 5);
    assert!(errors_naming("posed flag").len() == 1 && outcome(&app, cloth) != Outcome::Refused);
}

#[test]
fn of_two_crossed_cloths_the_higher_layer_ends_farther_from_the_collider() {
    for layers in [[0, 1], [1, 0]] {
        let mut app = in_space(game());
        app.world_mut().spawn((ClothCollider::plane(), Transform::from_xyz(0.0, -0.2, 0.0)));
        let cloths = [0, 1].map(|index| {
            let (mesh, turn) = (add(&mut app, square()), Quat::from_rotation_y(0.3) * Quat::from_rotation_z(0.04));
            let mut cloth = Cloth::default().with_layer(layers[index]);
            cloth.self_collision = true;
            let place = Transform::from_rotation(Quat::IDENTITY.slerp(turn, index as f32))
                .with_translation(Vec3::X * 0.03 * index as f32);
            app.world_mut().spawn((mesh, cloth, ClothGroup(0), place)).id()
        });
        run(&mut app, 2);
        assert!(report(&app, cloths[0]).crossings > 0);
        run(&mut app, 200);
        let [first, second] = cloths.map(|cloth| positions(&app, cloth)[40].y);
        assert_eq!((report(&app, cloths[0]).crossings, first > second), (0, layers[0] > layers[1]));
    }
}
