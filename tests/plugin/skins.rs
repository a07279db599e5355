//! Skinned cloth, maximum distances and backstops.

use bevy::mesh::VertexAttributeValues;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use bevy_drape::prelude::*;

use crate::game::*;

const SIDE: u32 = 14;
const SHOULDERS: [Vec3; 2] = [Vec3::new(-0.3, 0.0, 0.0), Vec3::new(0.3, 0.0, 0.0)];

#[derive(Component)]
struct Shoulder(f32);

/// A cape skinned to two shoulders that shrug, on a root that is scaled and walks in a curve. Red is 1 at the hem.
fn skinned(app: &mut App, more: impl Bundle) -> (Entity, [Entity; 2]) {
    let rest = points(&cape(SIDE));
    let weights: Vec<[f32; 4]> =
        rest.iter().map(|point| [0.5 - point.x / 0.6, 0.5 + point.x / 0.6, 0.0, 0.0]).collect();
    let mesh = cape(SIDE)
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_JOINT_INDEX,
            VertexAttributeValues::Uint16x4(vec![[0, 1, 0, 0]; rest.len()]),
        )
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, weights)
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_COLOR,
            rest.iter().map(|point| [-point.y, 1.0 + 7.0 * point.y, 0.0, 1.0]).collect::<Vec<_>>(),
        );
    let (mesh, world) = (add(app, mesh), app.world_mut());
    let root = world.spawn((Transform::from_xyz(2.0, 1.0, 0.0).with_scale(Vec3::splat(1.5)), Name::new("root"))).id();
    let joints = SHOULDERS.map(|at| world.spawn((Transform::from_translation(at), Shoulder(at.x), ChildOf(root))).id());
    let binds = SHOULDERS.map(|at| Mat4::from_translation(-at)).to_vec();
    let skin = SkinnedMesh {
        inverse_bindposes: world.resource_mut::<Assets<SkinnedMeshInverseBindposes>>().add(binds),
        joints: joints.to_vec(),
    };
    // A skinned mesh's own transform counts for nothing.
    let cloth = world.spawn((mesh, skin, Cloth::default(), Transform::from_xyz(9.0, 9.0, 9.0))).insert(more).id();
    (cloth, joints)
}

fn walk(
    time: Res<Time>,
    mut root: Single<&mut Transform, With<Name>>,
    mut shoulders: Query<(&Shoulder, &mut Transform), Without<Name>>,
) {
    let time = time.elapsed_secs();
    root.translation.z = 1.5 * (1.0 - (2.5 * time).cos());
    root.rotation = Quat::from_rotation_y(0.8 * time * time.min(1.0));
    shoulders.iter_mut().for_each(|(Shoulder(x), mut joint)| joint.translation.z = 0.15 * x * (8.0 * time).sin());
}

/// What the GPU would have drawn.
fn skin_pose(app: &App, joints: [Entity; 2]) -> Vec<Vec3> {
    let by = |joint: usize, point: Vec3| {
        app.world().get::<GlobalTransform>(joints[joint]).unwrap().transform_point(point - SHOULDERS[joint])
    };
    points(&cape(SIDE)).into_iter().map(|point| by(0, point).lerp(by(1, point), 0.5 + point.x / 0.6)).collect()
}

#[test]
fn skinned_cloth_follows_its_skin_where_painted_and_swings_free_elsewhere() {
    let mut app = game();
    app.add_systems(Update, walk);
    let (cloth, joints) = skinned(&mut app, children![Pin::painted(Paint::Green)]);
    let (rest, mut strayed) = (points(&cape(SIDE)), 0.0f32);
    for _ in 0..200 {
        frame_of(&mut app, 1.0 / 144.0);
        let (now, pose) = (seen(&app, cloth), skin_pose(&app, joints));
        assert!((0..rest.len()).all(|vertex| rest[vertex].y < -0.01 || now[vertex].distance(pose[vertex]) < 1e-4));
        strayed = strayed.max(furthest(&now, &pose));
    }
    assert!(strayed > 0.5 && report(&app, cloth).mean_stretch < 0.01);
    assert!((app.world().get::<ClothBody>(cloth).unwrap().model().area() - 0.6 * 1.5 * 1.5).abs() < 1e-3);
    assert!(
        app.world().get::<SkinnedMesh>(cloth).is_none()
            && !mesh_of(&app, cloth).contains_attribute(Mesh::ATTRIBUTE_JOINT_INDEX)
    );

    app.world_mut().entity_mut(cloth).remove::<Cloth>();
    run(&mut app, 1);
    assert_eq!(app.world().get::<SkinnedMesh>(cloth).unwrap().joints, joints);
    assert!(mesh_of(&app, cloth).contains_attribute(Mesh::ATTRIBUTE_JOINT_INDEX));
}

#[test]
fn skinned_primitives_are_one_cloth_whatever_order_each_lists_its_joints_in() {
    let mut app = game();
    app.add_systems(Update, walk);
    let (upper, joints) = skinned(&mut app, ());
    let world = app.world_mut();
    world.entity_mut(upper).remove::<Cloth>();
    // The same again below it, with the two shoulders changed round.
    let mut mesh = mesh_of(&app, upper).clone().translated_by(Vec3::NEG_Y);
    let count = mesh.count_vertices();
    mesh.insert_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, VertexAttributeValues::Uint16x4(vec![[1, 0, 0, 0]; count]));
    let (mesh, world) = (add(&mut app, mesh), app.world_mut());
    let binds = [1, 0].map(|joint| Mat4::from_translation(-SHOULDERS[joint])).to_vec();
    let inverse_bindposes = world.resource_mut::<Assets<SkinnedMeshInverseBindposes>>().add(binds);
    let lower = world.spawn((mesh, SkinnedMesh { inverse_bindposes, joints: vec![joints[1], joints[0]] })).id();
    let cloth = world.spawn((Cloth::default(), Pin::side(Dir3::NEG_Y))).add_children(&[upper, lower]).id();
    run(&mut app, 40);
    assert_eq!(positions(&app, cloth).len(), 2 * count - SIDE as usize);
    let (rest, now, pose) = (points(&cape(SIDE)), seen(&app, lower), skin_pose(&app, joints));
    let hem = (0..count).filter(|&vertex| rest[vertex].y < -0.99);
    assert_eq!(hem.filter(|&vertex| now[vertex].distance(pose[vertex] - Vec3::Y * 1.5) < 1e-4).count(), SIDE as usize);
}

#[test]
fn each_vertex_keeps_within_its_maximum_distance() {
    for (distance, integrator) in
        [(0.05, Integrator::ImplicitEuler), (0.3, Integrator::ImplicitEuler), (0.3, Integrator::Bdf2)]
    {
        let mut app = game();
        app.add_systems(FixedUpdate, walk);
        let (cloth, joints) =
            skinned(&mut app, (MaxDistance::new(distance).scaled_by(Paint::Red), solver(integrator, None)));
        let (rest, mut excess, mut reached, mut stretch) = (points(&cape(SIDE)), 0.0f32, 0.0f32, 0.0f32);
        for _ in 0..200 {
            run(&mut app, 1);
            let (now, pose) = (positions(&app, cloth), skin_pose(&app, joints));
            excess = (0..rest.len())
                .map(|vertex| now[vertex].distance(pose[vertex]) + distance * rest[vertex].y)
                .fold(excess, f32::max);
            (reached, stretch) = (reached.max(furthest(&now, &pose)), stretch.max(report(&app, cloth).max_stretch));
        }
        println!("{distance} m by {integrator}: over by {:.1} mm, stretch {:.1}%", 1e3 * excess, 100.0 * stretch);
        assert!(excess < 1e-4 && reached > 0.9 * distance && stretch < 0.05);
    }
}

#[test]
fn a_backstop_holds_cloth_off_the_side_behind_it_alone() {
    for (wind, mirror) in [(4.0, 1.0), (-4.0, 1.0), (4.0, -1.0)] {
        let mut app = game();
        app.insert_resource(Wind::new(Vec3::Z * wind));
        let mesh = add(&mut app, cape(SIDE));
        let frame = Transform::from_scale(Vec3::new(mirror, 1.0, 1.0));
        let cloth =
            app.world_mut().spawn((mesh, Cloth::default(), frame, Pin::side(Dir3::Y), Backstop::new(0.03))).id();
        run(&mut app, 100);
        let depths = || seen(&app, cloth).into_iter().map(|point| point.z);
        if wind > 0.0 {
            let deepest = depths().fold(0.0, f32::max);
            assert!((deepest - 0.03).abs() < 2e-3, "{deepest}");
        } else {
            assert!(depths().fold(0.0, f32::min) < -0.5);
        }
        app.world_mut().entity_mut(cloth).remove::<Backstop>();
        run(&mut app, 100);
        assert!(seen(&app, cloth).iter().any(|point| point.z.abs() > 0.5));
    }
}

#[test]
fn a_collider_wins_over_a_maximum_distance() {
    let mut app = game();
    let mesh = add(&mut app, cape(SIDE));
    let cloth = app.world_mut().spawn((mesh, Cloth::default(), Pin::side(Dir3::Y), MaxDistance::new(0.05))).id();
    let ball = app.world_mut().spawn((ClothCollider::sphere(0.2), Transform::from_xyz(0.0, -0.7, 0.25))).id();
    for tick in 0..128 {
        let centre = Vec3::new(0.0, -0.7, (0.25 - 0.003 * tick as f32).max(0.08));
        app.world_mut().get_mut::<Transform>(ball).unwrap().translation = centre;
        run(&mut app, 1);
        assert!(positions(&app, cloth).iter().all(|point| point.distance(centre) > 0.197), "tick {tick}");
        assert!(report(&app, cloth).max_stretch < 0.15, "tick {tick}: {}", report(&app, cloth).max_stretch);
    }
    assert!(top_speed(&app, cloth) < 0.2, "{}", top_speed(&app, cloth));
}

#[test]
fn bad_skins_and_limits_give_one_error_each() {
    let mut app = game();
    assert!(errors_naming("Misfit").is_empty());
    let (short, _) = skinned(&mut app, Name::new("Misfit"));
    app.world_mut().get_mut::<SkinnedMesh>(short).unwrap().joints.pop();
    let limited =
        hang(&mut app, (Name::new("Misfit"), MaxDistance::new(f32::NAN), Backstop::new(0.0).with_radius(-1.0)));
    run(&mut app, 10);
    assert_eq!([short, limited].map(|cloth| outcome(&app, cloth)), [Outcome::Refused, Outcome::Converged]);
    assert_eq!(errors_naming("Misfit").len(), 3, "{:?}", errors_naming("Misfit"));
}
