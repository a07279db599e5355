//! State, solvers, colliders and bad input.

use std::time::Duration;

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_drape::prelude::*;

use crate::game::*;

#[test]
fn a_mesh_hangs_from_its_pins_and_is_drawn_in_its_own_frame() {
    let mut app = game();
    let placement =
        Transform::from_xyz(3.0, 2.0, 0.0).with_rotation(Quat::from_rotation_y(1.0)).with_scale(Vec3::splat(2.0));
    let cloth = hang(&mut app, placement);
    run(&mut app, 900);
    let x = positions(&app, cloth);
    assert!(x[0].distance(placement.transform_point(Vec3::new(-0.5, 0.0, -0.5))) < 1e-5);
    assert!(x[80].distance(x[8] - Vec3::Y * 2.0) < 0.1, "{}", x[80]);
    let local = drawn(&app, cloth, Mesh::ATTRIBUTE_POSITION);
    assert!(local.iter().zip(&x).all(|(&local, &world)| placement.transform_point(local).distance(world) < 5e-3));
    assert!(drawn(&app, cloth, Mesh::ATTRIBUTE_NORMAL).iter().all(|normal| normal.z > 0.95));
}

#[test]
fn the_components_are_the_state() {
    let mut app = game();
    app.insert_resource(ClothGravity(Vec3::ZERO)).world_mut().resource_mut::<Wind>().air_density = 0.0;
    let mesh = add(&mut app, square());
    let cloth = app.world_mut().spawn((mesh, Cloth::default())).id();
    run(&mut app, 64);
    assert_eq!(outcome(&app, cloth), Outcome::Asleep);
    app.world_mut().get_mut::<Positions>(cloth).unwrap().iter_mut().for_each(|position| position.y += 5.0);
    app.world_mut().get_mut::<Velocities>(cloth).unwrap().fill(Vec3::X * 2.0);
    run(&mut app, 32);
    assert!(positions(&app, cloth)[40].distance(Vec3::new(1.0, 5.0, 0.0)) < 1e-4);
}

#[test]
fn loose_cloth_is_drawn_between_its_steps_one_tick_behind() {
    for frames in [30, 144] {
        let mut app = in_space(game());
        let mesh = add(&mut app, square());
        let cloth = app.world_mut().spawn((mesh, Cloth::default())).id();
        run(&mut app, 1);
        app.world_mut().get_mut::<Velocities>(cloth).unwrap().fill(Vec3::Y);
        for frame in 1..=frames {
            frame_of(&mut app, 1.0 / f64::from(frames));
            let behind = (frame as f32 / frames as f32 - 1.0 / 64.0).max(0.0);
            assert!((seen(&app, cloth)[0].y - behind).abs() < 1e-5, "frame {frame}");
        }
    }
}

#[test]
fn frame_rate_hitches_pauses_and_slow_motion_do_not_change_the_state() {
    let states = [(30.0, false), (144.0, false), (30.0, true), (144.0, true)].map(|(frames, is_rough)| {
        let mut app = game();
        app.insert_resource(Wind::new(Vec3::X * 4.0).with_gusts(0.5));
        let flag = hang(&mut app, ());
        frame_of(&mut app, 0.0);
        app.add_systems(FixedUpdate, |time: Res<Time>, mut pin: Single<&mut Transform, With<Pin>>| {
            pin.translation.y = time.elapsed_secs().sin();
        });
        for frame in 0..30 {
            let mut clock = app.world_mut().resource_mut::<Time<Virtual>>();
            match frame {
                10 if is_rough => clock.pause(),
                15 => clock.unpause(),
                20 if is_rough => clock.set_relative_speed(0.1),
                29 => clock.set_relative_speed(1.0),
                _ => {}
            }
            frame_of(&mut app, if is_rough && frame == 5 { 0.25 } else { 1.0 / frames });
        }
        app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        while app.world().resource::<Time<Fixed>>().elapsed_secs() < 1.5 {
            app.update();
        }
        assert_eq!(app.world().resource::<Time<Fixed>>().timestep(), Time::<Fixed>::default().timestep());
        assert_eq!(app.world().resource::<Time<Virtual>>().max_delta(), Time::<Virtual>::default().max_delta());
        positions(&app, flag)
    });
    assert!(states.iter().all(|state| *state == states[0]));
}

#[test]
fn cloths_run_their_own_methods_and_rates_and_diverge_alone() {
    let mut app = game();
    app.world_mut().resource_mut::<Wind>().air_density = 0.0;
    let mesh = add(&mut app, square());
    let falling = [16.0, 64.0, 256.0].map(|rate| {
        (
            rate,
            app.world_mut().spawn((mesh.clone(), Cloth::default(), solver(Integrator::ImplicitEuler, Some(rate)))).id(),
        )
    });
    let doomed = hang(&mut app, solver(Integrator::ExplicitEuler, None));
    run(&mut app, 64);
    for (rate, cloth) in falling {
        // Implicit Euler falls g t (t + h)/2.
        assert!((positions(&app, cloth)[0].y + 9.81 * (1.0 + 1.0 / rate) / 2.0).abs() < 2e-3, "{rate}");
    }
    assert_eq!(outcome(&app, doomed), Outcome::Diverged);
    assert!(drawn(&app, doomed, Mesh::ATTRIBUTE_POSITION).iter().all(|position| position.is_finite()));

    let rest: Vec<Vec3> = app
        .world()
        .get::<ClothBody>(doomed)
        .unwrap()
        .model()
        .rest_positions()
        .iter()
        .map(|p| Vec3::new(p.x, p.y, p.z))
        .collect();
    let mut entity = app.world_mut().entity_mut(doomed);
    entity.get_mut::<Positions>().unwrap().copy_from_slice(&rest);
    entity.get_mut::<Velocities>().unwrap().fill(Vec3::ZERO);
    entity.remove::<ClothSolver>();
    run(&mut app, 10);
    assert_eq!(outcome(&app, doomed), Outcome::Converged);
}

#[test]
fn a_grab_pulls_and_pins_follow_and_let_go() {
    let mut app = game();
    let cloth = hang(&mut app, ());
    let target = Vec3::new(0.4, 0.4, 0.2);
    let grab = app.world_mut().spawn(Grab::new(cloth, 80, target)).id();
    run(&mut app, 128);
    assert!(positions(&app, cloth)[80].distance(target) < 0.01);

    app.world_mut().despawn(grab);
    app.world_mut().get_mut::<Transform>(cloth).unwrap().translation.x = 0.05;
    run(&mut app, 1);
    assert!(positions(&app, cloth)[0].distance(Vec3::new(-0.45, 0.0, -0.5)) < 1e-6);
    app.world_mut().entity_mut(cloth).despawn_children();
    run(&mut app, 128);
    assert!(positions(&app, cloth).iter().all(|position| position.y < -1.0));
}

#[test]
fn a_cloth_waits_for_its_mesh_and_gives_it_back() {
    let mut app = game();
    let handle = app.world().resource::<Assets<Mesh>>().reserve_handle();
    let cloth = app.world_mut().spawn((Mesh3d(handle.clone()), Cloth::default())).id();
    run(&mut app, 5);
    assert!(positions(&app, cloth).is_empty());
    app.world_mut().resource_mut::<Assets<Mesh>>().insert(&handle, square()).unwrap();
    run(&mut app, 20);
    assert!(drawn(&app, cloth, Mesh::ATTRIBUTE_POSITION)[0].y < -0.1);

    app.world_mut().entity_mut(cloth).remove::<Cloth>();
    run(&mut app, 3);
    assert_eq!(app.world().get::<Mesh3d>(cloth).unwrap().0, handle);
    assert_eq!(drawn(&app, cloth, Mesh::ATTRIBUTE_POSITION)[0].y, 0.0);
    assert_eq!(app.world().resource::<Assets<Mesh>>().len(), 1);
}

#[test]
fn bad_input_leaves_the_other_cloths_running() {
    let mut app = game();
    let lines = Mesh::new(PrimitiveTopology::LineList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![Vec3::ZERO; 2]);
    let mut without_data = square();
    without_data.asset_usage = RenderAssetUsages::RENDER_WORLD;
    without_data.take_gpu_data().unwrap();
    let past_the_end = square().with_inserted_indices(Indices::U32(vec![0, 1, 81]));
    let empty = Mesh::new(PrimitiveTopology::TriangleList, default());
    let faults = [("Lines", lines), ("Empty", empty), ("On the GPU", without_data), ("Past the end", past_the_end)];
    let names = faults.each_ref().map(|(name, _)| *name);
    let refused = faults.map(|(name, mesh)| {
        let mesh = add(&mut app, mesh);
        assert!(errors_naming(name).is_empty());
        hang(&mut app, (mesh, Name::new(name)))
    });
    let mut weightless = Fabric::COTTON;
    weightless.density = 0.0;
    let unstepped = [hang(&mut app, Cloth::new(weightless)), hang(&mut app, solver(Integrator::Bdf2, Some(f32::NAN)))];
    let ball = ClothCollider::new(ColliderShape::Sphere { radius: 0.1 });
    app.world_mut().spawn((ball.clone(), Transform::from_scale(Vec3::ZERO)));
    app.world_mut().spawn((ball.with_friction(f32::NAN), Name::new("Slippery")));
    let good = hang(&mut app, Name::new("Misused"));
    app.world_mut().spawn((Pin::vertices([5000]), ChildOf(good)));
    app.world_mut().spawn((Pin::band(Dir3::Z, 15.0), ChildOf(good)));
    app.world_mut().spawn_batch(
        [(5000, Vec3::ZERO), (5001, Vec3::ZERO), (0, Vec3::NAN)].map(|(vertex, at)| Grab::new(good, vertex, at)),
    );
    run(&mut app, 30);
    assert_eq!(["Slippery", "Misused"].map(|name| errors_naming(name).len()), [1, 4]);
    assert_eq!(names.map(|name| errors_naming(name).len()), [1; 4]);
    assert!(refused.iter().all(|&cloth| app.world().get::<ClothBody>(cloth).is_none()));
    assert!(refused.iter().chain(&unstepped).all(|&cloth| outcome(&app, cloth) == Outcome::Refused));
    assert!(positions(&app, good)[80].y < -0.3);

    // A running cloth keeps its last good fabric, even when its solver is built anew.
    app.world_mut().entity_mut(good).insert((Cloth::new(weightless).with_self_collision(), ClothGroup(0)));
    hang(&mut app, (Cloth::default().with_self_collision(), ClothGroup(0), Transform::from_xyz(5.0, 0.0, 0.0)));
    run(&mut app, 3);
    assert_eq!(outcome(&app, good), Outcome::Converged);
    app.world_mut().entity_mut(good).insert(Velocities::default());
    run(&mut app, 3);
    assert_eq!(outcome(&app, good), Outcome::Refused);
}

#[test]
fn colliders_follow_their_transforms_and_carry_cloth() {
    let mut app = game();
    let mesh = add(&mut app, square());
    let cloth = app.world_mut().spawn((mesh, Cloth::default(), Transform::from_xyz(0.0, 0.6, 0.0))).id();
    let table = app
        .world_mut()
        .spawn((ClothCollider::cuboid(1.0, 1.0, 1.0), Transform::from_scale(Vec3::new(3.0, 1.0, 3.0))))
        .id();
    run(&mut app, 64);
    for _ in 0..128 {
        app.world_mut().get_mut::<Transform>(table).unwrap().translation += Vec3::new(0.2, 0.1, 0.0) / 128.0;
        app.update();
    }
    assert!(positions(&app, cloth)[40].distance(Vec3::new(0.2, 0.602, 0.0)) < 5e-3, "{}", positions(&app, cloth)[40]);
}

#[test]
fn cloths_collide_while_they_share_a_group() {
    let mut app = game();
    let mesh = add(&mut app, square());
    let pins = children![Pin::side(Dir3::X), Pin::side(Dir3::NEG_X), Pin::side(Dir3::Z), Pin::side(Dir3::NEG_Z)];
    let net = app.world_mut().spawn((mesh.clone(), Cloth::default().with_self_collision(), ClothGroup(1), pins)).id();
    let above = Transform::from_xyz(0.03, 0.1, 0.02).with_scale(Vec3::splat(0.4));
    let caught =
        app.world_mut().spawn((mesh.clone(), Cloth::default().with_self_collision(), ClothGroup(1), above)).id();
    let stranger = app.world_mut().spawn((mesh, Cloth::default().with_self_collision(), above)).id();
    run(&mut app, 64);
    assert!(positions(&app, caught).iter().all(|position| position.y > -0.1));
    assert!(positions(&app, stranger).iter().all(|position| position.y < -0.5));
    // Several frames now pass between two ticks, and the despawn must not be missed in them.
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(2)));
    app.world_mut().despawn(net);
    run(&mut app, 500);
    assert!(positions(&app, caught).iter().all(|position| position.y < -0.5));
}

#[test]
fn a_cloth_given_another_mesh_is_built_again_and_leaves_that_mesh_alone() {
    let mut app = game();
    let cloth = hang(&mut app, ());
    run(&mut app, 10);
    let other = add(&mut app, Plane3d::default().mesh().subdivisions(2).build());
    let bystander = app.world_mut().spawn(other.clone()).id();
    app.world_mut().entity_mut(cloth).insert(other);
    run(&mut app, 40);
    let x = positions(&app, cloth);
    assert!(x.len() == 16 && x[0].y == 0.0 && x[15].y < -0.3);
    assert!(drawn(&app, bystander, Mesh::ATTRIBUTE_POSITION).iter().all(|position| position.y == 0.0));
}
