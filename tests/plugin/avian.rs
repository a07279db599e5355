//! avian's colliders.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_drape::prelude::*;

use crate::game::*;

/// The height at which the middle of a small sheet, dropped from 1.2 m, is after a second.
fn resting_height(solid: impl Bundle) -> f32 {
    let mut app = game_with((ClothPlugin::default(), PhysicsPlugins::default()));
    app.world_mut().spawn((RigidBody::Static, solid));
    let (mesh, frame) = (add(&mut app, square()), Transform::from_xyz(0.0, 1.2, 0.0).with_scale(Vec3::splat(0.3)));
    let cloth = app.world_mut().spawn((mesh, Cloth::new(Fabric::DENIM), frame, ClothLayers::new(1, !0b10))).id();
    run(&mut app, 64);
    positions(&app, cloth)[40].y - Fabric::DENIM.thickness
}

#[test]
fn cloth_rests_on_top_of_every_kind_of_shape() {
    let lying = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    let tray = Collider::trimesh(
        vec![Vec3::new(-2.0, 0.5, -2.0), Vec3::new(2.0, 0.5, -2.0), Vec3::new(0.0, 0.5, 3.0)],
        vec![[0, 1, 2]],
    );
    let cases = [
        (Collider::sphere(0.5), Transform::from_scale(Vec3::splat(2.0)), 1.0),
        (Collider::cuboid(1.0, 0.4, 1.0), Transform::from_scale(Vec3::new(1.0, 3.0, 1.0)), 0.6),
        (
            Collider::capsule_endpoints(0.4, Vec3::new(-1.0, 0.3, 0.0), Vec3::new(1.0, 0.3, 0.0)),
            Transform::IDENTITY,
            0.7,
        ),
        (Collider::half_space(Vec3::X), Transform::from_xyz(0.0, 0.2, 0.0).with_rotation(lying), 0.2),
        (Collider::cylinder(0.5, 1.0), Transform::IDENTITY, 0.5),
        (
            Collider::compound(vec![
                (Vec3::X * 9.0, lying, Collider::sphere(0.1)),
                (Vec3::Y * 0.3, lying, Collider::cuboid(0.2, 1.0, 1.0)),
            ]),
            Transform::IDENTITY,
            0.4,
        ),
        (tray, Transform::IDENTITY, 0.5),
    ];
    for (index, (collider, frame, top)) in cases.into_iter().enumerate() {
        let height = resting_height((collider, frame));
        assert!((height - top).abs() < 3e-3, "shape {index}: {height}");
    }
}

#[test]
fn cloth_passes_through_sensors_and_what_is_disabled_or_in_other_layers() {
    let floor = || (Collider::half_space(Vec3::Y), Transform::from_xyz(0.0, 1.0, 0.0));
    assert!(resting_height((floor(), Sensor)) < 0.0);
    assert!(resting_height((floor(), ColliderDisabled)) < 0.0);
    assert!(resting_height((floor(), CollisionLayers::new(0b10, LayerMask::ALL))) < 0.0);
    assert!(resting_height((floor(), ClothLayers::NONE)) < 0.0);
}

#[test]
fn a_moving_body_pushes_cloth_in_the_same_tick() {
    let mut app = game_with((ClothPlugin::default(), PhysicsPlugins::default()));
    let mesh = add(&mut app, cape(16));
    let cloth = app.world_mut().spawn((mesh, Cloth::default(), Pin::side(Dir3::Y))).id();
    let body = (
        RigidBody::Kinematic,
        Collider::sphere(0.2),
        LinearVelocity(Vec3::Z * 2.0),
        Transform::from_xyz(0.0, -0.6, -0.5),
    );
    let ball = app.world_mut().spawn(body).id();
    for _ in 0..24 {
        run(&mut app, 1);
        let centre = app.world().get::<Position>(ball).unwrap().0;
        assert!(positions(&app, cloth).iter().all(|point| point.distance(centre) > 0.2));
    }
    assert!(positions(&app, cloth).iter().any(|point| point.z > 0.4));
}

#[test]
fn a_collider_made_from_a_cloths_own_mesh_does_not_hold_it_up() {
    let mut app = game_with((ClothPlugin::default(), PhysicsPlugins::default()));
    let part = (add(&mut app, square()), Collider::cuboid(1.0, 0.001, 1.0));
    let cloth = app.world_mut().spawn((Cloth::default(), RigidBody::Static, children![part])).id();
    run(&mut app, 64);
    assert!(positions(&app, cloth).iter().all(|point| point.y < -0.5));
}

#[test]
fn a_fast_body_from_far_away_is_met_in_time() {
    let mut app = game_with((ClothPlugin::default(), PhysicsPlugins::default()));
    let mesh = add(&mut app, cape(16));
    let cloth = app.world_mut().spawn((mesh, Cloth::default(), Pin::side(Dir3::Y))).id();
    let ball = (RigidBody::Kinematic, Collider::sphere(0.2), LinearVelocity(Vec3::Z * 20.0), TransformInterpolation);
    app.world_mut().spawn((ball, Transform::from_xyz(0.0, -0.8, -10.0)));
    run(&mut app, 36);
    assert!(positions(&app, cloth).iter().any(|point| point.z > 0.4));
}

/// A name that two preludes share is an error only where it is used.
#[expect(dead_code)]
type NamesThatCouldClash = (
    (Backstop, ColliderShape, Fabric, Grab, Integrator, MaxDistance, Outcome, Paint),
    (Pin, Positions, Preconditioner, SolverSettings, Velocities, Wind, Substeps),
);

#[test]
fn cloth_settles_on_a_scaled_collider_that_avian_has_not_stepped_yet() {
    let mut app = game_with((ClothPlugin::default(), PhysicsPlugins::default()));
    let floor = Transform::from_scale(Vec3::new(200.0, 1.0, 200.0));
    app.world_mut().spawn((RigidBody::Static, Collider::cuboid(1.0, 1.0, 1.0), floor));
    let (mesh, above) = (add(&mut app, square()), Transform::from_xyz(80.0, 0.6, 0.0));
    let cloth = app.world_mut().spawn((mesh, Cloth::default().with_settling(1.0), above)).id();
    frame_of(&mut app, 0.0);
    assert!((positions(&app, cloth)[40].y - 0.502).abs() < 3e-3, "{}", positions(&app, cloth)[40]);
}

#[test]
fn cloth_inside_a_closed_trimesh_lands_on_its_floor() {
    let walls = Collider::cuboid(3.0, 2.0, 3.0).trimesh_builder().build().unwrap();
    let room = Collider::trimesh(walls.vertices, walls.indices);
    let height = resting_height((room, Transform::from_xyz(0.0, 1.5, 0.0)));
    assert!((height - 0.5).abs() < 3e-3, "{height}");
}

#[test]
fn a_heightfield_with_more_corners_than_a_mesh_may_have_is_solid() {
    let field = Collider::heightfield(vec![vec![0.25; 513]; 513], Vec3::new(200.0, 2.0, 200.0));
    let height = resting_height((field, Transform::from_xyz(70.0, 0.0, -60.0)));
    assert!((height - 0.5).abs() < 3e-3, "{height}");
}

#[test]
fn cloth_rests_on_the_true_surface_of_curved_shapes() {
    use avian3d::parry::shape::SharedShape;
    let lying = |spin: f32| Quat::from_rotation_z(std::f32::consts::FRAC_PI_2) * Quat::from_rotation_y(spin);
    let on_edge = Quat::from_rotation_z(std::f32::consts::FRAC_PI_4);
    let mut cases = vec![
        (Collider::round_cuboid(1.0, 1.0, 1.0, 0.2), Quat::IDENTITY, 0.7),
        (Collider::round_cuboid(0.6, 0.6, 1.0, 0.5), on_edge, 0.3 * 2f32.sqrt() + 0.5),
        (SharedShape::round_cylinder(0.4, 0.5, 0.1).into(), Quat::IDENTITY, 0.5),
        (SharedShape::round_cylinder(0.4, 0.7, 0.1).into(), lying(0.2), 0.8),
        (Collider::cone(1.0, 1.0), Quat::from_rotation_x(std::f32::consts::PI), 0.5),
    ];
    cases.extend([0.0, 0.1, 0.2].map(|spin| (Collider::cylinder(1.0, 1.0), lying(spin), 1.0)));
    for (index, (collider, rotation, top)) in cases.into_iter().enumerate() {
        let height = resting_height((collider, Transform::from_rotation(rotation)));
        assert!((height - top).abs() < 3e-3, "shape {index}: {height}");
    }
}

#[test]
fn a_collider_with_no_friction_of_its_own_has_the_default() {
    // On a slope of 0.3, cloth slides at g·(sin θ − μ·cos θ) if that is positive.
    let (sin, cos) = 0.3f32.atan().sin_cos();
    for friction in [0.1, 0.4] {
        let mut app = game_with((ClothPlugin::default(), PhysicsPlugins::default()));
        app.insert_resource(DefaultFriction(Friction::new(friction))).world_mut().resource_mut::<Wind>().air_density =
            0.0;
        let slope = Transform::from_rotation(Quat::from_rotation_z(0.3f32.atan()));
        app.world_mut().spawn((RigidBody::Static, Collider::half_space(Vec3::Y), slope));
        let mesh = add(&mut app, square());
        let cloth = app.world_mut().spawn((mesh, Cloth::default(), slope.with_translation(Vec3::Y * 0.004))).id();
        run(&mut app, 64);
        let (speed, expected) = (top_speed(&app, cloth), 9.81 * (sin - friction * cos).max(0.0));
        assert!((speed - expected).abs() < 0.1, "{friction}: {speed} m/s");
    }
}
